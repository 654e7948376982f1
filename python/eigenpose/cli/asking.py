"""`predict` and `info`. Scripts call them often, so nothing here imports SciPy or matplotlib."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator

from ..data.frames import readable
from ..data.video import is_video
from ..model import load
from .answers import FIELDS, Printer
from .frames import Frame, for_each_file, listed
from .inputs import known_label
from .terminal import say


def info(arguments: Namespace) -> None:
    say(load(arguments.model).summary())


def predict(arguments: Namespace) -> int:
    model, files = load(arguments.model), listed(arguments.images)
    label = known_label(arguments.label, model)
    printer = Printer(arguments.form, FIELDS, timed=any(map(is_video, files)))

    def answer(frames: Iterator[Frame]) -> None:
        for frame in frames:
            printer.show(frame, model.predict(readable(frame.image, bgr=model._bgr), label))

    return for_each_file(files, answer)
