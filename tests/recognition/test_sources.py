"""Pages, arrays and images, and several faces in one file."""

import cv2
import numpy as np
import pytest
from PIL import Image

from identity_app.errors import UserError
from identity_app.recognition import Reason
from identity_app.scanning import faces
from tests.files import AMBER, SLATE, TEAL, face_of, photos, save_photo, voice_of


@pytest.mark.parametrize("suffix", ["gif", "tiff", "webp"])
def test_each_person_on_any_page_is_found_once(identity, tmp_path, suffix):
    pages = [0 * face_of(AMBER), face_of(AMBER), face_of(AMBER)[:, ::-1], face_of(SLATE)]
    first, *rest = map(Image.fromarray, pages)
    first.save(tmp_path / f"pages.{suffix}", save_all=True, append_images=rest)
    answers = [each.as_json() for each in identity.identify(tmp_path / f"pages.{suffix}")]
    assert [(each["name"], each["page"]) for each in answers] == [(AMBER, 2), (SLATE, 4)]


def test_one_name_is_never_given_to_two_faces_of_a_photo(identity, tmp_path):
    twice = np.hstack([face_of(AMBER), face_of(AMBER)[:, ::-1]])
    answers = identity.identify(save_photo(tmp_path / "twice.png", twice))
    assert {(each.name, each.reason, each.could_be) for each in answers} == {
        (AMBER, None, None),
        (None, Reason.TAKEN, None),
    }


@pytest.mark.parametrize(
    "form",
    [
        np.asarray,
        Image.fromarray,
        lambda rgb: rgb / 255,
        lambda rgb: rgb.astype(np.uint16) * 257,
        lambda rgb: rgb.mean(2).astype(np.uint8),
        lambda rgb: Image.fromarray(rgb).convert("RGBA"),
    ],
)
def test_images_in_memory_do_as_files_do(identity, form):
    assert identity.identify(form(face_of(AMBER)))[0].name == AMBER
    assert identity.verify(form(face_of(AMBER)), photos(AMBER)[0]).same
    assert [len(identity.enroll(TEAL, form(face_of(TEAL)))[0].added) for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("form", [np.asarray, lambda sound: (sound * 2**15).astype(np.int16)])
def test_sound_in_memory_does_as_a_file_does(identity, form):
    assert identity.identify(form(voice_of(SLATE)))[0].name == SLATE
    assert list(identity.enroll(TEAL, form(voice_of(TEAL)))[0].added.values()) == ["voice"]


@pytest.mark.parametrize("wrong", [None, 3, b"bytes", np.zeros((2, 9, 9, 3)), np.zeros((0, 0))])
def test_anything_else_is_refused_with_the_remedy(identity, wrong):
    with pytest.raises(UserError, match="Give a path, a PIL image"):
        identity.identify(wrong)


@pytest.mark.parametrize(
    "hog", [lambda: np.zeros(2**60, np.uint8), lambda: cv2.resize(np.zeros((1, 1)), (2**25, 2**25))]
)
def test_no_memory_for_one_photo_does_not_end_the_batch(identity, monkeypatch, hog):
    def greedy(pages, recogniser, real=faces.faces_in_photo):
        pages = list(pages)
        return hog() if not pages[0].any() else real(pages, recogniser)

    monkeypatch.setattr(faces, "faces_in_photo", greedy)
    first, second = identity.identify(0 * face_of(AMBER), face_of(AMBER))
    assert (first.status, second.name) == ("error", AMBER)
    assert "not enough memory" in first.message
