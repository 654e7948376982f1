"""Operations on maps whose last two axes are row and column, on a whole stack at once."""

import numpy as np
from scipy import ndimage

from ..arrays import Array


def grown(maps: Array, steps: int = 1) -> Array:
    """The maximum over an octagon of this radius. Many times as fast as SciPy's filters."""
    for step in range(steps):
        source, maps = maps, maps.copy()
        np.maximum(maps[..., 1:, :], source[..., :-1, :], out=maps[..., 1:, :])
        np.maximum(maps[..., :-1, :], source[..., 1:, :], out=maps[..., :-1, :])
        source = maps.copy() if step % 2 else source
        np.maximum(maps[..., 1:], source[..., :-1], out=maps[..., 1:])
        np.maximum(maps[..., :-1], source[..., 1:], out=maps[..., :-1])
    return maps


def shrunk(masks: Array, steps: int = 1) -> Array:
    return ~grown(~masks, steps)


def closed(masks: Array, steps: int) -> Array:
    """Gaps are bridged, but not the one between a shape and the frame's edge."""
    padded = np.pad(masks, [(0, 0)] * (masks.ndim - 2) + [(steps, steps)] * 2)
    return shrunk(grown(padded, steps), steps)[..., steps:-steps, steps:-steps]


def pieces(masks: Array) -> Array:
    """A number for each connected piece in a stack of masks, and 0 between them."""
    links = np.zeros((3, 3, 3), bool)
    links[1] = ndimage.generate_binary_structure(2, 1)
    return np.asarray(ndimage.label(masks, links, output=np.intp)[0])


def main_pieces(masks: Array, share: float) -> Array:
    """Each mask without the pieces that have less than this share of its largest one's area."""
    numbers = pieces(masks)
    areas = np.bincount(numbers.ravel())[numbers] * masks
    return np.asarray(masks & (areas >= share * areas.max((1, 2), keepdims=True)))


def spanned(masks: Array, axis: int = -1) -> Array:
    """The masks, and all that lies between two of their pixels in a row (or a column, with -2)."""
    after = np.flip(np.logical_or.accumulate(np.flip(masks, axis), axis), axis)
    return np.asarray(np.logical_or.accumulate(masks, axis) & after)


def hull(mask: Array) -> Array:
    """The convex hull of one mask, as a polygon of 24 sides."""
    turns = np.arange(12)[:, None, None] * np.pi / 12
    rows, columns = np.indices(mask.shape)
    along = rows * np.cos(turns) + columns * np.sin(turns)
    low = along.min((1, 2), where=mask, initial=np.inf, keepdims=True)
    high = along.max((1, 2), where=mask, initial=-np.inf, keepdims=True)
    return np.asarray(((along >= low - 0.01) & (along <= high + 0.01)).all(0))


def border(side: int, width: int) -> Array:
    inner = np.zeros((side, side), bool)
    inner[width:-width, width:-width] = True
    return ~inner


def blurred(maps: Array, sigma: float) -> Array:
    steps = np.arange(maps.shape[-1], dtype=np.float32)
    kernel = np.exp(-0.5 * np.minimum(((steps[:, None] - steps) / sigma) ** 2, 50))
    kernel = (kernel / kernel.sum(1, keepdims=True)).astype(np.float32)
    return np.asarray(kernel @ maps.astype(np.float32, copy=False) @ kernel.T)


def filled_in(maps: Array, known: Array) -> Array:
    """The maps, continued smoothly from where they are known to everywhere else."""
    total: Array = np.zeros((), np.float32)
    weight: Array = np.full((), 1e-20, np.float32)
    sigma, trust = 1.0, 1.0
    while sigma < maps.shape[-1]:
        total = total + trust * blurred(maps * known, sigma)
        weight = weight + trust * blurred(known, sigma)
        sigma, trust = 2.5 * sigma, trust / 12
    return np.where(known, maps, total / weight)
