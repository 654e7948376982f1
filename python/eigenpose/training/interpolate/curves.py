"""Where an object's photos lie around the turn: one closed curve, or arcs with gaps between."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...schema.records import Axis, Sheet
from ..arrays import Array, wrapped

MIN_ANGLES = 4
_MAX_CURVES = 4
_KNOTS = 72  # of an object, however many photos it has
_FEWEST_KNOTS = 12  # of a curve


@dataclass(frozen=True)
class Curve:
    """A stretch of the turn that was photographed. Places along it are degrees from `start`."""

    start: float
    length: float
    period: float
    closed: bool
    knots: int
    photos: Array  # which of the object's photos lie on it
    stations: Array  # the distinct places that they were taken at, rising
    station_of: Array  # for each of those photos

    @property
    def step(self) -> float:
        """Degrees from knot to knot. An open curve has one more knot beyond each end."""
        return self.length / (self.knots if self.closed else self.knots - 3)

    @property
    def knot_places(self) -> Array:
        return (np.arange(self.knots) - (not self.closed)) * self.step

    @property
    def gaps(self) -> Array:
        """From each station to the next."""
        ends = [self.stations[0] + self.length] if self.closed else []
        return np.diff(np.append(self.stations, ends))

    @property
    def spacing(self) -> float:
        return float(self.gaps.mean())

    @property
    def steps(self) -> Array:
        """For each axis, the change of place from a knot to the next."""
        return np.array([self.step])

    @property
    def sheet(self) -> Sheet:
        return Sheet(Axis(self.start + self.knot_places[0], self.step, self.knots, self.closed))

    @property
    def inner(self) -> Array:
        """The stations that can be held out. Without its photo, an arc's end is extrapolated."""
        number = np.arange(len(self.stations))
        return np.asarray(self.closed | ((number > 0) & (number < number[-1])))

    def lattice(self, degrees: Array) -> Array:
        """The places at some degrees along the sheet's axis."""
        return degrees - self.start

    def locate(self, places: Array) -> tuple[Array, Array]:
        """The gap that each place lies in, and how far along it."""
        along, starts = places - self.stations[0] + 1e-9, self.stations - self.stations[0]
        along = along % self.length if self.closed else along
        gap = (np.searchsorted(starts, along, side="right") - 1).clip(0, len(self.gaps) - 1)
        return gap, ((along - starts[gap]) / self.gaps[gap]).clip(0, 1)

    def outside(self, places: Array) -> Array:
        """A curve has no holes, and its sheet ends where it does."""
        return np.zeros(len(places))

    def linear_weights(self, places: Array) -> Array:
        """(place, station): those that interpolate linearly."""
        period = self.length if self.closed else None
        columns = np.eye(len(self.stations))
        return np.stack([np.interp(places, self.stations, c, period=period) for c in columns], 1)

    def without(self, photos: Array) -> Curve:
        """The same stretch, with some of the object's photos left out."""
        kept = ~np.isin(self.photos, photos)
        stations, station_of = np.unique(self.station_of[kept], return_inverse=True)
        return replace(
            self, photos=self.photos[kept], stations=self.stations[stations], station_of=station_of
        )

    def apart(self, places: Array, others: Array) -> Array:
        """The distance from each of `places` to each of `others`."""
        offsets = places[:, None] - others
        return np.abs(wrapped(offsets, self.length) if self.closed else offsets)


def count_distinct(angles: Array, period: float) -> int:
    return len(np.unique(np.round(angles % period, 6) % period))


def trace(angles: Array, period: float) -> list[Curve]:
    """Return one closed curve, or an open one for each arc. Each photo is on one of them."""
    # Rounding makes 0 and 360 one place, whatever sums the caller made them with.
    places = np.round(angles % period, 6) % period
    order = np.argsort(places, kind="stable")
    gaps = np.diff(places[order], append=places[order[0]] + period)
    # Photos much closer than the typical gap repeat one view; they say nothing about turning.
    typical = min(float(np.sum(gaps**2)) / period, float(np.quantile(gaps[gaps > 0], 0.75)))
    needed = float(np.sort(gaps)[-min(MIN_ANGLES, int(np.count_nonzero(gaps)))])
    tolerance = min(0.1 * typical, 0.5 * needed, 1.0)
    cuts = _openings(gaps, tolerance, period)
    if not cuts:
        # Starting at the first photo's station, the knots shift exactly as the labels do.
        # Labels that wind past one turn have no such first, and start at the least angle.
        first = int(order.argmin()) if np.ptp(angles) < 360 else 0
        order = np.roll(order, int(np.argmax(np.roll(gaps, -first)[::-1] > tolerance)) - first)
        return [_curve(places, order, period, tolerance, True, _KNOTS)]
    runs = np.split(np.roll(order, -cuts[0] - 1), np.array(cuts[1:], int) - cuts[0])
    knots = max(_KNOTS // len(runs), _FEWEST_KNOTS)
    return [_curve(places, run, period, tolerance, False, knots) for run in runs]


def _openings(gaps: Array, tolerance: float, period: float) -> list[int]:
    """The gaps that stand so far out from the rest that no curve should cross them."""
    widest = [int(i) for i in np.argsort(-gaps, kind="stable") if gaps[i] > tolerance]
    width = gaps[widest] * (360 / period)
    for count in range(min(_MAX_CURVES, len(widest) // MIN_ANGLES), 0, -1):
        last, following = width[count - 1], width[count]
        if (last > 25 and last > 3.5 * following) or (last >= 89 and last > 1.6 * following):
            cuts = sorted(widest[:count])
            stations = np.cumsum(gaps > tolerance)[cuts]
            if np.diff(stations, append=stations[0] + len(widest)).min() >= MIN_ANGLES:
                return cuts
    # Too few photos lie between two wide gaps to be an arc: the widest at least stays open.
    return [widest[0]] if width[0] > 125 and len(widest) >= MIN_ANGLES else []


def _curve(
    places: Array, photos: Array, period: float, tolerance: float, closed: bool, most_knots: int
) -> Curve:
    start = float(places[photos[0]])
    along = (places[photos] - start) % period
    station_of, first = np.zeros(len(photos), int), 0.0
    for i in range(1, len(photos)):
        moved_on = along[i] - first > tolerance
        station_of[i] = station_of[i - 1] + moved_on
        first = along[i] if moved_on else first
    stations = np.bincount(station_of, along) / np.bincount(station_of)
    length = period if closed else float(along[-1])
    wanted = max(_FEWEST_KNOTS, math.ceil(length / 360 * _KNOTS), 2 * len(stations)) + 3 * (
        not closed
    )
    return Curve(
        start, length, period, closed, min(wanted, most_knots), photos, stations, station_of
    )


def lowest_angle(angles: Array, sheets: list[Sheet], period: float) -> float:
    """Answers lie in [lowest, lowest + period): on open arcs, the range that the labels use."""
    if sheets[0].turn.closed:
        return 0.0
    if np.ptp(angles) < period and np.abs(angles).max() < 1e5:
        lowest = float(angles.min() - (period - np.ptp(angles)) / 2)
        spans = [sheet.turn.span for sheet in sheets]
        if all((low - lowest) % period + high - low < period for low, high in spans):
            return lowest
    return -period / 2 if angles.min() < 0 else 0.0
