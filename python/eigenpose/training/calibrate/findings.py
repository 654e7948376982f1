"""What training can say about the objects together, and warnings of all that it found."""

from __future__ import annotations

import warnings

import numpy as np

from ... import _core
from ...model import Model
from ...schema.container import Sections, encode, json_of, json_section
from ...schema.records import Label
from ..arrays import Array, thinned
from ..augment.copies import Copier
from ..augment.degradations import Degradation

_PHOTOS = 24  # of each object, tried against the others
_CONFUSED = 0.25  # the share of them that makes a pair look-alikes
_OTHER_HUE = 0.03  # the distance between mean chromaticities that colour would tell apart


class TrainingWarning(UserWarning):
    """Training went through, but something about the photos deserves a look."""


def with_look_alikes(
    shared: Sections, old: list[Sections], new: list[Sections], photos: list[Array], copier: Copier
) -> Model:
    """The model of all the objects, in which each new one notes those it is confused with."""
    model = Model(encode([shared, *old, *new]))
    notes = [json_of(sections["NOTE"]) for sections in model._objects]
    noted = []
    for index, (sections, own) in enumerate(zip(new, photos, strict=True), len(old)):
        vectors = copier.vectors(thinned(own, _PHOTOS), [Degradation()])[:, 0]
        matches = _core.raw_matches(model, vectors, _core.Search.shortlist, -1)
        others = np.where(matches["index"] == index, matches["rival"], matches["index"])
        counts = np.bincount(others[(others >= 0) & (others != index)])
        alike = [
            {
                "label": model.labels[other],
                "share": counts[other] / len(vectors),
                "other_color": _other_hue(notes[index]["hue"], notes[other]["hue"]),
            }
            for other in np.flatnonzero(counts >= _CONFUSED * len(vectors))
        ]
        noted.append(
            sections | {"NOTE": json_section(notes[index] | {"alike": alike})}
            if alike
            else sections
        )
    unchanged = all(a is b for a, b in zip(noted, new, strict=True))
    return model if unchanged else Model(encode([shared, *old, *noted]))


def hue_of(photos: Array) -> list[float] | None:
    """The mean of red minus blue, and of green minus both; None for grey photos."""
    if photos.shape[3] == 1:
        return None
    red, green, blue = thinned(photos, _PHOTOS).mean((0, 1, 2)).tolist()
    return [red - blue, green - (red + blue) / 2]


def _other_hue(a: list[float] | None, b: list[float] | None) -> bool:
    return (a or b) is not None and bool(np.linalg.norm(np.subtract(a or 0, b or 0)) > _OTHER_HUE)


def warn_of_findings(model: Model, labels: list[Label]) -> None:
    for message in model.summary().doubts(labels):
        warnings.warn(message, TrainingWarning, stacklevel=3)
