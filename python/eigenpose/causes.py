"""Why a frame got its answer, in words that say what to do about it."""

import math

import numpy as np
from PIL import Image

from ._core import Result
from .expected import Expected, unplaced
from .schema.records import Array, Contents
from .sightings import Queries, Sighting, in_place, sightings

_CANDIDATES = 30
_DARK = 24  # of 255: a frame with nothing brighter is mostly noise
_BURNT = 0.3  # the share of the object that is pure white
_SPIKE = 4  # times the range of the picture: a pixel this far above it is stuck
_EVEN = 0.15  # the contrast inside an outline, against that around it, of a part with no texture
_LIKE_ITSELF = 0.93  # the correlation inside the outline, of an object that is lit as it was
# What even a model with no augmentation allows: shares of the region and of the size, and degrees.
_LEAST_ALLOWED = {"shift": 0.015, "scale": 0.02, "roll": 2.0}

_BLANK = "The frame is blank: the part is missing, or check the lens cap, lamp and exposure."
_BACKDROP = "the backdrop has changed. Restore it, train again in front of this one, or use find."
_CHANGED = (
    "the light has changed, or something hides part of it. Check the lamps, the lens and the "
    "view, or train again with photos like this one."
)
_TOO_OLD = " To learn whether it has moved, train again: this model is too old to have outlines."


def cause(model: Queries, pixels: Array, frame: Image.Image) -> tuple[Result, str, Expected | None]:
    """The answer, the words for it, and the view that they speak of. `frame` shows `pixels`."""
    result, likely = model.predict(pixels), model.candidates(pixels, _CANDIDATES)
    if result.reason == "blank" or not likely:
        return result, _BLANK, None
    best = likely[0] if result.label is None else result
    nearest = model._expected(best, frame.size)
    if result.reason in ("", "lookalike", "symmetry", "vague"):
        return result, _answered(result, likely), nearest

    if stuck := _stuck(pixels):
        return result, stuck, nearest
    if model._contents.eigenspace.color and model.predict(pixels[..., 2::-1]).status == "ok":
        order = "BGR" if model._bgr else "RGB"
        return result, f"Red and blue are swapped: the model takes arrays as {order}.", nearest

    grey = np.asarray(frame.convert("F"))
    outlined = all(own.outlined for own in model._contents.objects)
    if outlined and (found := sightings(model, frame)):
        return result, *_found(model, found, pixels, grey)
    if result.reason in ("outside", "colour"):
        return result, _near(best), nearest
    if outlined and (seen := in_place(model, grey, likely)):
        if _at_an_end(model, seen.result):
            return result, _near(seen.result), seen.view
        why = _exposure(pixels, grey, seen.view) or _CHANGED
        return result, f"{_named(seen.result)} seems to be in its place, but {why}", seen.view
    words = _exposure(pixels, grey, nearest) or _missing(model._contents)
    words = f"No known object is recognised: {words} The nearest view is {_named(best)}."
    return result, words + _TOO_OLD * (not outlined), nearest


def _named(result: Result) -> str:
    tilt = "" if math.isnan(result.tilt) else f" (tilt {result.tilt:.0f})"
    return f"{result.label!r} at {math.floor(result.angle * 10) / 10:.1f} degrees{tilt}"


def _answered(result: Result, likely: list[Result]) -> str:
    if not result.reason:
        return f"This is {_named(result)}, give or take {result.sigma:.1f}. All is well."
    if result.reason == "vague":
        return (
            f"This is {_named(result)}, but it changes so little as it turns that the angle is "
            "uncertain. Mark it, or move the camera to a side that shows more."
        )
    same = result.reason == "symmetry"
    rivals = (
        _named(other)
        for other in likely[likely[0].label == result.label :]
        if (other.label == result.label) == same
    )
    both = f"{_named(result)} and {next(rivals, 'another')}"
    if same:
        return (
            f"This looks like two poses, {both}. Keep what tells them apart in view, or train with "
            "period= if the object is symmetric."
        )
    return (
        f"This looks like two objects, {both}. Give the label if you know it, or train on a side "
        "or in a colour that tells them apart."
    )


def _near(best: Result) -> str:
    if best.reason == "colour":
        return (
            f"This has the shape of {_named(best)}, but other colours. It is another part, or the "
            "lamp or the white balance has changed."
        )
    return (
        f"This looks like {_named(best)}, but turned beyond the poses that were learned. "
        "Train again with photos that reach this far."
    )


def _at_an_end(model: Queries, pose: Result) -> bool:
    assert pose.label is not None
    own = model._object(pose.label)
    ends = [
        (degrees - end + 1) % period - 1
        for sheet in own.sheets
        for axis, degrees, period in zip(
            sheet.axes, (pose.angle, pose.tilt), (own.period, 360), strict=False
        )
        for end in axis.span * (not axis.closed)
    ]
    return any(abs(apart) < 0.5 for apart in ends)


def _found(
    model: Queries, found: list[Sighting], pixels: Array, grey: Array
) -> tuple[str, Expected]:
    first, name = found[0], _named(found[0].result)
    if len(found) > 1:
        names = "such as " * (len(found) > 2) + f"{name} and {_named(found[1].result)}"
        words = f"The frame shows {len(found)} objects, {names}, but predict expects one."
        return f"{words} Use find for such frames.", first.view
    if faults := "mirrored" if first.mirrored else _displacement(model, first, grey.shape):
        assert first.result.label is not None
        pose = unplaced(first.result.label, first.result.angle, first.result.tilt)
        advice = "Put the camera or the part back, or use find."
        if first.mirrored:
            advice = "Check the camera's flip, or turn the part over."
        belongs = model._expected(pose, (grey.shape[1], grey.shape[0]))
        return f"This is {name}, but {faults}. {advice}", belongs
    why = _exposure(pixels, grey, first.view) or _CHANGED
    why = _BACKDROP if _like_itself(first.view, grey) else why
    return f"This is {name}, in its place, but {why}", first.view


def _like_itself(view: Expected, grey: Array) -> bool:
    seen = view.seen(grey)
    inside = (view.opacity > 0.9) & ~np.isnan(seen)
    if inside.sum() < 3:
        return False
    ours, theirs = view.ink[inside], seen[inside]
    if ours.std() <= _EVEN * view.ink.std():
        return bool(theirs.std() <= _EVEN * np.nanstd(seen))
    return bool(np.mean((ours - ours.mean()) * theirs) > _LIKE_ITSELF * ours.std() * theirs.std())


def _displacement(model: Queries, seen: Sighting, shape: tuple[int, ...]) -> str:
    """How the object stands, if that is further off than training allowed for."""
    assert seen.result.label is not None
    own, space = model._object(seen.result.label), model._contents.eigenspace
    assert own.drawing is not None
    size, (rows, columns) = np.array(shape[::-1]), seen.view.ink.shape
    centre = seen.view.to_frame[:2] @ ((columns - 1) / 2, (rows - 1) / 2, 1) + 0.5
    x, y = centre - np.multiply(own.drawing.centre, size / own.size)
    width, height = np.subtract(space.region[2:], space.region[:2]) * size
    trained = space.options.get("variation")
    shift, scale, roll = (
        max(least, trained.get(name, 0)) if isinstance(trained, dict) else least
        for name, least in _LEAST_ALLOWED.items()
    )
    grown, way = seen.scale - 1, "anticlockwise" if seen.roll > 0 else "clockwise"
    rolled = f"rolled {abs(seen.roll):.0f} degrees {way}"
    faults = {
        f"{abs(x):.0f} pixels too far {'right' if x > 0 else 'left'}": x / width / shift,
        f"{abs(y):.0f} pixels too {'low' if y > 0 else 'high'}": y / height / shift,
        f"{abs(grown):.0%} too {'large' if grown > 0 else 'small'}": grown / scale,
        "upside down" if abs(seen.roll) > 175 else rolled: seen.roll / roll,
    }
    if math.hypot(*faults.values()) < 1:
        return ""
    return " and ".join(words for words, excess in faults.items() if abs(excess) >= 0.5)


def _stuck(pixels: Array) -> str:
    """In a deep frame, a few pixels can outweigh the whole picture."""
    low, high = np.percentile(pixels, [0.1, 99.9])
    spikes = np.argwhere(pixels > high + _SPIKE * (high - low))
    if pixels.dtype.itemsize == 1 or not len(spikes):
        return ""
    return (
        "A few stuck or hot pixels are far brighter than the rest, such as the one in row "
        f"{spikes[0, 0]}, column {spikes[0, 1]}. Turn on the camera's defect correction, or clip "
        "frames to the sensor's range."
    )


def _exposure(pixels: Array, grey: Array, view: Expected) -> str:
    if pixels.dtype == np.uint8 and np.percentile(grey, 99.9) < _DARK:
        return "the frame is very dark. Check the lamp and the exposure."
    white = view.seen(grey > 253)
    inside = np.nansum(white * view.opacity) / (view.opacity.sum() or 1)
    # A white backdrop is no fault.
    if inside > max(_BURNT, np.mean(grey > 253)):
        return "much of it is pure white. Shorten the exposure, or remove the glare."
    return ""


def _missing(contents: Contents) -> str:
    sheets = [sheet for own in contents.objects for sheet in own.sheets]
    whole = all(sheet.turn.closed and len(sheet.axes) == 1 for sheet in sheets)
    pose = "" if whole else "at a pose that was not learned, "
    moved = "" if all(own.outlined for own in contents.objects) else "out of place, "
    return f"the part is missing, new to the model, {moved}{pose}or partly hidden."
