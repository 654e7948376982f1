"""Every instruction set that this CPU runs, against the float64 oracle."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import product
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

import eigenpose
import layouts
import oracle
from eigenpose.schema.sections import to_bytes
from eigenpose.synthetic import jitter, occlude, relight, scene
from eigenpose.training.fit import eigenimages
from layouts import LAYOUTS
from scenes import (
    KNOWN,
    SIZE,
    TURN,
    Score,
    anywhere,
    assert_good,
    flat_part,
    notched_bar,
    offsets,
    photo,
    photos,
    run_python,
    series,
    solid,
    spoiled,
    train_with_doubts,
)

SETS = ("avx512", "avx2", "neon", "scalar")
TYPES = ("uint8", "uint16", "float32", "float64")

CELL_TOLERANCE = 2e-5  # of the range of the pixels: float32 sums
POINT_TOLERANCE = 1e-4  # in each component of a unit vector: int16 products
ANGLE_TOLERANCE = 0.05  # degrees
RELATIVE_TOLERANCE = 0.02  # of sigma and of distance
PLACE_TOLERANCES = {"x": 0.1, "y": 0.1, "scale": 1e-3, "roll": ANGLE_TOLERANCE}


@contextmanager
def process_with(name):
    """Calls a function in a process that uses one instruction set."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, os.putenv, ("EIGENPOSE_SIMD", name)) as pool:
        try:
            assert pool.submit(eigenpose.simd).result() == name
        except ValueError as error:
            pytest.skip(str(error))
        yield lambda *call, **options: pool.submit(*call, **options).result()


@pytest.fixture(scope="module")
def portable():
    with process_with("scalar") as call:
        yield call


@pytest.fixture(scope="module", params=SETS)
def core(request, portable):
    if request.param == "scalar":
        yield portable
    else:
        with process_with(request.param) as call:
            yield call


def with_objects(model, change):
    objects = tuple(map(change, model._contents.objects))
    return eigenpose.Model(to_bytes(replace(model._contents, objects=objects)))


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
    "region": ({"components": 33, "origin": (60, 90)}, SPARSE, None, {}),
    "arcs": ({"components": 48}, ARCS, [*anywhere(8, -37, 57), *anywhere(7, 153, 237)], {}),
    "circle": ({"method": "circle", "components": 20}, TURN, None, {}),
    "circle, 14 cells": ({"method": "circle", "resolution": 14}, TURN, None, {}),
    "mirrored": ({}, SPARSE, None, {}),
    "mirrored colour": ({"color": "rgb", "components": 43}, SPARSE, None, {"color": True}),
}


@pytest.fixture(scope="module")
def tilted():
    """A model with two angles, and frames of its object."""
    poses = [(angle, tilt) for angle in range(0, 360, 20) for tilt in range(10, 56, 15)]
    images = [photo(0, angle, tilt=tilt) for angle, tilt in poses]
    asked = zip(anywhere(20), anywhere(20, 17, 48)[::-1], strict=True)
    frames = [photo(0, angle, tilt=tilt) for angle, tilt in asked]
    return train_with_doubts(images, poses, components=32, false_reject=0)[0], frames


@pytest.fixture(scope="module")
def variants(model, tilted):
    """By name: a model that takes no second look, and frames of its objects."""
    made = {"default": (model, spoiled(photos(PAIR, anywhere(15)), jitter).images)}
    for name, (options, learned, asked, look) in MODELS.items():
        images, angles, labels = photos(
            range(8) if name.startswith("mirrored") else PAIR, learned, **look
        )
        frames = photos(PAIR, anywhere(15) if asked is None else asked, **look)
        frames = frames.images if "circle" in name else spoiled(frames, jitter).images
        if name == "region":
            images, frames = (list(map(in_a_big_frame, some)) for some in (images, frames))
        with patch.object(eigenimages, "_MIRRORED_LOSS", np.inf):
            trained, _ = train_with_doubts(images, angles, labels, false_reject=0, **options)
        made[name] = trained, frames
    mirrored = {name for name in made if oracle.Oracle(made[name][0]).mirrored}
    assert mirrored == {"mirrored", "mirrored colour"}
    grown = made["mirrored"][0].remove("solid0").add(*photos([0], TURN)[:2], "solid0")
    made |= {"grown": (grown, made["default"][1]), "two angles": tilted}
    assert made["region"][0].summary().region[2] < 0.6
    assert len(made["arcs"][0].summary().objects[0].arcs) == 2
    return {
        name: (with_objects(each, lambda own: replace(own, outlined=False)), frames)
        for name, (each, frames) in made.items()
    }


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


@pytest.fixture(scope="module")
def oracles(variants):
    """By name: images, their layouts, and the oracle's points and fits, for every set to meet."""

    @cache
    def of(name):
        (model, frames), rng = variants[name], np.random.default_rng(0)
        images, truth = [as_some_camera_gives(frame, rng) for frame in frames], oracle.Oracle(model)
        fits = oracle.Fit(*np.array(list(map(truth.predict, images))).T)
        return (
            images,
            rng.choice(list(LAYOUTS), len(images)),
            list(map(truth.project, images)),
            fits,
        )

    return of


@pytest.mark.parametrize("name", ["default", "grown", "two angles", *MODELS])
def test_points_and_answers_are_the_oracles(core, variants, oracles, name):
    images, laid_out, true_points, expected = oracles(name)
    points, batch = core(layouts.query, variants[name][0], images, laid_out)
    np.testing.assert_allclose(points, true_points, 0, POINT_TOLERANCE)
    # A circle map's distance is not taken at a minimum, so it moves with the angle's rounding.
    assert_agree(batch, expected, 0.01 * ("circle" in name))


def assert_agree(found, expected, distance_tolerance=0):
    """Both have an array for each field of a result."""
    np.testing.assert_array_equal(found.index, expected.index)
    turned = expected.angle + offsets(found.angle, expected.angle)
    np.testing.assert_allclose(turned, expected.angle, 0, ANGLE_TOLERANCE)
    np.testing.assert_allclose(found.tilt, expected.tilt, 0, ANGLE_TOLERANCE)
    np.testing.assert_allclose(
        found.distance, expected.distance, RELATIVE_TOLERANCE, distance_tolerance
    )
    np.testing.assert_allclose(found.sigma, expected.sigma, RELATIVE_TOLERANCE)
    for field, tolerance in PLACE_TOLERANCES.items():
        values = getattr(found, field), getattr(expected, field)
        np.testing.assert_allclose(*values, 0, tolerance, err_msg=field)


@pytest.fixture(scope="module")
def spinning():
    """A flat part, whose angle is that of the second look."""
    return eigenpose.train(*series(partial(flat_part, notched_bar), TURN))


def test_the_second_look_is_the_portable_ones(core, portable, model, tilted, spinning):
    assert spinning._contents.objects[0].drawing.spin != 0
    turned = series(partial(flat_part, notched_bar), anywhere(20))
    cases = [
        (model, spoiled(photos(KNOWN, anywhere(15)), relight).images),
        (spinning, spoiled(turned, jitter).images),
        tilted,
    ]
    # With the strict limit every fit is refused, so that `distance` tells its misfit.
    for (trained, frames), strict in product(cases, ({}, {"detail": 1e-6})):
        doubting = with_objects(
            trained, lambda own, s=strict: replace(own, limits=own.limits._replace(clear=0, **s))
        )
        found, expected = (call(doubting.predict_batch, frames) for call in (core, portable))
        assert np.mean(expected.reason == ("detail" if strict else "")) > 0.7
        assert found.reason.tolist() == expected.reason.tolist()
        assert_agree(found, expected)


def test_what_is_found_is_the_portable_ones(core, portable, model):
    solids, rng = {f"solid{seed}": solid(seed) for seed in KNOWN}, np.random.default_rng(0)
    frames = [scene(solids, rng, (300, 401), kind=k, size=SIZE)[0] for k in ("belt", "clutter")]

    def finds(call):
        results = [r for f in frames for r in sorted(call(model.find, f), key=lambda r: r.x)]
        fields = {name: [getattr(r, name) for r in results] for name in oracle.Fit._fields[2:]}
        names = [(r.label, r.status) for r in results]
        return SimpleNamespace(index=names, **{k: np.array(v) for k, v in fields.items()})

    found, expected = finds(core), finds(portable)
    assert len(expected.index) >= 5
    assert_agree(found, expected)


def test_training_and_the_occlusion_fallback_agree_across_sets(core):
    trained = core(eigenpose.train, *photos([0], TURN), occlusion=True)
    test = photos([0], anywhere(60))
    assert_good(Score(trained, test), mean=0.15)

    hidden = spoiled(test, occlude("flat", 0.1)).images
    here, there = trained.predict_batch(hidden), core(trained.predict_batch, hidden)
    assert np.mean(here.status == "ok") > 0.8
    assert here.status.tolist() == there.status.tolist()
    assert np.nanmax(np.abs(offsets(here.angle, there.angle))) < ANGLE_TOLERANCE


ASK = """
from itertools import compress
import eigenpose
from eigenpose._core import Search, raw_matches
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
