"""The error to expect of new frames, from the errors at photos that were held out.

Holding a photo out widens its gap, so its error overstates a new frame's, and is discounted. That
holds only as far as neighbouring photos resemble one another.
"""

from dataclasses import dataclass

import numpy as np

from ..analyse.study import Study
from ..arrays import Array
from ..interpolate.curves import Curve
from ..interpolate.stretches import Stretch
from .gaps import slips
from .holdout import Answers, places_of, without
from .order import disorder, out_of_order

# Made-up views leave this share of the error in a gap of these degrees. Held-out fits have none.
# Between dense views, errors of the labels count too, and a narrower gap does not lessen those.
_MORPHED = (12.0, 25.0, 55.0, 65.0), (1.25, 0.45, 0.45, 1.0)
_WORST = 1.5  # gaps: where the discount holds, a larger error is a flip that the wider gap caused
_WINDOW = 0.9  # of the spacing of the views: a knot's floor comes from the errors this near
_NARROWEST_WINDOW = 15.0  # degrees in a full turn
_FLIP = 20.0  # degrees; a larger error is another explanation, which sigma does not describe
_TWIN_CHANCE = 0.15  # that an answer with a twin in a gap is that twin's
_TOO_VAGUE = 10.0  # degrees of sigma that no answer is ok with

# Between dense views, held-out errors beyond this many sigmas are the labels'. A new frame has
# this share of their variance, since it meets its neighbours' wrong labels but has none of its own.
_EXPLAINED, _LABELS_SHARE = 1.5, 0.5
_DENSE = (12.0, 20.0)  # degrees between views, over which the gaps' own errors come to hide those


@dataclass(frozen=True)
class Errors:
    mean: float  # degrees, for clean frames at any pose
    # For each knot: the factor on its spread beyond the object's own, and a standard error that
    # every frame has however well it fits.
    widenings: Array
    floors: Array
    out_of_order: bool  # the photos contradict their poses, so that no answer is ok


def expected_errors(
    study: Study, folds: list[Array], answers: Answers, scale: float, twins: list[Array]
) -> Errors:
    """`scale` is the object's factor on the spread, and `twins` are those of each stretch."""
    order = np.full(len(study.subject.poses), -1)
    order[answers.photos] = np.arange(len(answers.photos))
    trials = [without(study, fold) for fold in folds]
    cells = study.workshop.cells(study.subject)
    means, widenings, floors, contradicted = [], [], [], False
    for number, (stretch, twin) in enumerate(zip(study.stretches, twins, strict=True)):
        poses, knots = stretch.poses, stretch.poses.knot_places
        widenings.append(np.maximum(slips(stretch, knots) / scale, 1))
        rows = np.concatenate([order[poses.photos[np.isin(poses.photos, f)]] for f in folds])
        if not rows.size:
            floors.append(np.full(len(knots), poses.spacing))
            continue
        held = [places_of(study, fold)[number] for fold in folds]
        fits = [(trial.stretches[number], at) for trial, at in zip(trials, held, strict=True)]
        errors, near = answers.errors[rows, 0], answers.near_errors[rows, 0]
        contradicted |= out_of_order(stretch, cells[poses.photos], errors)
        trust = 0.0 if contradicted else 1 - disorder(stretch, study.copies[poses.photos], near)
        discounts = _discounts(stretch, np.concatenate([fit.difficulty(at) for fit, at in fits]))
        if stretch.scattered and study.subject.groups is not None:
            discounts = np.ones_like(discounts)
        window, worst = _window(stretch, np.concatenate(held)), max(_FLIP, _WORST * poses.spacing)
        if trust and not stretch.scattered:
            errors = errors - np.maximum(near - worst, 0)
        mean = np.sum(window * discounts**trust * errors, axis=1) + _TWIN_CHANCE * twin
        means.append(mean[poses.outside(knots) <= 0])

        slipped = np.concatenate([slips(fit, at) for fit, at in fits])
        sigmas = trust * np.maximum(slipped, scale) * answers.spreads[rows, 0]
        excess = discounts ** (2 * trust) * (np.minimum(near, worst) ** 2 - sigmas**2)
        if isinstance(poses, Curve) and not stretch.scattered:
            excess = (1 - trust) ** 2 * excess + trust * _label_variance(poses, near, sigmas)
        # Among scattered photos a few flips are other explanations, which sigma does not describe.
        if stretch.scattered and np.mean(near < worst) > 0.7:
            window = window * (near < worst)
        floor = np.sqrt(np.maximum(np.sum(window * excess, axis=1) / window.sum(1), 0))
        floors.append(np.maximum(floor, _TOO_VAGUE * (twin > 0)) + 0.01)
    return Errors(
        float(np.concatenate(means).mean()),
        np.concatenate(widenings),
        np.maximum(np.concatenate(floors), _TOO_VAGUE * contradicted),
        contradicted,
    )


def _label_variance(curve: Curve, errors: Array, sigmas: Array) -> float:
    """What sloppy labels add. They show at most photos, where a hard view shows at a few."""
    usual = np.minimum(errors, 4 * np.median(errors))
    variance = np.mean(usual**2) - (_EXPLAINED * np.median(sigmas)) ** 2
    return float(max(variance, 0) * np.interp(curve.spacing, _DENSE, (_LABELS_SHARE, 0)))


def _discounts(stretch: Stretch, had: Array) -> Array:
    """(knot, photo): a new frame's error over that of a held-out photo, which `had` it so hard."""
    poses, knots = stretch.poses, stretch.poses.knot_places
    ratios = np.minimum(stretch.difficulty(knots)[:, None] / had, 1)
    if isinstance(poses, Curve) and not stretch.scattered:
        ratios *= np.interp(poses.gaps[poses.locate(knots)[0]], *_MORPHED)[:, None]
    return np.asarray(np.minimum(ratios, 1))


def _window(stretch: Stretch, places: Array) -> Array:
    """(knot, place): weights of which half are near the knot, and half on the whole stretch."""
    poses = stretch.poses
    width = max(_WINDOW * poses.spacing, _NARROWEST_WINDOW * poses.period / 360)
    window = np.exp(-0.5 * (poses.apart(poses.knot_places, places) / width) ** 2)
    window += window.mean(1, keepdims=True) + 1e-12
    return np.asarray(window / window.sum(1, keepdims=True))


def sigma_scale(probes: Answers, limit: float, draws: int | None) -> float:
    """The factor on the spread for which about 95% of the first draws' errors lie within two."""
    ratios = (probes.errors / probes.spreads)[:, :draws]
    near = ((probes.errors < _FLIP) & (probes.misfits < limit))[:, :draws]
    share = 0.95 if draws is None else 0.91
    return float(np.quantile(ratios[near] if near.any() else ratios, share) / 2)
