import csv

import pytest

from identity_app.errors import UserError
from identity_app.media.rttm import read_rttm
from identity_app.recognition import Lane, export_lanes, lanes_of
from tests.files import AMBER, CORAL, STRANGER_PHOTO, STRANGER_SPEECH, face_of, photos, save_media, voice_of

ODD = '=<b>"Zoë" & {Co}'
LANES = [
    Lane("a talk.wav", ODD, "voice", ((0, 1.5), (3661.25, 3662)), 0.99),
    Lane("a talk.wav", "Speaker 1", "voice", ((1, 2),), status="unknown"),
]


def table(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_names_stay_text_in_every_format(tmp_path):
    for end in ("rttm", "srt", "vtt", "csv") * 2:  # Each replaces its own.
        export_lanes(tmp_path / f"out.{end}", LANES)
    assert [each[:3] for each in read_rttm(tmp_path / "out.rttm")] == [
        ("a_talk", *span) for span in ((0, 1.5), (1, 2), (3661.25, 3662))
    ]
    srt, vtt = ((tmp_path / f"out.{end}").read_text("utf-8") for end in ("srt", "vtt"))
    assert srt.endswith('3\n01:01:01,250 --> 01:01:02,000\n=‹b›"Zoë" & (Co) (voice)\n\n')
    assert vtt.startswith('WEBVTT\n\n1\n00:00:00.000 --> 00:00:01.500\n=&lt;b&gt;"Zoë" &amp; {Co} (voice)\n')
    assert [row["name"] for row in table(tmp_path / "out.csv")] == [f"'{ODD}", f"'{ODD}", "Speaker 1"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("film.srt", "1\n00:00:01,000 --> 00:00:02,000\nHello.\n"),
        ("film.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nAnn (voice)\nHello.\n"),
        ("film.rttm", "SPEAKER film 1 0.0 1.0 <NA> <NA> ann <NA> <NA>\n"),
        ("film.csv", "file,name\n"),
    ],
)
def test_someones_own_work_is_not_replaced(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match="left as it is"):
        export_lanes(tmp_path / name, LANES)
    assert (tmp_path / name).read_text() == text


def test_a_batch_goes_in_a_table_with_its_photos_and_problems(identity, tmp_path):
    answers = identity.identify(photos(AMBER)[-1], STRANGER_PHOTO, STRANGER_SPEECH, tmp_path / "lost.jpg")
    export_lanes(tmp_path / "all.csv", answers)
    rows = table(tmp_path / "all.csv")
    assert list({row["name"]: row["status"] for row in rows}.items()) == [
        *((AMBER, "known"), ("Face 1", "unknown"), ("Speaker 1", "unknown"), ("", "error"))
    ]
    assert int(rows[0]["width"]) == answers[0].appearance.box[2] and "No such file" in rows[-1]["message"]
    with pytest.raises(UserError, match="photo has no times"):
        export_lanes(tmp_path / "all.rttm", answers[:2])
    with pytest.raises(UserError, match="one file only"):
        export_lanes(tmp_path / "all.srt", [*LANES, *answers])


def test_a_person_seen_and_heard_has_one_lane(identity, tmp_path):
    film = save_media(
        tmp_path / "film.mp4", "mp4", sound=voice_of(CORAL), codec="aac", frames=[face_of(CORAL)] * 5
    )
    face, voice = identity.identify(film)
    [lane] = lanes_of([face, voice])
    assert (lane.label, lane.kind) == (CORAL, "both")
    assert (lane.spans[0][0], lane.spans[-1][1]) == (
        face.appearance.spans[0][0],
        voice.appearance.spans[-1][1],
    )
