"""train."""

import os
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from identity_app.cli.compare import Utt2Spk, name_skipped
from identity_app.cli.options import GalleryFile, checking_the_call, identity_at
from identity_app.cli.terminal import progress_bar, say, say_table


def train(
    context: typer.Context,
    kind: Literal["face", "voice", "aligner"],
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]",
            help="One subfolder per person, or vectors (.npz, .ark, .scp). [default: the gallery]",
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="Install it under this name. [default: my-face or my-voice]")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it here instead of installing it.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace your own model of that name, or in that file.")
    ] = False,
    front_end: Annotated[
        str | None,
        typer.Option(help="descriptor, pixels or sface; ivector, supervector, campplus or FILE.onnx."),
    ] = None,
    back_end: Annotated[
        str | None, typer.Option(help="Any that `compare` offers. [default: what suits the front-end]")
    ] = None,
    noise: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Noises or music to mix into the speech.")
    ] = None,
    room: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Impulse responses to play the speech through.")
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
    gallery: GalleryFile = None,
) -> None:
    """Train a recogniser on a folder of people or the gallery, or a back-end on vectors made elsewhere."""
    import numpy as np

    from identity_app.evaluation import Dataset, table
    from identity_app.evaluation.training import Job
    from identity_app.media.tables import read_text
    from identity_app.models import installed, model_file
    from identity_app.models.recogniser import Recogniser

    if ((folder and os.path.isfile(folder)) or kind == "aligner") and not output:
        raise typer.BadParameter("An aligner, or a back-end for vectors, needs --output FILE.")
    if kind == "aligner" and not folder:
        raise typer.BadParameter("An aligner needs a folder of photos.")
    name = name or f"my-{kind}"
    with checking_the_call():
        if output:
            model_file.MODEL.check(output, [folder], replace=overwrite)
        elif kind != "aligner":
            installed.place_for(name, kind, replace=overwrite)
    of: Literal["face", "voice"] = "face" if kind == "aligner" else kind
    data = (
        Dataset.at(of, folder, utt2spk)
        if folder
        else Dataset.of_gallery(of, identity_at(context, gallery).gallery)
    )
    lines = read_text(without).splitlines() if without else []
    left_out = {word for line in lines for word in (line.strip(), *line.split())}
    data = data.only(np.flatnonzero([item.person not in left_out for item in data.items]))
    if kind == "aligner" and output:
        from identity_app.training.aligner import train_aligner_on

        with progress_bar() as progress:
            model_file.save(train_aligner_on(data, progress), output)
        return say(f"Wrote {output}.")
    data = data.in_collections(people) if people else data
    with checking_the_call():
        job = Job(data, front_end, back_end, noise or (), taught, adapt, check, room or ())
    with progress_bar() as progress:
        outcome = job.run(progress)
    if isinstance(outcome.model, Recogniser) and not output:
        installed.install(name, outcome.model, replace=overwrite)
    elif output:
        outcome.model.save(output)
    name_skipped(outcome.skipped)
    say(f"{outcome.model.description}.")
    if outcome.check:
        say_table(*table.as_text(outcome.check))
    say(outcome.verdict)
    advised = "To use it" if outcome.gain > 0 or not outcome.check else "To use it all the same"
    say(
        f"Wrote {output}." if output else f"Installed. {advised}: identity-app models use {shlex.quote(name)}"
    )
