"""Learning one object, given what all objects share."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._core import Search
from ..modelfile import Sections, floats, json_section, text_section
from . import blocks, calibration, manifold
from .arrays import Array, covariances
from .calibration import Probes
from .circle import CircleFit, CircleMap, folds, validated_p
from .copies import Copier
from .curves import MIN_ANGLES, count_distinct, lowest_angle, trace
from .degradations import Degradation, Variation, checking_draws, learning_draws, without_roll
from .basis import captured_share
from .findings import hue_of
from .geometry import find_period, turns_in_plane
from .manifold import Knots, fit_knots
from .mislabels import find_mislabels
from .options import FALSE_REJECT
from .photos import Series
from .setting import Setting
from .smoother import Smoother

_UNCALIBRATED = floats(1, 1, 0)
_CIRCLE_SLIP = 2.0  # degrees by which a circle map's angle may miss before distance suffers
K=256; WHITE=1; SAFE=1.5; HL=1.0
DUMP=[]

def check_coverage(series: Series, period: float | None) -> None:
    distinct = count_distinct(series.angles, period or 360)
    if distinct < (MIN_ANGLES if period in (None, 360) else 3):
        raise ValueError(
            f"{series.label!r} has photos at only {distinct} different angles; at least "
            f"{MIN_ANGLES} are needed, and 24 or more around a full turn work best"
        )


@dataclass(frozen=True)
class Fit:
    """An object's manifold at one choice of period and variation."""

    photos: Array
    angles: Array
    period: float
    variation: Variation
    copies: Array  # (photo, draw, component)
    judged: Array  # the photos' points, weighted as the smoothers compare them
    smoothers: list[Smoother]
    knots: Knots
    trial: Knots


class Learner:
    def __init__(self, setting: Setting, copier: Copier) -> None:
        self._setting, self._options, self._copier = setting, setting.options, copier
        self._shared = setting.sections()
        self._plain = {tag: array for tag, array in self._shared.items() if tag != "BLOK"}

    def learn(self, series: Series, photos: Array, period: float | None) -> Sections:
        """The object's sections of the model file."""
        variation, angles = self._options.variation, series.angles
        copies = self._copies(photos, variation)
        wrong = find_mislabels(angles, _judged(copies), period or 360)
        if wrong:
            kept = np.setdiff1d(np.arange(len(angles)), list(wrong))
            photos, angles, copies = photos[kept], angles[kept], copies[kept]

        fit = self._fit(photos, angles, period or 360, variation, copies)
        if period is None:
            found = find_period(fit.smoothers, fit.knots, copies[:, 0], fit.judged, angles)
            fit = fit if found == 360 else self._fit(photos, angles, found, variation, copies)
        rolls = np.array([draw.roll for draw in learning_draws(variation, copies.shape[1])])
        in_plane = turns_in_plane(fit.smoothers, fit.knots, copies, rolls)
        if in_plane and (steady := without_roll(variation)) != variation:
            fit = self._fit(photos, angles, fit.period, steady, self._copies(photos, steady))

        sections, notes = self._finish(series, fit)
        notes |= {
            "photos": len(series.angles),
            "in_plane": in_plane,
            "hue": hue_of(photos),
            "captured": captured_share(self._copier.vectors(photos, [Degradation()])[:, 0], self._setting.basis),
            "mislabelled": [
                {"photo": series.names[i], "angle": series.angles[i], "fits": round(fits, 1)}
                for i, fits in sorted(wrong.items())
            ],
        }
        return sections | {"NOTE": json_section(notes)}

    def _copies(self, photos: Array, variation: Variation) -> Array:
        count = int(np.clip(K * 512 // len(photos), 48, K))
        columns = np.ascontiguousarray(self._setting.basis.T)
        return self._copier.vectors(photos, learning_draws(variation, count), lambda x: x @ columns)

    def _fit(self, photos: Array, angles: Array, period: float, variation: Variation, copies: Array) -> Fit:
        judged = _judged(copies)
        smoothers = [Smoother(curve, judged[curve.photos]) for curve in trace(angles, period)]
        method = "pi" if self._options.method == "circle" else self._options.method
        knots, trial = fit_knots(smoothers, copies, method, manifold.NOISE)
        return Fit(photos, angles, period, variation, copies, judged, smoothers, knots, trial)

    def _finish(self, series: Series, fit: Fit) -> tuple[Sections, dict[str, Any]]:
        curves = [smoother.curve for smoother in fit.smoothers]
        lowest = lowest_angle(fit.angles, curves, fit.period)
        rows = [(c.start + c.knot_places[0], c.step, c.knots, c.closed) for c in curves]
        frame: Sections = {
            "NAME": text_section(str(series.label)),
            **({"INTL": text_section("")} if isinstance(series.label, int) else {}),
            "POSE": floats(fit.period, lowest),
            "CURV": np.array(rows, np.float32),
            "LIMS": _UNCALIBRATED,
        }
        draws = checking_draws(fit.variation, int(np.clip(1200 // len(fit.photos), 3, 48)))
        probes = Probes.along(fit.smoothers, self._copier.vectors(fit.photos, draws))

        notes: dict[str, Any] = {}
        circle = self._options.method == "circle"
        if circle:
            fit = _allowing_slip(fit)
            found, matches = self._circle(fit, frame | fit.trial.sections(), probes)
            frame["CIRC"] = found.rows.astype(np.float32)
            notes["circle"] = {"p": found.p, "residual": found.residual, "energy_ratio": found.energy_ratio}
        else:
            trial = frame | fit.trial.sections()
            matches = calibration.answer(self._plain, trial, probes.vectors, Search.shortlist)
        error = calibration.errors(matches, probes.angles, fit.period)
        share = self._options.false_reject or FALSE_REJECT
        limit = SAFE * float(np.quantile(matches["misfit"], 1 - share))
        DUMP.append((matches, error, fit.smoothers[0].stiffness))
        sigma = calibration.sigma_terms(matches, error, by_curvature=not circle)
        sections = frame | fit.knots.sections() | {"LIMS": calibration.limits(limit, sigma)}
        if self._options.occlusion:
            sections |= self._blocks(fit, sections, probes)
        notes |= {"error": float(error[:, 0].mean()), "error_degraded": float(error.mean())}
        return sections, notes

    def _circle(self, fit: Fit, trial: Sections, probes: Probes) -> tuple[CircleMap, Array]:
        """The circle map, and the matches of maps that each leave some angles out."""
        options = self._options
        draws = learning_draws(fit.variation if options.augment_circle else (), 32)
        copies = self._copier.vectors(fit.photos, draws)

        def rows(photos: Array) -> tuple[Array, Array, float]:
            images = copies[photos].reshape(-1, copies.shape[2])
            return images, np.repeat(fit.angles[photos], len(draws)), fit.period

        everything = rows(np.arange(len(copies)))
        whole = CircleFit(*everything)
        p = whole.smallest_p(options.epsilon) or validated_p(*everything)
        parts, order = [], []
        for held in folds(fit.angles, fit.period):
            partial = {"CIRC": CircleFit(*rows(~held)).map(p).rows.astype(np.float32)}
            parts.append(calibration.answer(self._plain, trial | partial, probes.vectors[held], Search.shortlist))
            order.append(np.flatnonzero(held))
        return whole.map(p), np.concatenate(parts)[np.argsort(np.concatenate(order))]

    def _blocks(self, fit: Fit, sections: Sections, probes: Probes) -> Sections:
        columns = np.ascontiguousarray(self._shared["BLOK"].T)
        count = int(np.clip(blocks.COPIES * 256 // len(fit.photos), 8, blocks.COPIES))
        draws = learning_draws(fit.variation, count)
        copies = blocks.block_features(self._copier.vectors(fit.photos, draws, lambda x: x @ columns))
        knots, trial = fit_knots(fit.smoothers, copies, "pi", blocks.NOISE)

        vectors = probes.vectors.reshape(-1, probes.vectors.shape[2])
        hidden = blocks.hide_parts(vectors, self._setting.view).reshape(probes.vectors.shape)
        trial_sections = sections | trial.sections(blocks.TAGS) | {"HLIM": _UNCALIBRATED}
        matches = calibration.answer(self._shared, trial_sections, hidden, Search.blocks)
        error = calibration.errors(matches, probes.angles, fit.period)
        sigma = calibration.sigma_terms(matches, error, by_curvature=True)
        DUMP.append((matches, error, 0))
        return knots.sections(blocks.TAGS) | {"HLIM": calibration.limits(HL/3.7, sigma)}


def _judged(copies: Array) -> Array:
    """The photos' mean points, whitened so that what degradations change counts for little."""
    if not WHITE: return copies.mean(1)
    scatter = covariances(copies[:: -(-len(copies) // 12)]).mean(0)
    ridge = (WHITE*1e-2 * np.trace(scatter) / len(scatter) + manifold.NOISE**2) * np.eye(len(scatter))
    return np.asarray(np.linalg.solve(np.linalg.cholesky(scatter + ridge), copies.mean(1).T).T)


def _allowing_slip(fit: Fit) -> Fit:
    means = fit.copies.mean(1)
    slip = _CIRCLE_SLIP * np.concatenate([manifold.tangents(s, means[s.curve.photos]) for s in fit.smoothers])
    extra = slip[:, :, None] * slip[:, None, :]
    knots, trial = (Knots(k.means, k.covariances + extra) for k in (fit.knots, fit.trial))
    return replace(fit, knots=knots, trial=trial)
