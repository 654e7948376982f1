"""An object's model, from its study: on all its photos, or with some held out."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...schema.records import ObjectModel
from ..analyse.curves import lowest_angle
from ..analyse.morph import Morph, filling_gaps
from ..analyse.stretches import Stretch
from ..analyse.study import Study
from ..arrays import Array
from ..augment.degradations import learning_draws
from .manifold import Knots, Misses, view_gaussians
from .tables import joined, tabulate, with_lattices

# Degrees by which a circle map may miss before the distance suffers. Frames that miss by several
# times this come out unknown, which bounds the error of those that are ok.
CIRCLE_SLIP = 2.0

_MADE_UP_MISS = 9.0  # times their misses: made-up views predict each other too well


@dataclass(frozen=True)
class _Part:
    """What one stretch contributes."""

    knots: Knots
    misses: Misses
    miss_weight: float
    stations: Array  # the places that `misses` has
    outside: Array


class Fitting:
    def __init__(self, study: Study, morphs: list[Morph] | None = None) -> None:
        """With a morph for each stretch, wide gaps between photos are filled with made-up views."""
        self._study = study
        options = study.workshop.options
        self._circle = options.method == "circle"
        self._method = "pi" if self._circle else options.method
        draws = learning_draws(study.variation, study.draws)
        self._moves = np.array([(d.dx, d.dy, np.radians(d.roll), np.log(d.scale)) for d in draws])
        morphs = morphs if self._method == "pi" else None
        self._parts = [
            self._part(stretch, morphs[i] if morphs else None)
            for i, stretch in enumerate(study.stretches)
        ]

    def _part(self, stretch: Stretch, morph: Morph | None) -> _Part:
        copies, weight = self._study.copies[stretch.poses.photos], 1.0
        if morph and (filled := filling_gaps(morph)):
            real = stretch.station_means(copies)
            stretch, made_up, weight = *filled, _MADE_UP_MISS
            copies = np.empty((len(made_up), *real.shape[1:]), real.dtype)
            copies[~made_up] = real
            copies[made_up] = self._study.copies_of(morph.at(stretch.poses.stations[made_up]))
        poses = stretch.poses
        places = poses.knot_places
        knots = view_gaussians(stretch, copies, self._method, places, self._moves)
        if self._circle:
            slip = knots.slopes * (CIRCLE_SLIP / poses.step)
            knots = knots.widened(slip.swapaxes(1, 2) @ slip)
        misses = Misses(stretch, copies, places)
        return _Part(knots, misses, weight, poses.stations, poses.outside(places))

    def model(self, unseen: list[Array] | None = None) -> ObjectModel:
        """Uncalibrated, and with no drawing.

        `unseen` has, for each stretch, the places whose misses its covariances must not know.
        """
        study, subject = self._study, self._study.subject
        all_poses = [stretch.poses for stretch in study.stretches]
        sheets = with_lattices([p.sheet for p in all_poses], study.copies.shape[2], self._method)
        tables = []
        for i, (poses, sheet, part) in enumerate(zip(all_poses, sheets, self._parts, strict=True)):
            left_out = None
            if unseen and len(unseen[i]):
                # A made-up view beside a photo shares its miss.
                reach = 0.51 * poses.spacing if part.miss_weight > 1 else 1e-3
                left_out = poses.apart(part.stations, unseen[i]).min(1) < reach
            knots = part.knots.widened(part.miss_weight * part.misses.covariances(left_out))
            tables.append(tabulate(sheet, knots, self._method, self._moves.mean(0), part.outside))
        width, height = subject.size
        origin = study.workshop.options.origin or ((width - 1) / 2, (height - 1) / 2)
        return ObjectModel(
            label=subject.label,
            period=study.period,
            lowest=lowest_angle(subject.poses[:, 0], sheets, study.period),
            sheets=tuple(sheets),
            manifold=joined(tables),
            size=subject.size,
            origin=(origin[0] + 0.5, origin[1] + 0.5),
            in_plane=study.in_plane,
            measures=tuple((np.ptp(self._moves, axis=0) > 0).tolist()),
        )
