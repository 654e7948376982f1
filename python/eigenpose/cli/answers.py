"""Printing results as text, JSON Lines or CSV."""

import csv
import io
import json
import math
import sys
from collections.abc import Sequence

from .._core import Result
from ..batch import FIELDS
from ..text import printable
from .frames import Frame

TRACKED_FIELDS = (*FIELDS, "turned", "speed")
_FORMULA_STARTS = ("=", "+", "-", "@")


class Printer:
    """Prints a line for each result as soon as it is known, so that a pipe can act on it."""

    def __init__(
        self, form: str, fields: Sequence[str], *, timed: bool, placed: bool = False
    ) -> None:
        self._form, self._fields, self._timed = form, fields, timed
        self._placed = placed
        if form == "csv":
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
            _print_row(["file", *["time"] * timed, *fields])

    def show(self, frame: Frame, result: Result) -> None:
        record: dict[str, object] = {"file": frame.file}
        if self._timed:
            record["time"] = frame.time
        for name in self._fields:
            value = getattr(result, name)
            record[name] = None if isinstance(value, float) and not math.isfinite(value) else value
        if self._form == "csv":
            _print_row(list(record.values()))
        elif self._form == "json":
            print(json.dumps(record), flush=True)
        else:
            print(text_line(frame, result, placed=self._placed), flush=True)


def text_line(frame: Frame, result: Result, *, placed: bool = False) -> str:
    parts = []
    if result.label is not None:
        # Rounding to the nearest would show 359.996 as 360.00.
        angle = math.floor(result.angle * 100) / 100
        parts.append(f"{result.label} at {angle:.2f} +/- {result.sigma:.2f} degrees")
    if math.isfinite(result.tilt):
        parts.append(f"tilt {result.tilt:.2f}")
    if placed:
        parts.append(f"x {result.x:.1f}, y {result.y:.1f}, scale {result.scale:.2f}")
    if math.isfinite(result.turned):
        parts.append(f"turned {result.turned:.1f}")
    if math.isfinite(result.speed):
        parts.append(f"{result.speed:.1f} degrees/s")
    # In a video the reason may be that the count of turns was lost, which nothing else shows.
    reason = f" ({result.reason})" if frame.time is not None and result.reason else ""
    return printable(f"{where(frame)}: {', '.join([*parts, result.status])}{reason}")


def where(frame: Frame) -> str:
    return frame.file if frame.time is None else f"{frame.file} {frame.time:.3f} s"


def _print_row(cells: Sequence[object]) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerow(map(_inert, cells))
    sys.stdout.flush()


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    # Control characters only: a no-break space belongs to the label.
    text = "".join(printable(c) if c < " " or "\x7f" <= c < "\xa0" else c for c in cell)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
