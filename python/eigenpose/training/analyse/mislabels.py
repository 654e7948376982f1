"""Finding photos whose angle is wrong, such as two views that were swapped.

A good photo is worth more than a bad one costs, so a photo is blamed only if others close by
contradict it, and neither a wide gap nor a change of light explains that.
"""

from itertools import combinations

import numpy as np

from ..arrays import Array, wrapped
from ..interpolate.curves import Curve, trace
from ..interpolate.smoother import Smoother

_FEWEST = 12  # with fewer photos on a curve, none can vouch for another
_NEAR = 21 / 360  # of the period: from further away, no photo can vouch for another
_SUSPECT = 2.0  # times the median miss
_NOTICEABLE = 3.0  # standard deviations of the degradations
_SAME_LIGHT = 0.5  # the cosine between the misses of two photos that one cause has changed


def find_mislabels(angles: Array, points: Array, period: float) -> dict[int, float | None]:
    """Map each photo that clearly is not what its label says to the angle where it fits, if any."""
    found: dict[int, float | None] = {}
    for curve in trace(angles, period):
        if len(curve.stations) < _FEWEST:
            continue
        if swapped := _swapped(curve, points):
            found |= dict(zip(swapped, angles[swapped[::-1]].tolist(), strict=True))
            curve = curve.without(np.array(swapped))
        # A wrong photo makes its neighbours suspects too. The second round has them back.
        doubtful = _misplaced(curve, _suspects(curve, points), angles, points)
        found |= _misplaced(curve, list(doubtful), angles, points)
    return found


def _suspects(curve: Curve, points: Array) -> list[int]:
    """The photos that the others predict worst, among those with a near view on each side."""
    own = points[curve.photos]
    misses = np.linalg.norm(Smoother(curve, own).misses(own), axis=1)
    gaps = curve.gaps if curve.closed else np.append(curve.gaps, 0)
    flanked = (np.maximum(gaps, np.roll(gaps, 1)) < _NEAR * curve.period)[curve.station_of]
    large = misses > max(_SUSPECT * np.median(misses), _NOTICEABLE / 3)
    worst = np.argsort(-misses, kind="stable")[: len(own) // 4]
    return list(curve.photos[worst[(large & flanked)[worst]]].tolist())


def _swapped(curve: Curve, points: Array) -> list[int]:
    """Two photos, often neighbours, whose exchange removes most of the curve's misses."""
    smoother = Smoother(curve, points[curve.photos])

    def roughness(pair: list[int]) -> float:
        exchanged = points.copy()
        exchanged[pair] = points[pair[::-1]]
        return float(np.sum(smoother.misses(exchanged[curve.photos]) ** 2))

    pairs = [list(pair) for pair in combinations(_suspects(curve, points)[:8], 2)]
    best = min(pairs, key=roughness, default=[])
    return best if best and roughness(best) < 0.3 * roughness([]) else []


def _misplaced(
    curve: Curve, suspects: list[int], angles: Array, points: Array
) -> dict[int, float | None]:
    if not suspects:
        return {}
    rest = curve.without(np.array(suspects))
    smoother = Smoother(rest, points[rest.photos])
    places = np.linspace(0, curve.length, 361)
    path = smoother.at(places, points[rest.photos])
    # How far the object moves from one of a photo's neighbours to the other.
    stride = max(1, round(2 * curve.spacing / places[1]))
    moves = np.linalg.norm(path[stride:] - path[:-stride], axis=1)
    labelled = (angles[suspects] - curve.start + 1e-6) % curve.period
    misses = points[suspects] - smoother.at(labelled, points[rest.photos])
    misses /= np.linalg.norm(misses, axis=1, keepdims=True) + 1e-12
    company = (misses @ misses.T > _SAME_LIGHT).sum(1) - 1

    found: dict[int, float | None] = {}
    for photo, place, others in zip(suspects, labelled, company, strict=True):
        distances = np.linalg.norm(path - points[photo], axis=1)
        offsets = np.abs(wrapped(places - place, curve.period))
        at_label, best = distances[offsets <= max(curve.spacing / 2, 4)].min(), distances.argmin()
        if others >= 2 or at_label < max(_NOTICEABLE, 2.5 * smoother.error, 0.7 * np.median(moves)):
            continue
        if distances[best] < min(0.4 * at_label, 3 * smoother.error + 0.2 * at_label):
            found[photo] = round(float(curve.start + places[best]) % curve.period, 1)
        elif at_label > max(1.5 * moves.max(), 6 * smoother.error):
            found[photo] = None
    return found
