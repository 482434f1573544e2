"""Who is there when, as files that other programs read."""

import html
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from identity_app.errors import UserError
from identity_app.media.files import AnyPath
from identity_app.media.rttm import Segment, write_rttm
from identity_app.media.tables import write_table
from identity_app.outputs import Output, headed, marked
from identity_app.recognition.answers import BY, Answer
from identity_app.recognition.lanes import Lane, lanes_of
from identity_app.words import printable

COLUMNS = "file", "name", "status", "kind", "start", "end", "probability"
PLACE = "x", "y", "width", "height", "page"

_CUE = re.compile(rb"(WEBVTT|\d+|[\d:,.]+ --> [\d:,.]+|.* \((face|voice|face and voice)\)|)\s*")
_NO_TAGS = str.maketrans("<>{}", "‹›()")  # SRT has no way to escape them.


def export_lanes(path: AnyPath, found: Iterable[Lane | Answer]) -> None:
    """Write who is there when.

    Parameters
    ----------
    path : path
        Its ending gives the format: .csv for any files, .rttm for recordings and videos,
        and .srt or .vtt for one of these.
    found : iterable of Answer or Lane
    """
    found = list(found)
    lanes = [each for each in found if isinstance(each, Lane)]
    lanes += lanes_of(each for each in found if isinstance(each, Answer))
    output, write = _format(path)
    if write is not _csv and any(lane.box and not lane.spans for lane in lanes) and not _turns(lanes):
        raise UserError(f"A photo has no times to write to {path}. Export it as .csv.")
    _check_count(path, {lane.file for lane in lanes if lane.spans})
    with output.writing(path, {lane.file for lane in lanes}) as partial:
        write(partial, lanes)


def check_export(path: AnyPath, files: Sequence[AnyPath]) -> None:
    """Refuse, before the files are read, what `export_lanes` would refuse after."""
    _format(path)[0].check(path, files)
    _check_count(path, {os.fspath(file) for file in files})


def _format(path: AnyPath) -> tuple[Output, Callable[[Path, Sequence[Lane]], None]]:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise UserError(f"Cannot tell which format {path} is to have. End its name in {', '.join(FORMATS)}.")
    return FORMATS[suffix]


def _check_count(path: AnyPath, files: set[str]) -> None:
    if len(files) > 1 and _format(path)[1] in (_srt, _vtt):
        raise UserError(f"{path} can hold the subtitles of one file only. Give one, or export .rttm or .csv.")


def _turns(lanes: Sequence[Lane]) -> list[tuple[float, float, Lane]]:
    """File by file, in the order of time."""
    place = {file: number for number, file in enumerate(dict.fromkeys(lane.file for lane in lanes))}
    turns = [(start, end, lane) for lane in lanes for start, end in lane.spans]
    return sorted(turns, key=lambda turn: (place[turn[2].file], turn[:2]))


def _csv(path: Path, lanes: Sequence[Lane]) -> None:
    def rows() -> Iterator[list[object]]:
        for lane in lanes:
            probability = "" if lane.probability is None else round(lane.probability, 4)
            place = [*lane.box, lane.page + 1] if lane.box else [""] * len(PLACE)
            who = lane.file, lane.label, lane.status, lane.kind or ""
            turns: list[list[object]] = [[round(start, 3), round(end, 3)] for start, end in lane.spans]
            for times in turns or [["", ""]]:
                yield [*who, *times, probability, *place, lane.message or ""]

    write_table(path, (*COLUMNS, *PLACE, "message"), rows())


def _rttm(path: Path, lanes: Sequence[Lane]) -> None:
    segments = (
        Segment(lane.file, start, end, lane.label, 1.0 if lane.probability is None else lane.probability)
        for start, end, lane in _turns(lanes)
    )
    write_rttm(path, segments)


def _srt(path: Path, lanes: Sequence[Lane]) -> None:
    _write_text(path, _cues(lanes, ",", lambda text: text.translate(_NO_TAGS)))


def _vtt(path: Path, lanes: Sequence[Lane]) -> None:
    _write_text(path, "WEBVTT\n\n" + _cues(lanes, ".", lambda text: html.escape(text, quote=False)))


def _cues(lanes: Sequence[Lane], point: str, escaped: Callable[[str], str]) -> str:
    def stamp(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{thousandths:03}"

    return "".join(
        f"{number}\n{stamp(start)} --> {stamp(end)}\n"
        f"{escaped(printable(lane.label))} ({BY[str(lane.kind)]})\n\n"
        for number, (start, end, lane) in enumerate(_turns(lanes), 1)
    )


def _write_text(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", "replace", newline="\n")


def _holds_only_names(path: Path) -> bool:
    """A film's real subtitles have just the name that ours would get, and ours may have been typed in."""
    with suppress(OSError), path.open("rb") as lines:
        return all(map(_CUE.fullmatch, lines))
    return False


_SUBTITLES = Output("subtitles that Identity wrote", _holds_only_names)
FORMATS = {
    ".csv": (Output("a table of who was found", headed(*COLUMNS[:4])), _csv),
    # People's own annotations give no confidence.
    ".rttm": (Output("an RTTM file that Identity wrote", marked(rb"SPEAKER( \S+){7} [01]\.\d{4} ")), _rttm),
    ".srt": (_SUBTITLES, _srt),
    ".vtt": (_SUBTITLES, _vtt),
}
