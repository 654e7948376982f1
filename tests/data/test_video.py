import struct
import sys
from fractions import Fraction
from functools import cache

import av
import numpy as np
import pytest
from numpy.testing import assert_allclose

from eigenpose import read_dataset
from eigenpose.data.video import read_video
from eigenpose.synthetic import Solid

SOLID = Solid(5)
TICKS = 3000  # of a video's clock, in a second


def solid(angle):
    return SOLID.render(angle, (32, 48), color=True, background=0.3)


def flat(folds, mark=0.0):
    """A part that turns in the image plane, off the frame's centre."""
    y, x = np.mgrid[-18:22, -26:22]

    def draw(angle):
        place = (x + 1j * y) * np.exp(1j * np.radians(angle))
        inside = (12 + 4 * np.cos(folds * np.angle(place)) - np.abs(place)).clip(0, 1)
        return np.dstack([40 + 160 * inside - mark * np.exp(-(np.abs(place - 9) ** 2) / 6)] * 3)

    return draw


def film(path, draw, angles, times=None):
    times = np.arange(len(angles)) / 30 if times is None else times
    draw, rng = cache(draw), np.random.default_rng(0)
    index_first = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=index_first) as file:
        stream = file.add_stream("libx264", rate=30, options={"crf": "14", "preset": "veryfast"})
        codec = stream.codec_context
        (codec.height, codec.width), codec.time_base = draw(0).shape[:2], Fraction(1, TICKS)
        for angle, time in zip(angles, times, strict=True):
            noisy = draw(angle) + rng.normal(0, 1.5, draw(angle).shape)
            frame = av.VideoFrame.from_ndarray(noisy.clip(0, 255).astype(np.uint8), format="rgb24")
            frame.pts, frame.time_base = round(time * TICKS), codec.time_base
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def assert_angles(path, truth, within=0.4, **options):
    """Each view is the frame that was filmed at its angle, and the views go all the way round."""
    images, angles, labels = read_dataset(path, **options)
    filmed = {bytes(np.asarray(f)): a for (_, f), a in zip(read_video(path), truth, strict=True)}
    off = np.subtract(angles, [filmed[bytes(np.asarray(image))] for image in images])
    assert np.abs((off + 180) % 360 - 180).max() < within
    assert np.diff([*angles, 360]).max() < 20
    assert (angles[0], set(labels)) == (0, {path.stem})


def steady(frames_a_turn, turns):
    return np.arange(round(frames_a_turn * turns)) * 360 / frames_a_turn


def test_rests_are_trimmed_and_the_turn_closes_between_frames(tmp_path):
    angles = np.pad(steady(45.5, 1.3), 8, "edge")
    assert_angles(film(tmp_path / "Öse 1.mp4", solid, angles), angles)


def test_exactly_one_turn_is_enough(tmp_path):
    assert_angles(film(tmp_path / "a.mkv", solid, steady(48, 1)), steady(48, 1))


def test_angles_follow_the_timestamps(tmp_path):
    times = np.cumsum([0, *np.random.default_rng(0).choice([0.03, 0.04, 0.07], 65)])
    assert_angles(film(tmp_path / "a.mov", solid, 150 * times, times), 150 * times, within=0.6)


def test_a_motors_run_up_is_left_out(tmp_path):
    angles = np.cumsum(np.minimum(np.arange(90) / 10, 1) * 6.1)
    assert_angles(film(tmp_path / "a.mp4", solid, angles), angles, within=1)


@pytest.mark.parametrize(("folds", "mark"), [(2, 60), (2, 0), (5, 0)])
def test_a_symmetric_part_does_not_close_early(tmp_path, folds, mark):
    angles = steady(83.3, 1.4)
    assert_angles(film(tmp_path / "a.mp4", flat(folds, mark), angles), angles)


def test_turns_settle_what_the_video_cannot(tmp_path):
    angles = steady(90, 1.3)
    path = film(tmp_path / "a.mp4", lambda angle: solid(6 * angle % 360), angles)
    with pytest.raises(ValueError, match=r"symmetric.*--turns"):
        read_dataset(path)
    assert_angles(path, angles, turns=1.25)


def drum(folds):
    """A painted cylinder, seen from its side."""
    rng, (y, x) = np.random.default_rng(0), np.mgrid[:32, -24:24]
    waves = [(folds * (1 + n % (6 // folds)), *rng.uniform(0, (0.6, 7))) for n in range(12)]

    def draw(angle):
        around = np.arcsin((x / 20).clip(-1, 1)) + np.radians(angle)
        paint = sum(np.cos(n * around + slope * y + phase) for n, slope, phase in waves)
        return np.dstack([np.where(abs(x) < 20, 128 + 18 * paint, 20)] * 3)

    return draw


@pytest.mark.parametrize("folds", [2, 3])
def test_symmetry_seen_from_the_side_is_not_taken_for_whole_turns(tmp_path, folds):
    angles = steady(100.5, 1.2)
    path = film(tmp_path / "a.mp4", drum(folds), angles)
    with pytest.raises(ValueError, match=r"may be symmetric.*--turns"):
        read_dataset(path)
    assert_angles(path, angles, turns=1.2)


def test_several_turns_are_not_taken_for_symmetry(tmp_path):
    angles = steady(50.25, 2.4)
    assert_angles(film(tmp_path / "a.mp4", drum(1), angles), angles)


def test_turns_let_an_arc_be_learned(tmp_path):
    path = film(tmp_path / "a.mp4", solid, np.linspace(0, 180, 31))
    assert_allclose(read_dataset(path, turns=0.5).angles, np.linspace(0, 180, 31)[:-1], atol=0.1)


@pytest.mark.parametrize(
    ("angles", "words"),
    [
        (steady(48, 0.8), "less than a turn"),
        (steady(48, 1.6) + 15 * np.sin(np.arange(77) / 12), "speed wanders"),
        (np.insert(steady(48, 1.2), 30, [225] * 10), "stops or turns back at 1.[0-3] s"),
        (np.abs(np.arange(100) % 50.5 - 25.25) * 7, "turns back"),
        (np.zeros(30), "too little motion"),
    ],
)
def test_what_is_not_a_steady_turn_is_named(tmp_path, angles, words):
    with pytest.raises(ValueError, match=rf"a\.mp4: .*{words}"):
        read_dataset(film(tmp_path / "a.mp4", solid, angles))


def test_the_containers_rotation_is_honoured(tmp_path):
    data = bytearray(film(path := tmp_path / "a.mp4", solid, [0]).read_bytes())
    quarter_turn = 0, -1 << 16, 0, 1 << 16, 0  # the start of the track's display matrix
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, *quarter_turn)
    path.write_bytes(data)
    ((seconds, frame),) = read_video(path)
    assert (seconds, frame.full_size) == (0, (32, 48))
    assert np.abs(np.asarray(frame, int) - np.rot90(solid(0))).mean() < 8


def test_a_long_wide_video_is_thinned_and_shrunk(tmp_path, monkeypatch):
    x = np.arange(640)

    def stripe(angle):
        waves = np.cos(x / 50 + np.radians(angle)) + np.cos(x / 30 + 2 * np.radians(angle))
        return np.broadcast_to(128 + 50 * waves[:, None], (20, 640, 3))

    images = read_dataset(film(tmp_path / "a.mp4", stripe, steady(400, 1.1))).images
    assert 120 <= len(images) <= 144
    assert {(image.shape, image.full_size) for image in images} == {((16, 512, 3), (640, 20))}

    monkeypatch.setattr("eigenpose.data.filmed._KEPT_BYTES", 2e6)
    (tmp_path / "b.mp4").write_bytes((tmp_path / "a.mp4").read_bytes())
    images, angles, _ = read_dataset(tmp_path)
    assert 1.5e6 < sum(np.asarray(image).nbytes for image in images) < 2.05e6
    assert np.diff(angles).max() < 10


def test_a_folder_of_videos_and_the_options_that_it_takes(tmp_path):
    for name in "b.MP4", "a.avi":
        film(tmp_path / name, flat(1), steady(30, 1.3), np.arange(39) / 30)
    assert list(dict.fromkeys(read_dataset(tmp_path).labels)) == ["a", "b"]
    with pytest.raises(ValueError, match="leave out --step"):
        read_dataset(tmp_path, 5)
    with pytest.raises(ValueError, match="how many turns"):
        read_dataset(tmp_path, turns=0)
    (tmp_path / "c_0.png").touch()
    assert read_dataset(tmp_path, 1).labels == ["c"]


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.7])
def test_a_truncated_video_is_named(tmp_path, suffix, kept):
    path = film(tmp_path / f"a.{suffix}", flat(1), steady(40, 3))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=f"a.{suffix} is damaged"):
        read_dataset(path)


@pytest.mark.parametrize("place", [0.5, 0.7, 0.9])
def test_damage_in_the_middle_is_named(tmp_path, place):
    data = bytearray(film(path := tmp_path / "a.mp4", solid, steady(40, 1.3)).read_bytes())
    data[int(place * len(data)) : int(place * len(data)) + 512] = bytes(512)
    path.write_bytes(data)
    with pytest.raises(ValueError, match=r"a\.mp4 is damaged"):
        read_dataset(path)


def test_without_pyav_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(ImportError, match=r"eigenpose\[video\]"):
        read_dataset("a.mp4")
