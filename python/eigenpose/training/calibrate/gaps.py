"""What a wide gap between photos hides from a fit: how far its answers slip, and twin poses."""

import numpy as np

from ..arrays import Array, whitening
from ..interpolate.curves import Curve
from ..interpolate.gaussians import Knots, constrain
from ..interpolate.stretches import Stretch

# In a gap of these degrees, answers slip as far as the covariances say: those in its middle, and
# those at its ends, which draw the frames that fit nowhere.
_HONEST_GAP, _HONEST_END = 32.0, 20.0
_STEEPNESS = 1.3  # the power of the gap by which they slip further

_FAR = 70.0  # degrees in a full turn: nearer poses are alike because they are neighbours
_BETTER_KNOWN = 7.0  # degrees nearer to a photo, where a fifth of a pose's gap counts too
_UNFORESEEN = 1.0  # the squared distance that a frame strays for each degree from a photo
_EVIDENT = 3.0  # degrees: poses this near to photos show how closely the object repeats


def slips(stretch: Stretch, places: Array) -> Array:
    """The real error of answers at `places`, over the covariances' standard error.

    A covariance takes the frame's misfit to be spread over all components. Between far photos the
    estimate itself is off, in few directions and mostly along the turn.
    """
    curve = stretch.poses
    if not isinstance(curve, Curve) or stretch.scattered:
        return np.zeros(len(places))
    gap, share = curve.locate(places)
    beside = gap + np.where(share < 0.5, -1, 1)
    own, other = curve.gaps[gap], curve.gaps.take(beside, mode="wrap" if curve.closed else "clip")
    inward = np.sin(np.pi * share)
    width = inward * own / _HONEST_GAP + (1 - inward) * np.maximum(own, other) / _HONEST_END
    return np.asarray(width**_STEEPNESS)


def twins(stretch: Stretch, knots: Knots) -> Array:
    """For each knot, the degrees to a pose in a gap that may look just like it, or 0.

    Where an object nearly repeats, a frame in a gap is more like a photo of the other side than
    like the estimate on its own side, and no rival shows that.
    """
    curve, means = stretch.poses, knots.means
    if not (isinstance(curve, Curve) and curve.closed):
        return np.zeros(len(means))
    places, count = curve.knot_places, len(means)
    unseen = curve.apart(places, curve.stations).min(1)
    turns = curve.apart(places, places[:1])[:, 0]
    ahead = (np.arange(count) + np.arange(count)[:, None]) % count  # (turn, knot)

    points = means @ whitening(constrain(knots.covariances.mean(0)[None], "pi"))[0].T
    logs = np.log(1 + np.sum((points[ahead] - points) ** 2, axis=2))
    unlike = np.exp(np.average(logs, 1, np.exp(-(unseen[ahead] + unseen) / _EVIDENT)))
    repeats = unlike <= np.minimum(np.roll(unlike, 1), np.roll(unlike, -1))
    repeats &= turns > _FAR * curve.period / 360

    vague = unseen + curve.gaps[curve.locate(places)[0]] / 5
    hidden = vague[ahead] > vague + _BETTER_KNOWN
    hidden &= unlike[:, None] < _UNFORESEEN * unseen[ahead]
    return np.asarray((hidden * (repeats * turns)[:, None]).max(0))
