"""`evaluate`."""

from argparse import Namespace

from .. import evaluation
from ..data.dataset import DEFAULT_LABEL
from ..model import load
from .inputs import read_photos, typed_label
from .outputs import check_report_path, save_report
from .terminal import say, watched


def evaluate(arguments: Namespace) -> None:
    check_report_path(arguments.report, arguments.model)
    model = load(arguments.model)
    images, angles, names = read_photos(arguments)
    typed = {name: typed_label(name, model.labels) for name in set(names)}
    labels = None if set(names) == {DEFAULT_LABEL} else [typed[name] for name in names]
    measured = evaluation.evaluate(model, images, angles, labels, progress=watched())
    say(measured)
    if arguments.report:
        save_report(arguments.report, model, measured, images)
