"""train."""

import shlex
import unicodedata
from pathlib import Path
from typing import Annotated, Literal

import typer

from identity_app.cli.compare import Utt2Spk, name_skipped
from identity_app.cli.options import checking_the_call
from identity_app.cli.terminal import progress_bar, say, say_table
from identity_app.errors import UserError


def train(
    kind: Literal["face", "voice", "aligner"],
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="One subfolder per person, or vectors (.npz, .ark, .scp).")
    ],
    name: Annotated[
        str | None, typer.Option(help="Install it under this name. [default: my-face or my-voice]")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it here instead of installing it.")
    ] = None,
    front_end: Annotated[
        str | None, typer.Option(help="descriptor, pixels or sface; ivector or supervector.")
    ] = None,
    back_end: Annotated[
        str | None, typer.Option(help="Any that `compare` offers. [default: what suits the front-end]")
    ] = None,
    noise: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Noises to mix into the speech.")
    ] = None,
    people: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Columns person and source, for mixed collections.")
    ] = None,
    without: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Leave out the people whom this list names.")
    ] = None,
    taught: Annotated[
        bool,
        typer.Option("--taught", help="Let SFace teach the face descriptor: slow, but far more accurate."),
    ] = False,
    adapt: Annotated[
        str | None,
        typer.Option(metavar="RECOGNISER", help="Adapt this one instead: best below a few hundred people."),
    ] = None,
    utt2spk: Utt2Spk = None,
    check: Annotated[
        bool, typer.Option(help="Score it beside the recogniser in use, on held-out people.")
    ] = True,
) -> None:
    """Train a recogniser on a folder of people, or a back-end on vectors made elsewhere."""
    from identity_app.evaluation import Dataset, table, training
    from identity_app.media.files import labelled_files
    from identity_app.media.tables import read_text
    from identity_app.recognition import library, model_file
    from identity_app.recognition.training.back_ends import estimator_named
    from identity_app.recognition.training.front_ends import front_end_named
    from identity_app.recognition.training.train import train_aligner_on

    on_vectors = folder.is_file()
    if (on_vectors or kind == "aligner") and not output:
        raise typer.BadParameter(
            f"{'A back-end for vectors' if on_vectors else 'An aligner'} needs --output FILE."
        )
    if adapt and (front_end or back_end or noise or people or taught):
        raise typer.BadParameter("--adapt keeps the recogniser's own design. Leave out the training options.")
    if on_vectors and (adapt or front_end or noise or people or taught or without or kind == "aligner"):
        raise typer.BadParameter("Vectors made elsewhere take only --back-end, --utt2spk and --output.")
    left_out = set(read_text(without).split()) if without else set()
    files = [] if on_vectors else [file for file in labelled_files(folder) if file.person not in left_out]
    name = name or f"my-{kind}"
    with checking_the_call():
        place = output or library.place_for(name)
        if kind != "aligner":
            front_end_named(kind, front_end)
        if back_end:  # Now, and not after an hour of embedding.
            estimator_named(back_end)
    sources = _sources(people, {file.person for file in files}) if people else None
    if kind == "aligner":
        with progress_bar() as progress:
            model_file.save(train_aligner_on(files, progress), place)
        return say(f"Wrote {output}.")
    with progress_bar() as progress:
        if on_vectors:
            outcome = training.train_on_vectors(
                Dataset.at(kind, folder, utt2spk), back_end, progress=progress
            )
        elif adapt:
            outcome = training.train_adapted(
                Dataset.of_files(kind, folder, files), adapt, check=check, progress=progress
            )
        else:
            outcome = training.train_new(
                kind,
                folder,
                files,
                front_end=front_end,
                back_end=back_end,
                noises=noise or (),
                sources=sources,
                taught=taught,
                check=check,
                progress=progress,
            )
    outcome.model.save(place)
    name_skipped(outcome.skipped)
    say(f"{outcome.model.description}.")
    if outcome.check:
        say_table(*table.as_text(outcome.check))
    say(outcome.verdict)
    say(
        f"Wrote {output}." if output else f"Installed. To use it: identity-app models use {shlex.quote(name)}"
    )


def _sources(table: Path, people: set[str]) -> dict[str, str]:
    """By the names of the people's folders, whose accents may be spelt another way."""
    from identity_app.media.tables import read_table

    listed = {row[0]: row[1] for row in read_table(table, ("person", "source"))}
    sources = {person: listed.get(unicodedata.normalize("NFC", person), "") for person in people}
    if not any(sources.values()):
        raise UserError(
            f"{table} gives no source for anyone here. Name each person as their folder is named."
        )
    return sources
