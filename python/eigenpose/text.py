"""Tables for a terminal and for a page, in which labels stay text."""

import html
from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Align the first column to the left and the others to the right."""
    lines = [[printable(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:], strict=True)])
        for line in lines
    )


def printable(text: str) -> str:
    """Spell out control characters, so that a label cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def escaped(value: object) -> str:
    return html.escape(printable(str(value)))


def html_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, names: int = 1) -> str:
    """A table whose first `names` columns hold words, and the others numbers."""

    def line(cells: Sequence[object], tag: str) -> str:
        opening = [f'<{tag} class="name">'] * names + [f"<{tag}>"] * len(cells)
        return "<tr>{}</tr>".format(
            "".join(f"{o}{escaped(cell)}</{tag}>" for o, cell in zip(opening, cells, strict=False))
        )

    body = "\n".join(line(row, "td") for row in rows)
    return f'<div class="scroll"><table><thead>{line(header, "th")}</thead>{body}</table></div>'


def notebook(*parts: str) -> str:
    """HTML for Jupyter, which would otherwise typeset a label that holds dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def paragraphs(*lines: str) -> str:
    return "".join(f"<p>{escaped(line)}</p>" for line in lines if line)
