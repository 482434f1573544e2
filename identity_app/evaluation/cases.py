"""Single cases: a model's worst errors, and how every model ranks one probe."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from identity_app.errors import UserError
from identity_app.evaluation.comparison import Comparison
from identity_app.evaluation.features import extract
from identity_app.evaluation.models import Material, Pairing
from identity_app.evaluation.results import Result
from identity_app.media.files import AnyPath
from identity_app.progress import Progress, silent, track
from identity_app.training.dataset import Dataset, Item


@dataclass(frozen=True, eq=False)
class Mistake:
    same: bool  # the truth
    items: tuple[Item, Item]
    samples: list[np.ndarray | None]  # portraits or speech; None for a vector, or a file that has gone
    llrs: list[tuple[Result, float | None]]  # None where the model found no face or speech


@dataclass(frozen=True, eq=False)
class Ranking:
    result: Result
    people: list[tuple[str, float]]  # names and scores on the model's own scale, best first
    problem: str = ""


def worst_errors(comparison: Comparison, result: Result, each: int = 4) -> list[Mistake]:
    """The lowest same-person and the highest different-person trials, with nobody shown twice in either."""
    data, trials = comparison.data, comparison.protocol.trials
    finder = comparison.entries[result.name].extractor.finder if data.vectors is None else None

    def sample(row: int) -> np.ndarray | None:
        try:
            return data.sample(row, finder)
        except UserError:
            return None

    mistakes = []
    for same in (True, False):
        among = np.flatnonzero((trials.same == same) & np.isfinite(result.scores))
        among = among[np.argsort(result.llrs[among] * (1 if same else -1), kind="stable")]
        for _ in range(each):
            if not len(among):
                break
            trial = among[0]
            rows = np.array([trials.enrolled[trial], trials.probes[trial]])
            llrs = [
                (r, float(r.llrs[trial]) if np.isfinite(r.scores[trial]) else None)
                for r in comparison.results
            ]
            mistakes.append(
                Mistake(same, (data.items[rows[0]], data.items[rows[1]]), [sample(row) for row in rows], llrs)
            )
            sides = data.person[[trials.enrolled[among], trials.probes[among]]]
            among = among[~np.isin(sides, data.person[rows]).any(0)]
    return mistakes


def rank_probe(
    comparison: Comparison, path: AnyPath, most: int = 5, progress: Progress = silent
) -> list[Ranking]:
    """Back-ends are trained anew, and people are enrolled with all their samples but the probe itself."""
    data, source = comparison.data, comparison.training or comparison.data
    if data.vectors is not None:
        raise UserError("Vectors made elsewhere have no front-end to read a probe with. Compare on a folder.")
    probe = Dataset(data.kind, "", [Item("", "", Path(path).name, Path(path))])
    entries = [comparison.entries[result.name] for result in comparison.results]
    seen = extract(probe, [entry.extractor for entry in entries], progress, use_cache=False)
    if not any(each.found[0] for each in seen.values()):
        raise UserError(f"{Path(path).name}: {next(iter(seen.values())).problems[0]}")
    rankings, materials = [], dict[tuple[str, bool], Material]()
    for result, entry in track(list(zip(comparison.results, entries, strict=True)), "Ranking", progress):
        own = entry.model.seen(seen[entry.extractor.key], entry.extractor)
        if not own.found[0]:
            rankings.append(Ranking(result, [], own.problems[0]))
            continue
        material = entry.material(source, np.flatnonzero(source.digests != probe.digests[0]))
        fitted = entry.model.fit(
            materials.setdefault((entry.extractor.key, isinstance(entry.model, Pairing)), material)
        )
        rows = np.flatnonzero(entry.tested.found & (data.digests != probe.digests[0]))
        scores = fitted.scores(
            fitted.embeddings(entry.tested[rows]), data.person[rows], fitted.embeddings(own)
        )[:, 0]
        order = np.argsort(-scores)[:most]
        names = data.people[np.unique(data.person[rows])[order]]
        rankings.append(Ranking(result, list(zip(names.tolist(), scores[order].tolist(), strict=True))))
    return rankings
