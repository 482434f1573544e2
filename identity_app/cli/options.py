"""Options that several commands share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from identity_app.errors import UserError

if TYPE_CHECKING:
    from identity_app.recognition import Identity

GalleryFile = Annotated[Path | None, typer.Option("--gallery", metavar="FILE", help="Use this gallery.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object per line.")]
Files = Annotated[list[str], typer.Argument(metavar="FILE...", help="Photos, recordings, videos or folders.")]


def gallery_path(context: typer.Context, option: Path | None, *, create: bool = False) -> Path | None:
    """`--gallery` may stand before the command or after it. None is the default gallery."""
    chosen = option or context.obj
    if chosen and not create and not os.path.exists(chosen):
        raise UserError(f"There is no gallery at {chosen}. Check the path, or enrol someone to create it.")
    return chosen


def identity_at(context: typer.Context, option: Path | None, *, create: bool = False) -> "Identity":
    from identity_app.recognition import Identity

    return Identity(gallery_path(context, option, create=create))


@contextmanager
def checking_the_call() -> Iterator[None]:
    """What goes wrong here is a wrong call (exit status 2), not a bad file."""
    try:
        yield
    except UserError as error:
        raise typer.BadParameter(str(error)) from error
