"""Depth cameras write 0 where they measured nothing, which looks like a very strong feature."""

import numpy as np
from scipy import ndimage

from ..arrays import Array

_SAMPLES = 256  # along a side: enough to meet holes that matter
_FEWEST = 5  # patches; fewer may be the part's own holes
_SMALL = 0.005  # of the photo's area: the largest patch that counts as a dropout
_HARMFUL = 0.002  # of the photo's area: less than this in all is averaged away


def check_holes(pixels: Array) -> None:
    """Raise ValueError if a 16-bit or float photo has scattered zeros far below all else in it."""
    if pixels.dtype.itemsize == 1 or (pixels.ndim == 3 and pixels.shape[2] > 1):
        return
    stride = -(-max(pixels.shape) // _SAMPLES)
    levels = pixels[::stride, ::stride].reshape(-1, len(range(0, pixels.shape[1], stride)))
    zeros = levels == 0
    if not _HARMFUL < zeros.mean() < 1:
        return
    # In a dark or clipped photo the levels run right down to zero. A mask has only one other.
    low, high = np.quantile(levels[~zeros].astype(float), [0.001, 0.99])
    if not 0.1 * high < low < high:
        return
    areas = np.bincount(ndimage.label(zeros)[0].ravel())[1:] / zeros.size
    small = areas[areas < _SMALL]
    # Where the whole backdrop is zero, zero is a level that the model learns like any other.
    if len(small) >= _FEWEST and small.sum() > _HARMFUL and areas.max() < 0.2:
        raise ValueError(
            f"{small.sum():.1%} of its pixels are zeros with no value, like a depth map's "
            "dropouts. Fill these holes in every photo and frame, with the camera's own filter "
            "or with depth[tuple(scipy.ndimage.distance_transform_edt(depth == 0, "
            "return_distances=False, return_indices=True))]"
        )
