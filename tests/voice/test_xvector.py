import numpy as np
import pytest
from scipy import signal

from identity_app.media.recordings import read_sound
from identity_app.models import installed
from identity_app.plda.evidence import unit_length
from identity_app.voice.ivector_windows import embed_windows
from identity_app.voice.speech import SAMPLE_RATE, speech_only
from identity_app.voice.xvector import SPECTRAL, TEMPORAL, _convolved
from tests.needs import real_data

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def front_end():
    return installed.load("ivector").front_end


@pytest.fixture(scope="module")
def speeches():
    """Two of each of six speakers."""
    people = sorted(real_data("voices/test").iterdir())[:6]
    return [speech_only(read_sound(path)) for each in people for path in sorted(each.rglob("*.opus"))[:2]]


@pytest.mark.parametrize("layer", [*SPECTRAL, *TEMPORAL])
def test_a_layer_is_a_strided_and_dilated_correlation(layer):
    rng = np.random.default_rng(0)
    hidden, kernel = rng.standard_normal((21, 8, 3)), rng.standard_normal((*layer.taps, 3))
    dilated = np.zeros((2 * layer.padding[0] + 1, *kernel.shape[1:]))
    dilated[:: layer.dilation] = kernel
    expected = signal.correlate(hidden, dilated, "same")[:: layer.stride[0], :: layer.stride[1], 1]
    np.testing.assert_allclose(_convolved(hidden, layer, kernel.reshape(-1, 1))[..., 0], expected, atol=1e-9)


def test_a_speaker_is_nearest_to_themselves_at_any_level_and_through_another_microphone(front_end, speeches):
    enrolled = unit_length(front_end.network.embed(speeches[::2]))
    probes = [0.01 * signal.lfilter([1, -0.9], 1, each).astype(np.float32) for each in speeches[1::2]]
    assert (front_end.network.embed(probes) @ enrolled.T).argmax(1).tolist() == list(range(6))


@pytest.mark.parametrize("samples", [1, 400, 45 * SAMPLE_RATE])
def test_speech_of_any_length_has_a_vector(front_end, speeches, samples):
    vectors = front_end.embed([np.resize(speeches[0], samples)])
    assert vectors.shape == (1, front_end.bands[-1].setting[1]) and np.isfinite(vectors).all()


def test_windows_give_nearly_what_their_speech_gives_alone(front_end, speeches):
    speech, size = np.concatenate([each[: 5 * SAMPLE_RATE] for each in speeches[::2]]), front_end.network.size
    starts = np.arange(6) * 5 * SAMPLE_RATE + SAMPLE_RATE
    windows = np.c_[starts, starts + 3 * SAMPLE_RATE]
    together, alone = (
        embed_windows(front_end, speech, windows),
        front_end.embed([speech[a:b] for a, b in windows]),
    )
    for columns in (slice(size), slice(size, front_end.bands[0].voice[1])):
        assert np.diag(unit_length(together[:, columns]) @ unit_length(alone[:, columns]).T).min() > 0.85
