"""An object's drawing: its appearance and its silhouette, finer than the search sees them."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ...schema.records import Axis, Drawing, ObjectModel, Region, Sheet
from ..analyse.study import Study
from ..arrays import Array, thinned
from ..interpolate.morph import Morph
from ..prepare.view import WHOLE
from ..subject import Subject

_CELLS = 34**2  # that the object's box gets; a fit's time is proportional
_SPINNING_CELLS = 44**2  # one view costs little to keep, and its fit gives the angle
_TEMPLATE_CELLS = 56**2
_LEAST_SIDE, _MOST_SIDE = 12, 160  # cells
_FINEST_CELL = 1.3  # pixels of the shrunken photos, or of the originals if those are coarser
_BLUR = 0.55  # cells: with less, a frame's samples would alias
_SURROUND = 2  # cells of backdrop around the outline that a fit looks at
_VIEW_DEGREES = (5.0, 9.0)  # from one view to the next, with one angle and with two
_FEWEST_VIEWS = (24, 8)  # along an axis
_ECCENTRIC = 0.5  # of a part's radius: further from its pivot, one spinning view is mostly empty
_SPINNING_PHOTOS = 12
_ALIKE = 0.07  # of a photo's range: nearer the backdrop than this, a pixel may show it
_DOUBTFUL = 0.15  # the weight of such pixels in a fit


@dataclass(frozen=True)
class _Box:
    """Cells over the photos, in their own pixels from the top left corner."""

    centre: tuple[float, float]
    cell: float
    columns: int
    rows: int

    def offsets(self) -> tuple[Array, Array]:
        """Of the columns and the rows from the centre."""
        across, down = ((np.arange(n) - (n - 1) / 2) * self.cell for n in (self.columns, self.rows))
        return across, down


class _Layout:
    """Where the pixels of a subject's layers lie in its photos."""

    def __init__(self, subject: Subject, region: Region, used: Array | None) -> None:
        self.subject, side = subject, subject.layers.shape[1]
        self.used = np.ones((side, side), bool) if used is None else used
        self.corner = np.multiply(region[:2], subject.size)
        self.pixel = np.subtract(region[2:], region[:2]) * subject.size / side
        self.x, self.y = self.corner[:, None] + self.pixel[:, None] * (np.arange(side) + 0.5)

    def box(self, centre: Array, reach: Array, cells: int) -> _Box:
        """Around what lies within `reach` of the centre, each way."""
        margin = 1 if self.subject.scene is None else _SURROUND + 1
        cell = max(
            math.sqrt(4 * reach.prod() / cells) / (1 - 2 * margin / math.sqrt(cells)),
            _FINEST_CELL * max(*self.pixel, 1),
            2 * reach.max() / (_MOST_SIDE - 2 * margin - 1),
        )
        columns, rows = np.maximum(np.round(2 * reach / cell) + 2 * margin, _LEAST_SIDE).astype(int)
        return _Box((float(centre[0]), float(centre[1])), float(cell), int(columns), int(rows))

    def planes(self, layers: Array) -> Array:
        """(view, plane, row, column): ink, opacity, the photo's own grey, and chroma if any."""
        cover = layers[..., -1].clip(0, 1)
        scene = self.subject.scene
        behind = 0 if scene is None else (1 - cover) * _grey(scene)
        grey = _grey(layers[..., :-1])
        planes = [np.clip(grey - behind, 0, cover), cover, grey]
        if layers.shape[3] == 4:
            red, green, blue = np.moveaxis(layers[..., :3], 3, 0)
            planes += [cover * (red - blue) / 2, cover * (2 * green - red - blue) / 4]
        return np.stack(planes, axis=1)

    def blur(self, box: _Box) -> Array:
        """Across and down, in pixels of the layers, which are averages already."""
        return np.asarray(np.maximum((_BLUR * box.cell / self.pixel) ** 2 - 1 / 12, 0.2) ** 0.5)


def with_drawing(model: ObjectModel, study: Study, morphs: list[Morph]) -> ObjectModel:
    subject, space = study.subject, study.workshop.eigenspace
    assert space.used is not None
    layout = _Layout(subject, space.region, space.used[1])
    if subject.template is not None:
        drawing = _spinning(_Layout(subject.template, WHOLE, None), 360, _TEMPLATE_CELLS)
        return replace(model, drawing=drawing, outlined=True, origin_turns=True)
    if _spins(layout):
        kept = np.concatenate([stretch.poses.photos for stretch in study.stretches])
        layout.subject = subject.taking(thinned(kept, _SPINNING_PHOTOS))
        drawing = _spinning(layout, study.period, _SPINNING_CELLS)
        return replace(model, drawing=drawing, outlined=True)
    sheets = tuple(map(_with_views, model.sheets))
    views = [
        morph.at(stretch.poses.lattice(*(axis.spread(axis.views) for axis in sheet.axes)))
        for sheet, stretch, morph in zip(sheets, study.stretches, morphs, strict=True)
    ]
    drawing = _turning(layout, np.concatenate(views))
    return replace(model, sheets=sheets, drawing=drawing, outlined=True)


def _with_views(sheet: Sheet) -> Sheet:
    def counted(axis: Axis) -> Axis:
        low, high = axis.span
        kind = len(sheet.axes) - 1
        count = max(round((high - low) / _VIEW_DEGREES[kind]), _FEWEST_VIEWS[kind])
        return axis._replace(views=count + (not axis.closed))

    return Sheet(*map(counted, sheet.axes))


def _turning(layout: _Layout, views: Array) -> Drawing:
    """A view for each pose, over the box that holds all their outlines."""
    swept = views[..., -1].max(0) > 0.3
    swept |= not swept.any()
    x, y = layout.x[swept.any(0)], layout.y[swept.any(1)]
    low, high = np.array([x[0], y[0]]), np.array([x[-1], y[-1]])
    box = layout.box((low + high) / 2, (high - low + layout.pixel) / 2, _CELLS)

    def weights(axis: int, pixels: Array) -> tuple[Array, Array]:
        """Those of each cell's Gaussian, and whether the cell lies in the photos."""
        at = (box.centre[axis] + box.offsets()[axis] - pixels[0]) / layout.pixel[axis]
        inside = np.clip(at, 0, len(pixels) - 1)
        # Past the photos' edge an outlined object ends, and one that fills them goes on.
        centres = inside if layout.subject.scene is None else at
        taps = np.arange(-len(pixels), 2 * len(pixels)) - centres[:, None]
        bell = (
            np.exp(-0.5 * (taps / layout.blur(box)[axis]) ** 2).astype(np.float32).round(6) + 1e-12
        )
        own = bell[:, len(pixels) : 2 * len(pixels)]
        whole = own if layout.subject.scene is None else bell
        return own / whole.sum(1, keepdims=True), np.abs(at - inside) <= 0.25

    (across, in_columns), (down, in_rows) = weights(0, layout.x), weights(1, layout.y)
    known = (down @ ~layout.used @ across.T < 0.02) & in_columns & in_rows[:, None]
    trust = known * (
        1 - (1 - _DOUBTFUL) * (2 * down @ _doubtful(views, layout) @ across.T).clip(0, 1)
    )
    return _finished(down @ layout.planes(views) @ across.T, trust, box, 0)


def _doubtful(views: Array, layout: _Layout) -> Array:
    """What lies within the outline but looks like the backdrop: it may be paint or a hole."""
    scene = layout.subject.scene
    if scene is None or not layout.subject.plain:
        return np.zeros(views.shape[:3], np.float32)
    cross = ndimage.generate_binary_structure(2, 1)
    within = ndimage.binary_fill_holes(
        views[..., -1] > 0.9, np.pad(cross[None], ((1, 1), (0, 0), (0, 0)))
    )
    alike = np.abs(views[..., :-1] - scene).max(3) < _ALIKE
    return np.asarray(within & alike, np.float32)


def _spins(layout: _Layout) -> bool:
    turn, cover = layout.subject.turn, layout.subject.layers[0, ..., -1]
    if turn is None or not cover.any():
        return False
    x, y = np.meshgrid(*(np.array([layout.x, layout.y]) - _pivot(layout)[:, None]))
    middle = np.average(x + 1j * y, weights=cover)
    return bool(abs(middle) < _ECCENTRIC * np.abs(x + 1j * y - middle)[cover > 0].max())


def _pivot(layout: _Layout) -> Array:
    assert layout.subject.turn is not None
    return np.asarray(layout.corner + layout.pixel * len(layout.x) * layout.subject.turn.pivot)


def _spinning(layout: _Layout, period: float, cells: int) -> Drawing:
    """One view about the pivot: the mean of the photos, each turned back to the angle 0."""
    subject, pivot = layout.subject, _pivot(layout)
    assert subject.turn is not None
    # With y running down, a factor of exp(-i t) turns a place anticlockwise as displayed.
    turns = np.exp(-1j * subject.turn.sign * np.radians(subject.poses[:, 0] % period))
    places = (layout.x - pivot[0]) + 1j * (layout.y - pivot[1])[:, None]
    covered = np.concatenate(
        [places[own[..., -1] > 0.3] / turn for own, turn in zip(subject.layers, turns, strict=True)]
    )
    reach = np.array([np.abs(covered.real).max(), np.abs(covered.imag).max()]) + layout.pixel / 2
    box = layout.box(pivot, reach, cells)
    across, down = box.offsets()

    planes = layout.planes(subject.layers)
    used = np.broadcast_to(layout.used, planes[:, :1].shape)
    blurred = ndimage.gaussian_filter(
        np.concatenate([planes, used], axis=1), layout.blur(box)[::-1], mode="nearest", axes=(2, 3)
    )
    total, seen = np.zeros((planes.shape[1], box.rows, box.columns)), np.zeros(1)
    for own, turn in zip(blurred, turns, strict=True):
        at = (across + 1j * down[:, None]) * turn + (pivot[0] - layout.x[0])
        where = (
            np.array([at.imag + pivot[1] - layout.y[0], at.real]) / layout.pixel[::-1, None, None]
        )
        *sampled, usable = (ndimage.map_coordinates(p, where, mode="nearest") for p in own)
        inside = (np.abs(where - (len(layout.x) - 1) / 2) <= len(layout.x) / 2).all(0)
        weight = np.where(inside & (usable > 0.98), 1, 1e-6)
        total, seen = total + weight * np.array(sampled), seen + weight
    return _finished((total / seen)[None], seen > 0.5, box, subject.turn.sign)


def _finished(planes: Array, known: Array, box: _Box, spin: int) -> Drawing:
    """`planes` are those of `_Layout`, on the box's cells. `known` is 0 where none was seen."""
    near = ndimage.maximum_filter(planes[:, 1] > 0.3, 2 * _SURROUND + 1, axes=(1, 2)) * known
    variances = [
        grey[own].var() for grey, own in zip(planes[:, 2], near > 0, strict=True) if own.any()
    ]
    contrast = math.sqrt(np.mean(variances or [1]))
    planes[:, 2] = near
    if planes.shape[1] > 3:
        planes[:, 3], planes[:, 4] = np.abs(planes[:, 3]), planes[:, 4] + 128 / 255
    views = np.rint(255 * planes.clip(0, 1)).astype(np.uint8)
    return Drawing(views, box.centre, box.cell, _BLUR, max(contrast, 1e-3), spin)


def _grey(pixels: Array) -> Array:
    weights = [1] if pixels.shape[-1] == 1 else [0.25, 0.5, 0.25]
    return np.asarray(pixels @ np.array(weights, np.float32))
