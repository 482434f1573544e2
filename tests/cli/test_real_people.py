"""The shipped recognisers on real faces and voices, through the command line."""

import shutil

import pytest

from identity_app.media.files import labelled_files
from identity_app.recognition import Identity
from tests.cli.running import lines, run
from tests.needs import real_data


def identified(tmp_path, enrolled, probes):
    """Each probe's person, with the answer for it."""
    for file in enrolled:
        (tmp_path / "people" / file.person).mkdir(parents=True, exist_ok=True)
        shutil.copy(file.path, tmp_path / "people" / file.person)
    # A few files are held back, or seem to hold two voices.
    enrolments = Identity().enroll_folder(tmp_path / "people")
    assert sum(bool(each.problem) for each in enrolments) <= 0.07 * len(enrolled)
    person = {str(file.path): file.person for file in probes}
    return [(person[answer["file"]], answer) for answer in lines("identify", *person)]


def rank_1(results):
    return sum(answer["candidates"][0]["name"] == person for person, answer in results) / len(results)


@pytest.mark.parametrize(("recogniser", "least"), [("pixels", 0.89), ("descriptor", 0.995)])
def test_orl(tmp_path, recogniser, least):
    files = labelled_files(real_data("faces/orl"))
    run("models", "use", recogniser)
    enrolled = [file for file in files if int(file.path.stem) <= 5]
    assert rank_1(identified(tmp_path, enrolled, [file for file in files if file not in enrolled])) >= least


def test_strangers_before_one_camera_stay_unknown(tmp_path):
    files = labelled_files(real_data("faces/london"))
    results = identified(tmp_path, files[:40:2], files[1::2])
    assert sum(answer["name"] == person for person, answer in results[:20]) >= 18
    assert sum(answer["status"] == "known" for _, answer in results[20:]) <= 0.02 * len(results[20:])


def test_voices_across_chapters(tmp_path):
    files = labelled_files(real_data("voices/test"))
    first = {file.person: file.session for file in reversed(files)}
    enrolled = [
        file
        for person, session in first.items()
        for file in [each for each in files if (each.person, each.session) == (person, session)][:3]
    ]
    results = identified(tmp_path, enrolled, [file for file in files if file.session != first[file.person]])
    assert rank_1(results) >= 0.9
    assert sum(answer["name"] == person for person, answer in results) >= 0.55 * len(results)
    assert all(answer["name"] in (person, None) for person, answer in results)
