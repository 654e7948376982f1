"""Finding photos whose angle is wrong, such as two views that were swapped."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from ..arrays import Array, wrapped
from .curves import Curve, trace
from .smoother import Smoother

_FEWEST = 12  # with fewer photos on a curve, none can vouch for another
_SUSPECT = 2.0  # times the median miss
_NOTICEABLE = 3.0  # standard deviations of the degradations


def find_mislabels(angles: Array, points: Array, period: float) -> dict[int, float | None]:
    """Map each photo that clearly is not what its label says to the angle where it fits, if any."""
    found: dict[int, float | None] = {}
    for curve in trace(angles, period):
        if len(curve.stations) < _FEWEST:
            continue
        smoother = Smoother(curve, points[curve.photos])
        swapped = _swapped(smoother, points[curve.photos])
        if swapped:
            first, second = curve.photos[list(swapped)].tolist()
            found |= {first: float(angles[second]), second: float(angles[first])}
            curve = curve.without(np.array([first, second]))
            smoother = Smoother(curve, points[curve.photos])
        # A wrong photo makes its neighbours suspects too. The second round has them back.
        doubtful = _misplaced(
            curve, curve.photos[_suspects(smoother, points[curve.photos])], angles, points
        )
        found |= _misplaced(curve, np.array(list(doubtful), int), angles, points)
    return found


def _suspects(smoother: Smoother, own: Array) -> Array:
    misses = np.linalg.norm(smoother.misses(own), axis=1)
    worst = np.argsort(-misses, kind="stable")[: len(own) // 6]
    return np.asarray(worst[misses[worst] > max(_SUSPECT * np.median(misses), _NOTICEABLE / 3)])


def _swapped(smoother: Smoother, own: Array) -> tuple[int, int] | None:
    """Two photos, often neighbours, whose exchange removes most of the curve's misses."""

    def roughness(pair: tuple[int, int]) -> float:
        exchanged = own.copy()
        exchanged[list(pair)] = own[list(pair[::-1])]
        return float(np.sum(smoother.misses(exchanged) ** 2))

    suspects = _suspects(smoother, own)[:8].tolist()
    best = min(combinations(suspects, 2), key=roughness, default=None)
    return best if best and roughness(best) < 0.3 * roughness((0, 0)) else None


def _misplaced(
    curve: Curve, suspects: Array, angles: Array, points: Array
) -> dict[int, float | None]:
    if not suspects.size:
        return {}
    rest = curve.without(suspects)
    smoother = Smoother(rest, points[rest.photos])
    places = np.linspace(0, curve.length, 361)
    path = smoother.at(places, points[rest.photos])
    # How far the object moves between a photo's neighbours, at the fastest.
    stride = max(1, round(2 * curve.spacing / places[1]))
    fastest = np.linalg.norm(path[stride:] - path[:-stride], axis=1).max()

    found: dict[int, float | None] = {}
    for photo in suspects.tolist():
        distances = np.linalg.norm(path - points[photo], axis=1)
        offsets = np.abs(wrapped(curve.start + places - angles[photo], curve.period))
        at_label = distances[offsets <= max(0.5 * curve.spacing, 4.0)].min()
        best = int(distances.argmin())
        if at_label < max(_NOTICEABLE, 2.5 * smoother.error):
            continue
        if distances[best] < min(0.4 * at_label, 3 * smoother.error + 0.2 * at_label):
            found[photo] = round(float(curve.start + places[best]) % curve.period, 1)
        elif at_label > max(1.5 * fastest, 6 * smoother.error):
            found[photo] = None
    return found
