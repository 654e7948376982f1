"""Training, as a sequence of the stages in this package."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..data.images import ImageLike
from ..schema.records import Contents, Eigenspace, ObjectModel
from .analyse import flat
from .analyse import study as studies
from .analyse.coverage import check_coverage
from .analyse.flicker import with_flicker
from .analyse.turning import with_true_angles, with_turned_views
from .augment.copies import Copier
from .augment.workshop import Workshop
from .blas import one_blas_thread
from .calibrate.calibration import calibrated
from .calibrate.look_alikes import hue_of, with_look_alikes
from .fit.circle import with_circle_map
from .fit.drawing import with_drawing
from .fit.eigenimages import captured_share, learn_eigenspace
from .fit.fitting import Fitting
from .interpolate.morph import Morph
from .options import Options
from .prepare.framing import around, frame_backdrop, frame_new_object, frame_objects
from .prepare.outlining import outlined
from .prepare.photos import Series, Shrunk, check_object_count
from .prepare.view import View
from .subject import Subject

_FITS_BASIS = 0.6  # of the share of change that the eigenimages capture for the other objects


@one_blas_thread()
def learn(
    objects: list[Series],
    options: Options,
    mask: ImageLike | None,
    backdrop: ImageLike | None,
    advance: Callable[[float], Any],
) -> Contents:
    """`advance` is told of each further share of the work that is done."""
    photographed = [_photographed(series, options, mask) for series in objects]
    objects, count = [s for s, _ in photographed], sum(len(s.images) for s, _ in photographed)
    fixture = None if options.flat else mask
    view, shrunk = frame_objects(objects, options, fixture, lambda n: advance(0.3 * n / count))
    empty = None if backdrop is None else frame_backdrop(backdrop, view, options.color)
    subjects = [
        _subject(series, template, own, view, empty)
        for (series, template), own in zip(photographed, shrunk, strict=True)
    ]
    del shrunk
    view = around(view, subjects)
    options, copier = options.within(view.region), Copier(view)
    space = replace(learn_eigenspace(subjects, view, copier, options), backdrop=empty)
    workshop, learned = Workshop(options, space, copier), []
    for subject in subjects:
        learned.append(_learned(subject, workshop))
        advance(0.7 / len(subjects))
    return with_look_alikes(Contents(space, tuple(learned)), subjects, workshop)


@one_blas_thread()
def extend(contents: Contents, series: Series, mask: ImageLike | None) -> Contents:
    """Learn one more object with the view, the eigenimages and the options that a model has."""
    check_object_count(len(contents.objects) + 1)
    space: Eigenspace = contents.eigenspace
    options, view = Options.from_json(space.options), View.of(space)
    if mask is not None and not options.flat:
        raise ValueError("mask outlines a flat part; any other object shares the model's own mask")
    series, template = _photographed(series, options, mask)
    shrunk = frame_new_object(series, view, options.color)
    subject = _subject(series, template, shrunk, view, space.backdrop)
    workshop = Workshop(options, space, Copier(view))
    share = _captured(subject, workshop)
    usual = np.median([own.notes["captured"] for own in contents.objects])
    if share < _FITS_BASIS * usual:
        raise ValueError(
            f"{series.label!r} does not fit the model's eigenimages: they capture {share:.0%} of "
            f"how it changes, against {usual:.0%} for the others; retrain with the photos of all "
            "objects"
        )
    objects = (*contents.objects, _learned(subject, workshop))
    return with_look_alikes(Contents(space, objects), [subject], workshop)


def _photographed(
    series: Series, options: Options, mask: ImageLike | None
) -> tuple[Series, Subject | None]:
    """Enough photos of an object; and if they are made from a flat part's own, those."""
    if not options.flat:
        check_coverage(series, options.method)
        return series, None
    template = flat.template_of(series, mask, options.color)
    return flat.spun(series, template), template


def _subject(
    series: Series, template: Subject | None, shrunk: Shrunk, view: View, backdrop: Any
) -> Subject:
    subject = outlined(series, shrunk, view, backdrop)
    if template is not None:
        return flat.as_flat(subject, template, view)
    return with_turned_views(with_true_angles(subject))


def _learned(subject: Subject, workshop: Workshop) -> ObjectModel:
    study = studies.begun(subject, workshop)
    study = studies.without_mislabels(study)
    study = studies.with_roll_as_signal(study)
    study = studies.with_period(study)
    study = studies.with_own_roll(study)
    study = studies.lined_up(study)
    study = with_flicker(study)

    morphs = [Morph(stretch, study.subject.layers) for stretch in study.stretches]
    fitting = Fitting(study, morphs)
    model = with_drawing(fitting.model(), study, morphs)
    model = calibrated(model, study, fitting, morphs)
    if workshop.eigenspace.circle:
        model = with_circle_map(model, study)
    notes = {
        "photos": subject.count,
        "in_plane": study.in_plane,
        "hue": hue_of(subject.layers),
        "captured": _captured(subject, workshop),
        "mislabelled": list(study.mislabelled),
        "remarks": list(subject.remarks),
    }
    return replace(model, notes=model.notes | notes)


def _captured(subject: Subject, workshop: Workshop) -> float:
    space = workshop.eigenspace
    return captured_share(workshop.cells(subject), space.eigenimages[: space.scored])
