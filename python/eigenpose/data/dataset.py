"""Labelled photos from a folder or a table."""

import math
import os
import re
from collections.abc import Mapping, Sized
from numbers import Real
from pathlib import Path
from typing import NamedTuple

from ..schema.limits import MAX_OBJECTS, MAX_VIEWS
from .filenames import read_folder
from .numbering import to_degrees
from .tables import read_table

DEFAULT_LABEL = "object"


class Dataset(NamedTuple):
    """One entry a photo. `images` holds paths, so a data set of any size takes little memory."""

    images: list[Path]
    angles: list[float]
    labels: list[str]


def read_dataset(folder_or_csv: str | os.PathLike[str], step: float | None = None) -> Dataset:
    """List photos with their angles in degrees and their labels, by label and then by angle.

    `folder_or_csv` is a folder of photos named like `bracket_125.png`, a folder with a folder for
    each object, a folder of numbered frames, or a CSV or TSV file with the columns file, angle
    and, optionally, label. `step` is the turn in degrees from one frame number to the next.

    Raises ValueError where the meaning is in doubt, and OSError where a file is missing.
    """
    source = Path(folder_or_csv)
    if step is not None:
        _check_step(step)
    if source.is_dir():
        photos = read_folder(source)
        _check_limits(source, photos)
        objects = to_degrees(photos, step)
    else:
        objects = read_table(source)
        _check_limits(source, objects)
        if step is not None:
            raise ValueError(f"{source} gives angles in degrees; leave out --step (step=)")
        _check_present(source, objects)

    dataset = Dataset([], [], [])
    for label in sorted(objects, key=_natural):
        for angle, path in sorted(objects[label]):
            dataset.images.append(path)
            dataset.angles.append(angle)
            dataset.labels.append(label or DEFAULT_LABEL)
    return dataset


def _check_step(step: object) -> None:
    if not isinstance(step, Real):
        raise TypeError(f"step must be a number of degrees, not {type(step).__name__}")
    if not 0 < math.fabs(step) < 360:
        raise ValueError(
            f"--step (step=) is the turn between frames: give degrees between -360 and 360, "
            f"other than 0, not {step}"
        )


def _check_limits(source: Path, objects: Mapping[str, Sized]) -> None:
    if len(objects) > MAX_OBJECTS:
        raise ValueError(
            f"{source} holds {len(objects):,} objects and the limit is {MAX_OBJECTS:,}; "
            "check the labels, or split it"
        )
    for label, photos in objects.items():
        if len(photos) > MAX_VIEWS:
            raise ValueError(
                f"{source} holds {len(photos):,} photos of {label or DEFAULT_LABEL!r} and the "
                f"limit is {MAX_VIEWS:,}; use fewer"
            )


def _check_present(table: Path, objects: Mapping[str, list[tuple[float, Path]]]) -> None:
    missing = [path for views in objects.values() for _, path in views if not path.is_file()]
    if missing:
        others = f" (nor are {len(missing) - 1} more)" if len(missing) > 1 else ""
        raise FileNotFoundError(
            f"{table} lists {missing[0]}, which is not there{others}; "
            "give each path relative to the table's folder"
        )


def _natural(label: str) -> tuple[list[str | int], str]:
    """A sort key that puts obj2 before obj10."""
    parts = re.split(r"([0-9]+)", label.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], label
