"""`demo`: the whole job on rendered objects, so that it needs no photos."""

import math
import time
import timeit
from argparse import Namespace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .._core import simd
from ..evaluation import COLUMNS, evaluate
from ..learning import train
from ..model import Model
from ..synthetic import Placed, Solid, backdrop, paste, relight
from ..synthetic.spoil import Pixels, quantize
from ..text import table
from .outputs import check_picture_path, check_report_path, save_found, save_report
from .terminal import say, tracked, watched

_OBJECTS = 5
_VIEWS = np.arange(0, 360, 10.0)
_TESTS = 20  # frames of each object, and of the stranger
_BELT = 440, 1120  # pixels down and across


def demo(arguments: Namespace) -> None:
    check_report_path(arguments.report)
    if arguments.draw:
        check_picture_path(arguments.draw)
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
    height, width = clean[0].shape[:2]
    grey = [np.asarray(Image.fromarray(frame).convert("L")) for frame in clean[:-_TESTS]]
    took = _microseconds(model, grey)
    how = f"{width}x{height} grey, clean, one thread, {simd()}, from Python"
    say(f"\n{took:.1f} microseconds a frame ({how}).")
    _on_a_belt(model, solids, arguments.draw)
    if arguments.report:
        save_report(arguments.report, model, both, clean + relit)


def _on_a_belt(model: Model, solids: dict[str, Solid], picture: Path | None) -> None:
    frame, truth = _belt(solids, np.random.default_rng(0))
    found = model.find(frame)
    known = [placed for placed in truth if placed.label in model.labels]
    right = sum(
        any(r.label == p.label and math.dist((r.x, r.y), (p.x, p.y)) < 3 for r in found)
        for p in known
    )
    took = np.median(timeit.repeat(lambda: model.find(frame), number=1, repeat=9)) * 1e3
    say(
        f"On a belt of {_BELT[1]}x{_BELT[0]} pixels, it finds {right} of {len(known)} objects, and "
        f"{len(found) - right} false ones, in {took:.1f} ms."
    )
    if picture:
        save_found(picture, model, frame, found)
        say(f"Wrote {picture}")


def _belt(solids: dict[str, Solid], rng: np.random.Generator) -> tuple[Pixels, list[Placed]]:
    """Two loose rows, with each known object twice and the stranger once."""
    frame, truth = backdrop("belt", _BELT, rng, color=True), []
    labels = [*solids, *list(solids)[:_OBJECTS]]
    for place, label in enumerate(rng.permutation(labels).tolist()):
        x, y = np.add((110 + 90 * place, 125 + 210 * (place % 2)), rng.uniform(-14, 14, 2))
        angle, scale, roll = rng.uniform((0, 0.95, -8), (360, 1.35, 8))
        truth.append(Placed(label, angle, x, y, scale, roll))
        layers = solids[label].render(angle, 192, color=True, alpha=True)
        paste(frame, layers, truth[-1]._replace(scale=scale * 128 / 192))
    return quantize(frame + rng.normal(0, 2, frame.shape)), truth


def _photographed(
    solids: dict[str, Solid], angles: NDArray[np.float64]
) -> tuple[list[Pixels], list[float], list[str]]:
    """Each solid at its own row of angles."""
    labels = [label for label in solids for _ in range(angles.shape[1])]
    degrees: list[float] = angles.ravel().tolist()
    shots = tracked(list(zip(labels, degrees, strict=True)), "rendering")
    return [solids[label].render(angle, color=True) for label, angle in shots], degrees, labels


def _microseconds(model: Model, frames: list[Pixels]) -> float:
    """The mean time of `predict` over the frames, in the median of many passes."""
    passes = timeit.repeat(lambda: list(map(model.predict, frames)), number=1, repeat=51)
    return float(np.median(passes)) / len(frames) * 1e6
