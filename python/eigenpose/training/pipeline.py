"""`train` and `Model.add`, as sequences of the steps in this package."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from ..data.images import ImageLike
from ..data.labelled import checked_label
from ..model import Model
from ..schema.container import json_of
from ..schema.records import Label
from .augment.copies import Copier
from .augment.degradations import Degradation, learning_draws, widened
from .calibrate.findings import warn_of_findings, with_look_alikes
from .fit.basis import BasisLearner, captured_share
from .learner import Learner, check_coverage
from .options import FALSE_REJECT, AugmentLike, checked_options, checked_period
from .prepare.framing import frame_new_object, frame_objects
from .prepare.photos import check_object_count, group
from .setting import Setting

Periods: TypeAlias = float | Mapping[Label, float] | None

_BASIS_PHOTOS = 48  # of each object
_FITS_BASIS = 0.6  # of the share of change that the eigenimages capture for the other objects


def train(
    images: Iterable[ImageLike],
    angles: ArrayLike,
    labels: Iterable[Label] | None = None,
    *,
    method: str = "pi",
    components: int | None = None,
    resolution: int = 16,
    epsilon: float = 0.01,
    augment: AugmentLike = None,
    false_reject: float = FALSE_REJECT,
    period: Periods = None,
    mask: ImageLike | None = None,
    color: str | None = None,
    occlusion: bool = False,
    progress: bool = False,
) -> Model:
    """Learn objects from photos at known angles. Doubts about the photos come as TrainingWarning.

    Args:
        images: Arrays, Pillow images or file paths, in any order.
        angles: Degrees, with any spacing and any number of photos an angle.
        labels: Strings or integers. Left out, all photos show one object, called "object".
        method: "pi", "ci", "cc" or "pe" for a covariance manifold, or "circle".
        components: Eigenimages in the shared basis; 64 by default, and 32 for "circle".
        resolution: Cells along each side of the vectorized image.
        epsilon: The residual, summed over the views, that a circle map must meet.
        augment: An `Augment`, a list of `Degradation`, "paper" or "none".
        false_reject: The share of known frames that may come out unknown. 0 forces a choice.
        period: 360 / k for k-fold symmetry, for all objects or by label. Found if left out.
        mask: An image that is zero over what to leave out, such as a fixture.
        color: "rgb" or "bgr": use colour, with arrays in this order.
        occlusion: Also answer frames in which the object is partly hidden.
        progress: Show a progress bar on standard error.
    """
    options = checked_options(
        method=method,
        components=components,
        resolution=resolution,
        epsilon=epsilon,
        augment=augment,
        false_reject=false_reject,
        color=color,
        occlusion=occlusion,
    )
    objects = group(images, angles, labels)
    periods = _periods(period, [series.label for series in objects])
    for series, known in zip(objects, periods, strict=True):
        check_coverage(series, known)

    total = 3 * sum(len(series.images) for series in objects)
    shape = "training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=total, disable=not progress, leave=False, bar_format=shape) as bar:
        view, photos = frame_objects(objects, options, mask, bar.update)
        if augment is None:
            options = replace(options, variation=widened(options.variation, view.region))
        copier = Copier(view)
        basis = BasisLearner(view, options.components)
        copies = int(np.clip(192 // len(photos), 24, 96))
        for own in photos:
            # Averaging neighbours keeps what the angle changes, and drops a specimen's own look.
            some = np.stack(
                [run.mean(0) for run in np.array_split(own, min(len(own), _BASIS_PHOTOS))]
            )
            basis.add(
                copier.vectors(some, learning_draws(options.variation, copies), basis.cosines)
            )
        setting = Setting(options, view, basis.basis(options))
        learner = Learner(setting, copier, len(objects))
        learned = []
        for series, own, known in zip(objects, photos, periods, strict=True):
            learned.append(learner.learn(series, own, known))
            bar.update(2 * len(own))
        model = with_look_alikes(setting.sections(), [], learned, photos, copier)
    warn_of_findings(model, model.labels)
    return model


def extend(
    model: Model, images: Iterable[ImageLike], angles: ArrayLike, label: Label, period: float | None
) -> Model:
    """Learn one more object with the view, the eigenimages and the options that a model has."""
    if checked_label(label) in model.labels:
        raise ValueError(f"the model has {label!r} already; remove it first, or use another label")
    check_object_count(len(model.labels) + 1)
    images = images if isinstance(images, str) or not isinstance(images, Iterable) else list(images)
    (series,) = group(images, angles, [label] * len(images) if isinstance(images, list) else None)
    period = checked_period(period)
    check_coverage(series, period)

    setting = Setting.from_sections(model._shared)
    photos = frame_new_object(series, setting.view, setting.options.color)
    copier = Copier(setting.view)
    share = captured_share(copier.vectors(photos, [Degradation()])[:, 0], setting.basis)
    usual = np.median([json_of(sections["NOTE"])["captured"] for sections in model._objects])
    if share < _FITS_BASIS * usual:
        raise ValueError(
            f"{label!r} does not fit the model's eigenimages: they capture {share:.0%} of how it "
            f"changes, against {usual:.0%} for the others; retrain with the photos of all objects"
        )
    learned = Learner(setting, copier, len(model.labels) + 1).learn(series, photos, period)
    extended = with_look_alikes(model._shared, model._objects, [learned], [photos], copier)
    warn_of_findings(extended, [series.label])
    return extended


def _periods(period: Periods, labels: list[Label]) -> list[float | None]:
    if not isinstance(period, Mapping):
        return [checked_period(period)] * len(labels)
    if strays := [label for label in period if label not in labels]:
        raise ValueError(f"period names {strays[0]!r}, but no photo has that label")
    return [checked_period(period.get(label)) for label in labels]
