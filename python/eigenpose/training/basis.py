"""The eigenimages that all objects share."""

from __future__ import annotations

import numpy as np
from scipy import linalg

from .arrays import Array
from .copies import cosine_rows
from .view import View

_RIDGE = 1e-3  # of the mean variance within a view
_SMOOTHING = 0.35  # a cosine of k half waves is weighted by exp(-0.35 k^2 / components)


class BasisLearner:
    """Gathers the scatter of the copies object by object, so that memory does not grow.

    Smooth eigenimages change slowly as an object turns or shifts, so they interpolate better than
    plain ones. The SVD therefore runs on low-passed copies, and its vectors are low-passed again.
    """

    def __init__(self, view: View, components: int) -> None:
        self._view = view
        self._components = components
        frequency = np.arange(view.resolution) ** 2
        squared = np.tile((frequency[:, None] + frequency).ravel(), view.planes)
        self._kept = np.argsort(squared, kind="stable")[: max(256, 4 * components) * view.planes]
        self._kept = self._kept[:1024]
        self._weights = np.exp(-_SMOOTHING * squared[self._kept] / components)
        size = len(self._kept)
        self._within, self._between = np.zeros((size, size)), np.zeros((size, size))
        self._sum, self._objects = np.zeros(size), 0

    def cosines(self, cells: Array) -> Array:
        """The low frequencies of (photo, cell) vectors."""
        side = self._view.resolution
        rows = cosine_rows(side).astype(np.float32)
        across = (cells.reshape(-1, side) @ rows.T).reshape(-1, side, side)
        return np.asarray((rows @ across).reshape(len(cells), -1)[:, self._kept])

    def add(self, copies: Array) -> None:
        """Take one object's (photo, draw, cosine) copies. Every object weighs the same."""
        means = copies.mean(1)
        offsets = (copies - means[:, None]).reshape(-1, copies.shape[2])
        self._within += offsets.T @ offsets / len(offsets)
        self._between += means.T @ means / len(means)
        self._sum += means.mean(0)
        self._objects += 1

    def basis(self) -> Array:
        """Orthonormal rows, with the directions that best tell views apart first."""
        mean = self._sum / self._objects
        within = self._within / self._objects
        total = within + self._between / self._objects - np.outer(mean, mean)
        # The small constant settles directions that the photos leave empty: smoothest first.
        scatter = (total + 1e-9 * np.eye(len(total))) * np.outer(self._weights, self._weights)
        leading = np.linalg.svd(scatter, hermitian=True)[0][:, : self._components]
        span = np.linalg.qr(leading * self._weights[:, None])[0]

        noise = span.T @ within @ span
        noise += (_RIDGE * np.trace(noise) / len(noise) + 1e-9) * np.eye(len(noise))
        discriminants = linalg.eigh(span.T @ total @ span, noise)[1][:, ::-1]
        # QR keeps each leading subspace, which is all that a Mahalanobis distance depends on.
        return np.asarray(np.linalg.qr(self._images(span @ discriminants).T)[0].T, np.float32)

    def _images(self, columns: Array) -> Array:
        view, rows = self._view, cosine_rows(self._view.resolution)
        spectra = np.zeros((columns.shape[1], view.planes * view.resolution**2))
        spectra[:, self._kept] = columns.T
        images = rows.T @ spectra.reshape(len(spectra), view.planes, *rows.shape) @ rows
        return np.asarray((images * view.mask).reshape(len(spectra), -1))


def captured_share(vectors: Array, basis: Array) -> float:
    """How much of the change among an object's (photo, cell) vectors the eigenimages hold."""
    change = vectors - vectors.mean(0)
    return float((np.sum((change @ basis.T) ** 2) + 1e-9) / (np.sum(change**2) + 1e-9))
