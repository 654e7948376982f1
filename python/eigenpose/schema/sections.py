"""The one module that knows the sections' tags; docs/format.md specifies them."""

import json
import math
from typing import Any

import numpy as np

from .. import _core
from .container import Sections, encode
from .records import (
    SKETCHED,
    Array,
    Axis,
    Contents,
    Drawing,
    Eigenspace,
    Limits,
    Manifold,
    ObjectModel,
    Sheet,
)

_COLORS = (None, "rgb", "bgr")
_BLOCKS = ("HLIM", "HMEA", "HROO", "HGAI")


def to_bytes(contents: Contents) -> bytes:
    return encode([_shared_sections(contents.eigenspace), *map(_own_sections, contents.objects)])


def from_bytes(file: bytes) -> Contents:
    """The contents of a file that the core has accepted, in any released format."""
    shared, *objects = _core.sections(file)
    try:
        eigenspace = _eigenspace(shared)
        return Contents(eigenspace, tuple(_object(own, eigenspace) for own in objects))
    except ValueError as error:
        raise ValueError(f"the model is damaged ({error}); copy it or train it again") from None


def _shared_sections(space: Eigenspace) -> Sections:
    sizes = len(space.mask), len(space.eigenimages), _COLORS.index(space.color)
    head = [space.circle, *sizes, space.may_refuse, space.occlusion, space.mirrored, space.scored]
    return _present(
        HEAD=np.array(head, np.int32),
        VIEW=_floats([*space.region, *space.aspects]),
        MASK=space.mask,
        BASE=_floats(space.eigenimages),
        BLOK=space.block_rows,
        USED=None if space.used is None else space.used.astype(np.uint8),
        BACK=_floats(space.backdrop),
        OPTS=_to_json(space.options),
    )


def _eigenspace(sections: Sections) -> Eigenspace:
    head = sections["HEAD"].tolist()
    circle, side, components, color, may_refuse, occlusion, mirrored, scored = head
    left, top, right, bottom, narrowest, widest = sections["VIEW"].tolist()
    used, backdrop = sections.get("USED"), sections.get("BACK")
    if used is not None:
        used = used.reshape(2, math.isqrt(used.size // 2), -1).astype(bool)
        backdrop = None if backdrop is None else backdrop.reshape(*used.shape[1:], -1)
    return Eigenspace(
        eigenimages=sections["BASE"].reshape(components, -1),
        scored=scored,
        mask=sections["MASK"].reshape(side, side),
        region=(left, top, right, bottom),
        aspects=(narrowest, widest),
        color=_COLORS[color],
        mirrored=bool(mirrored),
        circle=bool(circle),
        may_refuse=bool(may_refuse),
        occlusion=bool(occlusion),
        options=_from_json(sections.get("OPTS")),
        block_rows=sections.get("BLOK"),
        used=used,
        backdrop=backdrop,
    )


def _own_sections(own: ObjectModel) -> Sections:
    manifold, drawing = own.manifold, own.drawing
    kind = [isinstance(own.label, int), own.in_plane, own.origin_turns, own.outlined]
    box = drawing and [
        *drawing.views.shape[:0:-1],
        *drawing.centre,
        drawing.cell,
        drawing.blur,
        drawing.contrast,
        drawing.spin,
    ]
    return _present(
        NAME=np.frombuffer(str(own.label).encode(), np.uint8),
        KIND=np.array(kind, np.int32),
        POSE=_floats([own.period, own.lowest]),
        SIZE=_floats([*own.size, *own.origin]),
        GRID=_floats(own.sheets),
        LIMS=_floats(own.limits),
        MEAN=_floats(manifold.means),
        STEP=_floats(manifold.estimators),
        ERRS=_floats(manifold.errors),
        SKET=_floats(manifold.sketches),
        ROOT=manifold.roots,
        GAIN=_floats(manifold.gains),
        PLAC=_floats(manifold.placements),
        MOVE=_floats(own.reach),
        CIRC=_floats(own.circle),
        DBOX=_floats(box),
        DRAW=None if drawing is None else drawing.views,
        NOTE=_to_json(own.notes),
        **dict(zip(_BLOCKS, own.blocks, strict=False)),
    )


def _object(sections: Sections, space: Eigenspace) -> ObjectModel:
    integer, in_plane, origin_turns, outlined = map(bool, sections["KIND"])
    name, size = sections["NAME"].tobytes().decode(), len(space.eigenimages)
    period, lowest = sections["POSE"].tolist()
    width, height, x, y = sections["SIZE"].tolist()
    means, gains = sections["MEAN"].reshape(-1, size), sections["GAIN"].reshape(-1, space.scored)
    manifold = Manifold(
        means=means,
        estimators=sections["STEP"].reshape(len(means), -1, size),
        errors=sections["ERRS"].reshape(-1, 3),
        sketches=sections["SKET"].reshape(-1, SKETCHED, SKETCHED),
        roots=sections["ROOT"].reshape(len(gains), -1),
        gains=gains,
        placements=sections["PLAC"].reshape(-1, 4, space.scored + 1),
    )
    grid = sections["GRID"].reshape(-1, 2, len(Axis._fields)).tolist()
    return ObjectModel(
        label=int(name) if integer else name,
        period=period,
        lowest=lowest,
        sheets=tuple(Sheet(_axis(*turn), _axis(*tilt)) for turn, tilt in grid),
        manifold=manifold,
        size=(width, height),
        origin=(x, y),
        limits=Limits(*sections["LIMS"].tolist()),
        in_plane=in_plane,
        origin_turns=origin_turns,
        reach=tuple(sections["MOVE"].tolist()),
        outlined=outlined,
        drawing=_drawing(sections) if "DRAW" in sections else None,
        circle=sections["CIRC"].reshape(2, -1) if space.circle else None,
        blocks=tuple(sections[tag] for tag in _BLOCKS if tag in sections),
        notes=_from_json(sections.get("NOTE")),
    )


def _axis(start: float, step: float, knots: float, closed: float, *counts: float) -> Axis:
    return Axis(start, step, int(knots), bool(closed), *map(int, counts))


def _drawing(sections: Sections) -> Drawing:
    columns, rows, planes, x, y, cell, blur, contrast, spin = sections["DBOX"].tolist()
    views = sections["DRAW"].reshape(-1, int(planes), int(rows), int(columns))
    return Drawing(views, (x, y), cell, blur, contrast, int(spin))


def _present(**sections: Array | None) -> Sections:
    return {tag: array for tag, array in sections.items() if array is not None}


def _floats(values: Any) -> Array | None:
    return None if values is None else np.asarray(values, np.float32)


def _to_json(value: object) -> Array | None:
    if not value:
        return None
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return np.frombuffer(text.encode(), np.uint8)


def _from_json(section: Array | None) -> Any:
    return {} if section is None else json.loads(section.tobytes())
