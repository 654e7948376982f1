"""One model among threads and processes."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scenes import answers, run_python

START = """
import os, sys
import numpy as np
import eigenpose
model, frames = eigenpose.load("model.epose"), np.load("frames.npy")
"""


@pytest.fixture
def run(model, unseen, tmp_path):
    model.save(tmp_path / "model.epose")
    np.save(tmp_path / "frames.npy", unseen.images)
    return lambda code: run_python("-c", START + code, cwd=tmp_path)


def test_loading_and_predicting_import_numpy_alone(run):
    printed = run("""
model.predict_batch(frames), model.candidates(frames[0]), model.project(frames[0])
print(model.predict(frames[0]).label, model.predict(frames[0].astype(int), label="solid0").status)
print(*sorted({"scipy", "PIL", "tqdm", "matplotlib"} & set(sys.modules)))
""")
    assert printed.split() == ["solid0", "ok"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_forked_child_gives_the_same_answers(run):
    printed = run("""
import signal
def ask():
    return model.predict_batch(frames, threads=2).angle.tolist(), model.predict(frames[0]).angle
before = ask()
if (child := os.fork()) == 0:
    signal.alarm(60)
    os._exit(0 if ask() == before else 1)
print(os.waitpid(child, 0)[1], ask() == before)
""")
    assert printed.split() == ["0", "True"]


def test_joblib_workers_give_the_same_answers(run):
    printed = run("""
from joblib import Parallel, delayed
found = Parallel(2)(delayed(model.predict)(frame) for frame in frames[::30])
print(found == [model.predict(frame) for frame in frames[::30]], len(found))
""")
    assert printed.split() == ["True", "8"]


def test_eight_threads_share_one_model(model, unseen):
    def ask(start):
        frames = unseen.images[start::8]
        return (
            answers(model, frames),
            model.predict_batch(frames * 10, threads=2).angle.tobytes(),
            model.project(frames[0]).tobytes(),
            model.candidates(frames[0]),
        )

    expected = list(map(ask, range(8)))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, [*range(8)] * 10)) == expected * 10
