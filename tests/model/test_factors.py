"""Packed whitening factors: they are faster, and must cost next to no accuracy."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import eigenpose
from eigenpose.synthetic import clean, relight
from eigenpose.training import learner
from eigenpose.training.fit import factors
from oracle import Oracle, is_packed
from scenes import TURN, Score, anywhere, photos


def random_roots(seed, size, spread):
    """Cholesky roots of covariances whose deviations span a factor of `spread`."""
    turns = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, size, size)))[0]
    halves = turns * np.geomspace(0.05, 0.05 / spread, size)
    return np.linalg.cholesky(halves @ halves.swapaxes(1, 2))


def unfolded(triangles, size):
    entries = np.zeros((len(triangles), size, size))
    rows, columns = np.tril_indices(size)
    entries[:, rows, columns] = triangles
    return entries


@settings(max_examples=40)
@given(st.integers(0, 1000), st.integers(1, 100), st.sampled_from([1, 10, 100, 1000]))
def test_rounded_factors_whiten_and_cannot_overflow(seed, size, spread):
    roots = random_roots(seed, size, spread)
    triangles, gains = factors.packed(roots)
    entries = unfolded(triangles, size)
    errors = gains[..., None] * entries @ roots - np.eye(size)
    assert np.linalg.norm(errors, axis=(1, 2)).max() <= 0.15 * np.sqrt(size)
    assert np.einsum("kii->ki", entries).min() > 0
    assert np.linalg.norm(entries, axis=-1).max() * 32_100 < 2**31
    assert is_packed(entries) or spread > 10


def test_factors_that_packing_would_spoil_stay_whole():
    roots = np.diag(np.geomspace(0.05, 5e-5, 64))[None] + 1e-2 * np.tri(64, k=-1) * (
        np.arange(64) < 12
    )
    for found, expected in zip(factors.packed(roots), factors.whole(roots), strict=True):
        np.testing.assert_array_equal(found, expected)


def test_only_many_objects_get_packed_factors(model, crowd):
    assert not any(Oracle(model).packed)
    assert all(Oracle(crowd).packed)


def test_they_are_as_precise_as_whole_ones(crowd, monkeypatch):
    monkeypatch.setattr(learner, "_PACKED_OBJECTS", np.inf)
    whole = eigenpose.train(*photos(range(14), TURN))
    assert not any(Oracle(whole).packed)
    test = photos(range(14), anywhere(60))
    for fault in (clean, relight):
        assert Score(crowd, test, fault).mean < 1.03 * Score(whole, test, fault).mean
