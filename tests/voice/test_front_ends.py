import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from identity_app.errors import UserError
from identity_app.evaluation.metrics import eer
from identity_app.progress import Cancelled
from identity_app.voice.features import speech_spectra
from identity_app.voice.front_ends import BATCH_CLIPS
from identity_app.voice.systems import SYSTEMS
from identity_app.voice.training import train_front_end
from tests.voice.synthetic import talk

MINUTE = [talk(speaker, 2) for speaker in range(30)]


@pytest.fixture(scope="module")
def ivector():
    return train_front_end(MINUTE)


@pytest.fixture(params=["ivector", "supervector"])
def front_end(request, ivector):
    return ivector if request.param == "ivector" else ivector.supervector()


def test_a_minute_of_training_tells_new_speakers_apart(front_end):
    vectors = front_end.embed([talk(speaker, 4, seed) for seed in (1, 2) for speaker in range(100, 140)])
    assert vectors.dtype == np.float32
    enrolled, probes = np.split(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), 2)
    assert eer((probes @ enrolled.T).ravel(), np.eye(40, dtype=bool).ravel()) < 0.08


def test_level_and_offset_do_not_matter(front_end):
    speech = talk(100, 2)
    plain, *others = front_end.embed([speech, speech / 1000, speech + 0.2])
    for other in others:
        assert np.linalg.norm(other - plain) < 0.01 * np.linalg.norm(plain)


def test_a_vector_does_not_depend_on_its_batch(front_end):
    speeches = [talk(speaker, 0.3) for speaker in range(BATCH_CLIPS + 2)]
    together = front_end.embed(speeches)
    for index in (0, -1):
        np.testing.assert_allclose(front_end.embed([speeches[index]])[0], together[index], atol=1e-3)


def test_next_to_nothing_still_embeds(front_end):
    vectors = front_end.embed([np.zeros(length, np.float32) for length in (0, 10, 5000)])
    assert np.isfinite(vectors).all()
    assert front_end.embed([]).shape == (0, vectors.shape[1])


def test_the_supervector_holds_the_map_adapted_means(ivector):
    front_end, speech = ivector.supervector(), talk(100, 2)
    model = front_end.model
    frames = model.features(speech_spectra(speech))
    deviations = np.sqrt(model.ubm.variances)
    counts, offsets = model.ubm.statistics(frames)
    sums = offsets * deviations + counts[:, None] * model.ubm.means
    adapted = (sums + front_end.relevance * model.ubm.means) / (counts[:, None] + front_end.relevance)
    scaled = (adapted - model.ubm.means) / deviations * np.sqrt(model.ubm.weights)[:, None]
    expected = np.einsum("cd,cde->ce", scaled, model.decorrelators)
    np.testing.assert_allclose(front_end.embed([speech])[0], expected.ravel(), atol=1e-4)


def test_memory_does_not_grow_with_the_length_of_a_recording(ivector):
    peaks = []
    for repeats in (14, 140):
        speech = np.tile(MINUTE[0], repeats)
        tracemalloc.start()
        ivector.embed([speech])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]


def test_a_seed_fixes_the_model():
    first, same, other = (
        train_front_end(MINUTE[:4], systems=SYSTEMS[:1], seed=seed).embed(MINUTE[:1]) for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(first, same)
    assert not np.allclose(first, other)


def test_too_little_speech_is_refused():
    with pytest.raises(UserError, match="too little speech"):
        train_front_end([MINUTE[0], MINUTE[1][:100]])


def test_training_can_be_cancelled():
    def cancel(stage, done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        train_front_end(MINUTE, progress=cancel)


def test_recognising_imports_nothing_slow():
    modules = ", ".join(f"identity_app.voice.{name}" for name in ("front_ends", "quality", "augmentation"))
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"librosa", "sklearn", "scipy.signal"}.isdisjoint(loaded.split())
