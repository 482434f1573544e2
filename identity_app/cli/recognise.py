"""enroll, identify, verify and cluster."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from identity_app.cli.options import AsJson, Files, GalleryFile, checking_the_call, identity_at
from identity_app.cli.terminal import complain, progress_bar, say, say_json
from identity_app.words import counted, percent, shown_name

if TYPE_CHECKING:
    from identity_app.recognition import Answer, Enrolment
    from identity_app.scanning.appearance import Detection


def enroll(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="NAME")] = None,
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE...")] = None,
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Enrol one person per subfolder.")
    ] = None,
    face: Annotated[
        int | None, typer.Option(min=1, help="In a group photo: which face, from the left.")
    ] = None,
    speaker: Annotated[
        int | None, typer.Option(min=1, help="In a conversation: which voice, in the order of first speech.")
    ] = None,
    voice: Annotated[bool, typer.Option("--voice", help="Also take the voice of a video.")] = False,
    insist: Annotated[
        bool, typer.Option("--insist", help="Also take what seems to be someone else's.")
    ] = False,
    gallery: GalleryFile = None,
) -> None:
    """Add a person's photos, recordings or videos to the gallery."""
    from identity_app.gallery import clean_name

    if not (name is None and not (face or speaker) if folder else files):
        raise typer.BadParameter("Give a NAME and its FILEs, or --folder DIR alone.")
    with checking_the_call():
        name = None if name is None else clean_name(name)
    identity = identity_at(context, gallery, create=True)
    with progress_bar() as progress:
        if folder:
            enrolments = identity.enroll_folder(folder, voice=voice, insist=insist, progress=progress)
        else:
            enrolments = identity.enroll(
                str(name),
                *files or [],
                face=face,
                speaker=speaker,
                voice=voice,
                insist=insist,
                progress=progress,
            )
    _report(enrolments)
    raise typer.Exit(any(each.problem for each in enrolments))


def identify(
    context: typer.Context,
    files: Files,
    as_json: AsJson = False,
    together: Annotated[
        bool, typer.Option("--together", help="One answer for a photo and a recording of one person.")
    ] = False,
    speakers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many people speak. By default, that is found.")
    ] = None,
    exports: Annotated[
        list[Path] | None,
        typer.Option("--export", metavar="FILE", help="Write who is there when: .csv, .rttm, .srt or .vtt."),
    ] = None,
    gallery: GalleryFile = None,
) -> None:
    """Say who is in each file, or "unknown"."""
    from identity_app.recognition.lane_files import check_export, export_lanes
    from identity_app.recognition.lanes import Lane, lanes_of

    with checking_the_call():
        for path in exports or ():
            check_export(path, files)
    identity, failed = identity_at(context, gallery), False
    lanes: list[Lane] = []
    with progress_bar() as progress:
        readings = identity.scan_each(files, "Identifying", progress, speakers=speakers)
        by_file: Iterable[list[Answer]] = (identity.answers(reading, progress) for reading in readings)
        for answers in [list(chain.from_iterable(by_file))] if together else by_file:
            failed |= any(each.status == "error" for each in answers)
            lanes += lanes_of(answers) if exports else []
            if together:
                _show([each for each in answers if not each.scores], as_json)
            _show([identity.together(answers)] if together else answers, as_json)
    for path in exports or ():
        export_lanes(path, lanes)
    raise typer.Exit(failed)


def verify(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="A [B]")],
    name: Annotated[str | None, typer.Option(help="Compare one file with this enrolled person.")] = None,
    as_json: AsJson = False,
    gallery: GalleryFile = None,
) -> None:
    """Say whether two files are of one person."""
    if len(files) != (2 if name is None else 1):
        raise typer.BadParameter("Give two files, or --name NAME and one file.")
    identity = identity_at(context, gallery, create=name is None)
    with progress_bar() as progress:
        if name is None:
            verdict = identity.verify(files[0], files[1], progress=progress)
        else:
            verdict = identity.verify_name(name, files[0], progress=progress)
    if as_json:
        say_json(verdict.as_json())
    else:
        odds = f"{percent(verdict.probability)} from even odds"
        say(f"{verdict.headline}. {verdict.words} ({odds}). {verdict.message}".strip())


def cluster(
    context: typer.Context, files: Files, as_json: AsJson = False, gallery: GalleryFile = None
) -> None:
    """Sort files into people. It needs no gallery, but names the groups that are in it."""
    from identity_app.recognition.answers import unanswered

    with progress_bar() as progress:
        grouping = identity_at(context, gallery, create=True).cluster(*files, progress=progress)
    for number, (members, name) in enumerate(zip(grouping.groups, grouping.names, strict=True), 1):
        if not as_json:
            say(f"Person {number}" + (f": {shown_name(name)}" if name else ""))
        for file, seen in members:
            if as_json:
                say_json(
                    {"file": file, "kind": seen.kind, "status": "grouped", "cluster": number, "box": seen.box}
                    | ({"name": name} if name else {})
                )
            else:
                say(f"  {file}: {_where(seen)}")
    skipped = [unanswered(reading) for reading in grouping.skipped]
    for each in skipped:
        if as_json:
            say_json(
                {
                    "file": each.file,
                    "kind": each.kind,
                    "status": each.status,
                    "cluster": None,
                    "message": each.message,
                }
            )
        else:
            complain(describe(each))
    raise typer.Exit(any(each.status == "error" for each in skipped))


def _show(seen: "list[Answer]", as_json: bool) -> None:
    """A line for each person in a file, and then its turns."""
    from identity_app.recognition.lanes import labels_of

    if as_json:
        for answer in seen:
            say_json(answer.as_json())
        return
    several = sum(each.kind == "voice" for each in seen) > 1
    labels = labels_of(seen)
    for answer, label in zip(seen, labels, strict=True):
        number = label if several and answer.kind == "voice" else ""
        (complain if answer.status == "error" else say)(describe(answer, number))
        if answer.together and answer.kind == "voice":
            say(describe(answer.together))
    turns = sorted(
        (span, shown_name(label))
        for answer, label in zip(seen, labels, strict=True)
        if answer.kind == "voice" and answer.appearance
        for span in answer.appearance.spans
    )
    for (start, end), label in turns if len(turns) > 1 else ():
        say(f"  {start:7.1f} s to {end:7.1f} s  {label}")


def describe(answer: "Answer", number: str = "") -> str:
    """`number` tells a stranger from the others in the file."""
    if not answer.scores:
        return f"{answer.file}: {answer.message}"
    where = _where(answer.appearance) if answer.appearance else "face and voice together"
    who = (
        f"{shown_name(answer.name)} ({percent(answer.candidates[0].probability)})"
        if answer.name
        else "unknown" + (f" ({number})" if number else "")
    )
    return f"{answer.file}: {who}, {where}" + (f". {answer.message}" if answer.message else "")


def _where(seen: "Detection") -> str:
    if len(seen.spans) > 1:
        times = f"{len(seen.spans):,} {'turns' if seen.kind == 'voice' else 'stretches'}"
        return f"{seen.kind} for {seen.seconds:.1f} s in {times}, first at {seen.spans[0][0]:.1f} s"
    if seen.spans:
        return f"{seen.kind} from {seen.spans[0][0]:.1f} s to {seen.spans[-1][1]:.1f} s"
    return "face at x={} y={}".format(*seen.box or ())


def _report(enrolments: "list[Enrolment]") -> None:
    from identity_app.recognition.enrolment import Doubt

    added: dict[str, list[str]] = {}
    for each in enrolments:
        voices = [choice for choice in each.choices if choice.kind == "voice"]
        for held in each.held:
            option = "--voice" if held.doubt is Doubt.VIDEO_VOICE else "--insist"
            complain(f"{each.file}: {held.message} If it is {each.name}'s, add {option}.")
        if each.problem and not each.held:
            hint = " Add --face N, counting from the left." if each.choices and not voices else ""
            complain(f"{each.file}: skipped. {each.problem}{hint}")
        elif not each.problem:
            added.setdefault(each.name, []).extend(each.added.values())
            for note in each.notes if each.added else ["This file is enrolled already."]:
                complain(f"{each.file}: {note}")
        for number, voice in enumerate(voices, 1):
            complain(f"  Add --speaker {number} for the {_where(voice)}.")
    for name, kinds in added.items():
        say(f"{name}: added " + " and ".join(counted(kinds.count(kind), kind) for kind in ("face", "voice")))
