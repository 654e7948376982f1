"""Meter dials of random make, like crops from photos of many different water meters."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .spoil import Pixels, quantize

Field = NDArray[np.floating]

# Seven-segment digits. A stroke is (x, y, half width, half height), where a digit spans 2 by 4.
_STROKES = {
    "a": (0, 2, 1, 0),
    "b": (1, 1, 0, 1),
    "c": (1, -1, 0, 1),
    "d": (0, -2, 1, 0),
    "e": (-1, -1, 0, 1),
    "f": (-1, 1, 0, 1),
    "g": (0, 0, 1, 0),
}
_DIGITS = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")
_LIT = np.array([[stroke in digit for digit in _DIGITS] for stroke in _STROKES])


def dial(
    angle: float,
    rng: np.random.Generator,
    size: int = 96,
    *,
    varied: bool = False,
    tight: bool = False,
) -> Pixels:
    """One RGB photo of a new dial whose pointer is `angle` degrees clockwise from the top.

    The style depends on `rng` alone, so equal generators give one dial at several angles.
    `varied` is what crops from the field add: loose centring, a slanted camera, dark and printed
    faces, thin needles with counterweights, dirt, and streaks of glare. `tight` is a meter reader's
    crop: closely centred on a long, broad pointer.
    """
    radius = rng.uniform(0.98, 1.25) if tight else rng.uniform(0.78, 0.98)
    stray = 0.02 if tight else 0.04
    steps = (np.arange(size) * 2 + 1) / size - 1
    x, y = np.meshgrid(steps - rng.normal(0, stray), rng.normal(0, stray) - steps)
    x, y = x / radius, y / (radius * rng.uniform(0.93, 1.07))
    if varied:
        x[:], y[:] = _askew(x, y, rng)
    softness = 2 / size + rng.uniform(0.005, 0.06)
    image = np.full((size, size, 3), rng.uniform(0.3, 0.9) + rng.uniform(-0.08, 0.08, 3))

    def paint(outside: Field, color: ArrayLike, opacity: float = 1.0) -> None:
        """Fill a shape given by its signed distance. A wide ramp at the edge stands for defocus."""
        cover = opacity * (0.5 - outside / softness).clip(0, 1)
        image[:] += cover[..., None] * (np.asarray(color) - image)

    rim = np.hypot(x, y) - 1
    ink = (0.7, 0.15, 0.15) if rng.random() < 0.3 else rng.uniform(0.05, 0.3)
    paint(rim, rng.uniform(0.7, 0.95) + rng.uniform(-0.07, 0.05, 3))
    dark_face = varied and rng.random() < 0.15
    if dark_face:
        paint(rim, rng.uniform(0.05, 0.25) + rng.uniform(0, 0.1, 3))
        ink = rng.uniform(0.7, 0.95)
    for _ in range(rng.integers(4) if varied else 0):
        paint(_print(x, y, rng), rng.uniform(0, 0.7, 3), rng.uniform(0.3, 0.9))
    paint(np.abs(rim) - rng.uniform(0.005, 0.03), ink, rng.random())
    paint(_ticks(x, y, rng), ink)
    paint(_digits(x, y, rng), ink, 0.9 if rng.random() < 0.8 else 0.0)

    outline = rng.uniform((0.6, 0.05, 0.07, 0.0, 0.14), (0.9, 0.3, 0.22, 0.04, 0.32))
    if tight:
        outline = rng.uniform((0.6, 0.05, 0.14, 0.01, 0.18), (0.85, 0.25, 0.28, 0.05, 0.34))
    if varied and rng.random() < 0.4:
        outline = rng.uniform((0.65, 0.1, 0.04, 0.01, 0.07), (0.95, 0.45, 0.09, 0.04, 0.16))
    shadow_x, shadow_y = rng.uniform(-0.06, 0.06, 2)
    paint(_pointer(x - shadow_x, y - shadow_y, angle, outline), 0.0, rng.uniform(0, 0.3))
    red, dark = rng.uniform((0.6, 0.03, 0.03), (0.95, 0.25, 0.25)), rng.uniform(0.03, 0.25, 3)
    plain = 1 - dark if dark_face else dark
    paint(
        _pointer(x, y, angle, outline), red if rng.random() < (0.6 if varied else 0.85) else plain
    )
    paint(rim + 1 - rng.uniform(0.03, 0.08), rng.uniform(0.1, 0.8), rng.random())
    for _ in range(rng.integers(5) if varied else 0):
        spot_x, spot_y = rng.uniform(-1, 1, 2)
        dirt = np.hypot(x - spot_x, y - spot_y) - rng.uniform(0.03, 0.25)
        paint(dirt, rng.uniform(0.3, 1) * np.array([0.5, 0.4, 0.25]), rng.uniform(0.2, 0.7))
    if varied and rng.random() < 0.35:
        bearing = rng.uniform(0, np.pi)
        aside = x * np.cos(bearing) + y * np.sin(bearing) - rng.uniform(-0.8, 0.8)
        paint(np.abs(aside) - rng.uniform(0.03, 0.25), 1.0, rng.uniform(0.2, 0.75))
    return _photograph(image, x, y, rng)


def _askew(x: Field, y: Field, rng: np.random.Generator) -> tuple[Field, Field]:
    """The face's coordinates in a crop that is off centre, loose or tight, and slightly slanted."""
    (left, up), (lean_x, lean_y) = rng.normal(0, 0.06, 2), rng.uniform(-0.07, 0.07, 2)
    zoom = rng.uniform(0.9, 1.2) / (1 + lean_x * x + lean_y * y)
    return zoom * x + left, zoom * y + up


def _print(x: Field, y: Field, rng: np.random.Generator) -> Field:
    """A line of lettering or a maker's mark, as a row of bars."""
    middle_x, middle_y, half_width, half_height, pitch = rng.uniform(
        (-0.4, -0.55, 0.08, 0.03, 0.05), (0.4, 0.55, 0.35, 0.09, 0.12)
    )
    box = np.maximum(np.abs(x - middle_x) - half_width, np.abs(y - middle_y) - half_height)
    return np.asarray(np.maximum(box, np.abs(x % pitch - pitch / 2) - pitch / 3))


def _ticks(x: Field, y: Field, rng: np.random.Generator) -> Field:
    pitch = 2 * np.pi / rng.choice([10, 20, 50])
    radius, length = np.hypot(x, y), rng.uniform(0.06, 0.16)
    sideways = radius * np.abs((np.arctan2(x, y) + pitch / 2) % pitch - pitch / 2)
    lengthways = np.abs(radius - 0.98 + length / 2) - length / 2
    return np.asarray(np.maximum(sideways - rng.uniform(0.006, 0.02), lengthways))


def _digits(x: Field, y: Field, rng: np.random.Generator) -> Field:
    """The upright digits 0 to 9 on a ring. Each pixel looks only at the one in its own sector."""
    ring, unit, weight = rng.uniform((0.62, 0.035, 0.008), (0.72, 0.055, 0.02))
    digit = np.rint(np.arctan2(x, y) * 5 / np.pi).astype(int) % 10
    bearings = np.arange(10) * np.pi / 5
    u, v = (x - ring * np.sin(bearings)[digit]) / unit, (y - ring * np.cos(bearings)[digit]) / unit
    distances = [
        np.maximum(np.abs(u - middle_u) - half_u, np.abs(v - middle_v) - half_v)
        for middle_u, middle_v, half_u, half_v in _STROKES.values()
    ]
    return np.asarray(unit * np.where(_LIT[:, digit], distances, np.inf).min(axis=0) - weight)


def _pointer(x: Field, y: Field, angle: float, outline: Field) -> Field:
    """A tapering blade on a round hub: anything from a needle to a teardrop."""
    length, tail, base, tip, hub = outline
    sin, cos = np.sin(np.radians(angle)), np.cos(np.radians(angle))
    along, across = x * sin + y * cos, x * cos - y * sin
    sideways = np.abs(across) - np.interp(along, [0, length], [base, tip])
    blade = np.maximum(sideways, np.maximum(along - length, -along - tail))
    return np.asarray(np.minimum(blade, np.hypot(x, y) - hub))


def _photograph(image: Field, x: Field, y: Field, rng: np.random.Generator) -> Pixels:
    """Uneven, tinted light, glare on the glass of four dials in ten, and sensor noise."""
    across, down = rng.uniform(-0.15, 0.15, 2)
    light = rng.uniform(0.55, 1.05) * (1 + across * x + down * y)
    lit = image * light[..., None] * rng.uniform(0.92, 1.08, 3)
    if rng.random() < 0.4:
        (spot_x, spot_y), (wide, tall) = rng.uniform(-0.8, 0.8, 2), rng.uniform(0.15, 0.5, 2)
        glare = np.exp(-(((x - spot_x) / wide) ** 2) - ((y - spot_y) / tall) ** 2)
        lit += rng.uniform(0.4, 0.95) * glare[..., None] * (1 - lit)
    return quantize(255 * lit + rng.normal(0, rng.uniform(1, 6), lit.shape))
