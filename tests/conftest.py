"""Models that many tests share. A model never changes, so sharing one is safe."""

import pytest
from hypothesis import settings

import eigenpose
from scenes import KNOWN, TURN, anywhere, photos

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    """Four rendered objects, every 10 degrees, with the default options."""
    return eigenpose.train(*photos(KNOWN, TURN))


@pytest.fixture(scope="session")
def single():
    """One object, with no label."""
    images, angles, _ = photos([0], TURN)
    return eigenpose.train(images, angles)


@pytest.fixture(scope="session")
def crowd():
    """More objects than the shortlist opens for one frame."""
    return eigenpose.train(*photos(range(14), TURN))


@pytest.fixture(scope="session")
def unseen():
    """The known objects at angles that training has not seen."""
    return photos(KNOWN, anywhere(60))


@pytest.fixture(scope="session")
def strangers():
    """Objects that no shared model has learned."""
    return photos(range(100, 120), anywhere(10))
