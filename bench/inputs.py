"""Frames of other sizes, depths and layouts, beside the time to read their bytes once."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import eigenpose

from . import data
from .settings import sized
from .tables import publish
from .timing import each, race

type Image = NDArray[Any]

SIZES = (128, 128), (127, 129), (640, 480), (1920, 1080)
KINDS: dict[str, Callable[[Image], Image]] = {
    "grey": lambda grey: grey,
    "RGB": lambda grey: np.dstack([grey] * 3),
    "16-bit": lambda grey: grey.astype(np.uint16) * 257,
    "float": lambda grey: grey.astype(np.float32),
}
_STREAM = 12 << 20  # bytes of frames in a round, so that they do not stay in the fastest caches


def main() -> None:
    split = data.rendered(sized(3, 1), tests=sized(40, 4))
    rows = []
    for size in SIZES[: sized(4, 1)]:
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
    publish("inputs", ["µs", *KINDS], rows)
