"""From C++: a plain Eigen peer, the instruction sets, and the tail latency."""

import os
import subprocess
import sysconfig
from pathlib import Path

import numpy as np

import eigenpose

from . import data, peers, settings
from .tables import publish
from .workloads import mixed, noise, twenty_objects

_BUILD = data.CACHE / "native"
_LATENCIES = {
    "warm": "warm, 1,000,000 calls",
    "idle": "an empty wait, as often",
    "cold": "caches flushed, 2,000 calls",
    "paced": "33 ms apart, 200 calls",
}


def main() -> None:
    library = min(Path(eigenpose._core.__file__).parent.rglob("libeigenpose.so*"))
    options = f"-DCMAKE_PREFIX_PATH={sysconfig.get_path('purelib')}", f"-DLIBRARY={library}"
    configure = ["-S", Path(__file__).parent / "cpp", "-B", _BUILD, *options]
    for arguments in (configure, ["--build", _BUILD]):
        subprocess.run(["cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
    name = _write_inputs()

    got, portable = _run(), _run("quick", simd="scalar")
    times = {
        f"`predict`, {eigenpose.simd()}": got["ours against nearest"],
        "`predict_batch`": got["batch"],
        "`predict`, scalar": portable["ours against nearest"],
        "PCA + nearest view (Eigen)": got["nearest"],
    }
    publish("native", [name, "µs"], times.items())
    marks = ["p50", "p99", "worst"]
    rows = [[title, *(got[f"{case} {m}"] for m in marks)] for case, title in _LATENCIES.items()]
    publish("latency", ["µs", *marks], rows)


def _run(mode: str = "", simd: str = "") -> dict[str, float]:
    command = [_BUILD / "native", mode or ("tiny" if settings.tiny else "full")]
    env = os.environ | {"EIGENPOSE_SIMD": simd}
    lines = subprocess.check_output(command, cwd=_BUILD, env=env, text=True).splitlines()
    return {name: float(value) for name, value in (line.split("\t") for line in lines)}


def _write_inputs() -> str:
    work = twenty_objects(36)
    work.model.save(_BUILD / "model.epose")
    known, pca = mixed(work.test).images, peers.NumpyPca(work.train)
    strangers = known[:120, ::-1]  # upside down
    everything = np.random.default_rng(0).permutation(np.concatenate([known, strangers, noise(60)]))
    arrays = {
        "known": known,
        "everything": everything,
        "pca_basis": pca.basis,
        "pca_points": pca.points.T,
    }
    for file, array in arrays.items():
        array.tofile(_BUILD / file)
    return work.name
