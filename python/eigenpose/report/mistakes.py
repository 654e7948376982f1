"""The sections about frames that went badly."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
from PIL import Image

from ..data.frames import readable
from ..data.images import ImageLike
from ..evaluation import Frames
from ..pictures import displayed
from ..text import escaped, html_table
from . import markup, plots

_PAIRS = 40
_THUMBNAILS = 8  # of each kind
_THUMBNAIL_SIDE = 160


def confusions(frames: Frames) -> str:
    """A list and not a matrix, which would be nearly empty, and unreadable for many objects."""
    rows = np.flatnonzero((frames.status != "unknown") & (frames.label != frames.true_label))
    if not rows.size:
        return markup.section("Confusions", "No frame was taken for another object.")
    pairs = Counter((frames.true_label[row], frames.label[row]) for row in rows)
    ok = rows[frames.status[rows] == "ok"]
    trusted = Counter((frames.true_label[row], frames.label[row]) for row in ok)
    totals = Counter(frames.true_label)
    lines = [
        [truth, answer, count, f"{count / totals[truth]:.1%}", trusted[truth, answer]]
        for (truth, answer), count in pairs.most_common(_PAIRS)
    ]
    cut = f" These are the commonest {_PAIRS} of {len(pairs)} pairs." * (len(pairs) > _PAIRS)
    header = ["object", "taken for", "frames", "share of its frames", "called ok"]
    table = html_table(header, lines, names=2)
    return markup.section("Confusions", "Frames that were given another label." + cut, table)


def distances(frames: Frames) -> str:
    refused = frames.status == "unknown"
    groups = [
        (plots.BLUE, "known, answered", frames.known & ~refused),
        (plots.AMBER, "known, refused", frames.known & refused),
        (plots.RED, "strangers, answered", ~frames.known & ~refused),
        (plots.GREY, "strangers, refused", ~frames.known & refused),
    ]
    plot = plots.distances([(color, frames.distance[rows]) for color, _, rows in groups])
    advice = " To see where strangers fall, evaluate photos of objects that the model lacks."
    return markup.section(
        "Known and refused distances",
        "Distance is a frame's misfit, and 1 is the limit of a known object. The wider the gap "
        "around 1, the safer the decision. The end bars hold all that lies beyond them."
        + advice
        * bool(frames.known.all()),
        markup.legend((color, f"{name}: {rows.sum()}") for color, name, rows in groups),
        markup.picture(plot, "Histogram of distances"),
    )


def worst(frames: Frames, images: Sequence[ImageLike], *, bgr: bool) -> str:
    size = np.abs(frames.error)
    # A wrong answer that was called ok is the costliest kind, and a wrong label costs most.
    harm = 1000 * (frames.status == "ok") + np.nan_to_num(size, nan=360)
    kinds = [
        ("Wrong object or pose", frames.wrong, harm),
        ("Known, but refused", frames.known & (frames.status == "unknown"), frames.distance),
        ("Largest errors among the rest", ~frames.wrong & ~np.isnan(size), size),
    ]
    parts = []
    for title, chosen, badness in kinds:
        rows = np.flatnonzero(chosen)
        shown = rows[np.argsort(-badness[rows], kind="stable")][:_THUMBNAILS]
        figures = [
            markup.figure(
                markup.picture(_thumbnail(images[row], bgr), frames.name[row]),
                _caption(frames, row),
            )
            for row in shown
        ]
        count = f"{len(shown)} of {len(rows)}" if rows.size else "none"
        parts += [f"<h3>{title}: {count}</h3>", markup.grid("frames", figures)]
    return markup.section("Worst frames", "Each with its file, its truth and its answer.", *parts)


def _caption(frames: Frames, row: int) -> str:
    truth = f"{escaped(frames.true_label[row])} at {frames.true_angle[row]:.1f}°"
    answer = f"{escaped(frames.label[row])} at {frames.angle[row]:.1f}°<br>{frames.status[row]}"
    if frames.status[row] == "unknown":
        answer = f"unknown: {frames.reason[row]}<br>distance {frames.distance[row]:.2f}"
    return f"<b>{escaped(PurePath(frames.name[row]).name)}</b><br>{truth}<br>→ {answer}"


def _thumbnail(image: ImageLike, bgr: bool) -> Image.Image:
    thumbnail = displayed(readable(image, bgr=bgr), bgr=bgr)
    thumbnail.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    return thumbnail
