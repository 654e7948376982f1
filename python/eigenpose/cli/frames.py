"""The frames in the files, folders and videos that a command was given."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..data.filenames import files_under
from ..data.frames import naming
from ..data.images import ImageLike
from ..data.video import is_video, read_video
from .terminal import complain, tracked, watched


class Frame(NamedTuple):
    file: str
    time: float | None  # seconds into a video
    image: ImageLike


def listed(names: list[str]) -> list[str]:
    """The files as they were given, with each folder's images and videos in its place."""
    files: list[str] = []
    for name in names:
        found = list(map(str, files_under(Path(name)))) if Path(name).is_dir() else [name]
        if not found:
            raise ValueError(f"{name} holds no images or videos")
        files += found
    return files


def for_each_file(files: list[str], answer: Callable[[Iterator[Frame]], None]) -> int:
    """Pass on each file's frames. A bad file is named, and makes the exit status 1."""
    # On a terminal, the answers show the progress themselves.
    quiet = sys.stdout is not None and sys.stdout.isatty()
    failed = False
    for file in files if quiet else tracked(files, "answering"):
        try:
            with naming(file):
                answer(_frames(file, progress=watched() and not quiet))
        except (OSError, ValueError) as error:
            # An error with no file's name comes from the output, and ends the command.
            if isinstance(error, OSError) and error.filename is None:
                raise
            complain(error)
            failed = True
    return int(failed)


def _frames(file: str, *, progress: bool) -> Iterator[Frame]:
    if is_video(file):
        return (Frame(file, *timed) for timed in read_video(file, progress=progress))
    return iter([Frame(file, None, file)])
