"""A flat part from one photo: every other view is that photo, turned."""

from dataclasses import replace

import numpy as np

from ...data.frames import Reduced, readable
from ...data.images import ImageLike
from ..arrays import Array
from ..prepare.framing import left_out_by
from ..prepare.outlining import outlined
from ..prepare.photos import Series, resampled, shrink
from ..prepare.view import WHOLE, View
from ..subject import Subject, Turn
from .spin import count_folds
from .turning import turned_layers

_MOST_SIDE = 256  # pixels that the photo is outlined and turned at, if the part fills it
_LARGEST_SIDE = 768  # and if the mask says that it is small
_VIEWS = 48  # in a full turn
_FEWEST_VIEWS = 16  # in a period
_OFF_CENTRE = 0.2  # of the part's size: nearer the photo's centre than this, it turns about that


def template_of(series: Series, mask: ImageLike | None, color: str | None) -> Subject:
    """The part's own photos, whole and finely. `mask` is nonzero over the part."""
    if not np.isnan(series.poses[:, 1]).all():
        raise ValueError(f"a flat part has one angle, but {series.label!r} has tilts")
    shape = readable(series.images[0], bgr=False).shape
    outside = None if mask is None else left_out_by(mask, shape[1] / shape[0])
    if outside is not None and outside.all():
        raise ValueError("mask is empty; with flat=True it must be nonzero (True) over the part")
    share = 1 if outside is None else np.sqrt(1 - outside.mean())
    side = int(np.clip(min(_MOST_SIDE / min(2 * share, 1), _LARGEST_SIDE), 32, max(*shape[:2], 32)))
    used = np.ones((side, side), bool)
    shrunk = shrink(series, WHOLE, used, color)
    if outside is not None:
        inside = 1 - resampled(outside, side, WHOLE)
        shrunk = replace(shrunk, opacity=np.broadcast_to(inside, shrunk.pixels.shape[:3]))
    subject = outlined(series, shrunk, View(side, 1, WHOLE, (1, 1), used, used, used), None)

    first = subject.layers[0]
    folds, pivot = count_folds(first[..., :-1], first[..., -1], subject.aspect)
    if folds == 1 and np.hypot(*np.subtract(pivot, 0.5)) < _OFF_CENTRE * np.sqrt(
        first[..., -1].mean()
    ):
        pivot = 0.5, 0.5
    return replace(subject, turn=Turn(1, pivot, folds), period=series.period or 360 / folds)


def spun(series: Series, template: Subject) -> Series:
    """Photos of the part over one period, each with its outline as alpha."""
    assert template.period is not None
    count = max(round(_VIEWS * template.period / 360), _FEWEST_VIEWS)
    angles, photos = np.arange(count) * template.period / count, len(template.layers)
    images: list[ImageLike] = [np.empty(0)] * count
    size = round(template.size[0]), round(template.size[1])
    for photo in range(min(photos, count)):
        views = turned_layers(template, photo, angles[photo::photos] - template.poses[photo, 0])
        images[photo::photos] = [Reduced(_with_alpha(view), size) for view in views]
    poses = np.c_[angles, np.full(count, np.nan)]
    names = [series.names[0]] * count
    return Series(series.label, images, names, poses, None, template.period)


def as_flat(subject: Subject, template: Subject, view: View) -> Subject:
    """The subject that was made of a template's turned photos."""
    assert template.turn is not None
    corner = np.array(view.region[:2])
    x, y = ((template.turn.pivot - corner) / (view.region[2:] - corner)).tolist()
    turn = replace(template.turn, pivot=(x, y))
    return replace(subject, turn=turn, template=template, count=template.count)


def _with_alpha(layers: Array) -> Array:
    return layers if layers.shape[2] == 4 else layers[..., [0, 0, 0, 1]]
