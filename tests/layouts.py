"""One picture laid out in memory in many ways. Tests send these functions to other processes."""

import numpy as np

from eigenpose import _core


def _inside(image, shape, where):
    """A view whose surroundings would spoil any sum that strayed into them."""
    around = np.full(shape, np.nan if image.dtype.kind == "f" else 255, image.dtype)
    around[where] = image
    return around[where]


def _cropped(image):
    height, width, *channels = image.shape
    return _inside(image, (height + 3, width + 7, *channels), np.s_[1:-2, 3:-4])


def _stepped(image):
    height, width, *channels = image.shape
    return _inside(image, (2 * height, 3 * width, *channels), np.s_[::2, 1::3])


def _interleaved(image):
    """Every second sample, like the Y of a YUYV buffer."""
    return _inside(image, (*image.shape, 2), np.s_[..., 0])


def _planar(image):
    return np.moveaxis(np.moveaxis(image, -1, 0).copy(), 0, -1)


def _unaligned(image):
    """It is read-only too."""
    return np.frombuffer(b"\0" + image.tobytes(), image.dtype, offset=1).reshape(image.shape)


LAYOUTS = {
    "contiguous": np.ascontiguousarray,
    "cropped": _cropped,
    "stepped": _stepped,
    "interleaved": _interleaved,
    "planar": _planar,
    "fortran": np.asfortranarray,
    "bottom up": lambda image: image[::-1].copy()[::-1],
    "mirrored": lambda image: image[:, ::-1].copy()[:, ::-1],
    "last axis reversed": lambda image: image[..., ::-1].copy()[..., ::-1],
    "unaligned": _unaligned,
}


def resample(image, layout, *options):
    return _core.resample(LAYOUTS[layout](image), *options)


def query(model, images, layouts):
    """Each image's point in the eigenspace, and the answers."""
    views = [LAYOUTS[layout](image) for image, layout in zip(images, layouts, strict=True)]
    return np.array([model.project(view) for view in views]), model.predict_batch(views)
