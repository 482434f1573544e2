from identity_app.media.rttm import read_rttm
from identity_app.recognition.demo import PROBES
from tests.cli.running import run
from tests.files import AMBER

TALK = PROBES / "conversation.opus"


def test_turns_are_listed_and_exported(identity, tmp_path):
    exports = [part for end in ("rttm", "vtt") for part in ("--export", tmp_path / f"talk.{end}")]
    said = run("identify", TALK, "--speakers", 2, "--gallery", identity.gallery_path, *exports).stdout
    first, second, *turns = said.splitlines()
    assert AMBER in first and "s in 2 turns" in first and "unknown (Speaker 1)" in second
    assert [line.split(" s  ")[-1] for line in turns] == [AMBER, "Speaker 1"] * 2
    assert [each.speaker for each in read_rttm(tmp_path / "talk.rttm")] == [
        "Synthetic_Amber",
        "Speaker_1",
    ] * 2
    assert (tmp_path / "talk.vtt").read_text().count("-->") == 4
    assert not run("identify", TALK, "--export", tmp_path / "talk.txt", status=2).stdout


def test_enrolment_asks_which_speaker():
    assert "Add --speaker 2 for the voice" in run("enroll", "Bo", TALK, status=1).stderr
    assert "1 voice" in run("enroll", "Bo", TALK, "--speaker", 2).stdout
