"""Models that many tests share. A model never changes, so sharing one is safe."""

import os

# Before NumPy loads: the workers fill the cores already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from filelock import FileLock
from hypothesis import settings

import eigenpose
from scenes import KNOWN, TURN, anywhere, photos

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """`shared(name, train)` trains a model once in a run, in whichever worker asks first."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent

    def once(name, train):
        path = folder / f"{name}.epose"
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                train().save(path)
        return eigenpose.load(path)

    return once


@pytest.fixture(scope="session")
def model(shared):
    """Four rendered objects, every 10 degrees, with the default options."""
    return shared("model", lambda: eigenpose.train(*photos(KNOWN, TURN)))


@pytest.fixture(scope="session")
def single(shared):
    """One object, with no label."""
    return shared("single", lambda: eigenpose.train(*photos([0], TURN)[:2]))


@pytest.fixture(scope="session")
def crowd(shared):
    """More objects than the shortlist opens for one frame."""
    return shared("crowd", lambda: eigenpose.train(*photos(range(14), TURN)))


@pytest.fixture(scope="session")
def unseen():
    """The known objects at angles that training has not seen."""
    return photos(KNOWN, anywhere(60))


@pytest.fixture(scope="session")
def strangers():
    """Objects that no shared model has learned."""
    return photos(range(100, 120), anywhere(10))
