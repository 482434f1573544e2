"""Which windows are one speaker's.

VBx places the turns. It cannot be left to count the speakers: its evidence grows with the length of the
recording, until any change of mood is a new person. So `distances` does that, in which more speech only
makes a speaker's mean more exact.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from identity_app.models.embeddings import Templates
from identity_app.models.recogniser import Recogniser
from identity_app.plda.evidence import Scorer, pool, unit_length
from identity_app.plda.vbx import SpeakerHMM, merge, ward
from identity_app.scanning.windows import REACH, STEPS, Windows, is_network

# The constants were chosen on conversations and mixes of people outside the test sets, though test clips
# showed the need for `CAUTION`. Most serve both the built-in recogniser and CAM++.
STAY, SCALE, PENALTY = 0.97, 0.1, 3.0  # those of `plda.diarise`
QUICK_STAY, QUICK_PENALTY = 0.9, 0.3  # for a second look
DRIFT = 1.0  # the variance of a speaker's mean however long they speak, in that of one window
APART = 0.33  # the distance from which two speakers are different people
SURELY_ONE = 0.78  # as a share of that: below it, nothing else that is known of them is heeded
SECOND_OPINION = 0.07  # what a nat of the recogniser's LLR counts for, as a share of that
NETWORK_OPINION = 0.15  # the opinion of a large network, whose LLR is far surer on a few seconds
CAUTION = 1.5  # nats. The built-in recogniser allows for strangers who say the same few words in one studio.
MIXED = 4  # A window across a change of speaker counts for this power of its own speaker's share.
FAR_OVER_NEAR = 7  # the most, as a rule, by which one speaker's separate windows differ more than neighbours
USUAL_NOISE = 0.5  # for speech that is too short to measure it in

SIZE, NOISE = -2, -1  # Where these stand in a tally, after the vector. All three add over windows.


@dataclass(frozen=True, eq=False)
class Partition:
    """It errs towards too many speakers, so that what else is known of them can settle the rest."""

    speaker: np.ndarray  # of each window
    nearest: np.ndarray  # the speaker whom each window is most like on its own
    tallies: np.ndarray  # of each speaker, for `distances`

    def merged(self, groups: np.ndarray) -> "Partition":
        return Partition(groups[self.speaker], groups[self.nearest], pool(self.tallies, groups))


def diarised(sections: Iterable[Windows], count: int | None = None) -> Partition:
    """Of each section only its speakers' tallies are kept, so memory does not grow with the length."""
    whole = Partition(np.zeros(0, int), np.zeros(0, int), np.zeros((0, 0)))
    for section in sections:
        new, before = _in_section(section, count), len(whole.tallies)
        whole = Partition(
            np.r_[whole.speaker, new.speaker + before],
            np.r_[whole.nearest, new.nearest + before],
            np.r_[whole.tallies, new.tallies] if before else new.tallies,
        )
        whole = _linked(whole, count)
    return whole


def distances(tallies: np.ndarray) -> np.ndarray:
    """Between each two speakers: above 1 for different people.

    It is the cosine distance of their means, over the variance that one person's two means would have.
    That goes by the noise in this recording, so it holds where a telephone makes all voices alike.
    """
    directions, size, noise = unit_length(tallies[:, :SIZE]), tallies[:, SIZE], tallies[:, NOISE]
    variance = DRIFT + STEPS / size  # Only every fifth window is new speech.
    shared_noise = (noise[:, None] + noise) / (size[:, None] + size)
    return (1 - directions @ directions.T) / ((variance[:, None] + variance) * shared_noise * APART)


def apart(tallies: np.ndarray, voices: Templates, recogniser: Recogniser) -> np.ndarray:
    """Above 0 for each two who are different people, given what the recogniser makes of their speech too."""
    weight = NETWORK_OPINION if is_network(recogniser) else SECOND_OPINION
    return distances(tallies) - 1 - weight * (recogniser.llr(voices, voices) + caution(recogniser, voices))


def caution(recogniser: Recogniser, voices: Templates) -> float:
    """The nats by which its LLR is too low to tell a change of speaker. None on a call."""
    return CAUTION if not is_network(recogniser) and voices.suited is not None and voices.suited.any() else 0


def _in_section(windows: Windows, count: int | None) -> Partition:
    vectors, weights = windows.vectors, windows.weights
    noise = _noise(vectors)
    rows = np.c_[vectors, np.ones(len(vectors)), np.full(len(vectors), noise)] * weights[:, None]

    def tallies(speaker: np.ndarray) -> np.ndarray:
        around = sliding_window_view(np.pad(speaker, REACH, "edge"), STEPS)
        return pool(rows, speaker, (around == speaker[:, None]).mean(axis=1) ** MIXED)

    # In each direction alike, speakers vary as much as one speaker's windows do.
    rank = vectors.shape[1]
    scorer = Scorer(
        vectors.mean(axis=0)[None], np.eye(rank)[None] * np.sqrt(rank / noise), np.ones((1, rank))
    )
    evidence = scorer.evidence(vectors) * weights[:, None, None]
    hmm = SpeakerHMM(scorer, evidence, np.full(len(vectors) - 1, STAY), SCALE, PENALTY)
    most = max(len(vectors) // STEPS, 1)

    def split(hmm: SpeakerHMM, count: int) -> np.ndarray:
        return hmm.merged(hmm.start(count), lambda speaker: ward(vectors, speaker, weights), count)

    def least_distance(speaker: np.ndarray) -> float:
        pairs = np.triu_indices(speaker.max() + 1, 1)
        return distances(tallies(speaker))[pairs].min() if speaker.any() else SURELY_ONE

    if count:
        speaker = split(hmm, min(count, most))
    else:
        speaker = hmm.merged(hmm.start(), lambda speaker: distances(tallies(speaker)) - SURELY_ONE)
    # Quick turns blur, as most windows hold some of both speakers. A nimbler model finds those, and
    # also much that is not there. So it only gets to try the same number again, or two for one.
    nimble = replace(hmm, stay=np.full_like(hmm.stay, QUICK_STAY), penalty=QUICK_PENALTY)
    if speaker.any() or not count:
        speaker = max(speaker, split(nimble, min(max(speaker.max() + 1, 2), most)), key=least_distance)
    own = tallies(speaker)
    return Partition(speaker, (vectors @ unit_length(own[:, :SIZE]).T).argmax(axis=1), own)


def _noise(vectors: np.ndarray) -> float:
    """The variance of one speaker's windows, from those that just do not overlap.

    In quick turns most such pairs span a change, which hardly shows between neighbours. So these cap it.
    """
    if len(vectors) <= STEPS + REACH:
        return USUAL_NOISE
    far, near = (np.median(((vectors[lag:] - vectors[:-lag]) ** 2).sum(axis=1)) / 2 for lag in (STEPS, 1))
    return max(float(min(far, FAR_OVER_NEAR * near)), USUAL_NOISE / 4)  # A loop of one sound has none.


def _linked(found: Partition, count: int | None) -> Partition:
    tallies, everyone = found.tallies, np.arange(len(found.tallies))
    if count:
        means, sizes = tallies[:, :SIZE] / tallies[:, [SIZE]], tallies[:, SIZE]
        return found.merged(merge(everyone, lambda groups: ward(means, groups, sizes), count))
    return found.merged(merge(everyone, lambda groups: distances(pool(tallies, groups)) - SURELY_ONE))
