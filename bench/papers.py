"""What the papers' experiments share: their data sets, forced choices, and plots for the docs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

import eigenpose
from eigenpose.report import plots

from . import data

_IMAGES = Path(__file__).parents[1] / "docs" / "images"


def coil20_or_skip() -> data.Photos | None:
    photos = data.coil20()
    if photos is None:
        print("Skipping COIL-20: set EIGENPOSE_DATA to the folder that holds coil20/.\n")
    return photos


def forced(photos: data.Photos, **options: Any) -> eigenpose.Model:
    """A model that names an object for every frame, as both papers' methods do."""
    return eigenpose.train(*photos, false_reject=0, **options)


@contextmanager
def drawing(name: str, height: float) -> Iterator[Figure]:
    """A figure as wide as the page, which ends up in docs/images/paper-NAME.png."""
    target = _IMAGES / f"paper-{name}.png"
    with matplotlib.style.context(["default", plots.STYLE]):
        figure = Figure((9, height), 100, layout="constrained")
        yield figure
        figure.savefig(target)
    # A palette makes the file several times smaller.
    image = Image.open(target).convert("RGB").quantize(64, Image.Quantize.MAXCOVERAGE, kmeans=4)
    image.save(target, optimize=True)
