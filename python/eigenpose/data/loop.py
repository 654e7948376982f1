"""Finds how long a turn takes, from when the curve of a video's frames comes back to itself."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from .curve import Array, departure, misfit_of, nearest_place, passing, points_of, resampled
from .folds import folds
from .sweep import FRAMES, sweep

THUMBNAIL = 64  # pixels on the longer side: a part that spans a sixth of the frame still shows
_MOST_POINTS = 2400  # along the curve, which bounds the time and memory for a long video
_ANCHORS = 96  # points whose return is looked for, at each lag
_SAME = 0.02  # a misfit that drifting light and a shaking table leave between two turns
_ALIKE = 0.3  # a misfit below which a return may be the same side, or one much like it
_WORSE, _CLEARLY_WORSE = 1.6, 3.0  # a return's misfit, against that of the best one
_REACH = 0.15  # how far a return may lie from its lag, as a share of the lag
_WANDER = 2.0  # degrees by which returns may disagree before the angles are called wrong
# The misfit across a few frames, as a share of the usual one.
_PAUSED, _RETRACED, _MOVING = 0.004, 0.03, 0.35
_FEWEST_FRAMES = 20  # in a turn; a shorter loop is more likely a tooth of a gear
_TWICE = 1.9  # repeats in a video of a turn, from which the object may be symmetric
_SWEPT = 0.68  # of a turn: most whole turns seem to sweep more than this, and most half turns less
_NOISE = 16  # grey levels over which a still thumbnail may range
_FILM_AGAIN = "film it again at a steady speed, on a turntable with a motor"
_GIVE_TURNS = "give the number of turns that it shows as --turns N (turns= in Python)"


class Turn(NamedTuple):
    """Times in seconds. The motion is steady from `start` to `end`."""

    zero: float  # when steady motion would have shown the first frame
    duration: float
    start: float
    end: float


class _Return(NamedTuple):
    """How the curve comes back to itself after about one lag. Lags are counted in points."""

    anchors: Array
    lags: Array  # one for each anchor
    misfit: float

    @property
    def lag(self) -> float:
        return float(np.median(self.lags))


def find_turn(times: Array, thumbnails: Array, turns: float | None) -> Turn:
    """Raises ValueError if the video does not show a steady turn, or leaves its length in doubt."""
    points = points_of(thumbnails)
    start, began = departure(times, points)
    back, ended = departure(-times[::-1], points[::-1])
    end, ended = len(times) - 1 - back, -ended
    if end - start < _FEWEST_FRAMES / 2 or np.ptp(thumbnails, axis=0).max() < _NOISE:
        raise ValueError("it shows too little motion; film a whole turn, taking a few seconds")

    frames = end - start + 1
    clock = np.linspace(times[start], times[end], min(frames, _MOST_POINTS))
    tick = float(clock[1] - clock[0])
    curve = resampled(points, times, clock)
    # Smoothing removes noise, and with it the advantage of a lag of a whole number of frames.
    smooth = ndimage.gaussian_filter1d(curve, 1.0, axis=0, mode="nearest")
    roughness = float(np.median(misfit_of(curve, smooth)))
    returns = _returns(smooth)

    if turns is not None:
        stated = (ended - began) / turns / tick
        near = [r for r in returns if abs(r.lag / stated - 1) < _REACH and r.misfit < _ALIKE]
        found = min(near, key=lambda r: abs(r.lag - stated), default=None)
    else:
        _check_no_halt(curve, clock)
        found = _whole_turn(returns, roughness)
        if found is not None:
            moments = clock[0] + np.linspace(0, found.lag * tick, FRAMES, endpoint=False)
            loop = resampled(thumbnails, times, moments).mean(-1)
            found = _multiple(found, _repeats(loop, len(clock) / found.lag), returns)

    steady = float(clock[0]), float(clock[-1])
    if found is not None:
        first, last, lag = _steady_part(found, len(clock))
        steady, duration = (float(clock[first]), float(clock[last])), lag * tick
        # A motor takes a moment to start, so the first frame is placed where it comes round again.
        again = passing(points[0], points, times, began + duration, _REACH * returns[0].lag * tick)
        zero = again - duration if times[start] < again < times[end] else began
        if 2 * abs(zero - times[0]) < times[1] - times[0]:
            zero = float(times[0])
    elif turns in (None, 1) and (closed := _closing(points, times, began, ended)) is not None:
        zero, duration = began, closed - began
    elif turns is not None:
        # A clip that is cut to whole turns stops one frame before it would repeat.
        cut = turns % 1 == 0 and (began, ended) == (times[0], times[-1])
        zero, duration = began, (ended - began + cut * (times[-1] - times[-2])) / turns
    else:
        alike = min((r.misfit for r in returns), default=1.0) < _ALIKE
        raise ValueError(
            "it never comes back to the same view, so it shows less than a turn"
            + ", or the light or the camera moved" * alike
            + f"; film a little over a whole turn at a steady speed, or {_GIVE_TURNS}"
        )
    if turns is None and duration < _FEWEST_FRAMES * np.median(np.diff(times)):
        raise ValueError(
            f"it repeats every {duration:.2f} s, so the object is symmetric or turns too fast; "
            f"turn it more slowly, or {_GIVE_TURNS}"
        )
    return Turn(zero, duration, *steady)


def _check_no_halt(curve: Array, clock: Array) -> None:
    """Around a pause, or a turn back, the curve is at the same place before and after."""
    reach = max(2, len(curve) // 120)
    middle = np.arange(2 * reach + 1, len(curve) - 2 * reach - 1)
    for between in (0, 1) if middle.size else ():
        near, far = (
            misfit_of(curve[middle - k], curve[middle + k + between]) for k in (reach, 2 * reach)
        )
        near, far = near / (np.median(near) or 1), far / (np.median(far) or 1)
        # The blank side of a mug looks still too, but it comes and goes gradually.
        moving = np.roll(near, reach + 1), np.roll(near, -reach - 1)
        paused = (near < _PAUSED) & (ndimage.maximum_filter1d(near, 4 * reach + 1) > _MOVING)
        retraced = (np.maximum(near, far) < _RETRACED) & (np.minimum(*moving) > _MOVING)
        halts = middle[paused | retraced]
        if halts.size:
            raise ValueError(
                f"its speed wanders: the object stops or turns back at {clock[halts[0]]:.1f} s; "
                f"{_FILM_AGAIN}. If it only looks still from that side, {_GIVE_TURNS}"
            )


def _returns(curve: Array) -> list[_Return]:
    """A return for each dip in the misfit against the lag, shortest first."""
    curve = curve[1:-1]  # smoothing pulled the ends inwards
    gram = (curve @ curve.T).astype(np.float64)
    misfits = gram.diagonal()[:, None] + gram.diagonal() - 2 * gram
    profile = np.array([misfits.diagonal(lag).mean() for lag in range(len(curve))])
    left = np.maximum.accumulate(profile) > 2 * profile
    dips = np.flatnonzero(left & (profile == ndimage.minimum_filter1d(profile, 5)))
    returns: list[_Return] = []
    for lag in dips[dips < len(curve) - 2].tolist():
        # A dip that is close to another one must not borrow its returns.
        reach = min(_REACH * lag, dips[0] / 2)
        anchors = np.unique(np.linspace(0, len(curve) - lag - 2, _ANCHORS).astype(int))
        offsets = np.arange(lag - int(reach) - 1, lag + int(reach) + 2)
        window = np.minimum(anchors[:, None] + offsets, len(curve) - 1)
        place, misfit = nearest_place(
            misfits[anchors[:, None], window], misfits.diagonal(1), window
        )
        returns.append(_Return(anchors + 1, place - anchors, float(misfit.mean())))
    return returns


def _whole_turn(returns: list[_Return], roughness: float) -> _Return | None:
    """The shortest return that is as good as any. Half a turn of a car is only nearly as good."""
    best = min((r.misfit for r in returns), default=np.inf)
    if best > _SAME + roughness / 2:
        return None
    level = best + roughness / 8 + _SAME / 200
    first = next(r for r in returns if r.misfit < _CLEARLY_WORSE * level)
    found = next(r for r in returns if r.misfit < _WORSE * level)
    if found.lag > (1 + _REACH) * first.lag:
        raise ValueError(
            f"the object looks nearly the same {found.lag / first.lag:.0f} times in what may be "
            f"one turn, so the video cannot settle where a turn ends; {_GIVE_TURNS}"
        )
    return found


def _repeats(loop: Array, filmed: float) -> int:
    """How often the frames of `loop` repeat in a turn. The video shows them `filmed` times."""
    k = folds(loop[::4])
    if k is None and filmed > _TWICE and sweep(loop) < _SWEPT:
        raise ValueError(
            f"it repeats {filmed:.1f} times, and the object may be symmetric, so the video cannot "
            f"settle where a turn ends; {_GIVE_TURNS}"
        )
    return k or 1


def _multiple(found: _Return, k: int, returns: list[_Return]) -> _Return:
    """The return after k times the lag, as measured if the video runs that long."""
    measured = (r for r in returns if abs(r.lag / found.lag - k) < _REACH)
    return next(measured, found._replace(lags=k * found.lags))


def _steady_part(found: _Return, count: int) -> tuple[int, int, float]:
    """The first and last point, without a motor's run-up and run-down, and the lag between them."""
    off = 360 * (found.lags / found.lag - 1)
    # Those are slower than a part that is truly steady. Anything else counts as wandering.
    steady = np.median(np.abs(off)) <= _WANDER / 4
    first, last = np.flatnonzero(off <= (_WANDER / 4 if steady else np.inf))[[0, -1]]
    low, high = np.percentile(off[first : last + 1], [10, 90])
    # Where the turns barely overlap, a small spread can still show a large change of speed.
    # One that goes on evenly through the turn puts the middle off by an eighth of it.
    change = (high - low) / (0.8 * max(1, found.anchors[last] - found.anchors[first])) * found.lag
    wander = max((high - low) / 2, change / 8 if high - low > _WANDER else 0)
    if wander > _WANDER:
        raise ValueError(
            f"its speed wanders, so that angles would be off by {wander:.0f} degrees or more; "
            + _FILM_AGAIN
        )
    return (
        int(found.anchors[first]) if first else 0,
        count - 1 - int(found.anchors[-1] - found.anchors[last]),
        float(np.median(found.lags[first : last + 1])),
    )


def _closing(points: Array, times: Array, began: float, ended: float) -> float | None:
    """When the first view comes again, in a video that stops within a few frames of one turn."""
    tick = float(np.median(np.diff(times)))
    last = min(int(np.searchsorted(times, ended)), len(times) - 1)
    margin = max(3 * tick, (ended - began) / 60)
    again = passing(points[0], points[: last + 1], times[: last + 1], ended, 2 * margin)
    nearest = resampled(points, times, np.array([again]))[0]
    # How far the curve runs in a given time, on either side of the gap.
    spans = np.linspace(0, margin, 13)
    run = misfit_of(resampled(points, times, ended - spans), points[-1]) / 2
    run += misfit_of(resampled(points, times, began + spans), points[0]) / 2
    gap = float(misfit_of(nearest, points[0]))
    if gap > run[len(run) // 2]:
        return None
    if again < ended - tick / 2:
        return again
    # What was not filmed cannot be timed more finely than a frame.
    return ended + tick * round(np.interp(gap, np.maximum.accumulate(run), spans) / tick)
