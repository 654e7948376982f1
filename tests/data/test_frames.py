"""One scene in every form that a camera or a file may give it."""

import cv2
import numpy as np
import pytest
from PIL import Image

import eigenpose
from layouts import LAYOUTS
from scenes import SIZE, TURN, anywhere, fields, offsets, photo, photos

ANGLE = 123.0
GREY, COLOUR = photo(1, ANGLE), photo(1, ANGLE, color=True)


def assert_same(model, frame, reference=GREY, within=0.1):
    __tracebackhide__ = True
    found, expected = model.predict(frame), model.predict(reference)
    assert (found.label, found.status) == (expected.label, "ok")
    assert abs(offsets(found.angle, expected.angle)) <= within


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_view_is_the_same_as_a_copy(model, layout):
    for image in (GREY, COLOUR, GREY.astype(np.float32), photo(1, ANGLE, 128)):
        assert_same(model, LAYOUTS[layout](image), image, within=0.005)


def test_a_broadcast_view_and_a_memory_map(model, tmp_path):
    assert_same(model, np.broadcast_to(GREY[..., None], (SIZE, SIZE, 3)), within=0.005)
    np.save(tmp_path / "frame.npy", GREY)
    assert_same(model, np.load(tmp_path / "frame.npy", mmap_mode="r"), within=0)


@pytest.mark.parametrize(
    ("size", "within"), [((127, 129), 0.2), ((2000, 2000), 0.2), ((48, 48), 0.3), ((32, 32), 0.5)]
)
def test_other_sizes_are_resampled(model, size, within):
    assert_same(model, Image.fromarray(GREY).resize(size, Image.Resampling.LANCZOS), within=within)


def test_a_wide_model_takes_its_own_aspect_at_any_size_and_no_other():
    model = eigenpose.train(*photos([1], TURN, size=(96, 128)))
    frame = photo(1, ANGLE, (96, 128))
    large = np.asarray(Image.fromarray(frame).resize((2592, 1944), Image.Resampling.LANCZOS))
    assert_same(model, large, frame, within=0.2)
    with pytest.raises(ValueError, match=r"1944 wide and 2592 high.*aspect ratio.*1\.33"):
        model.predict(large.T)


def with_pixel(value):
    frame = GREY.astype(np.float64)
    frame[17, 40] = value
    return frame


@pytest.mark.parametrize("ask", ["predict", "candidates", "project"])
@pytest.mark.parametrize(
    ("frame", "error", "message"),
    [
        (np.ones((1, 1)), ValueError, "too small"),
        (np.ones((0, 0), np.uint8), ValueError, "empty"),
        (np.ones(SIZE * SIZE), ValueError, r"shape.*\(9216,\)"),
        (np.ones((3, SIZE, SIZE)), ValueError, r"shape.*\(3, 96, 96\)"),
        (np.ones((1, SIZE, SIZE, 3)), ValueError, "shape"),
        (np.ones((SIZE, 2 * SIZE)), ValueError, "aspect ratio"),
        (np.broadcast_to(np.uint8(1), (12_000, 12_000)), ValueError, "too large"),
        (with_pixel(np.nan), ValueError, "NaN"),
        (with_pixel(-np.inf), ValueError, "infinite"),
        (with_pixel(1e300), ValueError, "beyond"),
        (GREY.astype(complex), TypeError, "real numbers"),
        (None, TypeError, "not None"),
        ([[1, 2], [3, 4]], TypeError, "not list"),
        ("no such frame.png", OSError, "no such frame"),
    ],
)
def test_a_bad_frame_is_an_error_that_says_why(model, ask, frame, error, message):
    with pytest.raises(error, match=message):
        getattr(model, ask)(frame)


@pytest.mark.parametrize(
    ("dtype", "gain", "offset"),
    [
        ("uint16", 257, 0),
        ("uint16", 16, 0),
        ("uint16", 1, 60_000),
        (">u2", 257, 0),
        ("int8", 1, -128),
        ("int16", 100, -10_000),
        ("int64", 1, 0),
        ("uint32", 2**24, 0),
        ("float16", 1 / 255, 0),
        ("float32", 1 / 255, 0),
        ("float32", 1, 0),
        ("float64", 1e-9, 0),
        ("float64", 1e9, -1e11),
    ],
)
def test_depth_changes_nothing(model, dtype, gain, offset):
    assert_same(model, (GREY * float(gain) + offset).astype(dtype))


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16", "F"])
def test_every_mode_gives_the_same_answer(model, tmp_path, mode):
    image = Image.fromarray(GREY).convert(mode)
    image.save(tmp_path / "frame.tiff")
    assert_same(model, image)
    assert_same(model, tmp_path / "frame.tiff")


def test_alpha_is_ignored_in_an_array_and_hides_pixels_in_a_file(model, tmp_path):
    junk = np.random.default_rng(0).integers(0, 256, GREY.shape, np.uint8)
    assert_same(model, GREY[..., None], within=0)
    assert_same(model, np.dstack([GREY, junk]), within=0.005)
    assert_same(model, np.dstack([COLOUR, junk]), COLOUR, within=0.005)
    cut_out = np.dstack([np.where(GREY > 0, GREY, junk), np.uint8(255) * (GREY > 0)])
    Image.fromarray(cut_out).save(tmp_path / "frame.png")
    assert_same(model, tmp_path / "frame.png", within=0)


def test_a_photo_stored_on_its_side_is_turned_upright(model, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GREY)).save(tmp_path / "Größe 部品.JPG", quality=95, exif=exif)
    assert_same(model, tmp_path / "Größe 部品.JPG")


def test_a_model_of_colour_files_takes_any_cameras_order_or_grey(tmp_path):
    def files(angles):
        paths = [tmp_path / f"{angle}.png" for angle in angles]
        for path, image in zip(paths, photos([1], angles, color=True).images, strict=True):
            Image.fromarray(image).save(path)
        return paths

    model = eigenpose.train(files(TURN), TURN)
    for path in files(anywhere(30)):
        bgr = cv2.imread(str(path))
        assert fields(model.predict(bgr)) == fields(model.predict(path))
        assert_same(model, cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), path, within=0.3)
        assert_same(model, cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)[:SIZE], path, within=0.3)
