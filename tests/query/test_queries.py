"""predict(label=), candidates, project, and the labels that come back."""

import itertools

import numpy as np
import pytest

import eigenpose
from scenes import SIZE, TURN, answers, fields, offsets, photo, photos


def test_a_result_has_plain_values_and_cannot_change(model):
    result = model.predict(photo(2, 123.0))
    assert isinstance(result, eigenpose.Result)
    assert (result.label, str(result.status)) == ("solid2", "ok")
    assert {type(result.angle), type(result.sigma), type(result.distance)} == {float}
    assert result.angle == pytest.approx(123, abs=0.5)
    assert 0 < result.sigma < 1 and 0 < result.distance < 1
    with pytest.raises(AttributeError):
        result.angle = 0


def test_the_right_label_gives_the_same_answer(model, unseen):
    for frame, label in zip(unseen.images, unseen.labels, strict=True):
        assert fields(model.predict(frame, label=label)) == fields(model.predict(frame))
    assert fields(model.predict(frame, label)) == fields(model.predict(frame=frame, label=None))


def test_a_wrong_label_gives_unknown(model, unseen):
    assert {model.predict(f, label="solid3").status for f in unseen.images[:180]} == {"unknown"}


def test_a_label_that_the_model_lacks_is_an_error_that_lists_those_it_has(model):
    for ask in (model.period, model.remove, lambda label: model.predict(photo(0, 0.0), label)):
        with pytest.raises(ValueError, match=r"no object 'bolt'.*'solid0', 'solid1'"):
            ask("bolt")


def test_candidates_are_distinct_and_start_with_the_answer(model, unseen):
    for frame in unseen.images[::8]:
        found, result = model.candidates(frame, 6), model.predict(frame)
        assert len(found) == 6
        assert (found[0].label, found[0].status) == (result.label, "ok")
        assert found[0].angle == pytest.approx(result.angle, abs=0.01)
        assert all(o.status != "ok" and o.distance > found[0].distance for o in found[1:])
        for a, b in itertools.combinations(found, 2):
            assert a.label != b.label or abs(offsets(a.angle, b.angle)) > 10
        assert list(map(fields, model.candidates(frame, 2))) == list(map(fields, found[:2]))


def test_candidates_of_a_stranger_keep_their_labels(model, strangers):
    found = model.candidates(strangers.images[0], 10**9)
    assert {each.label for each in found} == set(model.labels)
    assert all(each.status == "unknown" and 0 <= each.angle < 360 for each in found)


def test_a_blank_frame_has_no_candidates_and_lies_at_the_origin(model):
    model.predict(photo(0, 0.0))
    assert model.candidates(np.zeros((SIZE, SIZE))) == []
    assert not model.project(np.zeros((SIZE, SIZE))).any()


@pytest.mark.parametrize(("n", "error"), [(0, ValueError), (-1, ValueError), (2.5, TypeError)])
def test_a_bad_number_of_candidates(model, n, error):
    with pytest.raises(error):
        model.candidates(photo(0, 0.0), n)


def test_points_of_near_views_are_near(model):
    here, near, far = (model.project(photo(0, angle)) for angle in (40.0, 41.0, 130.0))
    assert (here.shape, here.dtype) == ((model.summary().components,), np.float32)
    assert 0.8 < np.linalg.norm(here) <= 1.001
    assert 0 < np.linalg.norm(near - here) < np.linalg.norm(far - here) / 10


def test_an_answer_does_not_depend_on_the_frames_before_it(model, unseen, strangers):
    frames = [*unseen.images[::20], *strangers.images[:3], np.zeros((50, 50)), photo(0, 5.0, 200)]
    forwards = answers(model, frames)
    with pytest.raises(ValueError, match="NaN"):
        model.predict(np.full((SIZE, SIZE, 3), np.nan))
    assert answers(model, frames[::-1]) == forwards[::-1]


def test_the_default_label(single):
    assert single.labels == ["object"]
    assert single.predict(photo(0, 33.0)).label == "object"


def test_labels_come_back_as_given(tmp_path):
    names = [0, "0", np.int64(-7), 2**70, "Größe 部品 <b>", ""]
    images, angles, _ = photos(range(6), TURN[::2])
    labels = [name for name in names for _ in TURN[::2]]
    eigenpose.train(images, angles, labels, components=24, method="cc").save(tmp_path / "m.epose")
    model = eigenpose.load(tmp_path / "m.epose")
    assert model.labels == names
    assert list(map(type, model.labels)) == [int, str, int, int, str, str]
    frames = images[:: len(TURN[::2])]
    assert [model.predict(frame).label for frame in frames] == names
    assert model.predict_batch(frames).label.tolist() == names
    assert model.predict(frames[0], label=0).status == "ok"
    assert model.predict(frames[0], label="0").status == "unknown"
    model.labels.clear()
    assert model.labels == names
