"""Write the first release's models and clear frames as C can read them: make_released.py FOLDER"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import eigenpose

FORMAT_1 = Path(__file__).parents[2] / "tests" / "format-1"
STATUSES = ("ok", "ambiguous", "unknown")


def write(source: Path, folder: Path) -> list[str]:
    rows = json.loads((source / "frames.json").read_text())
    frames = np.array(np.split(np.asarray(Image.open(source / "frames.png")), len(rows)))
    frames = frames[[row["kind"] == "clear" for row in rows]]
    rows = [row for row in rows if row["kind"] == "clear"]
    frames.tofile(folder / f"{source.name}.raw")
    shutil.copy(source / "model.epose", folder / f"{source.name}.epose")
    labels = eigenpose.load(source / "model.epose").labels
    error = np.mean([abs((r["released"]["angle"] - r["angle"] + 180) % 360 - 180) for r in rows])
    return [f"{source.name} {len(rows)} {3 if frames.ndim == 4 else 1} {1.15 * error + 0.02}"] + [
        f"{labels.index(r['label'])} {STATUSES.index(r['released']['status'])} {r['angle']}"
        for r in rows
    ]


if __name__ == "__main__":
    root = Path(sys.argv[1])
    root.mkdir(parents=True, exist_ok=True)
    models = sorted(FORMAT_1.glob("*/model.epose"))
    lines = [line for model in models for line in write(model.parent, root)]
    (root / "list.txt").write_text("\n".join(lines) + "\n")
