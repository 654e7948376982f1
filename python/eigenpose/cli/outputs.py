"""The files that commands write. Each is checked before the work, so that none is wasted."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from .._core import Result
from ..data.images import ImageLike
from ..data.saving import check_writable, write_atomically
from ..evaluation import Evaluation
from ..model import Model
from ..pictures import SOFTWARE, annotated, displayed, png
from ..schema.container import MAGIC
from ..schema.records import Array
from .terminal import say, watched

_HEAD_BYTES = 128  # of a file, within which its signature lies


def check_model_path(path: Path) -> None:
    _check_path(path, "a model", (".epose",), MAGIC)


def check_report_path(path: Path | None, model: Path | None = None) -> None:
    if path is None:
        return
    if model is not None and os.path.realpath(path) == os.path.realpath(model):
        raise ValueError(f"{path} is the model's file; give the report another name")
    _check_path(path, "an HTML page", (".html", ".htm"), b"<!DOCTYPE html>")
    _require_matplotlib("--report")


def check_picture_path(path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise ValueError(f"pictures are PNG files, so {path} must end in .png")
    # A photo is a PNG too, so the suffix proves nothing.
    _check_path(path, "a picture that eigenpose drew", (), SOFTWARE.encode())


def check_plot_path(path: Path) -> None:
    check_picture_path(path)
    _require_matplotlib("--plot")


def _require_matplotlib(flag: str) -> None:
    try:
        import_module("matplotlib.figure")
    except ImportError as error:
        raise ValueError(
            f"{flag} needs matplotlib ({error}); install it with: pip install matplotlib"
        ) from None


def save_model(model: Model, path: Path) -> None:
    # Saving comes first, so that a closed pipe cannot cost the training.
    model.save(path)
    say(model.summary())
    say(f"Saved {path}")


def save_found(path: Path, model: Model, pixels: Array, results: list[Result]) -> None:
    check_picture_path(path)
    found = [(result, model._expected(result)) for result in results]
    write_atomically(path, png(annotated(displayed(pixels, bgr=model._bgr), found)))


def save_report(
    path: Path,
    model: Model,
    evaluation: Evaluation,
    images: Sequence[ImageLike],
    *,
    training: bool = False,
) -> None:
    from ..report import write_report

    write_report(path, model, evaluation, images, training=training, progress=watched())
    say(f"Wrote {path}")


def _check_path(path: Path, kind: str, suffixes: tuple[str, ...], signature: bytes) -> None:
    """An output may replace only a file of its own kind, so a slip cannot cost a photo."""
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: its folder does not exist; create it first")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {path}: its folder is read-only; choose another")
    if not path.exists():
        return
    if not path.is_file():
        raise OSError(f"{path} is a folder or a device; give the name of a file")
    check_writable(path)
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES)
    if start and signature not in start and target.suffix.lower() not in suffixes:
        raise FileExistsError(f"{path} exists and is not {kind}; choose another name, or delete it")
