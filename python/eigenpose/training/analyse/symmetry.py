"""How an object turns: its symmetry, and whether it turns in the image plane."""

from functools import cache

import numpy as np

from ..arrays import Array, whitening
from ..degradations import Degradation
from ..interpolate.curves import Curve, count_distinct
from ..interpolate.gaussians import Misses, constrain, view_gaussians
from ..interpolate.stretches import Stretch, steadied, stretches_of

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
    ahead: Array
    if isinstance(along, Curve):
        places, ahead = turns, np.array(1.0)
    else:
        tilts = np.quantile(poses[:, 1], (np.arange(_PLACES) * 10 % _PLACES + 0.5) / _PLACES)
        places, ahead = np.c_[low + turns, tilts], np.array([1.0, 0.0])
    spread = view_gaussians(stretch, own, "pi", places).covariances
    misses = Misses(stretch, own[:, :32], places).covariances()
    wide, narrow = (whitening(constrain(each, "pi")) for each in (spread + misses, spread))
    points, spacing = own[:, 0], along.spacing

    @cache
    def turned(turn: float) -> Array:
        return stretch.at(places + turn * ahead, points)

    def offsets(turn: float, factors: Array, lag: float = 0) -> Array:
        change = turned(lag + turn) - turned(lag)
        seen = axis.closed | (turns + turn + spacing <= high - low)
        return np.asarray(np.matvec(factors, change)[seen])

    def apart(turn: float, factors: Array = wide) -> float:
        return float(np.quantile(np.sum(offsets(turn, factors) ** 2, axis=1), 0.9))

    def is_noise(turn: float, factors: Array) -> bool:
        """A mark shows in one view and the next, and sensor noise does not."""
        here = offsets(turn, factors)
        return bool(abs(np.sum(here * offsets(turn, factors, spacing))) < 0.3 * np.sum(here**2))

    def alike(turn: float) -> bool:
        # Where photos fold onto photos, the estimate is off alike at both ends of the turn.
        factors = narrow if _in_step(stretch, turn) else wide
        distance = apart(turn, factors)
        return distance < _ALIKE or (distance < _NOISIEST and is_noise(turn, factors))

    for folds in range(_MOST_FOLDS, 1, -1):
        period = 360 / folds
        # Less than half a repeat is no evidence that it repeats.
        short = not axis.closed and high - low < 1.5 * period + 2 * spacing
        if short or count_distinct(poses[:, 0], period) < 3:
            continue
        if (
            alike(period)
            # An object that looks the same from everywhere has no period.
            and apart(period / 2) > 3 * max(apart(period), _ALIKE)
            and _predicts_better(poses, period, steadied(copies), stretch.error)
        ):
            return period
    return 360.0


def _in_step(stretch: Stretch, turn: float) -> bool:
    curve = stretch.poses
    if not isinstance(curve, Curve) or stretch.scattered:
        return False
    nearest = curve.apart(curve.stations + turn, curve.stations).min(1)
    return bool(np.median(nearest) < 0.1 * curve.spacing)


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
