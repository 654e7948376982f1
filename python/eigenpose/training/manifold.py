"""The Gaussians along an object's curves: PE, CC, CI and PI of the covariance paper."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from ..modelfile import Sections
from .arrays import Array, covariances, mix, second_moments
from .smoother import Smoother

NOISE = 7e-4  # the standard deviation that sensor noise adds to a component of a unit vector
_POOLED = 0.1  # the share of the misses' covariance that comes from the whole curve
_NARROWEST_WINDOW = 10.0  # degrees in a full turn
MISS=1.0
WIN=1.0

@dataclass(frozen=True)
class Knots:
    means: Array  # (knot, ..., size)
    covariances: Array  # (knot, ..., size, size)

    def whitening(self) -> Array:
        """Lower triangular factors W, with W'W the inverse of the covariance."""
        roots = np.linalg.cholesky(self.covariances.astype(np.float64))
        flat = roots.reshape(-1, *roots.shape[-2:])
        # The transpose is the Fortran order that LAPACK inverts in place.
        inverses = [lapack.dtrtri(root.T, lower=0, overwrite_c=1)[0].T for root in flat]
        return np.array(inverses).reshape(roots.shape)

    def sections(self, tags: tuple[str, str, str] = ("MEAN", "ROOT", "GAIN")) -> Sections:
        """Each row of W as int16 of length 32000, so that no product with a point overflows."""
        factors = self.whitening()
        gains = np.linalg.norm(factors, axis=-1) / 32000
        rows, columns = np.tril_indices(factors.shape[-1])
        roots = np.rint(factors[..., rows, columns] / gains[..., rows])
        roots[..., rows == columns] = np.maximum(roots[..., rows == columns], 1)
        arrays = self.means.astype(np.float32), roots.astype(np.int16), gains.astype(np.float32)
        return dict(zip(tags, arrays, strict=True))


def view_gaussians(smoother: Smoother, copies: Array, method: str, places: Array) -> Knots:
    """The paper's Gaussians at some places, from (photo, ..., draw, size) copies.

    PI takes the covariance of the interpolated copies, and CI interpolates the views' covariances.
    CC averages those. PE's identity is scaled to their mean variance.
    """
    between = smoother.at(places, copies)
    if method == "pi":
        return Knots(between.mean(-2), covariances(between))
    curve = smoother.curve
    at_views = covariances(smoother.at(curve.stations, copies))
    period = curve.length if curve.closed else None
    count = len(curve.stations)
    if method == "ci":
        position = np.interp(
            (places - curve.stations[0]) % period + curve.stations[0] if period else places,
            np.append(curve.stations, curve.stations[0] + (period or np.inf)),
            np.arange(count + 1),
        )
        offsets = np.abs(position[:, None] - np.arange(count))
        weights = np.maximum(1 - (np.minimum(offsets, count - offsets) if period else offsets), 0)
    else:
        weights = np.full((len(places), count), 1 / count)
    return Knots(between.mean(-2), mix(weights, at_views))


def miss_covariances(smoother: Smoother, copies: Array) -> tuple[Array, Array]:
    """The spline's own error at the knots: from all photos, and without those nearest each knot.

    The second lets calibration test a photo against a covariance that has not seen its miss.
    """
    curve = smoother.curve
    moments = smoother.station_means(second_moments(smoother.misses(copies)))
    apart = curve.apart(curve.knot_places, curve.stations)
    width = max(WIN*curve.spacing, _NARROWEST_WINDOW * curve.length / 360)
    window = np.exp(-0.5 * (apart / width) ** 2)
    window += _POOLED * window.sum(1, keepdims=True) / len(curve.stations) + 1e-12
    nearest = apart <= np.maximum(apart.min(1, keepdims=True) + 0.2 * curve.spacing, NEAR * curve.step)
    wanted, had = smoother.variance(curve.knot_places), smoother.variance(curve.stations)

    def average(weights: Array) -> Array:
        return mix(weights * (MISS*wanted / (weights @ had))[:, None], moments)

    return average(window), average(window * np.where(nearest, 1e-6, 1))
NEAR=1.0

def fit_knots(
    smoothers: list[Smoother], copies: Array, method: str, noise: float
) -> tuple[Knots, Knots]:
    """An object's knots, and the trial knots for calibration."""
    means, both = [], []
    for smoother in smoothers:
        own = copies[smoother.curve.photos]
        knots = view_gaussians(smoother, own, method, smoother.curve.knot_places)
        means.append(knots.means)
        both.append(knots.covariances + np.stack(miss_covariances(smoother, own)))
    final, trial = (constrain(part, method, noise) for part in np.concatenate(both, axis=1))
    return Knots(np.concatenate(means), final), Knots(np.concatenate(means), trial)


def constrain(matrices: Array, method: str, noise: float) -> Array:
    """Give covariances the method's form, and the ridge that makes them positive definite."""
    identity = np.eye(matrices.shape[-1])
    if method in ("cc", "pe"):
        matrices = np.broadcast_to(matrices.mean(0), matrices.shape)
    if method == "pe":
        matrices = np.einsum("...ii", matrices)[..., None, None] / len(identity) * identity
    return np.asarray(matrices + noise**2 * identity)


def tangents(smoother: Smoother, values: Array) -> Array:
    """The change of the spline with the angle at each knot, per degree."""
    places, step = smoother.curve.knot_places, smoother.curve.step / 8
    return np.asarray(smoother.at(places + step, values) - smoother.at(places - step, values)) / (2 * step)
