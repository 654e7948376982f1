"""Photos with known answers, and the figures that a model earns on them."""

import os
import subprocess
import sys
import warnings
from functools import cache
from typing import NamedTuple

import numpy as np

import eigenpose
from eigenpose.synthetic import Solid, clean

SIZE = 96
CENTRE = np.full(2, (SIZE - 1) / 2)
KNOWN = range(4)
TURN = range(0, 360, 10)
FLIP = 15  # degrees; a larger error is a wrong answer, not an imprecise one


class Photos(NamedTuple):
    images: list
    angles: list
    labels: list


solid = cache(Solid)


@cache
def photo(seed, angle, size=SIZE, **options):
    image = solid(seed).render(angle, size, **options)
    image.flags.writeable = False
    return image


def photos(seeds, angles, **options):
    rows = [(photo(s, float(a), **options), float(a), f"solid{s}") for s in seeds for a in angles]
    return Photos(*map(list, zip(*rows, strict=True)))


def series(draw, angles, label="object"):
    """The photos that `draw(angle)` makes."""
    return Photos([draw(a) for a in angles], [float(a) for a in angles], [label] * len(angles))


def joined(*sets):
    return Photos(*([item for part in parts for item in part] for parts in zip(*sets, strict=True)))


def spoiled(some, fault, seed=0, repeats=1):
    rng, (images, angles, labels) = np.random.default_rng(seed), joined(*[some] * repeats)
    return Photos([fault(image, rng) for image in images], angles, labels)


def anywhere(count, low=0.0, high=360.0):
    """Random angles. Shorter lists start longer ones, so that their photos are rendered once."""
    return np.random.default_rng(1).uniform(low, high, count)


def noisy(image, rng):
    return (image + rng.normal(0, 2, image.shape)).clip(0, 255).round().astype(np.uint8)


def flat_part(outline, angle, size=SIZE):
    """A bright part seen from above. `outline(x, y)` is its signed distance, in half frames."""
    steps = (2 * np.arange(size) + 1) / size - 1
    x, y = np.meshgrid(steps, -steps)
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    cover = (0.5 - outline(x * cos + y * sin, y * cos - x * sin) * size / 3).clip(0, 1)
    return np.rint(30 + 180 * cover).astype(np.uint8)


def rectangle(x, y):
    return np.maximum(np.abs(x) - 0.75, np.abs(y) - 0.28)


def notched_bar(x, y):
    return np.maximum(rectangle(x, y), 0.16 - np.hypot(x - 0.5, y - 0.28))


def cog(teeth, tolerance=0.0, seed=0):
    """The outline of a gear, whose teeth differ in length by `tolerance` half frames."""
    excess = tolerance * np.random.default_rng(seed).normal(size=teeth)

    def outline(x, y):
        radius, bearing = np.hypot(x, y), np.arctan2(y, x) * teeth
        tooth = np.rint(bearing / (2 * np.pi)).astype(int) % teeth
        wave = (2 * np.cos(bearing)).clip(-1, 1)
        return np.maximum(radius - 0.7 - 0.09 * wave - excess[tooth] * wave.clip(0), 0.25 - radius)

    return outline


def covered_notch(angle, level):
    """The notched bar, with a round sticker over the notch and another where a flip puts it."""

    def stickers(x, y):
        return np.minimum(np.hypot(x - 0.5, y - 0.25), np.hypot(x + 0.5, y + 0.25)) - 0.24

    cover = (flat_part(stickers, angle) - 30.0) / 180
    return np.rint((1 - cover) * flat_part(notched_bar, angle) + cover * level).astype(np.uint8)


def moved(point, degrees, scale=1.0):
    """Where an (x, y) of a photo goes when that is turned anticlockwise and scaled."""
    arm = complex(*(point - CENTRE)) * scale * np.exp(-1j * np.radians(degrees))
    return np.add(CENTRE, (arm.real, arm.imag))


def offsets(found, true, period=360.0):
    """Signed differences of angle, the short way round."""
    return (np.subtract(found, true) + period / 2) % period - period / 2


class Score:
    """How a model answers some photos. Shares run from 0 to 1; errors are of the rightly named."""

    def __init__(self, model, some, fault=clean, *, period=360.0, repeats=1):
        images, angles, labels = spoiled(some, fault, repeats=repeats)
        self.batch = batch = model.predict_batch(images)
        right, ok = batch.label == np.array(labels, object), batch.status == "ok"
        self.errors = np.abs(offsets(batch.angle, angles, period))
        errors = self.errors[right] if right.any() else np.array([np.inf])
        self.named, self.mean, self.worst = right.mean(), errors.mean(), errors.max()
        self.ok, self.unknown = ok.mean(), np.mean(batch.status == "unknown")
        self.ambiguous = np.mean(batch.status == "ambiguous")
        self.wrong_but_ok = np.mean(ok & ~(right & (self.errors <= min(FLIP, period / 4))))
        self.within_5 = np.mean(right & (self.errors <= 5))
        self.in_2_sigma = np.sum(ok & (self.errors <= 2 * batch.sigma)) / max(ok.sum(), 1)

    def __repr__(self):
        return " ".join(f"{k}={v:.3f}" for k, v in vars(self).items() if isinstance(v, float))


class Search:
    """How `find` answers (frame, truth) pairs: the share found, the false, and median errors."""

    def __init__(self, model, staged, **options):
        errors, self.false = [], 0
        for frame, truth in staged:
            missing = list(truth)
            for result in model.find(frame, **options):
                same = [placed for placed in missing if self._errors(result, placed)]
                if result.status == "ok" and same:
                    missing.remove(same[0])
                    errors.append(self._errors(result, same[0]))
                self.false += result.status == "ok" and not same
        self.found = len(errors) / sum(len(truth) for _, truth in staged)
        medians = np.median(np.abs(errors), 0) if errors else [np.inf] * 4
        self.degrees, self.pixels, self.scale, self.tilt = medians

    @staticmethod
    def _errors(result, placed):
        """None for another object, place or pose."""
        degrees = offsets(result.angle, placed.angle)
        pixels = np.hypot(result.x - placed.x, result.y - placed.y)
        if result.label != placed.label or abs(degrees) > FLIP or pixels > 5:
            return None
        return degrees, pixels, result.scale / placed.scale - 1, result.tilt - placed.tilt

    def __repr__(self):
        return " ".join(f"{k}={v:.3f}" for k, v in vars(self).items())


def assert_good(score, *, mean, named=0.99, ok=0.95, wrong_but_ok=0.0):
    __tracebackhide__ = True
    assert score.named >= named, f"under {named} named: {score}"
    assert score.mean <= mean, f"mean error over {mean}: {score}"
    assert score.ok >= ok, f"under {ok} ok: {score}"
    assert score.wrong_but_ok <= wrong_but_ok, f"over {wrong_but_ok} wrong but ok: {score}"


def fields(result):
    """A result as text, in which NaN equals NaN and every digit counts."""
    return repr((result.label, result.angle, result.sigma, result.status, result.distance))


def answers(model, frames, **options):
    return [fields(model.predict(frame, **options)) for frame in frames]


def train_with_doubts(*arguments, **options):
    """The model, and the text of each TrainingWarning."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", eigenpose.TrainingWarning)
        model = eigenpose.train(*arguments, **options)
    return model, [str(warning.message) for warning in caught]


def run_python(*arguments, cwd=None, **environment):
    """What a new Python process prints. It must succeed."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"PYTHONUTF8": "1"} | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
