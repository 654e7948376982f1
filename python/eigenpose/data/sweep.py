"""How far an object turns before its picture repeats, from how fast its surface moves.

A point at the radius R travels 2 pi R in a turn. If the picture repeats when the fastest points
have gone half as far, then the object may be symmetric, and that was half a turn.
"""

import numpy as np
from scipy import ndimage

from .curve import Array

FRAMES = 72  # of one repeat
_SHARES = np.linspace(-1.5, 1.5, 61)  # of the speed that a whole turn gives its outermost point
_BLUR = 0.7  # pixels, which hides whether a shift is a whole number of them
_PATCH = 5, 7  # pixels down and across
_DISTINCT = 0.2  # a patch's misfit at its own speed, as a share of its mean at all speeds
_FASTEST = 97  # the percentile of the patches; those above it are mismatches


def sweep(loop: Array) -> float:
    """The share of a turn that grey frames, spread evenly over one repeat, seem to show."""
    change = (loop - loop.mean(axis=0)).astype(np.float32)
    # The camera may lie on its side.
    return max(_sideways(change), _sideways(change.transpose(0, 2, 1)))


def _sideways(change: Array) -> float:
    spread = change.std(axis=0)
    moving = spread >= spread.max() / 5
    width = np.ptp(np.flatnonzero(moving.any(axis=0))) + 1
    smooth = ndimage.gaussian_filter(change, (0, 0.5, _BLUR))
    misfits = np.stack(
        [_misfit(smooth, s * np.pi * width / len(change))[:, moving] for s in _SHARES]
    )
    usual, best = misfits.mean(axis=0), misfits.argmin(axis=0)
    followed = (misfits.min(axis=0) < _DISTINCT * usual) & (usual > usual.mean() / 8)
    followed &= (best > 0) & (best < len(_SHARES) - 1)
    return float(np.percentile(np.abs(_SHARES[best[followed]]), _FASTEST)) if followed.any() else 0


def _misfit(frames: Array, speed: float) -> Array:
    """Of each patch of every third frame, with the frames beside it at `speed` pixels a frame."""
    apart = np.subtract.outer(*[np.arange(frames.shape[2], dtype=np.float32)] * 2)
    before, now, after = (
        frames[step : len(frames) - 2 + step : 3]
        @ np.exp(-0.5 * np.minimum(((apart - (step - 1) * float(speed)) / _BLUR) ** 2, 50))
        for step in range(3)
    )
    return np.asarray(
        ndimage.uniform_filter((before - now) ** 2 + (after - now) ** 2, (1, *_PATCH))
    )
