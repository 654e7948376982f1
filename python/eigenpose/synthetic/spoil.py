"""Seeded camera faults. Each maps an 8-bit grey or colour image and a generator to an image."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
Fault = Callable[[Pixels, np.random.Generator], Pixels]


def warp(
    image: Pixels, dx: float = 0.0, dy: float = 0.0, roll: float = 0.0, scale: float = 1.0
) -> Pixels:
    """Roll anticlockwise in degrees and scale about the centre, then shift right and down.

    Shifts are shares of the width and height. The median of the top and bottom rows fills in.
    """
    height, width = image.shape[:2]
    cos, sin = np.cos(np.radians(roll)) / scale, np.sin(np.radians(roll)) / scale
    backward = np.array([[cos, -sin], [sin, cos]])
    centre = np.array([width, height]) / 2
    offset = centre - backward @ (centre + np.array([dx * width, dy * height]))
    matrix = np.column_stack([backward, offset]).ravel().tolist()

    def moved(plane: Pixels) -> NDArray[np.float32]:
        # In floating point, because Pillow's 8-bit interpolation truncates.
        source = Image.fromarray(plane.astype(np.float32))
        fill = float(np.median(plane[[0, -1]]))
        affine, bilinear = Image.Transform.AFFINE, Image.Resampling.BILINEAR
        return np.asarray(source.transform(source.size, affine, matrix, bilinear, fillcolor=fill))

    planes = [moved(plane) for plane in np.atleast_3d(image).transpose(2, 0, 1)]
    return quantize(np.dstack(planes).reshape(image.shape))


def clean(image: Pixels, rng: np.random.Generator) -> Pixels:
    """No fault at all."""
    return image


def jitter(image: Pixels, rng: np.random.Generator) -> Pixels:
    """A loose mount: up to 6% shift, 6% scale and 8 degrees of roll; 30% of frames are smeared."""
    dx, dy, growth = rng.uniform(-0.06, 0.06, 3)
    shaken = warp(image, dx, dy, rng.uniform(-8, 8), 1 + growth)
    if rng.random() >= 0.3:
        return shaken
    reach = int(rng.uniform(0.01, 0.1) * image.shape[1]) // 2
    padded = np.pad(np.atleast_3d(shaken), ((0, 0), (reach, reach), (0, 0)), mode="reflect")
    shifted = [padded[:, start : start + image.shape[1]] for start in range(2 * reach + 1)]
    return quantize(np.reshape(np.mean(shifted, axis=0), image.shape))


def relight(image: Pixels, rng: np.random.Generator) -> Pixels:
    """`jitter` under other light: a 15% slope, gain 0.6-1.1, black level to 25, and noise of 4."""
    shaken = np.atleast_3d(jitter(image, rng))
    across, down = rng.uniform(-0.15, 0.15, 2)
    y, x = _coordinates(shaken)
    gain = rng.uniform(0.6, 1.1) * (1 + across * (2 * x - 1) + down * (2 * y - 1))
    lit = gain * shaken + rng.uniform(0, 25) + rng.normal(0, 4, shaken.shape)
    return quantize(lit.reshape(image.shape))


def occlude(kind: str, share: float) -> Fault:
    """Return a fault that hides `share` of the frame behind one of `OCCLUDERS`."""
    if kind not in _PAINTERS:
        raise ValueError(f"kind must be one of {', '.join(OCCLUDERS)}, not {kind!r}")
    if not 0 <= share <= 1:
        raise ValueError(f"share must lie between 0 and 1, not {share}")

    def fault(image: Pixels, rng: np.random.Generator) -> Pixels:
        hidden = image.copy()
        if share > 0:
            _PAINTERS[kind](np.atleast_3d(hidden), share, rng)
        return hidden

    return fault


def quantize(levels: NDArray[np.floating]) -> Pixels:
    """Round and clip to 8 bits, as a sensor does."""
    return np.asarray(np.rint(levels).clip(0, 255), np.uint8)


def _coordinates(image: Pixels) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """Rows and columns from 0 to 1, shaped to broadcast against (height, width, channels)."""
    height, width = image.shape[:2]
    return np.linspace(0, 1, height)[:, None, None], np.linspace(0, 1, width)[:, None]


def _patch(image: Pixels, share: float, rng: np.random.Generator) -> Pixels:
    """A view of a random rectangle that has the frame's proportions."""
    sides = np.array(image.shape[:2])
    rows, columns = extent = np.ceil(sides * share**0.5 - 0.5).clip(min=1).astype(int)
    top, left = rng.integers(0, sides - extent, endpoint=True)
    return image[top : top + rows, left : left + columns]


def _flat(image: Pixels, share: float, rng: np.random.Generator) -> None:
    _patch(image, share, rng)[:] = rng.integers(256)


def _texture(image: Pixels, share: float, rng: np.random.Generator) -> None:
    """Blotches coarse enough to survive shrinking; pixel noise would average to a flat patch."""
    patch, cells = _patch(image, share, rng), rng.integers(3, 9)
    for plane in patch.transpose(2, 0, 1):
        blotches = Image.fromarray(rng.integers(256, size=(cells, cells), dtype=np.uint8))
        plane[:] = np.asarray(blotches.resize(plane.shape[::-1], Image.Resampling.BICUBIC))


def _bars(image: Pixels, share: float, rng: np.random.Generator) -> None:
    """Two fingers of a gripper, reaching in from one edge to at least the middle."""
    turned = np.rot90(image, int(rng.integers(4)))
    height, width = turned.shape[:2]
    thickness = max(1, int(share / rng.uniform(max(share, 0.5), 1) * width / 2))
    length = round(share * height * width / (2 * thickness))
    free = width - 2 * thickness
    gap = int(rng.uniform(0.2, 0.6) * free)
    left = int(rng.uniform(0.2, 0.8) * (free - gap))
    rounded = 0.6 + 0.4 * np.sin(np.linspace(0, np.pi, thickness))[:, None]
    finger = quantize(rng.uniform(30, 230) * rounded)
    for start in (left, left + thickness + gap):
        turned[:length, start : start + thickness] = finger


def _glare(image: Pixels, share: float, rng: np.random.Generator) -> None:
    """A burnt-out spot with a soft rim; `share` of the frame is at least half washed out."""
    y, x = _coordinates(image)
    margin = min(0.5, (share / np.pi) ** 0.5)
    row, column = rng.uniform(margin, 1 - margin, 2)
    distance = np.hypot(y - row, x - column)
    opacity = (0.5 + 2.5 * (1 - distance / np.quantile(distance, share))).clip(0, 1)
    image[:] = quantize(image + opacity * (255 - image))


_PAINTERS = {"flat": _flat, "texture": _texture, "bars": _bars, "glare": _glare}
OCCLUDERS = tuple(_PAINTERS)
