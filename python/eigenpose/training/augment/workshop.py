"""Copies of a subject's views, as vectors or as points in the eigenspace."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...schema.records import Eigenspace
from ..arrays import Array
from ..degradations import Degradation
from ..options import Options
from ..subject import Subject
from .copies import Copier


@dataclass(frozen=True)
class Workshop:
    """What every object of a model is learned with."""

    options: Options
    eigenspace: Eigenspace
    copier: Copier

    def vectors(self, subject: Subject, layers: Array, draws: Sequence[Degradation]) -> Array:
        """(photo, draw, cell): the unit vectors of copies of some of the subject's views."""
        return self.copier.vectors(layers, draws, subject.aspect, subject.still)

    def cells(self, subject: Subject) -> Array:
        """(photo, cell): those of its photos as they are."""
        return self.vectors(subject, subject.layers, [Degradation()])[:, 0]

    def points(self, subject: Subject, layers: Array, draws: Sequence[Degradation]) -> Array:
        """The same in the eigenspace."""
        columns = np.ascontiguousarray(self.eigenspace.eigenimages.T)
        return self.copier.vectors(layers, draws, subject.aspect, subject.still, columns)

    def scored(self, points: Array) -> Array:
        """Their components that covariances cover."""
        return points[..., : self.eigenspace.scored]
