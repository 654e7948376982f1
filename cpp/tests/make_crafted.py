"""Write tiny models from docs/format.md alone, whole and damaged: make_crafted.py FOLDER

They know a ramp of brightness, whose angle is the direction in which it rises. The whole ones are
also the fuzzers' seeds.
"""

import shutil
import struct
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from eigenpose.schema.container import Sections, encode, floats, text_section

KNOTS = 12


def gaussians(tags: str, means: np.ndarray) -> Sections:
    """Round ones, with a standard deviation of 0.05."""
    size = means.shape[-1]
    root = 32000 * np.eye(size, dtype=np.int16)[np.tril_indices(size)]
    roots = np.tile(root, means.size // size)
    arrays = means.astype(np.float32), roots, np.full(means.size, 20 / 32000, np.float32)
    return dict(zip(tags.split(), arrays, strict=True))


def model(
    side: int = 4,
    *,
    circle: bool = False,
    closed: bool = True,
    colour: bool = False,
    blocks: bool = False,
    objects: int = 1,
    region: tuple[float, ...] = (0, 0, 1, 1),
) -> list[Sections]:
    ramps = np.zeros((2, 3 if colour else 1, side, side), np.float32)
    ramps[:, 0] = np.indices((side, side))[::-1] - (side - 1) / 2
    ramps /= np.linalg.norm(ramps[0])
    shared = {
        "HEAD": np.array([circle, side, 2, colour, 1], np.int32),
        "VIEW": floats(*region, 1e-9, 1e9),
        "MASK": np.ones(side * side, np.uint8),
        "BASE": ramps,
    }
    step = 360 / KNOTS if closed else 10
    phases = np.radians(step * np.arange(KNOTS))
    ring = np.column_stack([np.cos(phases), np.sin(phases)])
    own = {
        "NAME": text_section("ramp"),
        "POSE": floats(360, 0),
        "CURV": floats(0, step, KNOTS, closed),
        "LIMS": floats(30, 1, 0),
        **gaussians("MEAN ROOT GAIN", ring),
    }
    if circle:
        own["CIRC"] = ramps
    if blocks:
        shared["BLOK"] = np.concatenate([10 * ramps, np.zeros((14, *ramps.shape[1:]), np.float32)])
        own |= gaussians("HMEA HROO HGAI", np.pad(ring, ((0, 0), (0, 14))))
        own["HLIM"] = floats(3, 1, 0)
    others = [
        own | {"NAME": text_section(f"faint{i}"), "MEAN": own["MEAN"] / (i + 1)}
        for i in range(1, objects)
    ]
    return [shared, own, *others]


def changed(tag: str, value: np.ndarray | tuple[int, float] | None) -> bytes:
    """A model with one section replaced or removed, or with one (index, value) in it set."""
    groups = model(circle=tag == "CIRC", blocks=True)
    group = groups[0] if tag in groups[0] else groups[1]
    if value is None:
        del group[tag]
    elif isinstance(value, tuple):
        group[tag] = group[tag].flatten()
        group[tag][value[0]] = value[1]
    else:
        group[tag] = value
    return encode(groups)


def sealed(body: bytes, version: int = 1) -> bytes:
    header = struct.pack("<8sIIQ", b"EPOSE\r\n\x1a", version, zlib.crc32(body), 24 + len(body))
    return header + body


def damaged() -> Iterator[tuple[str, bytes]]:
    """Files with a valid checksum, each after a part of the message that must refuse it."""
    shared, own = model(blocks=True)
    for tag, array in (shared | own | {"CIRC": shared["BASE"]}).items():
        if array.dtype == np.float32:
            for number in (np.nan, np.inf, -3e38):
                yield f"section {tag} holds a number that is not", changed(tag, (-1, number))
        if tag != "NAME":
            longer = np.append(array, array.ravel()[:1])
            yield f"section {tag} has the wrong size", changed(tag, longer)
            yield f"section {tag} has the wrong type", changed(tag, _retyped(array))
        if tag not in ("NAME", "BLOK"):
            yield f"section {tag} is missing", changed(tag, None)
    for tag in ("ROOT", "GAIN", "HROO", "HGAI"):
        for number in (0, -1):
            yield "not positive definite", changed(tag, (-1, number))

    yield "method is unknown", changed("HEAD", (0, 2))
    yield "resolution is out of range", changed("HEAD", (1, 3))
    yield "resolution is out of range", changed("HEAD", (1, 2**31 - 1))
    yield "MASK has the wrong size", changed("HEAD", (1, 128))
    yield "components are out of range", changed("HEAD", (2, -1))
    yield "components are out of range", changed("HEAD", (2, 257))
    yield "BASE has the wrong size", changed("HEAD", (2, 256))
    yield "colour order is unknown", changed("HEAD", (3, 3))
    yield "region lies outside", changed("VIEW", (2, 1.5))
    yield "region lies outside", changed("VIEW", (1, 1))
    yield "aspect ratios are out of order", changed("VIEW", (4, 0))
    yield "mask leaves nothing", changed("MASK", 0 * shared["MASK"])
    yield "no blocks", changed("BLOK", floats())
    yield "period is out of range", changed("POSE", (0, 0))
    yield "threshold is not positive", changed("LIMS", (0, 0))
    yield "no curves", changed("CURV", floats())
    yield "curve is malformed", changed("CURV", (1, 0))
    yield "curve is malformed", changed("CURV", (2, 3))
    yield "ROOT has the wrong size", changed("CURV", (2, 128))
    yield "more than 128 knots", changed("CURV", (2, 1e6))
    yield "label is longer", changed("NAME", text_section("x" * 4097))
    for name in (b"a\0b", b"\xff", b"\x80", b"a\xc3", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90aa"):
        yield "label is not UTF-8", changed("NAME", np.frombuffer(name, np.uint8))

    body = encode([shared, own])[24:]
    yield "newer than", sealed(body, version=2)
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


def _retyped(array: np.ndarray) -> np.ndarray:
    return np.zeros(array.size, np.int32 if array.dtype == np.float32 else np.float32)


def main(folder: Path) -> None:
    whole = {
        "plain": model(),
        "circle": model(circle=True, objects=2),
        "open": model(closed=False, objects=3),
        "open-circle": model(circle=True, closed=False),
        "blocks": model(blocks=True),
        "open-blocks": model(blocks=True, closed=False, objects=2),
        "colour": model(5, colour=True),
        "cropped": model(17, region=(0.13, 0.2, 0.73, 0.8)),
        "wide": model(16),
        "extended": [group | {"XTRA": floats(np.nan)} for group in model()],
    }
    for kind in ("whole", "damaged"):
        shutil.rmtree(folder / kind, ignore_errors=True)
        (folder / kind).mkdir(parents=True)
    for name, groups in whole.items():
        (folder / "whole" / f"{name}.epose").write_bytes(encode(groups))
    for number, (message, file) in enumerate(damaged()):
        (folder / "damaged" / f"{message}.{number}").write_bytes(file)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
