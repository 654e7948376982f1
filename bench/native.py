"""From C++: the plain Eigen peers, the instruction sets, the stages and the tail latency."""

import os
import subprocess
import sysconfig
from pathlib import Path

import numpy as np

import eigenpose

from . import data, peers
from .tables import print_table
from .workloads import mixed, noise, twenty_objects

_BUILD = data.CACHE / "native"
_FRAME_KB, _BASIS_KB, _KNOTS_KB = 16, 8, 13  # bytes that the stages read; four knots at least
_SHORTLIST_KB = 9 + 6  # the objects' Gaussians, and one object's arcs


def main() -> None:
    source, eigen = Path(__file__).parent / "cpp", sysconfig.get_path("purelib")
    configure = ["cmake", "-S", source, "-B", _BUILD, f"-DCMAKE_PREFIX_PATH={eigen}"]
    for command in (configure, ["cmake", "--build", _BUILD, "--parallel", "2"]):
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    name = _write_inputs()
    got = _run()

    titles = {
        "nearest": "PCA + nearest view (Eigen)",
        "exhaustive": "Exhaustive Mahalanobis (Eigen)",
    }
    rows = [
        [t, got[k], got[f"ours against {k}"], got[k] / got[f"ours against {k}"]]
        for k, t in titles.items()
    ]
    print_table(f"{name} from C++, us a frame", ["peer", "peer", "eigenpose", "ratio"], rows)

    order = ["avx512", "avx2", "neon", "scalar"]
    usable = [
        s for s in order[order.index(eigenpose.simd()) :] if s != "neon" or s == eigenpose.simd()
    ]
    times = [_run("quick", simd=simd)["ours against nearest"] for simd in usable]
    print_table(
        "A batch from C++, us a frame",
        ["one by one", "predict_batch"],
        [[got["one by one"], got["batch"]]],
    )
    print_table("By instruction set", ["", *usable], [["us", *times]])

    far, near = got["read far"] / _FRAME_KB, got["read near"] / _FRAME_KB
    stages = {
        "vectorize": ("vectorize", _FRAME_KB * far),
        "project": ("project", _BASIS_KB * near),
        "shortlist": ("shortlist", _SHORTLIST_KB * near),
        "refine and judge": ("search", _KNOTS_KB * far),
    }
    ends = [0, *(got[key] for key, _ in stages.values())]
    spent = np.diff(ends)
    limits = [
        [t, us, floor, us / floor]
        for (t, (_, floor)), us in zip(stages.items(), spent, strict=True)
    ]
    print_table("Stages", ["", "us", "reading its bytes, us", "ratio"], limits)

    cases = {
        "warm": "warm, 1,000,000 calls",
        "idle": "a timed wait of one query's length",
        "cold": "caches flushed, 10,000 calls",
        "paced": "33 ms apart, 1,000 calls",
    }
    marks = ["p50", "p99", "p99.9", "worst"]
    tails = [[title, *(got[f"{case} {mark}"] for mark in marks)] for case, title in cases.items()]
    print_table("Latency over known, stranger and noise frames, us", ["", *marks], tails)


def _run(*arguments: str, simd: str = "") -> dict[str, float]:
    env = os.environ | {"EIGENPOSE_SIMD": simd}
    lines = subprocess.check_output([_BUILD / "native", *arguments], cwd=_BUILD, env=env, text=True)
    return {name: float(value) for name, value in (line.split("\t") for line in lines.splitlines())}


def _write_inputs() -> str:
    name, split = twenty_objects()
    model, known = eigenpose.train(*split.train), mixed(split.test).images
    model.save(_BUILD / "model.epose")
    strangers = data.rendered(24, tests=30).test.images[-120:]
    everything = np.random.default_rng(0).permutation(np.concatenate([known, strangers, noise(60)]))

    size = model.summary().components
    gains = np.concatenate([sections["GAIN"] for sections in model._objects]).reshape(-1, size, 1)
    factors = np.zeros((len(gains), size, size), np.float32)
    rows, columns = np.tril_indices(size)
    factors[:, rows, columns] = np.concatenate([s["ROOT"] for s in model._objects]).reshape(
        len(gains), -1
    )
    pca = peers.NumpyPca(split.train)
    arrays = {
        "known": known,
        "everything": everything,
        "pca_basis": pca.basis,
        "pca_points": pca.points.T,
        # The model's eigenimages, spread over the peer's 32x32 cells.
        "basis": model._shared["BASE"].reshape(size, 16, 16).repeat(2, 1).repeat(2, 2) / 2,
        "means": np.concatenate([sections["MEAN"] for sections in model._objects]),
        "factors": factors * gains,
    }
    for file, array in arrays.items():
        array.tofile(_BUILD / file)
    return name
