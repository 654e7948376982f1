import subprocess
import sys
import warnings

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from eigenpose.data.frames import as_array, opacity
from eigenpose.data.images import read_image

GREY = np.arange(48, dtype=np.uint8).reshape(6, 8) * 5
RGB = np.dstack([GREY, GREY[::-1], 255 - GREY])
DEEP = GREY.astype(np.uint16) * 256 + 3


def saved(image, path, **options):
    image.save(path, **options)
    return path


def assert_same(actual, expected):
    assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize(
    ("mode", "suffix", "expected"),
    [
        ("L", "png", GREY),
        ("LA", "png", GREY),
        ("P", "png", np.dstack([GREY] * 3)),
        ("PA", "tif", np.dstack([GREY] * 3)),
        ("RGB", "bmp", RGB),
        ("RGBA", "png", RGB),
        ("CMYK", "tif", RGB),
    ],
)
def test_every_mode_gives_the_same_picture(tmp_path, mode, suffix, expected):
    image = Image.fromarray(RGB if expected is RGB else GREY).convert(mode)
    assert_same(read_image(saved(image, tmp_path / f"a.{suffix}")), expected)
    assert_same(as_array(image), expected)


def test_one_bit_is_black_and_white(tmp_path):
    path = saved(Image.fromarray(GREY > 100), tmp_path / "a.png")
    assert_same(read_image(path), (GREY > 100).astype(np.uint8) * 255)


@pytest.mark.parametrize(
    ("stored", "suffix", "dtype"),
    [
        (DEEP, "png", np.uint16),
        (DEEP, "tif", np.uint16),
        (DEEP.astype(">u2"), "tif", np.uint16),
        (DEEP.astype(np.int32), "pgm", np.uint16),
        (DEEP.astype(np.int32) * 16, "tif", np.float32),
        (DEEP.astype(np.int32) - 100, "tif", np.float32),
        (GREY.astype(np.float32) / 255, "tif", np.float32),
    ],
)
def test_deep_files_keep_their_values(tmp_path, stored, suffix, dtype):
    path = saved(Image.fromarray(stored), tmp_path / f"a.{suffix}")
    assert_same(read_image(path), stored.astype(dtype))


@pytest.mark.parametrize("colour", [GREY[..., None], RGB])
def test_alpha_is_composited_on_black(tmp_path, colour):
    alpha = np.tile(np.array([0, 0, 64, 128, 200, 255, 255, 0], np.uint8), (6, 1))
    pixels = read_image(saved(Image.fromarray(np.dstack([colour, alpha])), tmp_path / "a.png"))
    assert_allclose(pixels, np.squeeze(colour * (alpha[..., None] / 255)), atol=0.5)


@pytest.mark.parametrize(
    ("pixels", "mode", "key"),
    [(GREY, "L", 50), (GREY, "P", 50), (DEEP, "I;16", 12803), (RGB, "RGB", (50, 170, 205))],
)
def test_a_transparent_colour_becomes_black(tmp_path, pixels, mode, key):
    image = Image.fromarray(pixels).convert(mode)
    expected = as_array(image)
    assert expected[1, 2].all()
    expected[1, 2] = 0
    assert_same(read_image(saved(image, tmp_path / "a.png", transparency=key)), expected)


STORED_UNDER_ORIENTATION = {
    1: GREY,
    2: GREY[:, ::-1],
    3: GREY[::-1, ::-1],
    4: GREY[::-1],
    5: GREY.T,
    6: np.rot90(GREY),
    7: GREY[::-1, ::-1].T,
    8: np.rot90(GREY, -1),
}


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", STORED_UNDER_ORIENTATION)
def test_exif_orientation_is_applied_once(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = Image.fromarray(STORED_UNDER_ORIENTATION[orientation])
    options = {"quality": 100} if suffix == "jpg" else {}
    path = saved(stored, tmp_path / f"a.{suffix}", exif=exif, **options)
    assert_allclose(read_image(path).astype(int), GREY, atol=2)
    with path.open("rb") as file:
        image = Image.open(file)
        assert_same(as_array(image), read_image(path))
        assert_same(as_array(image), read_image(path))


def test_any_file_name_works(tmp_path):
    path = saved(Image.fromarray(RGB), tmp_path / "Größe 部品 1.PNG")
    assert_same(as_array(path), RGB)
    assert_same(as_array(str(path)), RGB)


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"gone\.png"):
        read_image(tmp_path / "gone.png")


@pytest.mark.parametrize("suffix", ["png", "jpg", "bmp", "webp"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_truncated_file_is_named(tmp_path, suffix, kept):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
    path = saved(Image.fromarray(noise), tmp_path / f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=f"cut.{suffix}"):
        read_image(path)


@pytest.mark.parametrize("side", [11_586, 60_000])
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    path = tmp_path / "huge.pgm"
    path.write_bytes(f"P5 {side} {side} 255\n".encode())
    with pytest.raises(ValueError, match=r"huge\.pgm is too large.*134,217,728"):
        read_image(path)


def test_the_limit_that_is_quoted_is_the_one_applied(tmp_path, monkeypatch):
    path = saved(Image.fromarray(GREY), tmp_path / "a.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 20)
    with pytest.raises(ValueError, match=r"the limit is 40 pixels \(from PIL"):
        read_image(path)


def test_reading_does_not_make_a_warning_show_again(tmp_path):
    path = saved(Image.fromarray(GREY), tmp_path / "a.png")
    read_image(path)
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("default")
        for _ in range(3):
            warnings.warn("once", stacklevel=1)
            read_image(path)
    assert len(shown) == 1


@pytest.mark.parametrize("suffix", ["png", "tif", "ppm", "jp2"])
def test_ten_bits_of_colour_in_sixteen_are_kept(tmp_path, suffix):
    pixels = np.tile(RGB.astype(np.uint16) * 4 + 1, (6, 5, 1))
    lossless = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if suffix == "jp2" else []
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), pixels[..., ::-1], lossless)
    assert_same(read_image(tmp_path / f"a.{suffix}"), pixels)


@pytest.mark.parametrize("colour", [DEEP, np.dstack([DEEP, DEEP // 2, DEEP // 3])])
def test_a_deep_file_keeps_its_alpha(tmp_path, colour):
    layers = np.dstack([colour, (GREY > 100) * np.uint16(0xFFFF)])
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(layers))
    assert_same(read_image(tmp_path / "a.png"), (colour.T * (GREY > 100).T).T)
    assert_array_equal(opacity(tmp_path / "a.png"), GREY > 100)


@pytest.mark.parametrize("planes", ["contig", "separate"])
def test_a_deep_colour_tiff_is_turned_upright(tmp_path, planes):
    pixels = RGB.astype(np.uint16) * 16
    stored = np.rot90(pixels) if planes == "contig" else np.moveaxis(np.rot90(pixels), -1, 0)
    tags = [(274, "H", 1, 6)]
    tifffile.imwrite(
        tmp_path / "a.tif", stored, photometric="rgb", planarconfig=planes, extratags=tags
    )
    assert_same(read_image(tmp_path / "a.tif"), pixels)


@pytest.mark.parametrize("pixels", [GREY, DEEP])
def test_white_is_zero(tmp_path, pixels):
    tifffile.imwrite(tmp_path / "a.tif", ~pixels, photometric="miniswhite")
    assert_same(read_image(tmp_path / "a.tif"), pixels)


@pytest.mark.parametrize("suffix", ["avif", "heic", "jp2", "ppm", "gif", "webp"])
def test_every_promised_format_is_read(tmp_path, suffix):
    pillow_heif.register_heif_opener()
    image = Image.fromarray(RGB).resize((64, 48), Image.Resampling.BILINEAR)
    pixels = read_image(saved(image, tmp_path / f"a.{suffix}", quality=95))
    assert np.abs(pixels.astype(int) - np.array(image)).mean() < 6


@pytest.mark.parametrize("suffix", ["tif", "gif", "png"])
def test_many_pages_are_refused_but_one_may_be_chosen(tmp_path, suffix):
    more = {"save_all": True, "append_images": [Image.fromarray(~GREY)]}
    path = saved(Image.fromarray(GREY), tmp_path / f"a.{suffix}", **more)
    with pytest.raises(ValueError, match=f"a.{suffix} holds 2 pages"):
        read_image(path)
    with Image.open(path) as image:
        image.seek(1)
        assert_same(np.atleast_3d(as_array(image))[..., 0], ~GREY)


def test_a_preview_is_no_page(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(GREY)
        file.write(GREY[::2, ::2], subfiletype=1)
    assert_same(read_image(tmp_path / "a.tif"), GREY)


@pytest.mark.parametrize("channels", [1, 3])
def test_black_on_clear_is_shown_on_white(tmp_path, channels):
    path = saved(Image.fromarray(np.dstack([0 * GREY] * channels + [GREY])), tmp_path / "a.png")
    assert_same(read_image(path), np.dstack([~GREY] * channels).squeeze())


def test_an_image_that_was_turned_already_is_not_turned_again(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    with Image.open(saved(Image.fromarray(np.rot90(GREY)), tmp_path / "a.png", exif=exif)) as image:
        assert_same(as_array(image.rotate(-90, expand=True)), GREY)


@pytest.mark.parametrize("protocol", [["__array__"], ["__dlpack__", "__dlpack_device__"]])
def test_a_tensor_is_read_without_a_copy(protocol):
    def forwarded(name):
        return lambda _, *given, **named: getattr(RGB, name)(*given, **named)

    tensor = type("Tensor", (), {name: forwarded(name) for name in protocol})()
    assert_same(as_array(tensor, bgr=True), RGB)
    assert np.shares_memory(as_array(tensor), RGB)


def test_bgr_reverses_files_and_pillow_images_but_not_arrays(tmp_path):
    image = Image.fromarray(RGB)
    assert_same(as_array(image, bgr=True), RGB[..., ::-1])
    assert_same(as_array(saved(image, tmp_path / "a.png"), bgr=True), RGB[..., ::-1])
    assert_same(as_array(Image.fromarray(GREY), bgr=True), GREY)
    assert as_array(RGB, bgr=True) is RGB


@pytest.mark.parametrize("wrong", [None, [[0, 1]], b"\x89PNG", 3])
def test_other_types_are_refused(wrong):
    with pytest.raises(TypeError, match="NumPy array, a Pillow image or a file path"):
        as_array(wrong)


def test_arrays_do_not_import_pillow():
    program = (
        "import sys, numpy, eigenpose.data.dataset, eigenpose.data.frames;"
        "eigenpose.data.frames.as_array(numpy.zeros((2, 2)));"
        "assert 'PIL' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
