"""The sections that say what an object is called and where its knots lie."""

from __future__ import annotations

import numpy as np

from ..schema.container import Sections, floats, text_section
from ..schema.records import Label
from .analyse.curves import Curve


def object_sections(label: Label, period: float, lowest: float, curves: list[Curve]) -> Sections:
    rows = [(c.start + c.knot_places[0], c.step, c.knots, c.closed) for c in curves]
    return {
        "NAME": text_section(str(label)),
        **({"INTL": text_section("")} if isinstance(label, int) else {}),
        "POSE": floats(period, lowest),
        "CURV": np.array(rows, np.float32),
    }
