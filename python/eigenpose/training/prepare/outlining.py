"""From an object's shrunken photos to a subject, with its outline in each."""

import numpy as np

from ..arrays import Array
from ..subject import Subject
from .photos import Series, Shrunk
from .silhouettes import find_silhouettes
from .view import View


def outlined(series: Series, shrunk: Shrunk, view: View, backdrop: Array | None) -> Subject:
    photos = shrunk.pixels
    if backdrop is not None and backdrop.shape[2] != photos.shape[3]:
        backdrop = backdrop.mean(2, keepdims=True).repeat(photos.shape[3], 2)
    found = find_silhouettes(photos, view.used_in_region, backdrop, shrunk.opacity)
    (left, top, right, bottom), (width, height) = view.region, np.median(shrunk.sizes, axis=0)
    return Subject(
        label=series.label,
        names=np.array(series.names),
        poses=series.poses,
        groups=series.groups,
        layers=np.concatenate([photos, found.cover[..., None]], axis=3, dtype=np.float32),
        scene=found.scene,
        plain=found.plain,
        drifts=found.drifts,
        size=(float(width), float(height)),
        aspect=float(width * (right - left) / (height * (bottom - top))),
        count=len(photos),
        period=series.period,
    )
