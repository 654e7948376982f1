"""The Gaussians along an object's curves: PE, CC, CI and PI of the covariance paper."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...schema.container import Sections
from ..analyse.smoother import Smoother
from ..analyse.track import Describe, Track
from ..arrays import Array, covariances, mix, second_moments
from . import factors

NOISE = 5e-4  # the standard deviation that sensor noise adds to a component of a unit vector
_PE_VARIANCE = 3e-3  # PE has the identity, scaled alike for all objects to a usual variance

# How the spline's misses at the photos become a covariance at a knot.
_MISS = 0.65  # their weight beside the copies' covariance
_MADE_UP_MISS = 9.0  # times more for made-up views, which predict each other too well
_WINDOW = 0.7  # of the spacing of the views
_NARROWEST_WINDOW, _STIFF_WINDOW = 10.0, 18.0  # degrees in a full turn
_POOLED = 0.2  # the share that comes from the whole curve
_DIAGONAL = 0.025  # the share for directions that no miss happened to take


@dataclass(frozen=True)
class Knots:
    means: Array  # (knot, ..., size)
    covariances: Array  # (knot, ..., size, size)

    def roots(self) -> Array:
        return np.linalg.cholesky(self.covariances.astype(np.float64))

    def whitening(self) -> Array:
        return factors.whitening(self.roots())

    def sections(self, *, packed: bool = False) -> Sections:
        entries, gains = (factors.packed if packed else factors.whole)(self.roots())
        return {"MEAN": self.means.astype(np.float32), "ROOT": entries, "GAIN": gains}

    def block_sections(self) -> Sections:
        entries, gains = factors.whole(self.roots())
        return {"HMEA": self.means.astype(np.float32), "HROO": entries, "HGAI": gains}


def view_gaussians(smoother: Smoother, copies: Array, method: str, places: Array) -> Knots:
    """The paper's Gaussians at some places, from (photo, ..., draw, size) copies.

    PI takes the covariance of the interpolated copies, and CI interpolates the views' covariances.
    CC averages those, and `constrain` replaces them for PE.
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


def miss_covariances(smoother: Smoother, copies: Array, places: Array) -> tuple[Array, Array]:
    """The spline's own error at the knots: from all photos, and without those nearest each knot.

    The second lets calibration test a photo against a covariance that has not seen its miss.
    """
    curve = smoother.curve
    moments = smoother.station_means(second_moments(smoother.misses(copies)))
    moments = moments + _DIAGONAL * moments.mean(0) * np.eye(moments.shape[-1], dtype=np.float32)
    apart = curve.apart(places, curve.stations)
    narrowest = _STIFF_WINDOW if smoother.stiffness > 1 else _NARROWEST_WINDOW
    width = max(_WINDOW * curve.spacing, narrowest * curve.period / 360)
    window = np.exp(-0.5 * (apart / width) ** 2)
    window += _POOLED * window.sum(1, keepdims=True) / len(curve.stations) + 1e-12
    reach = apart.min(1, keepdims=True) + 0.2 * curve.spacing
    held = curve.probed & (
        apart <= (np.maximum(reach, curve.step) if curve.few_per_knot else np.inf)
    )
    wanted, had = smoother.variance(places), smoother.variance(curve.stations)

    def average(weights: Array) -> Array:
        return mix(weights * (_MISS * wanted / (weights @ had))[:, None], moments)

    return average(window), average(window * np.where(held, 1e-6, 1))


def fit_knots(
    tracks: list[Track], copies: Array, describe: Describe, method: str, noise: float
) -> tuple[Knots, Knots]:
    """An object's knots, and the trial knots for calibration. `describe` made the copies."""
    means, both = [], []
    for track in tracks:
        samples = track.sample(copies, describe)
        knots = view_gaussians(track.path, samples, method, track.curve.knot_places)
        means.append(knots.means)
        places = track.curve.knot_places
        # Along a path with made-up views, the spline through the real photos is no longer used.
        weight = 1.0 if track.made_up is None else _MADE_UP_MISS
        misses = weight * np.stack(miss_covariances(track.path, samples, places))
        both.append(knots.covariances + misses)
    final, trial = (constrain(part, method, noise) for part in np.concatenate(both, axis=1))
    return Knots(np.concatenate(means), final), Knots(np.concatenate(means), trial)


def constrain(matrices: Array, method: str, noise: float) -> Array:
    """Give covariances the method's form, and the ridge that makes them positive definite."""
    identity = np.eye(matrices.shape[-1])
    if method == "pe":
        return np.broadcast_to(_PE_VARIANCE * identity, matrices.shape)
    if method == "cc":
        matrices = np.broadcast_to(matrices.mean(0), matrices.shape)
    return np.asarray(matrices + noise**2 * identity)
