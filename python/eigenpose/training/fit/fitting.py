"""An object's model, from its study: on all its photos, or with some held out."""

from dataclasses import dataclass, replace

import numpy as np

from ...schema.records import ObjectModel
from ..analyse.study import Study
from ..arrays import Array, second_moments
from ..degradations import learning_draws
from ..interpolate.curves import lowest_angle
from ..interpolate.gaussians import Knots, Misses, view_gaussians
from ..interpolate.morph import Morph, filling_gaps
from ..interpolate.stretches import Stretch
from .tables import joined, tabulate, with_lattices

# Degrees by which a circle map may miss before the distance suffers. Frames that miss by several
# times this come out unknown, which bounds the error of those that are ok.
CIRCLE_SLIP = 2.0

# Made-up views predict each other far too well, so their misses show only which way a real frame
# will stray. How far comes from the photos' own misses; these are the shares of each.
_MADE_UP_MISS, _PHOTO_MISS = 2.0, 0.5


@dataclass(frozen=True)
class _Part:
    """What one stretch contributes."""

    knots: Knots
    misses: Misses  # at the photos
    made_up: Misses | None  # at the photos and the views between them
    outside: Array

    def widened(self, unseen: Array | None) -> Knots:
        """With the misses, but for those at the `unseen` places."""
        own = self.misses.covariances(unseen)
        if self.made_up is None:
            return self.knots.widened(own)
        # A made-up view beside a photo shares its miss.
        between = self.made_up.covariances(unseen, reach=0.51)
        between *= _MADE_UP_MISS * np.einsum("kii->", own) / np.einsum("kii->", between)
        return self.knots.widened(between + _PHOTO_MISS * own.mean(0))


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
        poses, copies = stretch.poses, self._study.points[stretch.poses.photos]
        places = poses.knot_places
        misses, between = Misses(stretch, copies, places), None
        bands = self._study.bands
        banding = 0.0 if bands is None else second_moments(stretch.at(places, bands[poses.photos]))
        if morph and (filled := filling_gaps(morph)):
            real = stretch.station_means(copies)
            stretch, made_up = filled
            copies = np.empty((len(made_up), *real.shape[1:]), real.dtype)
            copies[~made_up] = real
            copies[made_up] = self._study.copies_of(morph.at(stretch.poses.stations[made_up]))
            between = Misses(stretch, copies, places)
        knots = view_gaussians(stretch, copies, self._method, places, self._moves)
        if self._circle:
            slip = knots.slopes * (CIRCLE_SLIP / poses.step)
            knots = knots.widened(slip.swapaxes(1, 2) @ slip)
        return _Part(replace(knots, banding=banding), misses, between, poses.outside(places))

    def knots(self, unseen: list[Array] | None = None) -> list[Knots]:
        """For each stretch. `unseen` has the places whose misses its covariances must not know."""
        return [part.widened(unseen[i] if unseen else None) for i, part in enumerate(self._parts)]

    def model(self, unseen: list[Array] | None = None) -> ObjectModel:
        """Uncalibrated, and with no drawing."""
        study, subject = self._study, self._study.subject
        all_poses = [stretch.poses for stretch in study.stretches]
        scored = study.workshop.eigenspace.scored
        sheets = with_lattices([p.sheet for p in all_poses], scored, self._method)
        tables = [
            tabulate(sheet, knots, scored, self._method, self._moves.mean(0), part.outside)
            for sheet, knots, part in zip(sheets, self.knots(unseen), self._parts, strict=True)
        ]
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
            reach=tuple(np.abs(self._moves).max(0).tolist()),
        )
