"""PE, CC, CI and PI: the Gaussians along the curve."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eigenpose
from eigenpose import Augment, Degradation
from eigenpose.synthetic import warp
from eigenpose.training.interpolate.curves import trace
from eigenpose.training.interpolate.gaussians import view_gaussians
from eigenpose.training.interpolate.smoother import Smoother
from eigenpose.training.options import PRESETS
from oracle import Oracle
from scenes import TURN, Score, anywhere, assert_good, offsets, photos, train_with_doubts

METHODS = ("pe", "cc", "ci", "pi")
PAIR = (0, 1)
seeds = st.integers(0, 1000)


def views(seed, angles):
    """An interpolating spline, and (view, copy, component) points that change smoothly."""
    rng, angles = np.random.default_rng(seed), np.array(angles, float)
    (curve,) = trace(angles, 360)
    phases = np.radians(angles[curve.photos])[:, None, None] + rng.uniform(0, 7, (26, 5))
    return Smoother(curve, None), np.cos(phases) * rng.uniform(0.5, 2, 5)


@given(seeds, st.sampled_from([TURN, range(7, 360, 30), range(-40, 91, 10)]))
def test_ci_and_pi_agree_at_the_training_views(seed, angles):
    smoother, copies = views(seed, angles)
    ci, pi = (view_gaussians(smoother, copies, m, smoother.poses.stations) for m in ("ci", "pi"))
    np.testing.assert_allclose(ci.means, pi.means, atol=1e-9)
    np.testing.assert_allclose(ci.covariances, pi.covariances, atol=1e-9)
    np.testing.assert_allclose(pi.means, copies.mean(1), atol=1e-3)
    np.testing.assert_allclose(pi.covariances, [np.cov(c.T, bias=True) for c in copies], atol=1e-3)


@given(seeds, st.floats(0, 1))
def test_ci_is_linear_between_views_and_cc_is_their_mean(seed, share):
    smoother, copies = views(seed, range(0, 360, 30))
    stations = smoother.poses.stations
    own = view_gaussians(smoother, copies, "pi", stations).covariances
    ci, cc = (view_gaussians(smoother, copies, m, stations + 30 * share) for m in ("ci", "cc"))
    expected = (1 - share) * own + share * np.roll(own, -1, axis=0)
    np.testing.assert_allclose(ci.covariances, expected, atol=1e-9)
    np.testing.assert_allclose(cc.covariances, [own.mean(0)] * 12, atol=1e-9)


@given(seeds)
def test_pi_finds_the_covariance_between_views(seed):
    smoother, copies = views(seed, range(0, 360, 30))
    _, between = views(seed, range(15, 360, 30))
    pi = view_gaussians(smoother, copies, "pi", smoother.poses.stations + 15)
    np.testing.assert_allclose(pi.covariances, [np.cov(c.T, bias=True) for c in between], atol=5e-3)


@given(seeds, st.sampled_from(METHODS))
def test_the_gaussians_are_continuous_where_the_curve_closes(seed, method):
    smoother, copies = views(seed, range(0, 360, 30))
    knots = view_gaussians(smoother, copies, method, np.array([1e-4, 360 - 1e-4]))
    np.testing.assert_allclose(*knots.means, atol=1e-4)
    np.testing.assert_allclose(*knots.covariances, atol=1e-4)


@pytest.fixture(scope="module")
def models():
    """The paper's setting: 32x32 cells, 36 views and 26 copies of each."""
    options = {"resolution": 32, "components": 20, "augment": "paper", "false_reject": 0}
    return {m: train_with_doubts(*photos(PAIR, TURN), method=m, **options)[0] for m in METHODS}


@pytest.mark.parametrize("method", METHODS)
def test_covariances_are_positive_definite_all_along_the_curve(models, method):
    """A blend of their inverses with weights that are not negative is then so too."""
    for manifold in Oracle(models[method]).manifolds:
        assert np.linalg.eigvalsh(manifold.covariances()).min() > 1e-8


def test_each_method_has_its_form_of_covariance(models):
    pe, cc, ci, pi = (Oracle(models[method]).manifolds[0].covariances() for method in METHODS)
    assert len(pe) == len(cc) == 1
    np.testing.assert_allclose(pe[0] / pe[0, 0, 0], np.eye(20), atol=1e-4)
    assert np.linalg.cond(cc[0]) > 10
    for varying in (ci, pi):
        assert np.linalg.norm(varying[0] - varying[len(varying) // 2]) > 0.1 * np.linalg.norm(
            varying[0]
        )


@pytest.mark.parametrize("method", METHODS)
def test_the_papers_setting_is_kept_and_is_continuous_across_the_seam(models, method):
    summary, sweep = models[method].summary(), np.arange(-1, 1.1, 0.25)
    assert (summary.method, summary.resolution, summary.components) == (method, 32, 20)
    frames = photos([0], sweep).images
    found = models[method].predict_batch(frames).angle
    # CI's covariance has a cusp at every view, which holds answers there.
    assert method == "ci" or np.abs(np.diff(offsets(found, sweep))).max() < 0.5

    images, angles, labels = photos(PAIR, TURN)
    options = {"augment": "paper", "resolution": 32, "components": 20, "false_reject": 0}
    seam_elsewhere, _ = train_with_doubts(
        images, np.add(angles, 180), labels, method=method, **options
    )
    assert np.abs(offsets(seam_elsewhere.predict_batch(frames).angle, found + 180)).max() < 0.05


def test_covariances_help_with_shifted_frames_as_the_paper_says(models):
    def shifted(image, _):
        return warp(image, dx=6 / 32)

    test = photos(PAIR, range(5, 360, 10))
    pe, cc, ci, pi = (Score(models[method], test, shifted).within_5 for method in METHODS)
    assert pe < cc <= min(ci, pi)
    assert min(ci, pi) >= 0.9


@pytest.mark.parametrize(("method", "mean"), [("pe", 0.4), ("cc", 0.5), ("ci", 0.5)])
def test_each_method_works_with_the_default_options(method, mean):
    model, _ = train_with_doubts(*photos(PAIR, TURN), method=method)
    assert_good(Score(model, photos(PAIR, anywhere(60))), mean=mean)


def test_the_papers_preset_varies_one_thing_at_a_time():
    paper = PRESETS["paper"]
    assert len(set(paper)) == 25
    assert sorted(32 * d.dx for d in paper if d.dx) == [-15, -12, -9, -6, -3, 3, 6, 9, 12, 15]
    assert sorted(d.roll for d in paper if d.roll) == [-25, -20, -15, -10, -5, 5, 10, 15, 20, 25]
    assert [d.blur_x for d in paper if d.blur_x] == pytest.approx([0.05, 0.1, 0.15, 0.2, 0.25])


def test_the_circle_papers_resolution():
    some = photos([0], np.arange(128) * 360 / 128, size=128)
    model = eigenpose.train(*some, method="circle", resolution=128, augment="none")
    assert model.summary().resolution == 128
    assert_good(Score(model, photos([0], anywhere(30), size=128)), mean=0.5)


def test_augment_sets_how_far_frames_may_stray(single):
    test = photos([0], anywhere(60))

    def rolled(image, _):
        return warp(image, roll=30)

    assert Score(single, test, rolled).unknown >= 0.9
    wide = eigenpose.train(*photos([0], TURN), augment=Augment(roll=35))
    assert_good(Score(wide, test, rolled), mean=1.5)


def test_flicker_is_allowed_for_unless_it_is_turned_off():
    def banded(image, rng):
        turns = np.linspace(0, rng.uniform(2, 5), len(image)) + rng.random()
        return image * (1 + 0.13 * np.sin(2 * np.pi * turns))[:, None]

    test = photos([0], anywhere(60))
    score = Score(eigenpose.train(*photos([0], TURN)), test, banded)
    assert score.ok >= 0.95 and score.wrong_but_ok == 0 and score.mean < 0.7, score
    steady = eigenpose.train(*photos([0], TURN), augment={"flicker": 0})
    assert Score(steady, test, banded).mean > 1.3 * score.mean


def test_a_listed_degradation_is_learned_in_its_own_direction():
    listed = [Degradation(dx=share, dy=-share / 2) for share in np.linspace(0.01, 0.12, 12)]
    model, test = eigenpose.train(*photos([0], TURN), augment=listed), photos([0], anywhere(60))
    assert_good(Score(model, test, lambda image, _: warp(image, 0.1, -0.05)), mean=0.08, ok=0.9)
    assert Score(model, test, lambda image, _: warp(image, 0.1, 0.05)).unknown >= 0.9


def test_no_augmentation_still_answers_clean_frames():
    model = eigenpose.train(*photos([0], TURN), augment="none")
    assert_good(Score(model, photos([0], anywhere(60))), mean=0.08, named=0.97)
