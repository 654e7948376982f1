"""The standard sets of frames, and how answers to them are scored."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import eigenpose
from eigenpose.evaluation import WRONG_DEGREES
from eigenpose.synthetic import clean, relight

from . import data
from .data import Photos, Pixels, Split


def twenty_objects(views: int = 36) -> tuple[str, Split]:
    """COIL-20 if EIGENPOSE_DATA is set, and otherwise rendered solids; with the set's name."""
    coil = data.coil20()
    if coil is None:
        return "20 rendered objects", data.rendered(views=views)
    return "COIL-20", data.split(coil, views)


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
    right: NDArray[np.bool_]  # named rightly
    error: NDArray[np.float64]

    @staticmethod
    def of(
        indices: NDArray[np.integer], angles: NDArray[np.floating], truth: Photos, names: list[str]
    ) -> "Score":
        error = np.abs((angles - truth.angles + 180) % 360 - 180)
        return Score(indices == truth.indices(names), error)

    @staticmethod
    def of_batch(batch: eigenpose.Batch, truth: Photos, model: eigenpose.Model) -> "Score":
        return Score.of(batch.index, batch.angle, truth, list(map(str, model.labels)))

    @property
    def named(self) -> float:
        return 100 * float(self.right.mean())

    @property
    def mean(self) -> float:
        return float(self.error[self.right].mean())

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return ~(self.right & (self.error <= WRONG_DEGREES))

    def percentile(self, share: float) -> float:
        return float(np.percentile(self.error[self.right], share))

    def within(self, degrees: float) -> float:
        return 100 * float((self.right & (self.error <= degrees)).mean())
