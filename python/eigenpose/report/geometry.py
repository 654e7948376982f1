"""What the plots show of a model, as arrays."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..data.frames import readable
from ..data.images import ImageLike
from ..model import Model
from ..schema.container import encode
from ..schema.records import Label

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Trace:
    points: Array  # (point, coordinate)
    phases: Array  # each point's angle, as a share of the period


def manifold(model: Model, label: Label) -> list[Trace]:
    """An object's curves through its knots, in the first three components."""
    sections = model._objects[model._index(label)]
    curves = sections["CURV"].reshape(-1, 4)
    means = sections["MEAN"].reshape(int(curves[:, 2].sum()), -1)
    points = np.pad(means, ((0, 0), (0, 2)))[:, :3]  # a model may have fewer than three
    traces, first = [], 0
    for start, step, knots, closed in curves.tolist():
        # An open curve has one knot beyond each end, where nothing was photographed.
        places = np.arange(knots + 1) if closed else np.arange(1, knots - 1)
        phases = (start + step * places) / model.period(label) % 1
        traces.append(Trace(points[first + (places % knots).astype(int)], phases))
        first += int(knots)
    return traces


def on_circle(model: Model, label: Label, images: Iterable[ImageLike]) -> Array:
    """Where an object's circle map sends each image, as (image, 2)."""
    sections, base = model._objects[model._index(label)], model._shared["BASE"]
    rows = sections["CIRC"].reshape(2, -1)
    length = max(float(np.linalg.norm(rows)), 1.0)  # an eigenimage is no longer than 1
    # With a row of the map for its eigenimages, a model projects just as a query does.
    axes = [
        Model(encode([model._shared | {"BASE": np.resize(row, base.shape)}, sections]))
        for row in rows / length
    ]
    frames = (readable(image, bgr=model._bgr) for image in images)
    return np.array([[length * axis.project(frame)[0] for axis in axes] for frame in frames])


def eigenimages(model: Model) -> Array:
    """(component, plane, row, column), each scaled into [-1, 1]; NaN where the mask hides it."""
    side, components = model._shared["HEAD"][1:3]
    images = model._shared["BASE"].reshape(components, -1, side, side)
    peaks = np.abs(images).max(axis=(1, 2, 3), keepdims=True).clip(min=1e-12)
    return np.where(model._shared["MASK"].reshape(side, side), images / peaks, np.nan)
