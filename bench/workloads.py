"""The standard photos and models, which benchmarks share, and how answers are scored."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import eigenpose
from eigenpose.evaluation import WRONG_DEGREES
from eigenpose.schema.records import Contents, ObjectModel
from eigenpose.schema.sections import to_bytes
from eigenpose.synthetic import clean, relight

from . import data
from .data import Photos, Pixels, Split
from .settings import sized


class Workload(NamedTuple):
    name: str
    train: Photos
    test: Photos
    model: eigenpose.Model
    seconds: float  # that training took

    @staticmethod
    def of(name: str, split: Split, **options: Any) -> Workload:
        train, start = eigenpose.train, time.perf_counter()  # the import is not timed
        model = train(*split.train, **options)
        return Workload(name, *split, model, time.perf_counter() - start)


@cache
def twenty_objects(views: int) -> Workload:
    """COIL-20 if EIGENPOSE_DATA is set, and otherwise rendered solids."""
    coil = data.coil20()
    return rendered(views) if coil is None else Workload.of("COIL-20", data.split(coil, views))


@cache
def rendered(views: int) -> Workload:
    return Workload.of("Rendered", data.rendered(sized(20, 2), views))


def rebuilt(
    model: eigenpose.Model, objects: Iterable[ObjectModel] | None = None, **shared: Any
) -> eigenpose.Model:
    """A model with other objects, or other fields of its eigenspace, without training again."""
    contents = model._contents
    space = replace(contents.eigenspace, **shared)
    return eigenpose.Model(to_bytes(Contents(space, tuple(objects or contents.objects))))


def only(model: eigenpose.Model, labels: Iterable[str]) -> eigenpose.Model:
    return rebuilt(model, map(model._object, labels))


def forced(model: eigenpose.Model) -> eigenpose.Model:
    """What `false_reject=0` trains: it names an object for every frame, as the peers do."""
    return rebuilt(model, may_refuse=False)


def mixed(test: Photos) -> Photos:
    """Half clean and half relit, shuffled so that no frame hints at the next."""
    shuffled = test.take(np.random.default_rng(1).permutation(len(test.labels)))
    return shuffled.spoiled(
        lambda image, rng: (relight if rng.random() < 0.5 else clean)(image, rng), 1
    )


def noise(count: int) -> Pixels:
    return np.random.default_rng(2).integers(0, 256, (count, 128, 128), np.uint8)


@dataclass(frozen=True)
class Score:
    """Shares are percentages of all frames, and errors are degrees over the rightly named."""

    right: NDArray[np.bool_]  # named rightly
    error: NDArray[np.float64]
    accepted: NDArray[np.bool_]

    @staticmethod
    def of_peer(
        many: Callable[[Pixels], tuple[Any, Any]], truth: Photos, names: list[str]
    ) -> Score:
        """A peer never refuses, so each of its answers counts as ok."""
        indices, poses = many(truth.images)
        return Score(indices == truth.indices(names), _arcs(poses, truth), indices >= 0)

    @staticmethod
    def of(model: eigenpose.Model, truth: Photos) -> Score:
        batch = model.predict_batch(truth.images)
        poses = batch.angle if truth.angles.ndim == 1 else np.c_[batch.angle, batch.tilt]
        return Score(batch.label == truth.labels, _arcs(poses, truth), batch.status == "ok")

    @property
    def named(self) -> float:
        return 100 * float(self.right.mean())

    @property
    def mean(self) -> float:
        return float(self.error[self.right].mean())

    @property
    def median(self) -> float:
        return float(np.median(self.error[self.right]))

    @property
    def ok(self) -> float:
        return 100 * float(self.accepted.mean())

    @property
    def wrong_but_ok(self) -> float:
        return 100 * float(np.mean(self.accepted & ~(self.right & (self.error <= WRONG_DEGREES))))

    def within(self, degrees: float) -> float:
        return 100 * float((self.right & (self.error <= degrees)).mean())


def _arcs(poses: NDArray[np.floating], truth: Photos) -> NDArray[np.float64]:
    cosines = np.sum(data.directions(poses) * data.directions(truth.angles), axis=1)
    return np.degrees(np.arccos(cosines.clip(-1, 1)))
