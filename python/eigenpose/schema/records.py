"""A model as typed values: what training makes, and what a file holds."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Label = str | int
type Array = NDArray[Any]

# Left, top, right and bottom, as shares of the frame's width and height.
type Region = tuple[float, float, float, float]

SKETCHED = 16  # leading components whose covariance every knot keeps, for the shortlist


class Axis(NamedTuple):
    """Evenly spaced knots. An open axis has one beyond each end of what was learned."""

    start: float = 0.0  # degrees
    step: float = 1.0
    knots: int = 1  # one for the tilt of an object with one angle
    closed: bool = False
    # How many of each are spread evenly along it, from end to end if it is open.
    covariances: int = 1
    placements: int = 1
    views: int = 1

    @property
    def span(self) -> tuple[float, float]:
        """The degrees at its ends."""
        low, high = (0, self.knots) if self.closed else (1, self.knots - 2)
        return self.start + low * self.step, self.start + high * self.step

    def spread(self, count: int) -> Array:
        """The degrees at which `count` items lie."""
        return np.linspace(*self.span, count, endpoint=not self.closed)


class Sheet(NamedTuple):
    """One connected stretch of an object's poses. Along its items, the turn varies fastest."""

    turn: Axis
    tilt: Axis = Axis()

    @property
    def axes(self) -> tuple[Axis, ...]:
        return (self.turn, self.tilt) if self.tilt.knots > 1 else (self.turn,)


class Limits(NamedTuple):
    limit: float = 1.0  # the squared Mahalanobis distance at which `distance` is 1
    clear: float = 1.0  # the `distance` up to which an answer needs no second look
    sigma_scale: float = 1.0  # from the covariances' standard error to the real one
    detail: float = 1.0  # the drawn view's misfit at which `distance` is 1
    chroma: float = 1.0  # the same for its colours
    sure: float = 1.0  # the misfit up to which a second look rules out a side that was never seen


@dataclass(frozen=True)
class Manifold:
    means: Array  # (knot, component)
    estimators: Array  # (knot, axis, component): of a point's offset from the knot, in knots
    errors: Array  # (knot, 3) degrees: its spread, its measured floor, and how far it lies outside
    sketches: Array  # (knot, SKETCHED, SKETCHED)
    roots: Array  # (covariance, triangle) int16: whitening factors of the scored components
    gains: Array  # (covariance, scored): the scale of each of their rows
    placements: Array  # (placement, 4, scored + 1): x, y, roll and log scale


@dataclass(frozen=True)
class Drawing:
    views: Array  # (view, plane, row, column) uint8: ink, opacity, surround, and perhaps chroma
    centre: tuple[float, float]  # in the photos' pixels, from their top left corner
    cell: float  # pixels
    blur: float  # cells
    contrast: float
    spin: int  # 1 or -1 if the one view turns anticlockwise or clockwise with the angle


@dataclass(frozen=True)
class ObjectModel:
    label: Label
    period: float
    lowest: float  # angles are reported in [lowest, lowest + period)
    sheets: tuple[Sheet, ...]
    manifold: Manifold
    size: tuple[float, float]  # the photos' width and height
    origin: tuple[float, float]  # in their pixels, from their top left corner
    limits: Limits = Limits()  # noqa: RUF009
    in_plane: bool = False
    origin_turns: bool = False  # with the drawing, about its centre
    reach: tuple[float, ...] = (0.0,) * 4  # of the copies' moves: x, y, roll and log scale
    outlined: bool = False  # its drawing may check answers, and be found
    drawing: Drawing | None = None
    circle: Array | None = None  # (2, cell)
    blocks: tuple[Array, ...] = ()  # for occlusion without a drawing, as format 1 had it
    notes: dict[str, Any] = field(default_factory=dict)  # what training found, as JSON values

    def forgetting(self, label: Label) -> ObjectModel:
        """Without its note that it looks like another object."""
        notes = {name: note for name, note in self.notes.items() if name != "alike"}
        alike = [other for other in self.notes.get("alike", []) if other["label"] != label]
        return replace(self, notes=notes | ({"alike": alike} if alike else {}))


@dataclass(frozen=True)
class Eigenspace:
    """What all the objects of a model share."""

    eigenimages: Array  # (component, cell)
    scored: int  # the leading components that covariances cover; only estimators see the rest
    mask: Array  # (resolution, resolution) uint8; cells that are 0 are left out
    region: Region
    aspects: tuple[float, float]  # the least and greatest width over height among the photos
    color: str | None = None
    mirrored: bool = False
    circle: bool = False
    may_refuse: bool = True
    occlusion: bool = False
    block_rows: Array | None = None  # for the objects that have blocks
    # For learning more objects in the same way.
    options: dict[str, Any] = field(default_factory=dict)
    used: Array | None = None  # (2, side, side): unmasked pixels, before and after cropping
    backdrop: Array | None = None  # (side, side, channel): the empty scene's region


@dataclass(frozen=True)
class Contents:
    eigenspace: Eigenspace
    objects: tuple[ObjectModel, ...]
