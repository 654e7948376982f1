"""A video's frames as points on a curve, which a turning object closes into a loop.

A misfit is the squared distance between two points, in units of the curve's own variance.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

_SAMPLES = 1536  # of a thumbnail: those that change most
_MOVED = 0.03  # a misfit that shows motion; neighbouring views are 0.01 to 0.3 apart


def points_of(thumbnails: Array) -> Array:
    """The samples that change, free of the camera's exposure, with a total variance of 1."""
    flat = thumbnails.reshape(len(thumbnails), -1)
    spread = flat[:: 1 + len(flat) // 256].std(axis=0)
    chosen = np.argsort(spread)[-_SAMPLES:]
    # Around a small part, the rest are noise.
    points = flat[:, chosen[spread[chosen] >= spread.max() / 8]].astype(np.float32)
    points -= points.mean(axis=1, keepdims=True)
    points /= points.std(axis=1, keepdims=True) + 1
    points -= points.mean(axis=0)
    return np.asarray(points / (np.sqrt(points.var(axis=0).sum()) or 1))


def misfit_of(first: Array, second: Array) -> Array:
    return np.asarray(np.square(first - second).sum(axis=-1))


def departure(times: Array, points: Array) -> tuple[int, float]:
    """The first frame that has surely moved, and the time at which the motion began."""
    away = misfit_of(points, points[0])
    moved = int(np.argmax(away > _MOVED + 2 * np.min(away[1:4], initial=_MOVED)))
    if not moved:
        return len(times), 0.0
    # Motion leads steadily away from the first frame. At rest, noise stays level until it ends.
    rising = (np.diff(away[: moved + 1]) > 0).all() and away[(moved + 1) // 2] > away[moved] / 8
    if rising and away[min(3, len(away) - 1)] > 2 * away[1]:
        return 1, float(times[0])
    # It took as long to get here as it takes to go as far again.
    onward = np.maximum.accumulate(np.sqrt(misfit_of(points[moved:], points[moved])))
    again = np.interp(np.sqrt(away[moved]), onward, times[moved:])
    # But not much longer than since it was last near the first frame, should it have jumped.
    near = np.flatnonzero(away[:moved] <= away[moved] / 16)[-1]
    return moved, float(max(times[0], 2 * times[moved] - again, 2 * times[near] - times[moved]))


def resampled(points: Array, times: Array, clock: Array) -> Array:
    place = np.interp(clock, times, np.arange(len(times)))
    before = np.minimum(place.astype(int), len(times) - 2)
    share = (place - before).astype(np.float32).reshape(-1, *[1] * (points.ndim - 1))
    return np.asarray((1 - share) * points[before] + share * points[before + 1])


def nearest_place(misfits: Array, steps: Array, window: Array) -> tuple[Array, Array]:
    """For each row of misfits to the points in `window`: the nearest place on the chords between.

    `steps[i]` is the misfit between points i and i + 1.
    """
    near, far = misfits[:, :-1], misfits[:, 1:]
    chord = np.maximum(steps[np.minimum(window[:, :-1], len(steps) - 1)], 1e-12)
    share = ((near - far + chord) / (2 * chord)).clip(0, 1) * (np.diff(window) > 0)
    misfit = (1 - share) * near + share * far - share * (1 - share) * chord
    best = np.arange(len(window)), misfit.argmin(axis=1)
    return window[best] + share[best], misfit[best]


def passing(point: Array, points: Array, times: Array, about: float, within: float) -> float:
    """When the curve passes closest to a point, near some time."""
    first, last = np.searchsorted(times, [about - within, about + within]).tolist()
    window = np.arange(max(0, first - 2), min(len(times), last + 2))
    if len(window) < 2:
        return float(times[-1])
    own = points[window]
    steps, order = misfit_of(own[1:], own[:-1]), np.arange(len(window))
    place, _ = nearest_place(misfit_of(own, point)[None], steps, order[None])
    return float(np.interp(place[0], order, times[window]))
