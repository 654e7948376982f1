"""Whole camera frames with known contents: rendered objects on plain, belt or cluttered ground."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .solids import LUMA, Solid
from .spoil import Pixels, quantize

Levels = NDArray[np.float32]  # (height, width, channels), from 0 to 255
_TRIES = 200  # places drawn for one object before the frame counts as full


class Placed(NamedTuple):
    """What `find` should report for one object, in the units of a result."""

    label: str
    angle: float
    x: float
    y: float
    scale: float
    roll: float
    tilt: float = math.nan


def scene(
    solids: Mapping[str, Solid],
    rng: np.random.Generator,
    shape: tuple[int, int] = (480, 640),
    *,
    kind: str = "belt",
    count: int = 4,
    size: int = 128,
    scale: tuple[float, float] = (0.7, 1.4),
    roll: float = 0.0,
    tilt: tuple[float, float] | None = None,
    shadow: float = 0.0,
    hidden: float = 0.0,
    lamps: float = 0.0,
    noise: float = 3.0,
    color: bool = False,
) -> tuple[Pixels, list[Placed]]:
    """A frame of (height, width) with `count` objects, or as many as fit apart, and its truth.

    `size` is the side of the training photos, which have scale 1. Objects roll by up to `roll`
    degrees. A shadow whose edge crosses each object takes the share `shadow` of the light, a plate
    covers the share `hidden` of it, and the lamps swing by `lamps` degrees. These faults change
    nothing else that a generator gives, so scenes with and without them can be compared.
    """
    frame = backdrop(kind, shape, rng, color=color)
    truth: list[Placed] = []
    for _ in range(count):
        zoom = rng.uniform(*scale)
        place = _free_place(shape, size, zoom, truth, rng)
        if place is None:
            continue
        label, angle = list(solids)[rng.integers(len(solids))], rng.uniform(0, 360)
        lean = None if tilt is None else rng.uniform(*tilt)
        spin = rng.uniform(-roll, roll)
        placed = Placed(label, angle, *place, zoom, spin, math.nan if lean is None else lean)
        truth.append(placed)

        # Rendered at the size that it takes in the frame, so that no scale is blurred or aliased.
        side = math.ceil(zoom * size)
        layers = solids[label].render(angle, side, color=color, tilt=lean, lamps=lamps, alpha=True)
        left, top = (max(0, int(middle - 0.75 * side)) for middle in place)
        near = frame[top : top + 3 * side // 2 + 2, left : left + 3 * side // 2 + 2]
        local = placed._replace(x=placed.x - left, y=placed.y - top, scale=zoom * size / side)
        _spoil(near, paste(near, layers, local), shadow, hidden, rng)
    exposed = quantize(frame * rng.uniform(0.8, 1.1) + rng.normal(0, noise, frame.shape))
    return exposed if color else exposed[..., 0], truth


def paste(frame: Levels, layers: Pixels, placed: Placed) -> NDArray[np.float32]:
    """Draw `Solid.render(alpha=True)` with its centre at (x, y). Return its opacity in `frame`."""
    cos, sin = math.cos(math.radians(placed.roll)), math.sin(math.radians(placed.roll))
    backward = np.array([[cos, sin], [-sin, cos]]) / placed.scale  # on (row, column)
    offset = (np.array(layers.shape[:2]) - 1) / 2 - backward @ (placed.y, placed.x)
    *ink, alpha = (
        ndimage.affine_transform(
            plane, backward, offset, frame.shape[:2], np.float32, order=1, mode="grid-constant"
        )
        for plane in layers.transpose(2, 0, 1)
    )
    frame[:] = frame * (1 - alpha[..., None] / 255) + np.dstack(ink)
    return np.asarray(alpha / 255, np.float32)


def backdrop(
    kind: str, shape: tuple[int, int], rng: np.random.Generator, *, color: bool = False
) -> Levels:
    """One of `BACKDROPS`, with one channel or three."""
    if kind not in _PAINTERS:
        raise ValueError(f"kind must be one of {', '.join(BACKDROPS)}, not {kind!r}")
    levels = _PAINTERS[kind](shape, rng).clip(0, 255).astype(np.float32)
    return levels if color else levels @ LUMA.T


def _free_place(
    shape: tuple[int, int], size: int, zoom: float, taken: list[Placed], rng: np.random.Generator
) -> tuple[float, float] | None:
    radius = zoom * size / 2
    if 2 * radius > min(shape) - 1:
        return None
    for _ in range(_TRIES):
        y, x = rng.uniform(radius, np.subtract(shape, 1 + radius)).tolist()
        if all(math.hypot(x - p.x, y - p.y) > radius + p.scale * size / 2 for p in taken):
            return x, y
    return None


def _spoil(
    near: Levels,
    opacity: NDArray[np.float32],
    shadow: float,
    hidden: float,
    rng: np.random.Generator,
) -> None:
    """Lay a plate and a shadow, each with a straight edge, over one object and its margin."""
    rows, columns = np.mgrid[: opacity.shape[0], : opacity.shape[1]]
    body = opacity > 0.5
    away = np.hypot(rows - rows[body].mean(), columns - columns[body].mean())
    margin = ((away[body].max() - away) / 3 + 2).clip(0, 1)

    def beyond_an_edge(share: float, softness: float) -> NDArray[np.float64]:
        bearing = rng.uniform(0, 2 * np.pi)
        along = rows * np.sin(bearing) + columns * np.cos(bearing)
        cover = (0.5 + (np.quantile(along[body], share) - along) / softness).clip(0, 1)
        return np.asarray(cover * margin * (share > 0))[..., None]

    near += beyond_an_edge(hidden, 1) * (rng.uniform(20, 235) - near)
    near *= 1 - shadow * beyond_an_edge(rng.uniform(0.3, 0.7), 3)


def _grain(shape: tuple[int, ...], rng: np.random.Generator, *blur: float) -> NDArray[np.float32]:
    """Smooth noise of unit variance, as (height, width, 1)."""
    field = ndimage.gaussian_filter(rng.standard_normal(shape, np.float32), blur, mode="wrap")
    return np.asarray((field - field.mean()) / (field.std() or 1))[..., None]


def _plain(shape: tuple[int, int], rng: np.random.Generator) -> Levels:
    return np.full((*shape, 3), rng.uniform(0, 200) * rng.uniform(0.85, 1.15, 3), np.float32)


def _belt(shape: tuple[int, int], rng: np.random.Generator) -> Levels:
    """Worn rubber: grain, streaks along the run, stains, and ribs across it."""
    ribs = np.sin(2 * np.pi * (np.arange(shape[1]) / rng.uniform(14, 44) + rng.random())) ** 3
    wear = sum(5 * _grain(shape, rng, *blur) for blur in ((0.7, 0.7), (1, 20), (10, 10)))
    return np.asarray((rng.uniform(40, 110) + wear + 7 * ribs[:, None]) * rng.uniform(0.8, 1.2, 3))


def _clutter(shape: tuple[int, int], rng: np.random.Generator) -> Levels:
    """Dead leaves: overlapping discs and bars of all sizes, which have the statistics of photos."""
    levels = _plain(shape, rng)
    for radius in np.sort(5 / rng.uniform(0.002, 1, shape[0] * shape[1] // 400) ** 0.5)[::-1]:
        y, x = rng.uniform(0, shape)
        top, left = max(0, int(y - radius)), max(0, int(x - radius))
        near = levels[top : int(y + radius) + 2, left : int(x + radius) + 2]
        rows, columns = np.indices(near.shape[:2])
        turned = (columns + left - x + 1j * (rows + top - y)) * np.exp(2j * np.pi * rng.random())
        width = radius * rng.uniform(0.1, 1.3)
        inside = np.minimum(radius - np.abs(turned), width - np.abs(turned.imag)).clip(0, 1)
        paint = rng.uniform(15, 220) * rng.uniform(0.7, 1.3, 3)
        near += inside[..., None] * (paint * (1 + 0.2 * turned.real[..., None] / radius) - near)
    return levels + 5 * _grain(shape, rng, 1, 1)


_PAINTERS = {"plain": _plain, "belt": _belt, "clutter": _clutter}
BACKDROPS = tuple(_PAINTERS)
