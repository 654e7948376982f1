"""Two angles: a turn and a tilt."""

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import scene
from scenes import (
    TURN,
    Score,
    Search,
    anywhere,
    assert_good,
    flat_part,
    photo,
    photos,
    rectangle,
    solid,
)

SIDE = 64
RINGS = [(angle, tilt) for tilt in (10, 25, 40, 55) for angle in range(0, 360, 15)]


def views(poses, seed=0):
    return [photo(seed, float(angle), SIDE, tilt=float(tilt)) for angle, tilt in poses]


def scattered(count, angles=(0, 360), tilts=(10, 55), seed=1):
    """Poses that are uniform over a part of the sphere."""
    shares = np.random.default_rng(seed).random((2, count))
    heights = np.interp(shares[1], (0, 1), np.sin(np.radians(tilts)))
    return np.column_stack([np.interp(shares[0], (0, 1), angles), np.degrees(np.arcsin(heights))])


def arcs(batch, poses, period=360):
    """The degrees between the answered and the true lines of sight."""
    angles, tilts = np.transpose(poses)
    turn = np.radians((batch.angle - angles + period / 2) % period - period / 2)
    found, true = np.radians(batch.tilt), np.radians(tilts)
    cosine = np.sin(found) * np.sin(true) + np.cos(found) * np.cos(true) * np.cos(turn)
    return np.degrees(np.arccos(cosine.clip(-1, 1)))


def assert_measures(model, poses, *, mean, ok=0.95, label="object", frames=None, period=360):
    batch = model.predict_batch(frames or views(poses))
    errors, sure = arcs(batch, poses, period), batch.status == "ok"
    assert sure.mean() >= ok and set(batch.label[sure]) == {label}
    assert errors[sure].mean() <= mean and errors[sure].max() < 10
    assert np.mean(errors[sure] <= 2 * batch.sigma[sure]) >= 0.85


@pytest.fixture(scope="module")
def rings():
    return eigenpose.train(views(RINGS), RINGS)


def test_rings_of_a_turntable(rings):
    assert_measures(rings, scattered(40), mean=0.9)
    assert rings.summary().objects[0].tilts == pytest.approx((10, 55), abs=2)


@pytest.mark.parametrize("tilt", [-10, 75])
def test_a_tilt_beyond_the_edge_is_not_ok(rings, tilt):
    assert "ok" not in rings.predict_batch(views([(angle, tilt) for angle in anywhere(12)])).status


def test_a_scattered_hemisphere_with_its_pole():
    poses = scattered(150, tilts=(10, 90), seed=2)
    model = eigenpose.train(views(poses), poses)
    assert_measures(model, scattered(40, tilts=(20, 75)), mean=0.9, ok=0.9)
    assert_measures(model, scattered(20, tilts=(80, 90)), mean=3, ok=0.65)


@pytest.fixture(scope="module")
def patch():
    poses = [(angle, tilt) for angle in range(-40, 41, 10) for tilt in range(-10, 31, 10)]
    return eigenpose.train(views(poses), poses)


def test_a_pan_and_tilt_patch(patch):
    assert_measures(patch, scattered(30, (-40, 40), (-10, 30)), mean=0.7)
    assert patch.predict(*views([(-25, 5)])).angle == pytest.approx(-25, abs=1.5)


@pytest.mark.parametrize(
    "pose",
    [(-55, 10), (55, 10), (0, -25), (0, 45), (180, 10)],
    ids=str,
)
def test_a_patch_has_an_edge_all_round(patch, pose):
    assert patch.predict(*views([pose])).status != "ok"


def test_a_backdrop_that_moves_with_the_camera_is_left_out():
    def in_a_room(poses):
        y, x = np.mgrid[-1:1:64j, -1:1:64j]
        walls = [
            30 + 14 * np.tanh(3 * (y + tilt / 40 - 0.8)) + 12 * np.sin(2 * x + np.radians(7 * turn))
            for turn, tilt in poses
        ]
        return list(np.where(views(poses), views(poses), walls).astype(np.uint8))

    model = eigenpose.train(in_a_room(RINGS[::2]), RINGS[::2], false_reject=0)
    poses = scattered(60)
    assert np.median(arcs(model.predict_batch(in_a_room(poses)), poses)) < 3


def test_objects_with_one_angle_and_two_share_a_model():
    turn = photos([1], TURN, size=SIDE)
    poses = RINGS + [(angle, 30) for angle in TURN]
    model = eigenpose.train(views(RINGS) + turn.images, poses, ["object"] * 96 + turn.labels)
    assert_measures(model, scattered(40), mean=0.9)
    score = Score(model, photos([1], anywhere(20), size=SIDE))
    assert_good(score, mean=0.15)
    assert model.summary().objects[1].tilts is None


def test_two_angles_are_added_to_a_model_of_one(model):
    more = model.remove("solid0").add(views(RINGS), RINGS, "object")
    assert_measures(more, scattered(40), mean=0.9)


def test_one_tilt_for_all_gives_the_model_of_one_angle(single, unseen):
    model = eigenpose.train(photos([0], TURN).images, [(angle, 30) for angle in TURN])
    assert list(model.predict_batch(unseen.images)) == list(single.predict_batch(unseen.images))


def test_symmetry_in_the_turn():
    def plate(angle, tilt):
        turn = np.exp(-1j * np.radians(angle))

        def foreshortened(x, y):
            on_table = (x + 1j * y / np.sin(np.radians(tilt))) * turn
            return rectangle(on_table.real, on_table.imag)

        return flat_part(foreshortened, 0, SIDE)

    poses = [(angle, tilt) for tilt in (25, 35, 45, 55) for angle in range(0, 360, 15)]
    model = eigenpose.train([plate(*pose) for pose in poses], poses)
    assert model.period("object") == 180
    new = scattered(30, tilts=(25, 55))
    assert_measures(model, new, mean=1.8, ok=0.9, frames=[plate(*pose) for pose in new], period=180)


def test_find_measures_both_angles(rings):
    rng = np.random.default_rng(0)
    options = {"size": SIDE, "tilt": (12, 53), "scale": (1.0, 1.4)}
    search = Search(rings, [scene({"object": solid(0)}, rng, (240, 320), **options) for _ in "123"])
    assert search.found >= 0.9 and search.false == 0, search
    assert search.degrees < 2 and search.tilt < 2, search


@pytest.mark.parametrize(
    ("poses", "options", "message"),
    [
        (RINGS[::20], {}, "only 5 different poses"),
        ([(4 * i, 10 + i) for i in range(30)], {}, "lie on a line"),
        ([(angle, 2 * tilt) for angle, tilt in RINGS], {}, "from -90 to 90"),
        (RINGS, {"method": "circle"}, "a circle map gives only one"),
    ],
)
def test_poses_that_cannot_be_learned_are_named(poses, options, message):
    with pytest.raises(ValueError, match=message):
        eigenpose.train(views(RINGS)[: len(poses)], poses, **options)
