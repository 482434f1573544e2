"""enroll, identify, verify and cluster."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from identity_app.cli.options import AsJson, Files, GalleryFile, checking_the_call, identity_at
from identity_app.cli.terminal import complain, progress_bar, say, say_json
from identity_app.words import counted, percent, shown_name

if TYPE_CHECKING:
    from identity_app.recognition import Answer, Enrolment, Identity
    from identity_app.scanning.appearance import Appearance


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
    voice: Annotated[bool, typer.Option("--voice", help="Also take the voice of a video.")] = False,
    insist: Annotated[
        bool, typer.Option("--insist", help="Also take what seems to be someone else's.")
    ] = False,
    gallery: GalleryFile = None,
) -> None:
    """Add a person's photos, recordings or videos to the gallery."""
    from identity_app.gallery import clean_name

    if not (name is None and not face if folder else files):
        raise typer.BadParameter("Give a NAME and its FILEs, or --folder DIR alone.")
    with checking_the_call():
        name = None if name is None else clean_name(name)
    identity = identity_at(context, gallery, create=True)
    with progress_bar() as progress:
        if folder:
            enrolments = identity.enroll_folder(folder, voice=voice, insist=insist, progress=progress)
        else:
            enrolments = identity.enroll(
                str(name), *files or [], face=face, voice=voice, insist=insist, progress=progress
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
    gallery: GalleryFile = None,
) -> None:
    """Say who is in each file, or "unknown"."""
    identity, failed = identity_at(context, gallery), False
    with progress_bar() as progress:
        answers = identity.identify_each(files, progress)
        for answer in _fused(identity, list(answers)) if together else answers:
            failed |= answer.status == "error"
            if as_json:
                say_json(answer.as_json())
            else:
                (complain if answer.status == "error" else say)(describe(answer))
                if answer.together and answer.kind == "voice":
                    say(describe(answer.together))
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


def _fused(identity: "Identity", answers: "list[Answer]") -> "Iterator[Answer]":
    yield from (each for each in answers if not each.scores)
    yield identity.together(answers)


def describe(answer: "Answer") -> str:
    if not answer.scores:
        return f"{answer.file}: {answer.message}"
    where = _where(answer.appearance) if answer.appearance else "face and voice together"
    who = (
        f"{shown_name(answer.name)} ({percent(answer.candidates[0].probability)})"
        if answer.name
        else "unknown"
    )
    return f"{answer.file}: {who}, {where}" + (f". {answer.message}" if answer.message else "")


def _where(seen: "Appearance") -> str:
    if seen.spans:
        return f"{seen.kind} from {seen.spans[0][0]:.1f} s to {seen.spans[-1][1]:.1f} s"
    return "face at x={} y={}".format(*seen.box or ())


def _report(enrolments: "list[Enrolment]") -> None:
    from identity_app.recognition.enrolment import Doubt

    added: dict[str, list[str]] = {}
    for each in enrolments:
        for held in each.held:
            option = "--voice" if held.doubt is Doubt.VIDEO_VOICE else "--insist"
            complain(f"{each.file}: {held.message} If it is {each.name}'s, add {option}.")
        if each.problem and not each.held:
            hint = " Add --face N, counting from the left." if each.choices else ""
            complain(f"{each.file}: skipped. {each.problem}{hint}")
        elif not each.problem:
            added.setdefault(each.name, []).extend(each.added.values())
            for note in each.notes if each.added else ["This file is enrolled already."]:
                complain(f"{each.file}: {note}")
    for name, kinds in added.items():
        faces, voices = (counted(kinds.count(kind), kind) for kind in ("face", "voice"))
        say(f"{name}: added {faces} and {voices}")
