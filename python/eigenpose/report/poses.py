"""The sections about what was learned at each pose: outlines, and maps over two angles."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ..data.frames import readable
from ..data.images import ImageLike
from ..evaluation import Frames
from ..expected import unplaced
from ..model import Model
from ..pictures import COLORS, displayed, trace
from ..schema.records import Label
from ..text import escaped
from ..training.arrays import thinned
from . import geometry, markup, plots

_SHOWN = 4  # frames of each object
_SIDE = 128  # pixels


def outlines(model: Model, frames: Frames, images: Sequence[ImageLike]) -> str:
    figures = []
    for label in model.labels:
        rows = np.flatnonzero(frames.true_label == label)
        if rows.size and model._object(label).outlined:
            named = rows[frames.label[rows] == label]
            rows = named if named.size else rows
            rows = thinned(rows[np.argsort(frames.true_angle[rows])], _SHOWN)
            shots = [_outlined(model, label, frames, row, images[row]) for row in rows.tolist()]
            strip = Image.new("RGB", (_SHOWN * _SIDE, max(shot.height for shot in shots)), "white")
            for column, shot in enumerate(shots):
                strip.paste(shot, (column * _SIDE, 0))
            picture = markup.picture(strip.quantize(), f"Outlines of {label}")
            figures.append(markup.figure(picture, f"<b>{escaped(label)}</b>"))
    explanation = (
        "What the model takes for the object, on some of its frames; what lies outside is no "
        "evidence. A red outline is where an object that was never named should have stood. If "
        "outlines miss the object, train with a photo of the empty scene (--backdrop)."
    )
    return markup.section("Outlines", explanation, markup.grid("objects", figures)) * bool(figures)


def _outlined(
    model: Model, label: Label, frames: Frames, row: int, image: ImageLike
) -> Image.Image:
    pixels = readable(image, bgr=model._bgr)
    frame, result = displayed(pixels, bgr=model._bgr), model.predict(pixels)
    if result.label != label:
        tilts = model._object(label).sheets[0].tilt
        tilt = np.nan_to_num(frames.true_tilt[row], nan=sum(tilts.span) / 2)
        result = unplaced(label, frames.true_angle[row] % model.period(label), tilt)
    zoom = _SIDE / max(frame.size)
    small = frame.convert("RGB").resize(np.ceil(np.multiply(frame.size, zoom)).astype(int).tolist())
    view = model._expected(result, frame.size).zoomed(*np.divide(small.size, frame.size))
    trace(small, view, COLORS[result.status])
    return small


def maps(model: Model, frames: Frames) -> str:
    figures = []
    for label in model.labels:
        if surfaces := geometry.surfaces(model, label):
            rows = (frames.true_label == label) & ~np.isnan(frames.true_tilt)
            low = min(surface.angles[0] for surface in surfaces)
            angles = (frames.true_angle[rows] - low) % model.period(label) + low
            right = (frames.status[rows] == "ok") & ~frames.wrong[rows]
            plot = plots.pose_maps(
                surfaces, np.c_[angles, frames.true_tilt[rows]], frames.error[rows], right
            )
            picture = markup.picture(plot, f"Maps of {label}")
            figures.append(markup.figure(picture, f"<b>{escaped(label)}</b>"))
    explanation = (
        "Left: the error in degrees of arc, from held-out photos for the cells and from these "
        "frames for the dots. Right: white poses were learned, and grey ones lie outside; a blue "
        "frame was ok and right, and a red one was not."
    )
    return markup.section("Error and coverage", explanation, *figures) * bool(figures)
