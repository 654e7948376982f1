"""The blocks that the core falls back on for a partly hidden object; see cpp/src/blocks.hpp."""

from __future__ import annotations

import numpy as np

from ... import _core
from ..arrays import Array, unit
from ..augment.copies import cosine_rows
from ..prepare.view import View

COPIES = 96
NOISE = 0.01  # of a block's normalised feature
MIN_RESOLUTION = 16
_ACROSS = 5  # blocks a side, each a quarter of the side wide
_SIZE = 16  # features of a block
_FAINT = 0.1  # a block with this share of the frame's contrast is half-way to flat


def block_rows(view: View) -> Array:
    """(block * feature, cell): the lowest cosines of each block, apart from its mean level."""
    resolution, width = view.resolution, view.resolution // 4
    frequency = np.arange(width) ** 2
    lowest = np.argsort((frequency[:, None] + frequency).ravel(), kind="stable")[1:_SIZE]
    patterns = np.kron(cosine_rows(width), cosine_rows(width))[lowest].reshape(-1, width, width)
    starts = np.linspace(0, resolution - width, _ACROSS).round().astype(int)
    blocks = []
    for top in starts:
        for left in starts:
            window = np.s_[top : top + width, left : left + width]
            used = view.mask[window].astype(bool)
            if used.mean() < 0.5:
                continue
            rows = np.zeros((_SIZE, view.planes, resolution, resolution))
            centred = patterns - patterns[:, used].mean(1)[:, None, None]
            rows[:-1, 0, window[0], window[1]] = centred * used
            if view.planes == 3:
                rows[-2:] = 0
                rows[-2, 1][window] = rows[-1, 2][window] = used / width
            blocks.append(rows.reshape(_SIZE, -1))
    if not blocks:
        raise ValueError("mask leaves too little of the image for occlusion=True")
    return np.asarray(
        np.concatenate(blocks) * np.sqrt(view.mask.sum()) / (width * _FAINT), np.float32
    )


def block_features(projections: Array) -> Array:
    """From (photo, draw, block * feature) to (photo, block, draw, feature)."""
    photos, draws = projections.shape[:2]
    # An occluder changes the whole frame's contrast, which sets the scale of the projections.
    gains = np.exp(np.random.default_rng(0).uniform(-0.4, 0.2, (draws, 1))).astype(np.float32)
    features = _core.normalize_blocks(projections * gains)
    return np.ascontiguousarray(features.reshape(photos, draws, -1, _SIZE).swapaxes(1, 2))


def hide_parts(vectors: Array, view: View) -> Array:
    """Cover up to a quarter of each (sample, cell) vector with a flat patch, for calibration."""
    rng, count = np.random.default_rng(0), len(vectors)
    cells = vectors.reshape(count, view.planes, *view.mask.shape)
    size = rng.uniform(0.25, 0.5, (count, 2, 1)) * view.resolution
    start = rng.uniform(0, 1, size.shape) * (view.resolution - size)
    centres = np.arange(view.resolution) + 0.5
    inside = np.clip(np.minimum(centres - start, start + size - centres) / 1.5 + 0.5, 0, 1)
    cover = (inside[:, 0, :, None] * inside[:, 1, None, :])[:, None]
    level = rng.uniform(cells.min((2, 3)), cells.max((2, 3)))[..., None, None]
    hidden = cells + cover * (level - cells)
    hidden[:, 0] -= hidden[:, 0, view.mask > 0].mean(1)[:, None, None]
    return unit((hidden * view.mask).reshape(count, -1))
