"""The circle map: its algebra, and its answers."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eigenpose
from eigenpose.synthetic import jitter
from eigenpose.training.fit.circle import CircleFit
from oracle import Oracle
from scenes import (
    KNOWN,
    TURN,
    Score,
    anywhere,
    assert_good,
    flat_part,
    offsets,
    photos,
    rectangle,
    series,
    train_with_doubts,
)

seeds, counts = st.integers(0, 1000), st.integers(4, 24)


def problem(seed, views, rank=None):
    """Unit images as rows, their angles, and the points of the circle that they should map to."""
    rng = np.random.default_rng(seed)
    images = rng.normal(size=(views, rank or views)) @ rng.normal(size=(rank or views, 40))
    images += images[0]
    angles = rng.uniform(0, 360, views)
    target = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    return images / np.linalg.norm(images, axis=1, keepdims=True), angles, target


@given(seeds, counts, st.data())
def test_the_map_is_the_minimiser_within_p_eigenimages(seed, views, data):
    images, angles, target = problem(seed, views)
    p = data.draw(st.integers(1, views))
    circle = CircleFit(images, angles, 360).map(p)
    eigenimages = np.linalg.svd(images, full_matrices=False)[2][:p]
    best = np.linalg.lstsq(images @ eigenimages.T, target, rcond=None)[0]
    np.testing.assert_allclose(circle.rows, best.T @ eigenimages, rtol=1e-6, atol=1e-8)
    residual = np.sum((images @ circle.rows.T - target) ** 2)
    assert (circle.p, circle.residual) == (p, pytest.approx(residual, abs=1e-8))


@given(seeds, counts)
def test_the_residual_falls_with_p_to_zero_at_full_rank(seed, views):
    fit = CircleFit(*problem(seed, views)[:2], 360)
    residuals = [fit.map(p).residual for p in range(1, views + 1)]
    assert residuals == sorted(residuals, reverse=True)
    assert residuals[-1] < 1e-10 < residuals[0]


@given(seeds, st.integers(2, 8))
def test_images_that_lack_rank_get_the_pseudo_inverse(seed, rank):
    images, angles, target = problem(seed, 20, rank)
    fit = CircleFit(images, angles, 360)
    assert fit.map(20).p == rank
    expected = np.linalg.pinv(images, 1e-8) @ target
    np.testing.assert_allclose(fit.map(20).rows, expected.T, rtol=1e-6, atol=1e-8)
    assert fit.smallest_p(0.01) is None


@given(seeds, counts, st.floats(1e-6, 3))
def test_p_is_the_smallest_that_meets_epsilon(seed, views, epsilon):
    fit = CircleFit(*problem(seed, views)[:2], 360)
    p = fit.smallest_p(epsilon)
    assert fit.map(p).residual < epsilon
    assert p == 1 or fit.map(p - 1).residual >= epsilon


@pytest.mark.parametrize("seed", range(14))
def test_the_energy_ratio_of_a_map_onto_the_circle_is_at_most_one(single, seed):
    images, angles, _ = photos([seed], TURN)
    vectors = np.array(list(map(Oracle(single).vectorize, images)))
    fit = CircleFit(vectors, np.array(angles), 360)
    for epsilon in (1, 0.1, 0.01, 1e-6):
        circle = fit.map(fit.smallest_p(epsilon))
        directions = circle.rows / np.linalg.norm(circle.rows, axis=1, keepdims=True)
        most = np.sum(np.linalg.svd(vectors, compute_uv=False)[1:3] ** 2)
        assert circle.energy_ratio == pytest.approx(np.sum((vectors @ directions.T) ** 2) / most)
        assert 0 < circle.energy_ratio <= 1


def test_images_on_a_circle_have_an_energy_ratio_of_one():
    phase = np.radians(TURN)
    images = np.column_stack([np.full(36, 2.0), np.cos(phase), np.sin(phase)]) / np.sqrt(5)
    fit = CircleFit(images, np.array(TURN), 360)
    assert fit.smallest_p(1e-9) == 3
    assert fit.map(3).energy_ratio == pytest.approx(1)


@pytest.fixture(scope="module")
def circle():
    return eigenpose.train(*photos(KNOWN, TURN), method="circle")


def test_it_names_and_measures_and_refuses(circle, unseen, strangers):
    score = Score(circle, unseen)
    assert_good(score, mean=0.8, named=0.98, wrong_but_ok=0.01)
    assert score.in_2_sigma >= 0.9
    assert Score(circle, strangers).unknown >= 0.97
    assert Score(circle, unseen, jitter).wrong_but_ok <= 0.01


def test_the_training_views_land_on_the_circle(circle):
    truth, phase = Oracle(circle), np.radians(TURN)
    for seed, entry in enumerate(circle.summary().objects):
        vectors = np.array(list(map(truth.vectorize, photos([seed], TURN).images)))
        misses = truth.manifolds[seed].circle @ vectors.T - [np.cos(phase), np.sin(phase)]
        assert entry.circle.residual < 0.01
        assert np.sum(misses**2) == pytest.approx(entry.circle.residual, abs=0.005)
        assert 3 <= entry.circle.p <= 36 and 0 < entry.circle.energy_ratio <= 1


def test_a_larger_epsilon_needs_fewer_eigenimages(circle):
    loose = eigenpose.train(*photos([0], TURN), method="circle", epsilon=1).summary().objects[0]
    assert loose.circle.p < circle.summary().objects[0].circle.p
    assert 0.01 < loose.circle.residual < 1


def test_an_epsilon_that_no_p_meets_is_reported():
    model, doubts = train_with_doubts(*photos([0], TURN), method="circle", resolution=4)
    assert any("no p maps 'solid0' onto the circle within epsilon=0.01" in d for d in doubts)
    assert model.summary().objects[0].circle.residual > 0.01
    assert "no p maps" in str(model.summary())


def test_it_is_continuous_across_the_seam(circle):
    sweep = np.arange(-5, 5.1, 0.25)
    found = circle.predict_batch(photos([0], sweep).images).angle
    assert np.all((found >= 0) & (found < 360))
    assert np.abs(np.diff(offsets(found, sweep))).max() < 0.3


def test_uneven_angles():
    angles = TURN + np.random.default_rng(0).uniform(-4, 4, 36)
    model = eigenpose.train(*photos([0], angles), method="circle")
    assert_good(Score(model, photos([0], anywhere(60))), mean=1.0)


def test_an_arc():
    model = eigenpose.train(*photos([0], range(-60, 61, 10)), method="circle")
    inside = photos([0], range(-55, 56, 10))
    score = Score(model, inside)
    assert_good(score, mean=2.0, named=0.9)
    assert np.nanmax(np.abs(score.batch.angle - inside.angles)) < 5
    assert Score(model, photos([0], range(80, 281, 10))).ok == 0


def test_a_symmetric_part():
    draw = partial(flat_part, rectangle)
    model = eigenpose.train(*series(draw, TURN), method="circle")
    assert model.period("object") == 180
    assert_good(Score(model, series(draw, anywhere(60)), period=180), mean=0.05)


def test_an_object_can_be_added_and_removed(circle):
    more = circle.remove("solid0").add(*photos([4], TURN)[:2], "solid4")
    assert_good(Score(more, photos([1, 4], anywhere(30))), mean=0.8)
