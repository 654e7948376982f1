"""Random shaded, textured objects on a turntable, drawn by a small ray caster."""

import colorsys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .shapes import Ball, Box, Cylinder, Floats, Shape

# Each with a scale that evens out their bulk, so that a box does not swallow its neighbours.
_SHAPES: tuple[tuple[Shape, float], ...] = ((Box(), 0.85), (Cylinder(), 1.0), (Ball(), 1.2))
_FILL = 0.94  # of the frame's shorter side, at the angle where the object reaches furthest
LUMA = np.array([[0.299, 0.587, 0.114]], np.float32)
# The key light, the fill light and the centre of the highlight: x right, y up, z to the camera.
_LIGHTS = np.array([[-0.48, 0.64, 0.6], [0.8, -0.1, 0.59], [-0.268, 0.358, 0.894]], np.float32)
_EVERY_COLATITUDE = tuple(range(-180, 180, 10))  # upside down too, which centres the pivot


@dataclass(frozen=True)
class _Part:
    """The points `centre + axes @ p` for p in a unit shape, painted in two colours."""

    shape: Shape
    centre: Floats
    axes: Floats
    colors: Floats  # (RGB, 2)
    waves: Floats  # two plane waves as (x, y, z, phase); their product chooses the colour


class Solid:
    """An asymmetric object of six boxes, cylinders and ellipsoids, fixed by its seed."""

    def __init__(self, seed: int) -> None:
        self._parts = _assemble(np.random.default_rng(seed))
        self._framings: dict[tuple[float, ...], tuple[float, float]] = {}

    def render(
        self,
        angle: float,
        size: int | tuple[int, int] = 128,
        *,
        background: float | tuple[float, float, float] = 0.0,
        color: bool = False,
        colatitude: float = 60.0,
        tilt: float | None = None,
        lamps: float = 0.0,
        alpha: bool = False,
    ) -> NDArray[np.uint8]:
        """Photograph the object turned by `angle` degrees, anticlockwise as seen from above.

        `size` is a side or (height, width), and `background` a level or RGB triple in [0, 1].
        The camera is fixed `colatitude` degrees off the vertical, and zoomed to fit that view. With
        `tilt` (90 looks straight down) it rides on an arm instead, at one zoom for every tilt.
        `lamps` swings the lights anticlockwise about the line of sight, in degrees.

        The result has shape (height, width), or (height, width, 3) in RGB order with `color`.
        `alpha` adds the opacity as a last channel; on black, the others are premultiplied by it.
        """
        height, width = size if isinstance(size, tuple) else (size, size)
        channels = np.eye(3, dtype=np.float32) if color else LUMA
        x, y, factor = _rays(height, width)
        zoom, lift = self._framing((colatitude,) if tilt is None else _EVERY_COLATITUDE)
        view = zoom * _view(angle, colatitude if tilt is None else 90 - tilt)
        lights = _LIGHTS @ _view(lamps, 0).T

        canvas = np.empty((len(channels), *x.shape), np.float32)
        canvas[:] = (channels @ np.full(3, background, np.float32))[:, None, None]
        depth = np.full(x.shape, np.inf, np.float32)
        for part in self._parts:
            centre = view @ part.centre + np.array([0, lift, 0], np.float32)
            axes = (view @ part.axes).astype(np.float32)
            window = _window(centre, part.shape.support(axes.T), x.shape)
            seen, points, normals = _cast(
                part.shape, centre, axes, x[window], y[window], depth[window]
            )
            shades = _shade(part, points, lights @ normals, channels)
            for plane, shade in zip(canvas, shades, strict=True):
                plane[window][seen] = shade
        if alpha:
            canvas = np.concatenate([canvas, np.isfinite(depth)[None]])

        rows = sum((canvas[:, i::factor] for i in range(1, factor)), canvas[:, ::factor])
        pixels = sum((rows[..., i::factor] for i in range(1, factor)), rows[..., ::factor])
        image = (pixels * (255 / factor**2) + 0.5).clip(0, 255).astype(np.uint8)
        return np.ascontiguousarray(image.transpose(1, 2, 0) if color or alpha else image[0])

    def _framing(self, colatitudes: tuple[float, ...]) -> tuple[float, float]:
        """The zoom and vertical shift that keep a whole turn just inside the frame."""
        if colatitudes not in self._framings:
            views = np.array([_view(angle, c) for c in colatitudes for angle in range(0, 360, 10)])
            outward = np.concatenate([views[:, 0], views[:, 1], -views[:, 1]]).T
            reach = [p.centre @ outward + p.shape.support(p.axes.T @ outward) for p in self._parts]
            side, top, bottom = np.max(reach, axis=0).reshape(3, -1).max(axis=1).tolist()
            zoom = _FILL / max(side, (top + bottom) / 2)
            self._framings[colatitudes] = zoom, zoom * (bottom - top) / 2
        return self._framings[colatitudes]


def turntable(
    seeds: Iterable[int], angles: Iterable[float], **render_options: Any
) -> tuple[list[NDArray[np.uint8]], list[float], list[str]]:
    """Render every solid at every angle, as the (images, angles, labels) that `train` takes."""
    solids = [(f"solid{seed}", Solid(seed)) for seed in seeds]
    turn = [float(angle) for angle in angles]
    images = [solid.render(angle, **render_options) for _, solid in solids for angle in turn]
    return images, turn * len(solids), [label for label, _ in solids for _ in turn]


def _assemble(rng: np.random.Generator) -> list[_Part]:
    """An upright body, a head set off its axis, and four limbs at uneven bearings."""
    hue = rng.random()

    def part(centre: ArrayLike, rotation: Floats, radii: ArrayLike) -> _Part:
        shape, swell = _SHAPES[rng.integers(len(_SHAPES))]
        axes = (rotation * np.asarray(radii) * swell).astype(np.float32)
        return _Part(shape, np.array(centre, np.float32), axes, *_paint(rng, hue, axes))

    body = rng.uniform((0.42, 0.42, 0.45), (0.62, 0.62, 0.7))
    head = (*rng.uniform(-0.22, 0.22, 2), body[2] + 0.08)
    parts = [
        part((0, 0, 0), _view(rng.uniform(0, 360), rng.uniform(-6, 6)).T, body),
        part(head, _view(rng.uniform(0, 360), rng.uniform(0, 25)).T, rng.uniform(0.2, 0.36, 3)),
    ]
    for bearing in rng.uniform(0, 360) + 90 * np.arange(4) + rng.uniform(-30, 30, 4):
        rotation = _view(bearing, rng.uniform(55, 110)).T  # its z axis points outwards
        centre = rng.uniform(0.45, 0.6) * rotation[:, 2] + (0, 0, rng.uniform(-0.7, 0.4) * body[2])
        parts.append(part(centre, rotation, rng.uniform((0.14, 0.14, 0.22), (0.32, 0.32, 0.4))))
    return parts


def _paint(rng: np.random.Generator, hue: float, axes: Floats) -> tuple[Floats, Floats]:
    """A strong and a pale colour that suit the object's hue, in stripes or in patches."""
    hue = (hue + rng.choice([0, 0.08, 0.45, 0.55])) % 1
    strong = colorsys.hsv_to_rgb(hue, rng.uniform(0.6, 0.9), rng.uniform(0.5, 0.95))
    pale = colorsys.hsv_to_rgb(hue, rng.uniform(0.05, 0.5), rng.uniform(0.85, 1))
    directions = np.linalg.qr(rng.normal(size=(3, 3)))[0][:2]
    frequencies = rng.uniform(5, 14, (2, 1)) * directions @ axes
    waves = np.column_stack([frequencies, rng.uniform(0, 2 * np.pi, 2)])
    if rng.random() < 0.5:
        waves[1] = 0, 0, 0, np.pi / 2
    return np.array([strong, pale], np.float32).T, waves.astype(np.float32)


def _view(angle: float, colatitude: float) -> Floats:
    """The rotation from the object's axes to the camera's."""
    radians = np.radians([angle % 360, colatitude])
    (cos, up), (sin, out) = np.cos(radians), np.sin(radians)
    rows = [[cos, -sin, 0], [up * sin, up * cos, out], [-out * sin, -out * cos, up]]
    return np.array(rows, np.float32)


@lru_cache(maxsize=4)
def _rays(height: int, width: int) -> tuple[Floats, Floats, int]:
    """Each ray's x and y, where the shorter side spans [-1, 1], and the rays along a pixel's side.

    The grid is skewed so that no two rays of a pixel share a row or column. An upright edge then
    moves in steps of 1 / factor**2 pixels, not 1 / factor.
    """
    factor = max(2, 256 // min(height, width))
    row, column = np.indices((height * factor, width * factor))
    x = column + (row % factor + 0.5) / factor - width * factor / 2
    y = height * factor / 2 - row - 1 + (column % factor + 0.5) / factor
    pitch = 2 / (factor * min(height, width))
    return (x * pitch).astype(np.float32), (y * pitch).astype(np.float32), factor


def _window(centre: Floats, reach: Floats, grid: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of the rays that can meet a part."""
    scale = min(grid) / 2

    def around(middle: float, half: float) -> slice:
        return slice(max(0, int(middle - half)), int(middle + half) + 1)

    return (
        around(grid[0] / 2 - scale * centre[1], scale * reach[1]),
        around(grid[1] / 2 + scale * centre[0], scale * reach[0]),
    )


def _cast(
    shape: Shape, centre: Floats, axes: Floats, x: Floats, y: Floats, depth: Floats
) -> tuple[NDArray[np.bool_], Floats, Floats]:
    """Lower `depth` where the part is in front; return that mask, its points and unit normals.

    Points are in the unit shape's coordinates, and normals in the camera's.
    """
    inverse = np.linalg.inv(axes).astype(np.float32)
    starts = np.stack([x - centre[0], y - centre[1]]).reshape(2, -1)
    origins, direction = inverse[:, :2] @ starts, -inverse[:, 2]
    enter, leave = shape.span(origins, direction)
    distance = (enter - centre[2]).reshape(depth.shape)
    seen = (enter < leave).reshape(depth.shape) & (distance < depth)
    np.copyto(depth, distance, where=seen)
    hits = np.flatnonzero(seen)
    points = origins.take(hits, axis=1) + direction[:, None] * enter.take(hits)
    normals = inverse.T @ shape.normals(points)
    normals /= np.sqrt(np.einsum("ij,ij->j", normals, normals))
    return seen, points, normals


def _shade(part: _Part, points: Floats, cosines: Floats, channels: Floats) -> Floats:
    """Blinn-Phong shading, one row a channel, from the cosines between lights and normals."""
    first, second = np.sin(part.waves[:, :3] @ points + part.waves[:, 3:])
    mix = (4 * first * second - 0.3).clip(0, 1)
    key, fill, highlight = np.maximum(cosines, 0)
    light = 0.26 + 0.68 * key + 0.2 * fill
    strong, pale = (channels @ part.colors).T[..., None]
    return np.asarray((strong + (pale - strong) * mix) * light + 0.25 * np.exp(40 * highlight - 40))
