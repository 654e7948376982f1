"""The manual's snippets run as they are written, and its links and tables have their targets."""

import re
import shlex
import shutil
import textwrap
import traceback
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import eigenpose
from eigenpose.cli import main
from eigenpose.synthetic import dial, scene
from scenes import flat_part, notched_bar, photo, solid

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# What a page's snippets must have worked out by their end.
ANSWERS = {
    "README.md": {"result.angle": 123, "part.label == 'bracket'": True},
    "station.md": {"result.angle": 100, "result.tilt": 42},
    "conveyor.md": {"result.status == 'ok'": True},
    "flat-part.md": {"result.angle": 70, "result.x": 147.5, "result.y": 87.5},
    "gauge.md": {"pressure": 6.1},
    "shaft.md": {"result.turned": 440, "result.speed": 250},
    "python.md": {"result.angle": 123, "len(good)": 8},
}


def script_of(page):
    """A page's Python blocks and eigenpose commands as one program, each on its own line number."""
    lines = [""] * (page.count("\n") + 1)
    for block in BLOCK.finditer(page):
        first = page.count("\n", 0, block.start(2))
        for number, line in enumerate(textwrap.dedent(block[2]).splitlines(), first):
            if block[1] == "python":
                lines[number] = line
            elif block[1] == "sh":
                program, *arguments = shlex.split(line.partition(" > ")[0])
                assert program == "eigenpose", line
                lines[number] = f"assert _main({arguments!r}) == 0"
    return "\n".join(lines)


def run(page, name):
    variables = {"_main": main}
    exec(compile(script_of(page), name, "exec"), variables)
    return variables


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """The files that the pages take for granted."""
    root = tmp_path_factory.mktemp("manual")

    def save(name, pixels):
        (root / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(root / name)

    for number, angle in enumerate(np.arange(0.0, 360, 10)):
        for seed, label in enumerate(["bracket", "housing"]):
            save(f"photos/{label}__{angle:g}.png", photo(seed, angle))
            if number % 6 == 0:
                save(f"test-photos/{label}__{angle + 5:g}.png", photo(seed, angle + 5))
        save(f"clip/clip__{angle:g}.png", photo(2, angle))
    save("frame.png", photo(0, 123.0))
    rng = np.random.default_rng(0)
    save("belt.png", scene({"bracket": solid(0)}, rng, (200, 320), size=96, scale=(0.9, 1.1))[0])
    save("clip.png", flat_part(notched_bar, 0))
    save("tray.png", np.pad(flat_part(notched_bar, 70), ((40, 20), (100, 30)), "edge"))
    for name, bar in [("needle", 6.1), *((f"gauge/{b:g}", b) for b in np.linspace(0, 10, 26))]:
        angle = np.interp(bar, [0, 2, 5, 10], [-135, -90, 0, 135])
        save(f"{name}.png", dial(angle, np.random.default_rng(0), 64))

    with av.open(str(root / "bracket.mp4"), "w") as file:
        stream = file.add_stream("libx264", rate=25, options={"crf": "14", "preset": "veryfast"})
        stream.codec_context.height, stream.codec_context.width = photo(0, 0.0).shape
        for angle in np.arange(0.0, 450, 10):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(photo(0, angle % 360), "gray")))
        file.mux(stream.encode())

    eigenpose.train(*eigenpose.read_dataset(root / "photos")).save(root / "parts.epose")
    return root


@pytest.mark.parametrize(
    "page", [p for p in PAGES if script_of(p.read_text("utf-8")).strip()], ids=lambda p: p.name
)
def test_the_snippets_run(template, tmp_path, monkeypatch, page):
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "work"))
    variables = run(page.read_text("utf-8"), str(page))
    for expression, answer in ANSWERS.get(page.name, {}).items():
        assert eval(expression, variables) == pytest.approx(answer, rel=0.02), expression


def test_snippets_run_in_order_and_a_failure_gives_the_pages_line(capsys):
    page = textwrap.dedent("""\
        ```python
        word = "shared"
        ```
        1. In a list:
           ```python
           print(word)
           ```
        ```sh
        eigenpose info lost.epose
        ```
        """)
    with pytest.raises(AssertionError) as caught:
        run(page, "page.md")
    assert traceback.extract_tb(caught.tb)[-1].lineno == 9
    assert capsys.readouterr().out == "shared\n"


def test_links_lead_to_a_file_and_a_heading():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / (file or page.name)
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [h.replace(" ", "-") for h in headings], (page.name, anchor)


def test_each_table_of_the_benchmarks_has_one_place():
    def found(pattern, files):
        return sorted(key for file in files for key in re.findall(pattern, file.read_text("utf-8")))

    published = found(r'publish\(\s*"([\w-]+)"', ROOT.glob("bench/*.py"))
    assert found(r"<!-- bench ([\w-]+) -->", PAGES) == published


def test_every_reason_is_documented():
    page = (ROOT / "docs/python.md").read_text("utf-8")
    assert [word for word in eigenpose._core.REASONS if word and f"| `{word}` |" not in page] == []
