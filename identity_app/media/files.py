"""Finding the user's files. What a file holds is told by its content, never by its extension."""

import glob
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path

from identity_app.errors import UserError

AnyPath = str | os.PathLike[str]

_SYSTEM = re.compile(
    r"""
      \$recycle\.bin | recycle[rd] | system\ volume\ information | found\.\d{3}      # Windows
    | (eh)?thumbs\.db | desktop\.ini
    | __macosx | icon\r | network\ trash\ folder | temporary\ items                # macOS
    | lost\+found | lost\.dir                                                      # Linux, Android
    | [#@]recycle | [#~]snapshot | @recently-snapshot | @gmt-[\d.-]+ | @sharesnap  # network drives
    | @eadir | @__thumb | @sharebin | @tmp | @transcode
    | .*\.lrdata                                                                   # Lightroom's previews
    """,
    re.VERBOSE | re.IGNORECASE,
)
# What programs and cameras write beside a photo or a video: edits, tags, subtitles, indexes and small copies.
_SIDECAR = re.compile(
    r".*\.(xmp|json|aae|xml|pp3|dop|on1|nfo|srt|vtt|rttm|thm|lrv|lrf|modd|moff|cpi|mpl|bdm)", re.IGNORECASE
)


@dataclass(frozen=True)
class LabelledFile:
    person: str
    session: str  # the subfolder of the person's folder; empty if there is none
    path: Path


def open_file(path: AnyPath) -> BufferedReader:
    try:
        # A pipe or a device would block, or never end.
        if Path(path).exists() and not Path(path).is_file():
            raise UserError(
                "This is no file, nor a folder with files that can be read. Check its path and permissions."
            )
        if not Path(path).stat().st_size:
            raise UserError("The file is empty. Copy or save it again.")
        return Path(path).open("rb")
    except OSError as error:
        raise UserError(f"Cannot open the file: {error.strerror}. Check its path and permissions.") from error


def digest(path: AnyPath) -> str:
    with open_file(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def expand(paths: Iterable[AnyPath]) -> list[str]:
    """The paths as given, with each folder replaced by the files below it. One with none stays.

    A shell's `*` also brings sidecars and system folders. They are read only if nothing else was given.
    """
    paths = list(paths)
    expanded: list[AnyPath] = []
    for path in [each for each in paths if not (_is_clutter(Path(each)) and os.path.exists(each))] or paths:
        if os.path.isdir(path):
            expanded += files_below(Path(path)) or [path]
        elif os.name == "nt" and not os.path.exists(path):  # There the shell leaves patterns to us.
            expanded += expand(sorted(glob.glob(os.fspath(path)))) or [path]
        else:
            expanded.append(path)
    return [os.fspath(path) for path in expanded]


def files_below(folder: Path) -> list[Path]:
    return list(walk(folder))


def walk(folder: Path) -> Iterator[Path]:
    """The files in natural order, without what systems leave behind, and following no link to a folder.

    A folder that cannot be listed stands for its files, to be named when they are read.
    """
    waiting = [folder]  # Not by recursion, which ends at 1,000 folders deep.
    while waiting:
        path = waiting.pop()
        if path is not folder and not os.path.isdir(path):
            yield path
        elif path is folder or not path.is_symlink():
            try:
                waiting += reversed(_entries(path))
            except UserError:
                yield path


def labelled_files(folder: AnyPath) -> list[LabelledFile]:
    """The files of a folder that has one subfolder per person."""
    files = [
        LabelledFile(person.name, "".join(path.relative_to(person).parts[:-1][:1]), path)
        for person in _entries(Path(folder))
        if os.path.isdir(person)
        for path in files_below(person)
    ]
    if not files:
        raise UserError(
            f"{folder} has no subfolders with files. Put each person's files in a folder named after them."
        )
    return files


def loose_files(folder: AnyPath) -> list[Path]:
    """The files that lie in `folder` itself."""
    return [entry for entry in _entries(Path(folder)) if not os.path.isdir(entry)]


def _is_clutter(path: Path) -> bool:
    return bool(_SYSTEM.fullmatch(path.name) or (_SIDECAR.fullmatch(path.name) and not os.path.isdir(path)))


def _entries(folder: Path) -> list[Path]:
    try:
        entries = [each for each in folder.iterdir() if each.name[0] != "." and not _is_clutter(each)]
    except OSError as error:
        raise UserError(
            f"Cannot open the folder {folder}: {error.strerror}. Check its path and permissions."
        ) from error
    return sorted(
        entries, key=lambda each: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), each.name), each.name)
    )
