import math

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import Solid, turntable

UNSEEN = np.arange(7.0, 360, 36)


def render(seed, angles=UNSEEN):
    return turntable([seed], angles, size=64)[0]


@pytest.fixture(scope="module")
def model():
    images, angles, _ = turntable([0, 1], range(0, 360, 10), size=64)
    return eigenpose.train(images, angles, [7] * 36 + ["cup"] * 36)


def test_right_answers_are_counted_by_object_and_overall(model):
    found = eigenpose.evaluate(model, render(1) + render(0), [*UNSEEN] * 2, ["cup"] * 10 + [7] * 10)
    assert list(found.objects) == [7, "cup"]
    assert (found.overall.frames, found.objects[7].frames, found.strangers.frames) == (20, 10, 0)
    assert (found.overall.named, found.overall.ok, found.overall.wrong_but_ok) == (1, 1, 0)
    assert found.overall.mean < 0.5
    assert found.frames.label.tolist() == ["cup"] * 10 + [7] * 10
    assert [line.split()[:3] for line in str(found).splitlines()[:4]] == [
        ["object", "frames", "named"],
        ["7", "10", "100.0%"],
        ["cup", "10", "100.0%"],
        ["(all)", "20", "100.0%"],
    ]


def test_figures_follow_from_errors_that_are_planted(model):
    images = render(0)
    planted = np.array([0, 0, 0, 0, 0, -4, 4, 14, 16, -170])
    truth = model.predict_batch(images).angle - planted + 360 * np.arange(-5, 5)
    found = eigenpose.evaluate(model, images, truth, [7] * 10)
    assert found.frames.error == pytest.approx(planted, abs=1e-9)
    figures = found.overall
    assert (figures.mean, figures.median, figures.p95) == pytest.approx((20.8, 2, 100.7))
    assert (figures.wrong_but_ok, figures.within_2_sigma) == (0.2, 0.5)


def test_misnamed_and_refused_frames_have_no_angle_error(model):
    images = [*render(0, [5, 45]), *render(1, [5]), np.zeros((64, 64), np.uint8)]
    found = eigenpose.evaluate(model, images, [5, 45, 5, 0], [7] * 4)
    figures = found.overall
    assert (figures.named, figures.ok, figures.unknown) == (0.5, 0.75, 0.25)
    assert figures.wrong_but_ok == 0.25
    assert figures.mean < 0.5
    assert found.frames.wrong.tolist() == [False, False, True, False]


def test_errors_are_modulo_the_period():
    solid = Solid(0)
    angles = np.arange(0, 180, 5)
    model = eigenpose.train(
        [solid.render(2 * a, 64) for a in angles], angles, period=180, augment="none"
    )
    found = eigenpose.evaluate(model, render(0, [46, 46, 359]), [23, 203, -0.5])
    assert np.abs(found.frames.error).max() < 0.5


def test_labels_that_the_model_lacks_are_strangers(model):
    images = render(0) + render(5) + render(1)
    found = eigenpose.evaluate(model, images, [*UNSEEN] * 3, [7] * 10 + ["x"] * 10 + ["7"] * 10)
    assert (found.overall.frames, found.overall.named, list(found.objects)) == (10, 1, [7])
    assert (found.strangers.frames, found.strangers.unknown) == (20, 0.5)
    assert "('x', '7'): 50.0% of 20 frames refused, 50.0% wrongly called ok" in str(found)


def test_figures_over_no_frames_are_nan_and_print_as_dashes(model):
    assert math.isnan(eigenpose.evaluate(model, render(5), UNSEEN, ["x"] * 10).overall.named)
    refused = eigenpose.evaluate(model, render(5), UNSEEN, ["cup"] * 10)
    assert str(refused).splitlines()[1].split()[:6] == ["cup", "10", "0.0%", "-", "-", "-"]


def test_left_out_labels_mean_the_only_object(model):
    found = eigenpose.evaluate(model.remove(7), render(1), UNSEEN)
    assert found.objects["cup"].named == 1
    with pytest.raises(ValueError, match="2 objects and the photos have no labels"):
        eigenpose.evaluate(model, render(1), UNSEEN)


def test_a_bad_image_is_named(model):
    good = render(0, [0])[0]
    with pytest.raises(ValueError, match=r"^images\[1\]: .*aspect ratio"):
        eigenpose.evaluate(model, [good, good[:10]], [0, 0], [7, 7])
    with pytest.raises(TypeError, match=r"^images\[1\]: .*not None"):
        eigenpose.evaluate(model, [good, None], [0, 0], [7, 7])
    with pytest.raises(TypeError, match="train or load"):
        eigenpose.evaluate("parts.epose", [good], [0], [7])


def test_reasons_are_counted(model):
    blank = np.zeros((64, 64))
    found = eigenpose.evaluate(model, [*render(0, [5]), blank, blank], [5] * 3, [7] * 3)
    assert found.frames.reason.tolist() == ["", "blank", "blank"]
    assert found.overall.reasons == found.objects[7].reasons == {"blank": 2}
    assert "by reason: 2 blank." in str(found)


def test_two_angles_give_degrees_of_arc(tilted):
    images = [Solid(0).render(angle, 48, tilt=40) for angle in (10, 100, 200)]
    batch = tilted.predict_batch(images)
    planted = np.array([(0, 3), (2, 0), (-360, 20)])
    found = eigenpose.evaluate(tilted, images, np.c_[batch.angle, batch.tilt] + planted)
    assert found.frames.error == pytest.approx([3, 2 * np.cos(np.radians(batch.tilt[1])), 20], 1e-3)
    assert found.frames.wrong.tolist() == [False, False, True]
    assert "degrees of arc" in str(found)


def test_jupyter_shows_tables_in_which_labels_stay_text(model):
    found = eigenpose.evaluate(model, render(0, [5, 5]), [5, 5], [7, "<b>"])
    assert "&lt;b&gt;" in found._repr_html_()
    for shown in found, model.summary():
        assert '<td class="name">7</td>' in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()
        assert len(repr(shown)) < 40
