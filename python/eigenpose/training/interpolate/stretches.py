"""The connected stretches of an object's poses, each with the estimate through its photos."""

from typing import Any

import numpy as np

from ..arrays import Array, covariances, thinned
from .curves import trace
from .interpolator import Interpolator
from .process import Process
from .smoother import Smoother
from .surfaces import trace_surface

type Stretch = Interpolator[Any]

_RIDGE = 1e-2  # of the copies' mean variance


def stretches_of(poses: Array, period: float, points: Array) -> list[Stretch]:
    """`poses` is (photo, angle or tilt), and `points` are what the estimates are tuned on."""
    if np.isnan(poses[0, 1]):
        return [Smoother(curve, points[curve.photos]) for curve in trace(poses[:, 0], period)]
    surface = trace_surface(poses, period)
    return [Process(surface, points[surface.photos])]


def steadied(copies: Array) -> Array:
    """The photos' mean points, whitened so that what degradations change counts for little."""
    scatter = covariances(thinned(copies, 12)).mean(0)
    ridge = (_RIDGE * np.trace(scatter) / len(scatter) + 2.5e-7) * np.eye(len(scatter))
    return np.asarray(np.linalg.solve(np.linalg.cholesky(scatter + ridge), copies.mean(1).T).T)
