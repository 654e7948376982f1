"""Parts that turn in the image plane: their pivot, direction, symmetry and true angles."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from ..arrays import Array, thinned, wrapped
from ..prepare.morphology import grown
from .rings import Rings, centres, to_pixel, to_place

_GLANCE = 5  # photos that are enough to rule out nearly every solid
_SAMPLE = 40  # photos that are enough to learn the part from, and to work on at once
_MISFIT = 0.12  # share of the part's variation along its rings that a turn may leave unexplained
_SAMPLING = 2e-3  # of that share: what the pixel grid adds, except at quarter turns
_ODD = 6.0  # times the logarithm of a rate: how much better than one of 1 it must fit
_ECCENTRIC = 0.15  # of the part's radius: further from the pivot, its place tells its repeats apart


@dataclass(frozen=True)
class Spin:
    sign: int  # +1 if rising angles turn the picture anticlockwise as displayed
    pivot: tuple[float, float]  # x and y, as shares of the width and height
    folds: int  # k-fold symmetry about the pivot; 1 if there is none
    angles: Array  # each photo's measured turn in degrees, with the labels' zero and direction


def find_spin(photos: Array, cover: Array, angles: Array, aspect: float) -> Spin | None:
    """How the object turns in the image plane. None if it does not, or is too round to tell."""
    if len(photos) < 3 or np.ptp(angles) == 0:
        return None
    return _spin(photos, cover, angles, aspect) or _spin_over_texture(photos, cover, angles, aspect)


def _spin_over_texture(photos: Array, cover: Array, angles: Array, aspect: float) -> Spin | None:
    """A fixed texture between a gear's teeth hides the turn, so look only at what changes.

    That would also pass a pointer on a fixed face, which must not be turned as a whole. So it
    counts only for parts with many repeats, whose views may alias.
    """
    swept = thinned(cover, _SAMPLE).max(0)
    if swept.min() > 0.5 or thinned(cover, _SAMPLE).mean() < 0.7 * swept.mean():
        return None
    grey = photos.mean(3, keepdims=True)
    spread = grey.std(0)
    change = (grey - grey.mean(0)) / (spread + 0.15 * spread.max() + 1e-6)
    spin = _spin(change, np.broadcast_to(swept, cover.shape), angles, aspect)
    return spin if spin and spin.folds > 2 else None


def _spin(photos: Array, cover: Array, angles: Array, aspect: float) -> Spin | None:
    everyone = np.arange(len(photos))
    rings = Rings.around(thinned(cover, _GLANCE), aspect)
    places = centres(cover, aspect)

    def read(rows: Array) -> Array:
        return rings.read(photos[rows], cover[rows], places[rows])

    glance = np.unique(np.linspace(0, 0.83 * len(photos), _GLANCE).astype(int))
    # With no outline to give the centre, the fit has to find it.
    for _ in range(6 if cover.min() > 0.5 else 0):
        places += np.mean(_roughly(rings, read(glance)).shifts)
    rough = _roughly(rings, read(glance))
    if rings.is_round(rough.part) or rough.misfit > 3 * _MISFIT:
        return None

    sample = thinned(everyone, _SAMPLE)
    seen = read(sample)
    found = _follow_labels(rings, seen, angles[sample])
    if found is None:
        return None
    rate, start, repeats, best = found

    turns = np.empty(len(photos))
    for rows in np.array_split(everyone, -(-len(photos) // _SAMPLE)):
        own = seen if len(sample) == len(photos) else read(rows)
        expected = start + rate * angles[rows]
        near = _peaks(_matches(rings, own, best.part), expected, 180 / repeats)
        fit = _fit(rings, own, near, best.part)
        turns[rows], places[rows] = fit.turns, places[rows] + fit.shifts
    pivot, arm = _pivot(places, turns)
    folds = rings.folds(best.part) if arm < _ECCENTRIC * rings.radii[-1] else 1
    sign = 1 if rate > 0 else -1
    return Spin(sign, _as_shares(pivot, aspect), folds, _lined_up(sign * turns, angles))


def count_folds(photo: Array, cover: Array, aspect: float) -> tuple[int, tuple[float, float]]:
    """The symmetry of a flat part in one photo, and its centre as shares of width and height."""
    rings, centre = Rings.around(cover[None], aspect), centres(cover[None], aspect)
    part = rings.read(photo[None], cover[None], centre)[0]
    return rings.folds(part), _as_shares(centre[0], aspect)


def turned(
    photo: Array,
    cover: Array,
    scene: Array | None,
    pivot: tuple[float, float],
    degrees: Array,
    aspect: float,
) -> tuple[Array, Array]:
    """Photos and covers of the part, turned anticlockwise about the pivot over the unmoved scene.

    With no scene the photo's edge is continued into the corners, and the cover is 0 there.
    """
    side = len(photo)
    behind = np.zeros_like(photo) if scene is None else _exposed_like(photo, cover, scene)
    # The part's own light, with room for a soft edge that the cover has missed.
    part = (photo - (1 - cover[..., None]) * behind) * grown(cover > 0, 2)[..., None]
    splines = [ndimage.spline_filter(plane, mode="mirror") for plane in part.transpose(2, 0, 1)]
    outline = ndimage.spline_filter(cover, mode="mirror")
    centre = pivot[0] * aspect - 1j * pivot[1]
    rows, columns = np.indices((side, side))
    offsets = to_place(rows, columns, side, aspect) - centre
    photos = np.empty((len(degrees), *photo.shape), np.float32)
    covers = np.empty((len(degrees), side, side), np.float32)
    for turn, own, own_cover in zip(np.radians(degrees), photos, covers, strict=True):
        wanted = to_pixel(centre + offsets * np.exp(-1j * turn), side, aspect)
        pixels = wanted.clip(0, side - 1)
        within = (1.5 - np.abs(wanted - pixels).max(0) * 1.5).clip(0, 1)
        *planes, share = (
            ndimage.map_coordinates(spline, pixels, mode="mirror", prefilter=False)
            for spline in (*splines, outline)
        )
        own[:] = np.stack(planes, -1)
        if scene is not None:
            own[:] = behind + (own - share[..., None] * behind) * within[..., None]
        own_cover[:] = np.where(share > 0.02, share.clip(0, 1), 0) * within
    return photos, covers


@dataclass(frozen=True)
class _Fit:
    part: Array  # on rings, at a turn of 0
    turns: Array  # degrees anticlockwise
    shifts: Array  # of each photo's part from the place where it was read
    misfit: float  # in the typical photo, as a share of the part's variation along its rings
    mean_misfit: float


def _matches(rings: Rings, seen: Array, part: Array) -> Array:
    """(photo, spoke): how well each photo matches the part at each turn."""
    products = np.einsum("pcrm,crm->pm", rings.harmonics(seen), rings.harmonics(part).conj())
    return np.asarray(fft.irfft(products, 4 * rings.spokes))


def _peaks(matches: Array, expected: Array | None = None, reach: float = 180) -> Array:
    """The best turn of each photo, within reach of the one that is expected."""
    expected = np.zeros(len(matches)) if expected is None else expected
    offsets = wrapped(np.arange(matches.shape[1]) * 360 / matches.shape[1] - expected[:, None], 360)
    best = np.where(np.abs(offsets) <= reach, matches, -np.inf).argmax(1)
    return np.asarray(expected + offsets[np.arange(len(best)), best])


def _fit(rings: Rings, seen: Array, turns: Array, part: Array | None = None) -> _Fit:
    """One Gauss-Newton step over turn, shift, zoom and light. By default the part is the mean."""
    upright = rings.turned_back(seen, turns)
    part = upright.mean(0) if part is None else part
    points, weights = rings.points, np.sqrt(rings.radii[:, None])
    along = (np.roll(part, -1, -1) - np.roll(part, 1, -1)) * rings.spokes / (4 * np.pi)
    slope = np.gradient(part, rings.radii, axis=-2) + 1j * along / rings.radii[:, None]
    zoom, slope = slope.real * rings.radii[:, None], slope * points / np.abs(points)
    light = [part * points.real, part * points.imag, np.ones_like(part)]
    terms = [part, along, slope.real, slope.imag, zoom, *light]
    design = (np.array(terms) * weights).reshape(len(terms), -1).astype(np.float32)
    levels = (upright * weights.astype(np.float32)).reshape(len(seen), -1)
    mixes = levels @ design.T @ np.linalg.pinv(design.astype(float) @ design.T, hermitian=True)
    gains = np.maximum(mixes[:, 0], 0.05)
    variation = np.sum(((part - part.mean(-1, keepdims=True)) * weights) ** 2) + 1e-12
    misfits = ((levels - mixes.astype(np.float32) @ design) ** 2).sum(1) / gains**2 / variation
    shifts = -(mixes[:, 2] + 1j * mixes[:, 3]) / gains * np.exp(1j * np.radians(turns))
    turns = turns - np.degrees(mixes[:, 1] / gains)
    return _Fit(part, turns, shifts, float(np.quantile(misfits, 0.7)), float(misfits.mean()))


def _roughly(rings: Rings, seen: Array) -> _Fit:
    return _fit(rings, seen, _peaks(_matches(rings, seen, seen[0])))


def _follow_labels(
    rings: Rings, seen: Array, angles: Array
) -> tuple[float, float, int, _Fit] | None:
    """The line from labels to turns (rate, start), the part's near symmetry, and the fit.

    Photos give a turn only up to a repeat, so several lines may pass through them. The one that
    also brings the part's marks together wins, and in a tie the one nearest to a rate of 1.
    """
    reference = seen[len(seen) // 2]
    matches = _matches(rings, seen, reference)
    peaks = _peaks(matches)
    repeats = rings.near_folds(rings.turned_back(seen, peaks).mean(0))[0]
    pitch, offsets = 360 / repeats, angles - angles[len(seen) // 2]
    rates = np.linspace(0.8, 1.25, 91)
    candidates = [rates, -rates]
    candidates += [_steady_rate(peaks, angles, period) for period in {360.0, pitch}]
    lines = []
    for own in candidates:
        phases = np.exp(2j * np.pi * (peaks - own[:, None] * offsets) / pitch).mean(1)
        oddness = np.minimum(np.abs(np.log(np.abs(own) + 1e-9)), 0.5)
        best = int(np.argmax(np.abs(phases) - 0.1 * oddness))
        expected = own[best] * offsets + np.angle(phases[best]) * pitch / (2 * np.pi)
        turns = _peaks(matches, expected, pitch / 2)
        if abs(phases[best]) < 0.6 or np.ptp(turns) < 2:
            continue
        fit = _fit(rings, seen, turns)
        # A solid seen from above also seems to turn a little. Nothing else may change with it.
        unturned = _fit(rings, seen, 0 * turns).misfit if np.ptp(turns) < 100 else np.inf
        if fit.misfit < min(_MISFIT, 0.2 * unturned):
            cost = (fit.mean_misfit + _SAMPLING) * (1 + _ODD * oddness[best]) / abs(phases[best])
            start = float(expected[0] - own[best] * angles[0])
            lines.append((cost, (float(own[best]), start, repeats, fit)))
    return min(lines, key=lambda line: line[0])[1] if lines else None


def _steady_rate(peaks: Array, angles: Array, period: float) -> Array:
    """The rate, as an array of one, if each photo is within half a period of the last."""
    return np.polyfit(angles - angles.mean(), np.unwrap(peaks, period=period), 1)[:1]


def _pivot(places: Array, turns: Array) -> tuple[complex, float]:
    """The centre and radius of the circle that the part's own centre goes round."""
    swing = np.exp(1j * np.radians(turns))
    spread = swing - swing.mean()
    arm = np.vdot(spread, places) / (np.vdot(spread, spread).real + 1e-3)
    return complex(places.mean() - arm * swing.mean()), float(abs(arm))


def _lined_up(turns: Array, angles: Array) -> Array:
    """Turns that agree with the labels on the whole, or at 0 if the two drift apart."""
    offsets = turns - angles
    drift = np.polyfit(angles - angles.mean(), offsets, 1)[0]
    steady = offsets - drift * (angles - np.clip(0, angles.min(), angles.max()))
    return np.asarray(turns - np.median(steady if steady.std() < 0.8 * offsets.std() else offsets))


def _as_shares(place: complex, aspect: float) -> tuple[float, float]:
    return float(place.real / aspect), float(-place.imag)


def _exposed_like(photo: Array, cover: Array, scene: Array) -> Array:
    shows = ~grown(cover > 0, 2)
    if not shows.any():
        return scene
    own, level = scene[shows] - scene[shows].mean(0), photo[shows].mean(0)
    # A plain scene says nothing about gain, and keeps its own.
    prior = 1e-4 * own.size
    gain = (np.sum(own * (photo[shows] - level)) + prior) / (np.sum(own**2) + prior)
    return np.asarray((scene - scene[shows].mean(0)) * gain + level, np.float32)
