"""Timing that is fair on a noisy machine: rivals take turns, and the median counts."""

import gc
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

Job = Callable[[], object]
Frame = TypeVar("Frame")


def race(jobs: Mapping[str, Job], frames: int = 1, rounds: int = 15) -> dict[str, float]:
    """Each job's median microseconds a frame, where one call of a job handles `frames` frames."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for job in jobs.values():
        job()  # the first call pays for lazy set-up
    gc.disable()  # a collection would charge one job for the garbage of all
    try:
        for _ in range(rounds):
            for name, job in jobs.items():
                start = time.perf_counter()
                job()
                seconds[name].append(time.perf_counter() - start)
    finally:
        gc.enable()
    return {name: 1e6 * statistics.median(runs) / frames for name, runs in seconds.items()}


def each(function: Callable[[Frame], object], frames: Iterable[Frame]) -> Job:
    """A job that calls `function` on one frame at a time."""
    ready = list(frames)  # slicing a stack costs about 0.1 microseconds a frame

    def job() -> None:
        for frame in ready:
            function(frame)

    return job
