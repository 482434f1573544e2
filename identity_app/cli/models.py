"""models list, download, use and strictness."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from identity_app.cli.options import AsJson, GalleryFile, checking_the_call, identity_at
from identity_app.cli.terminal import complain, progress_bar, say, say_json, say_table
from identity_app.errors import UserError

app = typer.Typer(help="List, download and choose recognisers.", rich_markup_mode=None)


@app.command("list")
def list_models(as_json: AsJson = False) -> None:
    """The installed recognisers."""
    from identity_app.models import installed
    from identity_app.models.registry import type_of
    from identity_app.recognition.settings import Settings

    settings, rows = None, []
    try:
        settings = Settings.load()
    except UserError as error:  # The list is needed to mend them.
        complain(str(error))
    for name in installed.paths():
        try:
            model = installed.load(name)
        except UserError as error:
            complain(str(error))
            continue
        state = (
            "in use"
            if name == getattr(settings, model.kind, None)
            else "ready"
            if type_of(model.front_end).ready
            else "needs download"
        )
        rows.append((name, model.kind, state, model.fingerprint, model.description))
    header = "name", "kind", "state", "fingerprint", "description"
    if not as_json:
        return say_table([column.capitalize() for column in header], rows)
    for row in rows:
        say_json(dict(zip(header, row, strict=True)))


@app.command()
def download(
    context: typer.Context,
    kind: Annotated[
        Literal["face", "voice"] | None, typer.Argument(metavar="[face|voice]", help="Only this one.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Take the files that this folder holds.")
    ] = None,
    gallery: GalleryFile = None,
) -> None:
    """Get SFace for faces (11 MB, huggingface.co) and CAM++ for voices (28 MB, modelscope.cn); use them."""
    from identity_app.recognition.upgrading import upgrade

    failed = False
    with progress_bar() as progress:
        for name, problem in upgrade(identity_at(context, gallery), [kind] if kind else [], folder, progress):
            failed |= bool(problem)
            (complain if problem else say)(problem or f"Now using {name}.")
    raise typer.Exit(failed)


@app.command()
def use(context: typer.Context, name: str, gallery: GalleryFile = None) -> None:
    """Make a recogniser the default. Nobody has to enrol again."""
    identity = identity_at(context, gallery)
    with progress_bar() as progress:
        identity.use(name, progress)
    say(f"Now using {name}.")


@app.command()
def strictness(strangers: Annotated[float | None, typer.Argument(metavar="[STRANGERS]")] = None) -> None:
    """Show or set how many strangers in a hundred may get a name."""
    from identity_app.recognition.settings import Settings

    if strangers is None:
        strangers = Settings.load().strangers_per_hundred
    else:
        with checking_the_call():
            Settings.change(strangers_per_hundred=strangers)
    say(f"Up to {strangers:g} in a hundred strangers may get a name.")
