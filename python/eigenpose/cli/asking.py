"""`predict` and `info`. Scripts call them often, so nothing here imports SciPy or matplotlib."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from .._core import Result
from ..batch import FIELDS
from ..data.video import is_video
from ..model import Model, load
from ..text import printable
from .answers import TRACKED_FIELDS, Printer, where
from .frames import Frame, for_each_file, listed
from .inputs import known_label
from .terminal import say


def info(arguments: Namespace) -> None:
    say(load(arguments.model).summary())


def predict(arguments: Namespace) -> int:
    model, files = load(arguments.model), listed(arguments.images)
    if arguments.explain:
        if arguments.track or arguments.plot or arguments.label is not None:
            raise ValueError(
                "--explain judges a frame alone; leave out --track, --plot and --label"
            )
        return _explain(model, files, arguments.form, arguments.explain)
    if arguments.track or arguments.plot:
        if arguments.label is not None:
            raise ValueError("--track follows whichever object it sees; leave out --label")
        return _track(model, files, arguments.form, arguments.plot)
    label = known_label(arguments.label, model)
    printer = Printer(arguments.form, FIELDS, timed=any(map(is_video, files)))

    def answer(frames: Iterator[Frame]) -> None:
        for frame in frames:
            printer.show(frame, model.predict(frame.image, label))

    return for_each_file(files, answer)


def _explain(model: Model, files: list[str], form: str, path: Path) -> int:
    """Answer every frame, and explain the first that is not ok, or else the last."""
    from .outputs import check_picture_path

    check_picture_path(path)
    printer = Printer(form, FIELDS, timed=any(map(is_video, files)))
    chosen: tuple[Frame, Result] | None = None

    def answer(frames: Iterator[Frame]) -> None:
        nonlocal chosen
        for frame in frames:
            result = model.predict(frame.image)
            printer.show(frame, result)
            if chosen is None or chosen[1].status == "ok":
                chosen = frame, result

    status = for_each_file(files, answer)
    if chosen:
        explanation = model.explain(chosen[0].image)
        explanation.save(path)
        words = printable(f"{where(chosen[0])}: {explanation}")
        print(words, file=sys.stdout if form == "text" else sys.stderr)
    return status


def _track(model: Model, files: list[str], form: str, plot: Path | None) -> int:
    if stills := [file for file in files if not is_video(file)]:
        raise ValueError(f"--track and --plot need the times of a video, but {stills[0]} has none")
    if plot:
        from .outputs import check_plot_path

        check_plot_path(plot)
    printer = Printer(form, TRACKED_FIELDS, timed=True)
    videos: dict[str, list[tuple[float, Result]]] = {}

    def follow(frames: Iterator[Frame]) -> None:
        tracker = model.track()
        for frame in frames:
            assert frame.time is not None
            result = tracker.update(frame.image, frame.time)
            printer.show(frame, result)
            if plot:
                videos.setdefault(frame.file, []).append((frame.time, result))

    status = for_each_file(files, follow)
    if plot and videos:
        from .motion import save_plot

        save_plot(plot, videos)
    return status
