"""Writing to the terminal."""

import sys
from collections.abc import Iterable, Sequence

from ..text import printable


def say(text: object) -> None:
    """Print lines that may hold labels and file names."""
    print("\n".join(map(printable, str(text).split("\n"))))


def complain(problem: object) -> None:
    """Print one line on standard error."""
    if isinstance(problem, OSError) and problem.filename and problem.strerror:
        problem = f"{problem.filename}: {problem.strerror}"
    # A progress bar may be on this line.
    erase = "\r\x1b[K" * watched()
    print(f"{erase}eigenpose: {printable(str(problem))}", file=sys.stderr)


def watched() -> bool:
    """Whether a progress bar would go to a terminal, and not into a log."""
    return sys.stderr is not None and sys.stderr.isatty()


def tracked[Item](items: Sequence[Item], doing: str) -> Iterable[Item]:
    """The items, with a progress bar if someone is watching."""
    if not watched() or len(items) < 2:
        return items
    from tqdm import tqdm

    return tqdm(items, doing, leave=False)
