"""Pieces of HTML. Labels and file names reach the page only through `text`."""

from __future__ import annotations

import base64
import html
import io
from collections.abc import Iterable, Sequence

from PIL import Image

from ..text import printable


def text(value: object) -> str:
    return html.escape(printable(str(value)))


def section(title: str, explanation: str, *parts: str) -> str:
    return "\n".join([f"<section><h2>{title}</h2>", f"<p>{explanation}</p>", *parts, "</section>"])


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, names: int = 1) -> str:
    """A table whose first `names` columns hold words, and the others numbers."""

    def line(cells: Sequence[object], tag: str) -> str:
        opening = [f'<{tag} class="name">'] * names + [f"<{tag}>"] * len(cells)
        return "<tr>{}</tr>".format(
            "".join(f"{o}{text(cell)}</{tag}>" for o, cell in zip(opening, cells, strict=False))
        )

    body = "\n".join(line(row, "td") for row in rows)
    return f'<div class="scroll"><table><thead>{line(header, "th")}</thead>{body}</table></div>'


def picture(image: Image.Image, description: str) -> str:
    file = io.BytesIO()
    image.save(file, "PNG")
    data = base64.b64encode(file.getvalue()).decode()
    return f'<img alt="{text(description)}" src="data:image/png;base64,{data}">'


def figure(image: str, caption: str) -> str:
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def grid(kind: str, figures: Iterable[str]) -> str:
    return "\n".join([f'<div class="grid {kind}">', *figures, "</div>"])


def legend(entries: Iterable[tuple[str, object]]) -> str:
    """A swatch for each (colour, name). A browser has fonts for every label; matplotlib has not."""
    items = (f'<li><i style="background:{color}"></i>{text(name)}</li>' for color, name in entries)
    return f'<ul class="legend">{"".join(items)}</ul>'
