"""What the photos say about how an object turns: its symmetry, and whether it turns in the plane."""

from __future__ import annotations

import numpy as np

from .arrays import Array
from .curves import Curve, count_distinct, trace
from .manifold import Knots, tangents
from .smoother import Smoother

_MOST_FOLDS = 60
_ALIKE = 9.0  # the squared distance within which no frame could tell two views apart


def find_period(smoothers: list[Smoother], knots: Knots, points: Array, judged: Array, angles: Array) -> float:
    """360 / k for the largest k such that views that far apart cannot be told apart.

    `points` are the photos in the eigenspace, and `judged` the same as the smoothers weigh them.
    The test is the model's own distance, so a mark that it can see breaks the symmetry, and
    standing off the centre of the turntable does not.
    """
    smoother, whitening = smoothers[0], knots.whitening()
    curve = smoother.curve
    own, places = points[curve.photos], curve.knot_places
    here = smoother.at(places, own)

    def apart(turn: float) -> float:
        seen = curve.closed | ((places >= 0) & (places + turn <= curve.length))
        # Less than a whole repeat is no evidence that it repeats.
        if seen.sum() * curve.step < turn / 2:
            return np.inf
        offsets = smoother.at(places[seen] + turn, own) - here[seen]
        whitened = np.einsum("kij,kj->ki", whitening[: curve.knots][seen], offsets)
        return float(np.quantile(np.sum(whitened**2, axis=1), 0.9))

    for folds in range(_MOST_FOLDS, 1, -1):
        period = 360 / folds
        if DEBUG and folds in (2,3,4,6,12): print(folds, round(apart(period),1), round(apart(period/2),1),end=' | ')
        if (
            count_distinct(angles, period) >= 3
            and apart(period) < _ALIKE
            # An object that looks the same from everywhere has no period.
            and apart(period / 2) > 2 * _ALIKE
            and _predicts_better(trace(angles, period), judged, smoother.error)
        ):
            return period
    return 360.0
DEBUG=0

def _predicts_better(curves: list[Curve], judged: Array, error: float) -> bool:
    """Whether photos that fold onto one place agree, and the rest lie on one smooth curve.

    With few views the covariance is so wide that distance alone would pass any fold.
    """
    curve = curves[0]
    own = judged[curve.photos]
    smoother = Smoother(curve, own)
    repeats = np.bincount(curve.station_of)[curve.station_of]
    scatter = np.linalg.norm(own - smoother.station_means(own)[curve.station_of], axis=1)
    left_out = np.linalg.norm(smoother.left_out(own), axis=1)[curve.station_of]
    misses = np.where(repeats > 1, scatter * repeats / np.maximum(repeats - 1, 1), left_out)
    return bool(misses.mean() < 1.2 * error)


def turns_in_plane(smoothers: list[Smoother], knots: Knots, copies: Array, rolls: Array) -> bool:
    """Whether rolling a photo moves the estimated angle by about as much, so that roll is signal."""
    if not rolls.any():
        return False
    direction = np.concatenate([tangents(s, copies[s.curve.photos].mean(1)) for s in smoothers])
    between = np.concatenate([s.at(s.curve.knot_places, copies[s.curve.photos]) for s in smoothers])
    weights = np.linalg.solve(knots.covariances, direction[..., None])
    speed2 = np.einsum("ki,ki->k", weights[..., 0], direction)
    errors = (between @ weights)[..., 0] / np.maximum(speed2, 1e-12)[:, None]
    centred = rolls - rolls.mean()
    slopes = errors @ centred / (centred @ centred)
    if DEBUG: print('slope',np.median(slopes))
    return bool(0.5 < abs(np.median(slopes)) < 1.5)
