"""Thresholds and standard errors, from how a trial model answers photos that it has not seen."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ... import _core
from ...schema.container import Sections, encode, floats
from ..analyse.track import Describe, Track
from ..arrays import Array, unit, wrapped
from ..fit import blocks
from ..fit.manifold import Knots
from ..options import FALSE_REJECT
from ..prepare.view import View

# Probes are made of the training photos, so they lack whatever is new in a real frame between
# two views. These allow for that, the more so the less one view predicts the next.
_HEADROOM = 1.1  # added to the limit, as a share of it, at the default false_reject
_SPARSE_HEADROOM = 2.0  # more, times roughness^4
_SPARSE_SIGMA = 0.08  # of the gap between views, times roughness^2; more past _WIDE_GAP
_WIDE_GAP = 30.0  # degrees

# Probes also span the whole range of the augmentation, which few cameras do.
_PROBES_OVERSHOOT = 0.9

# The blocks' worth of an object that must be seen; few strangers show as much. It is the same for
# every object, because a large object's many blocks give a stranger more chances, not fewer.
_EVIDENCE = 5.7

_FLIP = 20.0  # degrees; a larger error is another explanation, which sigma does not describe
_UNCALIBRATED = floats(1, 1, 0)

# Degrees by which a circle map may miss before the distance suffers. Frames that miss by several
# times this come out unknown, which bounds the error of those that are ok.
CIRCLE_SLIP = 2.0
_CIRCLE_HELD_OUT = 0.4  # a map's error between its views, over its error at a view left out


@dataclass(frozen=True)
class Probes:
    """Stand-ins for new frames: the path at each photo's place, plus that photo's miss."""

    vectors: Array  # (photo, draw, cell); draw 0 is not degraded
    angles: Array  # (photo,)
    roughness: float
    unseen_error: float  # degrees

    @staticmethod
    def along(tracks: list[Track], points: Array, photos: Array, describe: Describe) -> Probes:
        vectors, angles = describe(photos), np.empty(len(photos))
        probed = np.empty(len(photos), bool)
        for track in tracks:
            curve, own = track.curve, vectors[track.curve.photos]
            on_curve = track.smoother.at(curve.stations, own)[curve.station_of]
            vectors[curve.photos] = on_curve + track.smoother.misses(own)
            angles[curve.photos] = curve.start + curve.stations[curve.station_of]
            probed[curve.photos] = curve.probed[curve.station_of]
        roughness = max(track.roughness(points) for track in tracks)
        # The gap that a random angle falls into, on average.
        gaps = np.concatenate([track.curve.gaps for track in tracks])
        gap, period = float(gaps @ gaps / gaps.sum()), tracks[0].curve.period
        roughness = min(max(roughness, 4 * gap / 360), 1)
        unseen = _SPARSE_SIGMA * gap * roughness**2 * max(1, gap / _WIDE_GAP)
        return Probes(unit(vectors[probed]), angles[probed], roughness, min(unseen, period / 4))


@dataclass(frozen=True)
class Calibration:
    """The core's Calibration, and the (photo, draw) errors in degrees that it came from."""

    limit: float
    sigma_scale: float
    sigma_floor: float
    errors: Array

    def section(self) -> Array:
        return floats(*np.clip([self.limit, self.sigma_scale, self.sigma_floor], [1e-6, 0, 0], 1e8))

    def with_circle(self, errors: Array) -> Calibration:
        """Add a circle map's own error, from its errors when views are held out."""
        floor = min(_CIRCLE_HELD_OUT * float(np.quantile(errors, 0.95)) / 2, 1.5 * CIRCLE_SLIP)
        return replace(self, sigma_floor=max(floor, self.sigma_floor), errors=errors)


class Calibrator:
    def __init__(
        self, shared: Sections, own: Sections, probes: Probes, false_reject: float
    ) -> None:
        # The trial models search, whatever the method: the limit is for a frame at its true angle.
        head = shared["HEAD"].copy()
        head[0] = 0
        self._shared = shared | {"HEAD": head}
        self._own = own | {"LIMS": _UNCALIBRATED, "HLIM": _UNCALIBRATED}
        self._probes = probes
        self._false_reject = false_reject or FALSE_REJECT

    def whole(self, trial: Knots) -> Calibration:
        shared = {tag: array for tag, array in self._shared.items() if tag != "BLOK"}
        matches = _answer(
            shared, self._own | trial.sections(), self._probes.vectors, _core.Search.shortlist
        )
        # A caller who accepts more refusals is asking for less caution.
        caution = min(1, FALSE_REJECT / self._false_reject)
        headroom = _PROBES_OVERSHOOT + caution * (
            _HEADROOM + _SPARSE_HEADROOM * self._probes.roughness**4
        )
        return self._with_sigma(
            headroom * float(np.quantile(matches["misfit"], 1 - self._false_reject)), matches
        )

    def hidden(self, trial: Knots, parts: Knots, view: View) -> Calibration:
        vectors = self._probes.vectors
        covered = blocks.hide_parts(vectors.reshape(-1, vectors.shape[2]), view).reshape(
            vectors.shape
        )
        own = self._own | trial.sections() | parts.block_sections()
        matches = _answer(self._shared, own, covered, _core.Search.blocks)
        return self._with_sigma(1 / _EVIDENCE, matches)

    def _with_sigma(self, limit: float, matches: Array) -> Calibration:
        """Scale sigma so that 95% of the errors lie within two."""
        probes, period = self._probes, float(self._own["POSE"][0])
        errors = np.abs(wrapped(matches["angle"] - probes.angles[:, None], period))
        spread = np.maximum(matches["spread"] * np.sqrt(matches["surprise"]), 1e-6)
        ratios, near = errors / spread, (errors < _FLIP) & (matches["misfit"] < limit)
        scale = float(np.quantile(ratios[near] if near.any() else ratios, 0.95) / 2)
        return Calibration(limit, scale, probes.unseen_error + 0.01, errors)


def _answer(shared: Sections, own: Sections, vectors: Array, search: _core.Search) -> Array:
    """The core's raw matches for (..., cell) vectors, in a model of this one object."""
    engine = _core.Engine(encode([shared, own]))
    flat = vectors.reshape(-1, vectors.shape[-1])
    return _core.raw_matches(engine, flat, search, 0).reshape(vectors.shape[:-1])
