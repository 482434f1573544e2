"""Bringing the library up to date with its folders. It may be stopped or killed at any moment."""

from copy import copy
from dataclasses import dataclass, field
from functools import cache
from time import monotonic

from identity_app.gallery import Kind
from identity_app.library.reading import Examined, read
from identity_app.library.records import Medium
from identity_app.library.saving import Saver, sweep
from identity_app.library.sidecars import looks_like_media
from identity_app.library.survey import Due, ModelsFor, Scope, survey
from identity_app.library.tables import Tables
from identity_app.parallel import parallel
from identity_app.progress import Progress
from identity_app.recognition.identity import Identity

SAVE_SECONDS = 1.0  # the most work that a kill loses
STAGE = "Scanning"
NEEDS: dict[Medium, tuple[Kind, ...]] = {Medium.PHOTO: ("face",), Medium.RECORDING: ("voice",)}


@dataclass
class ScanReport:
    """What a scan did.

    Attributes
    ----------
    read : int
        The photos, recordings and videos that were searched for people.
    problems : list of (str, str)
        Each file that could not be read this time, and why.
    """

    read: int = 0
    problems: list[tuple[str, str]] = field(default_factory=list)


def models_in_use(identity: Identity) -> ModelsFor:
    """A recogniser is loaded only if some file needs it."""

    @cache
    def models_for(medium: Medium) -> str:
        return " ".join(
            identity.recogniser(kind).fingerprint for kind in NEEDS.get(medium, ("face", "voice"))
        )

    return models_for


def frozen(identity: Identity) -> Identity:
    """The same gallery and recognisers, with the settings as they are now, whatever is chosen meanwhile."""
    same = copy(identity)
    same.settings, same.gallery = identity.settings, identity.gallery
    return same


def scan(tables: Tables, identity: Identity, progress: Progress) -> ScanReport:
    identity = frozen(identity)
    models_for = models_in_use(identity)
    due, presences, problems = survey(tables, models_for, progress)
    with tables.changing() as db:
        db.executemany("UPDATE files SET presence = ? WHERE id = ?", presences)
    report = ScanReport(0, problems)
    waiting: list[Examined] = []

    def save() -> float:
        with tables.changing() as db:
            scope, saver = Scope(db), Saver(db, models_for, identity.recogniser)
            for found in waiting:
                if scope.root_of(found.due.path):  # Its folder may have been forgotten in the meantime.
                    saver.save(found)
        waiting.clear()
        return monotonic()

    rows = tables.query("SELECT digest, medium, models FROM contents") if due else []
    contents, done = {digest: (medium, models) for digest, medium, models in rows}, 0

    def heartbeat(*_: object) -> None:
        """So that the scan can be stopped within a long recording."""
        progress(STAGE, done, len(due))

    def work(one: Due) -> Examined:
        return read(one, contents, models_for, lambda path: identity.scan(path, heartbeat))

    saved_at = monotonic()
    try:
        for done, found in enumerate(parallel(work, due, STAGE, progress) if due else (), 1):  # noqa: B007
            report.read += bool(found.scanned and found.scanned.medium)
            if found.problem and looks_like_media(found.due.path):
                report.problems.append((found.due.path, found.problem))
            if found.digest:
                waiting.append(found)
            if monotonic() - saved_at > SAVE_SECONDS:
                saved_at = save()
    finally:
        save()
    with tables.changing() as db:  # Only now is it known which of the missing files were just moved.
        sweep(db)
    return report
