"""The experiments of the paper on appearance manifolds with embedded covariances.

The eigenimages are plain, and the distance is Mahalanobis alone, with no ridge and no shortlist.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from eigenpose.report.plots import AMBER, BLUE, GREY, RED
from eigenpose.training.arrays import Array, covariances, whitening
from eigenpose.training.augment.copies import Copier
from eigenpose.training.degradations import PAPER, Degradation
from eigenpose.training.interpolate.curves import trace
from eigenpose.training.interpolate.gaussians import Knots, constrain, view_gaussians
from eigenpose.training.interpolate.smoother import Smoother
from eigenpose.training.prepare.photos import group, shrink
from eigenpose.training.prepare.view import WHOLE, View, source_side

from . import data
from .papers import drawing
from .settings import sized
from .tables import publish

_SIDE = 32
_DRAWS = (Degradation(), *PAPER)
_COMPONENTS = (5, 10, 20)  # 26 copies give a covariance of rank 25 at most
_PLACES = np.arange(0, 360, 2.5)
_COLORS = {"pe": GREY, "cc": AMBER, "ci": RED, "pi": BLUE}
_EFFECTS = {
    "Figure 5: shift, pixels of 32": np.array([draw.dx * _SIDE for draw in _DRAWS]),
    "Figure 6: rotation, degrees": np.array([draw.roll for draw in _DRAWS]),
    "Figure 7: blur, % of the width": np.array([draw.blur_x * 100 for draw in _DRAWS]),
}
_COLUMNS = {
    "clean": [Degradation()],
    "shift 6": [Degradation(dx=sign * 6 / _SIDE) for sign in (-1, 1)],
    "rotation 20": [Degradation(roll=sign * 20) for sign in (-1, 1)],
    "all 26": list(_DRAWS),
}


def main() -> None:
    coil = data.coil20()
    split = data.split(coil or data.rendered(sized(20, 2), views=72, tests=1).train)
    learned, tested = (_copies(photos) for photos in split)
    flat = learned.reshape(-1, _SIDE**2)
    basis = np.linalg.eigh(covariances(flat))[1][:, ::-1][:, : max(_COMPONENTS)]
    learned, tested = ((copies @ basis).astype(np.float64) for copies in (learned, tested))
    train_angles, test_angles = (np.unique(photos.angles) for photos in split)

    named = {
        (size, method): _named(learned[..., :size], train_angles, tested[..., :size], method)
        for size in _COMPONENTS
        for method in _COLORS
    }
    with_ridge = _named(learned, train_angles, tested, "pi", ridge=True)
    _report_recognition("COIL-20" if coil else "Rendered", named, with_ridge)
    _report_ellipses(
        learned[:, np.isin(train_angles, [0, 90]), :, :2],
        tested[:, test_angles == 45, :, :2][:, 0],
        split.train.names,
    )


def _copies(photos: data.Photos) -> Array:
    """(object, view, draw, cell): each photo and its 25 copies, as vectors."""
    used = np.ones((source_side(_SIDE),) * 2, bool)
    copier = Copier(View(_SIDE, 1, WHOLE, (1, 1), np.ones((_SIDE, _SIDE), np.uint8), used, used))
    small = np.concatenate([shrink(each, WHOLE, used, None).pixels for each in group(*photos)])
    layers = np.concatenate([small, np.ones_like(small)], axis=3)
    # One draw a call, so that the backdrop fills in behind every copy.
    copies = np.concatenate([copier.vectors(layers, [draw], 1) for draw in _DRAWS], axis=1)
    return copies.reshape(len(photos.names), -1, *copies.shape[1:])


def _gaussians(copies: Array, angles: Array, period: float, method: str, at: Array) -> Knots:
    """One object's Gaussians at some angles, from its (view, draw, component) copies."""
    (curve,) = trace(angles, period)
    places = (at - curve.start) % period
    knots = view_gaussians(Smoother(curve, None), copies[curve.photos], method, places)
    if method == "pe":
        return replace(knots, covariances=constrain(knots.covariances, method))
    return knots


def _named(learned: Array, angles: Array, tested: Array, method: str, ridge: bool = False) -> Array:
    """For each draw, the percentage of test frames that lie nearest their own object."""
    points, distances = tested.reshape(-1, tested.shape[-1]), []
    for copies in learned:
        knots = _gaussians(copies, angles, 360, method, _PLACES)
        spread = constrain(knots.covariances, method) if ridge else knots.covariances
        nearest = np.full(len(points), np.inf)
        for mean, factor in zip(knots.means, whitening(spread), strict=True):
            offsets = points @ factor.T
            offsets -= factor @ mean
            nearest = np.minimum(nearest, np.einsum("ij,ij->i", offsets, offsets))
        distances.append(nearest)
    answers = np.argmin(distances, axis=0).reshape(tested.shape[:-1])
    return 100 * np.mean(answers == np.arange(len(tested))[:, None, None], axis=(0, 1))


def _report_recognition(title: str, named: dict[tuple[int, str], Array], with_ridge: Array) -> None:
    columns = [[_DRAWS.index(draw) for draw in draws] for draws in _COLUMNS.values()]
    rows = [
        (f"{method.upper()}, {size}", *(shares[each].mean() for each in columns))
        for (size, method), shares in named.items()
    ]
    rows.append((f"PI, {max(_COMPONENTS)}, ridge", *(with_ridge[c].mean() for c in columns)))
    publish("covariance", [title, *_COLUMNS], rows)
    with drawing("covariance", 6) as figure:
        grid = figure.subplots(len(_COMPONENTS), len(_EFFECTS), sharex="col", sharey=True)
        for (size, method), shares in named.items():
            row = grid[_COMPONENTS.index(size)]
            row[0].set(ylabel=f"named at {size} components, %", ylim=(0, 103))
            for axes, amounts in zip(row, _EFFECTS.values(), strict=True):
                shown = sorted([0, *np.flatnonzero(amounts)], key=amounts.__getitem__)
                axes.plot(amounts[shown], shares[shown], ".", **_line(method))
        for axes, title in zip(grid[0], _EFFECTS, strict=True):
            axes.set_title(title)
        grid[-1, -1].legend(frameon=False)


def _line(method: str) -> dict[str, object]:
    """CI is dashed and on top, because it often hides another method or is hidden by one."""
    dashed = {"linestyle": "--", "zorder": 3} if method == "ci" else {"linestyle": "-"}
    return {"color": _COLORS[method], "label": method.upper(), **dashed}


def _report_ellipses(ends: Array, truths: Array, names: Sequence[str]) -> None:
    """Figure 8, in two components. `ends` holds the copies at 0 and 90, and `truths` at 45."""
    # On a closed curve through two views, the spline midway is their mean.
    learned = {
        method: [_gaussians(own, np.array([0, 90]), 180, method, np.array([45])) for own in ends]
        for method in ("cc", "ci", "pi")
    }
    true = covariances(truths)
    misses = {
        method: np.linalg.norm([k.covariances[0] for k in knots] - true, axis=(1, 2))
        / np.linalg.norm(true, axis=(1, 2))
        for method, knots in learned.items()
    }
    least = np.min(list(misses.values()), axis=0)
    publish(
        "ellipses",
        ["method", "mean relative error", "median", "objects where it is closest"],
        [
            (method.upper(), miss.mean(), np.median(miss), np.isclose(miss, least).sum())
            for method, miss in misses.items()
        ],
    )
    with drawing("ellipses", 2.3) as figure:
        for index, axes in enumerate(figure.subplots(1, min(len(names), 5))):
            axes.plot(*(truths[index] - truths[index].mean(0)).T, ".", color=GREY, markersize=3)
            _draw_ellipse(axes, true[index], color="black", label="truth")
            for method, knots in learned.items():
                _draw_ellipse(axes, knots[index].covariances[0], **_line(method))
            axes.set(title=names[index], xticks=[], yticks=[])
            axes.set_aspect("equal", adjustable="datalim")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside right", frameon=False)
        figure.suptitle("Figure 8: covariances at 45 degrees, at two standard deviations")


def _draw_ellipse(axes: Axes, covariance: Array, **style: object) -> None:
    turn = np.linspace(0, 2 * np.pi, 100)
    axes.plot(*2 * np.linalg.cholesky(covariance) @ [np.cos(turn), np.sin(turn)], **style)
