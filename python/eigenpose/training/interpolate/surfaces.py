"""Where an object's photos lie over turn and tilt, and which poses they cover."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage, spatial

from ...schema.records import Axis, Sheet
from ..arrays import Array, arc_degrees, wrapped

MIN_POSES = 9
_STEP = 12.0  # degrees between knots, at most
_FEWEST_INTERVALS = 6
_MOST_STATIONS = 600  # closer photos are averaged; the work grows with the cube of this
_MARGIN = 2.0  # degrees past the outermost photos that still count as learned
_HOLE = 2.5  # times the usual side: a larger triangle of photos is a hole, or lies past the edge
_THIN = 2.0  # degrees: poses that spread less than this across their main direction form a line


@dataclass(frozen=True)
class Surface:
    """A stretch of turn and tilt that was photographed. A place on it is (angle, tilt)."""

    sheet: Sheet
    period: float
    photos: Array  # which of the object's photos lie on it
    stations: Array  # the distinct places that they were taken at
    station_of: Array  # for each of those photos, rising

    @property
    def steps(self) -> Array:
        """(axis, place): from a knot to the next."""
        return np.diag([axis.step for axis in self.sheet])

    @property
    def knot_places(self) -> Array:
        return self.lattice(
            *(axis.start + axis.step * np.arange(axis.knots) for axis in self.sheet)
        )

    @property
    def spacing(self) -> float:
        """The usual degrees of arc from a station to its neighbours on all sides."""
        nearest = np.sort(self.apart(self.stations, self.stations), axis=1)[:, 1:5]
        return float(np.median(nearest.mean(1)))

    @property
    def inner(self) -> Array:
        """The stations that can be held out without leaving an end of an axis unsupported."""
        return np.ones(len(self.stations), bool)

    def lattice(self, *degrees: Array) -> Array:
        """The places at some degrees along each axis, with the turn varying fastest."""
        return np.stack(np.meshgrid(*degrees), axis=-1).reshape(-1, 2)

    def linear_weights(self, places: Array) -> Array:
        """(place, station): by inverse distance from the nearest three."""
        apart = self.apart(places, self.stations) + 1e-6
        weights = (apart <= np.sort(apart, axis=1)[:, 2:3]) / apart
        return np.asarray(weights / weights.sum(1, keepdims=True))

    def without(self, photos: Array) -> Surface:
        kept = ~np.isin(self.photos, photos)
        stations, station_of = np.unique(self.station_of[kept], return_inverse=True)
        return replace(
            self, photos=self.photos[kept], stations=self.stations[stations], station_of=station_of
        )

    def apart(self, places: Array, others: Array) -> Array:
        """The degrees of arc from each of `places` to each of `others`."""
        return arc_degrees(places[:, None], others, self.period)

    def outside(self, places: Array) -> Array:
        """The degrees by which places lie beyond the photographed poses; negative among them."""
        (left, right), (low, high) = (axis.span for axis in self.sheet)
        turns = (-1, 0, 1) if self.sheet.turn.closed else (0,)
        corners = np.concatenate([self.stations + np.array([self.period * n, 0]) for n in turns])
        mesh = spatial.Delaunay(corners, qhull_options="QJ")
        ends = corners[mesh.simplices]
        sides = arc_degrees(ends, np.roll(ends, 1, axis=1), 360).max(1)
        whole = np.append(sides <= _HOLE * np.median(sides), False)

        pixel, room = min(1.5, (right - left) / 40, (high - low) / 40), 2 * _STEP
        origin = np.array([left - room, low - room])
        across, down = (np.arange(0, size + 2 * room, pixel) for size in (right - left, high - low))
        covered = whole[mesh.find_simplex(origin + self.lattice(across, down))]
        covered = covered.reshape(len(down), -1)
        signed = ndimage.distance_transform_edt(~covered) - ndimage.distance_transform_edt(covered)
        at = ((places - origin) / pixel).T[::-1]
        beyond = pixel * ndimage.map_coordinates(signed, at, order=1, mode="nearest")
        # Near the pole, a long way round the turn is a short arc.
        nearest = self.apart(places, self.stations).min(1)
        return np.asarray(np.minimum(beyond, nearest) - _MARGIN)


def check_spread(label: object, poses: Array) -> None:
    """Refuse (angle, tilt) poses that do not span a surface."""
    distinct = np.unique(np.round(np.c_[poses[:, 0] % 360, poses[:, 1]], 3), axis=0)
    if len(distinct) < MIN_POSES:
        raise ValueError(
            f"{label!r} has photos at only {len(distinct)} different poses; two angles need at "
            f"least {MIN_POSES}, and a hundred or more over a hemisphere work best"
        )
    start, _ = _arc(distinct[:, 0], 360)
    for turns in ((distinct[:, 0] - start) % 360, poses[:, 0]):
        tilts = distinct[:, 1] if len(turns) == len(distinct) else poses[:, 1]
        if np.linalg.eigvalsh(np.cov(turns, tilts))[0] < _THIN**2:
            raise ValueError(
                f"the poses of {label!r} lie on a line, so angle and tilt cannot be told apart; "
                "photograph it over both, or give one angle for each photo"
            )


def _arc(angles: Array, period: float) -> tuple[float, float]:
    """The start and the length of the shortest arc that holds all the angles."""
    ranked = np.sort(angles % period)
    gaps = np.diff(ranked, append=ranked[0] + period)
    return float(ranked[(gaps.argmax() + 1) % len(gaps)]), float(period - gaps.max())


def trace_surface(poses: Array, period: float) -> Surface:
    start, length = _arc(poses[:, 0], period)
    turns = start + (poses[:, 0] - start + 1e-9) % period
    usual = np.quantile(np.diff(np.unique(np.round(turns, 3)), append=start + period), 0.75)
    if period - length < max(period / 8, min(1.6 * usual, period / 3)):
        knots = max(math.ceil(period / _STEP), 2 * _FEWEST_INTERVALS)
        turn = Axis(start, period / knots, knots, True)
    else:
        turn = _open_axis(start - _MARGIN, start + length + _MARGIN)
    tilt = _open_axis(max(poses[:, 1].min() - _MARGIN, -90), min(poses[:, 1].max() + _MARGIN, 90))

    places = np.c_[turns, poses[:, 1]]
    for tolerance in 0.25 * 1.3 ** np.arange(30):
        cells = np.round(np.c_[wrapped(turns - start, period), poses[:, 1]] / tolerance)
        station_of = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
        if station_of.max() < _MOST_STATIONS:
            break
    photos = np.argsort(station_of, kind="stable")
    counts = np.bincount(station_of)
    firsts = places[photos[np.cumsum(counts) - counts]]
    offsets = wrapped(places - firsts[station_of], np.array([period, 360.0]))
    stations = firsts + np.stack([np.bincount(station_of, o) / counts for o in offsets.T], axis=1)
    return Surface(Sheet(turn, tilt), period, photos, stations, station_of[photos])


def _open_axis(low: float, high: float) -> Axis:
    intervals = max(math.ceil((high - low) / _STEP), _FEWEST_INTERVALS)
    step = float(high - low) / intervals
    return Axis(float(low) - step, step, intervals + 3, False)
