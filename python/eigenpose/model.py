"""A trained model: the bytes of its file, and the core that has read them."""

from __future__ import annotations

import operator
import os
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Result
from .batch import Batch, decoded
from .data.frames import readable
from .data.images import ImageLike
from .data.saving import write_atomically
from .schema.records import Label, ObjectModel
from .schema.sections import from_bytes, to_bytes

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .expected import Expected
    from .explanation import Explanation
    from .summary import Summary


class Model(_core.Engine):
    """Objects that were learned by `train`. A model never changes, and threads may share it."""

    def __init__(self, file: bytes) -> None:
        """Read the contents of a model file."""
        super().__init__(file)
        self._file = file
        self._contents = from_bytes(file)
        self._labels = tuple(own.label for own in self._contents.objects)
        self._indices = {label: index for index, label in enumerate(self._labels)}
        self._bgr = self._contents.eigenspace.color == "bgr"

    @property
    def labels(self) -> list[Label]:
        """The objects, in the order that `index` counts them."""
        return list(self._labels)

    def period(self, label: Label) -> float:
        """360, or 360 / k for an object that looks the same k times in a turn."""
        return self._object(label).period

    def summary(self) -> Summary:
        """What training found out. It prints as a table."""
        from .summary import summarize

        return summarize(self._contents, len(self._file))

    def predict_batch(
        self, frames: NDArray[Any] | Iterable[ImageLike], *, threads: int = 1
    ) -> Batch:
        """Answer a stack of frames, or any sequence of them, without holding the GIL."""
        if operator.index(threads) < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        if isinstance(frames, np.ndarray) and frames.ndim == 3 and 0 < frames.shape[2] <= 4:
            raise ValueError(f"frames has the shape {frames.shape} of one image; use predict")
        if isinstance(frames, np.ndarray | list):
            records = self._answer_batch(frames, threads, 0)
            if records is not None:
                return Batch(records, self._labels)
        if isinstance(frames, str | os.PathLike) or not isinstance(frames, Iterable):
            raise TypeError("frames must be a sequence of images; use predict for one image")
        parts: list[NDArray[np.void]] = []
        answered = 0
        # The empty chunk gives even an empty batch its fields.
        for chunk in chain([[]], decoded(frames, threads, self._bgr)):
            records = self._answer_batch(chunk, threads, answered)
            assert records is not None
            parts.append(records)
            answered += len(chunk)
        return Batch(np.concatenate(parts), self._labels)

    def candidates(self, frame: ImageLike, n: int = 3) -> list[Result]:
        """The `n` best distinct explanations of a frame, best first; none for a blank frame.

        Each keeps its label and angle, even if it fits too badly and its status is "unknown".
        """
        if operator.index(n) < 1:
            raise ValueError(f"n must be at least 1, not {n}")
        return self._candidates(readable(frame, bgr=self._bgr), n)

    def find(
        self,
        frame: ImageLike,
        *,
        scale: float | tuple[float, float] = (0.7, 1.4),
        label: Label | None = None,
        region: tuple[float, float, float, float] | None = None,
        count: int | None = None,
    ) -> list[Result]:
        """Every known object in a whole frame, best first, without holding the GIL.

        `scale` is the objects' size against the training photos': a range, or one number. `region`
        is where to look, as (left, top, right, bottom) in pixels. `count` is the most to return.
        """
        scales = np.asarray(scale, float)
        if scales.shape not in ((), (2,)):
            raise ValueError(f"scale must be a number or (least, most), not {scale!r}")
        if region is not None and np.shape(region) != (4,):
            raise ValueError(f"region must be (left, top, right, bottom), not {region!r}")
        if count is not None and operator.index(count) < 1:
            raise ValueError(f"count must be at least 1, not {count}")
        index = -1 if label is None else self._index(label)
        pixels = readable(frame, bgr=self._bgr)
        return self._find(pixels, scales.flat[0], scales.flat[-1], index, region, count)

    def explain(self, frame: ImageLike) -> Explanation:
        """Why a frame gets its answer. It prints as words, and `.save("why.png")` shows it."""
        from .explanation import Explanation

        return Explanation(self, readable(frame, bgr=self._bgr))

    def track(self) -> _core.Tracker:
        """Return a tracker, whose `update(frame, seconds)` also gives `turned` and `speed`."""
        return _core.Tracker(self, lambda frame: readable(frame, bgr=self._bgr))

    def project(self, frame: ImageLike) -> NDArray[np.float32]:
        """The frame's point in the eigenspace."""
        return self._project(readable(frame, bgr=self._bgr))

    def add(
        self,
        images: Iterable[ImageLike],
        angles: ArrayLike,
        label: Label,
        *,
        period: float | None = None,
        groups: Iterable[Hashable] | None = None,
        mask: ImageLike | None = None,
    ) -> Model:
        """Return a model that also knows a new object. The others stay exactly as they are.

        The options are those of `train`; `mask` is only for outlining a flat part.
        """
        from .data.labelled import check_spellings, checked_label
        from .training.pipeline import extend
        from .training.prepare.photos import group

        if checked_label(label) in self._indices:
            raise ValueError(
                f"the model has {label!r} already; remove it first, or use another label"
            )
        (series,) = group(images, angles, None, groups, period)
        series = replace(series, label=checked_label(label))
        for other in self._labels:
            check_spellings([other, series.label])
        model = Model(to_bytes(extend(self._contents, series, mask)))
        model.summary().warn([series.label])
        return model

    def remove(self, label: Label) -> Model:
        """Return a model without one object."""
        gone = self._object(label)
        if len(self._labels) == 1:
            raise ValueError(f"{label!r} is the model's only object, and a model cannot be empty")
        kept = tuple(own.forgetting(label) for own in self._contents.objects if own is not gone)
        return Model(to_bytes(replace(self._contents, objects=kept)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model. If that fails or is interrupted, an existing file is left as it was."""
        write_atomically(path, self._file)

    def _predict(self, frame: ImageLike, label: Label | None = None) -> Result:
        """The general case of `predict`, which the core calls."""
        index = -1 if label is None else self._index(label)
        return self._answer(readable(frame, bgr=self._bgr), index)

    def _expected(self, result: Result, size: tuple[int, int] | None = None) -> Expected:
        from .expected import expected

        return expected(self, self._contents, result, size)

    def _object(self, label: Label) -> ObjectModel:
        return self._contents.objects[self._index(label)]

    def _index(self, label: Label) -> int:
        index = self._indices.get(label)
        if index is None:
            known = ", ".join(map(repr, self._labels[:10])) + ", ..." * (len(self._labels) > 10)
            raise ValueError(f"the model has no object {label!r}; it has {known}")
        return index

    def __reduce__(self) -> tuple[type[Model], tuple[bytes]]:
        return type(self), (self._file,)

    def __repr__(self) -> str:
        # A debugger may ask one whose file was refused, and whose core was never made.
        return f"<eigenpose.Model of {len(vars(self).get('_indices', ()))} objects>"


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model. Raises ValueError if the file is damaged, or is from a newer eigenpose."""
    with Path(path).open("rb") as file:
        try:
            # The header comes first, so that a huge file of another kind is refused unread.
            _core.check_header(file.read(64), os.fstat(file.fileno()).st_size)
            file.seek(0)
            return Model(file.read())
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from None
