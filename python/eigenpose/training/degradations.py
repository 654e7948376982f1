"""The ways in which a frame may differ from the training photo at its angle."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from functools import lru_cache
from numbers import Real

import numpy as np

from ..schema.records import Region
from .arrays import Array

FAINT_EVERY = 4  # most real frames are nearly clean, so one draw in this many is


def _as_floats(options: Augment | Degradation) -> None:
    for field in fields(options):
        value = getattr(options, field.name)
        if not isinstance(value, Real):
            raise TypeError(f"augment's {field.name} must be a number, not {value!r}")
        object.__setattr__(options, field.name, float(value))


@dataclass(frozen=True)
class Degradation:
    """One copy of every training photo. Lengths are shares of the width or the height."""

    dx: float = 0.0  # to the right
    dy: float = 0.0  # down
    roll: float = 0.0  # degrees, anticlockwise
    scale: float = 1.0
    blur_x: float = 0.0  # the length of motion blur
    blur_y: float = 0.0
    ramp_x: float = 0.0  # the gain in brightness from the centre to the right edge
    ramp_y: float = 0.0
    pedestal: float = (
        0.0  # light under the darkest pixel that the ramps scale, as a share of the range
    )
    gamma: float = 1.0
    clip: float = 0.0  # the share of the range of brightness that saturates
    warmth: float = 0.0  # the gain of red over blue
    tint: float = 0.0  # the gain of green over both
    flicker: float = 0.0  # the gain at the crests of level bands, from mains light
    flicker_bands: float = 0.0  # how many there are
    flicker_phase: float = 0.0  # at the top, in turns

    def __post_init__(self) -> None:
        _as_floats(self)
        if not all(map(math.isfinite, astuple(self))):
            raise ValueError(f"{self} holds a number that is not finite")
        if self.scale <= 0 or self.gamma <= 0 or not 0 <= self.clip < 1:
            raise ValueError(f"{self} needs scale and gamma above 0, and clip from 0 to below 1")

    def sources(self, side: int, aspect: float) -> tuple[Array, Array]:
        """The row and the column that each pixel comes from, in a photo resampled to a square."""
        centres = (np.arange(side) + 0.5) / side - 0.5
        x, y = (centres - self.dx) / self.scale, (centres[:, None] - self.dy) / self.scale
        cos, sin = math.cos(math.radians(self.roll)), math.sin(math.radians(self.roll))
        rows, columns = sin * x * aspect + cos * y, cos * x - sin * y / aspect
        return (rows + 0.5) * side - 0.5, (columns + 0.5) * side - 0.5


@dataclass(frozen=True)
class Augment:
    """How far frames may stray from the training photos, either way and all at once."""

    shift: float = 0.07  # share of the width and the height
    roll: float = 9.0  # degrees; not applied to an object that turns in the image plane
    scale: float = 0.07  # share of the size
    blur: float = 0.11  # length of motion blur, as a share of the width or the height
    light: float = 0.2  # gradient across the frame; gamma, saturation and colour cast go with it
    flicker: float = 0.14  # gain of the bands that mains light leaves under a rolling shutter

    def __post_init__(self) -> None:
        _as_floats(self)
        for field in fields(self):
            value, most = getattr(self, field.name), 180 if field.name == "roll" else 0.5
            if not 0 <= value <= most:
                raise ValueError(f"augment's {field.name} must be from 0 to {most}, not {value}")

    def draws(self, count: int, start: int = 0) -> list[Degradation]:
        """Terms of one endless, evenly spread sequence, whose first term changes nothing."""
        return [self._draw(n) if n else Degradation() for n in range(start, start + count)]

    def _draw(self, n: int) -> Degradation:
        u = (2 * ((n * _STRIDES + 0.5) % 1) - 1).tolist()
        size = 0.1 if n % FAINT_EVERY == 0 else 1.0
        blur = self.blur * size * max(0.0, u[4] - 0.2) / 0.8
        light = self.light * size
        return Degradation(
            dx=self.shift * size * u[0],
            dy=self.shift * size * u[1],
            roll=self.roll * size * u[2],
            scale=1 + self.scale * size * u[3],
            blur_x=blur * (u[5] >= 0),
            blur_y=blur * (u[5] < 0),
            ramp_x=light * u[6],
            ramp_y=light * u[7],
            pedestal=0.4 * max(0.0, u[12]),
            gamma=math.exp(0.5 * light * u[8] ** 3),
            clip=0.5 * light * max(0.0, u[9] - 0.5) / 0.5,
            warmth=0.5 * light * u[10],
            tint=0.25 * light * u[11],
        )


# Multiples of square roots of primes fill a cube evenly, with no seed to choose.
_STRIDES = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41])

# The covariance paper's 25: shifts of 3 to 15 pixels in 32, rolls, and motion blur.
PAPER = (
    *(Degradation(dx=sign * 3 * step / 32) for sign in (-1, 1) for step in range(1, 6)),
    *(Degradation(roll=sign * 5.0 * step) for sign in (-1, 1) for step in range(1, 6)),
    *(Degradation(blur_x=0.05 * step) for step in range(1, 6)),
)

# Every draw is either from an Augment, or listed by the caller.
Variation = Augment | tuple[Degradation, ...]


@lru_cache(16)
def learning_draws(variation: Variation, count: int) -> Sequence[Degradation]:
    """The copies to learn from. The first is the photo itself; a listed variation is used whole."""
    if isinstance(variation, Augment):
        return variation.draws(count)
    return (Degradation(), *variation)


@lru_cache(16)
def checking_draws(variation: Variation, count: int) -> Sequence[Degradation]:
    """The photo itself, then copies that were not learned from, if there are such."""
    if isinstance(variation, Augment):
        return (Degradation(), *variation.draws(count - 1, start=1001))
    return (Degradation(), *variation[:: math.ceil(len(variation) / (count - 1)) or 1])


def without_roll(variation: Variation) -> Variation:
    return replace(variation, roll=0.0) if isinstance(variation, Augment) else variation


def widened(variation: Variation, region: Region) -> Variation:
    """A camera shakes by a share of its frame, which is a larger share of a crop.

    Only so much of that can be allowed for before every answer gets coarser.
    """
    if not isinstance(variation, Augment):
        return variation
    side = min(region[2] - region[0], region[3] - region[1])
    return replace(variation, shift=variation.shift * min(1 / side, 1.35))
