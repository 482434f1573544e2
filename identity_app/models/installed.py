"""The installed recognisers: those that ship with the app, and those that the user trained."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.models import model_file
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import FrontEnd, FrontEndType, named, type_of
from identity_app.paths import RESOURCES, home

if TYPE_CHECKING:
    from identity_app.face.finders import Finder

SHIPPED = RESOURCES / "models"
ALIGNER = RESOURCES / "aligner.npz"


def paths() -> dict[str, Path]:
    """Each recogniser's file, by its name."""
    folders = SHIPPED, home() / "models"
    return {path.stem: path for folder in folders for path in sorted(folder.glob("[!.]*.npz"))}


def load(name: str) -> Recogniser:
    known = paths()
    if name not in known:
        raise UserError(f"There is no recogniser called {name!r}. Choose one of: {', '.join(known)}.")
    return _load(known[name], known[name].stat().st_mtime_ns, home())


def ready(name: str) -> Recogniser:
    """`load`, but only if it needs no download."""
    recogniser = load(name)
    type_of(recogniser.front_end).require()
    return recogniser


def usable() -> dict[str, Recogniser]:
    """Those that can run now."""
    found = {}
    for name in paths():
        with suppress(UserError):
            found[name] = ready(name)
    return found


def install(name: str, recogniser: Recogniser, *, replace: bool = False) -> None:
    model_file.write(recogniser, place_for(name, recogniser.kind, replace=replace))


def is_taken(name: str) -> bool:
    return (home() / "models" / f"{name}.npz").exists()


def place_for(name: str, kind: Kind, *, replace: bool = False) -> Path:
    """Where a recogniser would be installed. It replaces another only on request, and one of its own kind."""
    if not re.fullmatch(r"\w[\w .-]{0,60}", name):
        raise UserError(f"{name!r} cannot name a recogniser. Use letters, digits, spaces and hyphens.")
    if (SHIPPED / f"{name.lower()}.npz").exists():
        raise UserError(f"{name!r} is a built-in recogniser. Choose another name.")
    if is_taken(name) and not replace:
        raise UserError(f"A recogniser is called {name!r} already. Choose another name, or add --overwrite.")
    if (old := _kind_of(name)) not in (kind, None):
        raise UserError(
            f"{name!r} is a {old} recogniser, which a {kind} one cannot replace. Choose another name."
        )
    return home() / "models" / f"{name}.npz"


def _kind_of(name: str) -> Kind | None:
    with suppress(UserError):  # It is missing or damaged.
        return Recogniser.load(home() / "models" / f"{name}.npz").kind
    return None


@cache
def shipped(name: str) -> Any:
    """The aligner, or the front-end of a built-in recogniser."""
    if name == "aligner":
        return model_file.load(ALIGNER, named("face.alignment:Aligner"))[0]
    return load(name).front_end


def front_end_of(entry: FrontEndType) -> FrontEnd:
    """The front-end as the app ships it."""
    entry.require()
    return named(entry.path)(*entry.arguments(shipped))


def finder_for(front_end: FrontEnd) -> "Finder":
    """The finder that goes with a face front-end. Those who share one get the same object."""
    return _finder(type_of(front_end).finder, home())


# These two hold the place of the networks, so they are cached for each home.


@cache
def _finder(make: Any, home: Path) -> "Finder":
    return make(shipped)


@lru_cache(maxsize=8)
def _load(path: Path, modified: int, home: Path) -> Recogniser:
    return Recogniser.load(path)
