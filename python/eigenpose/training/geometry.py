"""What the photos say about how an object turns: its symmetry, and whether it turns in the plane."""

from __future__ import annotations

import numpy as np

from .arrays import Array
from .curves import Curve, count_distinct, trace
from .manifold import NOISE, Knots, constrain, miss_covariances, view_gaussians
from .smoother import Smoother
from .track import Track

_MOST_FOLDS = 60
_PLACES = 23
_ALIKE = 9.0  # the squared distance within which no frame could tell two views apart


def find_period(track: Track, copies: Array, judged: Array, angles: Array) -> float:
    """360 / k for the largest k such that views that far apart cannot be told apart.

    `copies` are in the eigenspace, and `judged` are the points that the smoothers compare.
    The test is the model's own distance, so a mark that it can see breaks the symmetry, and
    standing off the centre of the turntable does not.
    """
    smoother, curve = track.smoother, track.curve
    places, knots = _sample_knots(track, copies)
    whitening, own = knots.whitening(), copies[curve.photos, 0]
    here = smoother.at(places, own)

    def apart(turn: float) -> float:
        seen = curve.closed | (places + turn <= curve.length)
        # Less than half a repeat is no evidence that it repeats.
        if not seen.any() or (not curve.closed and curve.length < 1.5 * turn):
            return np.inf
        offsets = smoother.at(places[seen] + turn, own) - here[seen]
        whitened = np.einsum("kij,kj->ki", whitening[seen], offsets)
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


def turns_in_plane(track: Track, copies: Array, rolls: Array) -> bool:
    """Whether rolling a photo moves the estimated angle by about as much, so that roll is signal."""
    if not rolls.any():
        return False
    places, knots = _sample_knots(track, copies)
    direction = track.tangents(copies.mean(1), places)
    between = track.smoother.at(places, copies[track.curve.photos])
    weights = np.linalg.solve(knots.covariances, direction[..., None])
    speed2 = np.einsum("ki,ki->k", weights[..., 0], direction)
    errors = (between @ weights)[..., 0] / np.maximum(speed2, 1e-12)[:, None]
    centred = rolls - rolls.mean()
    slopes = errors @ centred / (centred @ centred)
    if DEBUG: print('slope',np.median(slopes))
    return bool(0.5 < abs(np.median(slopes)) < 1.5)


def _sample_knots(track: Track, copies: Array) -> tuple[Array, Knots]:
    """Places spread along a track, and its Gaussians there."""
    smoother, own = track.smoother, copies[track.curve.photos]
    # A prime number of places does not keep step with any symmetry.
    places = (np.arange(_PLACES) + 0.5) / _PLACES * track.curve.length
    knots = view_gaussians(smoother, own, "pi", places)
    spread = knots.covariances + miss_covariances(smoother, own[:, :32], places)[0]
    return places, Knots(knots.means, constrain(spread, "pi", NOISE))
