"""library."""

import typer

app = typer.Typer(help="Remember who is in folders of photos, recordings and videos.", rich_markup_mode=None)
