"""A recogniser with a fallback, made by hand as one for a network is."""

from dataclasses import replace

import numpy as np
import pytest

from identity_app.models.back_end import BackEnd
from identity_app.models.calibration import Calibration, Curve
from identity_app.models.recogniser import Fallback, Recogniser
from identity_app.models.samples import TREBLE
from identity_app.plda.evidence import Scorer

SIZE = 8


def band(start, offset):
    scorer = Scorer(np.zeros((1, SIZE)), np.eye(SIZE)[None], np.ones((1, SIZE)))
    weights = np.zeros((7, 2))
    weights[0] = 0.5, offset / 2
    curve = Curve(np.zeros(6), np.ones(6), weights, -1000.0)
    back_end = BackEnd(np.zeros(SIZE), None, False, scorer, 1.0, columns=(start, start + SIZE))
    return back_end, Calibration(np.zeros((0, SIZE)), curve)


WIDE = Recogniser("voice", "", None, *band(0, 0))
NARROW = Recogniser("voice", "", None, *band(SIZE, -3))
BOTH = replace(WIDE, fallback=Fallback(NARROW.back_end, NARROW.calibration, TREBLE, -30))
VECTORS = np.random.default_rng(0).normal(size=(6, 2 * SIZE))
IS_CALL = np.array([False, False, True, True, True, False])
MEASURES = np.c_[np.ones((6, 2)), np.where(IS_CALL, -60, -10)]


def llr(model, rows=slice(None), groups=None):
    embeddings = model.embeddings(VECTORS, MEASURES)
    return model.llr(model.templates(embeddings[rows], groups), model.templates(embeddings))


def test_a_pair_falls_back_if_either_side_is_a_call():
    expected = np.where(IS_CALL[:, None] | IS_CALL, llr(NARROW), llr(WIDE))
    assert llr(BOTH) == pytest.approx(expected, abs=1e-4)


def test_a_persons_calls_count_in_the_narrow_band_alone():
    mixed, calls_only = llr(BOTH, slice(5), np.array([7, 7, 7, 9, 9]))
    wide, narrow = llr(WIDE, slice(2), np.zeros(2, int))[0], llr(NARROW, slice(3), np.zeros(3, int))[0]
    assert mixed == pytest.approx(np.where(IS_CALL, narrow, wide), abs=1e-4)
    assert calls_only == pytest.approx(llr(NARROW, slice(3, 5), np.zeros(2, int))[0], abs=1e-4)


def test_embeddings_come_back_from_the_gallerys_cache():
    embeddings = BOTH.embeddings(VECTORS, MEASURES)
    again = BOTH.unpacked(embeddings.joined([embeddings[:2], embeddings[2:]]).packed())
    assert BOTH.llr(BOTH.templates(again), BOTH.templates(embeddings)) == pytest.approx(llr(BOTH))
    assert len(BOTH.unpacked([])) == 0
