"""Whitening factors in fixed point, as the model file holds them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from ..arrays import Array

Rounded = tuple[NDArray[np.int16], NDArray[np.float32]]  # lower triangles, and their rows' gains

_WHOLE_COLUMNS = 8  # they vary the most, so their rounding would cost the most
_LONGEST_ROW = 66_000  # no product with a point overflows
_WORST_ERROR = 0.15  # that packing may add to a whitened residual, in standard deviations


def whitening(roots: Array) -> Array:
    """The factors W, with W'W the inverse of the covariance, from its Cholesky roots."""
    flat = roots.reshape(-1, *roots.shape[-2:])
    # The transpose is in the Fortran order that LAPACK takes.
    return np.array([lapack.dtrtri(root.T, lower=0)[0].T for root in flat]).reshape(roots.shape)


def whole(roots: Array) -> Rounded:
    """The factors with 16 bits for each entry."""
    factors = whitening(roots)
    gains = np.linalg.norm(factors, axis=-1) / 32_000
    entries = np.rint(factors / gains[..., None])
    diagonal = np.einsum("...ii->...i", entries)
    np.maximum(diagonal, 1, out=diagonal)
    return _stored(entries, gains)


def packed(roots: Array) -> Rounded:
    """The factors with two entries in most int16, or whole ones if that would cost precision.

    Eight bits rounded plainly would add several percent to the angle error. Components are
    correlated, though, so each column can make up for the rounding of those after it.
    """
    factors = whitening(roots)
    # Both leave room for what the columns make up.
    gains = np.maximum(np.abs(factors).max(-1) / 31_500, np.linalg.norm(factors, axis=-1) / 60_000)
    exact = factors / gains[..., None]
    size = roots.shape[-1]
    entries, errors = np.zeros((len(roots), size, size + 2)), np.zeros_like(exact)
    for column in reversed(range(size)):
        owed = errors[:, column:, column + 1 :] @ roots[:, column + 1 :, column, None]
        wanted = exact[:, column:, column] - owed[..., 0] / roots[:, column, column, None]
        step, low = 1, np.zeros_like(wanted)
        if column >= _WHOLE_COLUMNS:
            step, low = 256, entries[:, column:, column + 2] / 256 * (column % 4 < 2)
        most = 32_512 // step
        entries[:, column:, column] = step * np.rint((wanted - low) / step).clip(-most, most) + low
        errors[:, column:, column] = entries[:, column:, column] - exact[:, column:, column]
    added = np.linalg.norm(gains[..., None] * errors @ roots, axis=(1, 2)) / np.sqrt(size)
    sound = np.einsum("kii->ki", entries[..., :size]).min() > 0
    if (
        sound
        and np.linalg.norm(entries, axis=-1).max() <= _LONGEST_ROW
        and added.max() <= _WORST_ERROR
    ):
        return _stored(entries, gains)
    return whole(roots)


def _stored(entries: Array, gains: Array) -> Rounded:
    rows, columns = np.tril_indices(gains.shape[-1])
    return entries[..., rows, columns].astype(np.int16), gains.astype(np.float32)
