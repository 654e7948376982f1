"""What each default that departs from the papers gains: undo one at a time, and measure."""

from collections.abc import Iterator
from unittest.mock import patch

import numpy as np

import eigenpose
from eigenpose import synthetic
from eigenpose.training import learner
from eigenpose.training.analyse import morph
from eigenpose.training.analyse.curves import trace
from eigenpose.training.arrays import wrapped
from eigenpose.training.fit import basis, manifold
from eigenpose.training.options import METHODS

from . import data
from .papers import coil20_or_skip, forced
from .tables import print_table

_VIEWS, _FEW_VIEWS = 36, 12
_SOLIDS = 10
_FIGURES = ("named clean, %", "error clean", "named jittered, %", "error jittered")

Row = tuple[object, ...]


class Trial:
    """Training photos, and test photos both clean and jittered."""

    def __init__(self, split: data.Split) -> None:
        self.photos = split.train
        self._tests = split.test, split.test.spoiled(synthetic.jitter)

    def row(self, name: str, model: eigenpose.Model, step: float | None = None) -> Row:
        """Errors are means over the rightly named frames, with answers rounded to `step`."""
        figures = []
        for test in self._tests:
            frames = eigenpose.evaluate(model, *test).frames
            errors = frames.error
            if step:
                errors = errors - wrapped(frames.angle, step)
            figures += [100 * np.mean(frames.label == frames.true_label), np.nanmean(abs(errors))]
        return name, *figures


def main() -> None:
    if coil := coil20_or_skip():
        _report("COIL-20", *(Trial(data.split(coil, views)) for views in (_VIEWS, _FEW_VIEWS)))
    _report("Rendered", *(Trial(data.rendered(_SOLIDS, views)) for views in (_VIEWS, _FEW_VIEWS)))


def _report(title: str, dense: Trial, sparse: Trial) -> None:
    models = {method: forced(dense.photos, method=method) for method in METHODS}
    rows = [dense.row(method, model) for method, model in models.items()]
    print_table(f"{title}: methods at their defaults", ["method", *_FIGURES], rows)
    rows = [*_undone(dense, models["pi"]), *_with_and_without_flow(sparse)]
    print_table(f"{title}: departures", ["model", *_FIGURES], rows)


def _undone(trial: Trial, default: eigenpose.Model) -> Iterator[Row]:
    photos = trial.photos
    yield trial.row("defaults", default)
    yield trial.row("the paper's 25 copies", forced(photos, augment="paper"))
    with patch.object(basis, "_SMOOTHING", 0.0):
        yield trial.row("plain eigenimages", forced(photos))
    with patch.object(basis, "_MIRRORED_LOSS", 0.0):
        yield trial.row("eigenimages that are not mirrored", forced(photos))
    with patch.object(learner, "_PACKED_OBJECTS", np.inf):
        yield trial.row("factors that are not packed", forced(photos))
    with patch.object(manifold, "_MISS", 0.0):
        yield trial.row("no spline error in the covariance", forced(photos))
    (curve,) = trace(np.unique(photos.angles), 360)
    yield trial.row("angle rounded to a knot", default, curve.step)
    yield trial.row("angle rounded to a view", default, curve.spacing)
    yield trial.row("32 cells a side", forced(photos, resolution=32))


def _with_and_without_flow(trial: Trial) -> Iterator[Row]:
    yield trial.row(f"{_FEW_VIEWS} views, defaults", forced(trial.photos))
    with patch.object(morph, "_WIDE", np.inf):
        yield trial.row(f"{_FEW_VIEWS} views, no optical flow", forced(trial.photos))
