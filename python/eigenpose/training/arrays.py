"""Types and small sums that the steps of training share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def wrapped(offset: Array, period: float) -> Array:
    """Differences of angle, brought into [-period / 2, period / 2)."""
    return (offset + period / 2) % period - period / 2


def mix(weights: Array, stack: Array) -> Array:
    """Weighted sums of a stack of arrays: one for each row of `weights`."""
    flat = weights.astype(stack.dtype) @ stack.reshape(len(stack), -1)
    return np.asarray(flat).reshape(len(weights), *stack.shape[1:])


def second_moments(samples: Array) -> Array:
    """(..., samples, size) to (..., size, size), about zero."""
    return np.asarray(samples.swapaxes(-1, -2) @ samples / samples.shape[-2])


def covariances(samples: Array) -> Array:
    """(..., samples, size) to (..., size, size), about the mean."""
    return second_moments(samples - samples.mean(-2, keepdims=True))


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def thinned(array: Array, most: int) -> Array:
    """At most `most` of the rows, evenly spaced."""
    return array[:: -(-len(array) // most)]
