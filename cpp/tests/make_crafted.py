"""Write tiny models from docs/format.md alone, whole and damaged: make_crafted.py FOLDER

They know a ramp of brightness, whose angle is the direction in which it rises. The whole ones are
also the fuzzers' seeds.
"""

import shutil
import struct
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenpose.schema.container import Sections, encode

DEVIATION = 0.05  # of each component, at every knot
PHOTO, CELLS = 32, 16  # pixels across a photo, and cells across a drawing
TILT_STEP = 0.2  # of the third component, from one row of knots to the next


def floats(*values: float) -> np.ndarray:
    return np.array(values, np.float32)


def text(label: str) -> np.ndarray:
    return np.frombuffer(label.encode(), np.uint8)


def sealed(body: bytes, version: int = 2) -> bytes:
    header = struct.pack("<8sIIQ", b"EPOSE\r\n\x1a", version, zlib.crc32(body), 24 + len(body))
    return header + body


def directions(degrees: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def round_factors(count: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    root = 32000 * np.eye(size, dtype=np.int16)[np.tril_indices(size)]
    return np.tile(root, count), np.full(count * size, 1 / (32000 * DEVIATION), np.float32)


def drawing(degrees: np.ndarray, colour: bool, spin: int) -> Sections:
    """A ramp that fills the photo, rising in each of some directions."""
    places = (np.indices((CELLS, CELLS))[::-1] - (CELLS - 1) / 2) / CELLS
    ink = 0.5 + 0.7 * np.tensordot(directions(degrees), places, 1)
    planes = [ink, 1, 1, *([0, 128 / 255] if colour else [])]
    views = np.rint(255 * np.stack(np.broadcast_arrays(*planes), axis=1)).astype(np.uint8)
    centre, cell = PHOTO / 2, PHOTO / CELLS
    box = floats(CELLS, CELLS, len(planes), centre, centre, cell, 0.55, ink.std(), spin)
    return {"DBOX": box, "DRAW": views}


def model(
    side: int = 4,
    *,
    circle: bool = False,
    closed: bool = True,
    tilted: bool = False,
    colour: bool = False,
    drawn: bool = False,
    spin: int = 0,
    occlusion: bool = False,
    objects: int = 1,
    region: tuple[float, ...] = (0, 0, 1, 1),
) -> list[Sections]:
    """One that is `drawn` takes a second look at every frame. The tilt bends the ramp."""
    size = 3 if tilted else 2
    x, y = np.indices((side, side))[::-1] - (side - 1) / 2
    eigenimages = np.zeros((size, 3 if colour else 1, side, side), np.float32)
    eigenimages[:, 0] = [image / np.linalg.norm(image) for image in (x, y, x * y)[:size]]
    shared = {
        "HEAD": np.array([circle, side, size, colour, 1, occlusion, 0, size], np.int32),
        "VIEW": floats(*region, 1e-9, 1e9),
        "MASK": np.ones(side * side, np.uint8),
        "BASE": eigenimages,
    }

    start, knots, rows = (0, 12, 1) if closed else (-30, 6, 4 if tilted else 1)
    views = np.arange(0, 360 if closed else 91, 15) if drawn and not spin else np.zeros(1)
    across = 2 if tilted else 1  # items of each lattice along the tilt
    turns = np.tile(start + 30 * np.arange(knots), rows)
    means, estimators = np.zeros((len(turns), size)), np.zeros((len(turns), size - 1, size))
    means[:, :2], estimators[:, 0, :2] = directions(turns), directions(turns + 90) / np.radians(30)
    if tilted:
        means[:, 2] = TILT_STEP * (np.arange(len(turns)) // knots - 1.5)
        estimators[:, 1, 2] = 1 / TILT_STEP
    roots, gains = round_factors(3 * across, size)
    own = {
        "NAME": text("ramp"),
        "KIND": np.array([0, spin != 0, spin != 0, drawn], np.int32),
        "MOVE": floats(1, 1, 1, 1),
        "POSE": floats(360, 0),
        "SIZE": floats(PHOTO, PHOTO, PHOTO / 2, PHOTO / 2),
        "GRID": floats(start, 30, knots, closed, 3, 2, len(views), 0, 20, rows, 0, *[across] * 3),
        "LIMS": floats(30, 0 if drawn else 1, 1, 0.2, 0.2, 1),
        "MEAN": floats(*means.flat),
        "STEP": floats(*estimators.flat),
        "ERRS": np.tile(floats(np.degrees(DEVIATION), 0.1, -1), len(turns)),
        "SKET": np.tile(floats(*(DEVIATION**2 * np.eye(16)).flat), len(turns)),
        "ROOT": roots,
        "GAIN": gains,
        "PLAC": np.zeros((2 * across, 4, size + 1), np.float32),
    }
    if circle:
        own["CIRC"] = eigenimages
    if drawn:
        own |= drawing(np.tile(views, across), colour, spin)
    others = [
        own | {"NAME": text(f"faint{i}"), "MEAN": own["MEAN"] / (i + 1)} for i in range(1, objects)
    ]
    return [shared, own, *others]


def in_format_1(groups: list[Sections], *, blocks: bool = False) -> list[Sections]:
    shared, *objects = groups
    old = [shared | {"HEAD": shared["HEAD"][:5]}]
    if blocks:
        unused = np.zeros((14, *shared["BASE"].shape[1:]), np.float32)
        old[0]["BLOK"] = np.concatenate([10 * shared["BASE"], unused])
    for own in objects:
        knots = int(own["GRID"][2])
        kept = {tag: own[tag] for tag in ("NAME", "POSE", "MEAN", "CIRC") if tag in own}
        kept |= {"CURV": own["GRID"][:4], "LIMS": floats(30, 1, 0)}
        kept["ROOT"], kept["GAIN"] = round_factors(knots, 2)
        if blocks:
            kept["HMEA"] = np.pad(own["MEAN"].reshape(knots, 2), ((0, 0), (0, 14)))
            kept["HROO"], kept["HGAI"] = round_factors(knots, 16)
            kept["HLIM"] = floats(3, 1, 0)
        old.append(kept)
    return old


@dataclass(frozen=True)
class Original:
    """A model to damage."""

    groups: list[Sections]
    version: int = 2

    def file(self) -> bytes:
        return sealed(encode(self.groups)[24:], self.version)

    def changed(self, tag: str, value: np.ndarray | tuple[int, float] | None) -> bytes:
        """With one section replaced or removed, or with one (index, value) in it set."""
        groups = [dict(group) for group in self.groups]
        group = groups[0] if tag in groups[0] else groups[1]
        if value is None:
            del group[tag]
        elif isinstance(value, tuple):
            group[tag] = group[tag].flatten()
            group[tag][value[0]] = value[1]
        else:
            group[tag] = value
        return Original(groups, self.version).file()


def damaged_in_any_format(original: Original) -> Iterator[tuple[str, bytes]]:
    """Files with a valid checksum, each after a part of the message that must refuse it."""
    (shared, own), changed = original.groups, original.changed
    for tag, array in (shared | own).items():
        if tag in ("NAME", "BLOK", "HLIM", "HMEA", "HROO", "HGAI"):
            continue
        if array.dtype == np.float32:
            for number in (np.nan, np.inf, -3e38):
                yield f"section {tag} holds a number that is not", changed(tag, (-1, number))
        longer = np.append(array, array.ravel()[:1])
        retyped = np.zeros(array.size, np.int32 if array.dtype == np.float32 else np.float32)
        yield f"section {tag} has the wrong size", changed(tag, longer)
        yield f"section {tag} has the wrong type", changed(tag, retyped)
        yield "drawing is missing" if tag == "DRAW" else f"{tag} is missing", changed(tag, None)
    for tag in ("ROOT", "GAIN"):
        for number in (0, -1):
            yield "not positive definite", changed(tag, (-1, number))

    yield "method is unknown", changed("HEAD", (0, 2))
    yield "resolution is out of range", changed("HEAD", (1, 2**31 - 1))
    yield "components are out of range", changed("HEAD", (2, -1))
    yield "components are out of range", changed("HEAD", (2, 257))
    yield "BASE has the wrong size", changed("HEAD", (2, 256))
    yield "region lies outside", changed("VIEW", (2, 1.5))
    yield "mask leaves nothing", changed("MASK", 0 * shared["MASK"])
    yield "period is out of range", changed("POSE", (0, 0))
    yield "threshold is not positive", changed("LIMS", (0, 0))
    yield "label is longer", changed("NAME", text("x" * 4097))


def damaged_in_format_1() -> Iterator[tuple[str, bytes]]:
    original = Original(in_format_1(model(circle=True), blocks=True), 1)
    yield from damaged_in_any_format(original)
    yield "no curves", original.changed("CURV", floats())
    yield "axis is malformed", original.changed("CURV", (1, 0))
    yield "curve is malformed", original.changed("CURV", (2, 3))
    yield "curve is malformed", original.changed("CURV", (2, 1e6))
    yield "MEAN has the wrong size", original.changed("CURV", (2, 128))


def damaged_in_format_2() -> Iterator[tuple[str, bytes]]:
    original = Original(model(circle=True, drawn=True))
    yield from damaged_in_any_format(original)
    changed = original.changed
    yield "resolution is out of range", changed("HEAD", (1, 3))
    yield "MASK has the wrong size", changed("HEAD", (1, 128))
    yield "colour order is unknown", changed("HEAD", (3, 3))
    yield "cannot be mirrored", changed("HEAD", (6, 1))
    yield "components are out of range", changed("HEAD", (7, 0))
    yield "components are out of range", changed("HEAD", (7, 3))
    yield "ROOT has the wrong size", changed("HEAD", (7, 1))
    yield "region lies outside", changed("VIEW", (1, 1))
    yield "aspect ratios are out of order", changed("VIEW", (4, 0))
    yield "size is out of range", changed("SIZE", (1, 0))
    for entry in ((1, -1), (2, -1), (3, 0), (4, 0)):
        yield "threshold is not positive", changed("LIMS", entry)
    yield "no sheets", changed("GRID", floats())
    yield "or too many", changed("GRID", np.tile(original.groups[1]["GRID"], 9))
    for entry in ((1, 0), (1, 361), (2, 3), (2, 1e6), (4, 0), (6, 1e6), (9, 2), (10, 1), (11, 2)):
        yield "axis is malformed", changed("GRID", entry)
    fine = original.groups[1]["GRID"].flatten()
    fine[8:10] = 0.1, 1000  # the step and the knots of the second axis
    yield "more than 4,096", changed("GRID", fine)
    for entry in ((0, 7), (1, 161), (2, 4)):
        yield "drawing has the wrong size", changed("DBOX", entry)
    for entry in ((3, 1e3), (4, -1e3), (5, 0), (5, 1e3), (6, 0.1), (6, 3), (7, 0), (8, 2)):
        yield "drawing is malformed", changed("DBOX", entry)
    for name in (b"a\0b", b"\xff", b"\x80", b"a\xc3", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90aa"):
        yield "label is not UTF-8", changed("NAME", np.frombuffer(name, np.uint8))

    yield "HLIM is missing", encode(model(occlusion=True))  # with no drawing, it needs blocks
    yield "not positive definite", Original(model()).changed("SKET", (-1, -1))
    tilted = Original(model(closed=False, tilted=True, drawn=True))
    yield "cannot have two angles", tilted.changed("HEAD", (0, 1))
    yield "cannot have two angles", tilted.changed("DBOX", (8, 1))
    both = np.concatenate([tilted.groups[1]["GRID"], original.groups[1]["GRID"]])
    yield "differ in their axes", tilted.changed("GRID", both)


def damaged_containers() -> Iterator[tuple[str, bytes]]:
    shared, own = model()
    body = encode([shared, own])[24:]
    yield "newer than", sealed(body, version=3)
    yield "version is 0", sealed(body, version=0)
    yield "no objects", encode([shared])
    yield "more than 10,000 objects", encode([shared, *[{"NAME": own["NAME"]}] * 10_001])
    yield "POSE appears twice", encode([shared, own, {"POSE": own["POSE"]}])
    extras = {f"XX{a}{b}": floats() for a in "ABCDEFGH" for b in "ABCDEFGH"}
    yield "too many sections", encode([shared | extras, own])
    yield "a section is cut short", sealed(body + b"MORE")
    for message, *header in (
        ("four capital letters", b"more", 0, 8),
        ("MORE has an unknown type", b"MORE", 4, 8),
        ("MORE ends inside a number", b"MORE", 3, 6),
        ("MORE is cut short", b"MORE", 0, 9),
        ("MORE is cut short", b"MORE", 0, 2**64 - 1),
    ):
        yield message, sealed(body + struct.pack("<4sIQ8x", *header))


def main(folder: Path) -> None:
    current = {
        "plain": model(),
        "circle": model(circle=True, objects=2),
        "open": model(closed=False, objects=3),
        "open-circle": model(circle=True, closed=False),
        "colour": model(5, colour=True, drawn=True),
        "cropped": model(17, region=(0.13, 0.2, 0.73, 0.8)),
        "wide": model(16),
        "extended": [group | {"XTRA": floats(np.nan)} for group in model()],
        "drawn": model(closed=False, drawn=True, objects=2),
        "spinning": model(drawn=True, spin=-1),
        "tilted": model(closed=False, tilted=True, drawn=True),
        "occlusion": model(closed=False, drawn=True, occlusion=True),
    }
    old = {
        "old": in_format_1(model()),
        "old-circle": in_format_1(model(5, circle=True, colour=True, closed=False, objects=2)),
        "old-wide": in_format_1(model(16, region=(0.13, 0.2, 0.73, 0.8))),
        "blocks": in_format_1(model(), blocks=True),
        "open-blocks": in_format_1(model(closed=False, objects=2), blocks=True),
    }
    for kind in ("whole", "damaged"):
        shutil.rmtree(folder / kind, ignore_errors=True)
        (folder / kind).mkdir(parents=True)
    for version, models in ((1, old), (2, current)):
        for name, groups in models.items():
            (folder / "whole" / f"{name}.epose").write_bytes(Original(groups, version).file())
    damaged = (*damaged_in_format_1(), *damaged_in_format_2(), *damaged_containers())
    for number, (message, file) in enumerate(damaged):
        (folder / "damaged" / f"{message}.{number}").write_bytes(file)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
