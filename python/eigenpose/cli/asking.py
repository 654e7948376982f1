"""`predict` and `info`. Scripts call them often, so nothing here imports SciPy or matplotlib."""

from __future__ import annotations

import json
import math
import sys
from argparse import Namespace

from .._core import Result
from ..data.frames import naming
from ..model import load
from ..text import printable
from .inputs import typed_label
from .terminal import complain, say, tracked


def info(arguments: Namespace) -> None:
    say(load(arguments.model).summary())


def predict(arguments: Namespace) -> int:
    model, label = load(arguments.model), arguments.label
    if label is not None:
        label = typed_label(label, model.labels)
        model.period(label)  # refuses a label that the model lacks once, and not for every image
    # On a terminal, the answers show the progress themselves.
    shown = sys.stdout is not None and sys.stdout.isatty()
    failed = False
    for file in arguments.images if shown else tracked(arguments.images, "predicting"):
        try:
            with naming(file):
                result = model.predict(file, label)
        except (OSError, ValueError) as error:
            complain(error)
            failed = True
        else:
            print((json_line if arguments.json else text_line)(file, result), flush=True)
    return int(failed)


def json_line(file: str, result: Result) -> str:
    angle, sigma = (x if math.isfinite(x) else None for x in (result.angle, result.sigma))
    fields = {"label": result.label, "angle": angle, "sigma": sigma, "status": result.status}
    return json.dumps({"file": file} | fields)


def text_line(file: str, result: Result) -> str:
    if result.label is None:
        return printable(f"{file}: {result.status}")
    # Rounding to the nearest would show 359.996 as 360.00.
    angle = math.floor(result.angle * 100) / 100
    return printable(
        f"{file}: {result.label} at {angle:.2f} +/- {result.sigma:.2f} degrees, {result.status}"
    )
