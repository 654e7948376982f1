"""`Model.explain`: a sentence about a frame's answer, and a picture that shows its cause."""

import base64
import os
import textwrap

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from .causes import cause
from .data.saving import write_atomically
from .expected import Expected
from .pictures import COLORS, displayed, legible, png, trace
from .schema.records import Array
from .sightings import Queries
from .text import escaped, notebook, printable

# The picture's layout, in pixels.
_PANEL, _GAP, _LINE, _FONT = 320, 14, 24, 17
_LETTERS = 112  # that fit on a line
_PAPER = "#e5e7eb"
_FULL_DIFFERENCE = 0.6  # of the range of grey levels, which is drawn at full strength


class Explanation:
    """Prints as words, and shows as a picture in Jupyter. `result` is what `predict` answers."""

    def __init__(self, model: Queries, pixels: Array) -> None:
        frame = displayed(pixels, bgr=model._bgr)
        self.result, words, view = cause(model, pixels, frame)
        self._words = printable(words)
        self._frame = ImageOps.contain(frame, (_PANEL, _PANEL))
        self._view = view and view.zoomed(*np.divide(self._frame.size, frame.size))

    def picture(self) -> Image.Image:
        """The frame, the expected view and their difference, above the words."""
        verdict = self.result.status + f" ({self.result.reason})" * bool(self.result.reason)
        lines = textwrap.wrap(legible(self._words), _LETTERS)
        below = _GAP + _LINE + self._frame.height + _GAP
        size = 3 * _PANEL + 4 * _GAP, below + _LINE * len(lines) + _GAP
        page = Image.new("RGB", size, "white")
        pen, font = ImageDraw.Draw(page), ImageFont.load_default(_FONT)
        titles = f"frame: {verdict}", "expected view", "difference"
        for column, (title, panel) in enumerate(zip(titles, self._panels(), strict=False)):
            left = _GAP + column * (_PANEL + _GAP)
            pen.text((left, _GAP), title, "#4b5563", font)
            page.paste(panel, (left, _GAP + _LINE))
        for row, line in enumerate(lines):
            pen.text((_GAP, below + row * _LINE), line, "black", font)
        return page

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture as a PNG file."""
        write_atomically(path, png(self.picture()))

    def _panels(self) -> list[Image.Image]:
        frame = self._frame.convert("RGB")
        if self._view is None:
            return [frame]
        trace(frame, self._view, COLORS[self.result.status])
        return [frame, *_compared(self._frame, self._view)]

    def __str__(self) -> str:
        return self._words

    def __repr__(self) -> str:
        return f"<eigenpose.Explanation: {self._words}>"

    def _repr_html_(self) -> str:
        data = base64.b64encode(png(self.picture())).decode()
        return notebook(f'<img alt="{escaped(self)}" src="data:image/png;base64,{data}">')


def _compared(frame: Image.Image, view: Expected) -> list[Image.Image]:
    """The view at the frame's exposure, and where the two differ. A backdrop is no evidence."""
    seen = view.seen(np.asarray(frame.convert("F")))
    weight, seen = view.opacity * (view.opacity > 0.5) * ~np.isnan(seen), np.nan_to_num(seen)
    levels = view.ink / np.maximum(view.opacity, 0.05)
    # Cells on the outline hold some of the backdrop.
    weight = weight**8 + 1e-9
    (own, mean), variances = _moments(np.stack([levels, seen]), weight)
    gain = np.sqrt(variances[1] / (variances[0] + 1e-4))
    ink = (gain * (levels - own) + mean).clip(0, 255) * view.opacity
    apart = np.abs(seen * view.opacity - ink) * (weight > 0.1) / (np.ptp(seen) or 1)

    opacity = view.painted(view.opacity, frame.size)
    shown = view.painted(ink, frame.size) / np.maximum(opacity, 1e-3)
    heat = _grey(255 * view.painted(apart, frame.size) / _FULL_DIFFERENCE)
    layers = _grey(shown).convert("RGB"), ImageOps.colorize(heat, "#111827", "yellow", "#dc2626")
    paper = Image.new("RGB", frame.size, _PAPER)
    return [Image.composite(layer, paper, _grey(255 * opacity)) for layer in layers]


def _moments(stack: Array, weight: Array) -> tuple[Array, Array]:
    means = (stack * weight).sum((1, 2)) / weight.sum()
    return means, ((stack - means[:, None, None]) ** 2 * weight).sum((1, 2)) / weight.sum()


def _grey(levels: Array) -> Image.Image:
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))
