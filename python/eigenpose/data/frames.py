"""Whatever a caller passes as an image, as an array that the core reads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .images import ImageLike, is_pillow, pillow_layers, read_alpha, read_image

_READ_AS_THEY_ARE = tuple(np.dtype(kind) for kind in ("u1", "u2", "f4", "f8"))


class Reduced:
    """A grey or RGB image, shrunk as it was decoded. A model learns it as if at its full size.

    `np.asarray` gives its pixels. It is no array itself, or the core would read it in the order of
    the caller's own arrays, which may be BGR.
    """

    def __init__(self, pixels: NDArray[Any], full_size: tuple[int, int]) -> None:
        self._pixels = pixels
        self.shape = pixels.shape
        self.full_size = full_size  # the width and height before shrinking

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self._pixels.astype(dtype or self._pixels.dtype, copy=bool(copy))

    def __repr__(self) -> str:
        return "<eigenpose frame of {}x{} pixels>".format(*self.full_size)


def full_size(image: ImageLike, pixels: NDArray[Any]) -> tuple[int, int]:
    """The (width, height) that the camera gave, for an image that `readable` made `pixels` of."""
    return image.full_size if isinstance(image, Reduced) else (pixels.shape[1], pixels.shape[0])


def as_array(image: ImageLike, *, bgr: bool = False) -> NDArray[Any]:
    """Return an array or a tensor with no copy, and a Pillow image or a file as `read_image` would.

    With `bgr`, colour that eigenpose decoded is reversed to match the caller's own arrays.
    """
    pixels: NDArray[Any]
    if isinstance(image, Reduced):
        pixels = np.asarray(image)
    elif isinstance(image, np.ndarray):
        return image
    elif isinstance(image, str | os.PathLike):
        pixels = read_image(image)
    elif is_pillow(image):
        pixels = pillow_layers(image).flattened()
    else:
        return _shared(image)
    return np.ascontiguousarray(pixels[..., ::-1]) if bgr and pixels.ndim == 3 else pixels


def _shared(tensor: Any) -> NDArray[Any]:
    given = "None" if tensor is None else type(tensor).__name__
    try:
        if hasattr(tensor, "__array__"):
            return np.asarray(tensor)
        if hasattr(tensor, "__dlpack__"):
            return np.from_dlpack(tensor)
    except (BufferError, RuntimeError, TypeError) as error:
        raise TypeError(f"the {given} cannot be read as an array on the CPU: {error}") from error
    raise TypeError(
        f"an image must be a tensor, a NumPy array, a Pillow image or a file path, not {given}"
    )


def readable(image: ImageLike, *, bgr: bool) -> NDArray[Any]:
    """Decode a file or a Pillow image, and convert unusual types of number."""
    pixels = as_array(image, bgr=bgr)
    if pixels.dtype in _READ_AS_THEY_ARE:
        return pixels
    if pixels.dtype.kind not in "buif":
        raise TypeError(f"an image's pixels must be real numbers, not {pixels.dtype}")
    return pixels.astype(np.float32)


def opacity(image: ImageLike) -> NDArray[np.float32] | None:
    """An image's alpha, from 0 to 1, or None if it has none or it is the same everywhere."""
    if isinstance(image, str | os.PathLike) or is_pillow(image):
        alpha = read_alpha(image)
    else:
        pixels = as_array(image)
        alpha = pixels[..., -1] if pixels.shape[2:] in ((2,), (4,)) else None
        # YUYV has two channels too, but its chroma never falls to 0 as a clear backdrop does.
        if pixels.shape[2:] == (2,) and pixels[..., 1].all():
            return None
    if alpha is None or not alpha.size or alpha.min() == alpha.max():
        return None
    return np.asarray(alpha / np.float32(alpha.max()), np.float32)


def snapshot(image: ImageLike) -> ImageLike:
    """An image as it is now, whatever its source does to the pixels later."""
    if is_pillow(image):
        from PIL.Image import fromarray

        colour, alpha = pillow_layers(image)
        plain = alpha is None or colour.dtype != np.uint8
        return fromarray(as_array(image) if plain else np.dstack([colour, np.asarray(alpha)]))
    if isinstance(image, str | os.PathLike | Reduced):
        return image
    return (image if isinstance(image, np.ndarray) else _shared(image)).copy()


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
