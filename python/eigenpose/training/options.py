"""The options of `train`: checked once, and kept in the model so that `add` learns the same way."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from numbers import Real
from typing import Any

from ..schema.limits import MAX_COMPONENTS, MAX_RESOLUTION, MIN_RESOLUTION
from ..schema.records import Region
from .degradations import PAPER, Augment, Degradation, Variation, widened

METHODS = ("pi", "ci", "cc", "pe", "circle")
PRESETS: dict[str, Variation] = {"paper": PAPER, "none": ()}
FALSE_REJECT = 0.01
SCORED = 64  # components at most that covariances cover: they cost the square of that

# Each of many objects gets less of the eigenimages, and so its angle gains by more of them.
# So many objects mostly get mirrored ones too, with which more take little time.
_MANY_OBJECTS, _MORE_COMPONENTS = 8, 96

type AugmentLike = Augment | Mapping[str, float] | Iterable[Degradation] | str | None

# A circle map is linear, so it cannot follow frames that stray far.
_CIRCLE_AUGMENT = Augment(shift=0.01, roll=1, scale=0.02, blur=0.03, light=0.05)


@dataclass(frozen=True)
class Options:
    method: str
    components: int
    resolution: int
    epsilon: float
    variation: Variation
    augment_circle: bool  # whether the circle map is fitted to copies as well as to the photos
    false_reject: float
    color: str | None
    occlusion: bool
    flat: bool = False
    origin: tuple[float, float] | None = None

    def within(self, region: Region) -> Options:
        """The default shift grows to make up for a crop."""
        return (
            self
            if self.augment_circle
            else replace(self, variation=widened(self.variation, region))
        )

    def for_objects(self, count: int) -> Options:
        """The default number of components, for so many objects with one angle."""
        if self.method == "circle" or count < _MANY_OBJECTS:
            return self
        return replace(self, components=min(_MORE_COMPONENTS, self.resolution**2 - 1))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(stored: dict[str, Any]) -> Options:
        kept = stored["variation"]
        variation = (
            Augment(**kept) if isinstance(kept, dict) else tuple(Degradation(**d) for d in kept)
        )
        origin = stored.get("origin") and tuple(stored["origin"])
        return replace(Options(**stored), variation=variation, origin=origin)


def checked_options(
    *,
    method: str,
    components: int | None,
    resolution: int,
    epsilon: float,
    augment: AugmentLike,
    false_reject: float,
    color: str | None,
    occlusion: bool,
    flat: bool,
    origin: object,
) -> Options:
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if color not in (None, "rgb", "bgr"):
        raise ValueError(f"color must be 'rgb' or 'bgr', the order of your arrays, not {color!r}")
    circle = method == "circle"
    resolution = _whole("resolution", resolution, MIN_RESOLUTION, MAX_RESOLUTION)
    most = min(MAX_COMPONENTS, resolution**2 - 1)
    components = min(30 if circle else SCORED, most) if components is None else components
    if not 0 < _number("epsilon", epsilon) < float("inf"):
        raise ValueError(f"epsilon must be above 0, not {epsilon}")
    if not 0 <= _number("false_reject", false_reject) <= 0.5:
        raise ValueError(f"false_reject is a share of frames, from 0 to 0.5, not {false_reject}")
    usual = _CIRCLE_AUGMENT if circle else Augment()
    return Options(
        method=method,
        components=_whole("components", components, 1, most),
        resolution=resolution,
        epsilon=float(epsilon),
        variation=usual if augment is None else _variation(augment),
        augment_circle=augment is not None,
        false_reject=float(false_reject),
        color=color,
        occlusion=bool(occlusion),
        flat=bool(flat),
        origin=None if origin is None else _point(origin),
    )


def checked_period(period: object) -> float | None:
    if period is None:
        return None
    degrees = _number("period", period)
    if not 1 <= degrees <= 360 or abs(360 / degrees - round(360 / degrees)) > 1e-2:
        raise ValueError(f"period must be 360 / k for a whole k up to 360, not {period}")
    return 360 / round(360 / degrees)


def _variation(augment: AugmentLike) -> Variation:
    if isinstance(augment, Augment):
        return augment
    if isinstance(augment, str):
        if augment not in PRESETS:
            raise ValueError(f"augment's presets are {' and '.join(PRESETS)}, not {augment!r}")
        return PRESETS[augment]
    if isinstance(augment, Mapping):
        return Augment(**augment)
    listed = tuple(augment) if isinstance(augment, Iterable) else (augment,)
    draws = tuple(draw for draw in listed if isinstance(draw, Degradation))
    if len(draws) < len(listed):
        raise TypeError("augment must be an Augment, a list of Degradation, 'paper' or 'none'")
    return draws


def _point(origin: Any) -> tuple[float, float]:
    if isinstance(origin, str) or not hasattr(origin, "__len__") or len(origin) != 2:
        raise TypeError(f"origin must be (x, y) in the photos' pixels, not {origin!r}")
    x, y = (_number("origin", value) for value in origin)
    if not abs(x) + abs(y) < 1e6:
        raise ValueError(f"origin must be a point in or near the photos, not {origin!r}")
    return x, y


def _number(name: str, value: object) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(value)


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return operator.index(value)
