"""The results for many frames, and the decoding of the frames that are not arrays yet."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from ._core import REASONS, Result
from .data.frames import naming, readable
from .data.images import ImageLike
from .schema.records import Label

# In the order of Result's arguments.
FIELDS = (
    *("label", "angle", "sigma", "status", "distance", "reason"),
    *("x", "y", "scale", "roll", "tilt"),
)
_STATUSES = ("ok", "ambiguous", "unknown")
_DECODED_AT_ONCE = 16  # frames, or two for each thread: a long list is never in memory at once
_MOST_DECODERS = 64  # threads


class _Numbers:
    """A field that the core's records hold as it is."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, batch: Batch | None, _: type) -> NDArray[Any]:
        return self if batch is None else batch._records[self._name]  # type: ignore[return-value]


def _spelled(codes: NDArray[np.integer], words: Sequence[str]) -> NDArray[np.str_]:
    spelled: NDArray[np.str_] = np.array(words)[codes]
    return spelled


class Batch:
    """The results for many frames: an array for each field of `Result`, and a sequence of them.

    `index` is into `model.labels`, or -1. `pandas.DataFrame(batch.to_dict())` makes a table.
    """

    index, angle, sigma, distance = _Numbers(), _Numbers(), _Numbers(), _Numbers()
    x, y, scale, roll, tilt = _Numbers(), _Numbers(), _Numbers(), _Numbers(), _Numbers()
    turned, speed = _Numbers(), _Numbers()

    def __init__(self, records: NDArray[np.void], labels: tuple[Label, ...]) -> None:
        self._records = records
        self._labels = labels

    @cached_property
    def label(self) -> NDArray[np.object_]:
        return np.asarray(np.array([*self._labels, None], dtype=object)[self.index])

    @cached_property
    def status(self) -> NDArray[np.str_]:
        return _spelled(self._records["status"], _STATUSES)

    @cached_property
    def reason(self) -> NDArray[np.str_]:
        return _spelled(self._records["reason"], REASONS)

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """Every array by its name, but for the two that only a tracker measures."""
        return {name: getattr(self, name) for name in FIELDS}

    @overload
    def __getitem__(self, rows: slice | list[int] | NDArray[Any]) -> Batch: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, rows: SupportsIndex) -> Result: ...
    def __getitem__(self, rows: Any) -> Result | Batch:
        """One frame's result, or the batch that a slice or a mask selects."""
        if isinstance(rows, str):
            raise TypeError(f"a batch is indexed by frame; its fields are like batch.{rows}")
        chosen = self._records[rows]
        if chosen.ndim:
            return Batch(chosen, self._labels)
        return next(iter(Batch(np.atleast_1d(chosen), self._labels)))

    def __iter__(self) -> Iterator[Result]:
        return map(Result, *(column.tolist() for column in self.to_dict().values()), strict=True)

    def __len__(self) -> int:
        return len(self._records)

    def __repr__(self) -> str:
        return f"<eigenpose.Batch of {len(self)} frames>"


def decoded(frames: Iterable[ImageLike], threads: int, bgr: bool) -> Iterator[list[NDArray[Any]]]:
    """The frames as arrays, a few at a time. Files are decoded on `threads` threads."""
    from concurrent.futures import ThreadPoolExecutor  # slow to import

    def array_of(number: int, frame: ImageLike) -> NDArray[Any]:
        with naming(f"frame {number}"):
            pixels = readable(frame, bgr=bgr)
        # Whatever makes its frames on demand may refill one buffer, as cameras do.
        return pixels if stored or isinstance(frame, str | os.PathLike) else pixels.copy()

    stored, threads = isinstance(frames, list | tuple), min(threads, _MOST_DECODERS)
    with ThreadPoolExecutor(threads) as pool:
        started = (
            pool.submit(array_of, number, frame)
            if threads > 1 and isinstance(frame, str | os.PathLike)
            else array_of(number, frame)
            for number, frame in enumerate(frames)
        )
        while chunk := list(islice(started, max(_DECODED_AT_ONCE, 2 * threads))):
            yield [each if isinstance(each, np.ndarray) else each.result() for each in chunk]
