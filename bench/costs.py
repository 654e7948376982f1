"""Everything but a query: training, adding, explaining, files and the commands."""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

import eigenpose
from eigenpose import _core
from eigenpose.synthetic import warp

from . import cnn
from .tables import publish
from .timing import Job, race
from .workloads import twenty_objects


def main() -> None:
    work = twenty_objects(36)
    model, last = work.model, work.train.only(work.train.names[-1:])
    others, objects = model.remove(last.labels[0]), len(model.labels)
    frame = work.test.images[0]
    displaced = warp(frame, dx=0.2)
    with tempfile.TemporaryDirectory() as folder:
        path, photo = Path(folder, "model.epose"), Path(folder, "frame.png")
        model.save(path)
        Image.fromarray(frame).save(photo)
        command = [sys.executable, "-m", "eigenpose", "predict", path, photo]
        rows = {
            "`train`, s": work.seconds,
            "training the CNN, s": cnn.train(work.train).seconds,
            "`add`, s": _ms(lambda: others.add(last.images, last.angles, "new"), 1) / 1e3,
            "`load`, ms": _ms(lambda: eigenpose.load(path)),
            "`load` and first `find`, ms": _ms(lambda: eigenpose.load(path).find(frame), 1),
            "`explain`, ok frame, ms": _ms(lambda: model.explain(frame)),
            "`explain`, displaced frame, ms": _ms(lambda: model.explain(displaced)),
            "`eigenpose predict`, start to exit, ms": _ms(lambda: subprocess.check_output(command)),
            "file, KB an object": path.stat().st_size / 1e3 / objects,
            "tables that `predict` searches, KB an object": _core.search_bytes(model)
            / 1e3
            / objects,
        }
    publish("costs", [work.name, ""], rows.items())


def _ms(job: Job, rounds: int = 5) -> float:
    return race({"job": job}, rounds=rounds)["job"] / 1e3
