"""Markdown tables, for the terminal and for their marked places in the manual."""

import math
import re
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from pathlib import Path

from . import settings

DOCS = Path(__file__).parents[1] / "docs"


def publish(key: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. With --write, it also replaces the one that the manual marks with `key`."""
    lines = ["| " + " | ".join(map(_cell, row)) + " |" for row in (header, *rows)]
    lines.insert(1, "|---" + "|--:" * (len(header) - 1) + "|")
    block = "\n".join([f"<!-- bench {key} -->", *lines, "", "<!-- /bench -->"])
    print(block, end="\n\n", flush=True)
    if settings.write:
        _replace(key, block)


def _replace(key: str, block: str) -> None:
    marked = re.compile(rf"<!-- bench {key} -->.*?<!-- /bench -->", re.DOTALL)
    pages = {page: page.read_text(encoding="utf-8") for page in DOCS.glob("*.md")}
    places = [page for page, text in pages.items() for _ in marked.finditer(text)]
    if len(places) != 1:
        raise ValueError(f"the manual marks {len(places)} places for the table {key!r}, not one")
    places[0].write_text(marked.sub(lambda _: block, pages[places[0]]), encoding="utf-8")


def _cell(value: object) -> str:
    """Floats get two decimals, and fewer from 10 on. None and NaN get a dash."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        decimals = 0 if not 0 < abs(value) < 100 else 1 if abs(value) >= 10 else 2
        return "-" if math.isnan(value) else f"{float(value):.{decimals}f}"
    return "-" if value is None else str(value).replace("|", r"\|")
