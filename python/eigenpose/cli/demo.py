"""`demo`: the whole job on rendered objects, so that it needs no photos."""

from __future__ import annotations

import time
import timeit
from argparse import Namespace

import numpy as np
from numpy.typing import NDArray

from .._core import simd
from ..evaluation import COLUMNS, evaluate
from ..learning import train
from ..model import Model
from ..synthetic import Solid, relight
from ..synthetic.spoil import Pixels
from ..text import table
from .outputs import check_report_path, save_report
from .terminal import say, tracked, watched

_OBJECTS = 5
_VIEWS = np.arange(0, 360, 10.0)
_TESTS = 40  # frames of each object, and of the stranger


def demo(arguments: Namespace) -> None:
    check_report_path(arguments.report)
    solids = {f"solid{seed}": Solid(seed) for seed in range(_OBJECTS)}
    say(f"Rendering {_OBJECTS} objects on a turntable, at {len(_VIEWS)} angles each.")
    photos = _photographed(solids, np.tile(_VIEWS, (_OBJECTS, 1)))
    start = time.perf_counter()
    model = train(*photos, progress=watched())
    say(f"Trained in {time.perf_counter() - start:.1f} s. Testing at random unseen angles.\n")

    rng = np.random.default_rng(0)
    solids["stranger"] = Solid(_OBJECTS)
    clean, angles, labels = _photographed(solids, rng.uniform(0, 360, (len(solids), _TESTS)))
    relit = [relight(frame, rng) for frame in clean]
    rows = [
        [name, *evaluate(model, frames, angles, labels).overall.cells()]
        for name, frames in (("clean", clean), ("relit", relit))
    ]
    both = evaluate(model, clean + relit, angles * 2, labels * 2)
    say(table(["test", *COLUMNS], rows))
    say("Errors are in degrees. Relit frames are also shifted, rolled, scaled, blurred and noisy.")
    say(both.stranger_note())
    height, width = clean[0].shape
    took = _microseconds(model, clean[:-_TESTS])
    say(f"\n{took:.1f} microseconds a frame ({width}x{height}, one thread, {simd()}, from Python).")
    if arguments.report:
        save_report(arguments.report, model, both, clean + relit)


def _photographed(
    solids: dict[str, Solid], angles: NDArray[np.float64]
) -> tuple[list[Pixels], list[float], list[str]]:
    """Each solid at its own row of angles."""
    labels = [label for label in solids for _ in range(angles.shape[1])]
    degrees: list[float] = angles.ravel().tolist()
    shots = tracked(list(zip(labels, degrees, strict=True)), "rendering")
    return [solids[label].render(angle) for label, angle in shots], degrees, labels


def _microseconds(model: Model, frames: list[Pixels]) -> float:
    """The mean time of `predict` over the frames, in the median of many passes."""
    passes = timeit.repeat(lambda: list(map(model.predict, frames)), number=1, repeat=51)
    return float(np.median(passes)) / len(frames) * 1e6
