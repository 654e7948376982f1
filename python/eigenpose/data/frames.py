"""Whatever a caller passes as an image, as an array that the core reads."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .images import ImageLike, as_array

_READ_AS_THEY_ARE = tuple(map(np.dtype, (np.uint8, np.uint16, np.float32, np.float64)))


def readable(image: ImageLike, *, bgr: bool) -> NDArray[Any]:
    """Decode a file or a Pillow image, and convert unusual types of number."""
    pixels = as_array(image, bgr=bgr)
    if pixels.dtype in _READ_AS_THEY_ARE:
        return pixels
    if pixels.dtype.kind not in "buif":
        raise TypeError(f"an image's pixels must be real numbers, not {pixels.dtype}")
    return pixels.astype(np.float32)


def name_of(image: ImageLike, row: int) -> str:
    """What messages call one of the caller's images."""
    return os.fspath(image) if isinstance(image, str | os.PathLike) else f"images[{row}]"


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Make errors about one image among many say which. The decoder's do already."""
    try:
        yield
    except (TypeError, ValueError) as error:
        if str(error).startswith(name):
            raise
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{name}: {error}") from None
