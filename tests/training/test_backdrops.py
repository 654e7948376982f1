"""The model learns the object, and its backdrop is no evidence."""

import numpy as np
import pytest

import eigenpose
from eigenpose.synthetic import Placed, backdrop, paste, scene
from scenes import SIZE, TURN, Photos, Score, Search, anywhere, assert_good, noisy, photo, solid

SEEDS = (0, 1)


def ground(kind):
    return backdrop(kind, (SIZE, SIZE), np.random.default_rng(3))


def shots(kind, seeds, angles, reach=0):
    """The objects stand up to `reach` pixels off the centre, and the backdrop stays."""
    rng, empty, rows = np.random.default_rng(0), ground(kind), []
    for seed in seeds:
        for angle in map(float, angles):
            frame, (x, y) = empty.copy(), (SIZE - 1) / 2 + rng.uniform(-reach, reach, 2)
            paste(frame, photo(seed, angle, alpha=True), Placed("", angle, x, y, 1, 0))
            rows.append((noisy(frame[..., 0], rng), angle, f"solid{seed}"))
    return Photos(*map(list, zip(*rows, strict=True)))


@pytest.fixture(scope="module", params=["belt", "clutter", "clutter, given"])
def station(request):
    kind, _, given = request.param.partition(", ")
    empty = ground(kind)[..., 0].astype(np.uint8) if given else None
    return kind, eigenpose.train(*shots(kind, SEEDS, TURN), backdrop=empty)


def test_the_part_may_move_while_the_backdrop_stays(station):
    kind, model = station
    assert_good(Score(model, shots(kind, SEEDS, anywhere(20))), mean=0.45, named=0.95)
    assert_good(Score(model, shots(kind, SEEDS, anywhere(20), 3)), mean=1.0, named=0.95, ok=0.9)


def test_the_empty_scene_and_strangers_on_it_are_unknown(station):
    kind, model = station
    assert model.predict(ground(kind)[..., 0]).status == "unknown"
    assert Score(model, shots(kind, range(100, 110), anywhere(4))).unknown == 1


def found_elsewhere(model):
    rng, solids = np.random.default_rng(0), {f"solid{seed}": solid(seed) for seed in SEEDS}
    return Search(model, [scene(solids, rng, (300, 400), size=SIZE) for _ in range(3)])


def test_the_objects_are_found_on_another_backdrop(station):
    search = found_elsewhere(station[1])
    assert search.found >= 0.9 and search.false == 0, search


def test_alpha_outlines_the_object():
    def cut_out(seed, angle):
        ink, alpha = photo(seed, float(angle), alpha=True).transpose(2, 0, 1)
        grey = (ink * 255.0 / alpha.clip(1)).clip(0, 255).astype(np.uint8)
        return np.dstack([grey, grey, grey, alpha])

    _, angles, labels = shots("plain", SEEDS, TURN)
    model = eigenpose.train([cut_out(s, a) for s in SEEDS for a in TURN], angles, labels)
    search = found_elsewhere(model)
    assert search.found >= 0.9 and search.false == 0, search


def test_a_backdrop_of_another_shape_is_named():
    with pytest.raises(ValueError, match="backdrop"):
        eigenpose.train(*shots("belt", [0], TURN), backdrop=ground("belt")[:40, :, 0])
