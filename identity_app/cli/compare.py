"""compare."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from identity_app.cli.options import AsJson, GalleryFile, checking_the_call, identity_at
from identity_app.cli.terminal import complain, progress_bar, say, say_json, say_table

if TYPE_CHECKING:
    from identity_app.evaluation.cases import Ranking
    from identity_app.evaluation.exporting import Compared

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
            help="One subfolder per person, vectors (.npz, .ark, .scp), or recordings with RTTM files. "
            "[default: the gallery]",
        ),
    ] = None,
    front_end: Annotated[
        list[str] | None, _names("pixels, descriptor, sface; supervector, ivector, campplus, FILE.onnx.")
    ] = None,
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
    prior: Annotated[
        float, typer.Option(min=1e-6, max=1 - 1e-6, help="The share of true trials, for minDCF.")
    ] = 0.01,
    condition: Annotated[
        list[str] | None, _names("Also try the probes so: blurred, hidden, noise; telephone, noise.")
    ] = None,
    strictness: Annotated[
        float | None,
        typer.Option(help="Strangers in 100 who may be named. [default: as in the settings]"),
    ] = None,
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
    """Compare models on the same trials. With none chosen, the field's ladder runs."""
    from identity_app.evaluation import Dataset, cases, choose, comparison, diarisation, exporting, table
    from identity_app.evaluation.conditions import conditions_named
    from identity_app.recognition.settings import Settings

    if data and demo:
        raise typer.BadParameter("Give DIR or --demo, not both.")
    if kind == "voice" and data and diarisation.holds_conversations(data):
        if front_end or back_end or adapted or train or trials or condition or scores or probe:
            raise typer.BadParameter("Recordings with RTTM files take only --installed, --seed and --report.")
        with checking_the_call():
            exporting.check_outputs(report or (), None, [data])
        with progress_bar() as progress:
            heard = diarisation.compare_diarisation(data, _split(installed), seed=seed, progress=progress)
        return _show(heard, [heard.as_text()], report, as_json)
    if data:
        dataset = Dataset.at(kind, data, utt2spk)
    else:
        dataset = (
            Dataset.of_demo(kind) if demo else Dataset.of_gallery(kind, identity_at(context, gallery).gallery)
        )
    with checking_the_call():
        exporting.check_outputs(report or (), scores, [data, train, trials, utt2spk, probe, *dataset.files])
        normalise = {"on": [True], "off": [False], "both": [True, False]}[length_norm]
        conditions = conditions_named(kind, _split(condition))
        settings = Settings.load() if strictness is None else Settings(strangers_per_hundred=strictness)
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
            prior=prior,
            conditions=conditions,
            strictness=settings.strangers_per_hundred,
            use_cache=cache,
            progress=progress,
        )
    for name, reason in found.failures:
        complain(f"{name} failed. {reason}")
    _show(found, [table.as_text(found), *table.side_by_side(found).values()], report, as_json)
    if scores:
        exporting.export_scores(found, scores)
    if probe:
        with progress_bar() as progress:
            rankings = cases.rank_probe(found, probe, progress=progress)
        _say_rankings(rankings, as_json)
    if found.failures:
        raise typer.Exit(1)


def _show(
    found: "Compared",
    tables: list[tuple[list[str], list[list[str]]]],
    reports: list[Path] | None,
    as_json: bool,
) -> None:
    from identity_app.evaluation import exporting

    name_skipped(found.skipped)
    if as_json:
        for record in exporting.records(found):
            say_json(record)
    else:
        say(found.title)
        for each in tables:
            say("")
            say_table(*each)
        say("", found.verdict, "", *(f"{each.name}: {each.about}" for each in found.results))
        say("", *(f"- {line}" for line in found.statement))
    for path in reports or ():
        exporting.export(found, path)
        complain(f"Wrote {path}.")


def name_skipped(skipped: list[tuple[str, str]]) -> None:
    for name, reason in skipped:
        complain(f"{name}: skipped. {reason}")


def _split(options: list[str] | None) -> list[str]:
    """A file's name may hold a comma."""
    parts = ([each] if os.path.isfile(each) else each.split(",") for each in options or ())
    return [name.strip() for names in parts for name in names]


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
