"""compare."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from identity_app.cli.options import AsJson, GalleryFile, checking_the_call, identity_at
from identity_app.cli.terminal import complain, progress_bar, say, say_json, say_table

if TYPE_CHECKING:
    from identity_app.evaluation.cases import Ranking

Utt2Spk = Annotated[
    Path | None,
    typer.Option("--utt2spk", metavar="FILE", help="Whose each vector is. [default: utt2spk beside them]"),
]


def _names(meaning: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="NAME", help=f"{meaning} Repeat it, or join names by commas, or say all.")


def compare(
    context: typer.Context,
    kind: Literal["face", "voice"],
    data: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]",
            help="One subfolder per person, or vectors (.npz, .ark, .scp). [default: the gallery]",
        ),
    ] = None,
    front_end: Annotated[list[str] | None, _names("pixels, descriptor, sface; supervector, ivector.")] = None,
    back_end: Annotated[
        list[str] | None, _names("cosine, pca, lda, fisher, prince-elder, gaussian, heavy-tailed, mixture.")
    ] = None,
    length_norm: Annotated[Literal["on", "off", "both"], typer.Option(help="Length normalisation.")] = "on",
    installed: Annotated[list[str] | None, _names("A recogniser as it is.")] = None,
    adapted: Annotated[list[str] | None, _names("A recogniser, adapted to the training people.")] = None,
    train: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Train the back-ends on these people or vectors.")
    ] = None,
    trials: Annotated[
        Path | None, typer.Option(metavar="FILE", help="LFW's pairs.txt, or a VoxCeleb or Kaldi list.")
    ] = None,
    utt2spk: Utt2Spk = None,
    folds: Annotated[
        int, typer.Option(min=2, max=100, help="Into how many groups the people are split.")
    ] = 3,
    seed: Annotated[int, typer.Option(min=0, help="Of folds, trials and intervals.")] = 0,
    report: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Write a report (.html), the table (.csv, .json) or the plots (.png, .svg)."
        ),
    ] = None,
    scores: Annotated[Path | None, typer.Option(metavar="CSV", help="Write every trial's scores.")] = None,
    probe: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also show whom each model takes this for.")
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Use the demo's synthetic people.")] = False,
    cache: Annotated[bool, typer.Option(help="Keep features and scores for the next run.")] = True,
    as_json: AsJson = False,
    gallery: GalleryFile = None,
) -> None:
    """Compare models on the same trials. With none chosen, a usual set runs."""
    from identity_app.evaluation import Dataset, cases, choose, comparison, exporting, table

    if data and demo:
        raise typer.BadParameter("Give DIR or --demo, not both.")
    if data:
        dataset = Dataset.at(kind, data, utt2spk)
    else:
        dataset = (
            Dataset.of_demo(kind) if demo else Dataset.of_gallery(kind, identity_at(context, gallery).gallery)
        )
    with checking_the_call():
        exporting.check_outputs(report or (), scores, [data, train, trials, utt2spk, probe, *dataset.files])
        normalise = {"on": [True], "off": [False], "both": [True, False]}[length_norm]
        models = choose(
            dataset, _split(front_end), _split(back_end), normalise, _split(installed), _split(adapted)
        )
    with progress_bar() as progress:
        found = comparison.compare(
            dataset,
            models,
            training=Dataset.at(kind, train) if train else None,
            trials=trials,
            folds=folds,
            seed=seed,
            use_cache=cache,
            progress=progress,
        )
    name_skipped(found.skipped)
    for name, reason in found.failures:
        complain(f"{name} failed. {reason}")
    if as_json:
        for record in table.records(found):
            say_json(record)
    else:
        say(found.title, "")
        say_table(*table.as_text(found))
        say("", found.verdict, "", *(f"- {line}" for line in found.statement))
    for path in report or ():
        exporting.export(found, path)
        complain(f"Wrote {path}.")
    if scores:
        exporting.export_scores(found, scores)
    if probe:
        with progress_bar() as progress:
            rankings = cases.rank_probe(found, probe, progress=progress)
        _say_rankings(rankings, as_json)
    if found.failures:
        raise typer.Exit(1)


def name_skipped(skipped: list[tuple[str, str]]) -> None:
    for name, reason in skipped:
        complain(f"{name}: skipped. {reason}")


def _split(options: list[str] | None) -> list[str]:
    return [name.strip() for option in options or () for name in option.split(",")]


def _say_rankings(rankings: "list[Ranking]", as_json: bool) -> None:
    if as_json:
        for each in rankings:
            say_json(
                {"model": each.result.name, "ranking": [{"name": n, "score": s} for n, s in each.people]}
            )
        return
    say("")
    say_table(
        ["Model", "Best matches for the probe"],
        [
            [each.result.name, each.problem or ", ".join(f"{n} ({s:.2f})" for n, s in each.people)]
            for each in rankings
        ],
    )
