"""Accuracy against the hidden share, for objects in their place and displaced."""

import numpy as np

from eigenpose.synthetic import OCCLUDERS, clean, jitter, occlude

from .data import Photos
from .settings import sized
from .tables import publish
from .workloads import Score, only, rebuilt, twenty_objects


def main() -> None:
    work = twenty_objects(36)
    model, rows = rebuilt(work.model, occlusion=True), []
    test = work.test.take(np.arange(0, len(work.test.labels), sized(1, 6)))
    half = only(model, work.train.names[::2])
    for title, fault in (("", clean), (", jittered", jitter)):
        for share in (0.1, 0.25, 0.4):
            frames = _hidden(test.spoiled(fault, seed=4), share)
            score, strangers = Score.of(model, frames), frames.only(work.train.names[1::2])
            plain, accepted = Score.of(work.model, frames).within(5), Score.of(half, strangers).ok
            figures = score.within(5), score.ok, score.wrong_but_ok, accepted, plain
            rows.append([f"{share:.0%}{title}", *figures])
    header = "right", "ok", "wrong but ok", "strangers ok", "right without `occlusion`"
    publish("occlusion", [f"{work.name}, hidden", *header], rows)


def _hidden(photos: Photos, share: float) -> Photos:
    return photos.spoiled(lambda image, rng: occlude(rng.choice(OCCLUDERS), share)(image, rng), 5)
