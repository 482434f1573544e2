"""models list, download, use and strictness."""

from pathlib import Path
from typing import Annotated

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
    folder: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Take the two ONNX files from here.")
    ] = None,
    gallery: GalleryFile = None,
) -> None:
    """Get the SFace face recogniser (11 MB) from huggingface.co, and use it."""
    from identity_app.models.downloads import download
    from identity_app.models.registry import FRONT_ENDS

    with progress_bar() as progress:
        download(FRONT_ENDS["sface"].files, folder, progress)
    use(context, "sface", gallery)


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
