"""Queries beside other threads."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import eigenpose
from scenes import photo


def enlarged(image):
    return image.repeat(8, 0).repeat(8, 1)


@pytest.mark.parametrize("large", [False, True])
def test_only_a_large_frame_lets_other_threads_run(model, large):
    frame = enlarged(photo(1, 10.0)) if large else photo(1, 10.0)
    model.predict(frame)
    go, ran, usual = threading.Event(), [], sys.getswitchinterval()
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    sys.setswitchinterval(100)
    try:
        other.start()
        go.set()
        end = time.monotonic() + (10 if large else 0.05)
        while not ran and time.monotonic() < end:
            model.predict(frame)
        assert bool(ran) == large
    finally:
        sys.setswitchinterval(usual)
        other.join()


def test_threads_answer_large_frames_at_once(model):
    frames = [enlarged(photo(seed, 10.0)) for seed in range(4)] * 50
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.predict, frames)) == list(map(model.predict, frames))


def test_any_number_of_threads_may_be_asked_for(model):
    frames = np.broadcast_to(photo(1, 10.0), (20_000, 96, 96))
    assert set(model.predict_batch(frames, threads=10**10).label) == {"solid1"}


def test_a_model_that_was_never_read_raises():
    with pytest.raises((AttributeError, TypeError)):
        eigenpose.Model.__new__(eigenpose.Model).predict(photo(1, 10.0))
