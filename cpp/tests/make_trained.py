"""Train small models, and write frames with Python's answers to them: make_trained.py FOLDER"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

import eigenpose
from eigenpose.synthetic import Solid, occlude
from eigenpose.training.fit import eigenimages

LABELS = ("plain", "Gehäuse 2", "歯車")
STATUSES = ("ok", "ambiguous", "unknown")
SOLIDS = [Solid(seed) for seed in range(len(LABELS))]
CANDIDATES = 3
TURN = range(0, 360, 10)
MODELS = {
    "default": (TURN, {}),
    "circle": (TURN, {"method": "circle"}),
    "colour": (TURN, {"color": "rgb", "components": 24}),
    "occlusion": (TURN, {"occlusion": True, "components": 32}),
    "arc": (range(-60, 61, 10), {"resolution": 20, "components": 40}),
    "many": (range(0, 360, 15), {"components": 54}, 8),
}


def resized(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.asarray(Image.fromarray(image).resize(size))


def frames(color: bool) -> Iterator[tuple[str, np.ndarray, tuple[str, float] | None]]:
    """Each frame's kind, its pixels, and what every model must answer, if anything."""
    rng = np.random.default_rng(0)
    for label, solid in zip(LABELS, SOLIDS, strict=True):
        for angle, size in ((33.3, (128, 128)), (-24.5, (64, 64)), (0.2, (129, 127))):
            yield "known", resized(solid.render(angle, color=color), size), (label, angle)
        yield "behind", solid.render(184, color=color), None
        for kind in ("flat", "texture", "bars"):
            yield "occluded", occlude(kind, 0.15)(solid.render(47, color=color), rng), None
    image = SOLIDS[1].render(15, color=color)
    # Wider than the resampler holds at once.
    yield "large", resized(image, (2101, 1900)), (LABELS[1], 15)
    yield "tiny", image[16::32, 16::32], None
    yield "stranger", Solid(11).render(70, color=color), None
    yield "noise", rng.integers(256, size=image.shape, dtype=np.uint8), None
    yield "blank", np.full_like(image, 90), None


def row(model: eigenpose.Model, result: eigenpose.Result) -> str:
    index = -1 if result.label is None else model.labels.index(result.label)
    status = STATUSES.index(result.status)
    return f"{index} {status} {result.angle} {result.sigma} {result.distance}"


def write(folder: Path, angles: range, options: dict, objects: int = len(LABELS)) -> None:
    color = "color" in options
    photos = [
        solid.render(angle, 64, color=color)
        for solid in map(Solid, range(objects))
        for angle in angles
    ]
    names = [*LABELS, *(f"other {number}" for number in range(len(LABELS), objects))]
    labels = [label for label in names for _ in angles]
    # Mirrored eigenimages have kernels of their own, so take them wherever training would try them.
    with patch.object(eigenimages, "_MIRRORED_LOSS", np.inf):
        model = eigenpose.train(photos, [*angles] * objects, labels, **options)
    assert model._contents.eigenspace.mirrored == (folder.name == "many")
    folder.mkdir(parents=True)
    model.save(folder / "model.epose")

    lines, answered = [], set()
    for number, (kind, image, truth) in enumerate(frames(color)):
        answer = model.predict(image)
        if truth:
            assert answer.label == truth[0], (folder, kind, answer)
            assert abs((answer.angle - truth[1] + 180) % 360 - 180) < 5, (folder, kind, answer)
        candidates = model.candidates(image, CANDIDATES)
        results = [answer, model.predict(image, label=LABELS[0]), *candidates]
        # On the limit, rounding decides the status.
        if any(abs(result.distance - 1) < 0.02 for result in results):
            continue
        answered |= {kind} if answer.label else set()
        name = f"{number}-{kind}.{'ppm' if color else 'pgm'}"
        Image.fromarray(image).save(folder / name)
        height, width, channels = np.atleast_3d(image).shape
        head = f"{name} {width} {height} {channels} {len(candidates)}"
        lines.append(" ".join([head, *(row(model, result) for result in results)]))
    assert "known" in answered and not answered & {"noise", "blank"}, (folder, answered)
    assert "occluded" in answered or "occlusion" not in options, (folder, answered)
    (folder / "answers.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for model_name, recipe in MODELS.items():
        shutil.rmtree(root / model_name, ignore_errors=True)
        write(root / model_name, *recipe)
