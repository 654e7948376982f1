"""How a model sees a frame: which part of it, at what resolution, with or without colour."""

from dataclasses import dataclass

from ...schema.records import Eigenspace, Region
from ..arrays import Array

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

    @staticmethod
    def of(space: Eigenspace) -> View:
        assert space.used is not None
        planes = 3 if space.color else 1
        return View(len(space.mask), planes, space.region, space.aspects, space.mask, *space.used)


def source_side(resolution: int) -> int:
    """The side of the photos that are warped: whole pixels to each cell of the core's grid."""
    return 2 * resolution * max(1, round(32 / resolution))
