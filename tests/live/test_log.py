import csv
import sys
from datetime import datetime

import pytest

from identity_app.errors import UserError
from identity_app.recognition.live.log import LogFile, export
from identity_app.recognition.live.stays import Origin, Stay
from identity_app.recognition.live.summary import periods, summarise

NOON = datetime(2030, 1, 2, 12).astimezone()
WEBCAM, FILM = Origin("Webcam"), Origin("door.mp4", is_file=True)


def stay(name, first, last, kind="face", origin=WEBCAM, over=True):
    zero = 0 if origin.is_file else NOON.timestamp()
    return Stay(name, kind, origin, zero + first, zero + last, 0.95, over)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [list(row.values()) for row in csv.DictReader(file)]


def test_the_columns_are_those_of_the_first_release_and_a_files_times_are_its_own(tmp_path):
    stays = [stay("Ada", 0, 12, "both"), stay(None, 3.14, 75, "voice", FILM)]
    export(stays, tmp_path / "log.csv")
    LogFile(tmp_path / "kept.csv").keep(stays)
    assert (tmp_path / "kept.csv").read_bytes() == (tmp_path / "log.csv").read_bytes()
    header = (tmp_path / "log.csv").read_text("utf-8-sig").splitlines()[0]
    assert header.replace('"', "") == "name,by,first,last,probability,source,seconds_into_file"
    assert rows(tmp_path / "log.csv") == [
        [
            "Ada",
            "face and voice",
            NOON.isoformat(),
            NOON.replace(second=12).isoformat(),
            "0.9500",
            "Webcam",
            "",
        ],
        ["", "voice", "1970-01-01T00:00:03+00:00", "1970-01-01T00:01:15+00:00", "", "door.mp4", "3.1"],
    ]


def test_a_stay_is_on_disk_while_it_lasts_beside_another_programs_rows(tmp_path):
    path, ada = tmp_path / "new" / "log.csv", stay("Ada", 0, 1, over=False)
    log = LogFile(path)
    log.keep([ada])
    LogFile(path).keep([stay("Ben", 2, 3)])
    ada.last += 30
    log.keep([ada])
    assert [(row[0], row[3][17:19]) for row in rows(path)] == [("Ada", "31"), ("Ben", "03")]
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600


def test_a_log_that_is_moved_edited_or_blocked_loses_nothing(tmp_path):
    path, ada = tmp_path / "log.csv", stay("Ada", 0, 1, over=False)
    log = LogFile(path)
    log.keep([ada])
    edited = path.read_bytes().replace(b"Ada", b"Ada Lovelace").rstrip()
    path.write_bytes(edited)
    ada.last += 1
    log.keep([ada])
    assert path.read_bytes().startswith(edited)
    assert [row[0] for row in rows(path)] == ["Ada Lovelace", "Ada"]
    path.rename(tmp_path / "yesterday.csv")
    path.mkdir()
    log.keep([stay("Ben", 2, 3)])
    assert "Cannot write the log" in log.problem
    path.rmdir()
    log.keep([])
    assert ([row[0] for row in rows(path)], log.problem) == (["Ben"], "")


@pytest.mark.parametrize(
    ("name", "cell"),
    [("=1+1", "'=1+1"), ("@SUM(A1)", "'@SUM(A1)"), ("-2", "'-2"), ("+2", "'+2"), ('李, "Zoë"', '李, "Zoë"')],
)
def test_names_and_file_names_stay_plain_text_and_are_read_back(tmp_path, name, cell):
    log, one = LogFile(tmp_path / "log.csv"), stay(name, 3.5, 4, origin=Origin(name, is_file=True))
    assert log.merged([one]) == log.merged([one]) == [one]
    assert [(row[0], row[5]) for row in rows(log.path)] == [(cell, cell)]
    assert [(each.name, each.origin) for each in log.merged([])] == [(name, one.origin)]


def test_two_strangers_who_come_together_stay_two(tmp_path):
    log = LogFile(tmp_path / "log.csv")
    log.merged([stay(None, 0, 5), stay(None, 0, 9)])
    assert len(log.merged([])) == 2


def test_what_is_no_log_or_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "file").write_text("notes")
    with pytest.raises(UserError, match="not a log"):
        LogFile(tmp_path / "file")
    for write in (LogFile, lambda path: export([], path)):
        with pytest.raises(UserError, match="Cannot write"):
            write(tmp_path / "file" / "log.csv")
    assert (tmp_path / "file").read_text() == "notes"


def test_the_summary_counts_each_moment_once_and_keeps_clocks_apart():
    today = [stay(None, 0, 4), stay("Ada", 5, 20), stay("Ada", 10, 15, "voice"), stay("Ada", 60, 70)]
    film, first, before = periods(
        [stay("Ben", -86_400, -86_000), *today, stay("Ben", 0, 1, origin=FILM)]
    ).values()
    assert [len(each) for each in (film, first, before)] == [1, 4, 1]
    summary = summarise(first, ["Ada", "Ben"])
    assert [(each.name, each.status, each.last - each.first, each.seconds) for each in summary] == [
        ("Ada", "present", 65, 25),
        (None, "unknown", 4, 4),
        ("Ben", "absent", 0, 0),
    ]
