"""A throw-away gallery of synthetic people, and files to try on it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from identity_app.paths import RESOURCES
from identity_app.progress import Progress, silent
from identity_app.recognition.identity import Identity

PEOPLE = RESOURCES / "demo" / "people"
PROBES = RESOURCES / "demo" / "probes"
LIVE_VIDEO = PROBES / "visitors.mp4"


@dataclass(frozen=True)
class Probe:
    path: Path
    caption: str  # what it is, and who is really in it


@dataclass(frozen=True)
class Demo:
    identity: Identity
    probes: list[Probe]

    def album(self) -> Path:
        """For the library: copies of the probes and of everyone's photos, thrown away with the gallery."""
        folder = self.identity.gallery_path.with_name("Album")
        folder.mkdir(exist_ok=True)
        for probe in self.probes:
            shutil.copyfile(probe.path, folder / probe.path.name)
        for number, photo in enumerate(sorted(PEOPLE.glob("*/*.jpg")), 1):
            shutil.copyfile(photo, folder / f"portrait-{number}.jpg")
        return folder


def probes() -> list[Probe]:
    captions = json.loads((PROBES.parent / "probes.json").read_bytes())
    return [Probe(PROBES / file, caption) for file, caption in captions.items()]


@contextmanager
def demo_gallery(progress: Progress = silent) -> Iterator[Demo]:
    """Enrol the synthetic people, as any folder of people is, in a gallery that is deleted afterwards."""
    with TemporaryDirectory(prefix="identity-demo-", ignore_cleanup_errors=True) as folder:
        identity = Identity(Path(folder, "Demo.db"))
        identity.enroll_folder(PEOPLE, progress=progress)
        yield Demo(identity, probes())
