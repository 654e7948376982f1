"""Microseconds a frame from Python: beside the peers, by the caches' state, and by the query."""

import itertools
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import eigenpose
from eigenpose.synthetic import Solid, occlude

from . import cnn, peers
from .data import Photos, Pixels
from .settings import sized
from .tables import publish
from .timing import each, one_by_one, race
from .workloads import (
    Score,
    Workload,
    forced,
    mixed,
    noise,
    only,
    rebuilt,
    rendered,
    twenty_objects,
)

type Query = Callable[[Pixels], object]

_FLOOD = 96 << 20  # bytes, which is more than any cache holds
_STREAM = f"""
import numpy, os
memory, parent = numpy.ones({4 * _FLOOD}, numpy.uint8), os.getppid()
print(flush=True)
while os.getppid() == parent:
    memory += 1
"""


def main() -> None:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = cpu[1] if cpu else platform.machine(), eigenpose.simd(), platform.python_version()
    publish("machine", ["CPU", "kernels", "Python"], [machine])

    work = twenty_objects(36)
    frames = mixed(work.test)
    kinds = peers.NumpyPca, peers.Faiss, peers.ScikitLearn, peers.EigenFaces
    rivals = [*(kind(work.train) for kind in kinds), cnn.train(work.train).peer]
    _against_peers(work, frames, rivals)
    _caches(work, frames.images, {"NumPy": rivals[0].one, "FAISS": rivals[1].one})
    _contents(work, frames)
    _variants(work, frames)


def _against_peers(work: Workload, frames: Photos, rivals: list[peers.Peer]) -> None:
    model, images = work.model, frames.images
    ours, rows = Score.of(forced(model), frames), []
    # One race for each pair: a slow peer's turn would leave the caches cold for the next.
    for peer in rivals:
        singly = {"ours": each(model.predict, images), "peer": each(peer.one, images)}
        at_once = {"ours": partial(model.predict_batch, images), "peer": partial(peer.many, images)}
        one, many = race(singly, len(images)), race(at_once, len(images))
        if not rows:
            rows.append(["eigenpose", ours.named, ours.mean, one["ours"], None, many["ours"], None])
        score = Score.of_peer(peer.many, frames, work.train.names)
        times = [cell for t in (one, many) for cell in (t["peer"], t["peer"] / t["ours"])]
        rows.append([peer.name, score.named, score.mean, *times])
    publish("peers", [work.name, "named %", "error", "µs", "ratio", "batch, µs", "ratio"], rows)


def _caches(work: Workload, images: Pixels, rivals: Mapping[str, Query]) -> None:
    queries = {"eigenpose": work.model.predict, **rivals, "an empty call": id}
    jobs = {name: each(query, images) for name, query in queries.items()}
    runs = {"warm": race(jobs, len(images), 31), "cold": _cold(queries, images)}
    with _busy_neighbour():
        runs["busy neighbour"] = race(jobs, len(images), 31)
    rows = [
        [state, *times.values(), min(times[name] for name in rivals) / times["eigenpose"]]
        for state, times in runs.items()
    ]
    publish("caches", ["µs", *queries, "ratio to the faster"], rows)


def _cold(queries: Mapping[str, Query], images: Pixels) -> dict[str, float]:
    """As in a camera loop: other work has emptied the caches, and only the frame is fresh."""
    flood = np.zeros(_FLOOD, np.uint8)
    seconds: dict[str, list[float]] = {name: [] for name in queries}
    for image in images[: sized(150, 3)]:
        for name, query in queries.items():
            flood += 1
            frame, _ = image.copy(), time.perf_counter()  # the clock's own code is warm
            start = time.perf_counter()
            query(frame)
            seconds[name].append(time.perf_counter() - start)
    return {name: 1e6 * float(np.median(runs)) for name, runs in seconds.items()}


@contextmanager
def _busy_neighbour() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", _STREAM], stdout=subprocess.PIPE) as neighbour:
        try:
            assert neighbour.stdout and neighbour.stdout.readline()
            yield
        finally:
            neighbour.kill()


def _contents(work: Workload, frames: Photos) -> None:
    strangers = work.train.names[::4]
    known = [name for name in work.train.names if name not in strangers]
    model, seen = only(work.model, known), frames.only(known)
    doubting = rebuilt(
        model,
        [replace(own, limits=own.limits._replace(clear=0)) for own in model._contents.objects],
    )
    hidden = seen.spoiled(occlude("flat", 0.1)).images[: sized(200, 4)]
    cases = {
        "known": (model, seen.images),
        "known, forced to look twice": (doubting, seen.images),
        "strangers": (model, frames.only(strangers).images),
        "noise": (model, noise(200)),
        "10% hidden": (model, hidden),
        "10% hidden, with `occlusion`": (rebuilt(model, occlusion=True), hidden),
    }
    times = {name: one_by_one(own.predict, stack) for name, (own, stack) in cases.items()}
    rows = [[name, np.median(runs), np.mean(runs), max(runs)] for name, runs in times.items()]
    publish("contents", ["µs", "median", "mean", "worst"], rows)


def _variants(work: Workload, frames: Photos) -> None:
    model, images, rows = work.model, frames.images, []

    def compare(name: str, job: Callable[[], object], usual: Callable[[], object], n: int) -> None:
        times = race({"this": job, "usual": usual}, n, 31)
        rows.append([name, times["this"], times["usual"], times["this"] / times["usual"]])

    usual, count = each(model.predict, images), len(images)
    unfolded = rebuilt(model, mirrored=False)
    compare("without the mirrored basis's shortcut", each(unfolded.predict, images), usual, count)
    few = [*work.test.images[:20]] * 36
    jobs = each(unfolded.predict, few), each(model.predict, few)
    compare("the same, on clean frames that stay in the cache", *jobs, len(few))
    compare("batch, two threads", partial(model.predict_batch, images, threads=2), usual, count)

    first = work.train.names[:1]
    own = [*work.test.only(first).images] * 20
    circle = eigenpose.train(*work.train.only(first), method="circle")
    usual = each(only(model, first).predict, own)
    compare("circle map, one object", each(circle.predict, own), usual, len(own))

    solid, model = Solid(0), rendered(36).model
    turning = [solid.render(angle) for angle in range(0, 360, 6)] * 10
    update, tick = model.track().update, itertools.count(0, 1 / 30).__next__
    # Both pay for a lambda and for reading the clock.
    tracking = each(lambda frame: update(frame, tick()), turning)
    predict, tock = model.predict, itertools.count(0, 1 / 30).__next__
    usual = each(lambda frame: (predict(frame), tock()), turning)
    compare("tracker, rendered", tracking, usual, len(turning))
    publish("variants", ["µs", "this", "plain `predict`", "ratio"], rows)
