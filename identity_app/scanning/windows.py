"""Speech in short steps, each with a vector for the window of speech around it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from identity_app.models.recogniser import Recogniser
from identity_app.plda.evidence import WEIGHT, Scorer, unit_length
from identity_app.rows import Rows
from identity_app.voice import ivector_windows
from identity_app.voice.campplus import CamPlusPlusFrontEnd
from identity_app.voice.front_ends import IVectorFrontEnd, SupervectorFrontEnd
from identity_app.voice.spectrum import SAMPLE_RATE

STEP = int(0.3 * SAMPLE_RATE)
REACH = 2  # steps on each side, so a window holds 1.5 s of speech
STEPS = 2 * REACH + 1
XVECTOR_WEIGHT = 1.4  # against the i-vectors, which lose less within one recording than between two
PAUSE_SECONDS = 1.0  # After a pause this long anyone may be speaking, so no window reaches across it.


@dataclass(frozen=True, eq=False)
class Windows(Rows):
    steps: np.ndarray  # (windows, 2): the start and end sample of the step that each speaks for
    weights: np.ndarray  # its length, as a share of a full window's
    vectors: np.ndarray  # at unit length


def windows_in(sound: np.ndarray, speech: np.ndarray, recogniser: Recogniser, offset: int = 0) -> Windows:
    """For one or more spans of `speech` in a sound that starts at sample `offset`."""
    cuts = (np.linspace(start, end, max(round((end - start) / STEP), 1) + 1) for start, end in speech)
    steps = np.array([step for each in cuts for step in pairwise(each.astype(int))])
    run = np.r_[0, steps[1:, 0] - steps[:-1, 1] >= PAUSE_SECONDS * SAMPLE_RATE].cumsum()
    first = np.maximum(np.arange(len(steps)) - REACH, np.searchsorted(run, run))
    last = np.minimum(np.arange(len(steps)) + REACH + 1, np.searchsorted(run, run, "right"))
    bounds = np.r_[0, np.diff(steps)[:, 0].cumsum()][np.c_[first, last]]
    vectors = window_vectors(np.concatenate([sound[start:end] for start, end in speech]), bounds, recogniser)
    return Windows(steps + offset, np.minimum(np.diff(bounds)[:, 0] / (STEPS * STEP), 1), vectors)


def is_network(recogniser: Recogniser) -> bool:
    return not isinstance(recogniser.front_end, IVectorFrontEnd | SupervectorFrontEnd)


def window_vectors(speech: np.ndarray, bounds: np.ndarray, recogniser: Recogniser) -> np.ndarray:
    """Unit vectors whose directions tell speakers apart, for (windows, 2) start and end samples."""
    front_end, back_end = recogniser.front_end, recogniser.back_end
    if isinstance(front_end, CamPlusPlusFrontEnd):  # It is trained for the cosine.
        return front_end.embed_windows(speech, bounds)
    if isinstance(front_end, IVectorFrontEnd):
        vectors = ivector_windows.embed_windows(front_end, speech, bounds)
    else:
        vectors = front_end.embed([speech[start:end] for start, end in bounds])
    evidence = back_end.scorer.evidence(back_end.reduce(vectors))
    if isinstance(back_end.scorer, Scorer):
        # Each direction gets the share of its variance that is speakers'.
        evidence = (evidence[..., :WEIGHT] / np.sqrt(1 + back_end.scorer.variances)).reshape(len(bounds), -1)
    if isinstance(front_end, IVectorFrontEnd) and front_end.network:
        xvectors, ivectors = map(unit_length, np.hsplit(evidence, [front_end.network.size]))
        evidence = np.c_[XVECTOR_WEIGHT * xvectors, ivectors]
    return unit_length(evidence).astype(np.float32)
