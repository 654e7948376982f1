"""How well a model answers photos whose objects and angles are known."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .data.dataset import DEFAULT_LABEL
from .data.frames import name_of, naming
from .data.images import ImageLike
from .data.labelled import labelled
from .model import Model
from .schema.records import Label
from .text import html_table, notebook, paragraphs, table
from .training.arrays import arc_degrees, wrapped

# A larger error is another pose, not an imprecise one. Short periods get a quarter of the period.
WRONG_DEGREES = 15.0

COLUMNS = (
    "frames",
    "named",
    "mean",
    "median",
    "p95",
    "ok",
    "ambiguous",
    "unknown",
    "wrong but ok",
    "in 2 sigma",
)


@dataclass(frozen=True)
class Frames:
    """The truth and the answer for each frame, as arrays in the order given."""

    name: NDArray[np.object_]  # the file, or "images[7]"
    true_label: NDArray[np.object_]
    true_angle: NDArray[np.float64]
    true_tilt: NDArray[np.float64]  # NaN with one angle
    known: NDArray[np.bool_]  # the model has the true label
    label: NDArray[np.object_]
    angle: NDArray[np.float64]
    tilt: NDArray[np.float64]
    sigma: NDArray[np.float64]
    status: NDArray[np.str_]
    reason: NDArray[np.str_]
    distance: NDArray[np.float64]
    # Signed degrees modulo the period, or degrees of arc with two angles; NaN unless rightly named.
    error: NDArray[np.float64]
    wrong: NDArray[np.bool_]  # answered with another object or a distant angle


@dataclass(frozen=True)
class Figures:
    """Shares run from 0 to 1. A figure over no frames is NaN."""

    frames: int
    named: float  # given the right label; a refused frame is not
    mean: float  # this and the next two: angle error in degrees, of the rightly named frames
    median: float
    p95: float
    ok: float
    ambiguous: float
    unknown: float
    wrong_but_ok: float
    within_2_sigma: float  # of the rightly named frames
    reasons: dict[str, int] = field(hash=False)  # how many frames had each, commonest first

    def cells(self) -> list[str]:
        """The figures as text, in the order of COLUMNS."""
        shares = self.ok, self.ambiguous, self.unknown, self.wrong_but_ok, self.within_2_sigma
        cells = [str(self.frames), f"{self.named:.1%}"]
        cells += [f"{error:.2f}" for error in (self.mean, self.median, self.p95)]
        cells += [f"{share:.1%}" for share in shares]
        return ["-" if cell.startswith("nan") else cell for cell in cells]


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` measured. It prints as a table."""

    overall: Figures  # of the objects that the model knows
    objects: dict[Label, Figures]
    strangers: Figures  # of the labels that the model lacks; `unknown` is the share refused
    frames: Frames = field(repr=False, compare=False)

    def stranger_note(self) -> str:
        """A sentence about the strangers; empty if there were none."""
        if not self.strangers.frames:
            return ""
        labels = list(dict.fromkeys(self.frames.true_label[~self.frames.known]))
        names = ", ".join(map(repr, labels[:5])) + ", ..." * (len(labels) > 5)
        return (
            f"Strangers, which the model lacks ({names}): {self.strangers.unknown:.1%} of "
            f"{self.strangers.frames} frames refused, {self.strangers.ok:.1%} wrongly called ok."
        )

    def reason_note(self) -> str:
        """A sentence about why frames of known objects were not ok; empty if all were."""
        counts = ", ".join(f"{count} {word}" for word, count in self.overall.reasons.items())
        return counts and f"Frames that were not ok, by reason: {counts}."

    def units(self) -> str:
        two_angles = np.isfinite(self.frames.tilt + self.frames.true_tilt).any()
        return "degrees of arc" if two_angles else "degrees"

    def __repr__(self) -> str:
        return f"<eigenpose.Evaluation of {len(self.frames.name)} frames>"

    def __str__(self) -> str:
        lines = [table(["object", *COLUMNS], self._rows())] if self.objects else []
        return "\n".join([*lines, *self._notes()])

    def _repr_html_(self) -> str:
        figures = html_table(["object", *COLUMNS], self._rows()) if self.objects else ""
        return notebook(figures, paragraphs(*self._notes()))

    def _rows(self) -> list[list[str]]:
        rows = [[str(label), *figures.cells()] for label, figures in self.objects.items()]
        return rows + [["(all)", *self.overall.cells()]] * (len(rows) > 1)

    def _notes(self) -> list[str]:
        key = (
            f"Mean, median and p95 are angle errors in {self.units()}, of the rightly named frames."
        )
        notes = key * bool(self.objects), self.reason_note(), self.stranger_note()
        return list(filter(None, notes))


def evaluate(
    model: Model,
    images: Iterable[ImageLike],
    angles: ArrayLike,
    labels: Iterable[Label] | None = None,
    *,
    progress: bool = False,
) -> Evaluation:
    """Answer each image and compare with the truth.

    `angles` are degrees, or (angle, tilt) pairs. Labels that the model lacks are strangers, which
    it should refuse. `labels` may be left out if the model has one object. `progress` shows a
    progress bar on standard error.
    """
    if not isinstance(model, Model):
        raise TypeError(f"model must come from train or load, not be a {type(model).__name__}")
    images, degrees, names = labelled(images, angles, labels)
    poses = degrees if degrees.ndim == 2 else np.c_[degrees, np.full(len(degrees), math.nan)]
    if labels is None and DEFAULT_LABEL not in model.labels:
        if len(model.labels) > 1:
            raise ValueError(
                f"the model has {len(model.labels)} objects and the photos have no labels; say "
                "which object they show with --label (labels= in Python)"
            )
        names = model.labels * len(images)

    frames = _answered(model, images, poses, names, progress)
    rows: dict[Label, list[int]] = {}
    for row, label in enumerate(names):
        rows.setdefault(label, []).append(row)
    return Evaluation(
        overall=_figures(frames, frames.known),
        objects={label: _figures(frames, rows[label]) for label in model.labels if label in rows},
        strangers=_figures(frames, ~frames.known),
        frames=frames,
    )


def _answered(
    model: Model,
    images: list[ImageLike],
    poses: NDArray[np.float64],
    labels: list[Label],
    progress: bool,
) -> Frames:
    from tqdm import tqdm  # slow to import

    names = [name_of(image, row) for row, image in enumerate(images)]
    results = []
    with tqdm(images, "evaluating", disable=not progress, leave=False, unit=" frames") as bar:
        for image, name in zip(bar, names, strict=True):
            with naming(name):
                results.append(model.predict(image))

    periods = {label: model.period(label) for label in model.labels}
    period = np.array([periods.get(label, math.nan) for label in labels])
    truth, found = np.array(labels, object), np.array([r.label for r in results], object)
    angle, status = np.array([r.angle for r in results]), np.array([r.status for r in results])
    tilt, turn = np.array([r.tilt for r in results]), wrapped(angle - poses[:, 0], period)
    arc = arc_degrees(np.c_[turn, tilt], poses * (0, 1), 360)
    error = np.where(found == truth, np.where(np.isnan(tilt + poses[:, 1]), turn, arc), math.nan)
    return Frames(
        name=np.array(names, object),
        true_label=truth,
        true_angle=poses[:, 0],
        true_tilt=poses[:, 1],
        known=~np.isnan(period),
        label=found,
        angle=angle,
        tilt=tilt,
        sigma=np.array([r.sigma for r in results]),
        status=status,
        reason=np.array([r.reason for r in results]),
        distance=np.array([r.distance for r in results]),
        error=error,
        wrong=(status != "unknown") & ~(np.abs(error) <= np.minimum(WRONG_DEGREES, period / 4)),
    )


def _figures(frames: Frames, rows: NDArray[np.bool_] | list[int]) -> Figures:
    status, error = frames.status[rows], np.abs(frames.error[rows])
    named = ~np.isnan(error)
    median, p95 = np.percentile(error[named], [50, 95]).tolist() if named.any() else [math.nan] * 2
    return Figures(
        frames=len(status),
        named=_mean(named),
        mean=_mean(error[named]),
        median=median,
        p95=p95,
        ok=_mean(status == "ok"),
        ambiguous=_mean(status == "ambiguous"),
        unknown=_mean(status == "unknown"),
        wrong_but_ok=_mean(frames.wrong[rows] & (status == "ok")),
        within_2_sigma=_mean((error <= 2 * frames.sigma[rows])[named]),
        reasons=dict(Counter(filter(None, frames.reason[rows].tolist())).most_common()),
    )


def _mean(values: NDArray[Any]) -> float:
    return float(values.mean()) if values.size else math.nan
