"""The shortlist against the exhaustive search."""

import numpy as np
import pytest

from eigenpose import _core
from eigenpose.synthetic import clean, jitter, relight
from scenes import TURN, Score, anywhere, joined, offsets, photos, spoiled, train_with_doubts


def both_searches(model, frames):
    points = np.array(list(map(model.project, frames)))
    searches = _core.Search.shortlist, _core.Search.exhaustive
    return [_core.raw_matches(model, points, search, -1) for search in searches]


@pytest.mark.parametrize("fault", [clean, jitter, relight])
def test_it_finds_the_exhaustive_label_and_angle(crowd, fault):
    frames = spoiled(photos(range(14), anywhere(30)), fault).images
    quick, full = both_searches(crowd, frames)
    assert np.mean(quick["index"] == full["index"]) >= 0.995
    assert np.mean(np.abs(offsets(quick["angle"], full["angle"])) < 0.05) >= 0.995
    assert np.all(quick["score"] > full["score"] - 1)


def test_predict_gives_the_first_candidate(crowd):
    frames = spoiled(photos(range(14), anywhere(30)), relight).images
    pairs = [(crowd.predict(frame), crowd.candidates(frame, 1)[0]) for frame in frames]
    assert np.mean([quick.status == full.status for quick, full in pairs]) >= 0.995
    same = [quick.label == full.label for quick, full in pairs if quick.status != "unknown"]
    assert np.mean(same) >= 0.995


@pytest.fixture(scope="module")
def with_twin(crowd):
    images, angles, _ = photos([5], TURN)
    with pytest.warns(UserWarning, match="'twin' and 'solid5' look alike"):
        return crowd.add(images, angles, "twin")


@pytest.mark.parametrize("fault", [clean, relight])
def test_an_exact_twin_is_never_ok(with_twin, fault):
    score = Score(with_twin, photos([5], anywhere(30)), fault, repeats=10)
    assert score.ok == 0
    assert score.ambiguous >= 0.98


def test_it_finds_the_rival_among_near_twins():
    def marked(some, level, label):
        images = [image.copy() for image in some.images]
        for image in images:
            image[40:46, 44:50] = image[40:46, 44:50] * level
        return images, some.angles, [label] * len(images)

    def family(angles):
        levels = {"plain": 1.0, "faint": 0.8, "dark": 0.4}
        return joined(*(marked(photos([0], angles), v, label) for label, v in levels.items()))

    model, _ = train_with_doubts(*family(TURN))
    quick, full = both_searches(model, spoiled(family(anywhere(60)), relight, repeats=3).images)
    contested = full["rival"] >= 0
    assert contested.sum() >= 100
    assert np.mean(quick["rival"][contested] >= 0) >= 0.995
    assert np.mean(quick["index"] == full["index"]) >= 0.995
