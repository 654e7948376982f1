"""The Gaussians over an object's poses: PE, CC, CI and PI of the covariance paper."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, covariances, mix, second_moments
from .stretches import Stretch

NOISE = 7e-4  # the standard deviation that sensor noise adds to a component of a unit vector
_PE_VARIANCE = 3e-3  # PE has the identity, scaled alike for all objects to a usual variance

# How the estimate's misses at the photos become a covariance at a knot.
_MISS = 0.65  # their weight beside the copies' covariance
_SURFACE_MISS = 4.5  # times that with two angles, where each covariance spans a wider patch
_WINDOW = 0.7  # of the spacing of the views
_NARROWEST_WINDOW, _STIFF_WINDOW = 10.0, 18.0  # degrees in a full turn
_POOLED = 0.2  # the share that comes from the whole stretch
_DIAGONAL = 0.025  # the share for directions that no miss happened to take


@dataclass(frozen=True)
class Knots:
    """The Gaussians at some places."""

    means: Array  # (knot, component)
    covariances: Array  # (knot, component, component)
    departures: Array | float  # what the covariances lack of the interpolated copies' own
    slopes: Array  # (knot, axis, component): the mean's change from one knot to the next
    responses: Array  # (knot, move, component): the covariance of the copies' moves and points
    banding: Array | float = 0.0  # what flicker adds to the covariances

    def widened(self, extra: Array) -> Knots:
        return replace(self, covariances=self.covariances + extra)

    def leading(self, count: int) -> Knots:
        """The marginals of the first components."""

        def block(matrices: Array | float) -> Array:
            return np.broadcast_to(matrices, self.covariances.shape)[:, :count, :count]

        return Knots(
            self.means[:, :count],
            block(self.covariances),
            block(self.departures),
            self.slopes[..., :count],
            self.responses[..., :count],
            block(self.banding),
        )


def view_gaussians(
    stretch: Stretch, copies: Array, method: str, places: Array, moves: Array | None = None
) -> Knots:
    """The paper's Gaussians, from the stretch's (photo, draw, component) copies.

    PI takes the covariance of the interpolated copies, and CI interpolates the views' covariances.
    CC averages those, and `constrain` replaces them for PE. `moves` is (draw, move).
    """
    means = copies.mean(1)
    between = stretch.at(places, copies - means[:, None])
    moves = np.zeros((copies.shape[1], 0)) if moves is None else moves
    responses = ((moves - moves.mean(0)).T / len(moves)).astype(between.dtype) @ between
    spread = own = second_moments(between)
    if method != "pi":
        poses = stretch.poses
        at_views = covariances(stretch.at(poses.stations, copies))
        even = np.full((len(places), len(at_views)), 1 / len(at_views))
        spread = mix(poses.linear_weights(places) if method == "ci" else even, at_views)
    departures = 0.0 if spread is own else own - spread
    slopes = stretch.slopes(places, means)
    return Knots(stretch.at(places, means), spread, departures, slopes, responses)


class Misses:
    """The estimate's own error, which the paper's Gaussians leave out."""

    def __init__(self, stretch: Stretch, copies: Array, places: Array) -> None:
        self._poses = poses = stretch.poses
        self._moments = stretch.station_means(second_moments(stretch.misses(copies)))
        narrowest = _STIFF_WINDOW if stretch.stiffness > 1 else _NARROWEST_WINDOW
        width = max(_WINDOW * poses.spacing, narrowest * poses.period / 360)
        window = np.exp(-0.5 * (poses.apart(places, poses.stations) / width) ** 2)
        self._window = window + _POOLED * window.mean(1, keepdims=True) + 1e-12
        self._wanted, self._had = stretch.variance(places), stretch.variance(poses.stations)
        if len(poses.sheet.axes) == 2:
            self._wanted = _SURFACE_MISS * self._wanted

    def covariances(self, unseen: Array | None = None, reach: float = 1e-4) -> Array:
        """At each place, without the misses within `reach` gaps of the `unseen` places."""
        poses, weights = self._poses, self._window
        if unseen is not None and len(unseen):
            near = poses.apart(poses.stations, unseen).min(1) < reach * poses.spacing
            weights = weights * np.where(near, 1e-6, 1)
        weights = weights * (_MISS * self._wanted / (weights @ self._had))[:, None]
        variances = np.einsum("sii->i", self._moments) / len(self._moments)
        floor = np.diag(_DIAGONAL * variances) * weights.sum(1).astype(np.float32)[:, None, None]
        return np.asarray(mix(weights, self._moments) + floor)


def constrain(matrices: Array, method: str) -> Array:
    """Give covariances the method's form, and the ridge that makes them positive definite."""
    identity = np.eye(matrices.shape[-1])
    if method == "pe":
        return np.broadcast_to(_PE_VARIANCE * identity, matrices.shape)
    if method == "cc":
        matrices = np.broadcast_to(matrices.mean(0), matrices.shape)
    return np.asarray(matrices + NOISE**2 * identity)
