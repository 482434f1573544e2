"""The table of results, as window, terminal, report and exports all lay it out."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isnan
from operator import itemgetter
from typing import Any

from identity_app.evaluation.comparison import Comparison
from identity_app.evaluation.conditions import CLEAN
from identity_app.evaluation.results import FIGURES, NAMED, Result


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    meaning: str
    form: str
    measure: Callable[[Result], float] | None = None

    def value(self, result: Result) -> float:
        return (self.measure or itemgetter(self.key))(result)

    def text(self, result: Result) -> str:
        return "–" if isnan(value := self.value(result)) else self.form.format(value)

    def interval(self, result: Result) -> str:
        return (
            "–".join(map(self.form.format, result.interval(self.key))).replace("%–", "–")
            if self.key in FIGURES and not isnan(self.value(result))
            else ""
        )


COLUMNS = (
    Column(
        "eer", "EER", "Equal error rate: where false accepts equal false rejects. Lower is better.", "{:.2%}"
    ),
    Column("members_named", "Members", "Enrolled people whom Identify would name rightly.", "{:.1%}"),
    Column("members_misnamed", "Misnamed", "Enrolled people who would get someone else's name.", "{:.1%}"),
    Column("strangers_named", "Strangers", "Strangers whom Identify would give a name.", "{:.1%}"),
    Column(
        "min_dcf",
        "minDCF",
        "Detection cost at the best threshold, for the chosen share of true trials. Lower is better.",
        "{:.3f}",
    ),
    Column("cllr", "Cllr", "Cost in bits of trusting the likelihood ratios. Below 1 is useful.", "{:.3f}"),
    Column("min_cllr", "minCllr", "Cllr if calibration were perfect.", "{:.3f}"),
    Column("accuracy", "Accuracy", "Right decisions at a threshold chosen on other people.", "{:.1%}"),
    Column("rank_1", "Rank-1", "Probes whose best match is the right person.", "{:.1%}"),
    Column(
        "open_set",
        "Open set",
        "A best case: probes named rightly at the threshold that 1 in 100 of these very strangers passes.",
        "{:.1%}",
    ),
    Column(
        "training_seconds", "Training", "Time to train the back-end once.", "{:.2f} s", lambda r: r.seconds[0]
    ),
    Column(
        "scoring_seconds",
        "Scoring",
        "Time to score all trials from their vectors.",
        "{:.2f} s",
        lambda r: r.seconds[1],
    ),
)


BY_KEY = {each.key: each for each in COLUMNS}


def columns(comparison: Comparison) -> list[Column]:
    """Accuracy is LFW's figure, and shown only with its folds. Only a whole recogniser names people."""
    hidden = set() if comparison.protocol.trials.fold is not None else {"accuracy"}
    if all(isnan(each["members_named"]) for each in comparison.results):
        hidden |= set(NAMED)
    if not any(each["members_misnamed"] > 0 for each in comparison.results):
        hidden.add("members_misnamed")
    return [each for each in COLUMNS if each.key not in hidden]


def standing(comparison: Comparison, result: Result, condition: str = CLEAN) -> str:
    best = min(comparison.conditions[condition], key=lambda each: each["eer"])
    return "best" if result is best else "behind" if best.beats(result) else "within noise"


def records(comparison: Comparison) -> list[dict[str, Any]]:
    """One flat record per model and condition, or failed model. Rates are shares, not percentages."""

    def number(value: float) -> float | None:
        return None if isnan(value) else round(float(value), 6)

    rows: list[dict[str, Any]] = []
    for condition, results in comparison.conditions.items():
        for result in results:
            row: dict[str, Any] = {"model": result.name, "standing": standing(comparison, result, condition)}
            for column in COLUMNS:
                row[column.key] = number(column.value(result))
                if column.key in FIGURES:
                    low, high = result.interval(column.key)
                    row |= {f"{column.key}_low": number(low), f"{column.key}_high": number(high)}
            rows.append(
                row
                | {"missed": int(result.missed), "error": None, "condition": condition, "about": result.about}
            )
    failed = dict.fromkeys(rows[0]) | {"standing": "failed"}
    return rows + [failed | {"model": name, "error": reason} for name, reason in comparison.failures]


def side_by_side(comparison: Comparison) -> dict[str, tuple[list[str], list[list[str]]]]:
    """With conditions: a header and rows for each figure that tells how they harm, by its title."""
    tables = {}
    titles = {"eer": "EER", "members_named": "Members named", "strangers_named": "Strangers named"}
    for key, title in titles.items() if len(comparison.conditions) > 1 else ():
        models = [
            each for each in zip(*comparison.conditions.values(), strict=True) if not isnan(each[0][key])
        ]
        if rows := [[results[0].name, *map(BY_KEY[key].text, results)] for results in models]:
            tables[title] = [title, *map(str.capitalize, comparison.conditions)], rows
    return tables


def as_text(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """The header and the rows."""
    eer, *rest = columns(comparison)
    return ["Model", eer.title, "95% interval", "Standing", *(each.title for each in rest)], [
        [r.name, eer.text(r), eer.interval(r), standing(comparison, r), *(each.text(r) for each in rest)]
        for r in comparison.results
    ]
