"""Two angles: error beside kernel ridge and the small CNN, and what the second angle costs."""

import numpy as np

from eigenpose import _core
from eigenpose.synthetic import Solid, clean, relight

from . import cnn, data, peers
from .accuracy import COLUMNS, figures, our_figures
from .settings import sized
from .tables import publish
from .timing import each, race
from .workloads import Score, Workload, mixed

_RIDGE_ROWS = 2500  # photos and their copies; the fit grows with the cube of this


def main() -> None:
    solid = Workload.of("Rendered", data.hemisphere(sized(400, 100), sized(300, 20)))
    dino = data.dino()
    _against_peers(solid if dino is None else Workload.of("Dino", dino))
    _costs(solid)


def _against_peers(work: Workload) -> None:
    ridge = peers.KernelRidge(work.train, sized(_RIDGE_ROWS // len(work.train.labels), 2))
    rivals, rows = [ridge, cnn.train(work.train).peer], []
    for title, fault in (("clean", clean), ("relit", relight)):
        frames = work.test.spoiled(fault, seed=3)
        rows.append([f"**{title}: eigenpose**", *our_figures(work.model, frames)])
        for peer in rivals:
            rows.append([peer.name, *figures(Score.of_peer(peer.many, frames, work.train.names))])
    publish("tilt", [work.name, *COLUMNS], rows)


def _costs(two: Workload) -> None:
    def ring(angles: np.ndarray) -> data.Photos:
        images = np.array([solid.render(angle, tilt=30) for angle in angles])
        return data.Photos(images, angles, ["solid0"] * len(angles))

    solid = Solid(0)
    one = Workload.of("", data.Split(ring(np.arange(0, 360, 10.0)), ring(two.test.angles[:, 0])))
    works = {"one": one, "two": two}
    jobs = {name: each(w.model.predict, mixed(w.test).images) for name, w in works.items()}
    times = race(jobs, len(two.test.labels), 31)
    rows = [
        [name, len(w.train.labels), w.seconds, times[name], _core.search_bytes(w.model) / 1e3]
        for name, w in works.items()
    ]
    publish("tilt-costs", ["angles", "views", "`train`, s", "`predict`, µs", "tables, KB"], rows)
