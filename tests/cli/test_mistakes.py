"""Mistakes and interruptions: a clear line, and nothing lost."""

import os
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "required: COMMAND"),
        ("train frames -o n.epose", 1, "--step 15"),
        ("train gone -o n.epose", 1, "gone"),
        ("train photos -o n.epose --turns 1", 1, "leave out --turns"),
        ("predict m.epose frame.png --json --csv", 2, "not allowed with"),
        ("train photos -o n.epose --method best", 1, "one of pi"),
        ("train photos -o n.epose --augment spin=3", 2, "'spin' is not one of shift"),
        ("train photos -o n.epose --period half", 2, "'half' is not a number"),
        ("train photos -o n.epose --period x=90", 1, "--period names 'x'"),
        ("train photos -o n.epose --label x", 1, "none is 'x'"),
        # The photos are missing too, so these show that outputs are checked first.
        ("train gone -o no/n.epose", 1, "its folder does not exist"),
        ("train gone -o n.epose --report no/r.html", 1, "its folder does not exist"),
        ("train photos -o photos", 1, "is a folder"),
        ("train photos -o photos/1_0.png", 1, "is not a model"),
        ("train photos -o n --report ./n", 1, "is the model's file"),
        ("evaluate m.epose photos --report m.epose", 1, "is the model's file"),
        ("evaluate m.epose photos --report frame.png", 1, "is not an HTML page"),
        ("evaluate m.epose frames --step 15", 1, "with --label"),
        ("predict m.epose frame.png frame.png --label x", 1, "has no object 'x'"),
        ("predict m.epose frame.png --track", 1, "frame.png has none"),
        ("predict m.epose turn.mp4 --plot frame.png", 1, "is not a picture that eigenpose drew"),
        ("predict m.epose stranger.png --explain frame.png", 1, "is not a picture that"),
        ("predict m.epose frame.png --explain why.jpg", 1, "must end in .png"),
        ("predict m.epose turn.mp4 --explain why.png --track", 1, "leave out --track"),
        ("find m.epose frame.png --region 0,0,9", 2, "is not 4 numbers"),
        ("find m.epose frame.png --region 0,0,99,9", 1, "outside the frame"),
        ("find m.epose frame.png --scale 2,1", 1, "scale must be"),
        ("find m.epose frame.png frame.jpg --draw d", 1, "one name"),
        ("info frame.png", 1, "frame.png: "),
        ("info gone.epose", 1, "gone.epose: No such file"),
        ("add m.epose frames --step 15", 1, "give one with --label"),
        ("remove m.epose x", 1, "has no object 'x'"),
        ("remove m.epose 1 -o frame.png", 1, "is not a model"),
    ],
)
def test_a_mistake_is_one_line_and_changes_no_file(run, line, status, message):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = files()
    out, err = run(line, status)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert files() == before


@pytest.mark.parametrize("line", ["train photos -o n.epose", "evaluate m.epose photos"])
def test_one_damaged_photo_is_named(run, line):
    Path("photos/1_30.png").write_text("not a photo")
    assert "1_30.png is damaged" in run(line, 1).err


def test_ctrl_c_leaves_the_model_as_it_was(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = Path("m.epose").read_bytes()
    monkeypatch.setattr(os, "fsync", interrupt)
    assert run("remove m.epose 1", 130).err == "eigenpose: interrupted\n"
    assert Path("m.epose").read_bytes() == before
