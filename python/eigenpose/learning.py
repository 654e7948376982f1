"""`train`: the caller's arguments, checked, and the model that training makes of them."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from .data.images import ImageLike
from .model import Model
from .schema.records import Label
from .schema.sections import to_bytes
from .training.options import FALSE_REJECT, AugmentLike, checked_options
from .training.pipeline import learn
from .training.prepare.photos import Periods, group


def train(
    images: Iterable[ImageLike],
    angles: ArrayLike,
    labels: Iterable[Label] | None = None,
    *,
    flat: bool = False,
    origin: tuple[float, float] | None = None,
    backdrop: ImageLike | None = None,
    groups: Iterable[Hashable] | None = None,
    method: str = "pi",
    components: int | None = None,
    resolution: int = 16,
    epsilon: float = 0.01,
    augment: AugmentLike = None,
    false_reject: float = FALSE_REJECT,
    period: Periods = None,
    mask: ImageLike | None = None,
    color: str | None = None,
    occlusion: bool = False,
    progress: bool = False,
) -> Model:
    """Learn objects from photos at known poses. Doubts about the photos come as TrainingWarning.

    Args:
        images: Arrays, Pillow images or file paths, in any order.
        angles: Degrees, or (angle, tilt) pairs, with any spacing and any number of photos a pose.
        labels: Strings or integers. Left out, all photos show one object, called "object".
        flat: The parts turn in the image plane, and one photo of each is enough.
        origin: The (x, y) in the photos that results locate. Their centre by default.
        backdrop: A photo of the empty scene, for outlines that are hard to find.
        groups: The specimen in each photo, so that the stated error is for unseen specimens.
        method: "pi", "ci", "cc" or "pe" for a covariance manifold, or "circle".
        components: Eigenimages in the shared basis; by default 64, 96 for eight objects or more
            with one angle, and 30 for "circle".
        resolution: Cells along each side of the vectorized image.
        epsilon: The residual, summed over the views, that a circle map must meet.
        augment: An `Augment`, a list of `Degradation`, "paper" or "none".
        false_reject: The share of known frames that may come out unknown. 0 forces a choice.
        period: 360 / k for k-fold symmetry, for all objects or by label. Found if left out.
        mask: An image that is zero over what to leave out: a fixture, or around a flat part.
        color: "rgb" or "bgr": search in colour, with arrays in this order.
        occlusion: Also answer frames in which the object is partly hidden.
        progress: Show a progress bar on standard error.
    """
    options = checked_options(
        method=method,
        components=components,
        resolution=resolution,
        epsilon=epsilon,
        augment=augment,
        false_reject=false_reject,
        color=color,
        occlusion=occlusion,
        flat=flat,
        origin=origin,
    )
    objects = group(images, angles, labels, groups, period)
    if components is None:
        options = options.for_objects(sum(bool(np.isnan(own.poses[0, 1])) for own in objects))
    shape = "training {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0001, disable=not progress, leave=False, bar_format=shape) as bar:
        model = Model(to_bytes(learn(objects, options, mask, backdrop, bar.update)))
    model.summary().warn(model.labels)
    return model
