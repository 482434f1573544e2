"""embed."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from identity_app.cli.compare import name_skipped
from identity_app.cli.options import Files, checking_the_call
from identity_app.cli.terminal import progress_bar, say
from identity_app.words import counted

app = typer.Typer(rich_markup_mode=None)


@app.command()
def embed(
    files: Files,
    output: Annotated[Path, typer.Option(metavar="FILE.npz", help="Write the vectors here.")],
    kind: Annotated[
        Literal["face", "voice"] | None, typer.Option(help="What to embed. [default: as in the first file]")
    ] = None,
) -> None:
    """Write a vector for each file, labelled by its folder, in the form that `compare` reads."""
    from identity_app.recognition import Identity
    from identity_app.recognition.vectors import VECTORS

    with checking_the_call():
        VECTORS.check(output, files)
    with progress_bar() as progress:
        found = Identity().embed(*files, kind=kind, progress=progress)
    found.save(output)
    name_skipped(found.skipped)
    say(f"Wrote {counted(len(found), found.kind)} of {found.vectors.shape[1]} numbers to {output}.")
    if found.skipped:
        raise typer.Exit(1)
