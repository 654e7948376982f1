"""Time and naming against the number of objects.

Training a thousand takes minutes. A flip of the frame only changes the signs of a point in a
mirrored basis, so each of 250 trained objects gives four, and those are close look-alikes.
"""

from dataclasses import replace

import numpy as np

import eigenpose
from eigenpose.schema.records import SKETCHED, ObjectModel

from . import data
from .data import Photos
from .settings import sized
from .tables import publish
from .timing import each, race
from .workloads import Score, forced, mixed, rebuilt

_SIDE = 64  # pixels of the photos, which training shrinks to that anyway
_FLIPS = (1, 1), (-1, 1), (1, -1), (-1, -1)  # the steps across and down
_FRAMES = 1000


def main() -> None:
    solids = sized(250, 8)
    train = data.rendered(solids, tests=1, size=_SIDE).train
    trained = eigenpose.train(*train)
    space = trained._contents.eigenspace
    if not space.mirrored or space.region != (0, 0, 1, 1):
        raise ValueError("flipping objects needs mirrored eigenimages of the whole frame")
    objects = [_flipped(own, *flip) for flip in _FLIPS for own in trained._contents.objects]

    rows, jobs = [], []
    for count in (sized(20, 2), solids, len(objects)):
        model = rebuilt(trained, objects[:count])
        frames = mixed(_frames(min(count, solids), max(count // solids, 1)))
        jobs.append(each(model.predict, frames.images))
        times = race({"this": jobs[-1], "first": jobs[0]}, len(frames.labels))
        usual, chosen = Score.of(model, frames), Score.of(forced(model), frames)
        ratio, slips = times["this"] / times["first"], int(np.sum(usual.accepted & ~usual.right))
        rows.append([count, times["this"], ratio, usual.ok, 100 - chosen.named, slips])
    publish("growth", ["objects", "µs", "ratio", "ok %", "misnamed %", "of those, ok"], rows)


def _frames(solids: int, flips: int) -> Photos:
    test = data.rendered(solids, 1, sized(_FRAMES // solids, 4), size=128).test
    chosen = [_FLIPS[row % flips] for row in range(len(test.labels))]
    images = [image[::y, ::x] for image, (x, y) in zip(test.images, chosen, strict=True)]
    labels = [f"{label} {flip}" for label, flip in zip(test.labels, chosen, strict=True)]
    return Photos(np.array(images), test.angles, labels)


def _flipped(own: ObjectModel, across: int, down: int) -> ObjectModel:
    tables, drawing = own.manifold, own.drawing
    assert drawing is not None
    component = np.arange(tables.means.shape[1])
    signs = across ** (component % 2) * down ** (component // 2 % 2)
    scored = signs[: tables.gains.shape[1]]
    pairs = np.outer(scored, scored)
    moves = np.array([across, down, across * down, 1])  # x, y, roll and scale
    manifold = replace(
        tables,
        means=tables.means * signs,
        estimators=tables.estimators * signs,
        sketches=tables.sketches * pairs[:SKETCHED, :SKETCHED],
        roots=tables.roots * pairs[np.tril_indices(len(scored))].astype(np.int16),
        placements=tables.placements * np.outer(moves, [*scored, 1]),
    )
    x, y = (np.subtract(drawing.centre, _SIDE / 2) * (across, down) + _SIDE / 2).tolist()
    drawing = replace(drawing, views=drawing.views[..., ::down, ::across], centre=(x, y))
    return replace(own, label=f"{own.label} {across, down}", manifold=manifold, drawing=drawing)
