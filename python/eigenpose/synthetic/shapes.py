"""The unit box, ball and cylinder, as a ray caster needs them.

Points have shape (3, ...). The camera is orthographic, so all rays share one direction.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Span = tuple[Floats, Floats]


class Shape(Protocol):
    def span(self, origins: Floats, direction: Floats) -> Span:
        """Where each ray enters and leaves. A ray that misses leaves no later than it enters."""

    def normals(self, points: Floats) -> Floats:
        """Outward normals of any length, rounded near the edges so that these catch the light."""

    def support(self, directions: Floats) -> Floats:
        """The largest dot product of each direction with a point of the shape."""


class Box:
    def span(self, origins: Floats, direction: Floats) -> Span:
        x, y, z = (_slab(origins[axis], direction[axis]) for axis in range(3))
        return _overlap(_overlap(x, y), z)

    def normals(self, points: Floats) -> Floats:
        return points * _bevel(points * points)

    def support(self, directions: Floats) -> Floats:
        return np.asarray(np.abs(directions).sum(axis=0))


class Ball:
    def span(self, origins: Floats, direction: Floats) -> Span:
        return _round(origins, direction)

    def normals(self, points: Floats) -> Floats:
        return points

    def support(self, directions: Floats) -> Floats:
        return np.asarray(np.linalg.norm(directions, axis=0))


class Cylinder:
    """Its axis is z."""

    def span(self, origins: Floats, direction: Floats) -> Span:
        return _overlap(_round(origins[:2], direction[:2]), _slab(origins[2], direction[2]))

    def normals(self, points: Floats) -> Floats:
        squares = points * points
        squares[:2] = squares[0] + squares[1]
        return points * _bevel(squares)

    def support(self, directions: Floats) -> Floats:
        return np.asarray(np.hypot(directions[0], directions[1]) + np.abs(directions[2]))


def _slab(origins: Floats, direction: np.float32) -> Span:
    """The stretch of each ray on which one coordinate lies in [-1, 1]."""
    inverse = 1 / (float(direction) or 1e-9)
    middle = origins * np.float32(-inverse)
    return middle - np.float32(abs(inverse)), middle + np.float32(abs(inverse))


def _round(origins: Floats, direction: Floats) -> Span:
    """The roots of |origin + t direction| = 1, in two or three dimensions."""
    inverse = 1 / max(float(direction @ direction), 1e-12)
    middle = np.einsum("i...,i->...", origins, direction * -inverse)
    outside = np.einsum("i...,i...->...", origins, origins) - 1
    half = np.sqrt(np.maximum(middle * middle - outside * inverse, 0))
    return middle - half, middle + half


def _overlap(first: Span, second: Span) -> Span:
    return np.maximum(first[0], second[0]), np.minimum(first[1], second[1])


def _bevel(squares: Floats) -> Floats:
    """A 32nd power: 1 on a face, and next to 0 a little way from it. The floor avoids denormals."""
    weights = np.maximum(squares, np.float32(0.25))
    for _ in range(4):
        weights *= weights
    return weights
