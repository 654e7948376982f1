"""The error to expect of new frames, from the errors at photos that were held out.

Holding a photo out widens its gap, so its error overstates a new frame's, and is discounted. That
holds only as far as neighbouring photos resemble one another.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import spatial

from ..analyse.curves import Curve
from ..analyse.stretches import Stretch
from ..analyse.study import Study
from ..arrays import Array, thinned
from .holdout import Answers, places_of, without

# The discount fades out as both of these run through their ranges: how far apart neighbouring
# photos are over any two, and the median held-out error in gaps.
_SHUFFLED, _LOST = (0.84, 0.93), (0.6, 1.0)
# Past this many degrees between them, even true neighbours are no more alike than any two photos.
# The discount then holds unless their unit vectors are this far apart, as those of noise are.
_TOO_SPARSE, _UNRELATED = 37.0, (0.9, 1.1)
# Made-up views leave this share of the error in a gap of these degrees. Held-out fits have none.
# Between dense views, errors of the labels count too, and a narrower gap does not lessen those.
_MORPHED = (12.0, 25.0, 55.0, 65.0), (1.25, 0.45, 0.45, 1.0)
_WORST = 1.5  # gaps: where the discount holds, a larger error is a flip that the wider gap caused
_WINDOW = 0.9  # of the spacing of the views: a knot's floor comes from the errors this near
_NARROWEST_WINDOW = 15.0  # degrees in a full turn
_POOLED = 0.3  # the share that comes from the whole stretch
_FLIP = 20.0  # degrees; a larger error is another explanation, which sigma does not describe


@dataclass(frozen=True)
class Errors:
    mean: float  # degrees, for clean frames at any pose
    floors: Array  # for each knot, the standard error of a clean frame


def expected_errors(study: Study, folds: list[Array], answers: Answers, sigmas: Array) -> Errors:
    """`sigmas` are those that the same photos get without a floor."""
    order = np.full(len(study.subject.poses), -1)
    order[answers.photos] = np.arange(len(answers.photos))
    trials = [without(study, fold) for fold in folds]
    means, floors = [], []
    for number, stretch in enumerate(study.stretches):
        poses, knots = stretch.poses, stretch.poses.knot_places
        rows = np.concatenate([order[poses.photos[np.isin(poses.photos, f)]] for f in folds])
        if not rows.size:
            floors.append(np.full(len(knots), poses.spacing))
            continue
        held = [places_of(study, fold)[number] for fold in folds]
        had = [t.stretches[number].difficulty(at) for t, at in zip(trials, held, strict=True)]
        ratios = np.minimum(stretch.difficulty(knots)[:, None] / np.concatenate(had), 1)
        if isinstance(poses, Curve) and not stretch.scattered:
            left = np.interp(poses.gaps[poses.locate(knots)[0]], *_MORPHED)
            ratios = np.minimum(ratios * left[:, None], 1)
        trust = 1 - _disorder(stretch, study.copies[poses.photos], answers.near_errors[rows, 0])
        trust *= study.subject.groups is None or not stretch.scattered
        worst = max(_FLIP, _WORST * poses.spacing)
        near = np.minimum(answers.near_errors[rows, 0], worst)
        errors = near if trust and not stretch.scattered else answers.errors[rows, 0]

        width = max(_WINDOW * poses.spacing, _NARROWEST_WINDOW * poses.period / 360)
        window = np.exp(-0.5 * (poses.apart(knots, np.concatenate(held)) / width) ** 2)
        window += _POOLED * window.mean(1, keepdims=True) + 1e-12
        window /= window.sum(1, keepdims=True)
        # Among scattered photos a few flips are other explanations, which sigma does not describe.
        counted = (
            window * (near < worst) if stretch.scattered and np.mean(near < worst) > 0.7 else window
        )
        excess = (ratios**trust * near) ** 2 - sigmas[rows] ** 2
        floors.append(np.sqrt((np.sum(counted * excess, axis=1) / counted.sum(1)).clip(0)))
        means.append(np.sum(window * ratios**trust * errors, axis=1)[poses.outside(knots) <= 0])
    return Errors(float(np.concatenate(means).mean()), np.concatenate(floors) + 0.01)


def _disorder(stretch: Stretch, copies: Array, errors: Array) -> float:
    """From 0 if the photos follow their poses to 1 if they may have nothing to do with them."""
    poses, means = stretch.poses, stretch.station_means(copies.mean(1))
    some = thinned(np.arange(len(means)), 200)
    apart = poses.apart(poses.stations[some], poses.stations)
    lengths = spatial.distance.cdist(means[some], means) / np.linalg.norm(means, axis=1).mean()
    neighbours = np.take_along_axis(lengths, np.argsort(apart, axis=1)[:, 1:3], axis=1).mean()
    lost = np.interp(np.median(errors) / poses.spacing, _LOST, (0, 1))
    if poses.spacing > _TOO_SPARSE:
        return float(lost * np.interp(neighbours, _UNRELATED, (0, 1)))
    return float(
        lost * np.interp(neighbours / (lengths[apart > 0].mean() + 1e-9), _SHUFFLED, (0, 1))
    )


def sigma_scale(probes: Answers, limit: float, draws: int | None) -> float:
    """The factor on the spread for which about 95% of the first draws' errors lie within two."""
    ratios = (probes.errors / probes.spreads)[:, :draws]
    near = ((probes.errors < _FLIP) & (probes.misfits < limit))[:, :draws]
    share = 0.95 if draws is None else 0.91
    return float(np.quantile(ratios[near] if near.any() else ratios, share) / 2)
