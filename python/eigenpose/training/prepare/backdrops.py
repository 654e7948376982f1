"""What lies behind the object: an even shade, a fixed scene, or one that moves with the camera.

Photos here are (photo, channel, row, column), and levels are shares of a photo's range.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from .morphology import (
    blurred,
    border,
    closed,
    filled_in,
    grown,
    hull,
    main_pieces,
    shrunk,
    spanned,
)

_FAINT = 0.012  # a difference of level that may be rounding or compression
_NOISIEST = 0.04  # a scene that changes by more than this is not fixed


@dataclass(frozen=True)
class Backdrop:
    """In each photo the backdrop is some mix of `layers`, which follows the light."""

    layers: Array  # (layer, channel, row, column)
    shows: Array  # (row, column): where it is seen in most photos
    hidden: Array  # (row, column): where it is never seen

    def mixes(self, photos: Array) -> Array:
        """(photo, channel, layer), fitted where the backdrop shows, ignoring what is in front."""
        spots = np.flatnonzero(self.shows)
        spots = spots[:: len(spots) // 500 | 1]
        layers = self.layers.reshape(*self.layers.shape[:2], -1)[..., spots].transpose(1, 0, 2)
        levels = photos.reshape(*photos.shape[:2], -1)[..., spots]
        damping = np.diag([1e-6] + [1e-5 * len(spots)] * (len(self.layers) - 1))
        shade = np.median(levels, 2, keepdims=True)
        misses = np.abs(levels - shade).max(1)
        if len(self.layers) > 3:  # the few features of a mostly plain scene must set the gain
            pattern = layers[:, 3] - np.median(layers[:, 3], 1, keepdims=True)
            misses *= np.abs(pattern).max(0) < 0.1 * np.abs(pattern).max()
        for _ in range(4):
            usual = np.partition(misses, len(spots) // 2, 1)[:, len(spots) // 2, None]
            weighted = (
                layers * (1 / (1 + (misses / (2 * usual + _FAINT / 2)) ** 2) ** 2)[:, None, None]
            )
            moments = weighted @ layers.swapaxes(1, 2) + damping
            mixes = np.linalg.solve(moments, weighted @ levels[..., None]).astype(np.float32)
            misses = np.abs(levels - (mixes.swapaxes(2, 3) @ layers)[:, :, 0]).max(1)
        return mixes[..., 0]

    def behind(self, photos: Array) -> Array:
        layers = self.layers.reshape(*self.layers.shape[:2], -1).swapaxes(0, 1)
        mixed: Array = self.mixes(photos).swapaxes(0, 1) @ layers
        return mixed.swapaxes(0, 1).reshape(photos.shape)


def even(photos: Array, shows: Array) -> Backdrop:
    """One shade, under light that may slope."""
    x, y = _coordinates(photos)
    return Backdrop(np.stack([np.ones_like(x), x, y]), shows, np.zeros_like(shows))


def pictured(scene: Array, shows: Array, hidden: Array | None = None) -> Backdrop:
    """A known scene, at any exposure and under light that may slope."""
    x, y = _coordinates(scene)
    layers = np.stack([np.ones_like(x), x, y, scene, x * scene, y * scene])
    return Backdrop(layers, shows, np.zeros_like(shows) if hidden is None else hidden)


def fixed(photos: Array, shows: Array, rim: Array) -> Backdrop | None:
    """The scene that stays the same while the object turns, if anything changes at all."""
    levelled, moving, noise = _movement(photos, shows, rim)
    swept = grown(hull(moving))
    if not swept.any() or (rim & ~swept).sum() < 0.2 * rim.sum():
        return None
    levelled = _levelled(photos, pictured(levelled.mean(0), ~swept))
    tolerance = 4 * noise + _FAINT
    # An outline that stays put while the object turns still shows, by being sharper than the scene.
    mean, near = levelled.mean(0), grown(swept, 3)
    padded = np.pad(mean, ((0, 0), (1, 1), (1, 1)), "reflect", reflect_type="odd")
    down, across = np.diff(padded, 2, 1)[..., 1:-1], np.diff(padded, 2, 2)[:, 1:-1]
    bends = np.maximum(abs(down), abs(across)).max(0)
    sharpest = 1.3 * np.quantile(bends[~near | rim & ~swept], 0.98) + tolerance / 2
    outline = moving | (bends > sharpest) & near & ~rim
    outline &= main_pieces(closed(outline, 2)[None], 0.05)[0]
    swept = grown(hull(outline))
    # What hardly changes, yet has the outline on both sides, is a plain part of the object.
    within = shrunk(spanned(outline)) & (np.ptp(levelled, axis=0).max(0) < 2 * tolerance)
    scene, seen = _uncovered(levelled, swept, within, tolerance, sharpest + tolerance / 2)
    hidden = spanned(main_pieces(grown(shrunk(~seen))[None], 0.1)[0] | within)
    return pictured(filled_in(scene, seen & ~hidden), ~swept | rim & ~moving, shrunk(hidden))


def furnished(photos: Array, front: Array, shows: Array, rim: Array) -> bool:
    """Whether some of `front`, which stands out of a plain backdrop, is a turntable or a fixture.

    Every part of a solid that turns lies above or below some movement. A flat part may have a
    plain edge all round its movement, so what encloses that counts only if it leaves the frame.
    """
    side = len(rim)
    moving = grown(_movement(photos.mean(1, keepdims=True), shows, rim)[1], 2)
    beside = front & ~moving.any(0)
    above = front & ~np.logical_or.accumulate(moving.any(1))[:, None]
    leaves = (beside & border(side, 1)).sum() > side / 5
    return bool(moving.any() and (leaves or beside.sum() > side / 2 + 10 * above.sum()))


def _movement(photos: Array, shows: Array, rim: Array) -> tuple[Array, Array, float]:
    """The photos at one exposure, the pixels that change, and the noise of those that do not."""
    levelled = _levelled(photos, pictured(np.sort(photos, 0)[len(photos) // 2], shows))
    change = levelled.std(0).max(0)
    noise = float(np.quantile(change[rim], 0.4))
    moving = (change > (1.1 + 2.5 / np.sqrt(len(photos))) * noise + _FAINT / 6) & (
        noise < _NOISIEST
    )
    return levelled, moving & main_pieces(closed(moving, 3)[None], 0.05)[0], noise


def drifting(photos: Array) -> Array:
    """Each photo's own smooth backdrop: the photo itself, up to the first sharp outline."""
    side = photos.shape[-1]
    soft = blurred(photos, side / 100)
    # A horizon crosses the frame, so rows are bridged first.
    across = np.linspace(0, 1, side, dtype=np.float32)
    rows = soft[..., 1:2] * (1 - across) + soft[..., -2:-1] * across
    down, right = np.abs(np.gradient(soft - rows, axis=(2, 3))).max(2)
    steep = np.hypot(down / 2, right)
    calm = np.quantile(steep[:, border(side, side // 8)], 0.9, axis=1)
    edges = steep > np.maximum(2.5 * calm, 0.12 * steep.max((1, 2)))[:, None, None]
    edges = main_pieces(closed(edges, side // 24), 0.3)
    inside = edges | spanned(edges) & spanned(edges, -2)
    return np.asarray(rows + filled_in(photos - rows, ~inside[:, None] | border(side, 1)))


def stands_out(photos: Array) -> bool:
    """Whether the photos have a calm margin round something with sharp edges."""
    side = photos.shape[-1]
    steep = np.hypot(*np.gradient(blurred(photos, side / 100), axis=(2, 3))).max(1)
    margin = border(side, side // 10)
    calm = np.quantile(steep[:, margin], 0.75, axis=1)
    return bool(np.median(calm - 0.25 * np.quantile(steep[:, ~margin], 0.98, axis=1)) < 0)


def _coordinates(like: Array) -> tuple[Array, Array]:
    steps = np.linspace(-1, 1, like.shape[-1], dtype=np.float32)
    return np.broadcast_to(steps, like.shape[-3:]), np.broadcast_to(steps[:, None], like.shape[-3:])


def _levelled(photos: Array, backdrop: Backdrop) -> Array:
    """The photos as they would be at the exposure of a pictured backdrop."""
    mixes, slopes = backdrop.mixes(photos), backdrop.layers[:3, 0].reshape(3, -1)
    offset, gain = ((own @ slopes).reshape(photos.shape) for own in np.split(mixes, 2, 2))
    return np.asarray((photos - offset) / np.maximum(gain, 0.2))


def _uncovered(
    photos: Array, swept: Array, within: Array, tolerance: float, sharpest: float
) -> tuple[Array, Array]:
    """The scene and where it is seen, grown into the swept area one ring of pixels at a time.

    Next to a pixel that shows the scene, most photos show it too. So those photos vote, and growth
    stops where they disagree, or agree on an edge that is sharper than any in the scene.
    """
    count, channels, side = photos.shape[:3]
    scene, seen = photos.mean(0), ~swept
    levels = np.ascontiguousarray(photos.reshape(count, channels, -1).T)
    scene, showing = scene.reshape(channels, -1).T.copy(), np.repeat(seen.reshape(-1, 1), count, 1)
    fresh = seen
    while (ring := np.flatnonzero(grown(fresh) & ~seen & ~within)).size:
        row, column = np.divmod(ring, side)
        around, beyond = (
            (row + reach * np.c_[[-1, 1, 0, 0]]).clip(0, side - 1) * side
            + (column + reach * np.c_[[0, 0, -1, 1]]).clip(0, side - 1)
            for reach in (1, 2)
        )
        known = seen.ravel()[around, None]
        onward = scene[around] + (scene[around] - scene[beyond]) * seen.ravel()[beyond, None]
        expected, own = (onward * known).sum(0) / known.sum(0), levels[ring]
        beside = (showing[around] & known).any(0)
        voters = beside & (np.abs(own - expected[..., None]).max(1) < sharpest)
        votes = voters.sum(1)
        ranked = np.sort(np.where(voters[:, None], own, np.float32(1e6)), 2)
        level = ranked[np.arange(len(ring)), :, votes // 2]
        misses = abs(own - level[..., None]).max(1)
        agree = beside & (misses < tolerance)
        close = (voters & (misses < tolerance / 4)).sum(1)
        sure = close > np.maximum(0.55 * votes, 0.3 * beside.sum(1))
        scene[ring[sure]], showing[ring[sure]] = level[sure], agree[sure]
        fresh = np.zeros_like(seen)
        fresh.flat[ring[sure]] = True
        seen = seen | fresh
    return scene.T.reshape(channels, side, side), seen
