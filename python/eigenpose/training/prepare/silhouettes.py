"""The outline of the object in each photo, found from what lies behind it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ..arrays import Array, thinned
from . import backdrops
from .backdrops import Backdrop
from .morphology import (
    blurred,
    border,
    closed,
    filled_in,
    grown,
    hull,
    main_pieces,
    pieces,
    shrunk,
    spanned,
)

_SAMPLE = 48  # photos that are enough to learn the backdrop from, and to work on at once
_FEW = 12  # photos that are enough to tell what kind of backdrop it is
_EVEN = 0.008  # of a photo's range: a backdrop with fainter features than this is plain
_VISIBLE = 0.045  # of a photo's range: anything fainter is a glow, a reflection or a soft shadow
_POINTER = 0.05  # the most of the photo that one covers
_POINTER_SWEEP = 0.19  # and of what it sweeps; a flat solid that turns covers a quarter of that


@dataclass(frozen=True)
class Silhouettes:
    cover: Array  # (photo, row, column) float32: the share of each pixel that the object covers
    # (row, column, channel): the backdrop alone at the photos' typical exposure, filled in
    # smoothly where it never shows. None if the object fills the frame; `cover` is then all ones.
    scene: Array | None
    plain: bool  # the backdrop is one even shade, or there is none
    drifts: bool = False  # it is not the same in every photo


def find_silhouettes(
    photos: Array, used: Array, backdrop: Array | None = None, opacity: Array | None = None
) -> Silhouettes:
    """Outline one object in its square photos (photo, row, column, channel).

    `used` (row, column) is False under the user's mask, where an outlined object has no cover.
    `backdrop` is a photo of the empty scene at any exposure, and `opacity` (photo, row, column) is
    the photos' alpha.
    """
    planes = photos.transpose(0, 3, 1, 2)
    some = _unmasked(thinned(planes, _SAMPLE), used)
    if opacity is not None and opacity.min() < 0.5:
        return _with_scene((opacity * used).astype(np.float32), some, used)
    rim, few = _rim(used), thinned(some, _FEW)
    model = _choose_backdrop(some, rim, used) if backdrop is None else _given(backdrop, some, rim)
    if model is None and not backdrops.stands_out(few):
        return _frame_filling(photos)
    cover = np.empty(photos.shape[:3], np.float32)
    for start in range(0, len(photos), _SAMPLE):
        batch = _unmasked(planes[start : start + _SAMPLE], used)
        behind = model.behind(batch) if model else backdrops.drifting(batch)
        hidden = model.hidden if model else np.zeros_like(used)
        cover[start : start + _SAMPLE] = _outline(batch - behind, hidden, rim, used)
    found = _with_scene(cover, some, used)
    if backdrop is None and _has_no_backdrop(found, some[..., rim], fixed=model is not None):
        return _frame_filling(photos)
    return replace(found, drifts=model is None)


def _has_no_backdrop(found: Silhouettes, rims: Array, *, fixed: bool) -> bool:
    """Whether what surrounds the cover belongs to the object after all."""
    cover = thinned(found.cover, _SAMPLE)
    # A template cropped so tightly that the part is most of its rim comes out inside out.
    if len(cover) == 1:
        mask, middle = cover[0] > 0.5, cover.shape[1] // 2
        corners = mask[:: len(mask) - 1, :: len(mask) - 1].sum()
        return bool(
            corners > 2 or (mask[border(len(mask), 1)].any() and not hull(mask)[middle, middle])
        )
    # Crops of many specimens have only corners to spare, and no two alike.
    if cover.mean() > 0.4 and np.median(rims, 2).std(0).max() > 0.12:
        return True
    # But for its hub, a pointer is thin and covers little of what it sweeps. It has marks behind.
    moving = cover - cover.min(0)
    thin = moving.mean() < min(_POINTER, _POINTER_SWEEP * moving.max(0).mean())
    return bool(fixed and not found.plain and thin and cover.mean() < 5 * _POINTER)


def _frame_filling(photos: Array) -> Silhouettes:
    return Silhouettes(np.ones(photos.shape[:3], np.float32), None, True)


def _unmasked(planes: Array, used: Array) -> Array:
    """A contiguous copy, in which each masked pixel is the nearest one that is used."""
    if not used.all():
        rows, columns = ndimage.distance_transform_edt(~used, None, False, True)
        planes = planes[..., rows, columns]
    return np.ascontiguousarray(planes)


def _rim(used: Array) -> Array:
    """The outermost pixels that are used."""
    width = max(2, len(used) // 32)
    rim = used & border(len(used), width)
    return rim if rim.sum() >= 2 * len(used) * width else used & grown(~used, width + 1) | rim


def _given(empty: Array, photos: Array, rim: Array) -> Backdrop:
    scene = empty if empty.shape[2] == photos.shape[1] else empty.mean(2, keepdims=True)
    scene = np.broadcast_to(scene.transpose(2, 0, 1), photos.shape[1:])
    return backdrops.pictured(scene.astype(np.float32), rim)


def _choose_backdrop(photos: Array, rim: Array, used: Array) -> Backdrop | None:
    """The simplest backdrop that explains most of the rim, if one does."""

    def miss(difference: Array) -> float:
        """What most of the rim stays under, in nearly every photo."""
        return float(np.quantile(np.quantile(np.abs(difference).max(1), 0.55, axis=1), 0.85))

    even, few = backdrops.even(photos, rim), thinned(photos, _FEW)
    rest = few - even.behind(few)
    lasting = np.sort(rest, 0)[None, len(rest) // 2]
    grain = miss((rest[..., 1:, 1:] - rest[..., :-1, :-1])[..., rim[1:, 1:] & rim[:-1, :-1]])
    textured = miss(lasting[..., rim]) > max(_EVEN, 0.7 * miss((rest - lasting)[..., rim]))
    front = (np.abs(lasting[0]).max(0) > 2 * _VISIBLE) & used
    shows = rim if textured else rim | used & border(len(used), len(used) // 5)
    if len(photos) > 2 and (textured or backdrops.furnished(few, front, shows, rim)):
        model = backdrops.fixed(photos, shows, rim)
        if model and miss((few - model.behind(few))[..., rim]) < 1.2 * grain + _EVEN / 2:
            return model
    return even if miss(rest[..., rim]) < _EVEN + 1.2 * grain else None


def _outline(difference: Array, hidden: Array, rim: Array, used: Array) -> Array:
    """The cover, from each photo less its backdrop."""
    unit = max(1, len(used) // 64)  # pixels
    contrast = np.abs(difference).max(1) * used
    noise = np.median(contrast[:, rim], axis=1)[:, None, None]
    differs = contrast > np.maximum(5.5 * noise, _VISIBLE)
    # A pixel at the edge is covered by the share that it has of the contrast just inside.
    share = contrast / np.maximum(grown(contrast, 1 + unit // 2), 1e-6)
    differs &= ~_soft_shadows(contrast, differs | hidden, noise, unit)
    solid = closed(main_pieces(differs | hidden, 0.05), 2 * unit)
    # Contact shadows and glow are faint beside the object that casts them.
    fringe = ~shrunk(solid, 3 * unit) & (contrast < 0.18 * grown(contrast, 3 * unit))
    solid = closed(solid & differs & ~fringe | hidden, 2 * unit)
    alike = (contrast <= 3 * noise + _EVEN / 2) & ~hidden
    solid = _without_holes(solid, alike)
    # Closing also bridged the gaps between teeth, which are open to the outside.
    outside = ~solid
    for _ in range(4 * unit):
        outside |= grown(outside) & alike
    solid = ~outside
    inner = shrunk(solid)
    edge = np.where(hidden, 0.5, np.where(share > 0.8, 1, share) * differs)
    return np.asarray(np.where(inner, 1, edge * solid) * used)


def _soft_shadows(contrast: Array, front: Array, noise: Array, unit: int) -> Array:
    """What is faint beside the object and fades out with no edge, as a reflection also does."""
    strong = (contrast**2).sum((1, 2), keepdims=True) / (contrast.sum((1, 2), keepdims=True) + 1e-6)
    ridge = contrast - blurred(contrast, unit)
    soft = front & (contrast < 0.5 * strong) & (ridge < _EVEN + noise + 0.03 * contrast)
    outside = ~front
    for _ in range(8 * unit):
        outside |= grown(outside) & soft
    # A dim face of the object fades out too, but lies between its sharper parts.
    sharp = ~outside
    return np.asarray(
        front & ~spanned(sharp) & ~spanned(sharp, -2) & ~grown(contrast >= 0.5 * strong)
    )


def _without_holes(solid: Array, alike: Array) -> Array:
    """Fill each enclosed gap, unless it looks just like the backdrop: paint seldom does."""
    gaps = pieces(~solid)
    core = shrunk(~solid)
    count = gaps.max() + 1
    area = np.bincount(gaps[core], minlength=count)
    clear = np.bincount(gaps[core & alike], minlength=count)
    stays = (clear > 0.85 * area) & (area >= solid[0].size / 400)
    stays[gaps[:, border(solid.shape[1], 1)]] = True
    stays[0] = False
    return np.asarray(~stays[gaps])


def _with_scene(cover: Array, some: Array, used: Array) -> Silhouettes:
    shows = ~grown(thinned(cover, _SAMPLE) > 0) & used
    if shows.mean() < 0.03 * used.mean() or np.median(cover.sum((1, 2))) < 4:
        return _frame_filling(cover)
    times = shows.sum(0)
    scene = filled_in((some * shows[:, None]).sum(0) / np.maximum(times, 1), times > 0)
    often = scene[:, times >= 0.5 * times.max()]
    spread = np.quantile(np.abs(often - np.median(often, 1, keepdims=True)), 0.9)
    return Silhouettes(cover, scene.transpose(1, 2, 0).astype(np.float32), bool(spread < _VISIBLE))
