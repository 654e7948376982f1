"""Views between the photos, made by moving each photo along the optical flow.

An estimate through photos that are far apart only fades one into the other. A real frame between
them then looks more like the nearer photo than expected, and its angle is drawn towards that photo.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..arrays import Array, sampled
from .curves import Curve
from .smoother import Smoother
from .stretches import Stretch

_NARROW = 6.0  # degrees; between closer photos, fading does as well
_WIDE = 14.0  # degrees; for the manifold, wider gaps get views at most this far apart
_HOPELESS = 65.0  # degrees; photos further apart than this share too little to follow
_INTERPOLATES = 0.03  # a stiffer spline smooths photos that differ by more than a turn
_LEVELS = (8, 4, 2, 1)  # of the pyramid, as shrink factors; the last only for wide gaps
_WINDOW = 2.0  # pixels over which the flow is taken to be the same
_DAMPING = 1e-3  # below this squared gradient, a pixel follows its neighbours


class Morph:
    """An object's view at any place on a stretch."""

    def __init__(self, stretch: Stretch, layers: Array, known: Morph | None = None) -> None:
        """`layers` are all the object's. Flows that `known` has are not worked out again."""
        self.stretch, self._layers = stretch, layers[stretch.poses.photos]
        self._flows: dict[tuple[float, float], Array] = dict(known._flows) if known else {}
        poses = stretch.poses
        self.gaps = np.zeros(0, int)  # those that are followed
        if isinstance(poses, Curve) and stretch.stiffness <= 1:
            self.gaps = np.flatnonzero((poses.gaps > _NARROW) & (poses.gaps < _HOPELESS))

    def at(self, places: Array) -> Array:
        views = self.stretch.at(places, self._layers)
        if not self.gaps.size:
            return views
        curve, photos = self.stretch.poses, self.stretch.station_means(self._layers)
        gap, share = curve.locate(places)
        moved = np.isin(gap, self.gaps)
        at_photo = moved & (share < 1e-3)
        views[at_photo], moved = photos[gap[at_photo]], moved & ~at_photo
        if moved.any():
            gap, t = gap[moved], share[moved].astype(np.float32)[:, None, None]
            flow = self._flows_of(gap, photos)
            before = _moved(photos[gap], -t * flow)
            after = _moved(photos[(gap + 1) % len(photos)], (1 - t) * flow)
            views[moved] = before + t[..., None] * (after - before)
        return views

    def _flows_of(self, gaps: Array, photos: Array) -> Array:
        curve = self.stretch.poses
        keys = list(zip(curve.stations.tolist(), curve.gaps.tolist(), strict=False))
        new = np.array([gap for gap in np.unique(gaps) if keys[gap] not in self._flows], int)
        if new.size:
            grey = photos[..., :-1].mean(3)
            levels = _LEVELS if curve.gaps[new].max() > _WIDE else _LEVELS[:-1]
            flows = _flow(grey[new], grey[(new + 1) % len(grey)], levels)
            self._flows |= {keys[gap]: flows[:, i] for i, gap in enumerate(new)}
        return np.stack([self._flows[keys[gap]] for gap in gaps], axis=1)


def filling_gaps(morph: Morph) -> tuple[Smoother, Array] | None:
    """The spline with more stations in the wide gaps, and which of its stations are new."""
    curve, places = morph.stretch.poses, []
    for gap in morph.gaps:
        parts = int(np.ceil(curve.gaps[gap] / _WIDE))
        places += list(curve.stations[gap] + np.arange(1, parts) / parts * curve.gaps[gap])
    if not places or morph.stretch.stiffness > _INTERPOLATES:
        return None
    stations = np.concatenate([curve.stations, places])
    order, each = np.argsort(stations), np.arange(len(stations))
    dense = replace(curve, photos=each, stations=stations[order], station_of=each)
    return Smoother(dense, None), order >= len(curve.stations)


def _moved(images: Array, flow: Array) -> Array:
    """Sample (image, row, column, ...) at each pixel plus the (down or across, image, ...) flow."""
    side = images.shape[1]
    return sampled(images, np.indices((side, side), np.float32)[:, None] + flow)


def _filter(side: int, width: float) -> Array:
    """A Gaussian blur along one side, as a matrix."""
    identity = np.eye(side, dtype=np.float32)
    return np.asarray(ndimage.gaussian_filter1d(identity, width, 0, mode="nearest", truncate=3))


def _filtered(images: Array, rows: Array) -> Array:
    """Apply a matrix both ways to (..., row, column)."""
    across = images.reshape(-1, images.shape[-1]) @ rows.T
    return np.asarray(rows @ across.reshape(*images.shape[:-1], -1))


def _enlarged(flow: Array, side: int) -> Array:
    zoom, identity = side / flow.shape[-1], np.eye(flow.shape[-1], dtype=np.float32)
    rows = ndimage.zoom(identity, (zoom, 1), order=1, mode="nearest", grid_mode=True)
    return np.asarray(_filtered(flow, rows) * np.float32(zoom))


def _flow(before: Array, after: Array, levels: tuple[int, ...]) -> Array:
    """Coarse-to-fine Lucas-Kanade flow for each pair, as seen from midway between the two."""
    side = before.shape[1]
    flow = np.zeros((2, len(before), 1, 1), np.float32)
    for factor in levels:
        size = side // factor
        shrink = _filter(side, 0.7 * factor)[factor // 2 :: factor][:size]
        a, b = _filtered(before, shrink), _filtered(after, shrink)
        window, wider = _filter(size, _WINDOW), _filter(size, 2 * _WINDOW)
        flow = _enlarged(flow, size)
        for _ in range(6):
            p, q = _moved(a, -flow / 2), _moved(b, flow / 2)
            gy, gx = np.gradient((p + q) / 2, axis=(1, 2))
            change = gy * flow[0] + gx * flow[1] - (q - p)
            yy, xy, xx, ty, tx = _filtered(
                np.stack([gy * gy, gx * gy, gx * gx, gy * change, gx * change]), window
            )
            around = _DAMPING * _filtered(flow, wider)
            yy, xx, ty, tx = yy + _DAMPING, xx + _DAMPING, ty + around[0], tx + around[1]
            flow = np.stack([xx * ty - xy * tx, yy * tx - xy * ty]) / (yy * xx - xy * xy)
    return _enlarged(flow, side)
