"""Thresholds and standard errors, from how a trial model answers photos that it has not seen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import _core
from ..modelfile import Sections, encode, floats
from .arrays import Array, mix, unit, wrapped
from .smoother import Smoother

_SAFETY = 1.5
_FLIP = 15.0  # degrees; a larger error is another explanation, which sigma does not describe


@dataclass(frozen=True)
class Probes:
    """Stand-ins for new frames: the spline at each photo's place, plus that photo's miss."""

    vectors: Array  # (photo, draw, cell); draw 0 is not degraded
    angles: Array  # (photo,)

    @staticmethod
    def along(smoothers: list[Smoother], copies: Array) -> Probes:
        vectors, angles = np.empty_like(copies), np.empty(len(copies))
        for smoother in smoothers:
            curve = smoother.curve
            own = copies[curve.photos]
            on_curve = smoother.at(curve.stations, own)[curve.station_of]
            vectors[curve.photos] = on_curve + smoother.misses(own)
            angles[curve.photos] = curve.start + curve.stations[curve.station_of]
        return Probes(unit(vectors), angles)


def answer(shared: Sections, sections: Sections, vectors: Array, search: _core.Search) -> Array:
    """The core's raw matches for (..., cell) vectors, in a model of this one object."""
    engine = _core.Engine(encode([shared, sections]))
    flat = vectors.reshape(-1, vectors.shape[-1])
    return _core.raw_matches(engine, flat, search, 0).reshape(vectors.shape[:-1])


def errors(matches: Array, angles: Array, period: float) -> Array:
    return np.abs(wrapped(matches["angle"] - angles[:, None], period))


def sigma_terms(matches: Array, error: Array, *, by_curvature: bool) -> tuple[float, float]:
    """The scale and floor of sigma, so that 95% of errors lie within two."""
    if not by_curvature:
        return 0.0, float(np.quantile(error, 0.95) / 2)
    spread = matches["spread"] * np.sqrt(matches["surprise"])
    ratios = error / np.maximum(spread, 1e-6)
    near = error < _FLIP
    return float(np.quantile(ratios[near] if near.any() else ratios, 0.95) / 2), 0.01


def limits(limit: float, sigma: tuple[float, float]) -> Array:
    return floats(*np.clip([limit, *sigma], [1e-6, 0, 0], 1e8))
