"""The caller's photos: checked, grouped by object, and shrunk as they are read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ... import _core
from ...data.frames import name_of, naming, readable
from ...data.images import ImageLike
from ...data.labelled import labelled
from ...schema.limits import MAX_OBJECTS, MAX_VIEWS
from ...schema.records import Label
from ..arrays import Array
from .view import Region

# From the core's grey and two chroma planes back to red, green and blue.
_TO_RGB = np.array([[1, 1, 1], [1, 0, -1], [-1, 1, -1]], np.float32)


@dataclass(frozen=True)
class Series:
    """One object's photos, in order of angle."""

    label: Label
    images: list[ImageLike]
    names: list[str]  # for messages
    angles: Array


@dataclass(frozen=True)
class Shrunk:
    pixels: Array  # (photo, row, column, channel), each photo from 0 to 1; one channel if all grey
    sizes: Array  # (photo, width or height) as they were given

    @property
    def aspects(self) -> Array:
        return np.asarray(self.sizes[:, 0] / self.sizes[:, 1])


def group(
    images: Iterable[ImageLike], angles: ArrayLike, labels: Iterable[Label] | None
) -> list[Series]:
    """Sort photos into series, in the order in which the labels first appear."""
    images, degrees, names = labelled(images, angles, labels)
    rows: dict[Label, list[int]] = {}
    for row, label in enumerate(names):
        rows.setdefault(label, []).append(row)
    check_object_count(len(rows))
    series = []
    for label, own in rows.items():
        if len(own) > MAX_VIEWS:
            raise ValueError(
                f"{label!r} has {len(own):,} photos, and the limit is {MAX_VIEWS:,}; use fewer"
            )
        own.sort(key=degrees.tolist().__getitem__)
        series.append(
            Series(
                label, [images[i] for i in own], [name_of(images[i], i) for i in own], degrees[own]
            )
        )
    return series


def check_object_count(count: int) -> None:
    if count > MAX_OBJECTS:
        raise ValueError(f"there are {count:,} objects, and a model holds at most {MAX_OBJECTS:,}")


def shrink(
    series: Series,
    region: Region,
    used: Array,
    color: str | None,
    advance: Callable[[int], Any] = int,
) -> Shrunk:
    """Read each photo and resample its region. Pixels not in `used` copy the nearest that is."""
    nearest = ndimage.distance_transform_edt(~used, return_distances=False, return_indices=True)
    sources = np.ravel_multi_index(tuple(nearest), used.shape)
    photos, sizes = [], []
    for image, name in zip(series.images, series.names, strict=True):
        with naming(name):
            pixels = readable(image, bgr=color == "bgr")
            planes = _core.resample(pixels, len(used), 3, region, color == "bgr")
            if color and (pixels.ndim == 2 or pixels.shape[2] < 3):
                raise ValueError(f"it is grey, but color={color!r} needs colour photos")
            planes = planes.reshape(3, -1).take(sources, axis=1)
            photos.append(_normalized(planes, colour=bool(color or planes[1:].any())))
        sizes.append(pixels.shape[1::-1])
        advance(1)
    return Shrunk(np.stack(np.broadcast_arrays(*photos)), np.array(sizes))


def _normalized(planes: Array, *, colour: bool) -> Array:
    if not np.isfinite(planes).all():
        raise ValueError("it has pixels that are NaN or infinite")
    if np.ptp(planes, axis=(1, 2)).max() <= 1e-4 * np.abs(planes).max():
        raise ValueError("it is blank, so nothing can be learned from it; leave it out")
    photo = planes.transpose(1, 2, 0) @ _TO_RGB if colour else planes[0, ..., None]
    return np.asarray((photo - photo.min()) / np.ptp(photo))
