"""Looking harder for an object that `predict` refused: anywhere, any way up, and by its edges."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np
from PIL import Image

from ._core import Result
from .data.images import ImageLike
from .expected import Expected, unplaced, warped
from .schema.records import Array, Contents, Label, ObjectModel

_SCALES = 0.5, 1.8  # against the photos: a camera that was moved, and not another station
_TURNS = (30, -30, 180, 90, -90, 60, -60, 120, -120, 150, -150)  # degrees; `find` bridges them
_CONVINCING = 0.7  # the distance of a second object, or of one that took many tries to find
_BETTER = 0.7  # the share of a likelier sighting's distance that displaces it
_STEP = 6.0  # degrees between the poses whose edges are compared
_MOST_OBJECTS = 30  # whose edges are compared, which bounds the time
_AGREEING = 0.5  # of edges in direction, from -1 to 1


class Queries(Protocol):
    """What an explanation asks of a model."""

    _contents: Contents
    _bgr: bool

    def predict(self, frame: ImageLike) -> Result: ...
    def candidates(self, frame: ImageLike, n: int) -> list[Result]: ...
    def find(self, frame: ImageLike, *, scale: tuple[float, float]) -> list[Result]: ...
    def _object(self, label: Label) -> ObjectModel: ...
    def _expected(self, result: Result, size: tuple[int, int] | None = None) -> Expected: ...


class Sighting(NamedTuple):
    result: Result
    view: Expected  # in the frame as it was given
    scale: float = 1.0  # as a share of the frame, against the photos
    roll: float = 0.0
    mirrored: bool = False


def sightings(model: Queries, frame: Image.Image) -> list[Sighting]:
    """What `find` sees in the frame as it is, or mirrored or turned if that fits far better."""
    width, height = model._contents.objects[0].size
    image = frame.resize((round(width), round(height)), Image.Resampling.BILINEAR)
    best: list[Sighting] = []
    least = math.inf
    for turn, mirrored in (0, False), (0, True), *product(_TURNS, [False]):
        back, size = _undoing(turn, mirrored, image.size)
        results = model.find(np.asarray(warped(image, back, size)), scale=_SCALES)
        results.sort(key=lambda result: result.distance)
        plain = not (turn or mirrored)
        results = results[:plain] + [r for r in results[plain:] if r.distance < _CONVINCING]
        if not results or results[0].distance > _BETTER * least:
            continue
        best, least = [], results[0].distance
        for result in results:
            assert result.label is not None
            view = model._expected(result)
            view = replace(view, to_frame=back @ view.to_frame)
            view = view.zoomed(*np.divide(frame.size, image.size))
            scale = result.scale * model._object(result.label).size[0] / width
            roll = (result.roll + turn + 180) % 360 - 180
            best.append(Sighting(result, view, scale, roll, mirrored))
    return best


def _undoing(turn: float, mirrored: bool, size: tuple[int, int]) -> tuple[Array, tuple[int, int]]:
    """The map from an upright frame to one that was turned anticlockwise, and the former's size."""
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))
    back = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) * (-1 if mirrored else 1, 1, 1)
    width, height = np.rint(np.abs(back[:2, :2]) @ size).astype(int).tolist()
    back[:2, 2] = np.subtract(size, 1) / 2 - back[:2, :2] @ ((width - 1) / 2, (height - 1) / 2)
    return back, (width, height)


def in_place(model: Queries, grey: Array, likely: list[Result]) -> Sighting | None:
    """The view whose edges lie where the frame's do, if any. Light and cover leave most of them."""
    labels = [*(result.label for result in likely), *(o.label for o in model._contents.objects)]
    best, most = None, _AGREEING
    for label in list(dict.fromkeys(labels))[:_MOST_OBJECTS]:
        assert label is not None
        place, edges = np.zeros(0), np.zeros(0)
        for angle, tilt in _poses(model._object(label)):
            pose = unplaced(label, angle, tilt)
            view = model._expected(pose, (grey.shape[1], grey.shape[0]))
            if not np.array_equal(place, view.to_frame):  # only a view that spins moves its cells
                place, edges = view.to_frame, _edges(np.nan_to_num(view.seen(grey)))
                edges /= np.abs(edges) + np.abs(edges).mean() / 20 + 1e-12
            own = _edges(view.ink)
            own /= np.sqrt(np.abs(own)) + 1e-12
            agreement = np.vdot(own, edges).real / (np.abs(own).sum() + 1e-12)
            if agreement > most:
                best, most = Sighting(pose, view), agreement
    return best


def _poses(own: ObjectModel) -> Iterator[tuple[float, float]]:
    for sheet in own.sheets:
        turns, tilts = (axis.spread(2 + int(np.ptp(axis.span) / _STEP)) for axis in sheet)
        turns = (turns - own.lowest) % own.period + own.lowest
        yield from product(
            turns, np.r_[tilts[:-1:2], tilts[-1]] if len(sheet.axes) == 2 else [math.nan]
        )


def _edges(levels: Array) -> Array:
    """The gradient squared as a complex number, which is the same from dark to light and back."""
    down, across = np.gradient(levels)
    return np.asarray((across + 1j * down) ** 2)
