"""Microseconds a frame from Python, beside the peers, with accuracy beside time."""

from functools import partial

import numpy as np

import eigenpose

from . import cnn, peers
from .data import Photos, Split
from .tables import print_table
from .timing import each, race
from .workloads import Score, mixed, twenty_objects


def main() -> None:
    name, split = twenty_objects()
    frames = mixed(split.test)
    model = eigenpose.train(*split.train)
    _against_peers(name, split, frames, model)
    _threads(frames, model)
    _circle(split)


def _against_peers(name: str, split: Split, frames: Photos, model: eigenpose.Model) -> None:
    kinds = peers.NumpyPca, peers.Faiss, peers.ScikitLearn, peers.EigenFaces
    rivals: list[peers.Peer] = [*(kind(split.train) for kind in kinds), cnn.train(split.train).peer]
    images = frames.images
    ours = Score.of_batch(model.predict_batch(images), frames, model)
    rows: list[list[object]] = []
    # One race for each pair: a slow peer's turn would leave the caches cold for the next.
    for peer in rivals:
        one = race(
            {"ours": each(model.predict, images), "peer": each(peer.one, images)}, len(images)
        )
        many = race(
            {"ours": partial(model.predict_batch, images), "peer": partial(peer.many, images)},
            len(images),
        )
        if not rows:
            rows.append(["eigenpose", ours.named, ours.mean, one["ours"], None, many["ours"], None])
        score = Score.of(*peer.many(images), frames, split.train.names)
        times = [cell for t in (one, many) for cell in (t["peer"], t["peer"] / t["ours"])]
        rows.append([peer.name, score.named, score.mean, *times])
    header = ["", "named %", "mean error", "one frame, us", "ratio", "batch, us", "ratio"]
    print_table(f"{name}, half clean and half relit, one thread", header, rows)


def _threads(frames: Photos, model: eigenpose.Model) -> None:
    rows = []
    for count in (1, 8, 720, 10_000):
        stack = np.resize(frames.images, (count, *frames.images.shape[1:]))
        repeats = max(1, 720 // count)
        jobs = {
            str(n): each(partial(model.predict_batch, threads=n), [stack] * repeats) for n in (1, 2)
        }
        times = race(jobs, count * repeats)
        rows.append([count, times["1"], times["2"], times["1"] / times["2"]])
    print_table("predict_batch, us a frame", ["frames", "one thread", "two threads", "gain"], rows)


def _circle(split: Split) -> None:
    train, test = (photos.only(split.train.names[:1]) for photos in split)
    model = eigenpose.train(*train, method="circle")
    images = [*test.images] * 20
    # The same map in NumPy. Its weights do not matter for the time.
    rows = np.ones((2, peers.SIDE**2), np.float32)
    times = race(
        {
            "ours": each(model.predict, images),
            "numpy": each(
                lambda image: np.arctan2(*rows.dot(peers.shrink(image).ravel().astype("f"))), images
            ),
        },
        len(images),
    )
    error = Score.of_batch(model.predict_batch(test.images), test, model).mean
    row = ["circle", error, times["ours"], times["numpy"], times["numpy"] / times["ours"]]
    print_table(
        "Circle map, one object, clean", ["", "mean error", "us", "NumPy, us", "ratio"], [row]
    )
