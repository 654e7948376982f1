"""Each test runs in its own copy of a folder with photos, a video and their model."""

import shlex
import shutil

import pytest

from eigenpose.cli import main
from shoots import QUICK, TURN, film, photograph


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    root = tmp_path_factory.mktemp("cli")
    photograph(root / "photos/1_{angle}.png", 0, TURN)
    photograph(root / "photos/部品_{angle}.png", 1, TURN)
    photograph(root / "frames/frame{number}.png", 2, TURN)
    photograph(root / "frame.png", 0, [100])
    photograph(root / "stranger.png", 9, [0])
    film(root / "turn.mp4", 0, range(0, 450, 10))
    assert main(["train", str(root / "photos"), "-o", str(root / "m.epose"), QUICK]) == 0
    return root


@pytest.fixture(autouse=True)
def folder(template, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(template, tmp_path / "work"))


@pytest.fixture
def run(capsys):
    def command(line, status=0):
        capsys.readouterr()
        try:
            returned = main(shlex.split(line))
        except SystemExit as stop:
            returned = stop.code
        printed = capsys.readouterr()
        assert returned == status, printed.err
        return printed

    return command
