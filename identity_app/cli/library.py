"""library add, scan, list, forget, find and xmp."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from identity_app.cli.options import AsJson, GalleryFile, checking_the_call, identity_at
from identity_app.cli.terminal import complain, progress_bar, say, say_json, say_table
from identity_app.words import counted, shown_name

if TYPE_CHECKING:
    from identity_app.library import Library

app = typer.Typer(help="Remember who is in folders of photos, recordings and videos.", rich_markup_mode=None)

Folders = Annotated[list[Path], typer.Argument(metavar="DIR...")]
Date = Annotated[str | None, typer.Option(metavar="DATE", help="As 2021, 2021-07 or 2021-07-31.")]
EMPTY = "The library is empty. Start with: identity-app library add DIR..."


class FileKind(StrEnum):
    PHOTO = "photo"
    RECORDING = "recording"
    VIDEO = "video"


@app.callback()
def choose_gallery(context: typer.Context, gallery: GalleryFile = None) -> None:
    context.obj = gallery or context.obj


@app.command()
def add(context: typer.Context, folders: Folders, gallery: GalleryFile = None) -> None:
    """Remember folders, and scan them."""
    library = _open(context, gallery, create=True)
    library.add(*folders)
    _scan(library)


@app.command()
def scan(context: typer.Context, gallery: GalleryFile = None) -> None:
    """Read what is new or has changed in the remembered folders."""
    _scan(_open(context, gallery))


@app.command("list")
def list_folders(context: typer.Context, as_json: AsJson = False, gallery: GalleryFile = None) -> None:
    """The remembered folders, and who is in them."""
    library = _open(context, gallery)
    folders = library.folders()
    if as_json:
        for each in folders:
            say_json({"folder": each.path, "files": each.files, "away": each.away})
        return
    if not folders:
        return say(EMPTY)
    say_table(("Folder", "Files", "Out of reach"), folders)
    with progress_bar() as progress:
        census = library.up_to_date(progress)
    people = [
        (shown_name(name), census.counts.get(person, 0), len(census.suggestions.get(person, ())))
        for person, name in census.names.items()
        if person in census.counts or person in census.suggestions
    ]
    if people:
        say("")
        say_table(("Name", "Files", "Could be"), people)


@app.command()
def forget(context: typer.Context, folders: Folders, gallery: GalleryFile = None) -> None:
    """Erase all that the library knows of these folders. Their files stay as they are."""
    _open(context, gallery).forget(*folders)
    say(*(f"Forgot {folder}." for folder in folders))


@app.command()
def find(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    as_json: AsJson = False,
    kind: Annotated[list[FileKind] | None, typer.Option(help="Only files of this kind.")] = None,
    folder: Annotated[Path | None, typer.Option(metavar="DIR", help="Only files below this folder.")] = None,
    since: Date = None,
    until: Date = None,
    export: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write them to a table.")] = None,
    copy: Annotated[Path | None, typer.Option("--copy-to", metavar="DIR", help="Copy them there.")] = None,
    gallery: GalleryFile = None,
) -> None:
    """The files in which all of these people appear, newest first."""
    from identity_app.library import Medium, copy_to, export_csv
    from identity_app.library.exporting import LISTING
    from identity_app.library.records import period

    with checking_the_call():
        first, last = (period(text)[end] if text else None for end, text in enumerate((since, until)))
        if export:
            LISTING.check(export)
    library, media = _open(context, gallery), [Medium[each.name] for each in kind or ()]
    with progress_bar() as progress:
        found = library.find(*names, media=media, folder=folder, since=first, until=last, progress=progress)
        if export:
            export_csv(found, export)
        problems = copy_to(found, copy, progress) if copy else []
    for entry in found:
        if as_json:
            say_json({"file": entry.path, "people": entry.people})
        else:
            say(entry.path)
    if not found:
        complain("No file was found." if library.folders() else EMPTY)
    elif away := sum(entry.away for entry in found):
        complain(f"{away:,} of these could not be reached at the last scan. Plug in their disk.")
    _end(problems)


@app.command()
def xmp(
    context: typer.Context,
    enroll: Annotated[
        bool, typer.Option("--enroll", help="Write nothing, but enrol those whom other programs have named.")
    ] = False,
    gallery: GalleryFile = None,
) -> None:
    """Write the names to sidecar files beside the photos."""
    library = _open(context, gallery)
    with progress_bar() as progress:
        problems = library.scan(progress).problems
        if enroll:
            names, refused = library.enroll_tagged(progress)
            outcome = f"Took over the names of {counted(len(names), 'person', 'people')}."
        else:
            report = library.write_sidecars(progress)
            outcome, refused = f"Wrote {counted(report.written, 'sidecar')}.", report.problems
    say(outcome)
    _end(problems + refused)


def _open(context: typer.Context, gallery: Path | None, *, create: bool = False) -> "Library":
    from identity_app.library import Library

    return Library(identity_at(context, gallery, create=create))


def _scan(library: "Library") -> None:
    with progress_bar() as progress:
        report, folders = library.scan(progress), library.folders()
        tagged, files = library.tagged(progress), library.census(progress).files
    say(f"Read {counted(report.read, 'file')}. The library has {len(files):,}." if folders else EMPTY)
    for each in folders:
        if each.away:
            complain(f"{each.path}: {counted(each.away, 'file')} cannot be reached. All about them is kept.")
    if tagged:
        people = counted(len(tagged), "person", "people")
        complain(
            f"Other programs have named {people} here. Enrol them with: identity-app library xmp --enroll"
        )
    _end(report.problems)


def _end(problems: list[tuple[str, str]]) -> None:
    for file, problem in problems:
        complain(f"{file}: {problem}")
    raise typer.Exit(bool(problems))
