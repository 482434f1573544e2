"""gallery list, rename, merge, remove, export and import."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from identity_app.cli.options import AsJson, GalleryFile, checking_the_call, gallery_path, identity_at
from identity_app.cli.terminal import complain, progress_bar, say, say_json, say_table
from identity_app.words import counted

if TYPE_CHECKING:
    from identity_app.gallery import Gallery

app = typer.Typer(help="List and change the enrolled people.", rich_markup_mode=None)


@app.callback()
def choose(context: typer.Context, gallery: GalleryFile = None) -> None:
    context.obj = gallery or context.obj


@app.command("list")
def list_people(context: typer.Context, as_json: AsJson = False, gallery: GalleryFile = None) -> None:
    """Everyone, with their numbers of samples."""
    people = _open(context, gallery).people()
    if as_json:
        for person in people:
            say_json({"name": person.name, "faces": person.faces, "voices": person.voices})
    elif people:
        say_table(("Name", "Faces", "Voices"), [person[1:] for person in people])
    else:
        say("Nobody is enrolled yet. Start with: identity-app enroll NAME FILE...")


@app.command()
def rename(context: typer.Context, old: str, new: str, gallery: GalleryFile = None) -> None:
    """Give a person another name."""
    opened = _open(context, gallery)
    opened.rename(opened.person(old).id, new)
    say(f"Renamed {old} to {new}.")


@app.command()
def merge(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    into: str,
    gallery: GalleryFile = None,
) -> None:
    """Give the samples of the first people to the last."""
    identity = identity_at(context, gallery)
    person = identity.gallery.person
    merged = identity.merge([person(name).id for name in names], person(into).id)
    say(f"Merged {', '.join(names)} into {into}.")
    for remark in merged.remarks:
        complain(remark)


@app.command()
def remove(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    appearances: Annotated[
        bool, typer.Option("--appearances", help="Also erase their faces and voices from the library.")
    ] = False,
    gallery: GalleryFile = None,
) -> None:
    """Erase people, all their samples and what the library holds of their names, for good."""
    if appearances:
        from identity_app.library import Library

        with progress_bar() as progress:
            erased = Library(identity_at(context, gallery)).erase(*names, progress=progress)
        say(f"Erased {counted(erased, 'appearance')} from the library.")
    else:
        opened = _open(context, gallery)
        opened.remove([opened.person(name).id for name in names])
    say(f"Removed {', '.join(names)}.")


@app.command()
def export(
    context: typer.Context,
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export.")] = False,
    gallery: GalleryFile = None,
) -> None:
    """Write everyone to one file, which is itself a gallery."""
    from identity_app.gallery.store import EXPORT

    with checking_the_call():
        EXPORT.check(file, replace=overwrite)
    with progress_bar() as progress:
        written = _open(context, gallery).export_to(file, progress)
    say(f"Wrote {counted(written, 'sample')} to {file}.")


@app.command("import")
def import_people(context: typer.Context, file: Path, gallery: GalleryFile = None) -> None:
    """Add the people of another gallery. Those of one name are joined, unless their samples disagree."""
    with progress_bar() as progress:
        imported = identity_at(context, gallery, create=True).import_people(file, progress)
    say(f"Added {counted(len(imported.added), 'sample')}.")
    for remark in imported.remarks:
        complain(remark)


def _open(context: typer.Context, path: Path | None) -> "Gallery":
    from identity_app.gallery import Gallery

    return Gallery(gallery_path(context, path))
