"""Whitening factors in fixed point."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eigenpose.training.fit import tables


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


@given(st.integers(0, 1000), st.integers(1, 100), st.sampled_from([1, 10, 100, 1000]))
def test_rounded_factors_whiten_and_cannot_overflow(seed, size, spread):
    roots = random_roots(seed, size, spread)
    triangles, gains = tables._in_fixed_point(roots @ roots.swapaxes(1, 2))
    entries = unfolded(triangles, size)
    errors = gains[..., None] * entries @ roots - np.eye(size)
    assert np.linalg.norm(errors, axis=(1, 2)).max() <= 0.15 * np.sqrt(size)
    assert np.einsum("kii->ki", entries).min() > 0
    assert np.linalg.norm(entries, axis=-1).max() * 32_100 < 2**31
