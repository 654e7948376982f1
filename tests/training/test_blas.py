"""Training holds BLAS to one thread, and gives the caller's setting back."""

import pytest
from threadpoolctl import ThreadpoolController, threadpool_limits

import eigenpose
from eigenpose.training import pipeline
from eigenpose.training.blas import one_blas_thread
from scenes import TURN, photos


def threads():
    return {own["num_threads"] for own in ThreadpoolController().select(user_api="blas").info()}


@pytest.fixture(autouse=True)
def two_threads():
    with threadpool_limits(2, "blas"):
        if threads() != {2}:
            pytest.skip("this BLAS has no threads to limit")
        yield


def test_train_and_add_use_one_thread_even_if_they_fail(model, monkeypatch):
    def stop(*_):
        raise InterruptedError(threads())

    monkeypatch.setattr(pipeline, "_photographed", stop)
    images, angles, _ = photos([0], TURN)
    for learn, label in ((eigenpose.train, None), (model.add, "new")):
        with pytest.raises(InterruptedError, match=r"^\{1\}$"):
            learn(images, angles, label)
        assert threads() == {2}


def test_trainings_that_overlap_leave_no_limit_behind():
    first, second = one_blas_thread(), one_blas_thread()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    assert threads() == {1}
    second.__exit__(None, None, None)
    assert threads() == {2}
