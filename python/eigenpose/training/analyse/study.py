"""Understanding one object in the eigenspace: its wrong labels, its symmetry, and its stretches."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..augment.workshop import Workshop
from ..degradations import Augment, Variation, learning_draws, without_roll
from ..interpolate.stretches import Stretch, steadied, stretches_of
from ..subject import Subject
from .align import aligned
from .mislabels import find_mislabels
from .symmetry import NUDGES, find_period, turns_in_plane

_COPIES = 512  # of each photo: eight for each component, so that a covariance is well known
_MOST_COPIES = 1 << 17  # of all an object's photos together


@dataclass(frozen=True)
class Study:
    subject: Subject
    workshop: Workshop
    variation: Variation
    period: float
    points: Array  # (photo, draw, component): the copies in the eigenspace
    stretches: list[Stretch]
    in_plane: bool = False
    bands: Array | None = None  # (photo, draw, component): the changes that flicker makes
    mislabelled: tuple[Mapping[str, object], ...] = ()

    @property
    def copies(self) -> Array:
        """The points as distances see them."""
        return self.workshop.scored(self.points)

    @property
    def draws(self) -> int:
        return copies_for(len(self.subject.layers))

    def copies_of(self, layers: Array) -> Array:
        """Of other views, with the same draws."""
        draws = learning_draws(self.variation, self.draws)
        return self.workshop.points(self.subject, layers, draws)

    def traced(self) -> Study:
        points = steadied(self.copies)
        return replace(self, stretches=stretches_of(self.subject.poses, self.period, points))

    def copied(self) -> Study:
        return replace(self, points=self.copies_of(self.subject.layers)).traced()


def copies_for(photos: int) -> int:
    return int(np.clip(_MOST_COPIES // photos, 48, _COPIES))


def begun(subject: Subject, workshop: Workshop) -> Study:
    variation, in_plane = workshop.options.variation, subject.turn is not None
    variation = without_roll(variation) if in_plane else variation
    period = subject.period or 360.0
    return Study(subject, workshop, variation, period, np.empty(0), [], in_plane).copied()


def without_mislabels(study: Study) -> Study:
    subject = study.subject
    if subject.has_tilt or subject.template is not None:
        return study
    angles = subject.poses[:, 0]
    wrong = find_mislabels(angles, steadied(study.copies), study.period)
    if not wrong:
        return study
    # Without their folders, which are no business of whoever gets the model.
    named = tuple(
        {"photo": Path(subject.names[i]).name, "angle": float(angles[i]), "fits": fits}
        for i, fits in sorted(wrong.items())
    )
    kept = np.setdiff1d(np.arange(len(angles)), list(wrong))
    return replace(
        study, subject=subject.taking(kept), points=study.points[kept], mislabelled=named
    ).traced()


def with_roll_as_signal(study: Study) -> Study:
    """Roll is not augmented for what turns in the image plane, such as a needle on its dial."""
    subject = study.subject
    if study.in_plane or subject.has_tilt:
        return study
    nudged = study.workshop.points(subject, subject.layers, NUDGES)
    if not turns_in_plane(study.stretches[0], study.workshop.scored(nudged)):
        return study
    study = replace(study, in_plane=True)
    variation = without_roll(study.variation)
    return study if variation == study.variation else replace(study, variation=variation).copied()


def with_period(study: Study) -> Study:
    if study.subject.period is not None:
        return study
    period = find_period(study.stretches[0], study.copies, study.subject.poses)
    return study if period == study.period else replace(study, period=period).traced()


def with_own_roll(study: Study) -> Study:
    """Crops of many dials show the roll that frames will have. More would blur every needle."""
    variation, scattered = study.variation, any(each.scattered for each in study.stretches)
    if not (scattered and study.subject.scene is None and isinstance(variation, Augment)):
        return study
    if study.workshop.options.augment_circle:  # the caller chose the augmentation
        return study
    return replace(study, variation=replace(variation, roll=variation.roll / 3)).copied()


def lined_up(study: Study) -> Study:
    scattered = any(stretch.scattered for stretch in study.stretches)
    subject, options = study.subject, study.workshop.options
    movable = isinstance(study.variation, Augment) and options.method != "circle"
    if not (scattered and movable and subject.plain) or subject.turn is not None:
        return study
    assert isinstance(study.variation, Augment)
    layers = aligned(subject, study.workshop, study.stretches, study.variation)
    return replace(study, subject=replace(subject, layers=layers)).copied()
