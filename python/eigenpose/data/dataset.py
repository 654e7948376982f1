"""Labelled photos from a folder, a table or a video."""

import math
import os
from collections.abc import Mapping, Sized
from itertools import compress
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from ..schema.limits import MAX_OBJECTS, MAX_VIEWS
from .filenames import find_videos, natural, read_folder
from .frames import Reduced
from .numbering import to_degrees
from .tables import read_table
from .views import View

DEFAULT_LABEL = "object"


class _Triple(NamedTuple):
    images: list[Path | Reduced]
    angles: list[Any]
    labels: list[str]


class Dataset(_Triple):
    """One entry a photo: a triple of images, angles and labels, as `train` takes them.

    `images` holds paths, or a video's shrunken frames. An angle is a number, or a pair of angle and
    tilt. `groups` is a table's group column or None, and is no part of the triple.
    """

    groups: list[str] | None = None

    def only(self, label: str) -> Dataset:
        """The photos of one object."""
        own = [name == label for name in self.labels]
        images, angles = list(compress(self.images, own)), list(compress(self.angles, own))
        part = Dataset(images, angles, [label] * len(images))
        part.groups = self.groups and list(compress(self.groups, own))
        return part

    def __repr__(self) -> str:
        return f"<eigenpose.Dataset of {len(self.images)} photos, {len(set(self.labels))} objects>"


def read_dataset(
    folder_or_csv: str | os.PathLike[str],
    step: float | None = None,
    *,
    turns: float | None = None,
    progress: bool = False,
) -> Dataset:
    """List photos with their angles in degrees and their labels, by label and then by angle.

    `folder_or_csv` is a folder of photos named like `bracket_125.png`, a folder with a folder for
    each object, a folder of numbered frames, a video of a turn, a folder of such videos, or a CSV
    or TSV file with the columns file, angle and, optionally, label, tilt and group. `step` is the
    turn in degrees from one frame number to the next. `turns` is how many turns each video shows,
    where it cannot settle that itself. `progress` shows a bar while a video is read.

    Raises ValueError where the meaning is in doubt, and OSError where a file is missing.
    """
    source = Path(folder_or_csv)
    if step is not None:
        _check_step(step)
    if videos := find_videos(source):
        if step is not None:
            raise ValueError("a video's times give its angles; leave out --step (step=)")
        _check_turns(turns)
        from .filmed import read_turn  # loads SciPy

        objects = {
            label: read_turn(video, turns, progress, len(videos)) for label, video in videos.items()
        }
    elif turns is not None:
        raise ValueError(
            f"{source} is not a video or a folder of videos; leave out --turns (turns=)"
        )
    elif source.is_dir():
        photos = read_folder(source)
        _check_limits(source, photos)
        objects = to_degrees(photos, step)
    else:
        objects = read_table(source)
        _check_limits(source, objects)
        if step is not None:
            raise ValueError(f"{source} gives angles in degrees; leave out --step (step=)")
        _check_present(source, objects)
    return _gathered(objects)


def _gathered(objects: Mapping[str, list[View]]) -> Dataset:
    labels = [label for label in sorted(objects, key=natural) for _ in objects[label]]
    views = [view for label in dict.fromkeys(labels) for view in sorted(objects[label], key=_order)]
    tilted = any(view.tilt is not None for view in views)
    dataset = Dataset(
        [view.image for view in views],
        [(v.angle, math.nan if v.tilt is None else v.tilt) if tilted else v.angle for v in views],
        [label or DEFAULT_LABEL for label in labels],
    )
    dataset.groups = [view.group for view in views if view.group is not None] or None
    return dataset


def _order(view: View) -> tuple[float, float, Path]:
    return view.angle, view.tilt or 0.0, view.image if isinstance(view.image, Path) else Path()


def _check_step(step: object) -> None:
    if not isinstance(step, Real):
        raise TypeError(f"step must be a number of degrees, not {type(step).__name__}")
    if not 0 < math.fabs(step) < 360:
        raise ValueError(
            f"--step (step=) is the turn between frames: give degrees between -360 and 360, "
            f"other than 0, not {step}"
        )


def _check_turns(turns: object) -> None:
    if not isinstance(turns, Real | None):
        raise TypeError(f"turns must be a number, not {type(turns).__name__}")
    if turns is not None and not 0 < float(turns) < math.inf:
        raise ValueError(f"--turns (turns=) is how many turns a video shows, not {turns}")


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


def _check_present(table: Path, objects: Mapping[str, list[View]]) -> None:
    paths = [view.image for views in objects.values() for view in views]
    missing = [path for path in paths if isinstance(path, Path) and not path.is_file()]
    if missing:
        others = f" (nor are {len(missing) - 1} more)" if len(missing) > 1 else ""
        raise FileNotFoundError(
            f"{table} lists {missing[0]}, which is not there{others}; "
            "give each path relative to the table's folder"
        )
