"""Voice recognisers side by side at telling who spoke when, on recordings with RTTM references."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from identity_app.errors import UserError
from identity_app.evaluation.choosing import recognisers_of
from identity_app.evaluation.conditions import among
from identity_app.evaluation.der import COLLAR, SpeakerErrors, speaker_errors
from identity_app.evaluation.models import Whole
from identity_app.evaluation.provenance import Provenance
from identity_app.evaluation.results import RESAMPLES, SURE
from identity_app.media.files import AnyPath, digest, files_below
from identity_app.media.rttm import Segment, read_rttm
from identity_app.parallel import parallel
from identity_app.progress import Progress, silent
from identity_app.scanning.scanner import detect
from identity_app.words import counted

ONE_SPEAKER = "All one speaker", "The speech that is found, all given to one person. A model should beat it."
PARTS = {"missed": "Missed", "false_alarm": "False alarm", "confusion": "Confused"}


@dataclass(frozen=True, eq=False)
class DiarisationResult:
    name: str
    about: str
    errors: list[SpeakerErrors]  # of each recording
    counted_right: float  # the share of recordings in which it found the true number of speakers
    seconds: float | None
    resampled: np.ndarray  # its error rate in each resampling of the recordings

    @property
    def total(self) -> SpeakerErrors:
        return SpeakerErrors.summed(self.errors)

    @property
    def shares(self) -> dict[str, float]:
        """The parts of the error rate."""
        return {part: getattr(self.total, part) / self.total.total for part in PARTS}


@dataclass(frozen=True, eq=False)
class Diarisation:
    """The `results` of several recognisers on the same recordings, lowest error first, and a `verdict`."""

    title: str
    files: list[Path]  # the recordings that were scored
    results: list[DiarisationResult]
    skipped: list[tuple[str, str]]  # each file's name, and why
    provenance: Provenance

    def standing(self, result: DiarisationResult) -> str:
        best = self.results[0]
        sure = len(self.files) > 1 and np.mean(best.resampled < result.resampled) >= SURE
        return "best" if result is best else "behind" if sure else "within noise"

    @property
    def verdict(self) -> str:
        best, second, *_ = self.results
        lead = "real" if self.standing(second) == "behind" else "within noise"
        return (
            f"{best.name} has the lowest diarisation error rate, {best.total.rate:.1%}. "
            f"Its lead over {second.name} is {lead}."
        )

    @property
    def statement(self) -> list[str]:
        return [
            "The diarisation error rate (DER) is the share of the reference's speech that is missed, added "
            f"or given to the wrong speaker. Overlap is scored, but not {COLLAR} s around a turn's edge.",
            "No model is told the number of speakers.",
            f"Intervals are 95%, from {RESAMPLES} resamplings of the recordings.",
            *self.provenance.lines,
        ]

    def records(self) -> list[dict[str, Any]]:
        """One flat record per model. Rates are shares, not percentages."""
        return [
            {"model": each.name, "standing": self.standing(each), "der": each.total.rate}
            | dict(
                zip(("der_low", "der_high"), np.percentile(each.resampled, [2.5, 97.5]).tolist(), strict=True)
            )
            | each.shares
            | {"counted_right": each.counted_right, "seconds": each.seconds, "about": each.about}
            for each in self.results
        ]

    def as_text(self) -> tuple[list[str], list[list[str]]]:
        """The header and the rows."""
        return ["Model", "DER", "95% interval", "Standing", *PARTS.values(), "Number right", "Time"], [
            [
                each["model"],
                f"{each['der']:.1%}",
                f"{100 * each['der_low']:.1f}–{each['der_high']:.1%}",
                each["standing"],
                *(f"{each[part]:.1%}" for part in PARTS),
                f"{each['counted_right']:.0%}",
                "–" if each["seconds"] is None else f"{each['seconds']:.1f} s",
            ]
            for each in self.records()
        ]


def holds_conversations(folder: AnyPath) -> bool:
    """Whether it has RTTM files of its own, or in each subfolder. One exported among people is no sign."""
    places = {each.parent for each in _rttm_files(Path(folder))}
    return bool(places) and (
        Path(folder) in places or {f.parent for f in files_below(Path(folder))} <= places
    )


def compare_diarisation(
    folder: AnyPath, installed: Sequence[str] = ("all",), *, seed: int = 0, progress: Progress = silent
) -> Diarisation:
    """Test voice recognisers at telling who spoke when.

    Parameters
    ----------
    folder : path
        Recordings, and RTTM files that name them without their endings.
    installed : sequence of str
        The recognisers. By default, all that are ready.
    seed : int
        Of the intervals.
    progress : callable, optional

    Returns
    -------
    Diarisation
    """
    root = Path(folder)
    names = among(installed or ["all"], recognisers_of("voice"), "voice recogniser ready that is")
    models, (truth, problems) = list(map(Whole.installed, names)), _references(root)
    runs: dict[tuple[str, str], tuple[dict[Path, list[Segment]], float | None]] = {}
    for model in models:
        start, heard = perf_counter(), _diarised(model, list(truth), problems, progress)
        runs[model.name, model.about] = heard, perf_counter() - start
    runs[ONE_SPEAKER] = {file: [each._replace(speaker="") for each in heard[file]] for file in heard}, None
    files = [file for file in truth if file not in problems]
    skipped = [(file.relative_to(root).as_posix(), why) for file, why in problems.items()]
    if not any(speaker_errors(truth[file], []).total for file in files):
        why = "{}: {}".format(*skipped[0]) if skipped else "Its RTTM files mark no speech."
        raise UserError(f"No recording in {root} can be scored. {why}")
    draws = np.random.default_rng(seed).integers(len(files), size=(RESAMPLES, len(files)))
    results = []
    for (name, about), (found, seconds) in runs.items():
        errors = [speaker_errors(truth[file], found[file]) for file in files]
        right = float(np.mean([_count(truth[file]) == _count(found[file]) for file in files]))
        resampled = np.array([SpeakerErrors.summed(errors[each] for each in draw).rate for draw in draws])
        results.append(DiarisationResult(name, about, errors, right, seconds, resampled))
    title, options = root.resolve().name, {"installed": names, "seed": seed}
    return Diarisation(
        f"Who spoke when in {title}: {counted(len(files), 'recording')}",
        files,
        sorted(results, key=lambda each: each.total.rate),
        skipped,
        Provenance.of(title, map(digest, [*files, *_rttm_files(root)]), ["voice", folder], options),
    )


def _diarised(
    model: Whole, files: list[Path], problems: dict[Path, str], progress: Progress
) -> dict[Path, list[Segment]]:
    """An unreadable file joins the `problems`. One in which no speech is found is the model's error."""
    recogniser, found = model.load(), {}
    readings = parallel(
        lambda file: detect(file, lambda _: recogniser, faces=False), files, model.name, progress
    )
    for file, reading in zip(files, readings, strict=True):
        if reading.kind is None:
            problems[file] = str(reading.problem)
        voices = enumerate(reading.of("voice"))
        found[file] = [Segment("", *span, str(number)) for number, voice in voices for span in voice.spans]
    return found


def _count(segments: list[Segment]) -> int:
    return len({each.speaker for each in segments})


def _rttm_files(folder: Path) -> list[Path]:
    found = folder.rglob("[!.]*.[rR][tT][tT][mM]") if folder.is_dir() else ()
    return sorted(each for each in found if each.is_file())


def _references(folder: Path) -> tuple[dict[Path, list[Segment]], dict[Path, str]]:
    """Each recording's turns, and why the other files have none."""
    files, truth, problems = files_below(folder), dict[Path, list[Segment]](), dict[Path, str]()
    for rttm in _rttm_files(folder):
        turns = defaultdict(list)
        for each in read_rttm(rttm):
            turns[each.file].append(each)
        for name, own in turns.items():
            # A recording that was renamed goes by its RTTM file's name. The nearest of one name is meant.
            named = [each for each in files if each.stem in (name, rttm.stem if len(turns) == 1 else name)]
            if not named:
                problems[rttm] = (
                    f"It names {name}, but there is no such recording. Add it, or correct the name."
                )
            else:
                truth.setdefault(
                    min(named, key=lambda each: (each.parent != rttm.parent, each.stem != name)), own
                )
    return truth, problems | {each: "No RTTM file names it." for each in files if each not in truth}
