"""Labels and photos as the command line gives them."""

import re
from argparse import Namespace
from collections.abc import Collection

from ..data.dataset import Dataset, read_dataset
from ..data.filenames import IMAGE_SUFFIX, files_under
from ..model import Model
from ..schema.records import Label
from .terminal import watched


def typed_label(text: str, labels: Collection[Label]) -> Label:
    """The label that some text means to a model with `labels`, which may be integers."""
    if text in labels or not re.fullmatch(r"-?[0-9]+", text):
        return text
    numbered = int(text) in labels or all(isinstance(label, int) for label in labels)
    return int(text) if numbered else text


def known_label(text: str | None, model: Model) -> Label | None:
    """--label, refused here if the model lacks it, and not once for every image."""
    if text is None:
        return None
    label = typed_label(text, model.labels)
    model.period(label)
    return label


def read_photos(arguments: Namespace, *, flat: bool = False) -> Dataset:
    """PHOTOS with --step or --turns. --label names the only object, or picks one of several."""
    photos = (flat and _flat_parts(arguments)) or read_dataset(
        arguments.photos, arguments.step, turns=arguments.turns, progress=watched()
    )
    label = arguments.label
    if label is None:
        return photos
    if not label:
        raise ValueError("--label is empty; give the object's name")
    found = list(dict.fromkeys(photos.labels))
    if len(found) == 1:
        photos.labels[:] = [label] * len(photos.labels)
        return photos
    if label not in found:
        raise ValueError(
            f"{arguments.photos} holds {len(found)} objects, such as {found[0]!r} and "
            f"{found[1]!r}, but none is {label!r}; give --label one of their names"
        )
    return photos.only(label)


def _flat_parts(arguments: Namespace) -> Dataset | None:
    """An image, or a folder of them: each shows a part at 0, and is named after it."""
    source = arguments.photos
    if arguments.step is not None or arguments.turns is not None:
        return None
    aids = [path.resolve() for name in ("mask", "backdrop") if (path := vars(arguments).get(name))]
    files = (
        [f for f in files_under(source) if f.resolve() not in aids] if source.is_dir() else [source]
    )
    if not files or not all(
        source in (f, f.parent) and IMAGE_SUFFIX.fullmatch(f.suffix) for f in files
    ):
        return None
    return Dataset([*files], [0.0] * len(files), [file.stem for file in files])
