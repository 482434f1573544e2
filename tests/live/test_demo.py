import os
import subprocess
import sys

import pytest

from identity_app.recognition.demo import PEOPLE, PROBES, demo_gallery, probes

# Faces from left to right, or in a video by their first appearance; voices likewise. None is the stranger.
TRUTH = {
    "coral.jpg": (["Coral"], []),
    "group.jpg": (["Violet", "Teal", None, "Amber"], []),
    "stranger.jpg": ([None], []),
    "slate.opus": ([], ["Slate"]),
    "conversation.opus": ([], ["Amber", "Cobalt"]),
    "stranger.opus": ([], [None]),
    "violet.mp4": (["Violet"], ["Violet"]),
    "visitors.mp4": (["Cobalt", None, "Coral"], ["Cobalt", None, "Coral"]),
}


@pytest.mark.parametrize("probe", probes(), ids=lambda probe: probe.path.name)
def test_every_probe_is_answered_as_its_caption_says(demo, probe):
    answers = demo.identity.identify(probe.path)
    answers.sort(key=lambda answer: (answer.appearance.spans, answer.appearance.box))
    for kind, names in zip(("face", "voice"), TRUTH[probe.path.name], strict=True):
        assert [a.name for a in answers if a.kind == kind] == [name and f"Synthetic {name}" for name in names]
        assert all((name or "stranger") in probe.caption for name in names)


def test_every_file_is_enrolled_and_everyone_is_called_synthetic(demo):
    people = demo.identity.gallery.people()
    assert len(people) == 6
    assert all(
        person.name.startswith("Synthetic ") and (person.faces, person.voices) == (4, 2) for person in people
    )
    assert not any(demo.identity.misfits(person.id) for person in people)


def test_the_files_are_small_and_all_offered():
    assert {probe.path for probe in probes()} == set(PROBES.iterdir())
    assert sum(file.stat().st_size for file in (*PEOPLE.rglob("*"), *PROBES.iterdir())) < 2_500_000


def test_it_leaves_nothing_behind(home):
    with demo_gallery() as demo:
        folder = demo.identity.gallery.path.parent
    assert not folder.exists()
    assert not home.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a screen")
def test_with_no_screen_it_runs_in_the_terminal():
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {name: value for name, value in os.environ.items() if name not in screens}
    run = subprocess.run(
        [sys.executable, "-m", "identity_app", "demo"], env=env, capture_output=True, text=True, timeout=300
    )
    assert run.returncode == 0, run.stderr
    assert "runs in the terminal" in run.stderr
    assert "coral.jpg: Synthetic Coral" in run.stdout
    assert "stranger.jpg: unknown" in run.stdout
