"""Pieces of HTML. Labels and file names reach the page only through `escaped`."""

import base64
import io
from collections.abc import Iterable

from PIL import Image

from ..text import escaped


def section(title: str, explanation: str, *parts: str) -> str:
    return "\n".join([f"<section><h2>{title}</h2>", f"<p>{explanation}</p>", *parts, "</section>"])


def picture(image: Image.Image, description: str) -> str:
    file = io.BytesIO()
    image.save(file, "PNG")
    data = base64.b64encode(file.getvalue()).decode()
    return f'<img alt="{escaped(description)}" src="data:image/png;base64,{data}">'


def figure(image: str, caption: str) -> str:
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def grid(kind: str, figures: Iterable[str]) -> str:
    return "\n".join([f'<div class="grid {kind}">', *figures, "</div>"])


def legend(entries: Iterable[tuple[str, object]]) -> str:
    """A swatch for each (colour, name). A browser has fonts for every label; matplotlib has not."""
    items = (
        f'<li><i style="background:{color}"></i>{escaped(name)}</li>' for color, name in entries
    )
    return f'<ul class="legend">{"".join(items)}</ul>'
