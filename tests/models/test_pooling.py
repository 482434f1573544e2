import tracemalloc

import numpy as np
import pytest

from identity_app.models.recogniser import _independence


def test_copies_share_one_weight_however_many_samples_a_person_has():
    distinct = np.random.default_rng(0).normal(size=(1000, 32)).astype(np.float32)
    vectors, groups = np.r_[np.tile(distinct, (4, 1)), distinct[:2]], np.r_[np.zeros(4000, int), 1, 1]
    tracemalloc.start()
    weights = _independence(vectors, groups, spread=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert weights == pytest.approx([0.25] * 4000 + [1, 1], abs=1e-3)
    assert peak < 4 * 4000**2 / 2  # half of one matrix of all pairs
