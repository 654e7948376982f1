"""Everything but a query: training, adding, files, imports and the commands."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

import eigenpose

from . import cnn, data
from .data import Photos
from .tables import print_table
from .timing import Job, race
from .workloads import twenty_objects

# Peak memory is read in a process of its own, which holds the photos too. This needs Linux.
_TRAIN = """
import re, sys, time
import eigenpose
from bench import data
photos, train = data.rendered(int(sys.argv[1]), views=72, tests=1).train, eigenpose.train
start = time.perf_counter()
train(*photos)
seconds = time.perf_counter() - start
print(seconds, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
_IMPORT = (
    "import numpy, time; t = time.perf_counter(); import eigenpose; print(time.perf_counter() - t)"
)


def main() -> None:
    name, split = twenty_objects()
    with tempfile.TemporaryDirectory() as folder:
        _library(name, split.train, Path(folder))
        _commands(name, split.train, Path(folder))
    rows = []
    for objects in (25, 100):
        data.rendered(objects, views=72, tests=1)
        seconds, kilobytes = map(float, _python("-c", _TRAIN, str(objects)).split())
        rows.append([objects, seconds, 1e3 * seconds / (72 * objects), kilobytes / 1e6])
    print_table(
        "Training on 72 rendered views", ["objects", "seconds", "ms a photo", "peak GB"], rows
    )


def _seconds(job: Job, rounds: int = 3) -> float:
    return race({"job": job}, rounds=rounds)["job"] / 1e6


def _python(*arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _library(name: str, photos: Photos, folder: Path) -> None:
    model, path = eigenpose.train(*photos), folder / "model.epose"
    model.save(path)
    last = photos.only(photos.names[-1:])
    others = model.remove(last.labels[0])
    training, network = _seconds(lambda: eigenpose.train(*photos)), cnn.train(photos)
    imports = statistics.median(float(_python("-c", _IMPORT)) for _ in range(9))
    rows = [
        ["train, seconds", training],
        ["the CNN's training, seconds", network.training_seconds],
        ["ratio", network.training_seconds / training],
        [
            "train with occlusion=True, seconds",
            _seconds(lambda: eigenpose.train(*photos, occlusion=True), 1),
        ],
        ["add one object, seconds", _seconds(lambda: others.add(last.images, last.angles, "new"))],
        ["load, ms", 1e3 * _seconds(lambda: eigenpose.load(path), 9)],
        ["file, MB an object", path.stat().st_size / 1e6 / len(model.labels)],
        ["import after NumPy, ms", 1e3 * imports],
    ]
    print_table(f"{name}, one thread", ["", "measured"], rows)


def _commands(name: str, photos: Photos, folder: Path) -> None:
    files, model = folder / "photos", folder / "model.epose"
    files.mkdir()
    for image, angle, label in zip(*photos, strict=True):
        Image.fromarray(image).save(files / f"{label}__{angle:g}.png")
    paths, first = sorted(files.iterdir()), photos.names[0]
    commands = {
        "train": ["train", files, "-o", model],
        "predict, one file": ["predict", model, paths[0]],
        f"predict, {len(paths)} files": ["predict", model, *paths],
        "evaluate --report": ["evaluate", model, files, "--report", folder / "report.html"],
        "remove": ["remove", model, first],
        "add": ["add", model, files, "--label", first],
    }
    rows = []
    for title, arguments in commands.items():
        start = time.perf_counter()
        _python("-m", "eigenpose", *arguments)
        rows.append([title, time.perf_counter() - start])
    print_table(f"{name}, commands from start to exit", ["", "seconds"], rows)
