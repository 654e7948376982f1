"""The caller's photos: checked, grouped by object, and shrunk as they are read."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ... import _core
from ...data.frames import full_size, name_of, naming, opacity, readable
from ...data.images import ImageLike
from ...data.labelled import labelled
from ...schema.limits import MAX_OBJECTS, MAX_VIEWS
from ...schema.records import Label, Region
from ..arrays import Array
from ..options import checked_period
from .holes import check_holes

type Periods = float | Mapping[Label, float] | None

# From the core's grey and two chroma planes back to red, green and blue.
_TO_RGB = np.array([[1, 1, 1], [1, 0, -1], [-1, 1, -1]], np.float32)
_ONE_TILT = 1.0  # degrees: photos whose tilts differ by less make a model with one angle


@dataclass(frozen=True)
class Series:
    """One object's photos, in order of angle."""

    label: Label
    images: list[ImageLike]
    names: list[str]  # for messages
    poses: Array  # (photo, angle or tilt); the tilt is NaN with one angle
    groups: Array | None  # a number for each photo's specimen
    period: float | None


@dataclass(frozen=True)
class Shrunk:
    pixels: Array  # (photo, row, column, channel), each photo from 0 to 1; one channel if all grey
    sizes: Array  # (photo, width or height) as they were given
    opacity: Array | None  # (photo, row, column), if every photo has alpha

    @property
    def aspects(self) -> Array:
        return np.asarray(self.sizes[:, 0] / self.sizes[:, 1])


def group(
    images: Iterable[ImageLike],
    angles: ArrayLike,
    labels: Iterable[Label] | None,
    groups: Iterable[Hashable] | None = None,
    period: Periods = None,
) -> list[Series]:
    """Sort photos into series, in the order in which the labels first appear."""
    images, degrees, names = labelled(images, angles, labels)
    poses = degrees if degrees.ndim == 2 else np.c_[degrees, np.full(len(degrees), np.nan)]
    specimens = None if groups is None else _numbered(groups, len(images))
    rows: dict[Label, list[int]] = {}
    for row, label in enumerate(names):
        rows.setdefault(label, []).append(row)
    check_object_count(len(rows))
    periods = period if isinstance(period, Mapping) else dict.fromkeys(rows, period)
    if strays := [label for label in periods if label not in rows]:
        raise ValueError(f"period names {strays[0]!r}, but no photo has that label")
    series = []
    for label, own in rows.items():
        if len(own) > MAX_VIEWS:
            raise ValueError(
                f"{label!r} has {len(own):,} photos, and the limit is {MAX_VIEWS:,}; use fewer"
            )
        own.sort(key=lambda row: poses[row, 0])
        series.append(
            Series(
                label=label,
                images=[images[i] for i in own],
                names=[name_of(images[i], i) for i in own],
                poses=_own_poses(label, poses[own]),
                groups=None if specimens is None else specimens[own],
                period=checked_period(periods.get(label)),
            )
        )
    return series


def _numbered(groups: Iterable[Hashable], count: int) -> Array:
    if isinstance(groups, str | bytes) or not isinstance(groups, Iterable):
        raise TypeError("groups must be a sequence that names the specimen in each image")
    numbers: dict[Hashable, int] = {}
    specimens = np.array([numbers.setdefault(name, len(numbers)) for name in groups])
    if len(specimens) != count:
        raise ValueError(f"there are {count} images but {len(specimens)} groups")
    return specimens


def _own_poses(label: Label, poses: Array) -> Array:
    missing = np.isnan(poses[:, 1])
    if missing.any() and not missing.all():
        raise ValueError(f"only some photos of {label!r} have a tilt; give it for all, or for none")
    if not np.ptp(poses[:, 1]) >= _ONE_TILT:
        poses[:, 1] = np.nan
    return poses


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
    """Read each photo and resample its region."""
    photos: list[Array] = []
    alphas: list[Array] = []
    sizes = []
    for image, name in zip(series.images, series.names, strict=True):
        with naming(name):
            pixels = readable(image, bgr=color == "bgr")
            photo = shrink_one(pixels, region, used, color)
            if np.ptp(photo, axis=(0, 1)).max() <= 1e-4 * np.abs(photo).max():
                raise ValueError("it is blank, so nothing can be learned from it; leave it out")
            check_holes(pixels)
            # One photo without alpha spares looking for it in the rest.
            if len(alphas) == len(photos) and (alpha := opacity(image)) is not None:
                alphas.append(resampled(alpha, len(used), region))
        photos.append((photo - photo.min()) / np.ptp(photo))
        sizes.append(full_size(image, pixels))
        advance(1)
    covers = np.stack(alphas) if len(alphas) == len(photos) else None
    return Shrunk(np.stack(np.broadcast_arrays(*photos)), np.array(sizes), covers)


def shrink_one(pixels: Array, region: Region, used: Array, color: str | None) -> Array:
    """(row, column, channel). Pixels not in `used` copy the nearest that is."""
    planes = _core.resample(pixels, len(used), 3, region, color == "bgr")
    if color and (pixels.ndim == 2 or pixels.shape[2] < 3):
        raise ValueError(f"it is grey, but color={color!r} needs colour photos")
    if not used.all():
        rows, columns = ndimage.distance_transform_edt(~used, None, False, True)
        planes = planes[:, rows, columns]
    if not np.isfinite(planes).all():
        raise ValueError("it has pixels that are NaN or infinite")
    colour = color or planes[1:].any()
    return np.asarray(planes.transpose(1, 2, 0) @ _TO_RGB if colour else planes[0, ..., None])


def resampled(plane: Array, side: int, region: Region) -> Array:
    return np.asarray(_core.resample(plane, side, 1, region, False)[0])
