"""Angle error and honesty, beside nearest-view matching and the small CNN."""

import eigenpose
from eigenpose.synthetic import clean, jitter, relight

from . import cnn, data, peers
from .data import Split
from .tables import print_table
from .workloads import Score, twenty_objects

_FAULTS = clean, jitter, relight
_OURS = ["named %", "mean", "median", "p95", "refused %", "wrong but ok %"]


def main() -> None:
    for views in data.VIEWS:
        _against_peers(views)
    _other_sets()


def _errors(score: Score) -> list[float]:
    return [score.named, score.mean, score.percentile(50), score.percentile(95)]


def _ours(
    split: Split, faults: tuple[eigenpose.synthetic.Fault, ...], color: str | None = None
) -> list[list[float]]:
    """A row for each fault: errors under forced choice, then what the default model does."""
    forced, usual = (
        eigenpose.train(*split.train, false_reject=share, color=color) for share in (0, 0.01)
    )
    rows = []
    for fault in faults:
        frames = split.test.spoiled(fault, seed=3)
        judged = eigenpose.evaluate(usual, *frames).overall
        score = Score.of_batch(forced.predict_batch(frames.images), frames, forced)
        rows.append([*_errors(score), 100 * judged.unknown, 100 * judged.wrong_but_ok])
    return rows


def _against_peers(views: int) -> None:
    name, split = twenty_objects(views)
    rivals = (
        peers.NumpyPca(split.train),
        peers.AugmentedPca(split.train),
        cnn.train(split.train).peer,
    )
    rows: list[list[object]] = []
    for fault, ours in zip(_FAULTS, _ours(split, _FAULTS), strict=True):
        frames = split.test.spoiled(fault, seed=3)
        rows.append([f"{fault.__name__}: eigenpose", *ours])
        for peer in rivals:
            score = Score.of(*peer.many(frames.images), frames, split.train.names)
            # A peer never refuses, so every answer counts as ok.
            rows.append(
                [f"{fault.__name__}: {peer.name}", *_errors(score), None, 100 * score.wrong.mean()]
            )
    print_table(f"{name}, {views} views", ["", *_OURS], rows)


def _other_sets() -> None:
    sets = {
        "rendered, dark": data.rendered(background=0.05),
        "rendered, light": data.rendered(background=0.9),
        "rendered, 12 views": data.rendered(views=12),
    }
    for name, photos in (
        ("COIL-100, first 50", data.coil100()),
        ("whole frames", data.whole_frames()),
    ):
        if photos is not None:
            sets[name] = data.split(photos)
    rows: list[list[object]] = []
    for name, split in sets.items():
        faults = clean, relight
        rows += [
            [f"{name}, {f.__name__}", *row]
            for f, row in zip(faults, _ours(split, faults), strict=True)
        ]

    dials = data.dials()
    rows += [[f"mixed dials, color={c!r}", *_ours(dials, (clean,), c)[0]] for c in (None, "rgb")]
    nearest = peers.NumpyPca(dials.train)
    score = Score.of(*nearest.many(dials.test.images), dials.test, dials.train.names)
    rows.append([f"mixed dials, {nearest.name}", *_errors(score), None, 100 * score.wrong.mean()])
    print_table("Other sets", ["", *_OURS], rows)
