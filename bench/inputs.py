"""Frames of other sizes, depths and layouts, beside the time to read their bytes once."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import eigenpose

from . import data
from .tables import print_table
from .timing import each, race

Image = NDArray[Any]

SIZES = (32, 32), (128, 128), (127, 129), (640, 480), (800, 600), (1920, 1080)
KINDS: dict[str, Callable[[Image], Image]] = {
    "grey": lambda grey: grey,
    "RGB": lambda grey: np.dstack([grey] * 3),
    "RGBA": lambda grey: np.dstack([grey] * 4),
    "16-bit": lambda grey: grey.astype(np.uint16) * 257,
    "float": lambda grey: grey.astype(np.float32),
    "cropped": lambda grey: np.pad(grey, 7)[7:-7, 7:-7],
    "mirrored": lambda grey: grey[:, ::-1].copy()[:, ::-1],
    "Fortran": np.asfortranarray,
}
_STREAM = 12 << 20  # bytes of frames in a round, so that they do not stay in the fastest caches


def main() -> None:
    split = data.rendered(5, tests=24)
    rows = []
    for size in SIZES:
        train = [cv2.resize(image, size) for image in split.train.images]
        model = eigenpose.train(train, split.train.angles, split.train.labels)
        cells = []
        for kind in KINDS.values():
            each_bytes = kind(cv2.resize(split.test.images[0], size)).nbytes
            sources = split.test.images[: max(4, _STREAM // each_bytes)]
            frames = [kind(cv2.resize(image, size)) for image in sources]
            words = [np.frombuffer(frame.tobytes(), np.uint8) for frame in frames]
            times = race(
                {"ours": each(model.predict, frames), "read": each(np.maximum.reduce, words)},
                len(frames),
            )
            # For small frames, NumPy's call takes longer than the reading.
            against = f" ({times['ours'] / times['read']:.1f}x)" if each_bytes > 200_000 else ""
            cells.append(f"{times['ours']:.1f}{against}")
        rows.append(["{}x{}".format(*size), *cells])
    print_table(
        "us a frame, 5 objects (and times NumPy's max over the same bytes)", ["", *KINDS], rows
    )
