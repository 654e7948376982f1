"""`find`: every known object in whole frames, and pictures of what was found."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from ..batch import FIELDS
from ..data.frames import readable
from ..data.video import is_video
from ..model import load
from ..text import printable
from .answers import Printer, where
from .frames import Frame, for_each_file, listed
from .inputs import known_label
from .outputs import save_found


def find(arguments: Namespace) -> int:
    model, files, folder = load(arguments.model), listed(arguments.images), arguments.draw
    given = vars(arguments)
    options = {name: given[name] for name in ("scale", "region", "count") if name in given}
    label = known_label(arguments.label, model)
    if folder:
        _prepare(folder, files)
    printer = Printer(arguments.form, FIELDS, timed=any(map(is_video, files)), placed=True)

    def answer(frames: Iterator[Frame]) -> None:
        for number, frame in enumerate(frames):
            pixels = readable(frame.image, bgr=model._bgr)
            results = model.find(pixels, label=label, **options)
            for result in results:
                printer.show(frame, result)
            if not results and arguments.form == "text":
                print(printable(f"{where(frame)}: nothing found"), flush=True)
            if folder:
                name = Path(frame.file).stem + f".{number:06}" * (frame.time is not None)
                save_found(folder / f"{name}.found.png", model, pixels, results)

    return for_each_file(files, answer)


def _prepare(folder: Path, files: list[str]) -> None:
    first: dict[str, str] = {}
    for file in files:
        if (other := first.setdefault(Path(file).stem.casefold(), file)) != file:
            raise ValueError(f"--draw would give {other} and {file} one name; draw them apart")
    folder.mkdir(parents=True, exist_ok=True)
