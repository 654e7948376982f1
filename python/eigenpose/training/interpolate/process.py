"""The estimate through photos at two angles: a Gaussian process on the cylinder of turn and tilt.

Its kernel is Matérn-3/2, with the lengths and the noise that best predict each station from the
others. A kernel on the sphere does worse, since near the pole a turn still rolls the picture.
"""

from itertools import product

import numpy as np

from ..arrays import Array, mix
from .interpolator import Interpolator
from .surfaces import Surface

_LENGTHS = (25.0, 50.0, 100.0, 200.0)  # degrees
_NOISES = 10.0 ** np.arange(-5, 0.6, 0.5)  # of the kernel's variance
_MEAN = 4.0  # the variance of the constant that the process varies about


class Process(Interpolator[Surface]):
    def __init__(
        self, poses: Surface, points: Array | None, tuning: tuple[float, ...] | None = None
    ) -> None:
        """Tune it on `points`, or take a `tuning`: the two lengths and the noise."""
        super().__init__(poses, points)
        self._spacing = poses.spacing
        self._tuning = tuning or self._tuned(self.station_means(np.asarray(points, np.float64)))
        kernel = self._kernel(poses.stations, self._tuning)
        self._inverse = np.linalg.inv(kernel + self._tuning[2] * np.eye(len(kernel)))
        self._freedom = self._tuning[2] * np.diag(self._inverse)
        self.stiffness = float(np.median(self._freedom / (1.001 - self._freedom))) / 2

    def _tuned(self, means: Array) -> tuple[float, ...]:
        self.error = np.inf
        best: tuple[float, ...] = ()
        for lengths in product(_LENGTHS, repeat=2):
            if max(lengths) > 2 * min(lengths):
                continue
            values, vectors = np.linalg.eigh(self._kernel(self.poses.stations, lengths))
            spectrum = vectors.T @ means
            for noise in _NOISES:
                rate = 1 / (values.clip(0) + noise)
                left_out = vectors * rate @ spectrum / (vectors**2 @ rate)[:, None]
                if (error := float(np.linalg.norm(left_out, axis=1).mean())) < self.error:
                    self.error, best = error, (*lengths, float(noise))
        return best

    def _kernel(self, places: Array, lengths: tuple[float, ...]) -> Array:
        turn, tilt = np.moveaxis(places[:, None] - self.poses.stations, 2, 0)
        period = self.poses.period
        chord = np.sin(np.pi * turn / period) * period / np.pi
        far = np.sqrt(3) * np.hypot(chord / lengths[0], tilt / lengths[1])
        return np.asarray(_MEAN + (1 + far) * np.exp(-far))

    def at(self, places: Array, values: Array) -> Array:
        return mix(self._kernel(places, self._tuning) @ self._inverse, self.station_means(values))

    def _variance_at(self, places: Array) -> Array:
        kernel = self._kernel(places, self._tuning)
        known = np.einsum("ij,ij->i", kernel @ self._inverse, kernel)
        return np.asarray(1 + np.maximum(_MEAN + 1 - known, 0) / self._tuning[2])

    def variance(self, places: Array) -> Array:
        corners = self._spacing / 2 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
        tilts = self.poses.stations[:, 1]
        low, high = (-np.inf, tilts.min()), (np.inf, tilts.max())
        return np.asarray(
            np.mean([self._variance_at(np.clip(places + by, low, high)) for by in corners], axis=0)
        )

    def difficulty(self, places: Array) -> Array:
        return np.sqrt(self._variance_at(places))

    def _on(self, poses: Surface) -> Process:
        return Process(poses, None, self._tuning)
