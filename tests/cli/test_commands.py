"""What each command does when it is used rightly."""

import csv
import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import create_autospec

import numpy as np
import pytest
from PIL import Image

import eigenpose
from eigenpose.cli.answers import text_line
from eigenpose.cli.frames import Frame
from eigenpose.synthetic import Solid, scene
from shoots import QUICK, TURN, film, photograph

FIELDS = [
    "label",
    "angle",
    "sigma",
    "status",
    "distance",
    "reason",
    "x",
    "y",
    "scale",
    "roll",
    "tilt",
]


def test_predict_prints_json_lines_with_null_for_unknown(run):
    lines = run("predict m.epose frame.png stranger.png --json").out.splitlines()
    known, stranger = map(json.loads, lines)
    assert (known["file"], known["label"], known["status"]) == ("frame.png", "1", "ok")
    assert known["angle"] == pytest.approx(100, abs=1)
    assert 0 < known["sigma"] < 2
    nothing = dict.fromkeys(["label", "angle", "sigma"])
    assert stranger.items() >= ({"file": "stranger.png", "status": "unknown"} | nothing).items()
    assert list(known) == list(stranger) == ["file", *FIELDS]
    assert known["distance"] < 1 < stranger["distance"]
    assert (known["reason"], known["tilt"]) == ("", None)
    assert stranger["reason"] == eigenpose.load("m.epose").predict("stranger.png").reason
    assert run("predict m.epose frame.png --label 部品").out == "frame.png: unknown\n"


def test_a_printed_answer_never_shows_360_or_control_characters():
    result = SimpleNamespace(label="a\x1b[2J", angle=359.999, sigma=0.1, status="ok")
    result.tilt = result.turned = result.speed = np.nan
    assert (
        text_line(Frame("b\n", None, ""), result) == r"b\n: a\x1b[2J at 359.99 +/- 0.10 degrees, ok"
    )


def test_predict_names_bad_files_and_goes_on(run):
    Path("cut.png").write_bytes(Path("frame.png").read_bytes()[:99])
    Image.new("L", (200, 20)).save("wide.png")
    out, err = run("predict m.epose cut.png gone.png wide.png frame.png", 1)
    assert re.findall(r"^eigenpose: (\w+)", err, re.M) == ["cut", "gone", "wide"]
    assert re.fullmatch(r"frame.png: 1 at (99|100)\.\d\d \+/- \d\.\d\d degrees, ok\n", out)


def test_predict_takes_a_folder_and_its_csv_keeps_labels_as_text(run):
    run("add m.epose frames --step 15 --label =1+1")
    Path("frame.png").rename("@frame.png")
    rows = list(csv.DictReader(run("predict m.epose frames @frame.png --csv").out.splitlines()))
    assert list(rows[0]) == ["file", *FIELDS]
    assert [Path(row["file"]).name for row in rows[9:12]] == [f"frame{n}.png" for n in (9, 10, 11)]
    assert {row["label"] for row in rows[:-1]} == {"'=1+1"}
    assert (rows[-1]["file"], rows[-1]["tilt"]) == ("'@frame.png", "")
    assert float(rows[10]["angle"]) == pytest.approx(150, abs=1)


def test_a_video_trains_and_each_of_its_frames_is_answered_with_its_time(run):
    run(f"train turn.mp4 -o n.epose --turns 1.2 {QUICK}")
    still, *frames = map(
        json.loads, run("predict n.epose frame.png turn.mp4 --json").out.splitlines()
    )
    assert (still["label"], still["time"]) == ("turn", None)
    assert still["angle"] == pytest.approx(100, abs=1)
    assert [frame["time"] for frame in frames] == pytest.approx(np.arange(45) / 25)
    assert frames[40]["angle"] == pytest.approx(40, abs=1)
    assert run("predict n.epose turn.mp4").out.splitlines()[5].startswith("turn.mp4 0.200 s: turn")


def test_tracking_counts_past_a_turn_and_its_plot_may_be_redrawn(run):
    Path("turn.mp4").rename("$_$.mp4")
    for flags in "--track --plot p.png", "--plot p.png":
        *_, last = csv.DictReader(run(f"predict m.epose $_$.mp4 --csv {flags}").out.splitlines())
        assert float(last["turned"]) == pytest.approx(440, abs=2)
        assert float(last["speed"]) == pytest.approx(250, abs=10)
    with Image.open("p.png") as plot:
        assert plot.size == (1200, 750)


def test_a_wide_video_is_answered_in_its_own_pixels(run):
    film(Path("wide.mp4"), 0, range(0, 450, 15), 640)
    run("train wide.mp4 -o n.epose")
    first = json.loads(run("predict n.epose wide.mp4 --json").out.splitlines()[0])
    assert (first["x"], first["y"]) == pytest.approx((319.5, 319.5), abs=3)


def test_explain_picks_the_first_frame_that_is_not_ok(run):
    Image.fromarray(np.roll(Image.open("frame.png"), -12, axis=1)).save("moved.png")
    line = "predict m.epose frame.png moved.png stranger.png --explain why.png"
    *answers, why = run(line).out.splitlines()
    assert len(answers) == 3
    assert re.match(r"moved.png: This is '1' at .* but 12 pixels too far left", why)
    assert np.array_equal(
        Image.open("why.png"), eigenpose.load("m.epose").explain("moved.png").picture()
    )
    out, err = run(line + " --json")
    assert (len(list(map(json.loads, out.splitlines()))), err) == (3, why + "\n")


def test_find_prints_and_draws_each_object_within_its_limits(run):
    solids = {"1": Solid(0), "部品": Solid(1)}
    frame, truth = scene(solids, np.random.default_rng(1), (160, 240), count=3, size=64)
    Image.fromarray(frame).save("belt.png")

    def found(flags):
        rows = map(json.loads, run(f"find m.epose belt.png --json {flags}").out.splitlines())
        return sorted((row["x"], row["y"], row["label"]) for row in rows)

    truth = sorted((p.x, p.y, p.label) for p in truth)
    assert found("--draw a/b") == [pytest.approx(each, abs=1.5) for each in truth]
    drawn = np.asarray(Image.open("a/b/belt.found.png"), int)
    assert all(np.ptp(drawn[round(y), round(x)]) > 100 for x, y, _ in truth)
    assert len(found("--count 1 --draw a/b")) == 1
    assert [row[2] for row in found("--label 1")] == [row[2] for row in truth if row[2] == "1"]
    x, y, _ = truth[0]
    box = np.clip([x - 42, y - 42, x + 42, y + 42], 0, (240, 160) * 2)
    assert found("--region {},{},{},{}".format(*box)) == [pytest.approx(truth[0], abs=1.5)]
    assert run("find m.epose belt.png --scale 3").out == "belt.png: nothing found\n"
    assert re.match(r"belt.png: .* degrees, x [\d.]+, y ", run("find m.epose belt.png").out)


def test_flat_parts_are_learned_and_added_from_one_image_each(run):
    Path("flat").mkdir()
    parts = [Solid(seed).render(0, 64, alpha=True) for seed in range(2)]
    for name, part in zip(("flat/clip.png", "hook.png"), parts, strict=True):
        Image.fromarray(part[..., 0]).save(name)
    Image.fromarray(parts[1][..., 1]).save("mask.png")
    run("train flat -o n.epose --flat --origin 20,30")
    run("add n.epose hook.png --mask mask.png")
    Image.fromarray(np.rot90(parts[1][..., 0])).save("turned.png")
    clip, hook = map(json.loads, run("predict n.epose flat turned.png --json").out.splitlines())
    assert (clip["label"], hook["label"]) == ("clip", "hook")
    assert (clip["x"], clip["y"], hook["angle"]) == pytest.approx((20, 30, 90), abs=0.7)


def test_tilts_and_groups_in_a_table_reach_training(run, monkeypatch):
    def train(*photos, **options):
        raise ValueError(f"{photos[1]} {options['groups']}")

    monkeypatch.setattr("eigenpose.learning.train", train)
    Path("t.csv").write_text("file,angle,tilt,group\nframe.png,9,30,a\nstranger.png,0,40,b\n")
    assert "[(0.0, 40.0), (9.0, 30.0)] ['b', 'a']" in run("train t.csv -o n.epose", 1).err


def test_a_video_without_pyav_is_one_line(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    assert run("predict m.epose turn.mp4", 1).err.endswith("'eigenpose[video]'\n")


def test_the_cmake_package_lies_beside_the_core(run):
    package = Path(eigenpose._core.__file__).resolve().parent
    assert Path(run("--cmake-dir").out.strip()) == package / "lib/cmake/eigenpose"


def test_train_passes_every_option_on(run, monkeypatch):
    spy = create_autospec(eigenpose.train, side_effect=eigenpose.train)
    monkeypatch.setattr("eigenpose.learning.train", spy)
    mask = np.full((64, 64), 255, np.uint8)
    mask[:8] = 0
    Image.fromarray(mask).save("mask.png")
    Image.new("RGB", (64, 64)).save("empty.png")
    photos = eigenpose.read_dataset("frames", 15)
    for path in photos.images:
        Image.open(path).convert("RGB").save(path)
    run(
        "train frames -o n.epose --step 15 --label a=b --method ci --components 12 --resolution 20 "
        "--epsilon 0.5 --augment shift=0.01,roll=2 --false-reject 0.05 --period 90 "
        "--period a=b=360 --mask mask.png --color bgr --occlusion --backdrop empty.png"
    )
    options = {"method": "ci", "components": 12, "resolution": 20, "epsilon": 0.5}
    options |= {"augment": {"shift": 0.01, "roll": 2}, "false_reject": 0.05, "color": "bgr"}
    options |= {"mask": Path("mask.png"), "backdrop": Path("empty.png"), "occlusion": True}
    options |= {"period": {"a=b": 360}, "progress": False}
    spy.assert_called_once_with(photos.images, photos.angles, ["a=b"] * 24, **options)


def test_train_gives_each_doubt_once_and_info_repeats_it(run):
    for name in "one", "two":
        photograph(Path(f"twins/{name}_{{angle}}.png"), 0, TURN)
    out, err = run(f"train twins -o m.epose --report r.html {QUICK}")
    assert (out.count("look alike"), err) == (1, "")
    assert out == run("info m.epose").out + "Saved m.epose\nWrote r.html\n"
    assert "These frames are the training photos" in Path("r.html").read_text("utf-8")


def test_other_warnings_are_plain_lines(run):
    Path("t.csv").write_text("file,angle,kind\nframe.png,100,a\n")
    err = run("evaluate m.epose t.csv --label 1").err
    assert re.fullmatch("eigenpose: warning: t.csv has no label column.*\n", err)


def test_add_evaluate_and_remove(run):
    before = Path("m.epose").read_bytes()
    run("add m.epose frames --step 15 --label clip -o more.epose")
    assert Path("m.epose").read_bytes() == before
    assert eigenpose.load("more.epose").labels == ["1", "部品", "clip"]
    run("remove more.epose 1")
    run("remove more.epose 部品")
    assert re.search(r"clip +24 +100.0% +0\.", run("evaluate more.epose frames --step 15").out)
    assert "100.0% of 48 frames refused" in run("evaluate more.epose photos").out
    run("add m.epose frames --step 15 --label clip")
    run("remove m.epose 1")
    run("add m.epose photos --label 1")
    assert eigenpose.load("m.epose").labels == ["部品", "clip", "1"]


def test_integer_labels_work_as_text(run):
    images, angles, labels = eigenpose.read_dataset("photos")
    numbers = [1 if label == "1" else -2 for label in labels]
    eigenpose.train(images, angles, numbers, augment="none").save("m.epose")
    assert json.loads(run("predict m.epose frame.png --json --label 1").out)["label"] == 1
    assert re.search(r"^1 +24 +100.0%", run("evaluate m.epose photos").out, re.M)
    assert "has 1 already" in run("add m.epose frames --step 15 --label 1", 1).err
    run("add m.epose frames --step 15 --label 3")
    run("remove m.epose -2")
    assert eigenpose.load("m.epose").labels == [1, 3]


def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    assert run("evaluate m.epose photos").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/48" in run("evaluate m.epose photos").err
