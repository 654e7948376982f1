"""Allowing for the bands that mains light leaves, where an object can spare what they hide."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, covariances, second_moments, thinned, whitening
from ..degradations import Augment, Degradation
from ..interpolate.gaussians import constrain
from ..interpolate.stretches import Stretch
from .study import Study

_BANDS = np.arange(1.5, 5.6, 0.5)  # how many cross the frame
_WEIGHT = 0.35  # of their change, as a standard deviation: few frames have them
_DENSE = 13.0  # degrees between views: sparser ones need all their shading to tell the angle
_FAR = 25.0  # degrees in a full turn
_DISTINCT = 60.0  # the squared distance between far views that keeps them from being rivals
_STATIONS = 36


def with_flicker(study: Study) -> Study:
    """Bands resemble the faint shading that tells a plain object's sides apart, so it gets none."""
    variation, workshop, subject = study.variation, study.workshop, study.subject
    if not (isinstance(variation, Augment) and variation.flicker) or workshop.eigenspace.circle:
        return study
    uneven = any(each.scattered or each.poses.spacing > _DENSE for each in study.stretches)
    if uneven or not subject.plain:  # on a textured backdrop it nearly doubles every error
        return study
    _, top, _, bottom = workshop.eigenspace.region
    draws = [
        Degradation(flicker=variation.flicker, flicker_bands=count, flicker_phase=phase)
        for count in _BANDS * (bottom - top)
        for phase in (0, 0.25)
    ]
    points = workshop.points(subject, subject.layers, [Degradation(), *draws])
    bands = _WEIGHT * (points[:, 1:] - points[:, :1])
    scored = workshop.scored(bands)
    if min(_nearest_far_view(each, study.copies, scored) for each in study.stretches) < _DISTINCT:
        return study
    return replace(study, bands=bands)


def _nearest_far_view(stretch: Stretch, copies: Array, bands: Array) -> float:
    """The least squared Mahalanobis distance from a view to another that is far round the turn."""
    poses, views = stretch.poses, stretch.station_means(copies[stretch.poses.photos])
    some, means = thinned(np.arange(len(views)), _STATIONS), views.mean(1)
    banding = second_moments(stretch.station_means(bands[poses.photos])[some])
    factors = whitening(constrain(covariances(views[some]) + banding, "pi"))
    squares = np.sum(((means - means[some, None]) @ factors.swapaxes(1, 2)) ** 2, axis=2)
    far = poses.apart(poses.stations[some], poses.stations) > _FAR * poses.period / 360
    return float(squares[far].min(initial=np.inf))
