"""What the papers' experiments share: plots for the manual."""

from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

from eigenpose.report import plots

from . import settings
from .tables import DOCS


@contextmanager
def drawing(name: str, height: float) -> Iterator[Figure]:
    """A figure as wide as the page, which --write puts in docs/images/paper-NAME.png."""
    target = DOCS / "images" / f"paper-{name}.png"
    with matplotlib.style.context(["default", plots.STYLE]):
        figure = Figure((9, height), 100, layout="constrained")
        yield figure
        if not settings.write:
            return
        figure.savefig(target)
    # A palette makes the file several times smaller.
    image = Image.open(target).convert("RGB").quantize(64, Image.Quantize.MAXCOVERAGE, kmeans=4)
    image.save(target, optimize=True)
