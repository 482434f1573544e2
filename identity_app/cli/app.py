"""The commands, gathered."""

from typing import Annotated

import typer

from identity_app.cli import compare, demo, embed, gallery, library, live, models, recognise, train
from identity_app.cli.options import GalleryFile

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    gallery: GalleryFile = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Recognise people by face and by voice, offline. With no command, open the window."""
    context.obj = gallery
    if version:
        from importlib.metadata import version as version_of

        print(version_of("identity-app"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        from identity_app.gui import launch

        launch.run(gallery)


for command in (recognise.enroll, recognise.identify, recognise.verify, recognise.cluster, train.train):
    app.command()(command)
app.command()(demo.demo)
app.command()(compare.compare)
app.add_typer(live.app)
app.add_typer(embed.app)
app.add_typer(library.app, name="library")
app.add_typer(gallery.app, name="gallery")
app.add_typer(models.app, name="models")
