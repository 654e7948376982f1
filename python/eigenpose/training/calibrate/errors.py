"""The error to expect of new frames, from the errors at photos that were held out.

Holding a photo out widens its gap, so its error overstates a new frame's. The estimate's own
variance says by how much. That discount holds only as far as the photos predict one another.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..analyse.study import Study
from ..arrays import Array
from .holdout import Answers, places_of, without

_STEEPNESS = 0.8  # errors grow as this power of the estimate's variance
# The median held-out error, in gaps between photos, over which the discount fades out.
_PREDICTS, _GUESSES = 0.9, 1.5
_WINDOW = 0.9  # of the spacing of the views: a knot's floor comes from the errors this near
_NARROWEST_WINDOW = 15.0  # degrees in a full turn
_POOLED = 0.3  # the share that comes from the whole stretch
_FLIP = 20.0  # degrees; a larger error is another explanation, which sigma does not describe


@dataclass(frozen=True)
class Errors:
    mean: float  # degrees, for clean frames at any pose
    floors: Array  # for each knot, the standard error of a clean frame


def expected_errors(study: Study, folds: list[Array], answers: Answers) -> Errors:
    order = np.full(len(study.subject.poses), -1)
    order[answers.photos] = np.arange(len(answers.photos))
    spacing = np.mean([stretch.poses.spacing for stretch in study.stretches])
    missed = np.median(answers.near_errors[:, 0]) / spacing
    steepness = _STEEPNESS * np.interp(missed, [_PREDICTS, _GUESSES], [1, 0])
    if study.subject.groups is not None:
        steepness *= not any(stretch.scattered for stretch in study.stretches)

    trials = [without(study, fold) for fold in folds]
    means, floors = [], []
    for number, stretch in enumerate(study.stretches):
        poses, knots = stretch.poses, stretch.poses.knot_places
        rows = np.concatenate([order[poses.photos[np.isin(poses.photos, f)]] for f in folds])
        each = [places_of(study, fold)[number] for fold in folds]
        places = np.concatenate(each)
        had = np.concatenate(
            [t.stretches[number].variance_at(own) for t, own in zip(trials, each, strict=True)]
        )
        if not rows.size:
            floors.append(np.full(len(knots), poses.spacing))
            continue
        discounts = np.minimum(stretch.variance(knots)[:, None] / had, 1) ** steepness
        width = max(_WINDOW * poses.spacing, _NARROWEST_WINDOW * poses.period / 360)
        window = np.exp(-0.5 * (poses.apart(knots, places) / width) ** 2)
        window += _POOLED * window.mean(1, keepdims=True) + 1e-12
        window /= window.sum(1, keepdims=True)
        near = np.minimum(answers.near_errors[rows, 0], max(_FLIP, 2 * poses.spacing))
        floors.append(np.sqrt(np.sum(window * (discounts * near) ** 2, axis=1)))
        expected = np.sum(window * discounts * answers.errors[rows, 0], axis=1)
        means.append(expected[poses.outside(knots) <= 0])
    return Errors(float(np.concatenate(means).mean()), np.concatenate(floors) + 0.01)


def sigma_scale(probes: Answers, limit: float) -> float:
    """The factor on a match's spread for which 95% of the errors that degradations add lie within
    two standard errors."""
    added = np.sqrt(np.maximum(probes.errors**2 - probes.errors[:, :1] ** 2 / 2, 0))
    ratios, near = added / probes.spreads, (probes.errors < _FLIP) & (probes.misfits < limit)
    return float(np.quantile(ratios[near] if near.any() else ratios, 0.95) / 2)
