"""Views at known angles from a video of an object that turns steadily."""

import math
from pathlib import Path

import numpy as np

from .frames import Reduced, naming
from .loop import THUMBNAIL, find_turn
from .video import Scaler, decode
from .views import View

_SIDE, _LEAST_SIDE = 512, 256  # pixels on a kept frame's longer side
_VIEWS = 144  # of one turn; more add time and no accuracy
_FEWEST_VIEWS = 72  # that are kept when memory is short, before the frames shrink
_KEPT_BYTES = 300e6  # for the frames of all the videos that are read together
_NEW_PICTURE = 0.02  # a change, as a share of the picture's contrast, that noise does not reach


def read_turn(path: Path, turns: float | None, progress: bool, videos: int) -> list[View]:
    """One turn's frames, evenly spread. The first frame is at 0, and angles rise from there.

    `videos` is how many share the memory.
    """
    budget = _KEPT_BYTES / videos
    times, thumbnails, kept = _watch(path, progress, budget / _FEWEST_VIEWS)
    views = int(np.clip(budget / math.prod(kept[0].shape), _FEWEST_VIEWS, _VIEWS))
    with naming(str(path)):
        turn = find_turn(np.array(times), np.stack(thumbnails), turns)
    numbers = np.array(list(kept))
    seconds = np.array(times)[numbers]
    angles = 360 * ((seconds - turn.zero) / turn.duration % 1)
    steady = (seconds >= turn.start) & (seconds <= turn.end) & (numbers > 0)
    first_turn = steady & (seconds < turn.start + turn.duration)
    # Each slot of the turn takes the first frame that lands in it.
    slots = round(views * max(1.0, turn.duration / (turn.end - turn.start)))
    chosen = {0: 0}
    for row in np.flatnonzero(first_turn).tolist():
        chosen.setdefault(round(angles[row] / 360 * slots) % slots, row)
    # A quick turn leaves room for frames of the next, which average out the compression's noise.
    rows = [*chosen.values(), *np.flatnonzero(steady & ~first_turn).tolist()][:views]
    angles[0] = 0
    return [View(float(angles[row]), kept[int(numbers[row])]) for row in rows]


def _watch(
    path: Path, progress: bool, frame_bytes: float
) -> tuple[list[float], list[Reduced], dict[int, Reduced]]:
    """Every frame's time and thumbnail, and some frames by their number, in one pass.

    The length of a turn is unknown until the end. But a turn that is still under way after n
    pictures has at least n, so from then on one in n / _VIEWS is enough, and the frames that are
    kept grow only as the logarithm of the video's length.
    """
    small, large = Scaler(), Scaler()
    times: list[float] = []
    thumbnails: list[Reduced] = []
    kept: dict[int, Reduced] = {}
    pictures, due, latest = 0, 0.0, np.zeros(1, np.float32)
    for seconds, frame in decode(path, progress=progress):
        thumbnail = small.picture(frame, THUMBNAIL)
        if thumbnails and thumbnail.full_size != thumbnails[0].full_size:
            raise ValueError(f"{path} changes its size at {seconds:.2f} s; film it in one take")
        levels = np.asarray(thumbnail, np.float32)
        if not kept or np.std(levels - latest) > _NEW_PICTURE * np.std(levels):
            pictures, latest = pictures + 1, levels
            if pictures >= due:
                aspect = max(thumbnail.full_size) / min(thumbnail.full_size)
                side = min(_SIDE, max(_LEAST_SIDE, math.isqrt(int(frame_bytes / 3 * aspect))))
                kept[len(times)] = large.picture(frame, side)
                due = max(due, pictures - 1) + pictures / _VIEWS
        times.append(seconds)
        thumbnails.append(thumbnail)
    return times, thumbnails, kept
