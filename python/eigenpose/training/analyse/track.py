"""One curve of an object, with the photos on it and the splines through them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from .curves import Curve
from .morph import fill_gaps
from .smoother import Smoother

# Makes (photo, ...) values from photos: their copies, or features of those.
Describe = Callable[[Array], Array]


@dataclass(frozen=True)
class Track:
    """Calibration uses the real photos alone. The knots may also follow made-up views."""

    smoother: Smoother
    path: Smoother
    made_up: Array | None = None  # a photo for each of the path's stations, if it has more

    @property
    def curve(self) -> Curve:
        return self.smoother.curve

    @staticmethod
    def through(curve: Curve, points: Array) -> Track:
        smoother = Smoother(curve, points[curve.photos])
        return Track(smoother, smoother)

    def with_gaps_filled(self, photos: Array) -> Track:
        filled = fill_gaps(self.smoother, photos[self.curve.photos])
        if filled is None:
            return self
        return replace(self, path=Smoother(filled[0], None), made_up=filled[1])

    def sample(self, values: Array, describe: Describe) -> Array:
        """The values along the path. `values` is `describe` of all the object's photos."""
        real = values[self.curve.photos]
        if self.made_up is None:
            return real
        new = ~np.isin(self.path.curve.stations, self.curve.stations)
        path = np.empty((len(new), *real.shape[1:]), real.dtype)
        path[~new], path[new] = self.smoother.station_means(real), describe(self.made_up[new])
        return path

    def tangents(self, values: Array, places: Array) -> Array:
        """The change per degree of the spline through all the object's `values`."""
        step, own = self.curve.step / 8, values[self.curve.photos]
        change = self.smoother.at(places + step, own) - self.smoother.at(places - step, own)
        return np.asarray(change / (2 * step))

    def roughness(self, values: Array) -> float:
        """Near 0 if the views are dense enough to follow the turn, and near 1 if they are not."""
        own = values[self.curve.photos]
        steps = np.diff(self.smoother.station_means(own), axis=0)
        misses = np.linalg.norm(self.smoother.left_out(own), axis=1)
        return min(
            float(np.median(misses) / (np.median(np.linalg.norm(steps, axis=1)) + 1e-9)), 1.0
        )
