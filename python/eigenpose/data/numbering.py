"""Decides whether the numbers in file names are degrees or frames, and turns them into degrees."""

import warnings
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray

from .filenames import Photo
from .images import read_image
from .views import View

# Frames are often thinned to every second, third or fourth, so closer numbers prove nothing.
_DEGREES_APART = 5
_DEGREES_SPANNED = 180
# A repeated view differs by noise alone; the last view of an open loop differs by a whole step.
# Featureless objects blur that line: the lowest ratio among 75 open loops of COIL is 0.36.
_REPEAT_RATIO = 0.3
# Up to one photo in so many may be a stray, if it lies so many usual gaps beyond the others.
_PHOTOS_A_STRAY, _STRAY_GAP = 8, 6
_THUMBNAIL = (16, 16)
_CALLER = 4  # the stack level of whoever called read_dataset


def to_degrees(objects: dict[str, list[Photo]], step: float | None) -> dict[str, list[View]]:
    """Each object's photos with their angles. Raises ValueError where the numbers are in doubt."""
    objects = {label: sorted(photos, key=lambda p: p.number) for label, photos in objects.items()}
    if step is None:
        # The bulk of the series decides, so that one stray file cannot change what the rest mean.
        _require_degrees([bulk for bulk in map(_bulk, objects.values()) if not _marked(bulk)])
    views = {}
    for label, photos in objects.items():
        origin, scale = 0.0, 1.0
        if step is not None and not (step == 1 and _marked(photos)):
            scale = float(step)
            _require_frames(photos, scale)
            _check_loop(photos, scale)
            origin = _origin(photos, scale)
        # Adding zero turns -0.0 into 0.0.
        views[label] = [View((p.number - origin) * scale + 0.0, p.path) for p in photos]
    return views


def _marked(photos: list[Photo]) -> Photo | None:
    """A photo whose name can only mean degrees, if there is one."""
    return next((photo for photo in photos if photo.in_degrees), None)


def _bulk(photos: list[Photo]) -> list[Photo]:
    """The photos without the odd one that is marked unlike the rest, or lies far beyond them."""
    spare = len(photos) // _PHOTOS_A_STRAY
    plain = [photo for photo in photos if not photo.in_degrees]
    if len(photos) - len(plain) <= min(spare, 1):
        photos = plain
    far = _STRAY_GAP * median(_gaps(photos) or [0])
    breaks = [i for i in range(1, len(photos)) if photos[i].number - photos[i - 1].number > far]
    first = max((i for i in breaks if i <= spare), default=0)
    return photos[first : min((i for i in breaks if i >= len(photos) - spare), default=None)]


def _span(photos: list[Photo]) -> float:
    return photos[-1].number - photos[0].number


def _gaps(photos: list[Photo]) -> list[float]:
    return [b.number - a.number for a, b in pairwise(photos) if b.number > a.number]


def _could_be_degrees(photos: list[Photo]) -> bool:
    """Whether the numbers stay within a turn, and are either far apart or go all the way round."""
    spacing = median(_gaps(photos) or [360])
    whole_turn = _span(photos) + 2 * spacing >= 360
    return photos[-1].number <= 360 and (spacing >= _DEGREES_APART or whole_turn)


def _require_degrees(objects: list[list[Photo]]) -> None:
    # The span is taken over all objects, so that one with a few photos follows the others.
    numbers = [photo.number for photos in objects for photo in photos]
    narrow = bool(numbers) and max(numbers) - min(numbers) < _DEGREES_SPANNED
    for photos in objects:
        if narrow or not _could_be_degrees(photos):
            raise ValueError(
                f"{photos[0].path} to {photos[-1].path.name} could be numbered by frame, not in "
                "degrees. Pass the turn from one frame number to the next as --step DEG (step= in "
                f"Python){_suggestion(photos)}. If the numbers are degrees, pass --step 1. "
                "If they are neither, pass a CSV of file, angle and label"
            )


def _suggestion(photos: list[Photo]) -> str:
    if not _span(photos):
        return ""
    if _closes_loop(photos):
        return f": the last photo repeats the first, so one turn is --step {360 / _span(photos):g}"
    return f": one full turn would be --step {360 / (_span(photos) + min(_gaps(photos))):g}"


def _require_frames(photos: list[Photo], step: float) -> None:
    if marked := _marked(photos):
        raise ValueError(f"{marked.path} is named in degrees already; leave out --step (step=)")
    turn, bulk = _span(photos) * abs(step), _bulk(photos)
    if turn > 360 + abs(step) and len(bulk) < len(photos):
        stray = photos[0] if photos[-1] is bulk[-1] else photos[-1]
        raise ValueError(
            f"{stray.path} lies far from the series {bulk[0].path.name} to {bulk[-1].path.name}, "
            "and beyond one turn; move it out of the folder, or pass a CSV of file, angle and label"
        )
    # Thinned frames look like degrees too, but with the right step they make only one turn.
    if _could_be_degrees(photos) and _span(photos) >= _DEGREES_SPANNED and turn > 360 + abs(step):
        raise ValueError(
            f"{photos[0].path} to {photos[-1].path.name} seem to be named in degrees already: "
            f"a step of {step:g} would make {turn / 360:.1f} turns. Leave out --step (step=), "
            "or pass a CSV of file, angle and label"
        )
    for before, after in pairwise(photos):
        if (after.number - before.number) * abs(step) > 360:
            raise ValueError(
                f"the numbers jump by more than a turn from {before.path} to {after.path.name}; "
                "check --step (step=), number the photos in the order they were taken, "
                "or pass a CSV of file, angle and label"
            )


def _origin(photos: list[Photo], step: float) -> float:
    """The frame number that stands for 0 degrees.

    It is 0 wherever that makes sense, so that any subset of the frames keeps its angles. Numbers
    that start late and overrun one turn are a camera's counter, and start from the first photo.
    """
    first = photos[0]
    # Half a step of slack allows for a rounded step, such as 5.143 for 70 frames.
    if first.number <= 1 or (photos[-1].number - 0.5) * abs(step) <= 360:
        return 0.0
    if 1 in _gaps(photos):
        return first.number
    warnings.warn(
        f"{first.path} is one of a selection of frames, so where the turn began is unknown; it is "
        f"read as {first.number * step % 360:g} degrees. Other such selections agree with that, "
        "but the complete series starts at 0. To be sure, pass a CSV of file, angle and label",
        stacklevel=_CALLER,
    )
    return 0.0


def _check_loop(photos: list[Photo], step: float) -> None:
    turn = _span(photos) * abs(step)
    whole_turns = abs(turn - 360 * round(turn / 360)) <= abs(step) / 2
    if not whole_turns and _closes_loop(photos):
        warnings.warn(
            f"{photos[-1].path} repeats {photos[0].path.name}, but a step of {step:g} puts them "
            f"{turn:g} degrees apart. Unless the object is symmetric, one turn is "
            f"--step {360 / _span(photos):g} (step= in Python)",
            stacklevel=_CALLER,
        )


def _closes_loop(photos: list[Photo]) -> bool:
    """Whether the last photo is far more like the first than either is like its neighbour."""
    if len(photos) < 4:
        return False
    try:
        first, second, penultimate, last = (_thumbnail(photos[i].path) for i in (0, 1, -2, -1))
    except OSError, ValueError:
        return False  # whoever reads the pixels reports the file, and may go on without it
    one_step = min(np.std(second - first), np.std(last - penultimate))
    return bool(np.std(last - first) < _REPEAT_RATIO * one_step)


def _thumbnail(path: Path) -> NDArray[np.float32]:
    """Grey and coarse, which averages sensor noise away."""
    from PIL import Image

    small = Image.fromarray(read_image(path)).convert("F").resize(_THUMBNAIL, Image.Resampling.BOX)
    return np.asarray(small)
