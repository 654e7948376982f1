"""Timing that is fair on a noisy machine: rivals take turns, and the median counts."""

import gc
import statistics
import time
from collections.abc import Callable, Iterable, Mapping

from .settings import sized

type Job = Callable[[], object]


def race(jobs: Mapping[str, Job], frames: int = 1, rounds: int = 15) -> dict[str, float]:
    """Each job's median microseconds a frame, where one call of a job handles `frames` frames."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for job in jobs.values():
        job()  # the first call pays for lazy set-up
    gc.disable()  # a collection would charge one job for the garbage of all
    try:
        for _ in range(sized(rounds, 1)):
            for name, job in jobs.items():
                start = time.perf_counter()
                job()
                seconds[name].append(time.perf_counter() - start)
    finally:
        gc.enable()
    return {name: 1e6 * statistics.median(runs) / frames for name, runs in seconds.items()}


def one_by_one[Frame](function: Callable[[Frame], object], frames: Iterable[Frame]) -> list[float]:
    """Each frame's microseconds: the least of five passes, so that no interruption counts."""

    def once(frame: Frame) -> float:
        start = time.perf_counter()
        function(frame)
        return 1e6 * (time.perf_counter() - start)

    ready = list(frames)
    return list(map(min, *([once(frame) for frame in ready] for _ in range(5)), strict=True))


def each[Frame](function: Callable[[Frame], object], frames: Iterable[Frame]) -> Job:
    """A job that calls `function` on one frame at a time."""
    ready = list(frames)  # slicing a stack costs about 0.1 microseconds a frame

    def job() -> None:
        for frame in ready:
            function(frame)

    return job
