"""demo."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from identity_app.cli.recognise import describe
from identity_app.cli.terminal import complain, progress_bar, say, say_table


def demo(
    terminal: Annotated[bool, typer.Option("--terminal", help="Stay in the terminal.")] = False,
) -> None:
    """Try the app on a throw-away gallery of synthetic people."""
    if not terminal:
        from identity_app.gui import launch

        reason = launch.unavailable()
        if reason is None:
            launch.run(demo=True)
            return
        complain(*reason.splitlines(), "The demo runs in the terminal instead.")
    _in_terminal()


def _in_terminal() -> None:
    from identity_app.library import Library
    from identity_app.recognition.demo import demo_gallery

    with progress_bar() as progress, demo_gallery(progress) as shown:
        say("Enrolled in a throw-away gallery. All of these people are synthetic.", "")
        people = shown.identity.gallery.people()
        say_table(["Name", "Faces", "Voices"], [(each.name, each.faces, each.voices) for each in people])
        for probe in shown.probes:
            say("", probe.caption)
            answers = shown.identity.identify(probe.path)
            for answer in [*answers, *filter(None, [answers[-1].together])]:
                say(f"  {describe(replace(answer, file=probe.path.name))}")
        library, name = Library(shown.identity), people[0].name
        library.add(shown.album())
        library.scan(progress)
        say("", f"A library of these files and everyone's photos finds {name} in:")
        say(*(f"  {Path(each.path).name}" for each in library.find(name)))
