"""Views between photos that are far apart, made by moving each photo along the optical flow.

A spline between such photos only fades one into the other, so a real frame between them looks
more like the nearer photo than the spline expects, and its angle is drawn towards that photo.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..arrays import Array
from .curves import Curve
from .smoother import Smoother

_WIDE = 14.0  # degrees; wider gaps are filled with views at most this far apart
_HOPELESS = 65.0  # degrees; photos further apart than this share too little to follow
_INTERPOLATES = 0.03  # a stiffer spline means scattered photos, which differ by more than a turn
_LEVELS = (8, 4, 2, 1)  # of the pyramid, as shrink factors
_WINDOW = 2.0  # pixels over which the flow is taken to be the same
_DAMPING = 1e-3  # below this squared gradient, a pixel follows its neighbours


def fill_gaps(smoother: Smoother, photos: Array) -> tuple[Curve, Array] | None:
    """The curve with a station for each new view, and a photo for each of its stations."""
    curve = smoother.curve
    wide = np.flatnonzero((curve.gaps > _WIDE) & (curve.gaps < _HOPELESS))
    if smoother.stiffness > _INTERPOLATES or not wide.size:
        return None
    views = smoother.station_means(photos)
    before, after = views[wide], views[(wide + 1) % len(views)]
    flow = _flow(before.mean(3), after.mean(3))

    places, made = [curve.stations], [views]
    for pair, gap in enumerate(wide):
        parts = int(np.ceil(curve.gaps[gap] / _WIDE))
        t = np.arange(1, parts) / parts
        places.append(curve.stations[gap] + t * curve.gaps[gap])
        made.append(np.stack([_morph(before[pair], after[pair], flow[:, pair], s) for s in t]))
    order = np.argsort(np.concatenate(places))
    each = np.arange(len(order))
    dense = replace(curve, photos=each, stations=np.concatenate(places)[order], station_of=each)
    return dense, np.concatenate(made)[order].astype(np.float32)


def _morph(before: Array, after: Array, flow: Array, t: float) -> Array:
    first, second = np.moveaxis(before, 2, 0), np.moveaxis(after, 2, 0)
    along = flow[:, None]
    return np.moveaxis(
        (1 - t) * _moved(first, -t * along) + t * _moved(second, (1 - t) * along), 0, 2
    )


def _moved(images: Array, flow: Array) -> Array:
    """Sample (image, row, column) at each pixel plus the (down or across, ...) flow."""
    where = np.indices(images.shape, np.float32)
    where[1:] += flow
    return np.asarray(ndimage.map_coordinates(images, where, order=1, mode="nearest"))


def _blurred(images: Array, width: float) -> Array:
    return np.asarray(
        ndimage.gaussian_filter(images, width, mode="nearest", truncate=3, axes=(-2, -1))
    )


def _flow(before: Array, after: Array) -> Array:
    """Coarse-to-fine Lucas-Kanade flow for each pair, as seen from midway between the two."""
    side = before.shape[1]
    flow = np.zeros((2, len(before), 1, 1), np.float32)
    for factor in _LEVELS:
        size = side // factor
        a, b = (
            _blurred(x, 0.7 * factor)[:, factor // 2 :: factor, factor // 2 :: factor][
                :, :size, :size
            ]
            for x in (before, after)
        )
        zoom = size / flow.shape[2]
        flow = zoom * ndimage.zoom(
            flow, (1, 1, zoom, zoom), order=1, mode="nearest", grid_mode=True
        )
        for _ in range(6):
            p, q = _moved(a, -flow / 2), _moved(b, flow / 2)
            gy, gx = np.gradient((p + q) / 2, axis=(1, 2))
            change = gy * flow[0] + gx * flow[1] - (q - p)
            yy, xy, xx, ty, tx = _blurred(
                np.stack([gy * gy, gx * gy, gx * gx, gy * change, gx * change]), _WINDOW
            )
            around = _DAMPING * _blurred(flow, 2 * _WINDOW)
            yy, xx, ty, tx = yy + _DAMPING, xx + _DAMPING, ty + around[0], tx + around[1]
            flow = np.stack([xx * ty - xy * tx, yy * tx - xy * ty]) / (yy * xx - xy * xy)
    return flow
