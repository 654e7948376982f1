"""The photos that benchmarks train and test on: COIL, rendered solids and rendered dials."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from eigenpose import synthetic

CACHE = Path(__file__).parent / ".cache"
VIEWS = (36, 24, 12, 8)
_COIL_VIEWS = 72

Pixels = NDArray[np.uint8]


class Photos(NamedTuple):
    """A stack of images with an angle and a label each, so that `train(*photos)` works."""

    images: Pixels
    angles: NDArray[np.float64]
    labels: list[str]

    @property
    def names(self) -> list[str]:
        """The distinct labels, in order of first appearance."""
        return list(dict.fromkeys(self.labels))

    def indices(self, names: list[str]) -> NDArray[np.int64]:
        """Each photo's place in `names`, or -1 for a stranger."""
        places = {name: place for place, name in enumerate(names)}
        return np.array([places.get(label, -1) for label in self.labels])

    def take(self, rows: ArrayLike) -> "Photos":
        """The photos picked by a mask or by a list of rows."""
        picked = np.arange(len(self.labels))[np.asarray(rows)]
        return Photos(self.images[picked], self.angles[picked], [self.labels[i] for i in picked])

    def only(self, names: Iterable[str]) -> "Photos":
        return self.take(np.isin(self.labels, list(names)))

    def spoiled(self, fault: synthetic.Fault, seed: int = 0) -> "Photos":
        rng = np.random.default_rng(seed)
        return self._replace(images=np.array([fault(image, rng) for image in self.images]))


class Split(NamedTuple):
    train: Photos
    test: Photos


def coil20() -> Photos | None:
    """COIL-20: 128x128 grey. Like every COIL set, None unless EIGENPOSE_DATA names its parent."""
    return _coil("coil20", objects=20, numbering=1)


def coil100() -> Photos | None:
    """The first 50 objects of COIL-100: 128x128 RGB."""
    return _coil("coil100-first50", objects=50, numbering=5)


def whole_frames() -> Photos | None:
    """Five objects of COIL-20, uncropped: 448x416 grey."""
    return _coil("coil20-frames", objects=5, numbering=1)


def split(photos: Photos, views: int = 36) -> Split:
    """Train on evenly spaced views of a COIL set, and test on all the others."""
    if _COIL_VIEWS % views:
        raise ValueError(f"views must divide {_COIL_VIEWS}, and {views} does not")
    learned = photos.angles % (360 / views) == 0
    return Split(photos.take(learned), photos.take(~learned))


def rendered(objects: int = 20, views: int = 36, tests: int = 36, **render_options: Any) -> Split:
    """Solids at evenly spaced training views, and each at `tests` random angles of its own."""
    even = np.tile(np.arange(views) * 360 / views, (objects, 1))
    anywhere = np.random.default_rng(0).uniform(0, 360, (objects, tests))
    return Split(_solids(even, render_options), _solids(anywhere, render_options))


def dials(photos: int = 1400, tests: int = 400) -> Split:
    """Meter dials under one label, every photo of another specimen and at its own angle."""

    def draw(count: int, seed: int) -> Photos:
        rng = np.random.default_rng(seed)
        angles = rng.uniform(0, 360, count)
        return Photos(np.array([synthetic.dial(a, rng) for a in angles]), angles, ["dial"] * count)

    return Split(draw(photos, seed=0), draw(tests, seed=1))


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


def _coil(folder: str, objects: int, numbering: int) -> Photos | None:
    """Read files like obj7__N.png, where N rises by `numbering` from one view to the next."""
    root = os.environ.get("EIGENPOSE_DATA")
    if not root:
        return None
    shots = [(f"obj{number + 1}", view) for number in range(objects) for view in range(_COIL_VIEWS)]
    files = [Path(root, folder, f"{label}__{view * numbering}.png") for label, view in shots]
    return Photos(
        np.array([np.asarray(Image.open(file)) for file in files]),
        np.array([view * 360 / _COIL_VIEWS for _, view in shots]),
        [label for label, _ in shots],
    )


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
