"""Lining scattered photos up with one another.

Photos that are each a little off centre average to a blur, and the copies then stray twice as far
as a frame does. Each photo is moved onto the curve through all of them, but no further than the
copies will move it again, so nothing that the photos show is forgotten.
"""

import numpy as np

from ..arrays import Array, sampled
from ..augment.copies import backdrops
from ..augment.workshop import Workshop
from ..degradations import Augment, Degradation
from ..interpolate.stretches import Stretch
from ..subject import Subject

_ROUNDS = 3
_PROBE = 0.3  # of the augmentation's range, for derivatives
_DAMPING = 1e-3


def aligned(
    subject: Subject, workshop: Workshop, stretches: list[Stretch], augment: Augment
) -> Array:
    """Gauss-Newton steps on shift, roll and scale. Light is fitted too, but left as it is."""
    ranges = np.array([augment.shift, augment.shift, augment.roll, augment.scale, 0.2, 0.2])
    steps = np.concatenate([np.zeros((1, 6)), np.diag(_PROBE * ranges), -np.diag(_PROBE * ranges)])
    draws = [
        Degradation(dx, dy, roll, 1 + zoom, ramp_x=ramp_x, ramp_y=ramp_y)
        for dx, dy, roll, zoom, ramp_x, ramp_y in steps.tolist()
    ]
    photos, aspect = subject.layers, subject.aspect
    moves, moved = np.zeros((len(photos), 4)), photos
    fills = backdrops(photos)
    for _ in range(_ROUNDS):
        points = workshop.points(subject, moved, draws)
        slopes = (points[:, 1:7] - points[:, 7:]) / (2 * _PROBE)
        offsets = -points[:, 0]
        for stretch in stretches:
            poses = stretch.poses
            estimates = stretch.at(poses.stations, points[poses.photos, 0])
            offsets[poses.photos] += estimates[poses.station_of]
        normal = slopes @ slopes.swapaxes(1, 2) + _DAMPING * np.eye(6)
        moves += np.linalg.solve(normal, slopes @ offsets[..., None])[:, :4, 0]
        moves = np.clip(moves - moves.mean(0), -1, 1)
        each = zip(photos, moves * ranges[:4], fills, strict=True)
        moved = np.stack([_warped(*own, aspect) for own in each])
    return moved


def _warped(photo: Array, move: Array, fill: Array, aspect: float) -> Array:
    dx, dy, roll, zoom = move.tolist()
    side = len(photo)
    framed = np.broadcast_to(fill, (side + 2, side + 2, len(fill))).copy()
    framed[1:-1, 1:-1] = photo
    places = np.array(Degradation(dx, dy, roll, 1 + zoom).sources(side, aspect), np.float32)
    return np.asarray(sampled(framed[None], places[:, None] + 1)[0])
