"""Where a sequence of photos comes back to its start, judged without their labels."""

import numpy as np
from scipy import ndimage

from ..arrays import Array, unit
from ..prepare.morphology import blurred

_REACH = 5  # steps: further apart than this, distance says little about the turn between photos
_JUMP = 2.5  # times the steps around it
_SIDE = 32  # samples along a side of the pictures that are compared


def pictures(photos: Array, blur: float = 1 / 40) -> Array:
    """Small copies of unit length that ignore exposure. `blur` is a share of the side."""
    side = photos.shape[1]
    soft = blurred(photos.transpose(0, 3, 1, 2), blur * side)
    # The same samples from either end, so that a quarter turn maps them onto each other.
    half = np.arange(side // _SIDE // 2, side // 2, max(1, side // _SIDE))
    kept = np.r_[half, side - 1 - half[::-1]]
    soft = soft[..., kept, :][..., kept]
    soft -= soft.mean((1, 2, 3), keepdims=True)
    return unit(soft.reshape(len(soft), -1)).reshape(soft.shape)


def distances(some: Array) -> Array:
    flat = some.reshape(len(some), -1).astype(float)
    squares = np.sum(flat**2, 1)
    return np.asarray(np.sqrt(np.maximum(squares[:, None] + squares - 2 * flat @ flat.T, 0)))


def is_path(apart: Array) -> bool:
    """Whether each photo leads on to the next, and is not scattered by light, place or specimen."""
    return bool(np.median(apart.diagonal(2)) > 1.2 * np.median(apart.diagonal(1)) + 1e-3)


def ends_meet(apart: Array) -> bool:
    """Whether the last photo is about as near the first as any photo is to the next."""
    return bool(apart[0, -1] < min(1.2 * apart.diagonal(1).max(), 0.75 * apart[0].max()))


def in_steps(apart: Array) -> Array:
    """Distances between evenly spaced photos, in steps, as each row's neighbours measure them."""
    reach, steps = np.arange(_REACH + 1), np.empty_like(apart)
    for photo, own in enumerate(apart):
        sides = [side[: _REACH + 1] for side in (own[photo:], own[photo::-1]) if len(side) > _REACH]
        profile = np.maximum.accumulate(np.mean(sides, 0)) + 1e-9 * reach
        steps[photo] = np.interp(own, profile, reach)
    return steps


def closures(apart: Array) -> Array:
    """Each number of evenly spaced photos after which the views repeat, in rising order.

    If the views repeat after n photos, those at a lag of k are |n - k| steps apart.
    """
    count, steps = len(apart), in_steps(apart)
    at_lag = np.array([np.mean([steps.diagonal(k), steps.diagonal(-k)]) for k in range(count)])
    lengths = np.arange(4, count + 0.7, 0.05)
    lags = np.minimum(np.rint(lengths).astype(int) + 1, count - 1)[:, None] - np.arange(3)
    wanted = np.abs(lengths[:, None] - lags)
    misfits = np.sqrt(np.mean(((at_lag[lags] - wanted) / (1 + wanted / 2)) ** 2, 1))
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(misfits, 40, "edge"), 81).min(1)
    return np.asarray(lengths[(misfits == nearby) & (misfits < 0.2) & (lengths < lengths[-1])])


def seam(apart: Array) -> float:
    """The steps from the last of evenly spaced photos on to the first; 1 unless clearly more.

    The light may drift between the two, so the gap must look like a turn from both of its sides.
    And where photos jump elsewhere too, a jump at the seam is no evidence.
    """
    inner = apart.diagonal(1)
    if np.sum(inner > _JUMP * ndimage.median_filter(inner, 9, mode="wrap")) > 1:
        return 1.0
    steps, ends = in_steps(apart), ((0, 1, 2, -1, -2), (-1, -2, -3, 0, 1))
    gaps = [steps[end, across] for end, _, _, across, _ in ends]
    turning = all(
        apart[end, second] > 1.3 * apart[end, first]
        and apart[end, beyond] > 1.03 * apart[end, across]
        for end, first, second, across, beyond in ends
    )
    return float(np.sqrt(np.prod(gaps))) if turning and min(gaps) > 1.8 else 1.0
