"""The plots. None holds a label: those stay text in the page around them."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize, to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import MaxNLocator
from PIL import Image

from .geometry import Array, Surface, Trace

BLUE, AMBER, RED, GREY = "#2563eb", "#f59e0b", "#dc2626", "#9ca3af"
BAND, FAINT = "#dbeafe", "#d1d5db"
# Ten strong colours, then their pale twins.
PALETTE = [to_hex(colormaps["tab20"](i)) for i in (*range(0, 20, 2), *range(1, 20, 2))]
ANGLE_COLORS = colormaps["hsv"]
STYLE = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "grid.color": "#e5e7eb",
    **{f"axes3d.{axis}axis.panecolor": "white" for axis in "xyz"},
    "axes.labelcolor": "#4b5563",
    "xtick.color": "#4b5563",
    "ytick.color": "#4b5563",
}

_DPI = 150
# Looking down on the eigenspace from one corner: the rows point right and up.
_CAMERA = np.array([[0.866, -0.5, 0], [0.211, 0.366, 0.906]])
_EDGE = 1.0  # degrees outside what was learned, within which a pose still counts as covered
_DISTANCES = np.geomspace(1 / 64, 64, 97)  # bin edges; one of them is at 1


class ObjectPlot:
    """Error against angle, beside the manifold or the circle.

    Making axes takes longer than drawing them, so one figure is refilled for every object.
    """

    def __init__(self, *, circle: bool) -> None:
        self._figure = Figure((5.2, 1.75), _DPI)
        self._errors = self._figure.add_axes((0.115, 0.22, 0.555, 0.74))
        self._errors.set_xlabel("true angle", labelpad=1)
        self._errors.set_ylabel("error")
        self._errors.yaxis.set_label_coords(-0.15, 0.5)
        self._errors.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 1.5, 3, 4.5, 6, 9, 10]))
        self._errors.yaxis.set_major_locator(MaxNLocator(4, symmetric=True))
        self._errors.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        self._dots = self._errors.scatter([], [], s=9, linewidths=0)
        (self._misses,) = self._errors.plot([], [], "x", color=RED, markersize=4)
        (self._refusals,) = self._errors.plot([], [], "|", color="black", markersize=6)
        self._band = Rectangle((0, 0), 1, 0, color=BAND, linewidth=0, zorder=-1)
        self._band.set_transform(self._errors.get_yaxis_transform())
        self._errors.add_artist(self._band)

        self._shape = self._figure.add_axes((0.68, 0.02, 0.32, 0.96), aspect="equal")
        self._shape.set_axis_off()
        self._curves = LineCollection([], cmap=ANGLE_COLORS, clim=(0, 1), capstyle="round")
        self._shape.add_collection(self._curves)
        self._points = self._shape.scatter([], [], s=9, linewidths=0)
        self._shape.add_patch(Circle((0, 0), 1, fill=False, color=GREY, visible=circle, zorder=0))

    def set_errors(self, angles: Array, errors: Array, status: Array, band: float) -> None:
        """Frames with no error, because they were misnamed or refused, line the top and bottom."""
        named, refused = ~np.isnan(errors), status == "unknown"
        reach = max(np.abs(errors[named]).max(initial=0.1), band)
        self._dots.set_offsets(np.column_stack([angles, errors])[named])
        self._dots.set_facecolor(np.where(status[named] == "ok", BLUE, AMBER).tolist())
        for line, rows, height in (
            (self._misses, ~named & ~refused, 1.2),
            (self._refusals, refused, -1.2),
        ):
            line.set_data(angles[rows], np.full(rows.sum(), height * reach))
        self._band.set_bounds(0, -band, 1, 2 * band)
        low, high = angles.min(), angles.max()
        margin = 0.04 * (high - low) + 0.5
        self._errors.set(xlim=(low - margin, high + margin), ylim=(-1.33 * reach, 1.33 * reach))

    def set_manifold(self, traces: Sequence[Trace]) -> None:
        flat = [trace.points @ _CAMERA.T for trace in traces]
        self._curves.set_segments(
            list(np.concatenate([np.stack([f[:-1], f[1:]], 1) for f in flat]))
        )
        self._curves.set_array(np.concatenate([trace.phases[:-1] for trace in traces]))
        low, high = np.concatenate(flat).min(0), np.concatenate(flat).max(0)
        self._look_at((low + high) / 2, max((high - low).max() / 2, 1e-3))

    def set_circle(self, frames: Trace) -> None:
        self._points.set_offsets(frames.points)
        self._points.set_facecolor(ANGLE_COLORS(frames.phases).tolist())
        self._look_at(np.zeros(2), np.abs(frames.points).max(initial=1.1))

    def draw(self) -> Image.Image:
        return _drawn(self._figure)

    def _look_at(self, centre: Array, reach: float) -> None:
        xlim, ylim = centre[:, None] + 1.08 * reach * np.array([-1, 1])
        self._shape.set(xlim=xlim, ylim=ylim)


def manifolds(objects: Sequence[Sequence[Trace]]) -> Image.Image:
    """All the objects in one space. Those beyond the palette are a grey backdrop."""
    figure = Figure((5.6, 4.4), _DPI)
    axes: Axes = figure.add_axes((0, 0.04, 0.94, 0.98), projection="3d")
    for index, traces in reversed(list(enumerate(objects))):
        color, width = (PALETTE[index], 1.3) if index < len(PALETTE) else (FAINT, 0.4)
        for trace in traces:
            axes.plot(*trace.points.T, color=color, linewidth=width)
    axes.set(xlabel="component 1", ylabel="component 2", zlabel="component 3")
    axes.locator_params(nbins=4)
    axes.tick_params(pad=0)
    return _drawn(figure)


def distances(groups: Sequence[tuple[str, Array]]) -> Image.Image:
    """Stacked histograms of (colour, distances). The end bins take all that lies beyond them."""
    figure = Figure((11, 2.4), _DPI)
    axes = figure.add_axes((0.06, 0.19, 0.92, 0.76), xlabel="distance", ylabel="frames")
    below = np.zeros(len(_DISTANCES) - 1)
    for color, values in groups:
        counts = np.histogram(values.clip(_DISTANCES[0], _DISTANCES[-1]), _DISTANCES)[0]
        axes.stairs(below + counts, _DISTANCES, baseline=below, fill=True, color=color)
        below = below + counts
    axes.axvline(1, color="black", linewidth=0.8, linestyle="--")
    axes.set_xscale("log", base=2)
    axes.set_xticks(_DISTANCES[::8], [f"{edge:.2g}" for edge in _DISTANCES[::8]])
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set(xlim=_DISTANCES[[0, -1]], ylim=(0, 1.05 * below.max()))
    return _drawn(figure)


def pose_maps(surfaces: Sequence[Surface], poses: Array, errors: Array, ok: Array) -> Image.Image:
    """Error and coverage over angle and tilt, with a mark for each frame at its true pose."""
    figure = Figure((11, 2.5), _DPI)
    left, right = (figure.add_axes((x, 0.18, 0.38, 0.76)) for x in (0.05, 0.55))
    measured = np.concatenate([s.error[s.outside <= _EDGE] for s in surfaces] + [errors[ok]])
    scale = Normalize(0, np.nanpercentile(np.r_[measured, 0.1], 98))
    angles, tilts = poses.T
    for s in surfaces:
        error = np.ma.masked_where(s.outside > _EDGE, s.error)
        cells = left.pcolormesh(s.angles, s.tilts, error, cmap="YlOrRd", norm=scale)
        beyond = right.pcolormesh(s.angles, s.tilts, s.outside, cmap="Greys", vmin=0, vmax=20)
    left.scatter(
        angles, tilts, s=14, c=errors, cmap="YlOrRd", norm=scale, edgecolors="black", lw=0.4
    )
    right.scatter(angles, tilts, s=14, c=np.where(ok, BLUE, RED).tolist(), lw=0)
    for axes, colors, name in (left, cells, "error"), (right, beyond, "degrees outside"):
        axes.set(xlabel="angle", ylabel="tilt")
        figure.colorbar(colors, axes.inset_axes((1.02, 0, 0.025, 1)), label=name)
    return _drawn(figure)


def eigenimage(planes: Array) -> Image.Image:
    """(plane, row, column) from -1 to 1, with the planes one above another."""
    colors = colormaps["RdBu_r"].with_extremes(bad=GREY)
    return Image.fromarray(colors(np.concatenate(planes) / 2 + 0.5, bytes=True)[..., :3])


def _drawn(figure: Figure) -> Image.Image:
    """With a palette, the file is a third of the size, and quicker to compress."""
    uncompressed = io.BytesIO()
    figure.savefig(uncompressed, format="tiff")
    image = Image.open(uncompressed).convert("RGB").quantize(255, Image.Quantize.FASTOCTREE)
    # Quantizing averages the background with the palest ink, which would show as a grey box.
    image.putpalette([255 if level > 249 else level for level in image.getpalette() or []])
    return image
