"""How the folders here were made: by eigenpose 0.1.0, which is the only version that may run this.

Each holds a model, its frames one below the other, and a row for each frame: its kind, the truth,
and that version's answer.
"""

import json
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

import eigenpose
from eigenpose.synthetic import Solid, occlude

SIZE = 64
TURN = list(range(0, 360, 15))
FIXTURE = np.ones((SIZE, SIZE), bool)
FIXTURE[46:, 16:40] = False
ARCS = [(-40, 60), (150, 240)]

# The labels, the arcs that are learned, and the options.
KINDS = {
    "packed": ([f"part {n}" for n in range(8)], None, {"components": 32}),
    "free": (["plain", "Gehäuse 2"], None, {"components": 32}),
    "circle": (["a", "b"], None, {"method": "circle", "components": 16}),
    "colour": (["a", "b"], None, {"color": "rgb", "components": 20, "resolution": 12}),
    "occlusion": (["a", "b"], None, {"occlusion": True, "components": 20}),
    "mask": (["a", "b"], None, {"mask": FIXTURE, "components": 20, "method": "ci"}),
    "arc": (["a", "b"], [(-60, 60)], {"components": 20, "resolution": 20}),
    "arcs": (["a", "b"], ARCS, {"components": 20}),
    "integers": ([7, -3], None, {"components": 20, "method": "cc"}),
}


def write(folder, labels, arcs, options):
    rng, color = np.random.default_rng(0), "color" in options
    solids = {label: Solid(seed) for seed, label in enumerate(labels)}
    angles = [a for low, high in arcs for a in range(low, high + 1, 10)] if arcs else TURN
    photos = [s.render(angle, SIZE, color=color) for s in solids.values() for angle in angles]
    names = [label for label in labels for _ in angles]
    model = eigenpose.train(photos, angles * len(labels), names, **options)

    def views(kind, count, spans):
        for n in range(count):
            label, angle = labels[n % len(labels)], rng.uniform(*spans[n // 2 % len(spans)])
            yield kind, label, angle, solids[label].render(angle, SIZE, color=color)

    inside = [(low + 2, high - 2) for low, high in arcs] if arcs else [(0, 360)]
    frames = list(views("clear", 64 if len(labels) > 2 else 40, inside))
    if arcs:
        frames += views("outside", 4, [(95, 115)])
    if "occlusion" in options:
        for n, (kind, label, angle, image) in enumerate(views("hidden", 60, inside)):
            fault = occlude(("flat", "texture", "bars")[n % 3], 0.15)
            frames.append((kind, label, angle, fault(image, rng)))
    frames += [("stranger", None, None, Solid(n).render(70, SIZE, color=color)) for n in (30, 31)]
    frames.append(("blank", None, None, np.full_like(photos[0], 90)))

    rows = []
    for kind, label, angle, image in frames:
        result = model.predict(image)
        released = {name: getattr(result, name) for name in ("label", "status", "angle")}
        rows.append({"kind": kind, "label": label, "angle": angle, "released": released})
    folder.mkdir()
    model.save(folder / "model.epose")
    Image.fromarray(np.vstack([frame[3] for frame in frames])).save(folder / "frames.png")
    lines = ",\n".join(json.dumps(row).replace("NaN", "null") for row in rows)
    (folder / "frames.json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, recipe in KINDS.items():
        write(Path(__file__).parent / name, *recipe)
