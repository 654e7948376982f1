"""Small photos as training holds them: square, float32, and each stretched from 0 to 1."""

import numpy as np
from scipy import ndimage

SIDE = 64


def stretched(images):
    photos = np.array([np.atleast_3d(image) for image in images], np.float32)
    photos -= photos.min((1, 2, 3), keepdims=True)
    return photos / photos.max((1, 2, 3), keepdims=True)


def grid(angle=0.0, pivot=(0.5, 0.5), aspect=1.0, side=SIDE):
    """Coordinates, in half frames with y up, on a part that has turned anticlockwise."""
    steps = (np.arange(side) + 0.5) / side
    x, y = np.meshgrid(2 * (steps - pivot[0]) * aspect, 2 * (pivot[1] - steps))
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    return x * cos + y * sin, y * cos - x * sin


def covered(inside, angle=0.0, side=SIDE, **placing):
    """The share of each pixel where `inside(x, y)` holds."""
    fine = inside(*grid(angle, side=3 * side, **placing))
    return fine.reshape(side, 3, side, 3).mean((1, 3), dtype=np.float32)


def texture(kind, rng):
    x, y = grid()
    blotches = ndimage.gaussian_filter(rng.normal(size=x.shape), 2.5)
    return {
        "dark": 0.05 + 0 * x,
        "light": 1.0 + 0 * x,
        "lamp": 0.55 - 0.3 * np.hypot(x - 0.3, y),
        "blotches": 0.35 + 0.12 * blotches / blotches.std(),
        "stripes": 0.35 + 0.2 * np.sin(13 * x + 5 * y),
        "table": 0.1 + 0.25 * (np.hypot(x / 0.9, (y + 0.5) / 0.3) < 1),
    }[kind]


def shot(covers, shades, scene, rng):
    """Photos of a part over a scene, each at its own exposure."""
    frames = covers * shades + (1 - covers) * scene
    gains = rng.uniform(0.7, 1.1, (len(frames), 1, 1))
    return stretched(frames * gains + rng.normal(0, 0.004, frames.shape))


def bracket(x, y):
    return (abs(x) < 0.55) & (abs(y + 0.1) < 0.17) | (abs(x - 0.38) < 0.17) & (abs(y - 0.1) < 0.35)


def gear(teeth, tolerance=0.0, seed=0):
    lengths = 1 + tolerance * np.random.default_rng(seed).normal(size=teeth)

    def inside(x, y):
        radius, place = np.hypot(x, y), np.arctan2(y, x) * teeth / (2 * np.pi)
        tip = 0.78 * lengths[np.rint(place).astype(int) % teeth]
        return (radius > 0.25) & (radius < np.where(abs(place - np.rint(place)) < 0.25, tip, 0.6))

    return inside
