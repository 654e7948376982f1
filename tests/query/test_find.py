"""`find`, on whole frames whose contents are known."""

from pathlib import Path

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import BACKDROPS, backdrop, scene
from scenes import KNOWN, SIZE, TURN, Search, photo, photos, solid

SOLIDS = {f"solid{seed}": solid(seed) for seed in KNOWN}


def staged(solids=SOLIDS, frames=5, **options):
    rng = np.random.default_rng(0)
    return [scene(solids, rng, (300, 400), size=SIZE, **options) for _ in range(frames)]


@pytest.mark.parametrize(
    "options",
    [{"kind": kind} for kind in BACKDROPS] + [{"roll": 8}, {"color": True}],
    ids=str,
)
def test_objects_are_found_on_any_backdrop(model, options):
    search = Search(model, staged(**options))
    assert search.found >= 0.9 and search.false == 0, search
    assert search.degrees < (0.8 if "color" in options else 0.5), search
    assert search.pixels < 0.3 and search.scale < 0.005, search


@pytest.mark.parametrize(
    ("options", "pixels"),
    [({"hidden": 0.1}, 0.4), ({"shadow": 0.5}, 0.4), ({"lamps": 30}, 0.6)],
    ids=str,
)
def test_objects_are_found_under_a_plate_a_shadows_edge_or_moved_lamps(model, options, pixels):
    search = Search(model, staged(frames=10, **options))
    assert search.found >= 0.85 and search.false == 0, search
    assert search.degrees < 0.7 and search.pixels < pixels, search


def test_other_colours_are_not_found_even_under_moved_lamps():
    model = eigenpose.train(*photos([0], TURN, color=True))
    frame = np.pad(photo(0, 33.0, color=True, lamps=30), ((20, 20), (20, 20), (0, 0)))
    assert [result.label for result in model.find(frame)] == ["solid0"]
    assert model.find(frame[..., [1, 2, 0]]) == []


def test_strangers_are_not_found(model):
    strangers = {f"solid{seed}": solid(seed) for seed in range(100, 120)}
    assert Search(model, staged(strangers)).false == 0


@pytest.mark.parametrize("kind", BACKDROPS)
def test_an_empty_scene_holds_nothing(model, kind):
    assert model.find(backdrop(kind, (300, 400), np.random.default_rng(0))[..., 0]) == []


@pytest.mark.parametrize("shape", [(4, 4), (8, 500), (500, 8), (40, 40)])
def test_a_frame_smaller_than_the_objects_holds_nothing(model, shape):
    assert model.find(np.random.default_rng(0).random(shape)) == []


def test_a_region_keeps_the_frames_coordinates(model):
    frame = np.pad(photo(1, 33.0), ((150, 40), (220, 30)))
    (found,) = model.find(frame, region=(200, 130, 340, 280))
    assert (found.x, found.y) == pytest.approx((267.5, 197.5), abs=0.3)


def test_the_type_and_exposure_of_a_frame_change_nothing(model):
    ((frame, truth),) = staged(frames=1)
    for same in (frame.astype(np.uint16) * 16, frame / 255 - 3, np.asfortranarray(frame)):
        assert Search(model, [(same, truth)]).found == 1


def test_an_added_object_is_found_and_a_removed_one_is_not(model):
    changed = model.add(*photos([4], TURN)[:2], "new").remove("solid1")
    frame = np.pad(np.hstack([photo(seed, 33.0) for seed in (0, 1, 4)]), 20)
    assert sorted(result.label for result in changed.find(frame)) == ["new", "solid0"]


def test_a_model_of_format_1_says_to_train_again():
    old = eigenpose.load(Path(__file__).parents[1] / "format-1" / "model.epose")
    with pytest.raises(ValueError, match=r"train.* again"):
        old.find(np.pad(photo(0, 33.0), 20))
