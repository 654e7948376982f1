"""How a model sees a frame: which part of it, at what resolution, with or without colour."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..arrays import Array

# Left, top, right and bottom, as shares of the frame's width and height.
Region: TypeAlias = tuple[float, float, float, float]

WHOLE: Region = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class View:
    resolution: int
    planes: int  # 1 for grey, 3 with colour
    region: Region
    aspects: tuple[float, float]  # the least and greatest width over height among the photos
    mask: Array  # (resolution, resolution) uint8; cells that are 0 are left out
    # The pixels of a shrunken photo that the mask does not touch, before and after cropping.
    used_in_frame: Array
    used_in_region: Array

    @property
    def source_side(self) -> int:
        return source_side(self.resolution)

    @property
    def aspect(self) -> float:
        """The region's width over its height, in pixels."""
        left, top, right, bottom = self.region
        return float(np.sqrt(np.prod(self.aspects))) * (right - left) / (bottom - top)


def source_side(resolution: int) -> int:
    """The side of the photos that are warped: whole pixels to each cell of the core's grid."""
    return 2 * resolution * max(1, round(32 / resolution))
