"""Types and small sums that the steps of training share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

type Array = NDArray[Any]


def wrapped(offset: Array, period: float | Array) -> Array:
    """Differences of angle, brought into [-period / 2, period / 2)."""
    wrapped: Array = (offset + period / 2) % period - period / 2
    return wrapped


def arc_degrees(poses: Array, others: Array, period: float) -> Array:
    """Between (..., angle or tilt) poses: of turn if the tilt is NaN, and else of arc."""
    turn = np.radians(wrapped(poses[..., 0] - others[..., 0], period))
    first, second = (np.radians(np.nan_to_num(each[..., 1])) for each in (poses, others))
    chord2 = (
        np.sin((first - second) / 2) ** 2 + np.cos(first) * np.cos(second) * np.sin(turn / 2) ** 2
    )
    return np.asarray(np.degrees(2 * np.arcsin(np.sqrt(chord2.clip(0, 1)))))


def mix(weights: Array, stack: Array) -> Array:
    """Weighted sums of a stack of arrays: one for each row of `weights`."""
    flat = weights.astype(stack.dtype) @ stack.reshape(len(stack), -1)
    return np.asarray(flat).reshape(len(weights), *stack.shape[1:])


def sampled(images: Array, places: Array) -> Array:
    """Bilinear samples of square (image, row, column, ...) at (row or column, image, y, x)."""
    count, side = images.shape[:2]
    down, across = np.clip(places, 0, side - 1.001)
    row, column = down.astype(np.int32), across.astype(np.int32)
    first = (np.arange(count, dtype=np.int32)[:, None, None] * side + row) * side + column
    pixels = images.reshape(count * side * side, *images.shape[3:])
    shape = first.shape + (1,) * (images.ndim - 3)
    x, y = ((at - np.floor(at)).reshape(shape) for at in (across, down))
    a, b, c, d = (pixels.take(first + offset, axis=0) for offset in (0, 1, side, side + 1))
    top = a + x * (b - a)
    return np.asarray(top + y * (c + x * (d - c) - top))


def second_moments(samples: Array) -> Array:
    """(..., samples, size) to (..., size, size), about zero."""
    return np.asarray(samples.swapaxes(-1, -2) @ samples / samples.shape[-2])


def covariances(samples: Array) -> Array:
    """(..., samples, size) to (..., size, size), about the mean."""
    return second_moments(samples - samples.mean(-2, keepdims=True))


def whitening(matrices: Array) -> Array:
    """The lower triangular W of each covariance, with W'W its inverse."""
    roots = np.linalg.cholesky(matrices.astype(np.float64))
    # The transpose is in the Fortran order that LAPACK takes.
    return np.array([lapack.dtrtri(root.T, lower=0)[0].T for root in roots])


def solved_by(matrices: Array, rows: Array) -> Array:
    """Each stack of rows times the inverse of its covariance."""
    solutions = [lapack.dposv(a.T, b.T, lower=1) for a, b in zip(matrices, rows, strict=True)]
    if any(failure for _, _, failure in solutions):
        raise np.linalg.LinAlgError("a covariance is not positive definite")
    return np.array([solution.T for _, solution, _ in solutions])


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def thinned(array: Array, most: int) -> Array:
    """At most `most` of the rows, evenly spaced."""
    return array[:: -(-len(array) // most)]
