"""Where a known object ends: for the first look, for the second, and the band between them."""

import numpy as np

from ... import _core
from ...schema.records import ObjectModel
from ..analyse.study import Study
from ..arrays import Array, thinned
from ..fit.drawing import with_drawing
from ..interpolate.morph import Morph
from ..options import FALSE_REJECT
from .holdout import Answers, engine_of, without

# Probes are made of the training photos, so they lack whatever is new in a real frame between
# two views. These allow for that, the more so the less one view predicts the next.
_HEADROOM = 0.55  # added to the limit, as a share of it, at the default false_reject
_SPARSE_HEADROOM = 2.0  # more, times roughness^4
_PROBES_OVERSHOOT = 0.9  # probes span the whole range of the augmentation, which few cameras do

# The first look sees too little to tell a stranger by itself once views are this far apart.
_DENSE, _SPARSE = 11.0, 20.0  # degrees
# The share of the probes that are clear-cut, and the same for photos in colour: the first look is
# blind to that, so a second one has more to add.
_CLEAR, _CLEAR_IN_COLOUR = 0.93, 0.7
_ALWAYS_CLEAR = 0.1  # of the limit, for probes that know their own covariances too well

# The drawn view's limits: what any spoiled frame may add, and a multiple of the held-out misfit.
_DETAIL, _CHROMA = (0.06, 0.8), (0.05, 0.8)
_MOST_DETAIL, _MOST_CHROMA = 0.3, 0.12  # fewer views may cost answers, but never trust
# A side that was never photographed may resemble one that was, and cannot be heard as a rival. So
# an arc allows less for spoiled frames, and dense views less of the misfit across wider gaps.
_ARC_DETAIL, _ARC_HELD_OUT, _ARC_CLEAR = 0.02, ((10.0, 30.0), (0.3, 0.8)), 0.7
_UNSEEN_TILT = 1.3  # times that: tilts past the edge are less like those within than sides are
_SCATTERED = 2.0  # times the held-out misfit, with no cap: these photos do differ so much
_FITTED_PHOTOS = 48
_AMPLE_CELLS, _LEAST_FLAT_DETAIL = 2500, 0.08  # for the drawing of a flat part


def first_limit(study: Study, probes: Answers, unseen: Answers) -> float:
    false_reject = study.workshop.options.false_reject or FALSE_REJECT
    # A caller who accepts more refusals is asking for less caution.
    caution = min(1, FALSE_REJECT / false_reject)
    headroom = _PROBES_OVERSHOOT + caution * (_HEADROOM + _SPARSE_HEADROOM * _roughness(study) ** 4)
    # With little augmentation, the covariances are mostly misses, and know the probes too well.
    least = caution * np.quantile(unseen.misfits[:, 0], 0.75)
    return float(
        np.clip(max(headroom * np.quantile(probes.misfits, 1 - false_reject), least), 1e-6, 1e8)
    )


def _roughness(study: Study) -> float:
    """Near 0 if the views are dense enough to follow the turn, and near 1 if they are not."""
    points, worst = study.copies.mean(1), 0.0
    for stretch in study.stretches:
        poses, own = stretch.poses, points[stretch.poses.photos]
        apart = poses.apart(poses.stations, poses.stations) + 1e9 * np.eye(len(poses.stations))
        means = stretch.station_means(own)
        steps = np.linalg.norm(means - means[apart.argmin(1)], axis=1)
        misses = np.linalg.norm(stretch.left_out(own), axis=1)
        worst = max(worst, np.median(misses) / (np.median(steps) + 1e-9), poses.spacing / 90)
    return min(float(worst), 1)


def clear_distance(study: Study, probes: Answers, limit: float) -> float:
    """Up to which the first look alone can be trusted."""
    if not study.subject.plain:  # a backdrop with features makes any frame look familiar
        return 0
    spacing = max(stretch.poses.spacing for stretch in study.stretches)
    trust = np.interp(spacing, [_DENSE, _SPARSE], [1, 0])
    unseen_colour = study.subject.layers.shape[3] == 4 and not study.workshop.options.color
    share = _CLEAR_IN_COLOUR if unseen_colour else _CLEAR
    trust *= _ARC_CLEAR if _has_unseen_side(study) else 1
    return float(trust * np.sqrt(max(np.quantile(probes.misfits, share) / limit, _ALWAYS_CLEAR)))


def _has_unseen_side(study: Study) -> bool:
    return not study.in_plane and not study.stretches[0].poses.sheet.turn.closed


def second_limits(
    study: Study, model: ObjectModel, fold: Array, morphs: list[Morph]
) -> tuple[float, float, float]:
    """`detail`, `chroma` and `sure`, from the fits of a drawing that was made without `fold`."""
    if study.subject.template is not None:  # nothing shows how its specimens differ
        assert model.drawing is not None
        # The fewer its cells, the more places match it by chance.
        share = min(model.drawing.views[0, 0].size / _AMPLE_CELLS, 1)
        return max(share * _MOST_DETAIL, _LEAST_FLAT_DETAIL), _MOST_CHROMA, 1
    subject, trial = study.subject, without(study, fold)
    pairs = zip(trial.stretches, morphs, strict=True)
    drawn = with_drawing(model, trial, [Morph(own, subject.layers, known) for own, known in pairs])
    fold = thinned(fold, _FITTED_PHOTOS)
    engine = engine_of(study, drawn)
    fits = _core.fit_photos(engine, subject.layers[fold, ..., :-1], subject.poses[fold])
    detail, chroma = np.quantile(fits[:, :2], 0.8, axis=0).tolist()
    spacing = max(stretch.poses.spacing for stretch in study.stretches)
    # Across wide gaps, a held-out misfit shows the gap, and not how photos of one pose differ.
    if spacing < _SPARSE and any(stretch.scattered for stretch in study.stretches):
        return _DETAIL[0] + _SCATTERED * detail, _CHROMA[0] + _SCATTERED * chroma, 1
    sure = _ARC_DETAIL + float(np.interp(spacing, *_ARC_HELD_OUT)) * detail
    if not _has_unseen_side(study):
        sure = _UNSEEN_TILT * sure if subject.has_tilt else 1
    return (
        min(_DETAIL[0] + _DETAIL[1] * detail, _MOST_DETAIL),
        min(_CHROMA[0] + _CHROMA[1] * chroma, _MOST_CHROMA),
        sure,
    )
