import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eigenpose.data import dataset
from eigenpose.data.dataset import read_dataset


def touch(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def numbered(folder, numbers, pattern="{}.png"):
    return touch(folder, [pattern.format(number) for number in numbers])


def turntable(folder, angles):
    """Numbered frames of a spot that circles the centre, with sensor noise."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[-32:32, -32:32]
    for i, t in enumerate(np.radians(angles)):
        spot = np.exp(-((x - 18 * np.cos(t)) ** 2 + (y - 18 * np.sin(t)) ** 2) / 80)
        frame = 40 + 170 * spot + rng.normal(0, 3, spot.shape)
        Image.fromarray(frame.astype(np.uint8)).save(folder / f"{i}.png")
    return folder


def table(folder, text):
    touch(folder, ["a.png", "b.png", "sub/c.png"])
    (folder / "labels.csv").write_bytes(text.encode())
    return folder / "labels.csv"


@pytest.mark.parametrize(
    ("name", "label", "angle"),
    [
        ("obj7__125.png", "obj7", 125),
        ("bracket_-12.5deg.jpg", "bracket", -12.5),
        ("bracket_12,5.jpg", "bracket", 12.5),
        ("bracket_\N{MINUS SIGN}12°.jpg", "bracket", -12),
        ("m8-bolt-030.jpg", "m8-bolt", 30),
        ("m8-bolt--30.jpg", "m8-bolt", -30),
        ("m8 bolt - 30 deg.jpg", "m8 bolt", 30),
        ("v1.2_30.png", "v1.2", 30),
        ("7_30.png", "7", 30),
        ("bolt (12).jpg", "bolt", 12),
        ("Größe 部品_+45.JPG", "Größe 部品", 45),
        ("O\u0308se_45.png", "Öse", 45),
        ("=1+1_45.png", "=1+1", 45),
        ("-45.png", "object", -45),
        ("12.5.png", "object", 12.5),
        ("IMG_7.HEIC", "object", 7),
        ("frame007.png", "object", 7),
        ("_DSC0012.JPG", "object", 12),
    ],
)
def test_a_name_gives_label_and_angle(tmp_path, name, label, angle):
    touch(tmp_path, [name])
    assert read_dataset(str(tmp_path), step=1) == ([tmp_path / name], [angle], [label])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a_0.png", "background.png"], "background.png does not end in an angle"),
        ([f"part_{a:03}_cam1.png" for a in range(0, 360, 30)], "more than one number"),
        ([f"part_{a}_{1700 + a}.png" for a in range(0, 360, 30)], "more than one number"),
        (["a_0.png", "180.png"], "180.png has no label"),
        (["gauge-45.png", "gauge45.png"], "separator or a minus sign"),
        (["gauge-45.png", "gauge+45.png"], "separator or a minus sign"),
        (["obj1.12.png"], "where the label ends"),
        (["a_0.png", "a_180.png", "a_180 (2).png"], "looks like a copy"),
        (["a_0.png", "b/0.png"], "both photos .* and folders"),
        (["train/a_0.png", "train/b_0.png"], "train should hold one object"),
        (["a/0.png", "b/raw/0.png"], "raw is nested too deeply"),
        (["notes.txt", "IMG_1.CR2"], "holds no photos"),
    ],
)
def test_doubtful_folders_are_refused(tmp_path, names, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(touch(tmp_path, names))


@pytest.mark.parametrize("pattern", ["{}__{}.png", "{}/{}.png", "{}/shot-{}.png"])
def test_order_is_natural_and_strays_are_skipped(tmp_path, pattern):
    names = [pattern.format(label, n) for label in ("obj2", "obj10") for n in (0, 1, 2, 10, 11)]
    strays = ["Thumbs.db", ".DS_Store", "._x.png", "obj2/._0.png", "__MACOSX/a/0.png"]
    images, angles, labels = read_dataset(touch(tmp_path, names + strays), step=5)
    assert images == [tmp_path / name for name in names]
    assert angles == [0, 5, 10, 50, 55] * 2
    assert labels == ["obj2"] * 5 + ["obj10"] * 5


@pytest.mark.parametrize(
    "frames", [range(0, 72, 2), range(1, 72, 2), range(3, 72, 5), range(1, 73), range(20, 40)]
)
def test_any_subset_of_frames_keeps_its_angles(tmp_path, frames):
    assert read_dataset(numbered(tmp_path, frames), step=5).angles == [5 * n for n in frames]


def test_a_camera_counter_starts_at_each_objects_first_photo(tmp_path):
    numbered(tmp_path / "bolt", [412, 413, 415], "IMG_{:04}.JPG")
    numbered(tmp_path / "nut", [490, 491, 492], "IMG_{:04}.JPG")
    assert read_dataset(tmp_path, step=10).angles == [0, 10, 30, 0, 10, 20]
    assert read_dataset(tmp_path / "nut", step=-10).angles == [-20, -10, 0]
    assert read_dataset(tmp_path / "nut", step=10).labels == ["object"] * 3


def test_even_and_odd_frames_of_a_camera_agree(tmp_path):
    with pytest.warns(UserWarning, match="where the turn began is unknown"):
        even, odd = (
            read_dataset(numbered(tmp_path / str(first), range(first, 484, 2)), step=5).angles
            for first in (412, 413)
        )
    assert odd == [angle + 5 for angle in even]


def test_a_counter_that_wraps_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"jump .*2\.png to 9998\.png"):
        read_dataset(numbered(tmp_path, [9998, 9999, 1, 2]), step=5)


@pytest.mark.parametrize(
    "numbers",
    [range(0, 360, 5), range(0, 361, 2), range(360), range(0, 271, 10), range(-3, 4), [0, 0.5, 1]],
)
def test_degrees_need_no_step(tmp_path, numbers):
    assert read_dataset(numbered(tmp_path, numbers)).angles == list(numbers)
    assert read_dataset(tmp_path, step=1).angles == list(numbers)


@pytest.mark.parametrize(
    ("numbers", "step"),
    [
        (range(72), 5),
        (range(1, 72, 2), 5),
        (range(0, 72, 6), 5),
        (range(200), 1.8),
        (range(412, 448), 10),
    ],
)
def test_frames_ask_for_a_step(tmp_path, numbers, step):
    with pytest.raises(ValueError, match=rf"step= in Python.*would be --step {step}\."):
        read_dataset(numbered(tmp_path, numbers))


def test_frames_beside_degrees_ask_for_a_step(tmp_path):
    numbered(tmp_path, range(0, 360, 30), "a_{}.png")
    with pytest.raises(ValueError, match=r"b_0\.png to b_11\.png"):
        read_dataset(numbered(tmp_path, range(12), "b_{}.png"))


@pytest.mark.parametrize("numbers", [range(0, 360, 5), ["0deg", "1deg"]])
def test_a_step_on_degrees_is_refused(tmp_path, numbers):
    with pytest.raises(ValueError, match="in degrees already"):
        read_dataset(numbered(tmp_path, numbers), step=5)


@pytest.mark.parametrize("step", [0, 360, float("nan"), "5"])
def test_a_bad_step_is_refused(tmp_path, step):
    with pytest.raises(TypeError if step == "5" else ValueError, match="step"):
        read_dataset(numbered(tmp_path, range(4)), step=step)


def test_a_closed_loop_is_noticed(tmp_path):
    turntable(tmp_path, range(0, 361, 10))
    with pytest.raises(ValueError, match=r"repeats the first, so one turn is --step 10\."):
        read_dataset(tmp_path)
    with pytest.warns(UserWarning, match=r"36\.png repeats 0\.png.*--step 10 ") as caught:
        read_dataset(tmp_path, step=360 / 37)
    assert caught[0].filename == __file__
    assert read_dataset(tmp_path, step=10).angles[-1] == 360


def test_an_open_loop_is_not_taken_for_a_closed_one(tmp_path):
    assert read_dataset(turntable(tmp_path, range(0, 360, 10)), step=10).angles[-1] == 350


@pytest.mark.parametrize(
    "text",
    [
        "file,angle,label\na.png,-12.5,Öse\nb.png,30,Öse\nsub/c.png,0,<b>\n",
        "\ufeffFile;Angle;Label\r\na.png;-12,5;Öse\r\n;;\r\nb.png;30;Öse\r\nsub\\c.png;0;<b>",
        "Object\tFile name\tAngle (°)\nÖse\tb.png\t30°\n\nÖse\ta.png\t-12,5\n<b>\tsub/c.png\t0\n",
        'Run 2\n\nfile, angle, label,\n# x\na.png, "-12,5", Öse ,\nb.png,3e1,Öse\nsub/c.png,0,<b>',
        "sep=;\nfile;note;angle;label\na.png;x,y;-12,500;Öse\nb.png;;30;O\u0308se\nsub/c.png;;0;<b>\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read_dataset(table(tmp_path, text)) == (
        [tmp_path / "sub/c.png", tmp_path / "a.png", tmp_path / "b.png"],
        [0, -12.5, 30],
        ["<b>", "Öse", "Öse"],
    )


def test_the_label_column_is_optional(tmp_path):
    assert read_dataset(table(tmp_path, "file,angle\na.png,1\n")).labels == ["object"]
    with pytest.warns(UserWarning, match="no label column.*kind"):
        read_dataset(table(tmp_path, "file,angle,kind\na.png,1,nut\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.png,0\n", "no header"),
        ("file,angle (rad)\na.png,0\n", "no header"),
        ("file,angle\n", "lists no photos"),
        ("image,path,angle\n", "line 1: both 'image' and 'path'"),
        ("file,angle\n\na.png,north\n", "line 3: the angle 'north' is not a number"),
        ("file,angle\na.png,nan\n", "line 2: the angle 'nan' is not a number"),
        ('file,angle\na.png,"1,080"\n', "line 2.*write 1.080 or 1080"),
        ("file,angle\na.png,12,5\n", "line 2 has 3 cells"),
        ("file,angle,label\na.png,0,nut\nb.png,5,\n", "line 3 has no label"),
        ('file,angle,label\na.png,0,"nut\nb.png,5,nut\n', "line 2.*check the quotes"),
        ('file,angle,note\na.png,0,"dim\nb.png,5,\n', "line 2: a quote .* line 3"),
        ('file,angle,note\na.png,0,"1/2""\nb.png,5,"1/2""\n', "line 2: a quote"),
        ('note,file,angle\n",a.png,0\n",b.png,5\n', "line 2: a quote"),
        ('file,angle\n# x,"y\na.png,0\n', "line 2: a quote"),
        ("file,angle,tilt\na.png,0,91\n", "line 2: the tilt is 91"),
        ("file,angle,group\na.png,0,\n", "line 2 has no group"),
        ("file,angle,label\na.png,0,nut\x1b\n", "line 2.*control character"),
        ("file,angle\na.png,0\na.png,5\n", "line 3: a.png has another angle .* line 2"),
    ],
)
def test_bad_tables_name_the_line(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"labels\.csv.*{message}"):
        read_dataset(table(tmp_path, text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_refused(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("file,angle,label\na.png,0,Öse\n", encoding=encoding)
    with pytest.raises(ValueError, match="save the table as CSV UTF-8"):
        read_dataset(tmp_path / "a.csv")


def test_a_table_takes_no_step(tmp_path):
    with pytest.raises(ValueError, match="leave out --step"):
        read_dataset(table(tmp_path, "file,angle\na.png,0\n"), step=5)


def test_missing_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        read_dataset(tmp_path / "nowhere")
    with pytest.raises(FileNotFoundError, match=r"gone\.png"):
        read_dataset(table(tmp_path, "file,angle\na.png,0\ngone.png,5\n"))


@pytest.mark.parametrize(
    ("row", "limit"), [("{0}.png,0,{0}\n", "MAX_OBJECTS"), ("{0}.png,0,nut\n", "MAX_VIEWS")]
)
def test_limits_are_checked_before_any_photo(tmp_path, monkeypatch, row, limit):
    monkeypatch.setattr(dataset, limit, 1000)
    text = "file,angle,label\n" + "".join(map(row.format, range(1001)))
    with pytest.raises(ValueError, match=r"holds 1,001 .* limit is 1,000"):
        read_dataset(table(tmp_path, text))


@pytest.mark.skipif(
    "EIGENPOSE_DATA" not in os.environ, reason="set EIGENPOSE_DATA to the folder of COIL photos"
)
@pytest.mark.parametrize(
    ("name", "step", "count"),
    [("coil20", 5, 20), ("coil20-frames", 5, 5), ("coil100-first50", None, 50)],
)
def test_real_photos(name, step, count):
    _, angles, labels = read_dataset(Path(os.environ["EIGENPOSE_DATA"]) / name, step)
    assert angles == list(range(0, 360, 5)) * count
    assert labels[::72] == [f"obj{i + 1}" for i in range(count)]


@pytest.mark.parametrize("stray", ["360.png", "200.png", "1.5.png"])
def test_a_stray_does_not_turn_frames_into_degrees(tmp_path, stray):
    touch(numbered(tmp_path, range(1, 53)), [stray])
    with pytest.raises(ValueError, match=r"1\.png to 52\.png could be numbered by frame"):
        read_dataset(tmp_path)
    with pytest.raises(ValueError, match=stray):
        read_dataset(tmp_path, step=360 / 52)


def test_lawful_quotes_lose_no_row(tmp_path):
    text = 'file,angle,label,note\na.png,0,1/2" nut,"two\nlines, see b"\nb.png,5,"1/2"" nut",\n'
    assert read_dataset(table(tmp_path, text))[1:] == ([0, 5], ['1/2" nut'] * 2)


def test_tilt_gives_pairs_and_groups_stay_out_of_the_triple(tmp_path):
    text = "file,angle,Tilt (deg),label,group\nb.png,5,-20,a,x\na.png,0,30,a,y\nsub/c.png,9,,b,z"
    photos = read_dataset(table(tmp_path, text))
    _, angles, _ = photos
    np.testing.assert_array_equal(angles, [(0, 30), (5, -20), (9, np.nan)])
    assert (photos.groups, photos.only("a").groups) == (["y", "x", "z"], ["y", "x"])
