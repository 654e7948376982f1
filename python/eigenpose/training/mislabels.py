"""Finding photos whose angle is wrong, such as two views that were swapped."""

from __future__ import annotations

import numpy as np

from .arrays import Array, wrapped
from .curves import trace
from .smoother import Smoother

_FEWEST = 12  # with fewer photos, none can vouch for another
_SUSPECT = 2.0  # times the median miss


def find_mislabels(angles: Array, points: Array, period: float) -> dict[int, float]:
    """Map each photo that clearly belongs elsewhere on the curve to the angle where it fits."""
    if len(angles) < _FEWEST:
        return {}
    misses = np.zeros(len(angles))
    for curve in trace(angles, period):
        own = points[curve.photos]
        misses[curve.photos] = np.linalg.norm(Smoother(curve, own).misses(own), axis=1)
    worst = np.argsort(-misses, kind="stable")[: len(angles) // 6]
    suspects = worst[misses[worst] > _SUSPECT * np.median(misses)]
    if not suspects.size:
        return {}

    trusted = np.setdiff1d(np.arange(len(angles)), suspects)
    along, path, usual, spacing = [], [], [], 0.0
    for curve in trace(angles[trusted], period):
        own = points[trusted[curve.photos]]
        smoother = Smoother(curve, own)
        places = np.linspace(0, curve.length, 361)
        along.append(curve.start + places)
        path.append(smoother.at(places, own))
        usual.append(smoother.error)
        spacing = max(spacing, float(np.median(curve.gaps)))
    places, track = np.concatenate(along), np.concatenate(path)

    found = {}
    for photo in suspects.tolist():
        distances = np.linalg.norm(track - points[photo], axis=1)
        offsets = np.abs(wrapped(places - angles[photo], period))
        near = offsets <= max(0.5 * spacing, 4.0)
        best = int(distances.argmin())
        if near.any() and distances[best] < min(0.5 * distances[near].min(), 2.5 * max(usual)):
            found[photo] = float(places[best] % period)
    return found
