"""Whether an object's photos follow their poses at all."""

import numpy as np
from scipy import spatial

from ..arrays import Array, thinned
from ..interpolate.curves import Curve
from ..interpolate.stretches import Stretch

# Disorder grows as both of these run through their ranges: how far apart neighbouring photos are
# over any two, and the median held-out error in gaps.
_SHUFFLED, _LOST = (0.83, 0.92), (0.5, 0.9)
_NARROWEST_GAP = 10.0  # degrees: among closer photos, an error of many gaps is not lost
# Past this many degrees between them, even true neighbours are no more alike than any two photos.
# They are then in order unless their unit vectors are this far apart, as those of noise are.
_TOO_SPARSE, _UNRELATED = 37.0, (0.9, 1.1)

# At these degrees between views, true labels leave less than this share of photos out of line.
_ZIGZAG = (30.0, 45.0), (0.28, 0.55)
_STRAY_GAPS, _STRAY_DEGREES = 2.0, 25.0  # a held-out error past both has strayed
# Where the steps between neighbours are this many times those to each photo's two nearest, in the
# mean square, true labels leave less than this share of strays.
_STRAYS = (1.7, 2.1), (0.3, 0.09)


def disorder(stretch: Stretch, copies: Array, errors: Array) -> float:
    """From 0 if the photos follow their poses to 1 if they may have nothing to do with them."""
    poses, means = stretch.poses, stretch.station_means(copies.mean(1))
    some = thinned(np.arange(len(means)), 200)
    apart = poses.apart(poses.stations[some], poses.stations)
    lengths = spatial.distance.cdist(means[some], means) / np.linalg.norm(means, axis=1).mean()
    neighbours = np.take_along_axis(lengths, np.argsort(apart, axis=1)[:, 1:3], axis=1).mean()
    lost = np.interp(np.median(errors) / max(poses.spacing, _NARROWEST_GAP), _LOST, (0, 1))
    if poses.spacing > _TOO_SPARSE:
        return float(lost * np.interp(neighbours, _UNRELATED, (0, 1)))
    shuffled = np.interp(neighbours / (lengths[apart > 0].mean() + 1e-9), _SHUFFLED, (0, 1))
    return float(lost * shuffled)


def out_of_order(stretch: Stretch, cells: Array, errors: Array) -> bool:
    """Whether many photos are not between their neighbours, and many held-out answers stray.

    Neither is enough alone: a change of light causes the first, and a near symmetry the second.
    """
    curve = stretch.poses
    if not isinstance(curve, Curve):
        return False
    ring = np.concatenate([cells, cells[:2]]) if curve.closed else cells
    steps = np.linalg.norm(np.diff(ring, axis=0), axis=1)
    skips = np.linalg.norm(ring[2:] - ring[:-2], axis=1)
    zigzag = np.mean(skips < np.maximum(steps[:-1], steps[1:]))
    strays = np.mean(errors > max(_STRAY_GAPS * curve.spacing, _STRAY_DEGREES))
    apart: Array = spatial.distance.cdist(thinned(cells, 200), cells)
    nearest = np.sort(apart, axis=1)[:, 1:3]
    # Specimens have their nearest photos at any angle.
    detour = 0 if stretch.scattered else np.mean(steps**2) / (np.mean(nearest**2) + 1e-12)
    return bool(
        zigzag > np.interp(curve.spacing, *_ZIGZAG) and strays > np.interp(detour, *_STRAYS)
    )
