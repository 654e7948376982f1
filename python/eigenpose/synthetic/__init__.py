"""Rendered photos with known angles, for the demo, the tests and the benchmarks."""

from .dials import dial
from .solids import Solid, turntable
from .spoil import OCCLUDERS, Fault, clean, jitter, occlude, relight, warp

__all__ = [
    "OCCLUDERS",
    "Fault",
    "Solid",
    "clean",
    "dial",
    "jitter",
    "occlude",
    "relight",
    "turntable",
    "warp",
]
