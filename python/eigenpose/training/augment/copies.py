"""Degraded copies of photos, as the vectors that the core would make of them.

A warp is linear and the same for every photo, so each is one sparse matrix that moves them all.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import sparse

from ... import _core
from ..arrays import Array
from ..degradations import FAINT_EVERY, Degradation
from ..prepare.view import WHOLE, View, source_side

# A camera's own grey weighs red, green and blue unlike the core, and arrays come in either order.
_GREYS = np.array([[0.25, 0.5, 0.25], [0.299, 0.587, 0.114], [0.114, 0.587, 0.299]], np.float32)


class Copier:
    """Makes copies through one view."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._side = 2 * view.resolution

    def vectors(
        self,
        layers: Array,
        draws: Sequence[Degradation],
        aspect: float,
        scene: Array | None = None,
        columns: Array | None = None,
    ) -> Array:
        """(photo, draw, ...): each copy's unit vector, or its products with `columns`.

        `layers` are a subject's. With a `scene`, the object also moves while that stays still.
        """
        photos, cover = layers[..., :-1], layers[..., -1:]
        sources = self._sources(photos)
        # At the edge of a crop or a textured scene, more of the same moves in.
        continues = self._view.region != WHOLE or scene is not None
        if scene is not None:
            cover = np.broadcast_to(cover.clip(0, 1), photos.shape)
            parts = [self._sources(part) for part in (photos * cover, cover, scene[None])]
        result: Array | None = None
        for n, draw in enumerate(draws):
            # Elsewhere it is mostly backdrop, but may be more of what the edge shows.
            warp = self._warp(draw, aspect, extend_edges=continues or n % 8 == 7)
            grey = n // 3 % len(sources)
            # A faint draw hardly moves, and a doubtful outline would only take it from the photo.
            if scene is not None and n % 3 and n % FAINT_EVERY:
                front, covered, behind = (part[grey] for part in parts)
                still = replace(draw, dx=0, dy=0, roll=0, scale=1)
                backdrop = self._warp(still, aspect, extend_edges=True) @ behind
                shown = 1 - warp @ covered / warp.sum(1)[:, None]
                moved = warp @ front + shown * np.tile(backdrop, len(photos))
            else:
                moved = warp @ sources[grey]
            grids = self._finish(moved.reshape(self._side, self._side, len(photos), -1), draw)
            features = _core.vectorize(grids, self._view.mask, self._view.planes)
            features = features if columns is None else features @ columns
            if result is None:
                result = np.empty((len(photos), len(draws), *features.shape[1:]), np.float32)
            result[:, n] = features
        assert result is not None
        return result

    def _sources(self, photos: Array) -> list[Array]:
        """Matrices with a row for each pixel and one for the backdrop; a column for each plane."""
        pixels = photos.reshape(len(photos), -1, photos.shape[3])
        rows = np.concatenate([pixels, backdrops(photos)[:, None]], 1).swapaxes(0, 1)
        if photos.shape[3] > self._view.planes:
            return [np.ascontiguousarray(rows @ weights) for weights in _GREYS]
        return [np.ascontiguousarray(rows).reshape(len(rows), -1)]

    def _warp(self, draw: Degradation, aspect: float, *, extend_edges: bool) -> sparse.csr_array:
        side = self._view.resolution
        return _warp_matrix(draw, side, round(aspect, 2), extend_edges)

    def _finish(self, grids: Array, draw: Degradation) -> Array:
        """Blur and light (row, column, photo, channel), and return it with the photos first."""
        side, shape = self._side, grids.shape
        if draw.blur_x:
            grids = _box_filter(side, draw.blur_x) @ grids.reshape(side, side, -1)
        if draw.blur_y:
            grids = _box_filter(side, draw.blur_y) @ grids.reshape(side, -1)
        grids = np.ascontiguousarray(grids.reshape(shape).transpose(2, 0, 1, 3))
        if shape[3] == 3:
            grids *= np.array([1 + draw.warmth / 2, 1 + draw.tint, 1 - draw.warmth / 2], np.float32)
        if draw.flicker:
            turns = draw.flicker_bands * (np.arange(side) + 0.5) / side + draw.flicker_phase
            grids *= (1 + draw.flicker * np.sin(2 * np.pi * turns)).astype(np.float32)[
                :, None, None
            ]
        if draw.gamma != 1:
            # The parabola that is closest to the power, which costs a tenth as much.
            bend = np.float32(1.4 * np.log(draw.gamma))
            gain = bend * grids
            gain += 1 - bend
            grids *= gain
        if draw.pedestal:
            ramp = (2 * np.arange(side, dtype=np.float32) + 1) / side - 1
            grids += (draw.pedestal * (draw.ramp_x * ramp + draw.ramp_y * ramp[:, None]))[..., None]
        if draw.clip:
            np.minimum(grids, np.float32(1 - draw.clip), out=grids)
        return grids


def backdrops(photos: Array) -> Array:
    """(photo, channel): the median of each photo's edge."""
    edges = np.concatenate([photos[:, 0], photos[:, -1], photos[:, :, 0], photos[:, :, -1]], 1)
    return np.asarray(np.median(edges, 1))


@lru_cache(1500)  # 100 KB each; making them takes longer than using them on one object
def _warp_matrix(
    draw: Degradation, resolution: int, aspect: float, extend_edges: bool
) -> sparse.csr_array:
    """Bilinear samples of the moved photo, averaged over each cell of the core's grid."""
    source, side = source_side(resolution), 2 * resolution
    per_cell = source // side
    ramp = (2 * np.arange(source) + 1) / source - 1
    gain = (1 + draw.ramp_x * ramp + draw.ramp_y * ramp[:, None]) / per_cell**2
    cell = np.arange(source) // per_cell
    rows = cell[:, None] * side + cell

    from_y, from_x = draw.sources(source, aspect)

    def taps(position: Array) -> tuple[Array, Array, Array]:
        pixel = np.floor(position) + np.array([0, 1])[:, None, None]
        inside = np.clip(pixel, 0, source - 1)
        return (
            inside.astype(np.int32),
            1 - np.abs(pixel - position),
            extend_edges | (pixel == inside),
        )

    (across, x_weight, x_inside), (down, y_weight, y_inside) = taps(from_x), taps(from_y)
    columns = np.where(y_inside[:, None] & x_inside, down[:, None] * source + across, source**2)
    weights = (y_weight[:, None] * x_weight * gain).astype(np.float32)
    rows = np.broadcast_to(rows.astype(np.int32), columns.shape)
    entries = weights.ravel(), (rows.ravel(), columns.ravel())
    return sparse.coo_array(entries, shape=(side**2, source**2 + 1)).tocsr()


@lru_cache(1500)
def _box_filter(side: int, length: float) -> Array:
    """Motion blur, applied to the cosines of the grid so that it can be shorter than a cell."""
    cosines = cosine_rows(side)
    return np.asarray((cosines.T * np.sinc(np.arange(side) * length / 2)) @ cosines, np.float32)


def cosine_rows(size: int) -> Array:
    """The orthonormal discrete cosine transform: row k has k half waves."""
    rows = np.cos(np.pi * np.arange(size)[:, None] * (np.arange(size) + 0.5) / size)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
