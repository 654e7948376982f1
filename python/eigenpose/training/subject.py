"""One object's photos, as they pass from one stage of training to the next."""

from dataclasses import dataclass, replace

import numpy as np

from ..schema.records import Label
from .arrays import Array


@dataclass(frozen=True)
class Turn:
    """How a part turns in the image plane."""

    sign: int  # 1 if rising angles turn the picture anticlockwise as displayed
    pivot: tuple[float, float]  # as shares of the region
    folds: int


@dataclass(frozen=True)
class Subject:
    """One object's photos, outlined, and what is known of them."""

    label: Label
    names: Array  # for messages
    poses: Array  # (photo, angle or tilt); the tilt is NaN with one angle
    groups: Array | None  # a number for each photo's specimen
    # (photo, row, column, channel) over the region, from 0 to 1. The last channel is the share of
    # each pixel that the object covers, so whatever moves a photo moves its outline too.
    layers: Array
    scene: Array | None  # (row, column, channel): the backdrop alone, if there is one
    plain: bool  # the backdrop is one even shade, or there is none
    drifts: bool  # it is not the same in every photo
    size: tuple[float, float]  # the photos' own width and height
    aspect: float  # of the region
    count: int  # of the photos that the caller gave
    period: float | None
    turn: Turn | None = None
    template: Subject | None = None  # a flat part's own photos, whole and finer
    remarks: tuple[str, ...] = ()  # what was corrected

    def taking(self, photos: Array) -> Subject:
        return replace(
            self,
            names=self.names[photos],
            poses=self.poses[photos],
            groups=None if self.groups is None else self.groups[photos],
            layers=self.layers[photos],
        )

    @property
    def still(self) -> Array | None:
        """The backdrop, if it makes a difference that the object may move while that stays."""
        return None if self.plain or self.swept else self.scene

    @property
    def swept(self) -> bool:
        """Whether the camera went round the object, so that each pose has its own backdrop."""
        return self.has_tilt and self.drifts and not self.plain

    @property
    def has_tilt(self) -> bool:
        return not np.isnan(self.poses[0, 1])
