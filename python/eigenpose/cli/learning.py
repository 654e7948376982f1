"""`train`, `add` and `remove`: the commands that write a model."""

import inspect
import warnings
from argparse import Namespace

from .. import learning
from ..data.dataset import DEFAULT_LABEL
from ..evaluation import evaluate
from ..model import load
from ..schema.records import Label
from ..summary import TrainingWarning
from .inputs import read_photos, typed_label
from .outputs import check_model_path, check_report_path, save_model, save_report
from .terminal import tracked, watched


def train(arguments: Namespace) -> None:
    check_model_path(arguments.output)
    check_report_path(arguments.report, arguments.output)
    photos = read_photos(arguments, flat="flat" in arguments)
    accepted = inspect.signature(learning.train).parameters
    options = {name: value for name, value in vars(arguments).items() if name in accepted}
    options |= {"period": _periods(arguments, photos.labels), "progress": watched()}
    if photos.groups:
        options["groups"] = photos.groups
    _leave_doubts_to_the_summary()
    model = learning.train(*photos, **options)
    save_model(model, arguments.output)
    if arguments.report:
        measured = evaluate(model, *photos, progress=watched())
        save_report(arguments.report, model, measured, photos.images, training=True)


def add(arguments: Namespace) -> None:
    model, output = load(arguments.model), arguments.output or arguments.model
    check_model_path(output)
    photos = read_photos(arguments, flat=bool(model._contents.eigenspace.options.get("flat")))
    names = list(dict.fromkeys(photos.labels))
    if names == [DEFAULT_LABEL] and arguments.label is None:
        raise ValueError(f"the photos in {arguments.photos} name no object; give one with --label")
    periods = _periods(arguments, names)
    _leave_doubts_to_the_summary()
    for name in tracked(names, "adding"):
        own, label = photos.only(name), typed_label(name, model.labels)
        model = model.add(
            own.images,
            own.angles,
            label,
            period=periods.get(name),
            groups=own.groups,
            mask=arguments.mask,
        )
    save_model(model, output)


def remove(arguments: Namespace) -> None:
    model, output = load(arguments.model), arguments.output or arguments.model
    check_model_path(output)
    save_model(model.remove(typed_label(arguments.label, model.labels)), output)


def _periods(arguments: Namespace, labels: list[str]) -> dict[Label, float]:
    """Each --period by label. One without a label goes to all the objects that have none."""
    periods = dict(arguments.period)
    common = dict.fromkeys(labels, periods.pop("")) if "" in periods else {}
    if strays := [label for label in periods if label not in labels]:
        raise ValueError(f"--period names {strays[0]!r}, but no photo has that label")
    return {**common, **periods}


def _leave_doubts_to_the_summary() -> None:
    """The summary ends with the same sentences. `main` restores the filters."""
    warnings.simplefilter("ignore", TrainingWarning)
