"""Files of every released format, of the demo's synthetic people. Add to them; never change them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from identity_app.gallery import Gallery
from identity_app.models import model_file
from identity_app.models.recogniser import Recogniser
from identity_app.recognition import Identity
from identity_app.recognition.stored import stored
from tests.files import AMBER, SLATE, photos

HERE = Path(__file__).parent
SCORES = json.loads((HERE / "scores.json").read_bytes())


def scores(recogniser, gallery):
    """The gallery's first sample against each of the others."""
    templates = recogniser.templates(stored(gallery, recogniser).embeddings)
    return recogniser.llr(templates[:1], templates[1:])[0].tolist()


@pytest.mark.parametrize("path", sorted(HERE.glob("gallery-*.db")), ids=lambda path: path.name)
def test_a_released_gallery_opens_whole(path, tmp_path):
    identity = Identity(shutil.copy(path, tmp_path))
    assert [person[1:] for person in identity.gallery.people()] == [(AMBER, 2, 1), (SLATE, 2, 1)]
    assert identity.identify(photos(SLATE)[0])[0].name == SLATE
    assert len(Gallery().import_from(identity.gallery.path)) == 6


@pytest.mark.parametrize("name", SCORES)
def test_a_released_model_scores_as_it_did(name, tmp_path):
    gallery = Gallery(shutil.copy(HERE / "gallery-1.db", tmp_path))
    assert scores(Recogniser.load(HERE / name), gallery) == pytest.approx(SCORES[name], abs=0.1)


def test_the_margin_of_a_format_1_model_still_lowers_its_evidence(tmp_path):
    with np.load(HERE / "model-1-pixels.npz") as file:
        header, arrays = json.loads(file["header"].tobytes()), dict(file)
    header["model"]["fields"]["margin"] = 1.5
    header["fingerprint"] = model_file._hash(
        header["model"], [arrays[f"arr_{n}"] for n in range(len(arrays) - 1)]
    )
    np.savez(
        tmp_path / "adapted.npz", **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    )
    gallery, plain = (
        Gallery(shutil.copy(HERE / "gallery-1.db", tmp_path)),
        Recogniser.load(HERE / "model-1-pixels.npz"),
    )
    adapted = Recogniser.load(tmp_path / "adapted.npz")
    assert scores(adapted, gallery) == pytest.approx(np.subtract(scores(plain, gallery), 1.5), abs=1e-3)
    assert adapted.threshold(1) == plain.threshold(1)


def test_a_released_fallback_scores_as_it_did(tmp_path):
    gallery, model = (
        Gallery(shutil.copy(HERE / "gallery-1.db", tmp_path)),
        Recogniser.load(HERE / "model-2-ivector.npz"),
    )
    assert scores(model.fallen_back, gallery) == pytest.approx([-3.28], abs=0.1)
