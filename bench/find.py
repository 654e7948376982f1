"""Finding objects in whole frames, beside OpenCV: solids in scenes, and a flat part."""

import math
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import cv2
import numpy as np

import eigenpose
from eigenpose.evaluation import WRONG_DEGREES
from eigenpose.synthetic import Placed, Solid, backdrop, paste, scene
from eigenpose.synthetic.spoil import quantize

from .data import Pixels
from .matchers import Linemod, Pose, Pyramid
from .settings import sized
from .tables import publish
from .workloads import rendered

type Scene = tuple[Pixels, list[Placed]]

_SCENES: dict[str, dict[str, Any]] = {
    "plain": {"kind": "plain"},
    "belt": {},
    "clutter": {"kind": "clutter"},
    "shadow's edge": {"shadow": 0.5},
    "tenth hidden": {"hidden": 0.1},
    "lamps moved by 30°": {"lamps": 30},
    "lamps moved by 60°": {"lamps": 60},
}
_SCALES = np.geomspace(0.7, 1.4, 9).tolist()
_NEAR = 0.1  # of the photos' side: further from its place, an object is not found


class Tally:
    """How a finder does on some scenes. Errors and the time are medians."""

    def __init__(
        self, find: Callable[[Pixels, int], Sequence[Any]], scenes: list[Scene], side: int
    ) -> None:
        find(scenes[0][0], 1)  # the first call pays for lazy set-up
        seconds, errors, false = [], [], 0
        for frame, truth in scenes:
            start = time.perf_counter()
            answers = find(frame, len(truth))
            seconds.append(time.perf_counter() - start)
            missing = list(truth)
            for answer in answers:
                hits = [p for p in missing if _is(answer, p, _NEAR * side * p.scale)]
                if hits:
                    errors.append(_offsets(answer, hits[0]))
                    missing.remove(hits[0])
                false += not hits
        self.found = 100 * len(errors) / sum(len(truth) for _, truth in scenes)
        self.false, self.ms = false / len(scenes), 1e3 * np.median(seconds)
        self.degrees, self.pixels = np.median(errors, axis=0) if errors else (math.nan, math.nan)


def main() -> None:
    _solids()
    _flat_part()


def _offsets(answer: Any, truth: Placed) -> tuple[float, float]:
    degrees = abs((answer.angle - truth.angle + 180) % 360 - 180)
    return degrees, math.hypot(answer.x - truth.x, answer.y - truth.y)


def _is(answer: Any, truth: Placed, reach: float) -> bool:
    degrees, pixels = _offsets(answer, truth)
    return answer.label == truth.label and degrees <= WRONG_DEGREES and pixels <= reach


def _ours(model: eigenpose.Model, **options: Any) -> Callable[[Pixels, int], Sequence[Any]]:
    return lambda frame, _: [r for r in model.find(frame, **options) if r.status == "ok"]


def _solids() -> None:
    work = rendered(36)
    solids = {label: Solid(seed) for seed, label in enumerate(work.train.names)}
    view = cache(lambda label, angle: solids[label].render(angle, alpha=True))

    def draw(pose: Pose) -> Pixels:
        side = 4 * round(32 * pose.scale)
        return cv2.resize(view(pose.label, pose.angle), (side, side), interpolation=cv2.INTER_AREA)

    def near(pose: Pose, level: int) -> list[Pose]:
        place = _SCALES.index(pose.scale)
        angles = [(pose.angle + by) % 360 for by in (-10, 0, 10)]
        return [
            Pose(pose.label, a, s) for a in angles for s in _SCALES[max(place - 1, 0) : place + 2]
        ]

    def poses(step: int, scales: list[float]) -> list[Pose]:
        return [Pose(label, a, s) for label in solids for a in range(0, 360, step) for s in scales]

    rivals = Pyramid(draw, poses(20, _SCALES[::2]), near, 2), Linemod(draw, poses(10, _SCALES))
    rows, beside, tallies = [], [], []
    for title, options in _SCENES.items():
        rngs = map(np.random.default_rng, range(sized(40, 1)))
        scenes = [scene(solids, rng, **options) for rng in rngs]
        ours = Tally(_ours(work.model), scenes, 128)
        rows.append([title, ours.found, ours.false, ours.degrees, ours.pixels, ours.ms])
        finders = _ours(work.model), *(partial(rival.find, apart=40) for rival in rivals)
        tallies.append([Tally(find, scenes[:8], 128) for find in finders])
        beside.append([title, *(tally.found for tally in tallies[-1])])
    publish("find", ["", "found %", "false ok a frame", "degrees", "pixels", "ms"], rows)
    beside.append(["ms a frame", *np.median([[t.ms for t in row] for row in tallies], axis=0)])
    publish("find-peers", ["found %", "eigenpose", *(rival.name for rival in rivals)], beside)


def _flat_part() -> None:
    side, top = sized(400, 100), sized(4, 2)
    shape = sized(3040, 480), sized(4000, 640)  # linemod needs multiples of 80
    part, rng = Solid(0).render(0, side, tilt=90, alpha=True), np.random.default_rng(0)
    belt, scenes = backdrop("belt", shape, rng), []
    for _ in range(sized(8, 2)):
        y, x = rng.uniform(side, np.subtract(shape, side)).tolist()
        angle, frame = rng.uniform(0, 360), belt.copy()
        left, above = int(x) - side, int(y) - side
        near = frame[above : above + 2 * side, left : left + 2 * side]
        paste(near, part, Placed("part", 0, x - left, y - above, 1, angle))
        frame += 3 * rng.standard_normal(frame.shape, np.float32)
        scenes.append((quantize(frame[..., 0]), [Placed("part", angle, x, y, 1, 0)]))

    def draw(pose: Pose) -> Pixels:
        turn = cv2.getRotationMatrix2D(((side - 1) / 2,) * 2, pose.angle, 1)
        return cv2.warpAffine(part, turn, (side, side))

    def around(pose: Pose, level: int) -> list[Pose]:
        return [pose._replace(angle=pose.angle + by * 2.0 ** (level - 1)) for by in (-1, 0, 1)]

    pyramid = Pyramid(draw, [Pose("part", a, 1) for a in range(0, 360, 8)], around, top)
    linemod = Linemod(draw, [Pose("part", a, 1) for a in range(0, 360, sized(1, 8))])
    for frame, _ in scenes:  # so that no template is made while it is timed
        pyramid.find(frame, 1, side)
    model = eigenpose.train([part[..., 0]], [0], ["part"], flat=True, mask=part[..., 1] > 127)
    finders = {"eigenpose": _ours(model, scale=1)}
    finders |= {rival.name: partial(rival.find, apart=side) for rival in (pyramid, linemod)}
    tallies = {name: Tally(find, scenes, side) for name, find in finders.items()}
    rows = [[name, t.found, t.degrees, t.pixels, t.ms] for name, t in tallies.items()]
    publish("flat", ["", "found %", "degrees", "pixels", "ms"], rows)
