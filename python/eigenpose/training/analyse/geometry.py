"""How an object turns: its symmetry, and whether it turns in the image plane."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..augment.degradations import Degradation
from ..fit.manifold import NOISE, Knots, constrain, miss_covariances, view_gaussians
from .curves import Curve, count_distinct, trace
from .smoother import Smoother
from .track import Track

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


def find_period(track: Track, copies: Array, judged: Array, angles: Array) -> float:
    """360 / k for the largest k such that views that far apart cannot be told apart.

    `copies` are in the eigenspace, and `judged` are the points that the smoothers compare.
    The test is the model's own distance, so a mark that it can see breaks the symmetry, and
    standing off the centre of the turntable does not.
    """
    smoother, curve = track.smoother, track.curve
    # A prime number of places does not keep step with any symmetry.
    places = (np.arange(_PLACES) + 0.5) / _PLACES * curve.length
    own = copies[curve.photos]
    knots = view_gaussians(smoother, own, "pi", places)
    spread = knots.covariances + miss_covariances(smoother, own[:, :32], places)[0]
    whitening = Knots(knots.means, constrain(spread, "pi", NOISE)).whitening()
    points = own[:, 0]

    def offsets(turn: float, lag: float = 0) -> Array:
        change = smoother.at(places + lag + turn, points) - smoother.at(places + lag, points)
        seen = curve.closed | (places + turn + curve.spacing <= curve.length)
        return np.asarray(np.einsum("kij,kj->ki", whitening[seen], change[seen]))

    def apart(turn: float) -> float:
        return float(np.quantile(np.sum(offsets(turn) ** 2, axis=1), 0.9))

    def only_noise(turn: float) -> bool:
        """A mark shows in one view and the next, and sensor noise does not."""
        here = offsets(turn)
        return bool(abs(np.sum(here * offsets(turn, curve.spacing))) < 0.3 * np.sum(here**2))

    for folds in range(_MOST_FOLDS, 1, -1):
        period = 360 / folds
        # Less than half a repeat is no evidence that it repeats.
        short = not curve.closed and curve.length < 1.5 * period + 2 * curve.spacing
        if short or count_distinct(angles, period) < 3:
            continue
        distance = apart(period)
        if (
            (distance < _ALIKE or (distance < _NOISIEST and only_noise(period)))
            # An object that looks the same from everywhere has no period.
            and apart(period / 2) > 3 * max(distance, _ALIKE)
            and _predicts_better(trace(angles, period), judged, smoother.error)
        ):
            return period
    return 360.0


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


def turns_in_plane(track: Track, nudged: Array) -> bool:
    """Whether turning the object changes its photo as a roll does, about any centre.

    `nudged` is (photo, NUDGES, component).
    """
    curve = track.curve
    turning = track.tangents(nudged.mean(1), curve.stations)
    slopes = track.smoother.at(curve.stations, (nudged[:, :3] - nudged[:, 3:])[curve.photos] / 2)
    weights = (turning[:, None] @ np.linalg.pinv(slopes))[:, 0]
    left = turning - np.einsum("sn,sni->si", weights, slopes)
    unexplained = np.sum(left**2, axis=1) / (np.sum(turning**2, axis=1) + 1e-18)
    return bool(np.median(unexplained) < 0.15 and 0.6 < abs(np.median(weights[:, 0])) < 1.5)
