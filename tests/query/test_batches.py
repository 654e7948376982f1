import pickle
import threading

import numpy as np
import pytest
from PIL import Image

import eigenpose
from eigenpose.data.frames import Reduced
from eigenpose.synthetic import occlude
from scenes import SIZE, TURN, answers, photo, photos, spoiled, train_with_doubts


@pytest.fixture(scope="module")
def frames(unseen, strangers):
    return [*unseen.images, *strangers.images, np.zeros((SIZE, SIZE), np.uint8)]


def rows(batch):
    columns = batch.label, batch.angle, batch.sigma, batch.status, batch.distance
    return list(map(repr, zip(*(column.tolist() for column in columns), strict=True)))


@pytest.mark.parametrize(
    "pack",
    [
        list,
        tuple,
        iter,
        np.array,
        pytest.param(lambda frames: np.array(frames)[..., None], id="one channel"),
        pytest.param(lambda frames: np.array(frames[::-1])[::-1], id="reversed stack"),
        pytest.param(lambda frames: np.moveaxis(np.dstack(frames), 2, 0), id="frames last"),
        pytest.param(lambda frames: list(map(Image.fromarray, frames)), id="Pillow"),
    ],
)
def test_a_batch_is_exactly_its_frames_one_by_one(model, frames, pack):
    batch = model.predict_batch(pack(frames))
    assert len(batch) == len(frames)
    assert rows(batch) == answers(model, pack(frames))


@pytest.mark.parametrize("threads", [2, 3, 64])
def test_threads_change_nothing(model, frames, threads):
    stack = np.array(frames * 3)
    assert rows(model.predict_batch(stack, threads=threads)) == answers(model, stack)


@pytest.mark.parametrize("count", [127, 128, 129, 150, 277])
def test_threads_answer_every_frame_of_a_large_model(crowd, frames, count):
    stack = np.resize(frames, (count, SIZE, SIZE))
    assert rows(crowd.predict_batch(stack, threads=4)) == answers(crowd, stack)


def test_a_long_batch_keeps_its_order_with_blank_and_large_frames(crowd, frames):
    """Frames wait to be answered object by object, but only so many, and not these."""
    pool = [*frames, np.zeros((SIZE, SIZE), np.uint8)]
    chosen = [pool[i] for i in np.random.default_rng(0).integers(len(pool), size=2500)]
    chosen[1200] = np.kron(frames[0], np.ones((4, 4), np.uint8))
    assert rows(crowd.predict_batch(chosen)) == answers(crowd, chosen)


def bowls():
    """Alike, and alike from all sides, so that every frame has dozens of places to search."""
    rng, steps = np.random.default_rng(0), np.linspace(-1, 1, SIZE)
    bowl = 200 * np.clip(6 - 8 * np.hypot(steps, steps[:, None]), 0, 1)
    images = (bowl + rng.uniform(0, 3, (5 * len(TURN), SIZE, SIZE))).astype(np.uint8)
    return images, np.tile(TURN, 5), np.repeat(range(5), len(TURN))


@pytest.mark.parametrize("kind", ["plain", "circle", "occlusion", "bowls"])
def test_no_frame_of_a_shuffled_batch_changes_another(frames, unseen, kind):
    options = {"circle": {"method": "circle"}, "occlusion": {"occlusion": True}}.get(kind, {})
    learned = bowls() if kind == "bowls" else photos(range(2), TURN)
    model, _ = train_with_doubts(*learned, period=360, **options)
    hidden = spoiled(unseen, occlude("flat", 0.1)).images
    pool = np.array(learned[0] if kind == "bowls" else [*frames, *hidden])
    stack = pool[np.random.default_rng(0).integers(len(pool), size=400)]
    assert rows(model.predict_batch(stack)) == answers(model, stack)


def test_a_refused_batch_leaves_nothing_behind(model, frames):
    with pytest.raises(ValueError, match="frame 21"):
        model.predict_batch([*frames[:21], np.full((SIZE, SIZE), np.nan)])
    assert rows(model.predict_batch(frames[30:35])) == answers(model, frames[30:35])


def test_index_counts_the_labels(model, frames):
    batch = model.predict_batch(frames)
    assert batch.index.dtype == np.int32
    assert batch.index[[0, 60, 120, 180, -1]].tolist() == [0, 1, 2, 3, -1]
    np.testing.assert_array_equal(batch.index == -1, batch.status == "unknown")
    np.testing.assert_array_equal(batch.index == -1, np.isnan(batch.angle))


def test_files_and_arrays_of_any_size_and_type_mix(model, tmp_path):
    path = tmp_path / "frame.png"
    Image.fromarray(photo(0, 10.0)).save(path)
    mixed = [path, str(path), photo(1, 20.0, 200), photo(2, 30.0).astype(np.int64)] * 10
    batch = model.predict_batch(mixed, threads=2)
    assert rows(batch) == answers(model, mixed)
    np.testing.assert_allclose(batch.angle, [10, 10, 20, 30] * 10, atol=0.5)


@pytest.mark.parametrize("dtype", [str, object])
def test_an_array_of_paths_is_a_sequence_of_files(model, tmp_path, dtype):
    Image.fromarray(photo(0, 10.0)).save(tmp_path / "frame.png")
    paths = np.array([str(tmp_path / "frame.png")] * 3, dtype)
    assert model.predict_batch(paths).label.tolist() == ["solid0"] * 3


@pytest.mark.parametrize("empty", [[], (), np.zeros((0, SIZE, SIZE), np.uint8)])
def test_an_empty_batch(model, empty):
    batch = model.predict_batch(empty, threads=4)
    assert len(batch) == 0
    assert batch.label.shape == batch.status.shape == batch.angle.shape == (0,)


def test_a_batch_outlives_the_next(model, frames):
    first = model.predict_batch(frames[:8])
    model.predict_batch(frames[-8:])
    assert rows(first) == answers(model, frames[:8])


@pytest.mark.parametrize("pack", [list, iter])
@pytest.mark.parametrize(
    ("bad", "error"),
    [
        pytest.param(np.full((SIZE, SIZE), np.nan), ValueError, id="NaN"),
        pytest.param(np.ones((SIZE, 3 * SIZE)), ValueError, id="aspect"),
        pytest.param(np.ones((1, 1)), ValueError, id="tiny"),
        pytest.param(np.ones((SIZE, SIZE, 5)), ValueError, id="shape"),
        pytest.param(None, TypeError, id="None"),
    ],
)
def test_the_first_bad_frame_is_named(model, frames, pack, bad, error):
    with pytest.raises(error, match=r"frame 37\b"):
        model.predict_batch(pack([*frames[:37], bad, *frames, bad]), threads=2)


def test_a_missing_file_is_named(model, tmp_path):
    with pytest.raises(OSError, match=r"lost\.png"):
        model.predict_batch([photo(0, 0.0), tmp_path / "lost.png"])


@pytest.mark.parametrize("one", [photo(0, 0.0), photo(0, 0.0, color=True), "frame.png", None])
def test_one_image_is_not_a_batch(model, one):
    with pytest.raises((TypeError, ValueError), match=r"stack|use predict|frame 0"):
        model.predict_batch(one)


@pytest.mark.parametrize(("threads", "error"), [(0, ValueError), (1.5, TypeError)])
def test_a_bad_number_of_threads(model, frames, threads, error):
    with pytest.raises(error):
        model.predict_batch(frames, threads=threads)


def test_a_batch_is_a_sequence_of_results_and_a_table_of_fields(model, frames):
    batch, results = model.predict_batch(frames), list(map(model.predict, frames))
    assert list(batch) == list(pickle.loads(pickle.dumps(batch))) == results
    assert (batch[3], batch[np.int64(-1)]) == (results[3], results[-1])
    assert list(batch[5:9]) == results[5:9]
    assert list(batch[batch.reason == "blank"]) == results[-1:]
    for name in results[0].to_dict():
        np.testing.assert_array_equal(getattr(batch, name), [getattr(r, name) for r in results])
    assert list(batch.to_dict()) == list(results[0].to_dict())[:-2]
    assert {column.shape for column in batch.to_dict().values()} == {(len(frames),)}
    with pytest.raises(IndexError):
        batch[len(frames)]


def test_files_are_decoded_on_as_many_threads_as_asked(model, monkeypatch):
    together = threading.Barrier(3, timeout=10)

    def read(path):
        together.wait()
        return photo(0, float(path))

    monkeypatch.setattr("eigenpose.data.frames.read_image", read)
    batch = model.predict_batch(["10", "20", "30"], threads=3)
    np.testing.assert_allclose(batch.angle, [10, 20, 30], atol=0.5)


def test_a_generator_may_refill_one_buffer(model, frames):
    def camera(buffer):
        for buffer[:] in frames[:20]:
            yield buffer

    assert rows(model.predict_batch(camera(frames[0].copy()))) == answers(model, frames[:20])


def test_a_videos_frames_are_rgb_whatever_the_models_order():
    rgb = [photo(0, angle, color=True) for angle in TURN]
    filmed = [Reduced(frame, (SIZE, SIZE)) for frame in rgb]
    model = eigenpose.train(filmed, TURN, color="bgr")
    right = model.predict(rgb[4][..., ::-1].copy())
    assert right.status == "ok"
    assert [model.predict(filmed[4]) for _ in range(2)] == [right] * 2
    assert model.predict_batch(filmed)[4] == right
    tracker = model.track()
    assert [tracker.update(filmed[4], t).distance for t in range(2)] == [right.distance] * 2
