"""The circle map of Hoover, Maciejewski and Roberts, "Designing Eigenspace Manifolds"."""

from dataclasses import dataclass, replace

import numpy as np

from ...schema.records import ObjectModel
from ..analyse.study import Study
from ..arrays import Array, wrapped
from ..degradations import checking_draws, learning_draws
from .fitting import CIRCLE_SLIP

_FOLDS = 6
_COPIES, _PROBES = 32, 16  # of each photo
_BETWEEN = 0.4  # a map's error between its views, over its error at a view left out


@dataclass(frozen=True)
class CircleMap:
    rows: Array  # (2, cell): the transpose of P = U_p A_p
    p: int
    residual: float  # |M_p' A_p - B|^2, a sum over the views
    energy_ratio: float


class CircleFit:
    """Proposition 1 for every p at once. The paper's X has one image a column; here it is a row."""

    def __init__(self, images: Array, angles: Array, period: float) -> None:
        self._images = images.astype(np.float64)
        # An object with k-fold symmetry would map to the origin, so its target goes round k times.
        phase = 2 * np.pi * angles / period
        target = np.stack([np.cos(phase), np.sin(phase)], axis=1)
        v, sigma, u = np.linalg.svd(self._images, full_matrices=False)
        # The pseudo-inverse: directions that are only float32 rounding are left out.
        rank = int(np.sum(sigma > 1e-5 * sigma[0]))
        self._eigenimages, self._sigma = u[:rank], sigma[:rank]
        self._coordinates = v[:, :rank].T @ target
        explained = np.cumsum(np.sum(self._coordinates**2, axis=1))
        self.residuals = np.maximum(np.sum(target**2) - explained, 0)  # for p = 1, 2, ..., rank

    def smallest_p(self, epsilon: float) -> int | None:
        """The smallest p whose residual is below epsilon, if any is."""
        met = np.flatnonzero(self.residuals < epsilon)
        return int(met[0]) + 1 if met.size else None

    def map(self, p: int) -> CircleMap:
        p = min(p, len(self._sigma))
        a = self._coordinates[:p] / self._sigma[:p, None]
        # Equation 7, with the columns of A_p scaled to unit length.
        lengths2 = np.maximum(np.sum(a**2, axis=0), 1e-300)
        energy = np.sum(np.sum(self._coordinates[:p] ** 2, axis=0) / lengths2)
        ratio = energy / max(np.sum(self._sigma[1:3] ** 2), 1e-12)
        return CircleMap(a.T @ self._eigenimages[:p], p, float(self.residuals[p - 1]), float(ratio))


def with_circle_map(model: ObjectModel, study: Study) -> ObjectModel:
    """The map's own error becomes the least that the model states."""
    subject, options = study.subject, study.workshop.options
    fitted = learning_draws(study.variation if options.augment_circle else (), _COPIES)
    copies, probes = (
        study.workshop.vectors(subject, subject.layers, draws)
        for draws in (fitted, checking_draws(study.variation, _PROBES))
    )
    circle, errors = learn_circle(
        copies, probes, subject.poses[:, 0], study.period, options.epsilon
    )
    floor = min(_BETWEEN * float(np.quantile(errors, 0.95)) / 2, 1.5 * CIRCLE_SLIP)
    at_knots = np.maximum(model.manifold.errors, [0, floor, -np.inf])
    notes = {
        "circle": {"p": circle.p, "residual": circle.residual, "energy_ratio": circle.energy_ratio},
        "error": float(errors[:, 0].mean()),
        "error_degraded": float(errors.mean()),
    }
    manifold = replace(model.manifold, errors=at_knots)
    return replace(model, circle=circle.rows, manifold=manifold, notes=model.notes | notes)


def learn_circle(
    copies: Array, probes: Array, angles: Array, period: float, epsilon: float
) -> tuple[CircleMap, Array]:
    """The map with the smallest p that meets epsilon, and its held-out (photo, draw) errors.

    Both arrays are (photo, draw, cell). If no p meets epsilon, the least held-out error decides.
    """

    def fit(photos: Array) -> CircleFit:
        images = copies[photos].reshape(-1, copies.shape[2])
        return CircleFit(images, np.repeat(angles[photos], copies.shape[1]), period)

    whole = fit(np.ones(len(angles), bool))
    smallest = whole.smallest_p(epsilon)
    sizes = (
        [smallest] if smallest else np.unique(np.geomspace(1, len(whole.residuals), 12).astype(int))
    )
    station = np.unique(np.round(angles % period, 6) % period, return_inverse=True)[1]
    errors = np.empty((len(sizes), *probes.shape[:2]))
    for fold in np.unique(station % _FOLDS):
        held = station % _FOLDS == fold
        partial = fit(~held)
        for i, p in enumerate(sizes):
            x, y = np.moveaxis(probes[held] @ partial.map(p).rows.T, 2, 0)
            found = np.arctan2(y, x) / (2 * np.pi) * period
            errors[i, held] = np.abs(wrapped(found - angles[held, None], period))
    best = int(errors.mean((1, 2)).argmin())
    return whole.map(int(sizes[best])), errors[best]
