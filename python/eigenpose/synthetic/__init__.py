"""Rendered photos with known angles, for the demo, the tests and the benchmarks."""

from .dials import dial
from .scenes import BACKDROPS, Placed, backdrop, paste, scene
from .solids import Solid, turntable
from .spoil import OCCLUDERS, Fault, clean, jitter, occlude, relight, warp

__all__ = [
    "BACKDROPS",
    "OCCLUDERS",
    "Fault",
    "Placed",
    "Solid",
    "backdrop",
    "clean",
    "dial",
    "jitter",
    "occlude",
    "paste",
    "relight",
    "scene",
    "turntable",
    "warp",
]
