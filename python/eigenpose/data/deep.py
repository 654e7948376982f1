"""Colour files of more than 8 bits, of which Pillow keeps only the upper 8.

A camera that stores 10 or 12 bits in 16 leaves next to nothing in those. No one decoder with
wheels reads these and all the other formats: libvips lacks HEIC, BMP, PNM and JPEG 2000, and
OpenImageIO lacks HEIC and AVIF.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

_BITS_TAG, _PLANES_TAG = 258, 284
_DECODERS = {"PNG": "png_decode", "TIFF": "tiff_decode", "JPEG2000": "jpeg2k_decode"}


def deep_samples(image: Image, path: Path) -> NDArray[Any] | None:
    """The (H, W, channels) samples of a file that Pillow has just opened, if it would cut them."""
    if image.mode not in ("LA", "RGB", "RGBA"):
        return None
    # How Pillow means to unpack the file is the one place where it shows a PNG's or a PPM's depth.
    tiles = getattr(image, "tile", None)
    if image.format == "PPM" and tiles and tiles[0].codec_name == "ppm" and tiles[0].args[1] > 255:
        raw = np.fromfile(path, ">u2", image.width * image.height * 3, offset=tiles[0].offset)
        return raw.reshape(image.height, image.width, 3).astype(np.uint16)
    tags = image.getexif() if image.format == "TIFF" else {}
    deep_png = image.format == "PNG" and tiles and ";16" in tiles[0].args
    if not (deep_png or np.max(tags.get(_BITS_TAG, 8)) > 8 or image.format == "JPEG2000"):
        return None

    import imagecodecs

    decode = getattr(imagecodecs, _DECODERS[str(image.format)])
    samples: NDArray[Any] = decode(path.read_bytes())
    if tags.get(_PLANES_TAG) == 2:
        samples = np.moveaxis(samples, 0, -1)
    if image.format == "JPEG2000" and samples.dtype != np.uint16:
        return None  # Pillow also applies the palette and colour space
    return samples if image.has_transparency_data else samples[..., :3]
