"""The one fusion rule: a face's and a voice's evidence add, and give no name that either speaks against.

The voice may be that of someone outside the picture, so a sure face must not carry it, nor the reverse.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from identity_app.gallery.records import KINDS
from identity_app.recognition.answers import Answer, Names, Reason, decide
from identity_app.recognition.decision import summed

CONTRARY_LLR = -np.log(50)  # above any calibration's knee, past which LLRs hardly fall


def pair_among(answers: Iterable[Answer | None]) -> tuple[Answer, Answer] | None:
    """The face and the voice, if these are just one of each."""
    found = sorted(answers, key=lambda each: str(each and each.kind))
    if tuple(each and each.scores and each.kind for each in found) != KINDS:
        return None
    return found[0], found[1]  # type: ignore[return-value]


def together(parts: Sequence[Answer], names: Names) -> Answer:
    scores = [part.scores for part in parts if part.scores]
    fused = decide(summed(scores), names, "both", parts[0].file)
    unnamed = replace(fused, status="unknown")
    named = {part.candidates[0].person for part in parts if part.name}
    if len(named) > 1 or any((each.llr_of(one) or 0) < CONTRARY_LLR for one in named for each in scores):
        return unnamed.because(Reason.DISAGREE, *(part.name or "unknown" for part in parts))
    if fused.name:
        for part, each in zip(parts, scores, strict=True):
            if (llr := each.llr_of(fused.candidates[0].person)) is None:
                return fused.because(Reason.ONE_KIND, fused.name, part.kind)
            if llr < 0:
                return unnamed.because(Reason.UNCONFIRMED, fused.name, part.kind)
    return fused
