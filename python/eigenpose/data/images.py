"""Image files and Pillow images as arrays.

Pillow is imported inside the functions, so a program that predicts on arrays needs NumPy alone.
"""

from __future__ import annotations

import os
import struct
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, Union

import numpy as np
from numpy.typing import NDArray

from ..schema.limits import MAX_PIXELS

if TYPE_CHECKING:
    import PIL.Image

ImageLike: TypeAlias = Union[NDArray[Any], "PIL.Image.Image", str, os.PathLike[str]]

_ORIENTATION_TAG = 0x0112
# Pillow's format plugins do not agree on how to report a damaged file.
_DECODE_ERRORS = (OSError, ValueError, SyntaxError, EOFError, struct.error)
_WARNING_FILTERS_LOCK = threading.Lock()


def read_image(path: str | os.PathLike[str]) -> NDArray[Any]:
    """Read an image file, upright, as (H, W) grey or (H, W, 3) RGB.

    The array is uint8, or uint16 or float32 for deeper grey files. Transparent pixels are
    composited on black. Raises OSError if the file cannot be opened, and ValueError if it is
    damaged, not an image, or too large.
    """
    with _opened(path) as image:
        return _decode(image, os.fspath(path))


def read_alpha(image: PIL.Image.Image | str | os.PathLike[str]) -> NDArray[Any] | None:
    """The upright alpha channel, or None. The header tells which, so None costs no decoding."""
    if isinstance(image, str | os.PathLike):
        with _opened(image) as opened:
            return read_alpha(opened)
    if not image.has_transparency_data:
        return None
    return np.array(upright(image).convert("RGBA").getchannel("A"))


def is_pillow(image: object) -> TypeGuard[PIL.Image.Image]:
    # Nobody can hold a Pillow image unless Pillow has been imported.
    pillow = sys.modules.get("PIL.Image")
    return pillow is not None and isinstance(image, pillow.Image)


@contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[PIL.Image.Image]:
    from PIL import Image

    # Opening the file here keeps the file system's OSError apart from the decoders'.
    with Path(path).open("rb") as file:
        try:
            with _without_size_warning():
                image = Image.open(file)
        except Image.DecompressionBombError as error:
            raise _too_large(os.fspath(path)) from error
        except _DECODE_ERRORS as error:
            raise ValueError(
                f"{os.fspath(path)} is damaged, or not an image that Pillow can read; "
                "save it again as PNG, JPEG or TIFF"
            ) from error
        yield image


def as_array(image: ImageLike, *, bgr: bool = False) -> NDArray[Any]:
    """Return an array as it is, and a Pillow image or a file as `read_image` would.

    With `bgr`, colour from a Pillow image or a file is reversed to match the caller's arrays.
    """
    if isinstance(image, np.ndarray):
        return image
    if isinstance(image, str | os.PathLike):
        pixels = read_image(image)
    elif is_pillow(image):
        pixels = _decode(image, getattr(image, "filename", "") or "the Pillow image")
    else:
        given = "None" if image is None else type(image).__name__
        raise TypeError(
            f"an image must be a NumPy array, a Pillow image or a file path, not {given}"
        )
    return np.ascontiguousarray(pixels[..., ::-1]) if bgr and pixels.ndim == 3 else pixels


@contextmanager
def _without_size_warning() -> Iterator[None]:
    """Silence Pillow's warning about large images, which starts below MAX_PIXELS."""
    from PIL import Image

    # Overlapping catch_warnings blocks in two threads would leave the filter behind for good.
    with _WARNING_FILTERS_LOCK, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        yield


def _too_large(name: str) -> ValueError:
    return ValueError(f"{name} is too large: the limit is {MAX_PIXELS:,} pixels; scale it down")


def _decode(image: PIL.Image.Image, name: str) -> NDArray[Any]:
    from PIL import Image

    count = image.width * image.height
    if count > MAX_PIXELS:
        raise _too_large(name)
    # TIFF warns again as it loads. Ordinary sizes skip the lock, so threads decode in parallel.
    large = count > (Image.MAX_IMAGE_PIXELS or MAX_PIXELS)
    try:
        with _without_size_warning() if large else nullcontext():
            image.load()
        return _pixels(upright(image))
    except _DECODE_ERRORS as error:
        raise ValueError(f"{name} cannot be decoded ({error}); copy or save it again") from error


def upright(image: PIL.Image.Image) -> PIL.Image.Image:
    # ImageOps.exif_transpose also rewrites the EXIF block, which can fail on an unrelated tag.
    from PIL.Image import Transpose

    # What Pillow derives from a file keeps the file's tag, even once it has been turned.
    if image.format is None:
        return image
    image.load()  # a TIFF turns itself as it loads, and drops its tag
    turn = {
        2: Transpose.FLIP_LEFT_RIGHT,
        3: Transpose.ROTATE_180,
        4: Transpose.FLIP_TOP_BOTTOM,
        5: Transpose.TRANSPOSE,
        6: Transpose.ROTATE_270,
        7: Transpose.TRANSVERSE,
        8: Transpose.ROTATE_90,
    }.get(image.getexif().get(_ORIENTATION_TAG, 1))
    return image if turn is None else image.transpose(turn)


def _pixels(image: PIL.Image.Image) -> NDArray[Any]:
    from PIL import Image

    if image.mode.startswith(("I", "F")):
        return _deep_grey(image)
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if image.has_transparency_data:
        layer = image.convert(mode + "A")
        image = Image.new(mode, layer.size)
        image.paste(layer, mask=layer)
    return np.array(image if image.mode == mode else image.convert(mode))


def _deep_grey(image: PIL.Image.Image) -> NDArray[Any]:
    """Convert with NumPy, because Pillow's own conversions clip these modes at 255."""
    pixels = np.array(image)
    if "transparency" in image.info:
        pixels[pixels == image.info["transparency"]] = 0
    # Pillow opens some 16-bit formats, such as PGM, as 32-bit integers.
    fits = image.mode != "F" and pixels.min(initial=0) >= 0 and pixels.max(initial=0) <= 0xFFFF
    return pixels.astype(np.uint16 if fits else np.float32, copy=False)
