"""One estimator for turntables and for scattered photos: a spline whose stiffness is validated.

Clean turntable photos choose almost no stiffness, and the spline interpolates. Photos of different
specimens, or under different light, choose more.
"""

import numpy as np

from ..arrays import Array, mix
from .curves import Curve
from .interpolator import Interpolator

_STIFFNESS = 10.0 ** np.arange(-3, 9.1, 0.5)
_MOST_NODES = 128
_ORDER = 3  # of the differences that are penalised
# Views further apart than this share of the period look like noise to validation, but smoothing
# them would lose real detail.
_SPARSE = 17 / 360

# An interpolating spline's error grows as this power of the gap. In a wide gap, it is this much
# lower beside a photo than in the middle.
_STEEPNESS, _DIP = 1.3, 0.6
_WIDE = (15.0, 45.0)  # degrees


class Smoother(Interpolator[Curve]):
    def __init__(self, curve: Curve, points: Array | None, stiffness: float | None = None) -> None:
        """Choose the stiffness that best predicts each station's `points` from the others'.

        Without points, take the one given, or interpolate.
        """
        super().__init__(curve, points)
        self._intervals = int(np.clip(4 * curve.length / np.median(curve.gaps), 16, _MOST_NODES))
        self._design = design = self._basis(curve.stations)
        gram, penalty = design.T @ design, self._penalty()

        # One generalised eigenproblem diagonalises the fit at every stiffness.
        root = np.linalg.inv(np.linalg.cholesky(gram + penalty))
        fitted, vectors = np.linalg.eigh(root @ gram @ root.T)
        fitted, modes = fitted.clip(0, 1), root.T @ vectors
        at_stations = design @ modes
        points = np.zeros((len(curve.photos), 1)) if points is None else points
        means = self.station_means(points).astype(np.float64)
        spectrum = at_stations.T @ means

        self.error = np.inf
        sparse = curve.spacing > _SPARSE * curve.period or len(curve.stations) < 8
        for tried in [stiffness] if stiffness else _STIFFNESS[: 1 if sparse else None]:
            shrink = 1 / (fitted + tried * (1 - fitted))
            freedom = np.maximum(1 - at_stations**2 @ shrink, 1e-9)
            left_out = (means - at_stations * shrink @ spectrum) / freedom[:, None]
            # A mean of lengths, not of squares, so that a few hard views do not decide.
            error = float(np.linalg.norm(left_out, axis=1).mean())
            if error < self.error * (1 - 1e-6):
                self.error, self._freedom, self.stiffness = error, freedom, tried
                self._inverse = modes * shrink @ modes.T

    def at(self, places: Array, values: Array) -> Array:
        means, weights = self.station_means(values), self._basis(places) @ self._inverse
        if len(places) <= len(self._inverse):
            return mix(weights @ self._design.T, means)
        return mix(weights, mix(self._design.T, means.astype(np.float64))).astype(values.dtype)

    def variance(self, places: Array) -> Array:
        curve = self.poses
        middles = curve.stations[: len(curve.gaps)] + curve.gaps / 2
        basis = self._basis(middles)
        peaks = 1 + np.einsum("ij,ij->i", basis @ self._inverse, basis)
        period = curve.length if curve.closed else None
        return np.asarray(np.interp(places, middles, peaks, period=period))

    def difficulty(self, places: Array) -> Array:
        gap, share = self.poses.locate(places)
        width = self.poses.gaps[gap]
        power = np.interp(np.log(self.stiffness), np.log([0.05, 2]), [_STEEPNESS, 0.3])
        dip = np.interp(width, _WIDE, [0, _DIP]) * (1 - np.sin(np.pi * share))
        return np.asarray(width**power * (1 - dip))

    def _on(self, poses: Curve) -> Smoother:
        return Smoother(poses, None, self.stiffness)

    def _basis(self, places: Array) -> Array:
        """Uniform cubic B-splines. Past an open end, the last piece carries on."""
        count, closed = self._intervals, self.poses.closed
        position = places / self.poses.length * count
        piece = np.floor(position) if closed else np.clip(np.floor(position), 0, count - 1)
        t = position - piece
        weights = [(1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, 1 + 3 * t * (1 + t - t**2), t**3]
        basis = np.zeros((len(places), count if closed else count + 3))
        for offset, weight in enumerate(weights):
            basis[np.arange(len(places)), (piece.astype(int) + offset) % basis.shape[1]] = (
                weight / 6
            )
        return basis

    def _penalty(self) -> Array:
        """Squared differences of the coefficients, scaled so that stiffness is per view."""
        differences = np.eye(self._design.shape[1])
        for _ in range(_ORDER):
            ahead = np.roll(differences, -1, axis=0) - differences
            differences = ahead if self.poses.closed else ahead[:-1]
        nodes_a_view = self.poses.spacing / self.poses.length * self._intervals
        return np.asarray(nodes_a_view ** (2 * _ORDER - 1) * differences.T @ differences)
