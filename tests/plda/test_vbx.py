from itertools import product

import numpy as np
import pytest

from identity_app.plda import Cosine, GaussianPLDA, HeavyTailedPLDA, MixturePLDA, PrinceElderPLDA, diarise
from identity_app.plda.vbx import forward_backward, in_order

TURNS = np.repeat([0, 1, 0, 2, 1, 2, 0], [30, 12, 20, 25, 8, 15, 10])


def voices(rng, who, noise=1.0):
    return 1.5 * rng.standard_normal((who.max() + 1, 12))[who] + noise * rng.standard_normal((len(who), 12))


def fitted(kind):
    people = np.repeat(np.arange(150), 5)
    return kind().fit(voices(np.random.default_rng(0), people), people)


@pytest.fixture(scope="module")
def model():
    return fitted(GaussianPLDA)


def test_forward_backward_is_the_sum_over_all_paths():
    rng = np.random.default_rng(0)
    log_likelihoods, stay, posterior = rng.normal(0, 2, (5, 3)), rng.random(4), np.zeros((5, 3))
    for path in map(np.array, product(range(3), repeat=5)):
        moves = stay * (path[1:] == path[:-1]) + (1 - stay) / 3
        posterior[range(5), path] += np.exp(log_likelihoods[range(5), path].sum()) * moves.prod()
    assert np.allclose(forward_backward(log_likelihoods, stay), posterior / posterior[0].sum())


@pytest.mark.parametrize("kind", [GaussianPLDA, HeavyTailedPLDA, MixturePLDA, PrinceElderPLDA])
def test_every_model_finds_the_speakers_and_their_turns(kind):
    assert np.mean(diarise(fitted(kind), voices(np.random.default_rng(1), TURNS)) == TURNS) > 0.97


@pytest.mark.parametrize("seed", range(5))
def test_one_speaker_stays_one_unless_more_are_asked_for(model, seed):
    windows = voices(np.random.default_rng(seed), np.zeros(60, int))
    assert not diarise(model, windows).any()
    found = diarise(model, windows, n_speakers=seed + 1)
    assert found.max() == seed and (found == in_order(found)).all()


def test_the_order_of_time_helps_where_single_windows_are_unclear(model):
    windows = voices(np.random.default_rng(2), TURNS, noise=2.5)
    right = [
        np.mean(diarise(model, windows, n_speakers=3, stay=stay, scale=0.15) == TURNS) for stay in (0, 0.9)
    ]
    assert right[0] < right[1] > 0.9


def test_one_window_is_one_speaker_and_bad_arguments_are_refused(model):
    assert diarise(model, np.ones((1, 12))).tolist() == [0]
    for bad in ({"n_speakers": 0}, {"n_speakers": 5}, {"stay": 1}, {"scale": 0}):
        with pytest.raises(ValueError, match="must be"):
            diarise(model, np.eye(4, 12), **bad)
    with pytest.raises(TypeError, match="PLDA"):
        diarise(fitted(Cosine), np.eye(4, 12))
