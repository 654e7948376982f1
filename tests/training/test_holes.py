"""Zeros with no value are named, and zeros that are part of the picture are not."""

import numpy as np
import pytest
from scipy import ndimage
from small_photos import bracket, covered, grid

from eigenpose.training.prepare.holes import check_holes

PART = covered(bracket, 20, 300) > 0.5
DEPTH = np.where(PART, 600 + 40 * grid(side=300)[0], 900).astype(np.uint16)
KEPT = (np.random.default_rng(0).random((100, 100)) > 0.01).repeat(3, 0).repeat(3, 1)


@pytest.mark.parametrize("depth", [DEPTH, DEPTH[..., None], np.float32(DEPTH / 1000)])
def test_dropouts_are_named_and_the_advice_removes_them(depth):
    depth = depth * KEPT.reshape(depth.shape)
    with pytest.raises(ValueError, match="zeros with no value"):
        check_holes(depth)
    nearest = ndimage.distance_transform_edt(
        depth == 0, return_distances=False, return_indices=True
    )
    assert check_holes(depth[tuple(nearest)]) is None


def test_zeros_that_belong_to_the_picture_pass():
    dark = (DEPTH * PART + np.random.default_rng(1).normal(4, 3, PART.shape)).clip(0).astype("u2")
    for pixels in DEPTH, DEPTH * PART, dark, np.float32(KEPT), np.uint8(DEPTH // 4 * KEPT):
        assert check_holes(pixels) is None
