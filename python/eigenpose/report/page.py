"""The page, section by section."""

import os
from collections.abc import Sequence
from importlib.resources import files

import matplotlib.style
import numpy as np
from tqdm import tqdm

from ..data.images import ImageLike
from ..data.saving import write_atomically
from ..evaluation import COLUMNS, WRONG_DEGREES, Evaluation, Frames
from ..model import Model
from ..schema.records import Label
from ..summary import Summary
from ..text import escaped, html_table
from . import geometry, markup, mistakes, plots, poses

_EIGENIMAGES = 16
_ON_CIRCLE = 72  # frames of an object; each is read again

_TRAINING = (
    '<p class="caution"><b>These frames are the training photos.</b> The model has seen them, so '
    "its figures on them are too good. The held-out errors come from leaving photos out, and are "
    "the ones to expect. For a real test, run <code>eigenpose evaluate</code> on new photos.</p>"
)


def write_report(
    path: str | os.PathLike[str],
    model: Model,
    evaluation: Evaluation,
    images: Sequence[ImageLike],
    *,
    training: bool = False,
    progress: bool = False,
) -> None:
    """Write the page for `evaluation`, which was measured on `images`.

    `training` says that the model was trained on those images, so that the page warns of it.
    """
    frames, summary = evaluation.frames, model.summary()
    if len(images) != len(frames.name):
        raise ValueError(
            f"there are {len(images)} images but {len(frames.name)} frames were evaluated; "
            "pass the same images as to evaluate"
        )
    title = "Training report" if training else "Evaluation report"
    # The caller's own matplotlib settings neither reach the page nor change.
    with matplotlib.style.context(["default", plots.STYLE]):
        sections = [
            _figures(evaluation, summary, training),
            mistakes.confusions(frames),
            mistakes.worst(frames, images, bgr=model._bgr),
            mistakes.distances(frames),
            _model(summary),
            poses.outlines(model, frames, images),
            poses.maps(model, frames),
            _eigenspace(model, summary),
            _objects(model, summary, evaluation, images, progress),
        ]
    style = files("eigenpose.report").joinpath("style.css").read_text("utf-8")
    lines = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<title>eigenpose: {title}</title><link rel="icon" href="data:,"><style>{style}</style>',
        f"</head><body><h1>{title}</h1>",
        _TRAINING * training,
        *sections,
        "</body></html>\n",
    ]
    write_atomically(path, "\n".join(lines).encode())


def _figures(evaluation: Evaluation, summary: Summary, training: bool) -> str:
    strangers = escaped(evaluation.stranger_note())
    if not evaluation.objects:
        return markup.section("Accuracy", f"No frame shows an object of the model. {strangers}")
    overall = dict(zip(COLUMNS, evaluation.overall.cells(), strict=True))
    tiles = {
        "frames": overall["frames"],
        "rightly named": overall["named"],
        "mean error" + " on these photos" * training: overall["mean"] + "°",
        "ok": overall["ok"],
        "wrong but ok": overall["wrong but ok"],
    }
    header = ["object", *COLUMNS]
    rows = {label: [label, *figures.cells()] for label, figures in evaluation.objects.items()}
    if training:
        learned = [entry for entry in summary.objects if entry.label in rows]
        tiles = {"held-out error": f"{np.mean([e.error for e in learned]):.2f}°"} | tiles
        at = header.index("mean")
        header[at:at] = "held-out", "held-out, degraded"
        for entry in learned:
            rows[entry.label][at:at] = f"{entry.error:.2f}", f"{entry.error_degraded:.2f}"
    return markup.section(
        "Accuracy",
        f"Errors are in {evaluation.units()}, modulo the period, over the rightly named frames. "
        f"Wrong means another object, or an angle that is off by over {WRONG_DEGREES:g}° or a "
        f"quarter of the period. {evaluation.reason_note()} {strangers}",
        markup.grid("tiles", (f"<div><b>{value}</b>{name}</div>" for name, value in tiles.items())),
        html_table(header, rows.values()),
    )


def _model(summary: Summary) -> str:
    lines = [escaped(line) for line in str(summary).split("\n")]
    # Under a long table, the notes would be missed.
    notes = "<br>".join(line for line in lines if line.startswith("note: "))
    rest = "\n".join(line for line in lines if not line.startswith("note: "))
    return markup.section(
        "Model",
        "What training found. Held-out error is the mean in degrees for photos that were left "
        "out; degraded is the same for shifted, blurred and relit copies of them.",
        f'<div class="caution scroll">{notes}</div>' * bool(notes),
        f'<pre class="scroll">{rest}</pre>',
    )


def _eigenspace(model: Model, summary: Summary) -> str:
    images = geometry.eigenimages(model)[:_EIGENIMAGES]
    figures = [
        markup.figure(markup.picture(plots.eigenimage(planes), f"Eigenimage {n}"), str(n))
        for n, planes in enumerate(images, 1)
    ]
    planes = " Grey is above the two planes of colour." * bool(summary.color)
    eigenimages = markup.section(
        "Eigenimages",
        f"The first {len(images)} of {summary.components}: red is positive, blue negative.{planes}",
        markup.grid("eigenimages", figures),
    )
    if summary.method == "circle":
        return eigenimages
    plot = plots.manifolds([geometry.manifold(model, label) for label in model.labels])
    entries: list[tuple[str, Label]] = list(zip(plots.PALETTE, model.labels, strict=False))
    if others := len(model.labels) - len(entries):
        entries.append((plots.FAINT, f"{others} more"))
    return eigenimages + markup.section(
        "Manifolds",
        "The curve that each object follows as it turns, in the first three components. Curves "
        "that touch here may be far apart in the others.",
        markup.grid("space", [markup.picture(plot, "The manifolds"), markup.legend(entries)]),
    )


def _objects(
    model: Model,
    summary: Summary,
    evaluation: Evaluation,
    images: Sequence[ImageLike],
    progress: bool,
) -> str:
    frames, circle = evaluation.frames, summary.method == "circle"
    tested = [entry for entry in summary.objects if entry.label in evaluation.objects]
    if not tested:
        return ""
    plot, figures = plots.ObjectPlot(circle=circle), []
    for entry in tqdm(tested, "plotting", disable=not progress, leave=False, unit=" objects"):
        label, own = entry.label, evaluation.objects[entry.label]
        rows = np.flatnonzero(frames.true_label == label)
        plot.set_errors(
            frames.true_angle[rows], frames.error[rows], frames.status[rows], entry.error
        )
        if circle:
            plot.set_circle(_on_circle(model, label, frames, images, rows))
        else:
            plot.set_manifold(geometry.manifold(model, label))
        mean = f"mean error {own.mean:.2f}°" if own.named else "never named"
        caption = f"<b>{escaped(label)}</b> {mean}, held-out {entry.error:.2f}°"
        caption += f", period {entry.period:.4g}°" * (entry.period < 360)
        figures.append(markup.figure(markup.picture(plot.draw(), f"Errors of {label}"), caption))
    shape = "where its circle map sends the frames" if circle else "its manifold"
    marks = [
        (plots.BLUE, "ok"),
        (plots.AMBER, "ambiguous"),
        (plots.RED, "another object (top edge)"),
        ("black", "refused (bottom edge)"),
        (plots.BAND, "mean held-out error"),
    ]
    return markup.section(
        "Error against angle",
        "The answer minus the truth in degrees, or the arc between them with two angles; each "
        f"object has its own scale. Beside it is {shape}, coloured by angle from red through "
        "green and blue.",
        markup.legend(marks),
        markup.grid("objects", figures),
    )


def _on_circle(
    model: Model, label: Label, frames: Frames, images: Sequence[ImageLike], rows: geometry.Array
) -> geometry.Trace:
    some = rows[:: -(-len(rows) // _ON_CIRCLE)]
    points = geometry.on_circle(model, label, (images[row] for row in some))
    return geometry.Trace(points, frames.true_angle[some] / model.period(label) % 1)
