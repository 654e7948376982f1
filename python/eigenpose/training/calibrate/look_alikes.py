"""Which objects of a model are taken for one another."""

from dataclasses import replace

import numpy as np

from ... import _core
from ...schema.records import Contents, ObjectModel
from ...schema.sections import to_bytes
from ..arrays import Array, thinned
from ..augment.workshop import Workshop
from ..degradations import Degradation
from ..subject import Subject

_PHOTOS = 24  # of each object, tried against the others
_CONFUSED = 0.25  # the share of them that makes a pair look-alikes
_OTHER_HUE = 0.03  # the distance between mean chromaticities that colour would tell apart


def with_look_alikes(contents: Contents, new: list[Subject], workshop: Workshop) -> Contents:
    """The last objects are those of `new`. Each of them notes the ones that it is confused with."""
    objects = list(contents.objects)
    if len(objects) == 1:
        return contents
    searching = replace(contents.eigenspace, circle=False, occlusion=False, block_rows=None)
    bare = tuple(
        replace(own, circle=None, drawing=None, outlined=False, blocks=()) for own in objects
    )
    engine = _core.Engine(to_bytes(Contents(searching, bare)))
    for index, subject in enumerate(new, len(objects) - len(new)):
        points = workshop.points(subject, thinned(subject.layers, _PHOTOS), [Degradation()])[:, 0]
        matches = _core.raw_matches(engine, points, _core.Search.shortlist, -1)
        others = np.where(matches["index"] == index, matches["rival"], matches["index"])
        counts = np.bincount(others[(others >= 0) & (others != index)])
        own = objects[index]
        alike = [
            {
                "label": objects[other].label,
                "share": counts[other] / len(points),
                "other_color": _other_hue(own, objects[other]),
            }
            for other in np.flatnonzero(counts >= _CONFUSED * len(points))
        ]
        if alike:
            objects[index] = replace(own, notes=own.notes | {"alike": alike})
    return replace(contents, objects=tuple(objects))


def hue_of(layers: Array) -> list[float] | None:
    """The mean of red minus blue, and of green minus both; None for grey photos."""
    if layers.shape[3] < 4:
        return None
    red, green, blue, _ = thinned(layers, _PHOTOS).mean((0, 1, 2)).tolist()
    return [red - blue, green - (red + blue) / 2]


def _other_hue(first: ObjectModel, second: ObjectModel) -> bool:
    a, b = first.notes["hue"], second.notes["hue"]
    return (a or b) is not None and bool(np.linalg.norm(np.subtract(a or 0, b or 0)) > _OTHER_HUE)
