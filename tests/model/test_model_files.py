"""Saving, loading and pickling; and that training repeats itself."""

import copy
import errno
import os
import pickle
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eigenpose
from eigenpose import _core
from eigenpose.schema.container import encode
from scenes import TURN, answers, anywhere, fields, joined, offsets, photo, photos


def bytes_of(model, folder):
    model.save(folder / "saved.epose")
    return (folder / "saved.epose").read_bytes()


@pytest.fixture(scope="module")
def file(single, tmp_path_factory):
    return bytes_of(single, tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("damaged") / "damaged.epose"

    def load_bytes(data):
        path.write_bytes(data)
        return eigenpose.load(path)

    return load_bytes


def test_save_and_load_are_exact(model, unseen, strangers, tmp_path):
    path = tmp_path / "Größe 部品 1.epose"
    model.save(str(path))
    loaded, frames = eigenpose.load(path), unseen.images + strangers.images
    assert answers(loaded, frames) == answers(model, frames)
    assert loaded.summary() == model.summary()
    assert list(tmp_path.iterdir()) == [path]
    assert bytes_of(loaded, tmp_path) == path.read_bytes()


@pytest.mark.parametrize("protocol", [2, pickle.HIGHEST_PROTOCOL])
def test_a_model_its_predict_and_its_answers_pickle(model, unseen, protocol):
    def again(value):
        return pickle.loads(pickle.dumps(value, protocol))

    frames, predict = unseen.images[::10], again(model.predict)
    expected = answers(model, frames)
    assert answers(again(model), frames) == expected
    assert answers(copy.deepcopy(model), frames) == expected
    assert [fields(again(predict(frame))) for frame in frames] == expected
    batch = model.predict_batch(frames)
    assert again(batch).angle.tolist() == batch.angle.tolist()


def test_the_same_inputs_give_the_same_bytes(file, tmp_path, capsys):
    images, angles, _ = photos([0], TURN)
    again = eigenpose.train(np.array(images), iter(angles), progress=True)
    assert bytes_of(again, tmp_path) == file
    printed = capsys.readouterr()
    assert printed.out == "" and "training" in printed.err


def test_the_order_of_an_objects_photos_does_not_change_the_bytes(file, tmp_path):
    images, angles, _ = photos([0], np.random.default_rng(0).permutation(TURN))
    assert bytes_of(eigenpose.train(images, angles), tmp_path) == file


def test_the_order_of_objects_and_of_repeated_views_does_not_change_the_answers():
    some = joined(photos([0, 1], TURN), photos([0], TURN, background=0.1))
    order = np.random.default_rng(0).permutation(len(some.images))
    shuffled = eigenpose.train(*([part[i] for i in [40, *order[order != 40]]] for part in some))
    frames = photos([0, 1], anywhere(60)).images
    before, after = eigenpose.train(*some).predict_batch(frames), shuffled.predict_batch(frames)
    assert shuffled.labels == ["solid1", "solid0"]
    assert after.label.tolist() == before.label.tolist()
    assert np.abs(offsets(after.angle, before.angle)).max() < 0.05


def test_predict_touches_under_100_kilobytes_an_object(crowd):
    assert eigenpose._core.search_bytes(crowd) <= 100_000 * len(crowd.labels)
    assert crowd.summary().size <= 500_000 * len(crowd.labels)  # with the drawings


@given(data=st.data())
def test_a_file_that_is_cut_short_is_refused(file, load, data):
    length = data.draw(st.integers(0, 64) | st.integers(0, len(file) - 1))
    with pytest.raises(ValueError, match=r"damaged\.epose: .*(cut short|not an eigenpose model)"):
        load(file[:length])


@given(data=st.data(), flip=st.integers(1, 255))
def test_a_file_with_one_byte_changed_is_refused(file, load, data, flip):
    changed = bytearray(file)
    changed[data.draw(st.integers(0, 64) | st.integers(0, len(file) - 1))] ^= flip
    with pytest.raises(ValueError, match=r"damaged\.epose: .*(damaged|newer|not an eigenpose)"):
        load(changed)


def test_other_files_are_refused(file, load, tmp_path):
    with pytest.raises(ValueError, match=r"version 99.*upgrade"):
        load(file[:8] + struct.pack("<I", 99) + file[12:])
    with pytest.raises(ValueError, match="longer"):
        load(file + b"\n")
    with pytest.raises(ValueError, match="not an eigenpose model"):
        load(file.replace(b"\r\n", b"\n"))
    with pytest.raises(FileNotFoundError, match=r"lost\.epose"):
        eigenpose.load(tmp_path / "lost.epose")


def test_a_section_from_a_later_release_is_passed_over(single, file, load):
    extra = {"XTRA": np.arange(5, dtype=np.int32)}
    later = load(encode(group | extra for group in _core.sections(file)))
    assert answers(later, [photo(0, 33.0)]) == answers(single, [photo(0, 33.0)])


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "disk full")])
def test_an_interrupted_save_leaves_the_old_file(model, file, tmp_path, monkeypatch, fault):
    def interrupt(_):
        raise fault

    path = tmp_path / "parts.epose"
    path.write_bytes(file)
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(type(fault)):
        model.save(path)
    assert path.read_bytes() == file
    assert list(tmp_path.iterdir()) == [path]


def test_a_path_that_cannot_be_written_is_named(single, tmp_path):
    with pytest.raises(OSError, match=r"parts\.epose"):
        single.save(tmp_path / "no such folder" / "parts.epose")
