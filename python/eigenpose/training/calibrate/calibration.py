"""An object's limits and errors, all measured on photos that a fit has not seen."""

from dataclasses import replace

from ...schema.records import Limits, ObjectModel
from ..analyse.study import Study
from ..fit.fitting import Fitting
from ..interpolate.morph import Morph
from . import gaps, holdout
from .errors import expected_errors, sigma_scale
from .limits import clear_distance, first_limit, second_limits

_PRECISE = 0.004  # of the period: a spinning drawing's fit does better than a larger error
_USELESS = 0.6  # a limit of detail: specimens that differ so much are not like their mean drawing


def calibrated(
    model: ObjectModel, study: Study, fitting: Fitting, morphs: list[Morph]
) -> ObjectModel:
    folds, checks = holdout.folds_of(study), holdout.checking_copies(study)
    probes = holdout.probed(study, fitting, folds, checks)
    unseen = holdout.held_out(
        study, folds, checks[:, : None if study.subject.groups is not None else 1]
    )
    limit = first_limit(study, probes, unseen)
    if study.subject.groups is not None and any(each.scattered for each in study.stretches):
        limit = max(limit, first_limit(study, unseen, unseen))
    clear = clear_distance(study, probes, limit)
    if model.drawing and model.drawing.spin and probes.errors.mean() > _PRECISE * study.period:
        clear = 0
    detail, chroma, sure = second_limits(study, model, folds[0], morphs)

    # A circle map is chosen for its speed, so it gets a second look only where the first is blind.
    if detail > _USELESS or (study.workshop.eigenspace.circle and clear > 0):
        clear = 1
    # Scattered photos stray as frames will, so their copies stray further than any frame.
    scattered = any(stretch.scattered for stretch in study.stretches)
    scale = min(sigma_scale(probes, limit, 2 if scattered else None), 1e8)
    twins = [
        gaps.twins(stretch, knots.leading(study.workshop.eigenspace.scored))
        for stretch, knots in zip(study.stretches, fitting.knots(), strict=True)
    ]
    errors = expected_errors(study, folds, unseen, scale, twins)

    at_knots = model.manifold.errors.copy()
    at_knots[:, 0] *= errors.widenings
    at_knots[:, 1] = errors.floors
    added = max(float(probes.errors.mean() - probes.errors[:, 0].mean()), 0)
    notes = {
        "error": errors.mean,
        "error_degraded": errors.mean + added,
        "out_of_order": errors.out_of_order,
    }
    return replace(
        model,
        manifold=replace(model.manifold, errors=at_knots),
        limits=Limits(limit, clear, scale, detail, chroma, sure),
        notes=model.notes | notes,
    )
