"""A comparison as a file. All are owner-only: they name people, and the report shows them."""

import base64
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from identity_app.errors import UserError
from identity_app.evaluation import cache, plots, table
from identity_app.evaluation.cases import worst_errors
from identity_app.evaluation.comparison import Comparison
from identity_app.evaluation.diarisation import Diarisation
from identity_app.media.files import AnyPath
from identity_app.media.tables import write_table
from identity_app.models.samples import pack
from identity_app.outputs import Inputs, Output, headed, marked
from identity_app.paths import RESOURCES
from identity_app.voice.spectrum import SAMPLE_RATE
from identity_app.words import printable

Compared = Comparison | Diarisation

HEARD_SECONDS = 5
_SCORES = Output("a list of scores", headed("enrolled", "probe", "same"))


def export(comparison: Compared, path: AnyPath) -> None:
    """Write a comparison to a file.

    Parameters
    ----------
    comparison : Comparison or Diarisation
    path : path
        Its extension names the form: .html for the report, .csv or .json for the table, .png or .svg for
        the plots.
    """
    output, write = _form_of(path)
    with output.writing(path, _inputs(comparison)) as partial:
        write(comparison, partial)


def check_outputs(reports: Iterable[AnyPath], scores: AnyPath | None, inputs: Inputs) -> None:
    """Refuse before the work what `export` and `export_scores` would refuse after it."""
    wanted = [(_form_of(path)[0], path) for path in reports] + ([(_SCORES, scores)] if scores else [])
    places = [output.check(path, inputs) for output, path in wanted]
    if len(set(places)) < len(places):
        raise UserError("Two outputs are one file. Give each a name of its own.")


def _form_of(path: AnyPath) -> tuple[Output, Callable[[Compared, Path], object]]:
    forms = {
        ".html": (Output("a report", marked(rb'<!doctype html>.*content="default-src')), _report),
        ".csv": (Output("a table of results", headed("model", "standing")), _table),
        ".json": (Output("a table of results", marked(rb'{\s*"data":.*"verdict":')), _json),
        ".png": (Output("a plot", marked(rb"\x89PNG.*Matplotlib")), _plots),
        ".svg": (Output("a plot", marked(rb"<\?xml.*Matplotlib")), _plots),
    }
    if Path(path).suffix.lower() not in forms:
        raise UserError(f"{Path(path).name} names no format. End it in one of: {', '.join(forms)}.")
    return forms[Path(path).suffix.lower()]


def _inputs(comparison: Compared) -> Inputs:
    if isinstance(comparison, Diarisation):
        return comparison.files
    return [
        *comparison.data.files,
        *(comparison.training.files if comparison.training else ()),
        comparison.listed,
    ]


def export_scores(comparison: Compared, path: AnyPath) -> None:
    """A CSV of every trial with each model's score, which is -inf where it found no face or speech."""
    if isinstance(comparison, Diarisation):
        raise UserError("Diarisation has no trials to list. Export the table instead.")
    trials, items = comparison.protocol.trials, comparison.data.items
    enrolled = [items[row].person if trials.pooled else items[row].name for row in trials.enrolled]
    columns = enrolled, [items[row].name for row in trials.probes], trials.same.astype(int)
    rows = zip(*columns, *(result.scores for result in comparison.results), strict=True)
    with _SCORES.writing(path, _inputs(comparison)) as partial:
        write_table(
            partial, ["enrolled", "probe", "same", *(result.name for result in comparison.results)], rows
        )


def records(comparison: Compared) -> list[dict[str, Any]]:
    return comparison.records() if isinstance(comparison, Diarisation) else table.records(comparison)


def _table(comparison: Compared, path: Path) -> None:
    rows = [each | comparison.provenance._asdict() for each in records(comparison)]
    write_table(path, rows[0], (each.values() for each in rows))


def _json(comparison: Compared, path: Path) -> None:
    content = {
        "data": comparison.title,
        "verdict": comparison.verdict,
        "provenance": comparison.provenance._asdict(),
        "protocol": comparison.statement,
        "models": records(comparison),
        "skipped": [{"file": name, "message": reason} for name, reason in comparison.skipped],
    }
    path.write_text(json.dumps(content, indent=2))


def _plots(comparison: Compared, path: Path) -> None:
    if isinstance(comparison, Diarisation):
        figure = plots.blank(9, 5)
        plots.speaker_errors(comparison.results, figure, plots.Ink())
    else:
        figure = plots.Plots(comparison.results, comparison.protocol.trials.same).sheet()
    note = printable(" ".join(comparison.provenance.lines))
    figure.suptitle(note, fontsize=8, color=plots.Ink.muted, wrap=True, parse_math=False)
    figure.savefig(path, dpi=130)


def _report(comparison: Compared, path: Path) -> None:
    from jinja2 import StrictUndefined, Template

    source = (RESOURCES / "report.html").read_text("utf-8")
    parts = {"trials": False} if isinstance(comparison, Diarisation) else _about_trials(comparison)
    page = Template(source, autoescape=True, undefined=StrictUndefined).render(comparison=comparison, **parts)
    path.write_text(page, "utf-8", "replace")


def _about_trials(comparison: Comparison) -> dict[str, Any]:
    def shown(sample: np.ndarray) -> str:
        if comparison.data.kind == "face":
            return _inline("image/jpeg", pack("face", sample))
        return _inline("audio/flac", pack("voice", sample[: HEARD_SECONDS * SAMPLE_RATE]))

    return {
        "trials": True,
        "table": table,
        "plots": plots,
        "mistakes": worst_errors(comparison, comparison.results[0]),
        "drawings": _drawings(comparison),
        "shown": shown,
    }


def _drawings(comparison: Comparison) -> dict[str, str]:
    """Each plot as SVG, by its title. On a second run, drawing them would be most of the work."""
    results, same = comparison.results, comparison.protocol.trials.same
    parts = (part for each in results for part in (each.name, each.place, each.scores, each.llrs, each.ranks))
    key = cache.key(cache.code_of("evaluation"), same, *parts)
    drawn = cache.fetch([key]).get(key) if comparison.cached else None
    if drawn is None:
        drawn = {
            plot.title: np.frombuffer(plots.Plots(results, same).svg(plot), np.uint8) for plot in plots.PLOTS
        }
        if comparison.cached:
            cache.store({key: drawn})
    return {title: _inline("image/svg+xml", svg.tobytes()) for title, svg in drawn.items()}


def _inline(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"
