"""Finds the photos in a folder, and the label and number in each name."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .video import VIDEO_SUFFIX, is_video

IMAGE_SUFFIX = re.compile(
    r"\.(png|jpe?g|jfif|tiff?|bmp|gif|webp|avif|hei[cf]|jp2|p[bgpn]m)", re.IGNORECASE
)
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir")
# What cameras and capture scripts call a picture of anything.
_NOT_A_LABEL = re.compile(
    r"_?(img|image|mg|frame|photo|pic|picture|view|shot|capture|angle|deg|dsc[fn]?|dji|gopr|p)?",
    re.IGNORECASE,
)
# The lazy prefix leaves the longest possible ending, and the separator takes a hyphen first:
# the hyphen is a sign only at the start of the name or after another separator.
_NAME = re.compile(
    r"""(?P<prefix>.*?)
        (?P<separator>(?<=.)[-_ .=(]*?[_ .=(]|(?<=.)-|)
        (?P<sign>[-+]?)
        (?P<digits>[0-9]+(?P<fraction>[.,][0-9]+)?)
        (?P<unit>[_ ]?(?:deg|degrees?|°))?\)?""",
    re.IGNORECASE | re.VERBOSE,
)
# More numbered objects than this, each with so few frames, could not be learned anyway.
_MANY_LABELS, _FEW_CAMERAS = 6, 4
_USE_A_TABLE = "or list the photos in a CSV of file, angle and label"


class Photo(NamedTuple):
    """A file name taken apart: `bracket_-12.5deg.jpg` is "bracket", "_" and -12.5."""

    path: Path
    prefix: str
    separator: str
    number: float
    in_degrees: bool  # a unit, a sign or a fraction rules out a frame number


def read_folder(folder: Path) -> dict[str, list[Photo]]:
    """Group a folder's photos by label. The label is "" if the names hold none."""
    files, subfolders = _contents(folder)
    nested = {sub: photos for sub in subfolders if (photos := _contents(sub)[0])}
    if files and nested:
        raise ValueError(
            f"{folder} holds both photos ({files[0].name}) and folders of photos "
            f"({next(iter(nested)).name}); keep one or the other, {_USE_A_TABLE}"
        )
    if files:
        return _labelled_by_name(files)
    for sub in subfolders:
        if sub not in nested and (deeper := _contents(sub)[1]):
            raise ValueError(
                f"{deeper[0]} is nested too deeply; put each object's photos directly in its "
                f"folder, {_USE_A_TABLE}"
            )
    if not nested:
        raise ValueError(f"{folder} holds no photos or videos; save them as PNG, JPEG, TIFF or MP4")
    return {_composed(sub.name): _one_object(sub, paths) for sub, paths in nested.items()}


def find_videos(source: Path) -> dict[str, Path]:
    """A video, or those in a folder, by label. Beside photos, videos are strays like any other."""
    if not source.is_dir():
        return {_composed(source.stem): source} if is_video(source) else {}
    photos, subfolders = _contents(source)
    if photos or any(_contents(sub)[0] for sub in subfolders):
        return {}
    videos: dict[str, Path] = {}
    for path in _contents(source, VIDEO_SUFFIX)[0]:
        if (other := videos.setdefault(_composed(path.stem), path)) != path:
            raise ValueError(f"{other} and {path.name} name one object; keep one video of each")
    return videos


def files_under(folder: Path) -> list[Path]:
    """The images and videos in a folder and below it, in natural order."""
    photos, subfolders = _contents(folder)
    files = photos + _contents(folder, VIDEO_SUFFIX)[0]
    files += [path for sub in subfolders if not sub.is_symlink() for path in files_under(sub)]
    return sorted(files, key=lambda path: natural(str(path)))


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts obj2 before obj10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def _composed(name: str) -> str:
    """macOS may store an accent apart from its letter, which a typed label would not match."""
    return unicodedata.normalize("NFC", name)


def _contents(
    folder: Path, suffix: re.Pattern[str] = IMAGE_SUFFIX
) -> tuple[list[Path], list[Path]]:
    """The files of one kind and the subfolders, without what operating systems leave behind."""
    files, subfolders = [], []
    for path in sorted(folder.iterdir(), key=str):
        if path.name.startswith(".") or path.name in _SYSTEM_FOLDERS:
            continue
        if path.is_dir():
            subfolders.append(path)
        elif suffix.fullmatch(path.suffix):
            files.append(path)
    return files, subfolders


def _labelled_by_name(files: list[Path]) -> dict[str, list[Photo]]:
    groups = _by_prefix(files)
    if len(groups) == 1:
        ((prefix, photos),) = groups.items()
        return {"" if _NOT_A_LABEL.fullmatch(prefix) else prefix: photos}
    if "" in groups:
        raise ValueError(
            f"{groups[''][0].path} has no label in its name, but other photos there do; "
            f"name it like bracket_125.png, {_USE_A_TABLE}"
        )
    return groups


def _one_object(folder: Path, files: list[Path]) -> list[Photo]:
    photos, *others = _by_prefix(files).values()
    if others:
        raise ValueError(
            f"{folder} should hold one object, but {photos[0].path.name} and "
            f"{others[0][0].path.name} are named like two; pass that folder itself, "
            f"start the names alike, {_USE_A_TABLE}"
        )
    return photos


def _by_prefix(files: list[Path]) -> dict[str, list[Photo]]:
    groups: dict[str, list[Photo]] = defaultdict(list)
    for path in files:
        photo = _parse(path)
        groups[photo.prefix].append(photo)
    for photos in groups.values():
        _check_hyphens(photos)
    _check_copies(files)
    _check_number_is_last(groups)
    return dict(groups)


def _parse(path: Path) -> Photo:
    name = _NAME.fullmatch(_composed(path.stem).strip().replace("\N{MINUS SIGN}", "-"))
    if not name:
        raise ValueError(
            f"{path} does not end in an angle or a frame number; name it like bracket_125.png, "
            f"move it out of the folder, {_USE_A_TABLE}"
        )
    marked = name["sign"] or name["unit"]
    if name["fraction"] and name["prefix"] and not (name["separator"] or marked):
        raise ValueError(
            f"{path} does not show where the label ends and the number begins; "
            f"put an underscore between them, {_USE_A_TABLE}"
        )
    number = float(name["sign"] + name["digits"].replace(",", "."))
    return Photo(path, name["prefix"], name["separator"], number, bool(marked or name["fraction"]))


def _check_hyphens(photos: list[Photo]) -> None:
    """Beside gauge45 or gauge+45, the hyphen in gauge-45 may well be a minus sign."""
    examples = {photo.separator: photo.path for photo in photos}
    if "-" in examples and "" in examples:
        raise ValueError(
            f"the hyphen in {examples['-']} could be a separator or a minus sign, since "
            f"{examples[''].name} has no separator; put an underscore before each number, "
            "as in gauge_-45.png"
        )


def _check_copies(files: list[Path]) -> None:
    """Windows numbers a renamed batch "bolt (2)", but also calls a stray copy "bolt_30 (2)"."""
    bracketed = [path for path in files if path.stem.endswith(")")]
    if 0 < len(bracketed) < len(files):
        raise ValueError(
            f"{bracketed[0]} looks like a copy of another photo; remove or rename it, "
            f"{_USE_A_TABLE}"
        )


def _check_number_is_last(groups: dict[str, list[Photo]]) -> None:
    """In part_030_cam1.png the ending is a camera or a time, and each angle passes for a label."""
    if len(groups) < _MANY_LABELS or len({re.sub(r"[-+.,0-9]+", "", name) for name in groups}) > 1:
        return
    photos = [photo for own in groups.values() for photo in own]
    # One photo of each of many parts is named like part7_0.png.
    if any(p.in_degrees for p in photos) or all(p.separator and not p.number for p in photos):
        return
    if all(np.ptp([photo.number for photo in own]) < _FEW_CAMERAS for own in groups.values()):
        raise ValueError(
            f"{photos[0].path} and {photos[-1].path.name} hold more than one number, and the last "
            f"does not seem to be the angle; end each name in its angle, {_USE_A_TABLE}"
        )
