"""The renderers and camera faults, on which other tests and the benchmarks rest."""

import numpy as np
import pytest

from eigenpose.synthetic import (
    BACKDROPS,
    OCCLUDERS,
    Placed,
    Solid,
    backdrop,
    dial,
    jitter,
    occlude,
    paste,
    relight,
    scene,
    turntable,
    warp,
)


def distance(first, second):
    return np.linalg.norm(first.astype(float) - second)


def test_a_seed_and_a_pose_fix_the_image():
    assert np.array_equal(Solid(3).render(-10), Solid(3).render(350))


@pytest.mark.parametrize("colatitude", [0, 60, 90])
def test_a_solid_fills_the_frame_and_stays_inside(colatitude):
    images, _, _ = turntable(range(4), range(0, 360, 45), size=64, colatitude=colatitude)
    covered = np.array(images) > 0
    assert covered.mean() > 0.25
    assert not covered[:, [0, -1]].any()
    assert not covered[:, :, [0, -1]].any()


def test_size_colour_and_background():
    image = Solid(0).render(0, (30, 50), background=(1.0, 0.2, 0.0), color=True)
    assert (image.shape, image.dtype) == ((30, 50, 3), np.uint8)
    assert image[0, 0].tolist() == [255, 51, 0]


def test_a_tenth_of_a_degree_shows():
    solid = Solid(1)
    start = solid.render(0)
    moved = [distance(start, solid.render(angle)) for angle in np.arange(0, 1, 0.1)]
    assert (np.diff(moved) > 0).all()


def test_no_two_objects_or_distant_views_look_alike():
    images, _, _ = turntable(range(12), range(0, 360, 90), size=32)
    nearest = min(distance(a, b) for i, a in enumerate(images) for b in images[:i])
    assert nearest > 3 * distance(images[0], Solid(0).render(1, 32))


def test_turntable_lists_each_object_in_turn():
    images, angles, labels = turntable([3, 7], iter([0, 90]), size=16)
    assert angles == [0, 90, 0, 90]
    assert labels == ["solid3", "solid3", "solid7", "solid7"]
    assert np.array_equal(images[3], Solid(7).render(90, 16))


def test_a_pointer_turns_clockwise_from_the_top():
    def darkness(angle):
        photos = [dial(angle, np.random.default_rng(seed), 32) for seed in range(8)]
        return -np.mean(photos, axis=(0, 3))

    change = darkness(90) - darkness(0)
    assert change[15:17, 21:25].mean() > 30
    assert change[7:11, 15:17].mean() < -30


def test_warp_moves_the_way_it_says():
    image = Solid(0).render(0, 32, color=True)
    assert np.array_equal(warp(image), image)
    assert np.array_equal(warp(image, roll=90), np.rot90(image))
    assert np.array_equal(warp(image, dx=0.25, dy=0.125)[4:, 8:], image[:-4, :-8])


@pytest.mark.parametrize("color", [False, True])
@pytest.mark.parametrize("fault", [jitter, relight, *(occlude(kind, 0.2) for kind in OCCLUDERS)])
def test_a_fault_is_seeded_and_spares_its_input(fault, color):
    image = Solid(0).render(0, (40, 56), color=color)
    image.flags.writeable = False
    for seed in range(6):
        spoiled = fault(image, np.random.default_rng(seed))
        assert (spoiled.shape, spoiled.dtype) == (image.shape, np.uint8)
        assert not np.array_equal(spoiled, image)
        assert np.array_equal(spoiled, fault(image, np.random.default_rng(seed)))


@pytest.mark.parametrize("kind", OCCLUDERS)
@pytest.mark.parametrize("share", [0, 0.1, 0.4])
def test_an_occluder_hides_the_share_asked_for(kind, share):
    black, white = (
        occlude(kind, share)(np.full((96, 128), level, np.uint8), np.random.default_rng(0))
        for level in (0, 255)
    )
    assert (white - black < 128).mean() == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize(("kind", "share"), [("fog", 0.1), ("flat", 10)])
def test_a_bad_occluder_is_refused(kind, share):
    with pytest.raises(ValueError, match="must"):
        occlude(kind, share)


def test_every_tilt_fits_the_frame_and_from_above_a_turn_is_a_roll():
    for tilt in (-90, -20, 0, 45, 90):
        opacity = Solid(1).render(40, 48, tilt=tilt, alpha=True)[..., 1]
        assert opacity.max() == 255
        assert not opacity[[0, -1]].any() | opacity[:, [0, -1]].any()
    first, turned = (Solid(1).render(a, 48, tilt=90, lamps=a) for a in (0, 90))
    assert np.abs(np.rot90(first).astype(int) - turned).mean() < 1


def test_alpha_is_what_hides_the_background():
    layers = Solid(2).render(10, 48, alpha=True).astype(int)
    on_white = Solid(2).render(10, 48, background=1.0)
    assert np.abs(layers[..., 0] + 255 - layers[..., 1] - on_white).max() <= 1


def test_paste_follows_the_conventions_of_results():
    layers = Solid(0).render(0, 32, alpha=True)
    frame = np.zeros((60, 80, 1), np.float32)
    paste(frame, layers, Placed("a", 0, x=45.5, y=25.5, scale=1, roll=90))
    assert np.abs(frame[10:42, 30:62, 0] - np.rot90(layers[..., 0])).max() < 0.01


@pytest.mark.parametrize("kind", BACKDROPS)
def test_a_scene_shows_its_truth(kind):
    solids = {"a": Solid(0), "b": Solid(1)}
    rng = np.random.default_rng(0)
    frame, truth = scene(solids, rng, (150, 260), kind=kind, count=3, size=48, roll=20, noise=0)
    assert (frame.shape, frame.dtype, len(truth)) == ((150, 260), np.uint8, 3)
    assert backdrop(kind, (9, 7), rng, color=True).shape == (9, 7, 3)
    for placed in truth:
        alone = np.zeros((150, 260, 1), np.float32)
        layers = solids[placed.label].render(placed.angle, 48, alpha=True)
        inside = paste(alone, layers, placed) > 0.99
        assert np.corrcoef(alone[inside, 0], frame[inside])[0, 1] > 0.95


@pytest.mark.parametrize(
    ("fault", "least", "most"),
    [({"hidden": 0.2}, 0.15, 0.25), ({"shadow": 0.5}, 0.2, 0.8), ({"lamps": 60}, 0.5, 1)],
)
def test_a_fault_changes_its_share_of_the_part(fault, least, most):
    def shot(**options):
        rng = np.random.default_rng(1)
        return scene({"a": Solid(0)}, rng, (120, 120), count=1, size=64, noise=0, **options)

    (clean, truth), (spoiled, same) = shot(), shot(**fault)
    layers = Solid(0).render(truth[0].angle, 64, alpha=True)
    inside = paste(np.zeros((120, 120, 1), np.float32), layers, truth[0]) > 0.5
    assert truth == same
    assert least < (np.abs(clean.astype(int) - spoiled)[inside] > 3).mean() < most


def test_a_varied_dial_keeps_its_style_as_the_needle_turns():
    first, turned, other = (
        dial(angle, np.random.default_rng(seed), varied=True)
        for angle, seed in ((0, 0), (90, 0), (0, 1))
    )
    assert 0 < (first != turned).mean() < 0.3 < (first != other).mean()
