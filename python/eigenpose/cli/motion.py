"""The picture that `predict --plot` draws: angle and speed against time."""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from .._core import Result
from ..data.saving import write_atomically
from ..pictures import SOFTWARE
from ..text import printable


def save_plot(path: Path, videos: Mapping[str, list[tuple[float, Result]]]) -> None:
    figure = Figure((8, 5), 150, layout="constrained")
    turned, speed = figure.subplots(2, sharex=True)
    lines = []
    for answers in videos.values():
        times, angles, speeds = np.reshape([(t, r.turned, r.speed) for t, r in answers], (-1, 3)).T
        lines += turned.plot(times, angles)
        speed.plot(times, speeds)
        doubted = np.array([result.status != "ok" for _, result in answers], bool)
        # Along the bottom edge, since such a frame may have no angle.
        edge = turned.get_xaxis_transform()
        (marks,) = turned.plot(times[doubted], np.zeros(doubted.sum()), "r|", transform=edge)
    legend = turned.legend([*lines, marks], [*map(printable, videos), "not ok"])
    for text in legend.get_texts():
        text.set_parse_math(False)  # a file's name may hold dollar signs
    turned.set_ylabel("turned (degrees)")
    speed.set(xlabel="time (s)", ylabel="speed (degrees/s)")
    for axes in turned, speed:
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": SOFTWARE})
    write_atomically(path, picture.getvalue())
