"""What the estimators through an object's photos share, for one angle and for two.

Each is linear in the photos, so one set of weights serves every copy and every component. Read as a
Gaussian process, each also says how a view's miss when it is left out compares with the error of a
new frame between the views: about two to one on a turntable, and one to one for scattered photos.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..arrays import Array
from .curves import Curve
from .surfaces import Surface

_SAME_VIEW = 0.15  # of the step between stations: photos this near their mean are mere repeats


class Interpolator[Poses: (Curve, Surface)](ABC):
    """`values` have a row for each of the photos on `poses`, in its order."""

    error: float  # the mean length of the stations' misses when each is left out
    stiffness: float  # near 0 if it interpolates, and above 1 if it smooths
    _freedom: Array  # for each station, its residual over its miss when it is left out

    def __init__(self, poses: Poses, points: Array | None) -> None:
        self.poses: Poses = poses
        self._counts = np.bincount(poses.station_of)
        self._repeats_differ = False
        if points is not None and self._counts.mean() >= 1.5:
            means = self.station_means(points)
            scatter = np.linalg.norm(points - means[poses.station_of], axis=1).mean()
            step = np.median(np.linalg.norm(np.diff(means, axis=0), axis=1))
            self._repeats_differ = bool(scatter > _SAME_VIEW * step)

    @abstractmethod
    def at(self, places: Array, values: Array) -> Array:
        """The estimate at some places."""

    @abstractmethod
    def variance(self, places: Array) -> Array:
        """A new frame's variance about the estimate, in units of the photos' own noise.

        It is taken between stations. If it dipped at each, answers would be drawn there.
        """

    @abstractmethod
    def difficulty(self, places: Array) -> Array:
        """In proportion to a new frame's error, also against an estimate from `without`."""

    @abstractmethod
    def _on(self, poses: Poses) -> Interpolator[Poses]:
        """The estimate with this one's tuning, on other poses."""

    def without(self, photos: Array) -> Interpolator[Poses]:
        """The same kind of estimate, with some of the object's photos left out."""
        fewer = self._on(self.poses.without(photos))
        fewer._repeats_differ = self._repeats_differ
        return fewer

    @property
    def scattered(self) -> bool:
        """Whether the photos differ by more than their poses: by light, position or specimen."""
        return bool(self.stiffness > 1 or self._repeats_differ)

    def station_means(self, values: Array) -> Array:
        """From a row for each photo to one for each station."""
        if len(values) == len(self._counts):
            return values
        sums = np.add.reduceat(values, np.cumsum(self._counts) - self._counts)
        return np.asarray(sums / self._counts.reshape(-1, *[1] * (values.ndim - 1)), values.dtype)

    def slopes(self, places: Array, values: Array) -> Array:
        """(place, axis, ...): the estimate's change from one knot to the next."""
        nudges = self.poses.steps / 8
        changes = [self.at(places + by, values) - self.at(places - by, values) for by in nudges]
        return np.asarray(4 * np.stack(changes, axis=1))

    def left_out(self, values: Array) -> Array:
        """How far each station lies from the estimate through all the others."""
        residuals = self.station_means(values) - self.at(self.poses.stations, values)
        return np.asarray((residuals.T / self._freedom.astype(values.dtype)).T)

    def misses(self, values: Array) -> Array:
        """For each photo, an error like that of a new frame near it."""
        station_of = self.poses.station_of
        ratio = np.sqrt(self.variance(self.poses.stations) * self._freedom)
        misses = (self.left_out(values).T * ratio.astype(values.dtype)).T
        if len(values) == len(self._counts):
            return np.asarray(misses)
        unbias = np.sqrt(self._counts / np.maximum(self._counts - 1, 1))[station_of]
        scatter = values - self.station_means(values)[station_of]
        return np.asarray(misses[station_of] + (scatter.T * unbias.astype(values.dtype)).T)
