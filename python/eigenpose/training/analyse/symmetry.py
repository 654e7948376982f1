"""How an object turns: its symmetry, and whether it turns in the image plane."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..augment.degradations import Degradation
from ..fit.manifold import Misses, constrain, view_gaussians
from ..fit.tables import whitening
from .curves import Curve, count_distinct
from .stretches import Stretch, steadied, stretches_of

_MOST_FOLDS = 60
_PLACES = 23
_ALIKE = 9.0  # the squared distance within which no frame could tell two views apart
_NOISIEST = 300.0  # the largest that is put down to sensor noise

# One degree of roll, and small shifts, each way.
NUDGES = tuple(
    draw
    for s in (1, -1)
    for draw in (Degradation(roll=s), Degradation(dx=s / 100), Degradation(dy=s / 100))
)


def find_period(stretch: Stretch, copies: Array, poses: Array) -> float:
    """360 / k for the largest k such that views that far apart cannot be told apart.

    The test is the model's own distance, so a mark that it can see breaks the symmetry, and
    standing off the centre of the turntable does not.
    """
    own, along = copies[stretch.poses.photos], stretch.poses
    axis = along.sheet.turn
    low, high = axis.span
    # A prime number of places does not keep step with any symmetry.
    turns = (np.arange(_PLACES) + 0.5) / _PLACES * (high - low)
    if isinstance(along, Curve):
        places, ahead = turns, np.array(1.0)
    else:
        tilts = np.quantile(poses[:, 1], (np.arange(_PLACES) * 10 % _PLACES + 0.5) / _PLACES)
        places, ahead = np.c_[low + turns, tilts], np.array([1.0, 0.0])
    spread = view_gaussians(stretch, own, "pi", places).covariances
    spread = spread + Misses(stretch, own[:, :32], places).covariances()
    factors, points, spacing = whitening(constrain(spread, "pi")), own[:, 0], along.spacing

    def offsets(turn: float, lag: float = 0) -> Array:
        start = places + lag * ahead
        change = stretch.at(start + turn * ahead, points) - stretch.at(start, points)
        seen = axis.closed | (turns + turn + spacing <= high - low)
        return np.asarray(np.einsum("kij,kj->ki", factors[seen], change[seen]))

    def apart(turn: float) -> float:
        return float(np.quantile(np.sum(offsets(turn) ** 2, axis=1), 0.9))

    def only_noise(turn: float) -> bool:
        """A mark shows in one view and the next, and sensor noise does not."""
        here = offsets(turn)
        return bool(abs(np.sum(here * offsets(turn, spacing))) < 0.3 * np.sum(here**2))

    for folds in range(_MOST_FOLDS, 1, -1):
        period = 360 / folds
        # Less than half a repeat is no evidence that it repeats.
        short = not axis.closed and high - low < 1.5 * period + 2 * spacing
        if short or count_distinct(poses[:, 0], period) < 3:
            continue
        distance = apart(period)
        if (
            (distance < _ALIKE or (distance < _NOISIEST and only_noise(period)))
            # An object that looks the same from everywhere has no period.
            and apart(period / 2) > 3 * max(distance, _ALIKE)
            and _predicts_better(poses, period, steadied(copies), stretch.error)
        ):
            return period
    return 360.0


def _predicts_better(poses: Array, period: float, points: Array, error: float) -> bool:
    """Whether photos that fold onto one place agree, and the rest lie on one smooth curve.

    With few views the covariance is so wide that distance alone would pass any fold.
    """
    smoother = stretches_of(poses, period, points)[0]
    curve = smoother.poses
    own = points[curve.photos]
    repeats = np.bincount(curve.station_of)[curve.station_of]
    scatter = np.linalg.norm(own - smoother.station_means(own)[curve.station_of], axis=1)
    left_out = np.linalg.norm(smoother.left_out(own), axis=1)[curve.station_of]
    misses = np.where(repeats > 1, scatter * repeats / np.maximum(repeats - 1, 1), left_out)
    return bool(misses.mean() < 1.2 * error)


def turns_in_plane(stretch: Stretch, nudged: Array) -> bool:
    """Whether turning the object changes its photo as a roll does, about any centre.

    `nudged` is (photo, NUDGES, component).
    """
    curve = stretch.poses
    own = nudged[curve.photos]
    turning = stretch.slopes(curve.stations, own.mean(1))[:, 0] / curve.step
    slopes = stretch.at(curve.stations, (own[:, :3] - own[:, 3:]) / 2)
    weights = (turning[:, None] @ np.linalg.pinv(slopes))[:, 0]
    left = turning - np.einsum("sn,sni->si", weights, slopes)
    unexplained = np.sum(left**2, axis=1) / (np.sum(turning**2, axis=1) + 1e-18)
    return bool(np.median(unexplained) < 0.15 and 0.6 < abs(np.median(weights[:, 0])) < 1.5)
