import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from eigenpose.data.frames import Reduced, full_size, opacity
from eigenpose.data.labelled import labelled

GREY = np.arange(48, dtype=np.uint8).reshape(6, 8) * 5
ALPHA = np.tile(np.array([0, 0, 51, 255, 255, 255, 102, 0], np.uint8), (6, 1))


def test_poses_keep_their_shape():
    assert labelled([GREY] * 2, [0, 10], None)[1].shape == (2,)
    poses = [(0, -90), (10, np.nan)]
    assert_array_equal(labelled([GREY] * 2, iter(poses), ["a", "b"])[1], poses)


@pytest.mark.parametrize(
    ("poses", "error", "words"),
    [
        ([(0, 10), (10, 91)], ValueError, r"angles\[1\] has a tilt of 91"),
        ([(0, 10), (np.nan, 0)], ValueError, "finite"),
        ([(0, 1, 2), (0, 1, 2)], TypeError, "pairs"),
        ([(0, 1), 2], TypeError, "pairs"),
    ],
)
def test_bad_poses_are_named(poses, error, words):
    with pytest.raises(error, match=words):
        labelled([GREY] * 2, poses, None)


def test_a_refilled_buffer_gives_distinct_photos():
    def camera(buffer):
        for level in range(3):
            buffer[:] = level
            yield buffer

    images = labelled(camera(GREY.copy()), [0, 1, 2], None)[0]
    assert [image.max() for image in images] == [0, 1, 2]


@pytest.mark.parametrize(
    "labels",
    [("nut", "NUT"), ("nut", "nut "), ("a b", "a  b"), ("\xe9", "e\u0301"), ("A1", "A\uff11")],
)
def test_one_label_in_two_spellings_is_named(labels):
    with pytest.raises(ValueError, match="two spellings") as error:
        labelled([GREY] * 2, [0, 10], labels)
    assert all(ascii(label) in str(error.value) for label in labels)


@pytest.mark.parametrize("channels", [1, 3])
def test_opacity_comes_from_arrays_images_and_files(tmp_path, channels):
    layers = np.dstack([GREY] * channels + [ALPHA])
    Image.fromarray(layers).save(tmp_path / "a.png")
    for image in layers, Image.fromarray(layers), tmp_path / "a.png":
        assert_allclose(opacity(image), ALPHA / 255)


def test_no_opacity_without_an_outline(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "a.png")
    yuyv = np.dstack([GREY, GREY // 2 + 64])
    for image in GREY, tmp_path / "a.png", Image.fromarray(GREY).convert("RGBA"), yuyv:
        assert opacity(image) is None


def test_a_reduced_frame_remembers_its_size():
    frame = Reduced(GREY, (80, 60))
    for image in frame, *labelled(iter([frame]), [0], None)[0], pickle.loads(pickle.dumps(frame)):
        assert full_size(image, image) == (80, 60)
    assert np.array_equal(frame, GREY)
    assert full_size(GREY, GREY) == (8, 6)
