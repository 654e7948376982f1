"""The command as a process of its own: its pipes, encoding, imports and environment."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import eigenpose

WITHOUT_MATPLOTLIB = "sys.modules['matplotlib'] = None"


def spawn(line, *, first="pass", last="pass", stdout=subprocess.PIPE, **environment):
    script = f"import sys; {first}; from eigenpose.cli import main; s = main(); {last}; sys.exit(s)"
    return subprocess.run(
        [sys.executable, "-c", script, *line.split()],
        env=os.environ | environment,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.skipif(os.name != "posix", reason="Windows has no EPIPE")
@pytest.mark.parametrize("line", ["info m.epose", "predict m.epose frame.png"])
def test_a_closed_pipe_ends_quietly(line):
    reader, writer = os.pipe()
    os.close(reader)
    done = spawn(line, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_a_bad_instruction_set_is_not_blamed_on_the_model():
    done = spawn("info m.epose", EIGENPOSE_SIMD="mmx")
    assert done.returncode == 1
    assert re.fullmatch("eigenpose: EIGENPOSE_SIMD is 'mmx'.*scalar\n", done.stderr)


def test_a_label_that_the_terminal_cannot_encode_is_spelled_out():
    assert r"\u90e8\u54c1" in spawn("info m.epose", PYTHONIOENCODING="ascii").stdout


@pytest.mark.parametrize("line", ["info m.epose", "predict m.epose frame.png"])
def test_reading_a_model_imports_nothing_slow(line):
    done = spawn(line, last="print({'scipy', 'matplotlib', 'tqdm'} & set(sys.modules))")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "set()")


def test_a_report_without_matplotlib_is_refused_before_training():
    done = spawn("train photos -o n.epose --report r.html", first=WITHOUT_MATPLOTLIB)
    assert (done.returncode, Path("n.epose").exists()) == (1, False)
    assert done.stderr.endswith("pip install matplotlib\n")


def test_the_demo_is_accurate_and_needs_no_matplotlib():
    fewer = "import eigenpose.cli.demo as demo; demo._OBJECTS = 1"
    out = spawn("demo --draw belt.png", first=f"{WITHOUT_MATPLOTLIB}; {fewer}").stdout
    for condition, most in (("clean", 0.3), ("relit", 1.0)):
        named, mean = re.search(rf"{condition} +20 +([\d.]+)% +([\d.]+)", out).groups()
        assert float(named) >= 98
        assert float(mean) < most
    assert float(re.search(r"([\d.]+)% of 40 frames refused", out)[1]) >= 95
    assert float(re.search(r"([\d.]+) microseconds a frame", out)[1]) > 0
    assert re.search(r"finds 2 of 2 objects, and 0 false", out)
    assert np.asarray(Image.open("belt.png")).shape == (440, 1120, 3)


def test_the_module_runs_and_gives_its_version():
    command = [sys.executable, "-m", "eigenpose", "--version"]
    out = subprocess.check_output(command, text=True)
    assert re.fullmatch(rf"eigenpose .+ \({eigenpose.simd()}\)\n", out)
