"""Checking the three parallel arguments that training and evaluation take."""

from __future__ import annotations

import os
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..schema.limits import MAX_LABEL_BYTES
from ..schema.records import Label
from .dataset import DEFAULT_LABEL
from .images import ImageLike


def labelled(
    images: Iterable[ImageLike], angles: ArrayLike, labels: Iterable[Label] | None
) -> tuple[list[ImageLike], NDArray[np.float64], list[Label]]:
    """Return the images, angles and labels as sequences of one length."""
    if isinstance(images, str | os.PathLike) or not isinstance(images, Iterable):
        raise TypeError("images must be a sequence of images; read_dataset makes one from a folder")
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable | None):
        raise TypeError("labels must be a sequence with one label for each image, or left out")
    images = list(images)
    given = np.asarray(list(angles) if isinstance(angles, Iterable) else angles)
    if given.dtype.kind not in "uif" or given.ndim != 1:
        raise TypeError("angles must be a sequence of numbers, in degrees")
    degrees = given.astype(np.float64)
    names: list[Label] = (
        [DEFAULT_LABEL] * len(images) if labels is None else list(map(checked_label, labels))
    )
    if not images:
        raise ValueError("images is empty")
    for argument, count in (("angles", len(degrees)), ("labels", len(names))):
        if count != len(images):
            raise ValueError(f"there are {len(images)} images but {count} {argument}")
    if (bad := np.flatnonzero(~np.isfinite(degrees))).size:
        raise ValueError(f"angles[{bad[0]}] is {degrees[bad[0]]}, but an angle must be finite")
    return images, degrees, names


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
