"""A flat part on rings about its centre, where a turn is a shift and symmetry is a harmonic.

Places are complex numbers x + iy, in photo heights from the top left corner, with y upwards.
Rings are (..., channel, ring, spoke), and spokes run anticlockwise.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from ..arrays import Array
from ..prepare.morphology import blurred, grown

_MOST_FOLDS = 90
_TOLERANCE = 0.024  # of the part's radius: the standard deviation of an edge between repeats
_MARK = 0.1  # of the part's contrast: a smaller difference is shading or dirt
_ROUND = 0.045  # of the part's contrast: the least variation along a ring that shows a turn


def to_place(rows: Array, columns: Array, side: int, aspect: float) -> Array:
    return np.asarray(((columns + 0.5) * aspect - 1j * (rows + 0.5)) / side)


def to_pixel(places: Array, side: int, aspect: float) -> Array:
    """Rows and columns."""
    return np.stack([-places.imag * side - 0.5, places.real * side / aspect - 0.5])


def centres(cover: Array, aspect: float) -> Array:
    steps, areas = np.arange(cover.shape[-1]), np.maximum(cover.sum((1, 2)), 1e-6)
    return to_place(cover.sum(2) @ steps / areas, cover.sum(1) @ steps / areas, len(steps), aspect)


@dataclass(frozen=True)
class Rings:
    radii: Array
    spokes: int
    aspect: float

    @classmethod
    def around(cls, cover: Array, aspect: float) -> Rings:
        """Rings that reach just past the part, or to the frame's edge if the part fills it."""
        side = cover.shape[-1]
        rows, columns = np.indices((side, side))
        offsets = to_place(rows, columns, side, aspect) - centres(cover, aspect)[:, None, None]
        reach = np.median((np.abs(offsets) * (cover > 0.5)).max((1, 2))) + 2 / side
        if cover.min() > 0.5:
            reach = 0.48 * min(aspect, 1)
        count = int(np.clip(0.9 * reach * side, 8, 64))
        return cls((np.arange(count) + 0.5) / count * reach, fft.next_fast_len(7 * count), aspect)

    @property
    def points(self) -> Array:
        return np.outer(self.radii, np.exp(2j * np.pi * np.arange(self.spokes) / self.spokes))

    def read(self, photos: Array, cover: Array, places: Array) -> Array:
        """Each photo's part, less the backdrop's shade, on rings about its own place."""
        planes, side = photos.transpose(0, 3, 1, 2), photos.shape[1]
        weights = np.minimum(2 * cover, 1)[:, None]
        beside = grown(weights, 2) - weights + np.float32(1e-9)
        shade = (planes * beside).sum((2, 3), keepdims=True) / beside.sum((2, 3), keepdims=True)
        parts = blurred((planes - shade) * weights, max(0.7, side * self.radii[0]))
        rings = np.empty((*parts.shape[:2], len(self.radii), self.spokes), np.float32)
        points = self.points
        for part, place, own in zip(parts, places, rings, strict=True):
            pixels = to_pixel(place + points, side, self.aspect)
            for plane, output in zip(part, own, strict=True):
                ndimage.map_coordinates(plane, pixels, output, order=1, mode="nearest")
        return rings

    def harmonics(self, rings: Array) -> Array:
        """Weighted so that sums of squares go by area."""
        return np.asarray(fft.rfft(rings) * np.sqrt(self.radii[:, None]).astype(np.float32))

    def turned_back(self, rings: Array, degrees: Array) -> Array:
        phases = np.exp(1j * np.radians(degrees)[:, None] * np.arange(self.spokes // 2 + 1))
        spectra = fft.rfft(rings) * phases[:, None, None].astype(np.complex64)
        return np.asarray(fft.irfft(spectra, self.spokes))

    def is_round(self, part: Array) -> bool:
        return bool(part.std(-1).max() < _ROUND * np.ptp(part))

    def near_folds(self, part: Array) -> list[int]:
        """Each k, from the largest to 1, whose multiples hold most of the edges along the rings."""
        orders = np.arange(self.spokes // 2 + 1)
        power = (np.abs(self.harmonics(part)) ** 2).sum((0, 1)) * orders
        folds = range(min(_MOST_FOLDS, len(orders) - 1), 1, -1)
        return [k for k in folds if power[::k].sum() > 0.6 * power.sum()] + [1]

    def folds(self, part: Array) -> int:
        """The largest k such that no repeat of the part has a mark that the others lack."""
        if self.is_round(part):
            return 1
        return next(k for k in self.near_folds(part) if k == 1 or not self._marked(part, k))

    def _marked(self, part: Array, folds: int) -> bool:
        spectrum = fft.rfft(part)
        typical = fft.irfft(spectrum * (np.arange(spectrum.shape[-1]) % folds == 0), self.spokes)
        # The levels that the typical repeat takes within tolerance of each point.
        pitch = 2 * self.radii[0]
        # The more repeats there are, the further the worst of them strays from their mean.
        slack = _TOLERANCE * self.radii[-1] * np.sqrt(2 * np.log(folds)) * (1 - 1 / folds)
        low, high = typical.copy(), typical.copy()
        for step in slack * np.exp(2j * np.pi * np.arange(8) / 8):
            moved = self.points + step
            at = np.abs(moved) / pitch - 0.5, np.angle(moved) / (2 * np.pi) % 1 * self.spokes
            for plane, least, most in zip(typical, low, high, strict=True):
                levels = ndimage.map_coordinates(
                    np.c_[plane, plane[:, 0]], at, order=1, mode="nearest"
                )
                np.minimum(least, levels, out=least)
                np.maximum(most, levels, out=most)
        excess = part - np.clip(part, low, high)
        width = len(self.radii) / 40
        excess = ndimage.gaussian_filter(
            excess, (0, width, 2 * width), mode=("nearest", "nearest", "wrap")
        )
        # A mark on one of two repeats is half in the typical one.
        return bool(np.abs(excess).max() > _MARK * (1 - 1 / folds) * np.ptp(part))
