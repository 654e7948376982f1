"""What the plots show of a model, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.frames import readable
from ..data.images import ImageLike
from ..model import Model
from ..schema.records import Contents, Label
from ..schema.sections import to_bytes

type Array = NDArray[Any]


@dataclass(frozen=True)
class Trace:
    points: Array  # (point, coordinate)
    phases: Array  # each point's angle, as a share of the period


def manifold(model: Model, label: Label) -> list[Trace]:
    """An object's curves through its knots, in the first three components."""
    own = model._object(label)
    points = np.pad(own.manifold.means, ((0, 0), (0, 2)))[:, :3]  # a model may have fewer
    traces, first = [], 0
    for turn, tilt in own.sheets:
        # An open axis has one knot beyond each end, where nothing was photographed.
        places = np.arange(turn.knots + 1) if turn.closed else np.arange(1, turn.knots - 1)
        phases = (turn.start + turn.step * places) / own.period % 1
        for row in range(1, tilt.knots - 1) or [0]:
            traces.append(Trace(points[first + row * turn.knots + places % turn.knots], phases))
        first += turn.knots * tilt.knots
    return traces


def on_circle(model: Model, label: Label, images: Iterable[ImageLike]) -> Array:
    """Where an object's circle map sends each image, as (image, 2)."""
    own, space = model._object(label), model._contents.eigenspace
    assert own.circle is not None
    length = max(float(np.linalg.norm(own.circle)), 1.0)  # an eigenimage is no longer than 1
    # With a row of the map for its eigenimages, a model projects just as a query does.
    spaces = [
        replace(space, eigenimages=np.resize(row, space.eigenimages.shape), mirrored=False)
        for row in own.circle / length
    ]
    axes = [Model(to_bytes(Contents(each, (own,)))) for each in spaces]
    frames = (readable(image, bgr=model._bgr) for image in images)
    return np.array([[length * axis.project(frame)[0] for axis in axes] for frame in frames])


def eigenimages(model: Model) -> Array:
    """(component, plane, row, column), each scaled into [-1, 1]; NaN where the mask hides it."""
    space = model._contents.eigenspace
    images = space.eigenimages.reshape(len(space.eigenimages), -1, *space.mask.shape)
    peaks = np.abs(images).max(axis=(1, 2, 3), keepdims=True).clip(min=1e-12)
    return np.where(space.mask, images / peaks, np.nan)


@dataclass(frozen=True)
class Surface:
    """What training knows at the knots of an object with two angles."""

    angles: Array
    tilts: Array
    error: Array  # (tilt, angle): degrees of arc, as measured on held-out photos
    outside: Array  # (tilt, angle): degrees beyond the poses that were learned


def surfaces(model: Model, label: Label) -> list[Surface]:
    own, found, first = model._object(label), [], 0
    for turn, tilt in own.sheets:
        knots = own.manifold.errors[first : first + turn.knots * tilt.knots]
        _, floor, outside = knots.T.reshape(3, tilt.knots, turn.knots)
        if tilt.knots > 1:
            angles, tilts = (
                axis.start + axis.step * np.arange(axis.knots) for axis in (turn, tilt)
            )
            found.append(Surface(angles, tilts, floor, outside))
        first += len(knots)
    return found
