"""Image files and Pillow images as arrays.

Decoders are imported inside the functions, so a program that predicts on arrays needs NumPy alone.
"""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeGuard

import numpy as np
from numpy.typing import NDArray

from ..schema.limits import MAX_PIXELS
from .deep import deep_samples

if TYPE_CHECKING:
    from PIL.Image import Image


class _HasArray(Protocol):
    def __array__(self) -> NDArray[Any]: ...


class _HasDLPack(Protocol):
    def __dlpack__(self) -> Any: ...


type ImageLike = NDArray[Any] | _HasArray | _HasDLPack | Image | str | os.PathLike[str]

_SUBFILE_TAG, _PHOTOMETRIC_TAG, _ORIENTATION_TAG = 254, 262, 274
# For each EXIF orientation: whether to swap rows and columns, and then the step along each.
_UPRIGHT = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}
# The further pictures in a phone's JPEG or HEIC are previews, depth and gain maps.
_PAGED = ("TIFF", "GIF", "PNG", "WEBP", "AVIF")
# Decoders do not agree on how to report a damaged file.
_DECODE_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error)


class Layers(NamedTuple):
    """An upright picture: (H, W) grey or (H, W, 3) RGB, and its (H, W) alpha if it has one."""

    colour: NDArray[Any]
    alpha: NDArray[Any] | None

    def flattened(self) -> NDArray[Any]:
        """The picture on black, or on white if it is itself black and would vanish."""
        if self.alpha is None:
            return np.ascontiguousarray(self.colour)
        white = np.iinfo(self.alpha.dtype).max
        alpha = self.alpha if self.colour.ndim == 2 else self.alpha[..., None]
        shown = self.colour * (alpha / np.float32(white))
        if not shown.any():
            shown += white - alpha
        whole = self.colour.dtype.kind == "u"
        return np.ascontiguousarray(np.rint(shown) if whole else shown, self.colour.dtype)


def read_image(path: str | os.PathLike[str]) -> NDArray[Any]:
    """Read an image file, upright, as (H, W) grey or (H, W, 3) RGB.

    The array is uint8, or uint16 or float32 for deeper files. Transparent pixels are composited on
    black, or on white if all the others are black. Raises OSError if the file cannot be opened,
    and ValueError if it is damaged, not an image, more than one, or too large.
    """
    with _opened(path) as image:
        return _file_layers(image, path).flattened()


def read_alpha(source: Image | str | os.PathLike[str]) -> NDArray[Any] | None:
    """The upright alpha channel, or None. The header tells which, so None costs no decoding."""
    if not isinstance(source, str | os.PathLike):
        return pillow_layers(source).alpha if source.has_transparency_data else None
    with _opened(source) as image:
        return _file_layers(image, source).alpha if image.has_transparency_data else None


def is_pillow(image: object) -> TypeGuard[Image]:
    # Nobody can hold a Pillow image unless Pillow has been imported.
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(image, pillow.Image)


def pillow_layers(image: Image) -> Layers:
    """The page that a Pillow image is at, as `read_image` would see it."""
    name = getattr(image, "filename", "") or "the Pillow image"
    _check_size(image, name)
    with _decoding(name):
        return _layers(image)


@cache
def _register_heic() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener()


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Image]:
    import PIL.Image

    _register_heic()
    name = os.fspath(path)
    # Opening the file here keeps the file system's OSError apart from the decoders'.
    with Path(path).open("rb") as file:
        try:
            image = PIL.Image.open(file)
        except PIL.Image.DecompressionBombError:
            raise _too_large(name, 2 * (PIL.Image.MAX_IMAGE_PIXELS or 0)) from None
        except PIL.Image.DecompressionBombWarning:  # where the program made warnings errors
            raise _too_large(name, PIL.Image.MAX_IMAGE_PIXELS or 0) from None
        except _DECODE_ERRORS as error:
            raise ValueError(
                f"{name} is damaged, or not an image that Pillow can read; "
                "save it again as PNG, JPEG or TIFF"
            ) from error
        _check_size(image, name)
        yield image


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        yield
    except _DECODE_ERRORS as error:
        raise ValueError(f"{name} cannot be decoded ({error}); copy or save it again") from error


def _check_size(image: Image, name: str) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name, MAX_PIXELS)


def _too_large(name: str, limit: int) -> ValueError:
    whose = " (from PIL.Image.MAX_IMAGE_PIXELS)" * (limit < MAX_PIXELS)
    return ValueError(
        f"{name} is too large: the limit is {min(limit, MAX_PIXELS):,} pixels{whose}; scale it down"
    )


def _file_layers(image: Image, path: str | os.PathLike[str]) -> Layers:
    with _decoding(os.fspath(path)):
        pages = _pages(image)
        if pages == 1:
            samples = deep_samples(image, Path(path))
            return _layers(image) if samples is None else _split(_upright(samples, image))
    raise ValueError(
        f"{os.fspath(path)} holds {pages} pages or frames, but an image is one picture; "
        "save each as its own file, or pass them as arrays"
    )


def _pages(image: Image) -> int:
    count: int = getattr(image, "n_frames", 1) if image.format in _PAGED else 1
    if image.format != "TIFF" or count == 1:
        return count
    previews = 0
    for page in reversed(range(count)):
        image.seek(page)
        previews += page > 0 and image.getexif().get(_SUBFILE_TAG, 0) & 1
    return count - previews


def _layers(image: Image) -> Layers:
    image.load()  # a TIFF turns itself as it loads, and drops its tag
    if image.mode.startswith(("I", "F")):
        return _deep_grey(image)
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" * image.has_transparency_data
    return _split(_upright(np.array(image if image.mode == mode else image.convert(mode)), image))


def _split(samples: NDArray[Any]) -> Layers:
    if samples.shape[2:] == (2,):
        return Layers(samples[..., 0], samples[..., 1])
    if samples.shape[2:] == (4,):
        return Layers(samples[..., :3], samples[..., 3])
    return Layers(samples, None)


def _upright(pixels: NDArray[Any], image: Image) -> NDArray[Any]:
    # What Pillow derives from a file has no format. It keeps the tag even once it has been turned.
    orientation = image.getexif().get(_ORIENTATION_TAG, 1) if image.format else 1
    swap, down, across = _UPRIGHT.get(orientation, (False, 1, 1))
    return (pixels.swapaxes(0, 1) if swap else pixels)[::down, ::across]


def _deep_grey(image: Image) -> Layers:
    """Convert with NumPy, because Pillow's own conversions clip these modes at 255."""
    pixels = _upright(np.array(image), image)
    key = image.info.get("transparency")
    alpha = None if key is None else (pixels != key) * np.uint16(0xFFFF)
    # Pillow opens some 16-bit formats, such as PGM, as 32-bit integers.
    fits = image.mode != "F" and pixels.min(initial=0) >= 0 and pixels.max(initial=0) <= 0xFFFF
    pixels = pixels.astype(np.uint16 if fits else np.float32, copy=False)
    # Pillow inverts a WhiteIsZero TIFF only up to 8 bits.
    if image.format == "TIFF" and image.getexif().get(_PHOTOMETRIC_TAG) == 0:
        pixels = ~pixels if fits else pixels.max() - pixels
    return Layers(pixels, alpha)
