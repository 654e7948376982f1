"""Checking angles against the photos: which of them repeat, where they jump, where they close."""

import numpy as np

from ...schema.records import Label
from ..arrays import Array, thinned, wrapped
from .loop import closures, distances, ends_meet, is_path, pictures, seam
from .spin import Spin

_SAMPLE = 90  # photos that are compared with each other
_SLIP = 0.085  # the most that a table's turn is corrected by; beyond it the unit is in doubt
_UNITS = (
    "Angles must be in degrees, with 360 to a turn. Convert them if they are radians, frame "
    "indexes or readings on another scale (such as 0-100 or 0-400)"
)


def true_angles(
    label: Label,
    names: list[str],
    photos: Array,
    angles: Array,
    spin: Spin | None,
    aspect: float,
    period: float | None = None,
) -> tuple[Array, list[str]]:
    """The angles to train with, and a sentence for each thing that the user should know.

    Raises ValueError if the photos contradict the angles in a way that cannot be corrected.
    `period` is the one that the user gave, if any.
    """
    views = np.flatnonzero(np.diff(angles, prepend=-np.inf) > 1e-9)  # one photo for each angle
    if len(views) < 4:
        return angles, []
    if all(np.array_equal(photo, photos[0]) for photo in photos):
        return angles, [
            f"all photos of {label!r} are identical. Unless it looks the same from every side, "
            "one camera buffer was reused for them all: copy each frame as it is taken"
        ]
    _check_corners(label, thinned(photos, 24), aspect)
    batches = np.array_split(views, -(-len(views) // _SAMPLE))
    small = np.concatenate([pictures(photos[batch]) for batch in batches])
    steps = _lengths(np.diff(small, axis=0))
    _check_repeats(label, [names[view] for view in views], steps)
    gaps = np.diff(angles[views])
    if spin is None or np.abs(np.diff(spin.angles[views]) - gaps).max() > 20:
        _check_jumps(label, [names[view] for view in views], small, steps, gaps)

    if spin:
        _check_direction(label, spin)
        rate = _spin_rate(angles, spin.angles)
    else:
        # Exchanging the first photo and the last doubles both end steps, and mimics an overshoot.
        exchanged = min(steps[0] / (steps[1] + 1e-9), steps[-1] / (steps[-2] + 1e-9)) > 1.4
        even = np.ptp(gaps) < 0.2 * gaps.mean() and len(gaps) > 10
        rate = 1 if exchanged and even else _loop_rate(label, small, angles[views], period)
    if rate == 1:
        return angles, []
    if abs(rate - 1) > _SLIP:
        raise ValueError(
            f"the angles of {label!r} span {np.ptp(angles):.4g}, but its photos turn through about "
            f"{rate * np.ptp(angles):.0f} degrees. {_UNITS}; if they are degrees, check the table"
        )
    zero = np.clip(0, angles[0], angles[-1])
    return zero + rate * (angles - zero), [
        f"the photos of {label!r} turn about {360 * rate:.0f} degrees for every 360 of its "
        f"angles, so those were multiplied by {rate:.3f}; check how far the table really turns"
    ]


def _lengths(stack: Array) -> Array:
    return np.asarray(np.linalg.norm(stack.reshape(len(stack), -1), axis=1))


def _check_corners(label: Label, photos: Array, aspect: float) -> None:
    """Software that rotates a photo fills what lies outside the turned frame with one shade."""
    steps = (np.arange(photos.shape[1]) + 0.5) / photos.shape[1] - 0.5
    places = (aspect * steps + 1j * steps[:, None]).ravel()
    outer = np.abs(places) > min(aspect, 1) / 2
    turned = places[outer] * np.exp(1j * np.radians(np.arange(0, 180, 2)))[:, None]
    beyond = np.maximum(np.abs(turned.real) - aspect / 2, np.abs(turned.imag) - 0.5) * len(steps)
    outside, inside = (beyond > 1).astype("f"), (beyond < -1).astype("f")
    levels = photos.reshape(len(photos), len(places), -1)[:, outer]
    offsets = np.abs(levels - photos[:, :1, 0]).max(2)
    blank = (offsets < 0.01) @ outside.T / np.maximum(outside.sum(1), len(steps) / 2)
    shown = (offsets > 0.05) @ inside.T / np.maximum(inside.sum(1), 1)
    fits = np.where(blank > 0.95, shown, 0)
    turns = fits.argmax(1)[fits.max(1) > 0.85]
    changes = len(turns) < len(photos) or np.ptp(turns % 45) > 4
    if len(turns) >= 0.4 * len(photos) and changes:
        raise ValueError(
            f"the photos of {label!r} have blank corners that turn with them, so they are copies "
            "of one photo rotated in software, and real frames will not look like them. Train on "
            "that one photo with flat=True (--flat), which turns the part and not its backdrop"
        )


def _check_repeats(label: Label, names: list[str], steps: Array) -> None:
    """A camera whose queue runs late repeats the first view, and shifts every later one."""
    for own, order in ((steps, names), (steps[::-1], names[::-1])):
        late = int(np.argmax(own > 0.25 * np.median(own)))
        if 0 < late <= len(own) / 3 and 4 * own[:late].max() < min(own[late] / 2, own[late:].min()):
            raise ValueError(
                f"{order[0]} to {order[late]} of {label!r} repeat one view under {late + 1} "
                f"angles, so the photos seem to lag the table by {late}. Empty the camera's "
                "buffer before each photo, or drop the repeats and correct the other angles"
            )


def _check_jumps(label: Label, names: list[str], small: Array, steps: Array, gaps: Array) -> None:
    """A jump that quarter turns of the picture undo. One stray photo is no such jump."""
    usual = np.median(steps)
    around = np.pad(steps, 1)
    alone = np.maximum(around[:-2], around[2:]) < 0.7 * steps
    for at in np.flatnonzero((steps > 1.5 * usual) & alone & (gaps < 46)):
        quarters = np.array([np.rot90(small[at + 1], k, (1, 2)) for k in (1, 2, 3)])
        misses = _lengths(quarters - small[at])
        if misses.min() < min(0.6 * steps[at], 2.5 * usual):
            raise ValueError(
                f"the picture of {label!r} jumps by {(90, 180, 90)[misses.argmin()]} degrees from "
                f"{names[at]} to {names[at + 1]}, as when a camera changes its EXIF orientation "
                "midway. Give all photos one orientation tag, and turn off the camera's auto-rotate"
            )


def _check_direction(label: Label, spin: Spin) -> None:
    pitch, turns = 360 / spin.folds, spin.angles - spin.angles[0]
    if np.ptp(turns) > pitch / 4 and np.abs(wrapped(2 * turns, pitch)).max() < 0.05 * pitch:
        raise ValueError(
            f"{label!r} repeats every {pitch:.4g} degrees, and its photos are all a multiple of "
            f"{pitch / 2:.4g} apart, so they cannot show which way it turns. Add photos between "
            "them, or train on one photo with flat=True (--flat)"
        )


def _spin_rate(angles: Array, measured: Array) -> float:
    """Degrees turned for each unit of the labels, which is 1 unless the photos disprove it."""
    offsets = angles - angles.mean()
    rate = float(offsets @ measured / (offsets @ offsets))
    doubt = np.std(measured - rate * offsets, ddof=2) / np.linalg.norm(offsets)
    # Short of a turn, a camera that looks down at a slant stretches the angles a little.
    slant = 0.04 if np.ptp(measured) < 300 else 0
    return rate if abs(rate - 1) > max(5 * doubt, 2 / np.ptp(angles), slant) else 1.0


def _loop_rate(label: Label, small: Array, angles: Array, period: float | None) -> float:
    """The same for a solid, from where its photos come back to their start."""
    # Steps of 1 through a quarter turn or more are more likely degrees than indexes.
    indexes = angles[0] in (0, 1) and (np.diff(angles) == 1).all() and len(angles) < 86
    radians = np.ptp(angles) < 6.4
    angles, small = thinned(angles, _SAMPLE), thinned(small, _SAMPLE)
    apart, span, count = distances(small), np.ptp(angles), len(angles)
    coarse = pictures(small.transpose(0, 2, 3, 1), 1 / 13)
    if radians and period is None and distances(coarse).max() > 0.4:
        raise ValueError(f"{label!r} changes too much for angles that span {span:.3g}. {_UNITS}")
    if count < 6 or not is_path(apart):
        return 1.0

    step = span / (count - 1)
    turn = 360 / step  # in photos, by the labels
    even = count >= 12 and np.ptp(np.diff(angles)) < 0.25 * step
    lengths = closures(apart) if even else np.empty(0)
    at_end = lengths[lengths > 0.85 * count]
    closes = at_end.size > 0 or ends_meet(apart)
    if closes and period is None and (radians or indexes):
        return float(turn / count)
    # The labels hold if a turn is a whole number of repeats.
    repeats = np.maximum(np.rint(turn / lengths), 1)
    if not even or (np.abs(repeats * lengths - turn) < max(0.5, 4 / step) + 0.1 * repeats).any():
        return 1.0
    if turn < count + 0.5:
        return float(turn / (_photos_in_turn(apart, at_end, step) or turn))
    # An arc also closes if its ends look alike, as a box's do, so only a scale of 100 is doubted.
    percent = (
        min(abs(span - 100), abs(span + step - 100)) < 0.5 and count >= 16 and apart.max() > 0.1
    )
    return float(turn / count) if closes and percent and (at_end * step > 97).all() else 1.0


def _photos_in_turn(apart: Array, at_end: Array, step: float) -> float | None:
    """How many photos make a turn, if they show it, where the labels claim a turn or more."""
    count, turn = len(apart), 360 / step
    if at_end.size and step < 21:  # degrees; sparser photos cannot place the overlap
        return float(at_end[-1])
    if turn < count - 1.5:  # the photos that should overlap, against the first and the last
        overlap = apart.diagonal(round(turn)).min()
        return count if ends_meet(apart) and overlap > 1.2 * apart[0, -1] else None
    gap = seam(apart) if turn > count - 0.5 and step < 16 else 1
    # A gap is measured less surely than an overlap, so a slight one is let be.
    return min(count - 1 + gap, turn / (1 - 0.9 * _SLIP)) if (gap - 1) * step > 10 else None
