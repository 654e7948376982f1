"""The photos that benchmarks train and test on: COIL, rendered solids and rendered dials."""

import csv
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from eigenpose import synthetic

from . import settings

CACHE = Path(__file__).parent / ".cache"
_COIL_VIEWS = 72

type Pixels = NDArray[np.uint8]


class Photos(NamedTuple):
    """A stack of images with a pose and a label each, so that `train(*photos)` works."""

    images: Pixels
    angles: NDArray[np.float64]  # or (angle, tilt) pairs
    labels: list[str]

    @property
    def names(self) -> list[str]:
        """The distinct labels, in order of first appearance."""
        return list(dict.fromkeys(self.labels))

    def indices(self, names: list[str]) -> NDArray[np.int64]:
        """Each photo's place in `names`, or -1 for a stranger."""
        places = {name: place for place, name in enumerate(names)}
        return np.array([places.get(label, -1) for label in self.labels])

    def take(self, rows: ArrayLike) -> Photos:
        """The photos picked by a mask or by a list of rows."""
        picked = np.arange(len(self.labels))[np.asarray(rows)]
        return Photos(self.images[picked], self.angles[picked], [self.labels[i] for i in picked])

    def only(self, names: Iterable[str]) -> Photos:
        return self.take(np.isin(self.labels, list(names)))

    def spoiled(self, fault: synthetic.Fault, seed: int = 0) -> Photos:
        rng = np.random.default_rng(seed)
        return self._replace(images=np.array([fault(image, rng) for image in self.images]))


class Split(NamedTuple):
    train: Photos
    test: Photos


def directions(poses: NDArray[np.floating]) -> NDArray[np.float64]:
    """Unit vectors: on a circle for angles, and on a sphere for (angle, tilt) pairs."""
    radians = np.radians(poses, dtype=np.float64)
    if radians.ndim == 1:
        return np.c_[np.cos(radians), np.sin(radians)]
    return np.c_[directions(poses[:, 0]) * np.cos(radians[:, 1:]), np.sin(radians[:, 1])]


def poses_of(vectors: NDArray[np.floating]) -> NDArray[np.float64]:
    """The inverse of `directions`, for vectors of any length."""
    x, y, *z = vectors.astype(np.float64).T
    angles = np.degrees(np.arctan2(y, x)) % 360
    return np.c_[angles, np.degrees(np.arctan2(z[0], np.hypot(x, y)))] if z else angles


def coil20() -> Photos | None:
    """COIL-20: 128x128 grey. Like all real photos, None unless EIGENPOSE_DATA names its parent."""
    root = os.environ.get("EIGENPOSE_DATA")
    if not root:
        return None
    labels = [f"obj{number + 1}" for number in range(settings.sized(20, 2))]
    shots = [(label, view) for label in labels for view in range(_COIL_VIEWS)]
    return Photos(
        _read(Path(root, "coil20", f"{label}__{view}.png") for label, view in shots),
        np.array([view * 360 / _COIL_VIEWS for _, view in shots]),
        [label for label, _ in shots],
    )


def dino() -> Split | None:
    """The Middlebury dino over a hemisphere: 128x128 grey, split as its table says."""
    root = os.environ.get("EIGENPOSE_DATA")
    if not root:
        return None
    folder = Path(root, "tilt", "dino")
    rows = list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))
    poses = np.array([(row["angle"], row["tilt"]) for row in rows], float)
    photos = Photos(_read(folder / row["file"] for row in rows), poses, ["dino"] * len(rows))
    return Split(*(photos.take([row["split"] == part for row in rows]) for part in Split._fields))


def split(photos: Photos, views: int = 36) -> Split:
    """Train on evenly spaced views of a COIL set, and test on all the others."""
    if _COIL_VIEWS % views:
        raise ValueError(f"views must divide {_COIL_VIEWS}, and {views} does not")
    learned = photos.angles % (360 / views) == 0
    return Split(photos.take(learned), photos.take(~learned))


def rendered(objects: int, views: int = 36, tests: int = 36, **render_options: Any) -> Split:
    """Solids at evenly spaced training views, and each at `tests` random angles of its own."""
    even = np.tile(np.arange(views) * 360 / views, (objects, 1))
    anywhere = np.random.default_rng(0).uniform(0, 360, (objects, tests))
    return Split(_solids(even, render_options), _solids(anywhere, render_options))


def hemisphere(views: int, tests: int) -> Split:
    """One solid on a spiral of poses from 0 to 70 degrees of tilt, and at random ones within."""
    solid, rng = synthetic.Solid(0), np.random.default_rng(0)
    heights = np.linspace(0, np.sin(np.radians(70)), views)
    spiral = np.c_[np.arange(views) * 137.508 % 360, np.degrees(np.arcsin(heights))]

    def draw(poses: NDArray[np.float64]) -> Photos:
        images = np.array([solid.render(angle, tilt=tilt) for angle, tilt in poses])
        return Photos(images, poses, ["solid0"] * len(poses))

    return Split(draw(spiral), draw(rng.uniform((0, 5), (360, 65), (tests, 2))))


def dials(photos: int, tests: int) -> Split:
    """Meter dials under one label, every photo of another specimen and at its own angle."""

    def draw(count: int, seed: int) -> Photos:
        rng = np.random.default_rng(seed)
        angles = rng.uniform(0, 360, count)
        images = np.array([synthetic.dial(angle, rng, varied=True) for angle in angles])
        return Photos(images, angles, ["dial"] * count)

    return Split(draw(photos, seed=0), draw(tests, seed=1))


def meters(photos: int, specimens: range, seed: int) -> tuple[Photos, NDArray[np.int64]]:
    """Tight crops of dials that recur, and each one's specimen. Labels are about 2 degrees off."""
    rng = np.random.default_rng(seed)
    angles, groups = rng.uniform(0, 360, photos), rng.choice(specimens, photos)
    images = [
        synthetic.warp(
            synthetic.dial(angle, np.random.default_rng(group), tight=True),
            *rng.normal(0, 0.008, 2),
        )
        for angle, group in zip(angles, groups, strict=True)
    ]
    return Photos(np.array(images), rng.normal(angles, 2), ["dial"] * photos), groups


def cache_path(stem: str, *inputs: object) -> Path:
    """A path without a suffix that changes with the inputs, and with the code that renders."""
    sources = sorted(Path(synthetic.__file__).parent.glob("*.py"))
    digest = hashlib.sha256()
    for item in (*inputs, *(source.read_text() for source in sources)):
        if isinstance(item, np.ndarray):
            digest.update(repr(item.shape).encode() + item.tobytes())
        else:
            digest.update(repr(item).encode())
    CACHE.mkdir(exist_ok=True)
    return CACHE / f"{stem}-{digest.hexdigest()[:16]}"


def _read(files: Iterable[Path]) -> Pixels:
    return np.array([np.asarray(Image.open(file)) for file in files])


def _solids(angles: NDArray[np.floating], options: dict[str, Any]) -> Photos:
    """Solid number i at the angles in row i."""
    path = cache_path("solids", angles, sorted(options.items())).with_suffix(".npy")
    if not path.exists():
        turns = [synthetic.turntable([seed], row, **options)[0] for seed, row in enumerate(angles)]
        unfinished = path.with_suffix(f".{os.getpid()}.npy")
        np.save(unfinished, [image for turn in turns for image in turn])
        unfinished.replace(path)
    labels = [f"solid{seed}" for seed, row in enumerate(angles) for _ in row]
    return Photos(np.load(path), angles.ravel().astype(np.float64), labels)
