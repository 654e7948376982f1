"""Markdown tables that read well in a terminal and paste straight into the docs."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Floats get two decimals, None and NaN a dash. Only the first column is aligned left."""
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    first, *others = (max(3, *map(len, column)) for column in zip(*cells, strict=True))
    cells.insert(1, ["-" * first, *(":".rjust(width, "-") for width in others)])
    print(f"### {title}\n")
    for name, *figures in cells:
        print("|", " | ".join([name.ljust(first), *map(str.rjust, figures, others)]), "|")
    print(flush=True)


def _cell(value: object) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return "-" if math.isnan(value) else f"{float(value):.2f}"
    return "-" if value is None else str(value).replace("|", r"\|")
