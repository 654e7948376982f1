"""A subject's true angles, and more views of one that turns in the image plane."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..interpolate.curves import trace
from ..subject import Subject, Turn
from .labels import true_angles
from .spin import find_spin, turned

_STEPS = 12  # views in a period that a part which turns in the image plane gets at least
_WIDEST_GAP = 12.0  # degrees between them


def with_true_angles(subject: Subject) -> Subject:
    """Check the angles against the photos, and find whether the object turns in the image plane."""
    if subject.has_tilt:
        return subject
    photos, cover, given = subject.layers[..., :-1], subject.layers[..., -1], subject.poses[:, 0]
    spin = find_spin(photos, cover, given, subject.aspect)
    names = subject.names.tolist()
    angles, remarks = true_angles(
        subject.label, names, photos, given, spin, subject.aspect, subject.period
    )
    subject = replace(subject, poses=np.c_[angles, subject.poses[:, 1]], remarks=tuple(remarks))
    if spin is None:
        return subject
    turn = Turn(spin.sign, spin.pivot, spin.folds)
    return replace(subject, turn=turn, period=subject.period or 360 / spin.folds)


def with_turned_views(subject: Subject) -> Subject:
    """Fill the gaps between photos of a part that turns in the image plane, by turning them."""
    turn, period = subject.turn, subject.period
    if turn is None or period is None:
        return subject
    widest, sources, offsets = min(period / _STEPS, _WIDEST_GAP) * 1.01, [], []
    for curve in trace(subject.poses[:, 0], period):
        firsts = curve.photos[np.unique(curve.station_of, return_index=True)[1]]
        for before, after, gap in zip(firsts, np.roll(firsts, -1), curve.gaps, strict=False):
            parts = int(np.ceil(gap / widest))
            for share in np.arange(1, parts) / parts:
                sources.append(before if share <= 0.5 else after)
                offsets.append(gap * (share - (share > 0.5)))
    if not sources:
        return subject
    more = subject.taking(np.r_[: len(subject.poses), sources])
    for row, (source, offset) in enumerate(zip(sources, offsets, strict=True), len(subject.poses)):
        more.layers[row] = turned_layers(subject, source, np.array([offset]))[0]
        more.poses[row, 0] += offset
    return more.taking(np.argsort(more.poses[:, 0], kind="stable"))


def turned_layers(subject: Subject, photo: int, degrees: Array) -> Array:
    """One photo's layers, with the part turned further by each of `degrees`."""
    assert subject.turn is not None
    own, (sign, pivot, _) = subject.layers[photo], vars(subject.turn).values()
    photos, cover = turned(
        own[..., :-1], own[..., -1], subject.scene, pivot, sign * degrees, subject.aspect
    )
    return np.concatenate([photos, cover[..., None]], axis=3)
