import pytest

from identity_app.errors import UserError
from identity_app.evaluation.der import SpeakerErrors, speaker_errors
from identity_app.media.rttm import Segment, read_rttm, write_rttm


def turns(*each):
    return [Segment("talk", *one) for one in each]


def test_each_kind_of_error_is_counted_and_overlap_twice():
    reference = turns((0, 10, "ann"), (8, 14, "bo"))
    found = turns((0, 11, "x"), (11, 15, "y"))
    assert speaker_errors(reference, found, collar=0) == (2, 1, 1, 16)
    # The collars take 0.25 s or 0.5 s at each of 0, 8, 10 and 14 s.
    assert speaker_errors(reference, found) == (1.5, 0.75, 0.75, 14)


def test_a_split_speaker_is_paired_once_and_long_recordings_weigh_more():
    split = speaker_errors(turns((0, 10, "ann")), turns((0, 6, "x"), (6, 10, "y")), collar=0)
    unheard = speaker_errors(turns((0, 30, "ann")), [], collar=0)
    assert (split.rate, unheard.rate, speaker_errors([], []).rate) == (0.4, 1, 0)
    assert SpeakerErrors.summed([split, unheard]).rate == 34 / 40


def test_rttm_keeps_names_and_files_apart(tmp_path):
    written = [Segment("a/my talk.wav", 1, 2.5, "Zoë B"), Segment("b/my talk.wav", 0, 1, "Zoë_B")]
    write_rttm(tmp_path / "out.rttm", written)
    assert read_rttm(tmp_path / "out.rttm") == [
        Segment("my_talk", 1, 2.5, "Zoë_B"),
        Segment("my_talk_2", 0, 1, "Zoë_B_2"),
    ]


def test_an_empty_rttm_says_that_nobody_speaks(tmp_path):
    write_rttm(tmp_path / "quiet.rttm", [])
    assert read_rttm(tmp_path / "quiet.rttm") == []


@pytest.mark.parametrize("line", ["talk 1 0.5", "talk 1 x 1 <NA> <NA> a", "talk 1 0 nan <NA> <NA> a"])
def test_a_bad_line_of_rttm_is_named(tmp_path, line):
    (tmp_path / "bad.rttm").write_text(f";; a comment\nSPEAKER {line}\n")
    with pytest.raises(UserError, match="Line 2"):
        read_rttm(tmp_path / "bad.rttm")
