"""Labels and photos as the command line gives them."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Collection

from ..data.dataset import Dataset, read_dataset
from ..schema.records import Label


def typed_label(text: str, labels: Collection[Label]) -> Label:
    """The label that some text means to a model with `labels`, which may be integers."""
    if text in labels or not re.fullmatch(r"-?[0-9]+", text):
        return text
    numbered = int(text) in labels or all(isinstance(label, int) for label in labels)
    return int(text) if numbered else text


def read_photos(arguments: Namespace) -> Dataset:
    """PHOTOS with --step. --label names the only object, or picks one of several."""
    photos, label = read_dataset(arguments.photos, arguments.step), arguments.label
    if label is None:
        return photos
    if not label:
        raise ValueError("--label is empty; give the object's name")
    found = list(dict.fromkeys(photos.labels))
    if len(found) == 1:
        photos.labels[:] = [label] * len(photos.labels)
        return photos
    if label not in found:
        raise ValueError(
            f"{arguments.photos} holds {len(found)} objects, such as {found[0]!r} and "
            f"{found[1]!r}, but none is {label!r}; give --label one of their names"
        )
    return photos.only(label)
