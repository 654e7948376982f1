"""Frames with outlines and words on them. Pillow is enough, so they need no extra."""

import io
from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from ._core import Result
from .expected import Expected
from .schema.records import Array
from .text import printable

SOFTWARE = "eigenpose picture"  # in each file, so that a command knows what it may replace
COLORS = {"ok": "#22c55e", "ambiguous": "#f59e0b", "unknown": "#ef4444"}
_FINE = 3  # samples each way in a pixel of an outline, since Pillow's lines are jagged
_PIXELS_A_STROKE = 450  # of a frame's longer side


def displayed(pixels: Array, *, bgr: bool) -> Image.Image:
    """Any frame as 8-bit grey or RGB."""
    pixels = np.atleast_3d(pixels)
    pixels = pixels[..., [2, 1, 0] if bgr else [0, 1, 2]] if pixels.shape[2] > 2 else pixels[..., 0]
    if pixels.dtype != np.uint8:
        # Deeper pixels have no agreed white. Those outside the model's region may even be NaN.
        levels = np.nan_to_num(pixels.astype(np.float32), posinf=0, neginf=0)
        pixels = ((levels - levels.min()) * (255 / (np.ptp(levels) or 1))).astype(np.uint8)
    return Image.fromarray(np.ascontiguousarray(pixels))


def trace(image: Image.Image, view: Expected, color: str, stroke: float = 1.5) -> None:
    """Draw an outline on an RGB image."""
    segments = view.outline() + 0.5
    if not segments.size:
        return
    corner = np.floor(segments.min((0, 1)) - stroke).astype(int)
    width, height = np.ceil(segments.max((0, 1)) + stroke - corner).astype(int).tolist()
    mask = Image.new("L", (_FINE * width, _FINE * height))
    pen = ImageDraw.Draw(mask)
    for segment in (_FINE * (segments - corner)).reshape(-1, 4).tolist():
        pen.line(segment, 255, round(_FINE * stroke))
        pen.circle(segment[:2], _FINE * stroke / 2 - 0.5, 255)
    image.paste(color, tuple(corner.tolist()), mask.reduce(_FINE))


def annotated(frame: Image.Image, found: Iterable[tuple[Result, Expected]]) -> Image.Image:
    """A frame with each object's outline, label and angle, and a dot at its x and y."""
    image, stroke = frame.convert("RGB"), max(1.5, max(frame.size) / _PIXELS_A_STROKE)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(8 * stroke)
    for result, view in found:
        color, edge = COLORS[result.status], view.outline().reshape(-1, 2)
        trace(image, view, color, stroke)
        pen.circle((result.x, result.y), 1.5 * stroke, color, "black")
        words = legible(f"{result.label}  {result.angle:.1f}\N{DEGREE SIGN}")
        reach = pen.textlength(words, font) / 2 + 2 * stroke
        x, y = (edge[:, 0].mean(), edge[:, 1].min()) if edge.size else (result.x, result.y)
        at = max(reach, min(x, image.width - reach)), max(y - 4 * stroke, 10 * stroke)
        box = np.add(pen.textbbox(at, words, font, "ms"), stroke * np.array([-2, -2, 2, 2]))
        pen.rounded_rectangle(box.tolist(), 2 * stroke, color)
        pen.text(at, words, "black", font, "ms")
    return image


def legible(text: str) -> str:
    """Spell out the characters that Pillow's font lacks, which would all be the same box."""
    font = ImageFont.load_default(12)
    lacking = list(font.getmask("\uffff"))
    return "".join(
        c if c.isascii() or list(font.getmask(c)) != lacking else ascii(c)[1:-1]
        for c in printable(text)
    )


def png(image: Image.Image) -> bytes:
    file, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", SOFTWARE)
    image.save(file, "PNG", pnginfo=notes)
    return file.getvalue()
