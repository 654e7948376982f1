"""The manual's snippets run as they are written."""

import re
import shutil
import sys
import textwrap
from pathlib import Path

import cv2
import pytest
from PIL import Image

import eigenpose
from scenes import TURN, photo, run_python

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def script_of(page):
    """A page's Python blocks and eigenpose commands as one program, each on its own line number."""
    lines = [""] * (page.count("\n") + 1)
    for block in BLOCK.finditer(page):
        first = page.count("\n", 0, block.start(2))
        code = textwrap.dedent(block[2]).splitlines()
        if block[1] == "python":
            lines[first : first + len(code)] = code
        elif block[1] == "sh":
            for number, line in enumerate(code):
                if line.split()[:1] == ["eigenpose"]:
                    joined = "\n".join(code[number:]).replace("\\\n", " ").splitlines()[0]
                    command = f'"{sys.executable}" -m {joined}'
                    lines[first + number] = (
                        f"__import__('subprocess').check_call({command!r}, shell=True)"
                    )
    return "\n".join(lines)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """The files that the pages take for granted."""
    root = tmp_path_factory.mktemp("manual")

    def save(name, seed, angle):
        (root / name).parent.mkdir(exist_ok=True)
        Image.fromarray(photo(seed, float(angle))).save(root / name)

    for number, angle in enumerate(TURN):
        for seed, label in enumerate(["bracket", "housing"]):
            save(f"photos/{label}__{angle}.png", seed, angle)
            save(f"test-photos/{label}__{angle + 5}.png", seed, angle + 5)
        save(f"clip/clip__{angle}.png", 2, angle)
        save(f"frames/frame{number}.png", 3, angle)
    save("frame.png", 0, 123)

    frames = [photo(0, float(angle), color=True)[..., ::-1].copy() for angle in range(0, 60, 5)]
    codec, size = cv2.VideoWriter.fourcc(*"MJPG"), frames[0].shape[1::-1]
    video = cv2.VideoWriter(str(root / "video.avi"), codec, 25, size)
    for frame in frames:
        video.write(frame)
    video.release()
    assert cv2.VideoCapture(str(root / "video.avi")).read()[0]

    eigenpose.train(*eigenpose.read_dataset(root / "photos")).save(root / "parts.epose")
    return root


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_snippets_run(template, tmp_path, page):
    script = tmp_path / f"{page.name}.py"
    script.write_text(script_of(page.read_text(encoding="utf-8")), encoding="utf-8")
    run_python(script, cwd=shutil.copytree(template, tmp_path / "work"))


def test_snippets_run_in_order_and_a_failure_gives_the_pages_line(tmp_path):
    page = textwrap.dedent("""\
        ```python
        word = "shared"
        ```
        ```sh
        exit 1
        eigenpose \\
          --version
        ```
        1. In a list:
           ```python
           print(word)
           ```
        ```sh
        eigenpose info lost.epose
        ```
        """)
    with pytest.raises(AssertionError, match=r"(?s)^eigenpose .*shared.*line 14"):
        run_python("-u", "-c", script_of(page), cwd=tmp_path)
