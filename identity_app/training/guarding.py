"""Giving face recognisers their guard. As a program, it trains the inspector anew on a folder of people,
and writes the built-in face recognisers with it to another folder:

    python -m identity_app.training.guarding PEOPLE OUTPUT
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from identity_app.face.descriptor import DescriptorFrontEnd
from identity_app.face.guard import FaceGuard
from identity_app.face.inspector import Inspector
from identity_app.face.inspector_training import Examples, fit_inspector, simulate
from identity_app.models import installed
from identity_app.models.calibration import COHORT_CONDITIONS
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import type_of, types_of
from identity_app.plda.statistics import turns
from identity_app.training.dataset import Dataset

MOST_PHOTOS = 6  # of one person


def guarded(recogniser: Recogniser, inspector: Inspector | None = None) -> Recogniser:
    """With the guard of its front-end, if that has one. The inspector is the shipped one by default."""
    if constants := type_of(recogniser.front_end).guard:
        return replace(recogniser, guard=FaceGuard(inspector or shipped_inspector(), **constants))
    return recogniser


def shipped_inspector() -> Inspector:
    guard = installed.load("descriptor").guard
    assert isinstance(guard, FaceGuard)
    return guard.inspector


def examples_from(data: Dataset) -> Examples:
    some = data.only(np.flatnonzero(turns(data.person) < MOST_PHOTOS))
    faces, _ = some.loaded(installed.finder_for(_descriptor()))
    return simulate(_descriptor(), faces, faces.person)


def inspector_from(examples: Examples) -> Inspector:
    """Harm is measured in the LLRs of the shipped descriptor recogniser, for faces of the usual quality."""
    model = installed.load("descriptor")
    assert model.calibration.curve
    usual = model.calibration.curve.centre[COHORT_CONDITIONS:-1]

    def score(vectors: np.ndarray) -> np.ndarray:
        templates = model.templates(model.embeddings(vectors, np.tile(usual, (len(vectors), 1))))
        return model.llr(templates, templates)

    return fit_inspector(_descriptor(), examples, score)


def write_built_in(inspector: Inspector, folder: Path) -> None:
    for name in types_of("face"):
        guarded(installed.load(name), inspector).save(folder / f"{name}.npz")


def _descriptor() -> DescriptorFrontEnd:
    return installed.shipped("descriptor")


if __name__ == "__main__":
    people, output = map(Path, sys.argv[1:])
    write_built_in(inspector_from(examples_from(Dataset.at("face", people))), output)
