"""Parts that differ only in colour."""

import numpy as np
import pytest
from PIL import Image

import eigenpose
from eigenpose.synthetic import clean, relight
from scenes import TURN, Score, anywhere, assert_good, joined, photo, series, train_with_doubts

PAINTS = {"red": (1.0, 0.5, 0.2), "blue": (0.2, 0.5, 1.0)}


def painted(paint, angle):
    return np.rint(photo(0, float(angle))[..., None] * np.array(paint)).astype(np.uint8)


def parts(angles, paints=PAINTS):
    return joined(*(series(lambda a, p=p: painted(p, a), angles, n) for n, p in paints.items()))


@pytest.fixture(scope="module")
def coloured():
    return eigenpose.train(*parts(TURN), color="rgb")


def test_in_grey_they_are_ambiguous_and_training_suggests_colour():
    model, doubts = train_with_doubts(*parts(TURN))
    assert len(doubts) == 1 and "color=" in doubts[0]
    assert "'red'" in doubts[0] and "'blue'" in doubts[0]
    assert Score(model, parts(anywhere(60))).ambiguous == 1


@pytest.mark.parametrize(("fault", "mean"), [(clean, 0.2), (relight, 0.9)])
def test_colour_tells_them_apart(coloured, fault, mean):
    assert_good(Score(coloured, parts(anywhere(60)), fault), mean=mean)


def test_a_part_of_a_third_colour_is_a_stranger(coloured):
    assert Score(coloured, parts(anywhere(60), {"green": (0.1, 1.0, 0.1)})).unknown == 1


def test_gain_and_offset_change_nothing(coloured):
    frame = painted(PAINTS["red"], 123)
    before, after = coloured.predict(frame), coloured.predict(0.6 * frame + 30)
    assert (after.label, after.angle) == ("red", pytest.approx(before.angle, abs=0.01))


def test_bgr_is_the_order_of_arrays_and_files_need_no_order(coloured, tmp_path):
    images, angles, labels = parts(TURN)
    mixed = [Image.fromarray(im) if i % 2 else im[..., ::-1] for i, im in enumerate(images)]
    model = eigenpose.train(mixed, angles, labels, color="bgr")
    frame, path = painted(PAINTS["red"], 123), tmp_path / "red.png"
    Image.fromarray(frame).save(path)
    expected = "red", pytest.approx(coloured.predict(frame).angle, abs=0.01)
    for given in (frame[..., ::-1], Image.fromarray(frame), path):
        result, batch = model.predict(given), model.predict_batch([given])
        assert (result.label, result.angle) == (batch.label[0], batch.angle[0]) == expected
    assert model.predict(frame).label == "blue"


def test_grey_images_are_refused(coloured):
    with pytest.raises(ValueError, match=r"grey.*pass a colour image"):
        coloured.predict(photo(0, 0.0))
    images, angles, labels = parts(TURN)
    images[3] = photo(0, 30.0)
    with pytest.raises(ValueError, match=r"images\[3\].*grey"):
        eigenpose.train(images, angles, labels, color="rgb")
