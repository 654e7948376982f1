"""Checking the three parallel arguments that training and evaluation take."""

import os
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..schema.limits import MAX_LABEL_BYTES
from ..schema.records import Label
from .dataset import DEFAULT_LABEL
from .frames import snapshot
from .images import ImageLike


def labelled(
    images: Iterable[ImageLike], angles: ArrayLike, labels: Iterable[Label] | None
) -> tuple[list[ImageLike], NDArray[np.float64], list[Label]]:
    """Return the images, angles and labels as sequences of one length.

    The angles keep their shape: (N,), or (N, 2) for angle and tilt. The tilt is NaN for the photos
    of an object that has one angle.
    """
    if isinstance(images, str | os.PathLike) or not isinstance(images, Iterable):
        raise TypeError("images must be a sequence of images; read_dataset makes one from a folder")
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable | None):
        raise TypeError("labels must be a sequence with one label for each image, or left out")
    # Whatever makes its images on demand may refill one buffer, as cameras do.
    stored = isinstance(images, list | tuple | np.ndarray)
    images = list(images if stored else map(snapshot, images))
    degrees = _degrees(angles)
    names: list[Label] = (
        [DEFAULT_LABEL] * len(images) if labels is None else list(map(checked_label, labels))
    )
    if not images:
        raise ValueError("images is empty")
    for argument, count in (("angles", len(degrees)), ("labels", len(names))):
        if count != len(images):
            raise ValueError(f"there are {len(images)} images but {count} {argument}")
    check_spellings(names)
    return images, degrees, names


def _degrees(angles: ArrayLike) -> NDArray[np.float64]:
    wrong = TypeError("angles must be a sequence of numbers, or of (angle, tilt) pairs, in degrees")
    try:
        given = np.asarray(list(angles) if isinstance(angles, Iterable) else angles)
    except ValueError:
        raise wrong from None
    if given.dtype.kind not in "uif" or not given.ndim or given.shape[1:] not in ((), (2,)):
        raise wrong
    degrees = given.astype(np.float64)
    turns, tilts = degrees.T if degrees.ndim == 2 else (degrees, np.zeros(0))
    if (bad := np.flatnonzero(~np.isfinite(turns))).size:
        raise ValueError(f"angles[{bad[0]}] is {degrees[bad[0]]}, but an angle must be finite")
    if (bad := np.flatnonzero(np.abs(tilts) > 90)).size:
        raise ValueError(
            f"angles[{bad[0]}] has a tilt of {tilts[bad[0]]:g}, but a tilt runs from -90 to 90 "
            "degrees; give each pose as (angle, tilt)"
        )
    return degrees


def check_spellings(labels: Iterable[Label]) -> None:
    """Refuse labels that differ only by case, by spacing or by how a letter is encoded."""
    first: dict[str, str] = {}
    for label in dict.fromkeys(labels):
        if isinstance(label, str):
            key = " ".join(unicodedata.normalize("NFKD", label).casefold().split())
            if (other := first.setdefault(key, label)) != label:
                alike = len({unicodedata.normalize("NFKC", each) for each in (other, label)}) == 1
                show = ascii if alike else repr
                raise ValueError(
                    f"{show(other)} and {show(label)} are one label in two spellings; spell them "
                    "alike, or give two objects names that differ by more than case and spaces"
                )


def checked_label(label: object) -> Label:
    """Return a label as a plain str or int."""
    if isinstance(label, int | np.integer) and not isinstance(label, bool):
        return int(label)
    if not isinstance(label, str):
        raise TypeError(f"a label must be a string or an integer, not {label!r}")
    # C programs get labels as null-terminated UTF-8.
    if "\0" in label or label.encode(errors="replace").decode() != label:
        raise ValueError(f"the label {label!r} holds a null or a broken character; rename it")
    if len(label.encode()) > MAX_LABEL_BYTES:
        raise ValueError(f"the label {label[:40]!r}... is longer than {MAX_LABEL_BYTES:,} bytes")
    return label.encode().decode()
