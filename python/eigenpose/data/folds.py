"""How often a part that turns in the image plane repeats in one turn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

_RINGS, _SPOKES = 24, 256
_MOST_FOLDS = 60
_PURE = 0.7  # the share of the change in the picture that rotation must explain


def folds(loop: NDArray[Any]) -> int | None:
    """k, if grey frames spread evenly over one repeat show a rotation by 360 / k; otherwise None.

    About the centre of such a rotation, the wave of k n cycles round a ring runs through n cycles
    in time, and no other wave is present.
    """
    change = loop - loop.mean(axis=0)
    weight = np.square(change).mean(axis=0)
    weight = np.maximum(weight - weight.max() / 10, 0)
    row, column = ndimage.center_of_mass(weight)
    rows, columns = np.nonzero(weight)
    radii = np.linspace(0, np.hypot(rows - row, columns - column).max(), _RINGS)[:, None]
    places = radii * np.exp(2j * np.pi * np.arange(_SPOKES) / _SPOKES)
    grid = [row + places.imag, column + places.real]
    rings = np.stack([ndimage.map_coordinates(frame, grid, order=1) for frame in change])
    power = (np.abs(np.fft.fft2(rings, axes=(0, 2))) ** 2 * radii).sum(axis=1)
    cycles = np.arange(1, len(loop) // 2)
    # Each wave appears twice in the spectrum, and the part may turn either way.
    share, k = max(
        (2 * power[cycles, way * k * cycles % _SPOKES].sum() / power.sum(), k)
        for k in range(1, _MOST_FOLDS + 1)
        for way in (1, -1)
    )
    return k if share > _PURE else None
