"""live."""

import math
import os
import select
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

from identity_app.cli.options import AsJson, GalleryFile, identity_at
from identity_app.cli.terminal import complain, progress_bar, say, say_json, say_table
from identity_app.errors import UserError
from identity_app.progress import STOP_SIGNALS, Cancelled, Progress
from identity_app.words import clock, percent

if TYPE_CHECKING:
    from identity_app.gallery import Kind
    from identity_app.recognition import Identity
    from identity_app.recognition.live.log import LogFile
    from identity_app.recognition.live.stays import Event

app = typer.Typer(rich_markup_mode=None)

DeviceName = Annotated[
    str | None, typer.Option(metavar="NAME", help='Its number, part of its name, or "off".')
]


@app.command()
def live(
    context: typer.Context,
    as_json: AsJson = False,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE", help="A video or a recording, in place of the devices."),
    ] = None,
    seconds: Annotated[float | None, typer.Option(metavar="N", help="Stop after so long.")] = None,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Append each stay to this file.")
    ] = None,
    summary: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="At the end, write who was there and who was not.")
    ] = None,
    camera: DeviceName = None,
    microphone: DeviceName = None,
    devices: Annotated[bool, typer.Option("--devices", help="List the cameras and microphones.")] = False,
    gallery: GalleryFile = None,
) -> None:
    """Say who arrives and who leaves, at the camera and the microphone or in a file."""
    if devices:
        return _list_devices(as_json)
    names: dict[Kind, str | None] = {"face": camera, "voice": microphone}
    wanted = {kind: name for kind, name in names.items() if name != "off"}
    if seconds is not None and not seconds > 0:
        raise typer.BadParameter("Give --seconds a number above 0.")
    if not wanted or (file and (camera or microphone)):
        raise typer.BadParameter("Use a camera, a microphone or both, or --file alone.")
    stopped = _stopper()

    from identity_app.recognition.live.following import file_events
    from identity_app.recognition.live.log import LogFile
    from identity_app.recognition.live.summary import SUMMARY, export_summary, summarise

    identity, stays = identity_at(context, gallery), []
    if not identity.gallery.people():
        complain("Nobody is enrolled yet, so everyone is unknown.")
    inputs = [file, identity.gallery_path]
    kept = LogFile(log, inputs) if log else None
    if summary:
        SUMMARY.check(summary, [*inputs, log])
    with progress_bar() as bar:

        def progress(stage: str, done: int, total: int) -> None:
            if stopped():
                raise Cancelled
            if file and total:
                bar(stage, done, total)
            elif total and not done:  # A bar would stay for good.
                complain(f"{stage}...")

        limit = seconds or math.inf
        if file:
            events = file_events(identity, file, seconds=limit, log=kept, progress=progress)
        else:
            events = _device_events(identity, wanted, limit, kept, progress, stopped)
        for event in events:
            _print(event, as_json)
            if summary and event.event == "arrive":
                stays.append(event.stay)
    if summary:
        export_summary(summarise(stays, [each.name for each in identity.gallery.people()]), summary)
    if kept and kept.problem:
        raise UserError(kept.problem)


def _device_events(
    identity: "Identity",
    wanted: "dict[Kind, str | None]",
    seconds: float,
    log: "LogFile | None",
    progress: Progress,
    stopped: Callable[[], bool],
) -> "Iterator[Event]":
    _need_qt()
    from identity_app.devices.capture import captured
    from identity_app.recognition.live.following import FRAME_SECONDS, follow
    from identity_app.recognition.live.session import Session

    session, end = Session(log), monotonic() + seconds
    pieces = captured(
        wanted,
        lambda: monotonic() < end and not stopped(),
        lambda: max(FRAME_SECONDS, session.frame_seconds),
        complain,
    )
    with closing(pieces):
        told = ""
        for news in follow(identity, pieces, session, progress):
            yield from news
            if log and log.problem != told and (told := log.problem):
                complain(told)


def _list_devices(as_json: bool) -> None:
    _need_qt()
    from identity_app.devices.capture import listed

    found = [
        {"device": noun, "number": number, "name": each.description(), "default": each.isDefault()}
        for noun, present in listed().items()
        for number, each in enumerate(present, 1)
    ]
    if not found:
        complain("No camera and no microphone was found.")
    elif as_json:
        for each in found:
            say_json(each)
    else:
        rows = [[*(each | {"default": "yes" * bool(each["default"])}).values()] for each in found]
        say_table([key.capitalize() for key in found[0]], rows)


def _need_qt() -> None:
    import ssl  # noqa: F401  As in `gui.launch`.

    from identity_app.gui.system import multimedia_problem

    os.environ.setdefault("QT_LOGGING_RULES", "qt.multimedia.*=false")
    if problem := multimedia_problem():
        raise UserError(*problem.splitlines(), "A file needs none of this: see --file.")


def _print(event: "Event", as_json: bool) -> None:
    from identity_app.recognition.answers import BY

    stay = event.stay
    if event.event == "leave":
        what = f"leaves after {clock(stay.last - stay.first)}"
    else:
        what = f"arrives ({percent(event.probability or 0)})" if stay.name else "arrives"
    try:
        if as_json:
            say_json(event.as_json())
        else:
            say(f"{stay.origin.shown(event.time)}  {stay.who} {what}, by {BY[stay.kind]}")
    except OSError as error:
        if not isinstance(error, BrokenPipeError) and sys.platform != "win32":  # There it is EINVAL.
            raise UserError(f"Cannot write the events: {error.strerror}.") from error
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        signal.raise_signal(signal.SIGINT)


def _stopper() -> Callable[[], bool]:
    """Says whether to stop: on Ctrl+C and its like, or once nobody reads the output.

    An exception would be lost inside Qt, and the last departures with it.
    """
    caught = []
    for stop in STOP_SIGNALS:
        if stop is signal.SIGINT or signal.getsignal(stop) is not signal.SIG_IGN:  # nohup is heeded.
            signal.signal(stop, lambda number, _: caught.append(number))
    if sys.platform != "linux":
        return lambda: bool(caught)
    reader = select.poll()  # Or the devices would stay on until there is an event to print.
    reader.register(1, 0)
    return lambda: bool(caught or reader.poll(0))
