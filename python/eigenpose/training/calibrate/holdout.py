"""How a model answers photos that it has not seen."""

from dataclasses import dataclass, replace

import numpy as np

from ... import _core
from ...schema.records import Contents, ObjectModel
from ...schema.sections import to_bytes
from ..analyse.study import Study
from ..arrays import Array, arc_degrees
from ..degradations import checking_draws
from ..fit.fitting import Fitting

_FOLDS = 3  # so that a held-out photo on a turntable keeps both its neighbours
_PROBES = 1200  # copies of all an object's photos together
_FEWEST_STATIONS = 3  # that a stretch must keep


@dataclass(frozen=True)
class Answers:
    """For each (photo, draw) that was asked about. Draw 0 is not degraded."""

    photos: Array  # which of the object's
    errors: Array  # degrees, of the best match
    near_errors: Array  # of the best match or its rival, whichever is nearer
    misfits: Array
    spreads: Array  # degrees: the standard error that the covariances and the misfit give


def folds_of(study: Study) -> list[Array]:
    """The photos to hold out together: whole specimens if they are known, and else stations."""
    groups, folds = study.subject.groups, []
    by_group = groups is not None and len(np.unique(groups)) > 1
    for fold in range(_FOLDS):
        held = []
        for poses in (stretch.poses for stretch in study.stretches):
            numbers = poses.station_of
            if groups is not None and by_group:
                numbers = np.unique(groups, return_inverse=True)[1][poses.photos]
            chosen = (numbers % _FOLDS == fold) & poses.inner[poses.station_of]
            if len(np.unique(poses.station_of[~chosen])) >= _FEWEST_STATIONS - poses.inner.all():
                held.append(poses.photos[chosen])
        folds.append(np.concatenate([np.zeros(0, int), *held]))
    return [fold for fold in folds if fold.size]


def without(study: Study, photos: Array) -> Study:
    return replace(study, stretches=[stretch.without(photos) for stretch in study.stretches])


def engine_of(study: Study, model: ObjectModel) -> _core.Engine:
    """It searches, whatever the method: the limits are for a frame at its true angle."""
    space = replace(study.workshop.eigenspace, circle=False, occlusion=False, block_rows=None)
    return _core.Engine(to_bytes(Contents(space, (replace(model, circle=None),))))


def checking_copies(study: Study) -> Array:
    """(photo, draw, component), with draws that were not learned from."""
    subject = study.subject
    count = int(np.clip(_PROBES // len(subject.layers), 6, 48))
    return study.workshop.points(subject, subject.layers, checking_draws(study.variation, count))


def held_out(study: Study, folds: list[Array], checks: Array) -> Answers:
    """The answers of models that were fitted without each fold, across its wider gaps."""
    models = [Fitting(without(study, fold)).model() for fold in folds]
    return _answers(study, models, folds, checks)


def probed(study: Study, fitting: Fitting, folds: list[Array], checks: Array) -> Answers:
    """The answers for stand-ins for new frames, from covariances that lack their misses.

    A stand-in is the estimate at a photo's place, plus that photo's miss at a new frame's scale.
    """
    probes = checks.copy()
    for stretch in study.stretches:
        poses, own = stretch.poses, checks[stretch.poses.photos]
        probes[poses.photos] = stretch.at(poses.stations, own)[poses.station_of] + stretch.misses(
            own
        )
    models = [fitting.model(places_of(study, fold)) for fold in folds]
    return _answers(study, models, folds, probes.clip(-1, 1))


def places_of(study: Study, photos: Array) -> list[Array]:
    """For each stretch, the places of those of the photos that lie on it, in its own order."""
    all_poses = [stretch.poses for stretch in study.stretches]
    return [p.stations[p.station_of[np.isin(p.photos, photos)]] for p in all_poses]


def _answers(study: Study, models: list[ObjectModel], folds: list[Array], points: Array) -> Answers:
    photos, size = np.concatenate(folds), points.shape[2]
    matches = np.concatenate(
        [
            _core.raw_matches(
                engine_of(study, model), points[fold].reshape(-1, size), _core.Search.shortlist, 0
            )
            for model, fold in zip(models, folds, strict=True)
        ]
    ).reshape(len(photos), -1)
    truth = study.subject.poses[photos, None]
    best, rival = (
        arc_degrees(np.stack([matches[angle], matches[tilt]], axis=-1), truth, study.period)
        for angle, tilt in (("angle", "tilt"), ("rival_angle", "rival_tilt"))
    )
    spreads = np.maximum(matches["spread"] * np.sqrt(matches["surprise"]), 1e-6)
    return Answers(photos, best, np.minimum(best, rival), matches["misfit"], spreads)
