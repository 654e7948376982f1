"""From a Gaussian at every knot to the few things that a query reads.

The pose comes from each knot's least-squares estimator, so only distances need covariances. Those
are pooled onto a coarse lattice, which keeps an object's tables within a core's own cache.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...schema.records import SKETCHED, Axis, Manifold, Sheet
from ..arrays import Array, mix, solved_by, whitening
from ..interpolate.gaussians import Knots, constrain

_FACTOR_BYTES = 57_000  # for the covariances of an object with one angle
_SURFACE_PATCH = 36.0  # degrees from one covariance to the next, with two angles
_KNOTS_A_PLACEMENT = 4
_BANDING = 0.1  # the share of it that estimators allow for, since that costs every frame precision
_ROW_LENGTH = 32_000  # of a whitening factor's rows in fixed point


def with_lattices(sheets: Sequence[Sheet], scored: int, method: str) -> list[Sheet]:
    """Choose how many covariances and placements each axis gets."""
    size = -(-scored // 32) * 32
    budget = max(_FACTOR_BYTES // (size * (size + 12)), 6) // len(sheets)

    def counted(axis: Axis, covariances: int) -> Axis:
        knots, ends = axis.knots - 2 * (not axis.closed), int(not axis.closed)
        return axis._replace(
            covariances=1 if method in ("pe", "cc") else int(np.clip(covariances, 2, knots)),
            placements=math.ceil((knots - ends) / _KNOTS_A_PLACEMENT) + ends,
        )

    def patched(axis: Axis) -> Axis:
        low, high = axis.span
        return counted(axis, max(round((high - low) / _SURFACE_PATCH), 2) + (not axis.closed))

    return [
        Sheet(*map(patched, sheet)) if sheet.tilt.knots > 1 else Sheet(counted(sheet.turn, budget))
        for sheet in sheets
    ]


def tabulate(
    sheet: Sheet, knots: Knots, scored: int, method: str, moves: Array, outside: Array
) -> Manifold:
    """`moves` is the mean of the copies' moves."""
    estimators, spreads = _estimators(sheet, knots, method)
    errors = np.stack([spreads, np.zeros(len(outside)), outside], axis=1)
    means, knots = knots.means.clip(-2, 2), knots.leading(scored)

    covariances = constrain(knots.covariances + knots.banding, method)
    pooling = _pooling(sheet, [axis.covariances for axis in sheet], outside, sharp=False)
    roots, gains = _in_fixed_point(mix(pooling, covariances))

    size = min(scored, SKETCHED)
    sketches = np.tile(np.eye(SKETCHED), (len(means), 1, 1))
    sketches[:, :size, :size] = covariances[:, :size, :size]
    placements = _placements(sheet, knots, moves, outside)
    return Manifold(means, estimators, errors, sketches, roots, gains, placements)


def _estimators(sheet: Sheet, knots: Knots, method: str) -> tuple[Array, Array]:
    """Each knot's, and their standard errors in degrees."""
    usual = constrain(knots.covariances + _BANDING * knots.banding, method)
    solved = solved_by(usual, knots.slopes)
    # The prior keeps an object that shows no turn from dividing by zero.
    variances = np.linalg.inv(knots.slopes @ solved.swapaxes(1, 2) + 1e-4 * np.eye(len(sheet.axes)))
    degrees2 = np.einsum("kii->ki", variances) * [axis.step**2 for axis in sheet.axes]
    if len(sheet.axes) == 2:
        tilts = sheet.tilt.start + sheet.tilt.step * (np.arange(len(degrees2)) // sheet.turn.knots)
        degrees2[:, 0] *= np.cos(np.radians(tilts)) ** 2
    return variances @ solved, np.sqrt(degrees2.sum(1))


def _placements(sheet: Sheet, knots: Knots, moves: Array, outside: Array) -> Array:
    """They regress on the copies' own covariance, whatever form the method gives it."""
    own = knots.covariances + _BANDING * knots.banding + knots.departures
    pooling = _pooling(sheet, [axis.placements for axis in sheet], outside, sharp=True)
    gradients = solved_by(constrain(mix(pooling, own), "pi"), mix(pooling, knots.responses))
    offsets = np.broadcast_to(moves[:, None], (len(gradients), len(moves), 1))
    return np.concatenate([gradients, offsets], axis=2)


def joined(parts: Sequence[Manifold]) -> Manifold:
    """One object's, from those of its sheets."""
    return Manifold(
        *map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True))
    )


def _pooling(sheet: Sheet, counts: list[int], outside: Array, *, sharp: bool) -> Array:
    """(item, knot): the share that each knot has in each item of a lattice.

    A query blends neighbouring covariances linearly, but takes the nearest placement alone.
    """

    def along(axis: Axis, count: int) -> Array:
        if count == 1:
            return np.ones((1, axis.knots))
        items = axis.spread(count)
        apart = np.abs(items[:, None] - (axis.start + axis.step * np.arange(axis.knots)))
        if axis.closed:
            apart = np.minimum(apart, axis.step * axis.knots - apart)
        reach = max((items[1] - items[0]) * (0.75 if sharp else 1), axis.step)
        return np.asarray(np.maximum(1 - apart / reach, 0))

    weights = np.kron(along(sheet.tilt, counts[1]), along(sheet.turn, counts[0]))
    weights *= np.where(outside > 0, 1e-3, 1)
    return np.asarray(weights / weights.sum(1, keepdims=True))


def _in_fixed_point(matrices: Array) -> tuple[Array, Array]:
    """The whitening factors' lower triangles as int16, and their rows' gains."""
    factors = whitening(matrices)
    gains = np.linalg.norm(factors, axis=-1) / _ROW_LENGTH
    entries = np.rint(factors / gains[..., None])
    diagonal = np.einsum("kii->ki", entries)
    np.maximum(diagonal, 1, out=diagonal)
    rows, columns = np.tril_indices(gains.shape[-1])
    return entries[:, rows, columns].astype(np.int16), gains
