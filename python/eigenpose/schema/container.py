"""The container of a model file: a header, then tagged arrays. The C++ core is its only
reader, and docs/format.md is the specification.
"""

import struct
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import FORMAT_VERSION

# The shared sections of a model, or one object's, by tag. An object's start with NAME.
type Sections = dict[str, NDArray[Any]]

MAGIC = b"EPOSE\r\n\x1a"
_ELEMENTS = (np.dtype("u1"), np.dtype("<i2"), np.dtype("<i4"), np.dtype("<f4"))


def encode(groups: Iterable[Sections]) -> bytes:
    """Return the file that holds the shared sections and then each object's."""
    import zlib

    parts: list[bytes | memoryview] = []
    for group in groups:
        for tag, array in group.items():
            header = struct.pack("<4sIQ", tag.encode(), _ELEMENTS.index(array.dtype), array.nbytes)
            parts += [header, array.ravel().view(np.uint8).data, bytes(-array.nbytes % 8)]
    checksum = 0
    for part in parts:
        checksum = zlib.crc32(part, checksum)
    size = 24 + sum(map(len, parts))
    return b"".join([struct.pack("<8sIIQ", MAGIC, FORMAT_VERSION, checksum, size), *parts])
