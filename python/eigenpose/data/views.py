"""What every reader of a data set gives for one photo."""

from pathlib import Path
from typing import NamedTuple

from .frames import Reduced


class View(NamedTuple):
    angle: float
    image: Path | Reduced
    tilt: float | None = None
    group: str | None = None
