"""Draw the README's picture from rendered objects: `python -m bench.picture`."""

from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import eigenpose
from eigenpose.report import geometry, plots
from eigenpose.synthetic import Solid, relight, turntable

_TARGET = Path(__file__).parents[1] / "docs" / "images" / "demo.png"
_KNOWN, _STRANGER = range(5), 5
_LOOK = {"size": 192, "color": True, "background": 0.0}


def main() -> None:
    model = eigenpose.train(*turntable(_KNOWN, range(0, 360, 10), **_LOOK))
    rng = np.random.default_rng(0)
    with matplotlib.style.context(["default", plots.STYLE]):
        figure = Figure((9.6, 4.2), 130)
        layout = {"left": 0.01, "right": 0.53, "top": 0.9, "bottom": 0.11}
        cells = figure.subplots(2, 3, gridspec_kw=layout | {"wspace": 0.04, "hspace": 0.38})
        for axes, seed in zip(cells.flat, [*_KNOWN, _STRANGER], strict=True):
            angle = rng.uniform(0, 360)
            frame = relight(Solid(seed).render(angle, **_LOOK), rng)
            result = model.predict(frame)
            answer, color = result.status, "black"
            if result.label is not None:
                answer = f"{result.label} at {result.angle:.1f}°, {result.status}"
                color = plots.PALETTE[model.labels.index(result.label)]
            truth = f"truth: {angle:.1f}°" if seed in _KNOWN else "truth: never learned"
            axes.imshow(frame)
            axes.set_axis_off()
            under = {"transform": axes.transAxes, "ha": "center", "va": "top"}
            axes.text(0.5, -0.04, answer, color=color, weight="bold", size=8.5, **under)
            axes.text(0.5, -0.17, truth, color="#4b5563", **under)
        curves = [geometry.manifold(model, label) for label in model.labels]
        plots.draw_manifolds(figure, (0.53, 0.04, 0.44, 0.93), curves)
        figure.text(0.27, 0.94, "New frames, shifted and relit", ha="center", size=11)
        figure.text(0.76, 0.94, "What it learned: a curve for each object", ha="center", size=11)
        figure.savefig(_TARGET)
    # A palette makes the file several times smaller.
    image = Image.open(_TARGET).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=4)
    image.save(_TARGET, optimize=True)


if __name__ == "__main__":
    main()
