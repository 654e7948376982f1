import pytest

import eigenpose
from eigenpose.synthetic import Solid


@pytest.fixture(scope="session")
def tilted():
    """One object with two angles."""
    solid = Solid(0)
    poses = [(angle, tilt) for tilt in (20, 35, 50) for angle in range(0, 360, 15)]
    images = [solid.render(angle, 48, tilt=tilt) for angle, tilt in poses]
    return eigenpose.train(images, poses, augment="none")
