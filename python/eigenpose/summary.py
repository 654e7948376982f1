"""What a model knows about itself: its options, and what training found for each object."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass

from .schema.records import Contents, Label, ObjectModel
from .text import html_table, notebook, paragraphs, printable, table

_POOR_DEGREES = 10.0  # held-out error in a full turn


class TrainingWarning(UserWarning):
    """Training went through, but something about the photos deserves a look."""


@dataclass(frozen=True)
class Mislabel:
    """A photo that training left out, because it does not fit the angle that it was given."""

    photo: str
    angle: float
    fits: float | None  # None if it fits no angle


@dataclass(frozen=True)
class Circle:
    p: int
    residual: float
    energy_ratio: float


@dataclass(frozen=True)
class ObjectSummary:
    label: Label
    photos: int
    period: float
    arcs: list[tuple[float, float]]  # the angles that were learned; empty for a whole turn
    error: float  # mean held-out error in degrees
    error_degraded: float  # the same for shifted, blurred and relit copies
    in_plane: bool  # it turns in the image plane, so roll was not augmented
    mislabelled: list[Mislabel]
    circle: Circle | None
    tilts: tuple[float, float] | None  # with two angles: the photos' range, and a margin
    remarks: list[str]  # what training corrected
    out_of_order: bool  # its photos contradict their angles, so that no answer is ok


@dataclass(frozen=True)
class LookAlike:
    first: Label
    second: Label
    share: float  # of one's photos that the other fits nearly as well
    other_color: bool


@dataclass(frozen=True)
class Summary:
    method: str
    components: int
    resolution: int
    epsilon: float
    false_reject: float
    color: str | None
    occlusion: bool
    region: tuple[float, ...]  # left, top, right, bottom, as shares of the frame
    size: int  # of the file, in bytes
    objects: list[ObjectSummary]
    look_alikes: list[LookAlike]

    def doubts(self, labels: Collection[Label] | None = None) -> list[str]:
        """A sentence for each thing that deserves a look, about some objects or all."""
        wanted = {entry.label for entry in self.objects} if labels is None else set(labels)
        own = [d for entry in self.objects if entry.label in wanted for d in self._doubts(entry)]
        return own + [
            f"{pair.first!r} and {pair.second!r} look alike in {pair.share:.0%} of views, which "
            "will be ambiguous; "
            + (
                "they differ in colour, so train with color='rgb' or 'bgr' (--color)"
                if pair.other_color and not self.color
                else "if they are one object entered twice, remove one"
            )
            for pair in self.look_alikes
            if wanted & {pair.first, pair.second}
        ]

    def warn(self, labels: Collection[Label]) -> None:
        """Issue the doubts about some objects as warnings, at the caller of `train` or `add`."""
        for message in self.doubts(labels):
            warnings.warn(message, TrainingWarning, stacklevel=3)

    def _doubts(self, entry: ObjectSummary) -> list[str]:
        doubts = entry.remarks + [
            f"{wrong.photo} seems mislabelled and was left out: it is {entry.label!r} at "
            f"{wrong.angle:g} degrees, but looks like "
            + ("none of its other photos" if wrong.fits is None else f"{wrong.fits:g}")
            for wrong in entry.mislabelled
        ]
        if entry.circle and entry.circle.residual >= self.epsilon:
            doubts.append(
                f"no p maps {entry.label!r} onto the circle within epsilon={self.epsilon:g}; "
                f"p={entry.circle.p} has the least held-out error, "
                f"and leaves {entry.circle.residual:.3g}"
            )
        if entry.out_of_order or entry.error > _POOR_DEGREES * entry.period / 360:
            advice = "check the angles, add views, or mark the object"
            if entry.out_of_order:
                advice = (
                    "its photos do not change in the order of their angles, so no answer will be "
                    f"ok; {advice}"
                )
            elif entry.circle:
                advice = "try method='pi'"
            doubts.append(
                f"the angle of {entry.label!r} is hard to tell: "
                f"held-out error is {entry.error:.1f} degrees; {advice}"
            )
        return doubts

    def __repr__(self) -> str:
        return f"<eigenpose.Summary of {len(self.objects)} objects>"

    def __str__(self) -> str:
        return "\n".join([self._settings(), table(*self._table()), *self._notes()])

    def _repr_html_(self) -> str:
        table = html_table(*self._table())
        return notebook(paragraphs(self._settings()), table, paragraphs(*self._notes()))

    def _settings(self) -> str:
        whole = self.region == (0, 0, 1, 1)
        settings = [
            f"{len(self.objects)} object{'s' * (len(self.objects) != 1)}",
            f"method {self.method}",
            f"{self.components} components",
            f"{self.resolution}x{self.resolution} cells",
            f"colour ({self.color})" if self.color else "grey",
            *["occlusion"] * self.occlusion,
            f"false reject {self.false_reject:g}",
            *[
                "region {:.0%}-{:.0%} across, {:.0%}-{:.0%} down".format(
                    *self.region[::2], *self.region[1::2]
                )
            ]
            * (not whole),
            f"{self.size / 1e6:.1f} MB",
        ]
        return ", ".join(settings)

    def _table(self) -> tuple[list[str], list[list[str]]]:
        header = ["object", "photos", "angles", "period", "held-out error", "degraded"]
        header += ["p", "residual", "energy ratio"] * (self.method == "circle")
        return header, [_row(entry) for entry in self.objects]

    def _notes(self) -> list[str]:
        return [f"note: {printable(doubt)}" for doubt in self.doubts()]


def summarize(contents: Contents, size: int) -> Summary:
    labels = {own.label for own in contents.objects}
    pairs: dict[frozenset[Label], LookAlike] = {}
    for own in contents.objects:
        for other in own.notes.get("alike", []):
            if other["label"] in labels:  # a file of format 1 may name one that was removed
                pair = LookAlike(own.label, other["label"], other["share"], other["other_color"])
                pairs.setdefault(frozenset((own.label, pair.second)), pair)
    shown = ("method", "components", "resolution", "epsilon", "false_reject", "color", "occlusion")
    return Summary(
        **{name: contents.eigenspace.options[name] for name in shown},
        region=contents.eigenspace.region,
        size=size,
        objects=list(map(_object, contents.objects)),
        look_alikes=list(pairs.values()),
    )


def _object(own: ObjectModel) -> ObjectSummary:
    arcs, notes, tilt = [], own.notes, own.sheets[0].tilt
    for low, high in (sheet.turn.span for sheet in own.sheets if not sheet.turn.closed):
        first = (low - own.lowest + 1e-3) % own.period + own.lowest - 1e-3
        arcs.append(_rounded(first, first + high - low))
    return ObjectSummary(
        label=own.label,
        photos=notes["photos"],
        period=own.period,
        arcs=sorted(arcs),
        error=notes["error"],
        error_degraded=notes["error_degraded"],
        in_plane=notes["in_plane"],
        mislabelled=[Mislabel(**wrong) for wrong in notes["mislabelled"]],
        circle=Circle(**notes["circle"]) if "circle" in notes else None,
        tilts=_rounded(*tilt.span) if tilt.knots > 1 else None,
        remarks=notes.get("remarks", []),
        out_of_order=notes.get("out_of_order", False),
    )


def _rounded(low: float, high: float) -> tuple[float, float]:
    return round(low, 2) + 0.0, round(high, 2) + 0.0


def _row(entry: ObjectSummary) -> list[str]:
    angles = ", ".join(f"{low:g} to {high:g}" for low, high in entry.arcs) or "all"
    tilts = ", tilts {:.0f} to {:.0f}".format(*entry.tilts) if entry.tilts else ""
    row = [
        str(entry.label),
        str(entry.photos),
        angles + " (in plane)" * entry.in_plane + tilts,
        f"{entry.period:.4g}",
        f"{entry.error:.2f}",
        f"{entry.error_degraded:.2f}",
    ]
    if circle := entry.circle:
        row += [str(circle.p), f"{circle.residual:.2g}", f"{circle.energy_ratio:.2f}"]
    return row
