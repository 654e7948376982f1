"""Angle error, trust and placement at a fixed station, beside the peers."""

import numpy as np

import eigenpose
from eigenpose.synthetic import clean, jitter, relight, warp

from . import cnn, data, peers
from .data import Photos
from .settings import sized
from .tables import publish
from .workloads import Score, Workload, forced, only, rendered, twenty_objects

COLUMNS = "mean", "median", "ok %", "wrong but ok %"
_FAULTS = {"clean": clean, "jittered": jitter, "relit": relight}


def main() -> None:
    by_views = {views: twenty_objects(views) for views in (36, 18, 12)[: sized(3, 1)]}
    _against_peers(by_views[36])
    _by_views({f"{views} views": w for views, w in by_views.items()} | {"Rendered": rendered(36)})
    _placement(by_views[36])
    _dials()


def figures(score: Score, usual: Score | None = None) -> list[float]:
    """`COLUMNS`: errors under forced choice, then what the default model does with the frames."""
    return [score.mean, score.median, (usual or score).ok, (usual or score).wrong_but_ok]


def our_figures(model: eigenpose.Model, frames: Photos) -> list[float]:
    return figures(Score.of(forced(model), frames), Score.of(model, frames))


def _against_peers(work: Workload) -> None:
    rivals, rows = [peers.NumpyPca(work.train), cnn.train(work.train).peer], []
    for title, fault in _FAULTS.items():
        frames = work.test.spoiled(fault, seed=3)
        rows.append([f"**{title}: eigenpose**", *our_figures(work.model, frames)])
        for peer in rivals:
            rows.append([peer.name, *figures(Score.of_peer(peer.many, frames, work.train.names))])
    publish("accuracy", [work.name, *COLUMNS], rows)


def _by_views(workloads: dict[str, Workload]) -> None:
    rows = []
    for title, work in workloads.items():
        frames, names = work.test.spoiled(relight, seed=3), work.train.names
        halves = names[::2], names[1::2]
        accepted = [
            Score.of(only(work.model, known), work.test.only(others)).ok
            for known, others in (halves, halves[::-1])
        ]
        batch, usual = work.model.predict_batch(frames.images), Score.of(work.model, frames)
        covered = np.mean((usual.error <= 2 * batch.sigma)[usual.accepted])
        rows.append([title, *our_figures(work.model, frames), 100 * covered, np.mean(accepted)])
    name = next(iter(workloads.values())).name
    publish("views", [name, *COLUMNS, "in 2 sigma %", "strangers ok %"], rows)


def _placement(work: Workload) -> None:
    rng, side = np.random.default_rng(4), work.test.images.shape[1]
    moves = rng.uniform(-1, 1, (len(work.test.labels), 4)) * (0.06, 0.06, 8, 0.06) + (0, 0, 0, 1)
    batch = work.model.predict_batch(list(map(warp, work.test.images, *moves.T, strict=True)))
    x, y = ((side - 1) / 2 + side * moves[:, :2]).T
    errors = {
        f"position, pixels of {side}": np.hypot(batch.x - x, batch.y - y),
        "roll, degrees": abs(batch.roll - moves[:, 2]),
        "scale, %": 100 * abs(batch.scale / moves[:, 3] - 1),
    }
    ok = batch.status == "ok"
    rows = [[name, off[ok].mean(), np.percentile(off[ok], 95)] for name, off in errors.items()]
    publish("placement", [work.name, "mean", "p95"], rows)


def _dials() -> None:
    photos, tests = sized(1400, 100), sized(1000, 20)
    meters, groups = data.meters(photos, range(150), seed=0)
    known, new = data.meters(tests, range(150), 1)[0], data.meters(tests, range(150, 9999), 2)[0]
    loose, rows = data.dials(photos, tests), []
    for train, specimens, tested in (
        (meters, groups, {"150 meters": known, "other meters": new}),
        (loose.train, None, {"loose crops": loose.test}),
    ):
        grey, colour = (eigenpose.train(*train, groups=specimens, color=c) for c in (None, "rgb"))
        ridge = peers.KernelRidge(train, copies=1)
        for title, test in tested.items():
            rows += [
                [f"**{title}: eigenpose**", *our_figures(grey, test)],
                ['eigenpose, `color="rgb"`', *our_figures(colour, test)],
                [ridge.name, *figures(Score.of_peer(ridge.many, test, train.names))],
            ]
    publish("dials", ["Rendered dials", *COLUMNS], rows)
