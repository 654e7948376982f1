"""Photos as people collect them: uneven, repeated, scattered, mislabelled, too few or huge."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image

import eigenpose
import oracle
from eigenpose.synthetic import dial, relight
from scenes import (
    TURN,
    Photos,
    Score,
    anywhere,
    assert_good,
    joined,
    noisy,
    offsets,
    photo,
    photos,
    series,
    spoiled,
    train_with_doubts,
)


def test_uneven_angles_and_a_different_count_for_each_object():
    uneven = TURN + np.random.default_rng(0).uniform(-4.5, 4.5, 36)
    dense_on_one_side = [*range(0, 180, 5), *range(180, 360, 15)]
    some = joined(photos([0], uneven), photos([1], dense_on_one_side), photos([2], TURN[::2]))
    model = eigenpose.train(*some)
    summary = model.summary().objects
    assert [(entry.photos, entry.arcs) for entry in summary] == [(36, []), (48, []), (18, [])]
    for seed, mean in enumerate([0.2, 0.2, 0.5]):
        assert_good(Score(model, photos([seed], anywhere(60))), mean=mean)


def test_many_photos_an_angle_make_no_larger_model(single):
    model = eigenpose.train(*spoiled(photos([0], TURN), relight, seed=1, repeats=5))
    assert_good(Score(model, photos([0], anywhere(60)), relight, repeats=3), mean=0.6)
    assert model.summary().size <= 1.01 * single.summary().size


def test_every_photo_at_its_own_angle():
    own = photos([0], np.random.default_rng(2).uniform(0, 360, 150))
    test = photos([0], anywhere(60))
    assert_good(Score(eigenpose.train(*own), test), mean=0.2)
    relit = eigenpose.train(*spoiled(own, relight, seed=1))
    assert_good(Score(relit, test, relight, repeats=3), mean=0.7)


def test_duplicate_frames_do_no_harm():
    model = eigenpose.train(*joined(*[photos([0], TURN)] * 2))
    assert_good(Score(model, photos([0], anywhere(60))), mean=0.15)


def test_mixed_sizes_depths_and_kinds(tmp_path):
    def mixed(angle):
        kind = angle // 10 % 4
        image = photo(0, float(angle), (64, 96, 128, (100, 104))[kind])
        Image.fromarray(image).save(path := tmp_path / f"{angle}.png")
        return (image / 255, path, Image.fromarray(image).convert("RGB"), image * np.uint16(9))[
            kind
        ]

    model = eigenpose.train(*series(mixed, TURN, "solid0"))
    assert_good(Score(model, photos([0], anywhere(60))), mean=0.25)


def unit_pixels(images):
    planes = [oracle.resample(image, 32)[:1] for image in images]
    return np.array([oracle.normalize(own, np.ones((32, 32), bool)) for own in planes])


def nearest_view_error(train, test):
    nearest = np.argmax(unit_pixels(test.images) @ unit_pixels(train.images).T, axis=1)
    return np.abs(offsets(np.array(train.angles)[nearest], test.angles)).mean()


def kernel_ridge_error(train, test):
    """With the width and the ridge that do best on the test itself."""
    rows, asked = unit_pixels(train.images), unit_pixels(test.images)

    def error(gamma, ridge):
        kernel = np.exp(gamma * (rows @ rows.T - 1)) + ridge * np.eye(len(rows))
        weights = np.linalg.solve(kernel, np.exp(1j * np.radians(train.angles)))
        found = np.angle(np.exp(gamma * (asked @ rows.T - 1)) @ weights, deg=True)
        return np.abs(offsets(found, test.angles)).mean()

    return min(error(gamma, ridge) for gamma in (0.5, 2, 6) for ridge in (0.001, 0.01, 0.1))


def test_mixed_dials_have_a_third_of_nearest_views_error():
    rng = np.random.default_rng(0)
    train, test = (series(lambda a: dial(a, rng, 64), rng.uniform(0, 360, n)) for n in (600, 200))
    model, _ = train_with_doubts(*train, false_reject=0)
    score = Score(model, test)
    assert score.mean <= nearest_view_error(train, test) / 3
    assert score.ok >= 0.35
    assert score.wrong_but_ok <= 0.02


def test_meters_that_recur_beat_kernel_ridge_by_a_tenth():
    def meter(angle):
        return dial(angle, np.random.default_rng(rng.integers(60)), 48, tight=True)

    rng = np.random.default_rng(0)
    train, test = (series(meter, rng.uniform(0, 360, n)) for n in (500, 300))
    train = train._replace(angles=rng.normal(train.angles, 2))
    score = Score(eigenpose.train(*train, false_reject=0), test)
    assert score.mean <= 0.9 * kernel_ridge_error(train, test)
    assert score.ok >= 0.85 and score.wrong_but_ok <= 0.01


def test_the_held_out_error_foretells_the_real_one(crowd):
    foretold = np.mean([entry.error for entry in crowd.summary().objects])
    assert 0.5 < foretold / Score(crowd, photos(range(14), anywhere(30))).mean < 2
    assert crowd.summary().doubts() == []


@pytest.mark.parametrize(("first", "second"), [(5, 20), (0, 35), (11, 13)])
def test_two_swapped_views_are_named_and_left_out(first, second):
    images, angles, labels = photos([0], TURN)
    images[first], images[second] = images[second], images[first]
    model, doubts = train_with_doubts(images, angles, labels)
    found = model.summary().objects[0].mislabelled
    assert [wrong.photo for wrong in found] == [f"images[{first}]", f"images[{second}]"]
    assert np.abs(offsets([w.fits for w in found], [10 * second, 10 * first])).max() < 1
    assert len(doubts) == 2 and f"images[{first}] seems mislabelled" in doubts[0]
    assert_good(Score(model, photos([0], anywhere(60))), mean=0.15)


def test_a_photo_of_another_object_is_named():
    images, angles, labels = photos([0, 1], TURN)
    images[7] = photo(1, 200.0)
    model, doubts = train_with_doubts(images, angles, labels)
    assert Score(model, photos([0, 1], anywhere(60))).wrong_but_ok == 0
    assert any("images[7]" in doubt for doubt in doubts)


def test_an_object_entered_twice_is_named():
    again = photos([0], range(5, 360, 10))._replace(labels=["again"] * 36)
    model, doubts = train_with_doubts(*joined(photos([0, 1], TURN), again))
    (pair,) = model.summary().look_alikes
    assert {pair.first, pair.second} == {"solid0", "again"}
    assert len(doubts) == 1 and "entered twice" in doubts[0]

    test = photos([0], anywhere(60))
    assert Score(model, test).ambiguous >= 0.95
    assert {model.predict(frame, label="again").status for frame in test.images} == {"ok"}
    assert {each.label for each in model.candidates(test.images[0], 2)} == {"solid0", "again"}
    assert model.remove("again").summary().doubts() == []
    assert_good(Score(model.remove("again"), test), mean=0.2)


@pytest.mark.parametrize("angles", [[0], [0, 90], [0, 120, 240], [0, 360, 90, 450, -90]], ids=str)
def test_too_few_views_are_refused_with_the_objects_name(angles):
    with pytest.raises(ValueError, match=r"'solid1' has photos at only \d .*at least 4"):
        eigenpose.train(*joined(photos([0], TURN), photos([1], angles)))


@pytest.mark.parametrize("method", ["pi", "circle"])
@pytest.mark.parametrize("angles", [[0, 90, 180, 270], [0, 1, 2, 3], [0, 10, 20, 200]], ids=str)
def test_four_views_give_numbers_and_no_confident_mistakes(angles, method):
    some = photos([0], angles)
    model, _ = train_with_doubts(*some, method=method, false_reject=0)
    score = Score(model, joined(some, photos([0], anywhere(60))))
    assert np.isfinite([score.batch.angle, score.batch.sigma, score.batch.distance]).all()
    assert score.errors[:4].max() < (5 if method == "circle" else 1)
    assert score.wrong_but_ok <= 0.02


def test_angles_that_have_nothing_to_do_with_the_photos_give_a_warning_and_no_ok():
    images, angles, labels = photos([0], TURN)
    model, doubts = train_with_doubts(images, np.random.default_rng(0).permutation(angles), labels)
    assert Score(model, photos([0], anywhere(60))).ok == 0
    assert any("hard to tell" in doubt for doubt in doubts)


def test_photos_of_12_megapixels_shrink_as_they_are_read(tmp_path):
    def huge(angle):
        image = Image.fromarray(photo(0, float(angle), (96, 128)))
        image.resize((4000, 3000), Image.Resampling.NEAREST).save(tmp_path / f"{angle}.jpg")
        return tmp_path / f"{angle}.jpg"

    some = Photos(*joined(*[series(huge, range(0, 360, 15))] * 3))
    tracemalloc.start()
    try:
        model = eigenpose.train(*some)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 72 * 12e6 / 3
    assert model.predict(huge(100)).angle == pytest.approx(100, abs=1)


def test_a_second_photo_of_each_sparse_view_costs_no_answers_and_no_trust():
    once = photos([0], range(0, 360, 30))
    model = eigenpose.train(*joined(once, spoiled(once, noisy)))
    assert_good(Score(model, photos([0], anywhere(60))), mean=1.5)
    assert Score(model, photos(range(100, 120), anywhere(3))).ok == 0
