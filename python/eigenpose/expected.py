"""The view that a result stands for, and where it lies in the frame."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from . import _core
from .schema.records import Array, Contents, Eigenspace, Label, ObjectModel


@dataclass(frozen=True)
class Expected:
    """An object's picture on cells. Frames have their pixel centres at whole numbers."""

    ink: Array  # (row, column): grey levels on any scale, times the opacity
    opacity: Array
    to_frame: Array  # (3, 3), from a cell's (column, row, 1) to the frame's (x, y, 1)

    def outline(self) -> Array:
        """(segment, end, x or y): where the opacity passes a half, in the frame's pixels."""
        level = np.pad(self.opacity, 1) - 0.5
        rows, columns = np.indices(level.shape) - 1
        points = np.dstack([columns, rows, level])
        # A triangle of cells that the outline enters has exactly one more side that it leaves by.
        first, last = points[:-1, :-1], points[1:, 1:]
        halves = [np.stack([first, third, last], 2) for third in (points[:-1, 1:], points[1:, :-1])]
        start = np.reshape(halves, (-1, 3, 3))
        end = np.roll(start, 1, axis=1)
        crossed = (start[..., 2] > 0) != (end[..., 2] > 0)
        start, end = start[crossed], end[crossed]
        cells = start + (end - start) * start[:, 2:] / (start[:, 2:] - end[:, 2:])
        cells[:, 2] = 1
        return np.asarray(cells @ self.to_frame[:2].T).reshape(-1, 2, 2)

    def zoomed(self, across: float, down: float) -> Expected:
        """In a resized frame."""
        zoom = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        return Expected(self.ink, self.opacity, zoom @ self.to_frame)

    def painted(self, cells: Array, size: tuple[int, int]) -> Array:
        """Values on the cells, in a frame of (width, height); 0 beyond them."""
        return np.asarray(warped(_image(cells), np.linalg.inv(self.to_frame), size))

    def seen(self, grey: Array) -> Array:
        """A frame's grey levels on the cells; NaN beyond the frame."""
        rows, columns = self.ink.shape
        fine = math.ceil(np.linalg.norm(self.to_frame[:2, :2], axis=0).max())  # samples a cell
        within = np.array([[1, 0, (1 - fine) / 2], [0, 1, (1 - fine) / 2], [0, 0, fine]]) / fine
        size = fine * columns, fine * rows
        samples = np.asarray(warped(_image(grey), self.to_frame @ within, size, math.nan))
        return np.asarray(samples.reshape(rows, fine, columns, fine).mean((1, 3)))


def expected(
    engine: _core.Engine, contents: Contents, result: _core.Result, size: tuple[int, int] | None
) -> Expected:
    """`size` is the (width, height) of a frame given to `predict`, and None for `find`."""
    assert result.label is not None
    index = engine._labels.index(result.label)
    own = contents.objects[index]
    stretch = np.divide(size or own.size, own.size)
    origin = complex(*own.origin)
    if drawing := own.drawing:
        ink, opacity = _core.draw(engine, index, result.angle, result.tilt)
        # With y running down, a factor of exp(-i t) turns a place anticlockwise as displayed.
        centre = complex(*drawing.centre)
        spin = cmath.exp(-1j * math.radians(drawing.spin * result.angle))
        across, down = drawing.cell * spin, 1j * drawing.cell * spin
        if own.origin_turns:
            origin = centre + (origin - centre) * spin
    else:
        ink = _remembered(contents.eigenspace, own, result.angle)
        opacity = contents.eigenspace.mask.astype(bool).astype(np.float32)
        low, high = np.reshape(contents.eigenspace.region, (2, 2)) * own.size
        centre = complex(*(low + high) / 2)
        across, down = (high - low) / len(ink) * (1, 1j)
    first = centre - across * (ink.shape[1] - 1) / 2 - down * (ink.shape[0] - 1) / 2

    # What was not measured is as it was in the photos.
    measured = [*(np.add((result.x, result.y), 0.5) / stretch), result.scale, result.roll]
    x, y, scale, roll = np.where(np.isnan(measured), [origin.real, origin.imag, 1, 0], measured)
    moved = np.array([across, down, first - origin]) * scale * cmath.exp(-1j * math.radians(roll))
    to_frame = np.array([moved.real, moved.imag, (0, 0, 1)])
    to_frame[:2, 2] += x - 0.5, y - 0.5
    return Expected(ink, opacity, to_frame).zoomed(*stretch)


def unplaced(label: Label, angle: float, tilt: float) -> _core.Result:
    """A pose whose view lies where it did in the photos."""
    fields = label, angle, math.nan, "unknown", math.nan, "", *[math.nan] * 4, tilt
    return _core.Result(*fields)


def _remembered(space: Eigenspace, own: ObjectModel, angle: float) -> Array:
    """Format 1 has no drawings, so the mean picture at the nearest knot stands in."""
    knots = np.concatenate([a.start + a.step * np.arange(a.knots) for a, _ in own.sheets])
    nearest = np.argmax(np.cos(2 * np.pi * (knots - angle) / own.period))
    picture = own.manifold.means[nearest] @ space.eigenimages[:, : space.mask.size]
    return np.asarray((picture - picture.min()).reshape(space.mask.shape) * (space.mask > 0))


def warped(
    image: Image.Image, to_image: Array, size: tuple[int, int], beyond: float | None = None
) -> Image.Image:
    """`to_image` takes each pixel of the result to its place in the image."""
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # Pillow counts from a pixel's corner
    terms = (half @ to_image @ np.linalg.inv(half))[:2].ravel().tolist()
    kind, smooth = Image.Transform.AFFINE, Image.Resampling.BILINEAR
    return image.transform(size, kind, terms, smooth, fillcolor=beyond)


def _image(levels: Array) -> Image.Image:
    return Image.fromarray(np.ascontiguousarray(levels, np.float32))
