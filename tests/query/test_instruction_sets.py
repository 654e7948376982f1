"""Every instruction set that this CPU runs, against the float64 oracle."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

import eigenpose
import layouts
import oracle
from eigenpose.synthetic import jitter, occlude
from layouts import LAYOUTS
from scenes import (
    SIZE,
    TURN,
    Score,
    anywhere,
    assert_good,
    offsets,
    photos,
    run_python,
    spoiled,
    train_with_doubts,
)

SETS = ("avx512", "avx2", "neon", "scalar")
TYPES = ("uint8", "uint16", "float32", "float64")

CELL_TOLERANCE = 2e-5  # of the range of the pixels: float32 sums
POINT_TOLERANCE = 1e-4  # in each component of a unit vector: int16 products
ANGLE_TOLERANCE = 0.05  # degrees
RELATIVE_TOLERANCE = 0.02  # of sigma and of distance


@pytest.fixture(scope="module", params=SETS)
def core(request):
    """Calls a function in a process that uses one instruction set."""
    context, setting = multiprocessing.get_context("spawn"), ("EIGENPOSE_SIMD", request.param)
    with ProcessPoolExecutor(1, context, os.putenv, setting) as pool:
        try:
            assert pool.submit(eigenpose.simd).result() == request.param
        except ValueError as error:
            pytest.skip(str(error))
        yield lambda *call, **options: pool.submit(*call, **options).result()


def random_image(shape, dtype, seed):
    """Noise of every brightness, with a saturated quarter to overflow any narrow sum."""
    top = np.iinfo(dtype).max if dtype.startswith("u") else 1.0
    image = np.random.default_rng(seed).uniform(0, top, shape)
    image[: shape[0] // 2, : shape[1] // 2] = top
    return image.astype(dtype), top


sizes = st.one_of(
    st.tuples(st.integers(4, 40), st.integers(4, 40)),
    st.tuples(st.integers(4, 300), st.integers(4, 300)),
    st.tuples(st.integers(4, 200), st.sampled_from([128, 256, 384, 640])),
    st.tuples(
        st.integers(4, 24),
        st.sampled_from([342, 683, 1023, 1024, 1025, 2047, 2048, 2049, 2176, 4099, 8320]),
    ),
    st.tuples(st.integers(2000, 9000), st.integers(4, 12)),
)
starts, ends = st.floats(0, 0.45), st.floats(0.55, 1)
WHOLE = (0.0, 0.0, 1.0, 1.0)


@settings(max_examples=200)
@given(
    size=sizes,
    channels=st.sampled_from([(), (), (1,), (2,), (3,), (4,)]),
    dtype=st.sampled_from(TYPES),
    layout=st.sampled_from(list(LAYOUTS)),
    side=st.sampled_from([32, 32, 8, 14, 48, 64, 256]),
    planes=st.sampled_from([1, 3]),
    region=st.just(WHOLE) | st.tuples(starts, starts, ends, ends),
    blue_first=st.booleans(),
)
@example((128, 128), (), "uint8", "cropped", 32, 1, WHOLE, False)
@example((256, 256), (), "uint8", "bottom up", 64, 1, WHOLE, False)
@example((480, 640), (), "uint8", "unaligned", 32, 1, (0.0, 0.1, 1.0, 0.8), False)
@example((1311, 128), (3,), "uint8", "contiguous", 32, 1, WHOLE, False)
@example((40, 8320), (), "uint8", "contiguous", 32, 1, WHOLE, False)
@example((9000, 128), (), "uint8", "contiguous", 8, 1, WHOLE, False)
@example((9000, 128), (), "uint8", "contiguous", 32, 1, WHOLE, False)
@example((300_000, 4), (), "uint16", "contiguous", 8, 1, WHOLE, False)
@example((1080, 1920), (3,), "uint8", "last axis reversed", 32, 3, WHOLE, True)
def test_resampling_is_the_mean_over_each_cell(
    core, size, channels, dtype, layout, side, planes, region, blue_first
):
    image, top = random_image((*size, *channels), dtype, seed=sum(size))
    found = core(layouts.resample, image, layout, side, planes, region, blue_first)
    expected = oracle.resample(image, side, region, blue_first)[:planes]
    np.testing.assert_allclose(found, expected, rtol=0, atol=CELL_TOLERANCE * top)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("fixture", ["model", "crowd"])
def test_the_usual_frame_has_the_oracles_point_even_if_extreme(core, request, fixture, layout):
    """128x128 in 8 bits has a kernel of its own, and mirrored eigenimages fold the cells."""
    model = request.getfixturevalue(fixture)
    spots = np.zeros((2, 128, 128), np.uint8)
    spots[0, :8, :8] = spots[1, :8, :8] = spots[1, -8:, :8] = 255
    spots[1] |= spots[1, :, ::-1]
    images = [random_image((128, 128), "uint8", 0)[0], *spots, *(255 - spots)]
    points, _ = core(layouts.query, model, images, [layout] * len(images))
    expected = list(map(oracle.Oracle(model).project, images))
    np.testing.assert_allclose(points, expected, 0, POINT_TOLERANCE)


def in_a_big_frame(image):
    return np.pad(image, ((70, 34), (31, 173)))


FIXTURE = np.ones((SIZE, SIZE), bool)
FIXTURE[70:, 25:60] = False
PAIR, SPARSE = (0, 1), range(0, 360, 15)
ARCS = [*range(-40, 61, 10), *range(150, 241, 10)]

# The options, the training angles, the test angles and the way the photos are made.
MODELS = {
    "7 components": ({"components": 7, "resolution": 9, "method": "cc"}, SPARSE, None, {}),
    "37 components": ({"components": 37, "resolution": 21, "method": "ci"}, SPARSE, None, {}),
    "colour": ({"color": "bgr", "components": 50, "resolution": 12}, SPARSE, None, {"color": True}),
    "mask": ({"mask": FIXTURE, "components": 24, "method": "pe"}, SPARSE, None, {}),
    "region": ({"components": 33}, SPARSE, None, {}),
    "arcs": ({"components": 48}, ARCS, [*anywhere(8, -37, 57), *anywhere(7, 153, 237)], {}),
    "circle": ({"method": "circle", "components": 20}, TURN, None, {}),
    "circle, not mirrored": ({"method": "circle", "resolution": 14}, TURN, None, {}),
    "mirrored": ({}, SPARSE, None, {}),
    "mirrored colour": ({"color": "rgb", "components": 43}, SPARSE, None, {"color": True}),
}


@pytest.fixture(scope="module")
def variants(model):
    """By name: a model, and frames of its objects."""
    made = {"default": (model, spoiled(photos(PAIR, anywhere(15)), jitter).images)}
    for name, (options, learned, asked, look) in MODELS.items():
        images, angles, labels = photos(
            range(8) if name.startswith("mirrored") else PAIR, learned, **look
        )
        frames = photos(PAIR, anywhere(15) if asked is None else asked, **look)
        frames = frames.images if "circle" in name else spoiled(frames, jitter).images
        if name == "region":
            images, frames = (list(map(in_a_big_frame, some)) for some in (images, frames))
        made[name] = train_with_doubts(images, angles, labels, false_reject=0, **options)[0], frames
    mirrored = {name for name in made if oracle.Oracle(made[name][0]).mirrored}
    assert mirrored == {"circle", "mirrored", "mirrored colour"}
    grown = eigenpose.train(*photos(range(1, 8), TURN), false_reject=0).add(
        *photos([0], TURN)[:2], "solid0"
    )
    made["grown"] = grown, made["default"][1]
    assert oracle.Oracle(grown).packed == [False] * 7 + [True]
    assert all(all(oracle.Oracle(made[name][0]).packed) for name in mirrored - {"circle"})
    assert made["region"][0].summary().region[2] < 0.6
    assert len(made["arcs"][0].summary().objects[0].arcs) == 2
    return made


def as_some_camera_gives(frame, rng):
    """Another size, depth and number of channels."""
    height = int(rng.choice([24, 127, 128, 128, 256, rng.integers(33, 300)]))
    size = round(height * frame.shape[1] / frame.shape[0]), height
    image = np.asarray(Image.fromarray(frame).resize(size, Image.Resampling.BILINEAR))
    if image.ndim == 2 and rng.random() < 0.3:
        image = np.dstack([image] * 3)
    if image.ndim == 3 and rng.random() < 0.5:
        image = np.dstack([image, rng.integers(0, 256, image.shape[:2], np.uint8)])
    dtype = rng.choice(["uint8", *TYPES])
    return (image * {"uint16": 257.0, "float32": 1 / 255}.get(dtype, 1)).astype(dtype)


@pytest.mark.parametrize("name", ["default", "grown", *MODELS])
def test_points_and_answers_are_the_oracles(core, variants, name):
    (model, frames), rng = variants[name], np.random.default_rng(0)
    images = [as_some_camera_gives(frame, rng) for frame in frames]
    points, batch = core(layouts.query, model, images, rng.choice(list(LAYOUTS), len(images)))
    truth = oracle.Oracle(model)
    np.testing.assert_allclose(points, list(map(truth.project, images)), 0, POINT_TOLERANCE)

    _, index, angle, sigma, distance = np.array(list(map(truth.predict, images))).T
    np.testing.assert_array_equal(batch.index, index)
    np.testing.assert_allclose(offsets(batch.angle, angle), 0, atol=ANGLE_TOLERANCE)
    # A circle map's distance is not taken at a minimum, so it moves with the angle's rounding.
    np.testing.assert_allclose(
        batch.distance, distance, RELATIVE_TOLERANCE, 0.01 * ("circle" in name)
    )
    np.testing.assert_allclose(batch.sigma, sigma, RELATIVE_TOLERANCE)


def test_training_and_the_occlusion_fallback_agree_across_sets(core):
    trained = core(eigenpose.train, *photos([0], TURN), occlusion=True)
    test = photos([0], anywhere(60))
    assert_good(Score(trained, test), mean=0.3)

    hidden = spoiled(test, occlude("flat", 0.1)).images
    here, there = trained.predict_batch(hidden), core(trained.predict_batch, hidden)
    assert np.mean(here.status == "ok") > 0.8
    assert here.status.tolist() == there.status.tolist()
    assert np.nanmax(np.abs(offsets(here.angle, there.angle))) < ANGLE_TOLERANCE


ASK = """
import eigenpose
try:
    print(eigenpose.simd())
except ValueError as error:
    print(error)
"""


@pytest.mark.parametrize("wanted", ["sse9", "a set of another CPU"])
def test_an_unavailable_set_is_an_error_that_lists_the_available(wanted):
    widest = run_python("-c", ASK, EIGENPOSE_SIMD="").strip()
    if wanted != "sse9":
        wanted = "avx2" if widest == "neon" else "neon"
    complaint, listed = run_python("-c", ASK, EIGENPOSE_SIMD=wanted).strip().split(": ")
    names = listed.split(", ")
    assert f"EIGENPOSE_SIMD is '{wanted}'" in complaint
    assert (names[0], names[-1]) == (widest, "scalar")
    assert set(names) <= set(SETS) - {wanted}
