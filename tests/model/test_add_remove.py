import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import jitter
from scenes import SIZE, TURN, Score, answers, anywhere, assert_good, photos, series

NEW = range(10, 14)


@pytest.fixture(scope="module")
def ten():
    return eigenpose.train(*photos(range(10), TURN))


@pytest.fixture(scope="module")
def grown(ten):
    for seed in NEW:
        ten = ten.add(*photos([seed], TURN)[:2], f"solid{seed}")
    return ten


def test_an_added_object_is_nearly_as_good_as_after_a_full_retrain(grown, crowd):
    test = photos(NEW, anywhere(30))
    retrained = Score(crowd, test, jitter, repeats=4).mean
    assert_good(Score(grown, test, jitter, repeats=4), mean=1.25 * retrained, named=0.98)
    assert_good(Score(grown, test), mean=1.25 * Score(crowd, test).mean)


def test_adding_leaves_the_old_model_and_the_old_answers(ten, grown, unseen):
    assert grown.labels == [f"solid{seed}" for seed in range(14)]
    assert ten.labels == grown.labels[:10]
    assert Score(ten, photos(NEW, anywhere(30))).unknown >= 0.99
    for label in ("solid0", "solid9"):
        assert answers(grown, unseen.images, label=label) == answers(
            ten, unseen.images, label=label
        )
    assert answers(grown, unseen.images) == answers(ten, unseen.images)


def test_removing_what_was_added_gives_back_the_same_file(ten, grown, tmp_path):
    for seed in NEW:
        grown = grown.remove(f"solid{seed}")
    ten.save(tmp_path / "before"), grown.save(tmp_path / "after")
    assert (tmp_path / "after").read_bytes() == (tmp_path / "before").read_bytes()


def test_a_removed_object_is_a_stranger_and_the_rest_stay(model, unseen):
    fewer = model.remove("solid0")
    assert (fewer.labels, len(model.labels)) == (["solid1", "solid2", "solid3"], 4)
    assert set(fewer.predict_batch(unseen.images[:60]).status) == {"unknown"}
    assert answers(fewer, unseen.images[60:]) == answers(model, unseen.images[60:])
    assert fewer.predict_batch(unseen.images[60:61]).index.tolist() == [0]


def test_an_object_removed_and_added_again_answers_as_before(model, unseen):
    again = model.remove("solid0").add(*photos([0], TURN)[:2], "solid0")
    assert answers(again, unseen.images) == answers(model, unseen.images)


def test_a_loaded_model_of_one_object_takes_an_arc_with_an_integer_label(single, tmp_path):
    single.save(tmp_path / "one.epose")
    images, angles, _ = photos([1], range(-60, 61, 10))
    more = eigenpose.load(tmp_path / "one.epose").add(iter(images), angles, 7)
    result = more.predict(photos([1], [-33]).images[0])
    assert (result.label, result.status, result.angle) == (7, "ok", pytest.approx(-33, abs=0.7))


def test_the_last_object_cannot_be_removed(single):
    with pytest.raises(ValueError, match="only object"):
        single.remove("object")


def test_what_cannot_be_added_is_refused(model):
    images, angles, _ = photos([4], TURN)
    with pytest.raises(ValueError, match="has 'solid1' already"):
        model.add(images, angles, "solid1")
    with pytest.raises(TypeError, match="a label must be a string or an integer"):
        model.add(images, angles, ["new"] * 36)
    with pytest.raises(TypeError, match="images must be a sequence"):
        model.add("photos", angles, "new")
    with pytest.raises(ValueError, match="36 images but 35 angles"):
        model.add(images, angles[1:], "new")
    with pytest.raises(ValueError, match="only 2 different angles"):
        model.add(images[:2], angles[:2], "new")
    with pytest.raises(ValueError, match=r"images\[0\] has an aspect ratio of 2\.00.*retrain"):
        model.add([image[::2] for image in images], angles, "new")


def test_an_object_that_the_eigenimages_cannot_see_is_refused(model):
    def fine_stripes(angle):
        y, x = np.indices((SIZE, SIZE)) * (2 * np.pi * 6 / SIZE)
        return np.sin(x + y + np.radians(angle))

    with pytest.raises(ValueError, match=r"does not fit the model's eigenimages.*retrain"):
        model.add(*series(fine_stripes, TURN)[:2], "stripes")
