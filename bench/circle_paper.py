"""The experiments of Hoover, Maciejewski and Roberts, on raw pixels as in their paper."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import FigureBase

from eigenpose.report.plots import AMBER, BLUE, GREY
from eigenpose.training.arrays import Array, wrapped
from eigenpose.training.fit.circle import CircleFit, CircleMap

from . import data
from .papers import drawing
from .settings import sized
from .tables import publish

_EPSILON = 0.01
_EPSILONS = (10, 3, 1, 0.3, 0.1, 0.03, 0.01, 0.001)
_FEWEST_VIEWS = 6
_ERRORS = ("circle map, mean error", "nearest view, mean error")


@dataclass(frozen=True)
class Outcome:
    """One object's map, and each test photo's error in degrees by the map and by search."""

    map: CircleMap
    circle: Array
    search: Array


class Subject:
    """One object, learned from every `stride`th training view."""

    def __init__(self, split: data.Split, name: str, stride: int = 1) -> None:
        train, self._test = (photos.only([name]) for photos in split)
        self.views, self._angles = _vectors(train)[::stride], train.angles[::stride]
        self.fit = CircleFit(self.views, self._angles, 360)
        # The paper's eigenspace is not centred. Its SVD comes from the small Gram matrix.
        mixtures, energies, _ = np.linalg.svd(self.views @ self.views.T, hermitian=True)
        self._manifold = mixtures * np.sqrt(energies)
        self._points = _vectors(self._test) @ self.views.T @ mixtures / np.sqrt(energies)

    def outcome(self, epsilon: float = _EPSILON) -> Outcome:
        circle = self.fit.map(self.fit.smallest_p(epsilon) or len(self.views))
        x, y = circle.rows @ _vectors(self._test).T
        offsets = (self._points[:, None] - self._manifold)[..., : circle.p]
        nearest = self._angles[np.linalg.norm(offsets, axis=2).argmin(1)]
        found = np.degrees(np.arctan2(y, x)), nearest
        return Outcome(circle, *(np.abs(wrapped(each - self._test.angles, 360)) for each in found))


def main() -> None:
    rendered = data.rendered(sized(20, 2), views=sized(128, 24), tests=sized(64, 4))
    columns = {"Rendered": _reproduce("rendered", rendered)}
    if coil := data.coil20():
        columns["COIL-20"] = _reproduce("coil", data.split(coil))
    rows = [[name, *(each[name] for each in columns.values())] for name in columns["Rendered"]]
    publish("circle", ["", *columns], rows)


def _reproduce(stem: str, split: data.Split) -> dict[str, object]:
    names = split.train.names
    subjects = [Subject(split, name) for name in names]
    outcomes = [subject.outcome() for subject in subjects]
    by_epsilon = [(e, *_means([subject.outcome(e) for subject in subjects])) for e in _EPSILONS]
    views = len(subjects[0].views)
    by_views = [(views, *_means(outcomes))] + [
        (views // stride, *_means([Subject(split, name, stride).outcome() for name in names]))
        for stride in range(2, views // _FEWEST_VIEWS + 1)
        if views % stride == 0
    ]

    with drawing(f"circle-{stem}", 6.6) as figure:
        top, middle, bottom = figure.subfigures(3, 1, height_ratios=[1, 1.15, 1.05])
        _draw_convergence(top, subjects[0], names[0])
        _draw_objects(middle, outcomes)
        _draw_trends(bottom, np.array(by_epsilon), np.array(by_views))
    return dict(_summary(split, outcomes))


def _vectors(photos: data.Photos) -> Array:
    return photos.images.reshape(len(photos.images), -1) / 255


def _means(outcomes: list[Outcome]) -> Array:
    """The error of the map, the error of the search, and p."""
    return np.mean([(o.circle.mean(), o.search.mean(), o.map.p) for o in outcomes], axis=0)


def _summary(split: data.Split, outcomes: list[Outcome]) -> list[tuple[str, object]]:
    errors = np.array([outcome.circle.mean() for outcome in outcomes])
    ratios = np.array([outcome.map.energy_ratio for outcome in outcomes])
    frames = _vectors(split.test)
    radii = np.array([np.linalg.norm(frames @ o.map.rows.T, axis=1) for o in outcomes])
    by_radius = np.abs(radii - 1).argmin(0) == split.test.indices(split.train.names)
    return [
        *zip((*_ERRORS, "mean p"), _means(outcomes), strict=True),
        ("objects where the map wins", sum(o.circle.mean() < o.search.mean() for o in outcomes)),
        ("energy ratio, least", ratios.min()),
        ("energy ratio, greatest", ratios.max()),
        ("correlation of energy ratio and error", np.corrcoef(ratios, errors)[0, 1]),
        ("named by the radius nearest 1, %", 100 * by_radius.mean()),
    ]


def _draw_convergence(figure: FigureBase, subject: Subject, name: str) -> None:
    figure.suptitle(f"Figure 3: the views of {name} converge onto the circle")
    *panels, last = figure.subplots(1, 5)
    turn = np.linspace(0, 2 * np.pi, 100)
    for axes, p in zip(panels, (2, 3, 8, 24), strict=True):
        circle = subject.fit.map(p)
        axes.plot(np.cos(turn), np.sin(turn), color=GREY, linewidth=0.8)
        axes.plot(*circle.rows @ subject.views.T, ".", color=BLUE, markersize=3)
        axes.set(title=f"p = {p}, residual {circle.residual:.2g}", aspect="equal")
        axes.set_axis_off()
    residuals = subject.fit.residuals[:-1]  # the last is zero
    last.semilogy(np.arange(len(residuals)) + 1, residuals, color=BLUE)
    last.set(xlabel="p", ylabel="residual")


def _draw_objects(figure: FigureBase, outcomes: list[Outcome]) -> None:
    figure.suptitle("Figure 5: objects in order of energy ratio")
    errors, ratios = figure.subplots(1, 2, width_ratios=[2, 1])
    order = np.argsort([-outcome.map.energy_ratio for outcome in outcomes])
    ranked, places = [outcomes[i] for i in order], np.arange(len(order)) + 1
    errors.boxplot(
        [outcome.circle for outcome in ranked],
        flierprops={"marker": "+", "markersize": 3, "markeredgecolor": GREY},
        medianprops={"linewidth": 0},
    )
    errors.plot(
        places, [o.circle.mean() for o in ranked], "_", color=BLUE, mew=2, label="map, mean"
    )
    errors.plot(places, [o.search.mean() for o in ranked], ".", color=AMBER, label="search, mean")
    errors.set(
        yscale="log", ylim=(1e-3, 200), ylabel="error, degrees", xlabel="object, counted from 1"
    )
    errors.set_xticks(places, order + 1)
    errors.legend(frameon=False, ncols=2, loc="upper left", borderaxespad=0)
    ratios.bar(places, [outcome.map.energy_ratio for outcome in ranked], color=BLUE)
    ratios.set(xticks=[], xlabel="the same objects", ylabel="energy ratio")


def _draw_trends(figure: FigureBase, by_epsilon: Array, by_views: Array) -> None:
    errors, sizes, views = figure.subplots(1, 3)
    for axes, rows in ((errors, by_epsilon), (views, by_views)):
        axes.loglog(rows[:, 0], rows[:, 1], ".-", color=BLUE, label="circle map")
        axes.loglog(rows[:, 0], rows[:, 2], ".-", color=AMBER, label="nearest view")
        axes.set_ylabel("mean error, degrees")
    errors.set(title="Figure 6: error", xlabel="epsilon")
    errors.legend(frameon=False)
    sizes.semilogx(by_epsilon[:, 0], by_epsilon[:, 3], ".-", color=BLUE)
    sizes.set(title="Figure 6: dimension", xlabel="epsilon", ylabel="mean p")
    views.set(title="Figure 7", xlabel="training views")
    views.set_xticks(by_views[:, 0], by_views[:, 0].astype(int))
    views.set_xticks([], minor=True)
