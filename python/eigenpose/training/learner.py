"""Learning one object, given what all objects share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..schema.container import Sections, json_section
from .analyse.align import aligned
from .analyse.curves import MIN_ANGLES, count_distinct, lowest_angle, trace
from .analyse.geometry import NUDGES, find_period, turns_in_plane
from .analyse.mislabels import find_mislabels
from .analyse.track import Describe, Track
from .arrays import Array, covariances, thinned
from .augment.copies import Copier
from .augment.degradations import (
    Augment,
    Degradation,
    Variation,
    checking_draws,
    learning_draws,
    without_roll,
)
from .calibrate.calibration import CIRCLE_SLIP, Calibrator, Probes
from .calibrate.findings import hue_of
from .fit import blocks, manifold
from .fit.basis import captured_share
from .fit.circle import CircleMap, learn_circle
from .fit.manifold import Knots, fit_knots
from .prepare.photos import Series
from .sections import object_sections
from .setting import Setting

_COPIES = 256  # of each photo
_MOST_COPIES = 1 << 17  # of all an object's photos together
_PROBES = 1200  # of all an object's photos together
_CIRCLE_COPIES = 32
_PACKED_OBJECTS = 8  # the knots of fewer stay in the cache as they are
_MEAN_PER_SIGMA = 0.8  # the mean size of a normal error


def check_coverage(series: Series, period: float | None) -> None:
    distinct = count_distinct(series.angles, period or 360)
    if distinct < (MIN_ANGLES if period in (None, 360) else 3):
        raise ValueError(
            f"{series.label!r} has photos at only {distinct} different angles; at least "
            f"{MIN_ANGLES} are needed, and 24 or more around a full turn work best"
        )


@dataclass(frozen=True)
class Subject:
    """An object's photos, once it is known how it turns."""

    photos: Array
    angles: Array
    period: float
    variation: Variation
    tracks: list[Track]
    copies: Array  # (photo, draw, component)


class Learner:
    def __init__(self, setting: Setting, copier: Copier, objects: int) -> None:
        self._setting, self._options, self._copier = setting, setting.options, copier
        self._shared = setting.sections()
        self._circle = setting.options.method == "circle"
        self._method = "pi" if self._circle else setting.options.method
        self._packed = objects >= _PACKED_OBJECTS and self._method != "pe"  # which stays diagonal

    def learn(self, series: Series, photos: Array, period: float | None) -> Sections:
        """The object's sections of the model file."""
        variation, angles = self._options.variation, series.angles
        copies = self._in_eigenspace(variation, len(photos))(photos)
        wrong = find_mislabels(angles, _judged(copies), period or 360)
        if wrong:
            kept = np.setdiff1d(np.arange(len(angles)), list(wrong))
            photos, angles, copies = photos[kept], angles[kept], copies[kept]

        subject, in_plane = self._understand(photos, angles, copies, period)
        sections, notes = self._fit(series, subject)
        notes |= {
            "photos": len(series.angles),
            "in_plane": in_plane,
            "hue": hue_of(photos),
            "captured": captured_share(
                self._copier.vectors(photos, [Degradation()])[:, 0], self._setting.basis
            ),
            # Without their folders, which are no business of whoever gets the model.
            "mislabelled": [
                {"photo": Path(series.names[i]).name, "angle": series.angles[i], "fits": fits}
                for i, fits in sorted(wrong.items())
            ],
        }
        return sections | {"NOTE": json_section(notes)}

    def _understand(
        self, photos: Array, angles: Array, copies: Array, period: float | None
    ) -> tuple[Subject, bool]:
        """Find whether roll is the signal, and then the period."""
        setting, variation = self._setting, self._options.variation
        tracks = _tracks(angles, period or 360, _judged(copies))
        in_plane = turns_in_plane(tracks[0], self._describer(NUDGES, setting.basis)(photos))
        if in_plane and without_roll(variation) != variation:
            variation = without_roll(variation)
            copies = self._in_eigenspace(variation, len(photos))(photos)
            tracks = _tracks(angles, period or 360, _judged(copies))
        if period is None:
            period = find_period(tracks[0], copies, _judged(copies), angles)
            tracks = tracks if period == 360 else _tracks(angles, period, _judged(copies))
        scattered = any(track.smoother.scattered for track in tracks)
        if scattered and isinstance(variation, Augment) and not self._circle:
            photos = aligned(
                photos, tracks, variation, self._copier, setting.basis, setting.view.aspect
            )
            copies = self._in_eigenspace(variation, len(photos))(photos)
            tracks = _tracks(angles, period, _judged(copies))
        if self._method == "pi":
            tracks = [track.with_gaps_filled(photos) for track in tracks]
        return Subject(photos, angles, period, variation, tracks, copies), in_plane

    def _fit(self, series: Series, subject: Subject) -> tuple[Sections, dict[str, object]]:
        photos, tracks, variation = subject.photos, subject.tracks, subject.variation
        curves = [track.curve for track in tracks]
        lowest = lowest_angle(subject.angles, curves, subject.period)
        sections = object_sections(series.label, subject.period, lowest, curves)
        describe = self._in_eigenspace(variation, len(photos))
        knots, trial = fit_knots(tracks, subject.copies, describe, self._method, manifold.NOISE)
        if self._circle:
            knots, trial = (_allowing_slip(each, subject) for each in (knots, trial))

        draws = checking_draws(variation, int(np.clip(_PROBES // len(photos), 6, 48)))
        probes = Probes.along(tracks, subject.copies.mean(1), photos, self._describer(draws))
        calibrator = Calibrator(self._shared, sections, probes, self._options.false_reject)
        calibration = calibrator.whole(trial)
        notes: dict[str, object] = {}
        if self._circle:
            circle, errors = self._circle_map(subject, draws)
            calibration = calibration.with_circle(errors)
            sections["CIRC"] = circle.rows.astype(np.float32)
            notes["circle"] = {
                "p": circle.p,
                "residual": circle.residual,
                "energy_ratio": circle.energy_ratio,
            }
        sections |= knots.sections(packed=self._packed) | {"LIMS": calibration.section()}

        if self._options.occlusion:
            parts, trial_parts = self._blocks(subject)
            hidden = calibrator.hidden(trial, trial_parts, self._setting.view)
            sections |= parts.block_sections() | {"HLIM": hidden.section()}
        clean, degraded = calibration.errors[:, 0].mean(), calibration.errors.mean()
        notes["error"] = max(float(clean), _MEAN_PER_SIGMA * probes.unseen_error)
        notes["error_degraded"] = max(float(degraded), _MEAN_PER_SIGMA * probes.unseen_error)
        return sections, notes

    def _circle_map(
        self, subject: Subject, checks: Sequence[Degradation]
    ) -> tuple[CircleMap, Array]:
        variation = subject.variation if self._options.augment_circle else ()
        copies = self._copier.vectors(subject.photos, learning_draws(variation, _CIRCLE_COPIES))
        probes = self._copier.vectors(subject.photos, checks)
        return learn_circle(copies, probes, subject.angles, subject.period, self._options.epsilon)

    def _blocks(self, subject: Subject) -> tuple[Knots, Knots]:
        count = int(np.clip(_MOST_COPIES // 8 // len(subject.photos), 8, blocks.COPIES))
        project = self._describer(learning_draws(subject.variation, count), self._shared["BLOK"])

        def describe(photos: Array) -> Array:
            return blocks.block_features(project(photos))

        return fit_knots(subject.tracks, describe(subject.photos), describe, "pi", blocks.NOISE)

    def _in_eigenspace(self, variation: Variation, photos: int) -> Describe:
        count = int(np.clip(_MOST_COPIES // photos, 48, _COPIES))
        return self._describer(learning_draws(variation, count), self._setting.basis)

    def _describer(self, draws: Sequence[Degradation], rows: Array | None = None) -> Describe:
        if rows is None:
            return lambda photos: self._copier.vectors(photos, draws)
        columns = np.ascontiguousarray(rows.T)
        return lambda photos: self._copier.vectors(photos, draws, lambda cells: cells @ columns)


def _tracks(angles: Array, period: float, judged: Array) -> list[Track]:
    return [Track.through(curve, judged) for curve in trace(angles, period)]


def _judged(copies: Array) -> Array:
    """The photos' mean points, whitened so that what degradations change counts for little."""
    scatter = covariances(thinned(copies, 12)).mean(0)
    ridge = (1e-2 * np.trace(scatter) / len(scatter) + manifold.NOISE**2) * np.eye(len(scatter))
    return np.asarray(np.linalg.solve(np.linalg.cholesky(scatter + ridge), copies.mean(1).T).T)


def _allowing_slip(knots: Knots, subject: Subject) -> Knots:
    means = subject.copies.mean(1)
    slip = CIRCLE_SLIP * np.concatenate(
        [track.tangents(means, track.curve.knot_places) for track in subject.tracks]
    )
    return replace(knots, covariances=knots.covariances + slip[:, :, None] * slip[:, None, :])
