"""Accuracy against the hidden share, beside a CNN that was trained with occlusion."""

import numpy as np

import eigenpose
from eigenpose.synthetic import OCCLUDERS, Fault, clean, jitter, occlude

from . import cnn
from .tables import print_table
from .workloads import Score, twenty_objects

_SHARES = 0.05, 0.1, 0.25, 0.4


def main() -> None:
    name, split = twenty_objects()
    model = eigenpose.train(*split.train, occlusion=True)
    forced = eigenpose.train(*split.train, occlusion=True, false_reject=0)
    network = cnn.train(split.train, occlusion=True).peer
    rows = []
    for kind, before in [*((kind, clean) for kind in OCCLUDERS), ("flat", jitter)]:
        for share in _SHARES:
            frames = split.test.spoiled(_both(before, occlude(kind, share)), seed=4)
            batch = model.predict_batch(frames.images)
            ours, ok = Score.of_batch(batch, frames, model), batch.status == "ok"
            guessed = Score.of_batch(forced.predict_batch(frames.images), frames, forced)
            theirs = Score.of(*network.many(frames.images), frames, split.train.names)
            title = f"{kind}{' and jitter' * (before is jitter)}, {share:.0%}"
            rows.append(
                [
                    title,
                    ours.within(5),
                    100 * ok.mean(),
                    100 * (ok & ours.wrong).mean(),
                    guessed.within(5),
                    theirs.within(5),
                    100 * theirs.wrong.mean(),
                ]
            )
    header = [
        "hidden",
        "within 5",
        "ok",
        "wrong but ok",
        "forced: within 5",
        "CNN: within 5",
        "CNN: wrong",
    ]
    print_table(f"{name}, % of all frames", header, rows)

    names, refused = split.train.names, []
    for fold in range(4):
        strangers = names[fold::4]
        known = eigenpose.train(*split.train.only(set(names) - set(strangers)), occlusion=True)
        refused.append(
            100 * np.mean(known.predict_batch(split.test.only(strangers).images).index < 0)
        )
    print_table(
        "Every fourth object left out",
        ["", "1st", "2nd", "3rd", "4th"],
        [["strangers refused %", *refused]],
    )


def _both(first: Fault, second: Fault) -> Fault:
    return lambda image, rng: second(first(image, rng), rng)
