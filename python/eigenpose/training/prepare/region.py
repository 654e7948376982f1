"""Finding a small object in a big frame, from what changes between its photos."""

import numpy as np
from scipy import ndimage

from ...schema.records import Region
from ..arrays import Array, thinned
from .view import WHOLE

_MARGIN = 0.12  # of the object's size, on each side: room for it to shift
_WORTHWHILE = 0.75  # cropping to more than this share of the frame's area gains nothing
_SMALLEST = 1 / 8  # share of each side
# Of a side. Photos of the first size have been cropped already, but a backdrop with features
# still drowns an object that needs less than this share of the area.
_FEWEST_PIXELS, _FEWEST_IF_DROWNED, _DROWNED = 128, 64, 0.4
_FEATURES = 0.08  # of a photo's range: the deviation of such a backdrop


def changing_box(photos: Array, used: Array) -> Region | None:
    """The box around the pixels that differ between one object's photos, if any do.

    `photos` is (photo, row, column, channel) over the whole frame, and `used` is (row, column).
    """
    some = thinned(photos, 72) * used[..., None]
    # Fitting gain and offset to the median photo, and dropping what is smooth, discounts light.
    typical = np.median(some, axis=0)
    design = np.stack([typical, np.broadcast_to(used[..., None], typical.shape)], -1).reshape(-1, 2)
    flat = some.reshape(len(some), -1)
    change = (flat - (design @ np.linalg.lstsq(design, flat.T, rcond=None)[0]).T).reshape(
        some.shape
    )
    detail = change - ndimage.uniform_filter(change, (1, 5, 5, 1), mode="nearest")
    energy = np.sqrt(np.mean(detail**2, axis=(0, 3))) * used
    noise, peak = np.quantile(energy[used], 0.2), energy.max()
    if peak < max(3 * noise, 1e-3):
        return None
    rows, columns = np.nonzero(energy > max(0.15 * peak, 2.5 * noise))
    side = len(used)
    left, top, right, bottom = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
    return float(left / side), float(top / side), float(right / side), float(bottom / side)


def _has_features(photo: Array, used: Array, box: Region) -> bool:
    left, top, right, bottom = np.rint(np.multiply(box, len(used))).astype(int)
    behind = used.copy()
    behind[top:bottom, left:right] = False
    return bool(behind.any() and photo[behind].std(0).max() > _FEATURES)


def choose_region(objects: list[Array], used: Array, width: float, height: float) -> Region:
    """One that holds all that changes with a margin, and is as near square as the frame allows."""
    boxes = [box for photos in objects if (box := changing_box(photos, used))]
    if len(boxes) < len(objects):
        return WHOLE
    corners = np.array(boxes)
    low, high = corners[:, :2].min(0), corners[:, 2:].max(0)
    frame = np.array([width, height])
    side = ((high - low) * frame).max() * (1 + 2 * _MARGIN)
    drowned = side**2 < _DROWNED * frame.prod() and all(
        _has_features(photos[0], used, (*low, *high)) for photos in objects
    )
    side = max(side, _FEWEST_IF_DROWNED if drowned else _FEWEST_PIXELS)
    size = np.clip(side / frame, _SMALLEST, 1)
    if size.prod() > _WORTHWHILE:
        return WHOLE
    start = np.clip((low + high - size) / 2, 0, 1 - size)
    # As the file will hold them.
    left, top, right, bottom = np.float32(1) * np.minimum([*start, *(start + size)], 1).astype("f")
    return float(left), float(top), float(right), float(bottom)


def holds(region: Region, box: Region | None) -> bool:
    return box is None or (
        region[0] <= box[0] and region[1] <= box[1] and box[2] <= region[2] and box[3] <= region[3]
    )
