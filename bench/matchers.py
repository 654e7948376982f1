"""What people use instead of `find`: OpenCV's matchTemplate on a pyramid, and its linemod.

Both get each template's true outline, and are told how many objects a frame holds.
"""

import math
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from eigenpose.synthetic import Placed

from .data import Pixels

cv2.setNumThreads(1)

_LEADS = 16  # at one place, that go down the pyramid
_LINEMOD_SIMILARITY = 80  # percent; 70 finds little more, in ten times the time


class Pose(NamedTuple):
    label: str
    angle: float
    scale: float


type Draw = Callable[[Pose], Pixels]  # grey times opacity, and opacity, centred on the object
type Scored = tuple[float, Pose, float, float]  # the score, and x and y


class Pyramid:
    """Correlates every pose at the top level, then follows the best down, inside their outlines."""

    name = "`matchTemplate`"

    def __init__(
        self, draw: Draw, poses: list[Pose], near: Callable[[Pose, int], list[Pose]], top: int
    ) -> None:
        """`near` gives the poses to try at a level, around that of the level above."""
        self._draw, self._poses, self._near, self._top = draw, poses, near, top
        self._template = cache(self._shrunken)

    def find(self, frame: Pixels, count: int, apart: float) -> list[Placed]:
        levels = [frame]
        for _ in range(self._top):
            levels.append(_shrunk(levels[-1], 2))
        leads = [self._peak(levels[-1], pose, self._top, 0, 0, False) for pose in self._poses]
        leads = _spread(leads, 2 * count, apart, _LEADS)
        for level in reversed(range(self._top)):
            leads = [self._refined(levels[level], level, lead) for lead in leads]
            leads = _spread(leads, count, apart, 1)
        return _placed(leads)

    def _shrunken(self, pose: Pose, level: int) -> tuple[Pixels, Pixels]:
        """The backdrop is unknown, so the object's own mean stands in for it."""
        ink, opacity = cv2.split(_shrunk(self._draw(pose), 2**level))
        filled = ink + (255 - opacity) * (ink.sum() / opacity.sum())
        return filled.clip(0, 255).astype(np.uint8), (opacity > 200).astype(np.uint8)

    def _refined(self, image: Pixels, level: int, lead: Scored) -> Scored:
        tried = [(-1.0, *lead[1:])]
        for pose in self._near(lead[1], level):
            side = len(self._template(pose, level)[0])
            left, top = (max(round(at / 2**level - side / 2) - 3, 0) for at in lead[2:])
            window = image[top : top + side + 6, left : left + side + 6]
            if min(window.shape) >= side:
                tried.append(self._peak(window, pose, level, left, top, True))
        return max(tried)

    def _peak(
        self, image: Pixels, pose: Pose, level: int, left: int, top: int, masked: bool
    ) -> Scored:
        template, mask = self._template(pose, level)
        scores = cv2.matchTemplate(
            image, template, cv2.TM_CCOEFF_NORMED, mask=mask if masked else None
        )
        if masked:  # a window with no contrast divides by zero
            scores[~np.isfinite(scores)] = 0
        _, score, _, corner = cv2.minMaxLoc(scores)
        x, y = (np.add(corner, (left, top)) + len(template) / 2) * 2**level - 0.5
        return score, pose, x, y


class Linemod:
    """LINE-2D: quantised gradient directions, spread and looked up."""

    name = "`linemod`"

    def __init__(self, draw: Draw, poses: list[Pose]) -> None:
        self._detector, self._known = cv2.linemod.getDefaultLINE(), {}
        for pose in poses:
            ink, opacity = cv2.split(draw(pose))
            mask = cv2.dilate((opacity > 127).astype(np.uint8) * 255, None)
            number, box = self._detector.addTemplate([cv2.merge([ink] * 3)], "all", mask)
            self._known[number] = pose, (len(ink) - 1) / 2 - np.array(box[:2])

    def find(self, frame: Pixels, count: int, apart: float) -> list[Placed]:
        matches, _ = self._detector.match([cv2.merge([frame] * 3)], _LINEMOD_SIMILARITY)

        def scored(match: cv2.linemod.Match) -> Scored:
            pose, (right, down) = self._known[match.template_id]
            return match.similarity, pose, match.x + right, match.y + down

        return _placed(_spread(map(scored, matches), count, apart, 1))


def _shrunk(image: Pixels, factor: int) -> Pixels:
    size = round(image.shape[1] / factor), round(image.shape[0] / factor)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def _spread(leads: Iterable[Scored], places: int, apart: float, each: int) -> list[Scored]:
    """The best `each` leads at each of the best places."""
    groups: list[list[Scored]] = []
    for lead in sorted(leads, reverse=True):
        group = next((g for g in groups if math.dist(g[0][2:], lead[2:]) < apart), None)
        if group is not None:
            group.append(lead)
        elif len(groups) < places:
            groups.append([lead])
        elif each == 1:
            break
    return [lead for group in groups for lead in group[:each]]


def _placed(leads: list[Scored]) -> list[Placed]:
    return [Placed(pose.label, pose.angle, x, y, pose.scale, 0) for _, pose, x, y in leads]
