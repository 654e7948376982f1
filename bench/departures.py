"""The five methods, and what each default that departs from the papers gains."""

from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.interpolate import CubicSpline
from sklearn.metrics.pairwise import euclidean_distances

import eigenpose
from eigenpose.schema.records import Array, ObjectModel
from eigenpose.synthetic import jitter
from eigenpose.training.fit import eigenimages
from eigenpose.training.interpolate import gaussians, morph
from eigenpose.training.options import METHODS

from .data import Pixels
from .tables import publish
from .workloads import Score, Workload, forced, twenty_objects

_FIGURES = "error, clean", "error, jittered", "named, jittered %"
_PLACES = 1440  # in a period, at which the float64 search measures

type Row = list[object]


class Trial:
    """Training photos, and test photos both clean and jittered."""

    def __init__(self, work: Workload) -> None:
        self.work, self._tests = work, (work.test, work.test.spoiled(jitter, seed=3))

    def trained(self, name: str, **options: Any) -> Row:
        return self.row(name, eigenpose.train(*self.work.train, **options))

    def row(self, name: str, model: eigenpose.Model) -> Row:
        return _row(name, *(Score.of(forced(model), test) for test in self._tests))

    def searched(self, name: str, *, determinant: bool) -> Row:
        """The lowest score over every object and angle, in float64 and with no second look."""
        model = self.work.model

        def search(stack: Pixels) -> tuple[Array, Array]:
            points = np.array([model.project(frame) for frame in stack], np.float64)
            found = [_lowest(own, points, determinant) for own in model._contents.objects]
            scores, angles = np.swapaxes(found, 0, 1)
            return scores.argmin(0), angles[scores.argmin(0), np.arange(len(stack))]

        return _row(name, *(Score.of_peer(search, t, self.work.train.names) for t in self._tests))


def main() -> None:
    dense, sparse = Trial(twenty_objects(36)), Trial(twenty_objects(12))
    rows = [dense.row('`"pi"`', dense.work.model)]
    rows += [dense.trained(f'`"{method}"`', method=method) for method in METHODS if method != "pi"]
    publish("methods", [dense.work.name, *_FIGURES], rows)
    publish("departures", [dense.work.name, *_FIGURES], list(_undone(dense, sparse)))


def _row(name: str, clean: Score, jittered: Score) -> Row:
    return [name, clean.mean, jittered.mean, jittered.named]


def _undone(dense: Trial, sparse: Trial) -> Iterator[Row]:
    yield dense.searched("lowest score, with log-determinant", determinant=True)
    yield dense.searched("lowest Mahalanobis distance", determinant=False)
    yield dense.trained("the paper's 25 copies", augment="paper")
    with patch.object(eigenimages, "_MIRRORED_LOSS", 0.0):
        yield dense.trained("eigenimages not mirrored")
    with patch.object(gaussians, "_MISS", 0.0):
        yield dense.trained("no interpolation error")
    yield dense.trained("64 components", components=64)
    yield dense.trained("32 cells a side", resolution=32)
    yield sparse.row("12 views", sparse.work.model)
    with patch.object(morph, "_WIDE", np.inf):
        yield sparse.trained("12 views, no optical flow")


def _lowest(own: ObjectModel, points: Array, determinant: bool) -> tuple[Array, Array]:
    """Each point's lowest score on one closed curve, and the angle at which it lies."""
    ((turn, _),), tables = own.sheets, own.manifold
    count, size = tables.gains.shape
    means, points = tables.means[:, :size].astype(np.float64), points[:, :size]
    places = np.arange(_PLACES) / _PLACES
    knots = np.linspace(0, 1, turn.knots + 1)
    curve = CubicSpline(knots, np.r_[means, means[:1]], bc_type="periodic")(places)
    scores = np.zeros((_PLACES, len(points)))
    for root, gains, one in zip(tables.roots, tables.gains, np.eye(count), strict=True):
        factor = np.zeros((size, size))
        factor[np.tril_indices(size)] = root
        factor *= gains[:, None]
        weights = np.interp(places, np.arange(count) / count, one, period=1)
        near = weights > 0
        misfits = euclidean_distances(curve[near] @ factor.T, points @ factor.T, squared=True)
        volume = -2 * np.log(factor.diagonal()).sum() if determinant else 0
        scores[near] += weights[near, None] * (misfits + volume)
    return scores.min(0), turn.start + own.period * places[scores.argmin(0)]
