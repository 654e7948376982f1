"""How the time of a frame depends on the objects, the method, and what the frame shows."""

import numpy as np

import eigenpose
from eigenpose.synthetic import occlude

from . import data
from .tables import print_table
from .timing import each, race
from .workloads import Score, mixed, noise, twenty_objects


def main() -> None:
    _objects()
    _methods()
    _contents()


def _objects() -> None:
    jobs, facts = {}, []
    for count in (1, 20, 100, 200, 1000):
        split = data.rendered(count, tests=max(2, 1000 // count))
        model, frames = eigenpose.train(*split.train), mixed(split.test)
        some = frames.take(np.arange(1000))
        batch = model.predict_batch(frames.images)
        exhaustive = np.array(
            [model.candidates(image, 1)[0].label for image in frames.images], object
        )
        score = Score.of_batch(batch, frames, model)
        facts.append([score.named, score.mean, 100 * np.mean(batch.label == exhaustive)])
        jobs[count] = each(model.predict, some.images)
    # Each takes turns with the 20-object model, and with no other.
    times = [race({"this": job, "twenty": jobs[20]}, 1000) for job in jobs.values()]
    rows = [
        [n, t["this"], t["this"] / t["twenty"], *f]
        for n, t, f in zip(jobs, times, facts, strict=True)
    ]
    header = ["objects", "us", "times 20's", "named %", "mean error", "as exhaustive %"]
    print_table("Rendered objects, half clean and half relit", header, rows)


def _methods() -> None:
    name, split = twenty_objects()
    images = mixed(split.test).images
    methods = "pi", "ci", "cc", "pe", "circle"
    jobs = {m: each(eigenpose.train(*split.train, method=m).predict, images) for m in methods}
    times = [race({m: job}, len(images))[m] for m, job in jobs.items()]
    print_table(f"{name}, by method", ["", *methods], [["us", *times]])


def _contents() -> None:
    name, split = twenty_objects()
    names = split.train.names
    known = [label for i, label in enumerate(names) if i % 4]
    frames = mixed(split.test)
    stacks = {
        "known": frames.only(known).images,
        "strangers": frames.only(set(names) - set(known)).images,
        "noise": noise(540),
        "10% hidden": split.test.only(known).spoiled(occlude("flat", 0.1)).images,
    }
    jobs = {kind: np.resize(stack, (540, 128, 128)) for kind, stack in stacks.items()}
    rows = []
    for occlusion in (False, True):
        model = eigenpose.train(*split.train.only(known), occlusion=occlusion)
        times = [
            race({kind: each(model.predict, stack)}, 540)[kind] for kind, stack in jobs.items()
        ]
        rows.append([f"occlusion={occlusion}", *times])
    print_table(f"15 objects of {name}, us by what the frame shows", ["", *jobs], rows)
