import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from identity_app.voice.winograd import Convolution, Planes


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 220), st.sampled_from([2, 10, 20]), st.sampled_from([1, 2]))
def test_it_is_the_plain_convolution_and_keeps_the_border_of_zeros(frames, bins, stride):
    rng = np.random.default_rng(frames)
    kernel, bias = rng.standard_normal((5, 4, 3, 3), np.float32), rng.standard_normal(5, np.float32)
    planes, shortcut = Planes.empty(frames, bins, 4), rng.standard_normal((frames, bins // stride, 5))
    planes.values[:] = rng.standard_normal(planes.values.shape)
    patches = sliding_window_view(np.pad(planes.values, ((1, 1), (1, 1), (0, 0))), (3, 3), (0, 1))
    plain = np.einsum("TFitf,oift->TFo", patches[:, ::stride], kernel) + bias + shortcut
    result = Convolution(kernel, bias, stride)(planes, shortcut)
    np.testing.assert_allclose(result.values, np.maximum(plain, 0), atol=1e-3)
    assert np.count_nonzero(result.padded) == np.count_nonzero(result.values)
