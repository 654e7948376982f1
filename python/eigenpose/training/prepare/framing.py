"""Choosing the view of a set of photos, and reading the photos through it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ... import _core
from ...data.frames import naming, readable
from ...data.images import ImageLike
from ...schema.records import Region
from ..arrays import Array
from ..options import Options
from ..subject import Subject
from .photos import Series, Shrunk, resampled, shrink, shrink_one
from .region import changing_box, choose_region, holds
from .view import WHOLE, View, source_side

_MASK_TOO_LARGE = (
    "mask leaves almost nothing; it must be nonzero (True) where the image is used, and zero "
    "(False) over what is to be left out"
)
_LEAST_USED = 0.05  # of the frame
_SELDOM = 0.1  # of the photos: a cell that no object covers more often is backdrop


def frame_objects(
    objects: list[Series], options: Options, mask: ImageLike | None, advance: Callable[[int], Any]
) -> tuple[View, list[Shrunk]]:
    """The view, and each object's photos within its region. Cropping reads the photos twice."""
    side, color = source_side(options.resolution), options.color
    left_out = np.zeros((4, 4), np.uint8) if mask is None else left_out_by(mask)
    in_frame = _untouched(left_out, side, WHOLE)
    if in_frame.mean() < _LEAST_USED:
        raise ValueError(_MASK_TOO_LARGE)
    shrunk = [shrink(series, WHOLE, in_frame, color, advance) for series in objects]
    aspects = np.concatenate([own.aspects for own in shrunk])
    limits = float(np.float32(aspects.min())), float(np.float32(aspects.max()))
    if mask is not None:
        _check_shape("mask", left_out.shape, limits)

    size = np.median(np.concatenate([own.sizes for own in shrunk]), axis=0)
    region = choose_region([own.pixels for own in shrunk], in_frame, *size)
    in_region = _untouched(left_out, side, region)
    cells = _cell_mask(left_out, region, options.resolution)
    view = View(options.resolution, 3 if color else 1, region, limits, cells, in_frame, in_region)
    if region != WHOLE:
        shrunk = [shrink(series, region, in_region, color) for series in objects]
    return view, shrunk


def around(view: View, subjects: list[Subject]) -> View:
    """Without the cells that only ever show a swept backdrop.

    Between two poses it changes more than the object does, and in the same way for every object.
    """
    if not all(subject.swept for subject in subjects):
        return view
    covers = [resampled(own.layers[..., -1].mean(0), view.resolution, WHOLE) for own in subjects]
    mask = view.mask * (np.max(covers, axis=0) > _SELDOM)
    return replace(view, mask=mask) if mask.mean() >= 3 * _LEAST_USED else view


def frame_new_object(series: Series, view: View, color: str | None) -> Shrunk:
    """A new object's photos within an existing view, which they must fit."""
    whole = shrink(series, WHOLE, view.used_in_frame, color)
    retrain = "retrain with the photos of all objects"
    for name, aspect in zip(series.names, whole.aspects, strict=True):
        if not _matches(aspect, view.aspects):
            raise ValueError(
                f"{name} has an aspect ratio of {aspect:.2f}, but the model's photos have "
                f"{view.aspects[0]:.2f} to {view.aspects[1]:.2f}; crop it, or {retrain}"
            )
    if view.region == WHOLE:
        return whole
    if not holds(view.region, changing_box(whole.pixels, view.used_in_frame)):
        raise ValueError(
            f"{series.label!r} reaches outside the region of the frame that the model looks at; "
            + retrain
        )
    return shrink(series, view.region, view.used_in_region, color)


def frame_backdrop(backdrop: ImageLike, view: View, color: str | None) -> Array:
    """A photo of the empty scene, as the objects' photos are shrunk."""
    with naming("backdrop"):
        pixels = readable(backdrop, bgr=color == "bgr")
        photo = shrink_one(pixels, view.region, view.used_in_region, color)
    _check_shape("backdrop", pixels.shape, view.aspects)
    return np.asarray((photo - photo.min()) / max(np.ptp(photo), np.abs(photo).max(), 1e-30))


def left_out_by(mask: ImageLike, aspect: float | None = None) -> Array:
    """1 where a mask is zero."""
    with naming("mask"):
        pixels = readable(mask, bgr=False)
    if pixels.ndim not in (2, 3) or min(pixels.shape[:2]) < 4:
        raise ValueError(f"mask must be an image like the photos, but has the shape {pixels.shape}")
    if aspect:
        _check_shape("mask", pixels.shape, (aspect, aspect))
    return np.asarray(~np.atleast_3d(pixels)[..., :3].any(2), np.uint8)


def _check_shape(name: str, shape: tuple[int, ...], limits: tuple[float, float]) -> None:
    if not _matches(shape[1] / shape[0], limits):
        raise ValueError(f"{name} has the shape {shape}, which is unlike the photos'")


def _matches(aspect: float, limits: tuple[float, float]) -> bool:
    return limits[0] / _core.ASPECT_TOLERANCE <= aspect <= limits[1] * _core.ASPECT_TOLERANCE


def _untouched(left_out: Array, side: int, region: Region) -> Array:
    return np.asarray(resampled(left_out, side, region) < 1e-7)


def _cell_mask(left_out: Array, region: Region, resolution: int) -> Array:
    """The cells that no masked pixel reaches, even through the core's low-pass filter."""
    fine = np.pad(_untouched(left_out, 2 * resolution, region), 1, constant_values=True)
    kept = np.lib.stride_tricks.sliding_window_view(fine, (4, 4))[::2, ::2].all(axis=(2, 3))
    if kept.mean() < _LEAST_USED:
        raise ValueError(_MASK_TOO_LARGE)
    return np.asarray(kept, np.uint8)
