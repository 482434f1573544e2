import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

from identity_app.errors import UserError
from identity_app.plda.evidence import unit_length
from identity_app.voice.campplus import CAMPPLUS_FILE, CamPlusPlusFrontEnd
from identity_app.voice.kaldi import filterbanks
from identity_app.voice.speech import SAMPLE_RATE, speech_only
from tests.needs import real_data

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def directions(front_end, speeches):
    return unit_length(front_end.embed_as_is(speeches))


@pytest.fixture(scope="module")
def front_end():
    return CamPlusPlusFrontEnd(str(real_data(f"models/{CAMPPLUS_FILE}").parent))


@pytest.fixture(scope="module")
def reference():
    return dict(np.load(real_data("models/campplus-reference.npz")))


@pytest.fixture(scope="module")
def speeches():
    paths = sorted(real_data("voices/train").glob("ls-*/*/01.opus"))[::60][:3]
    return [speech_only(soundfile.read(path, dtype="float32")[0])[: 4 * SAMPLE_RATE] for path in paths]


def test_the_filterbanks_are_kaldis(reference):
    banks = filterbanks(reference["sound"])
    np.testing.assert_allclose(banks - banks.mean(axis=0), reference["fbank"], atol=2e-3)


@pytest.mark.parametrize("gain", [1, 1e-4])
def test_it_gives_the_publishers_embedding_at_any_level(front_end, reference, gain):
    [vector] = directions(front_end, [gain * reference["sound"]])
    assert vector @ reference["embedding"] / np.linalg.norm(reference["embedding"]) > 0.9999


def test_any_length_and_silence_give_a_unit_vector(front_end, reference):
    vectors = directions(
        front_end, [*(reference["sound"][:n] for n in (0, 1, 399, 4001)), np.zeros(9000, "f")]
    )
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert directions(front_end, []).shape == (0, 192)


def test_a_minute_takes_bounded_memory_and_is_the_same_voice(front_end, speeches):
    [short] = directions(front_end, speeches[:1])
    tracemalloc.start()
    [long] = directions(front_end, [np.resize(speeches[0], 60 * SAMPLE_RATE)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert short @ long > 0.95


def test_threads_share_it(front_end, speeches):
    with ThreadPoolExecutor(3) as pool:
        together = np.vstack(list(pool.map(lambda speech: directions(front_end, [speech]), speeches)))
    np.testing.assert_allclose(together, directions(front_end, speeches), atol=1e-5)


def test_windows_of_a_conversation_are_like_their_own_embeddings(front_end, speeches):
    # Longer than one run.
    turns = speeches * 2
    ends = np.cumsum([len(turn) for turn in turns])
    speech, starts = np.concatenate(turns), np.arange(0, ends[-1] - 24_000, 8000)
    windows = np.c_[starts, starts + 24_000]
    turn = np.searchsorted(ends, windows - [0, 1], side="right")
    pure = turn[:, 0] == turn[:, 1]
    vectors = front_end.embed_windows(speech, windows)[pure]
    assert np.array_equal((vectors @ directions(front_end, speeches).T).argmax(axis=1), turn[pure, 0] % 3)
    alone = directions(front_end, [speech[start:end] for start, end in windows[pure][::5]])
    assert (alone * vectors[::5]).sum(axis=1).mean() > 0.9


@pytest.mark.parametrize("windows", [[], [(0, 1)], [(0, 16_000), (15_990, 16_000), (40_000, 45_000)]])
def test_odd_windows_give_unit_vectors(front_end, reference, windows):
    vectors = front_end.embed_windows(reference["sound"], np.array(windows, int).reshape(-1, 2))
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), np.ones(len(windows)), atol=1e-5)


@pytest.mark.parametrize("content", [None, b"something else"])
def test_a_missing_or_altered_checkpoint_has_a_remedy(tmp_path, content):
    if content:
        (tmp_path / CAMPPLUS_FILE).write_bytes(content)
    with pytest.raises(UserError, match="models download"):
        CamPlusPlusFrontEnd(str(tmp_path)).embed([np.ones(16_000, "f")])
