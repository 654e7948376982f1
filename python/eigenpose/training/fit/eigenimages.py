"""The eigenimages that all objects share."""

import numpy as np
from scipy import linalg

from ...schema.records import Eigenspace
from ..arrays import Array, second_moments
from ..augment.copies import Copier, cosine_rows
from ..degradations import learning_draws
from ..options import SCORED, Options
from ..prepare.view import View
from ..subject import Subject

_PHOTOS = 48  # of each object
_FEWEST_SPECIMENS = 3  # in a run of neighbours, to show how they differ
_RIDGE = 1e-3  # of the mean variance within a view
_MIRRORED_RESOLUTION = 16
# With fewer objects or sparser views, eigenimages of their own are measurably better.
_MIRRORED_OBJECTS, _MIRRORED_PHOTOS = 8, 16
_MIRRORED_LOSS = 1.45  # the most variance that they may leave out, over what free rows do


def learn_eigenspace(
    subjects: list[Subject], view: View, copier: Copier, options: Options
) -> Eigenspace:
    scatter = _Scatter(view, options.components)
    draws = learning_draws(options.variation, int(np.clip(192 // len(subjects), 24, 96)))
    cosines = scatter.cosines()
    for subject in subjects:
        # Averaging neighbours keeps what the angle changes, and drops a specimen's own look.
        runs = np.array_split(subject.layers, min(len(subject.layers), _PHOTOS))
        some = np.stack([run[0] if subject.has_tilt else run.mean(0) for run in runs])
        scatter.add(copier.vectors(some, draws, subject.aspect, subject.still, cosines))
        if len(runs[-1]) >= _FEWEST_SPECIMENS and not subject.has_tilt:
            own = copier.vectors(subject.layers, draws[:1], subject.aspect, columns=cosines)[:, 0]
            scatter.add_looks([run - run.mean(0) for run in np.array_split(own, len(runs))])
    eigenimages, mirrored = scatter.basis(options)
    return Eigenspace(
        eigenimages=eigenimages,
        scored=min(options.components, SCORED),
        mask=view.mask,
        region=view.region,
        aspects=view.aspects,
        color=options.color,
        mirrored=mirrored,
        circle=options.method == "circle",
        may_refuse=options.false_reject > 0,
        occlusion=options.occlusion,
        options=options.to_json(),
        used=np.array([view.used_in_frame, view.used_in_region]),
    )


class _Scatter:
    """Gathers the scatter of the copies object by object, so that memory does not grow."""

    def __init__(self, view: View, components: int) -> None:
        self._view = view
        self._components = components
        frequency = np.arange(view.resolution) ** 2
        squared = np.tile((frequency[:, None] + frequency).ravel(), view.planes)
        self._kept = np.argsort(squared, kind="stable")[: max(256, 4 * components) * view.planes]
        self._kept = self._kept[:1024]
        size = len(self._kept)
        self._within, self._between = np.zeros((size, size)), np.zeros((size, size))
        self._looks = np.zeros((size, size))
        self._sum, self._objects, self._photos = np.zeros(size), 0, 0

    def cosines(self) -> Array:
        """(cell, cosine): the low frequencies, in which the scatter is gathered."""
        return np.ascontiguousarray(self._images(np.eye(len(self._kept))).T, np.float32)

    def add(self, copies: Array) -> None:
        """Take one object's (photo, draw, cosine) copies. Every object weighs the same."""
        means = copies.mean(1)
        offsets = (copies - means[:, None]).reshape(-1, copies.shape[2])
        self._within += offsets.T @ offsets / len(offsets)
        self._between += means.T @ means / len(means)
        self._sum += means.mean(0)
        self._objects += 1
        self._photos += len(copies)

    def add_looks(self, runs: list[Array]) -> None:
        """Take how an object's photos differ from their neighbours' mean.

        That is noise when the rows are put in order, but no reason to keep a row.
        """
        self._looks += second_moments(np.concatenate(runs))

    def basis(self, options: Options) -> tuple[Array, bool]:
        """Orthonormal rows, with those that best tell views apart first, and whether they mirror.

        The core projects onto mirrored rows in a quarter of the time. They are used when they hold
        nearly as much, as they do for most sets of many objects.
        """
        mean = self._sum / self._objects
        within = self._within / self._objects
        total = within + self._between / self._objects - np.outer(mean, mean)
        within = within + self._looks / self._objects
        columns = _directions(total, within, np.arange(len(total)), self._components, SCORED)
        mirrored = False
        if self._may_mirror(options):
            others = self._mirrored(total, within)
            if mirrored := _left_out(total, others) <= _MIRRORED_LOSS * _left_out(total, columns):
                columns = others
        return np.asarray(_orthonormal(self._images(columns).T).T, np.float32), mirrored

    def _may_mirror(self, options: Options) -> bool:
        mask = self._view.mask
        return (
            np.array_equal(mask, mask[::-1])
            and np.array_equal(mask, mask[:, ::-1])
            and self._view.resolution == _MIRRORED_RESOLUTION
            and options.method != "circle"
            and self._objects >= _MIRRORED_OBJECTS
            and self._photos >= _MIRRORED_PHOTOS * self._objects
        )

    def _mirrored(self, total: Array, within: Array) -> Array:
        """Columns that are even or odd each way, in the turns that `projection.hpp` knows."""
        down, across = np.divmod(self._kept, self._view.resolution)
        kind = across % 2 + 2 * (down % 2)
        columns = np.zeros((len(total), self._components))
        for first in range(min(4, self._components)):
            own = np.flatnonzero(kind == first)
            count = len(range(first, self._components, 4))
            columns[own, first::4] = _directions(total, within, own, count, SCORED // 4)
        return columns

    def _images(self, columns: Array) -> Array:
        view, rows = self._view, cosine_rows(self._view.resolution)
        spectra = np.zeros((columns.shape[1], view.planes * view.resolution**2))
        spectra[:, self._kept] = columns.T
        images = rows.T @ spectra.reshape(len(spectra), view.planes, *rows.shape) @ rows
        return np.asarray((images * view.mask).reshape(len(spectra), -1))


def _directions(total: Array, within: Array, cosines: Array, count: int, scored: int) -> Array:
    """Principal columns over some of the cosines. The `scored` are turned to tell views apart."""
    total, within = total[np.ix_(cosines, cosines)], within[np.ix_(cosines, cosines)]
    # The small term settles directions that the photos leave empty: smoothest first.
    scatter = total + np.diag(1e-9 / (1 + cosines))
    columns = np.linalg.svd(scatter, hermitian=True)[0][:, :count]

    span = columns[:, :scored]
    noise = span.T @ within @ span
    noise += (_RIDGE * np.trace(noise) / len(noise) + 1e-9) * np.eye(len(noise))
    turned = _orthonormal(span @ linalg.eigh(span.T @ total @ span, noise)[1][:, ::-1])
    return np.hstack([turned, columns[:, scored:]])


def _orthonormal(columns: Array) -> Array:
    """QR keeps each leading subspace, which is all that a Mahalanobis distance depends on."""
    return np.asarray(np.linalg.qr(columns)[0])


def _left_out(scatter: Array, columns: Array) -> float:
    """The variance outside the scored components."""
    columns = columns[:, :SCORED]
    return float(np.trace(scatter) - np.trace(columns.T @ scatter @ columns))


def captured_share(vectors: Array, basis: Array) -> float:
    """How much of the change among an object's (photo, cell) vectors the eigenimages hold."""
    change = vectors - vectors.mean(0)
    return float((np.sum((change @ basis.T) ** 2) + 1e-9) / (np.sum(change**2) + 1e-9))
