"""The user's choices, which window and command line share."""

import json
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from identity_app.errors import UserError
from identity_app.paths import home
from identity_app.writing import writing

STRICTEST, LAXEST = 0.01, 20.0
MEND_RECOGNISER = "Choose one with: identity-app models use NAME"


@dataclass(frozen=True)
class Settings:
    """What an `Identity` recognises with.

    Parameters
    ----------
    face, voice : str
        The names of the recognisers.
    strangers_per_hundred : float
        The strictness: how many strangers may get a name, from 0.01 to 20.
    """

    face: str = "descriptor"
    voice: str = "ivector"
    strangers_per_hundred: float = 1.0

    def __post_init__(self) -> None:
        if not (isinstance(self.face, str) and isinstance(self.voice, str)):
            raise UserError(f"A recogniser's name is not text. {MEND_RECOGNISER}")
        strictness = self.strangers_per_hundred
        if not (isinstance(strictness, int | float) and STRICTEST <= strictness <= LAXEST):
            raise UserError(
                f"Choose from {STRICTEST:g} to {LAXEST:g} strangers in a hundred, not {strictness!r}, "
                "with: identity-app models strictness N"
            )

    @staticmethod
    def path() -> Path:
        return home() / "settings.json"

    @staticmethod
    def load() -> "Settings":
        try:
            return Settings(**_saved())
        except UserError as error:
            raise UserError(f"The settings in {Settings.path()} cannot be used. {error}") from error

    @staticmethod
    def change(**changes: Any) -> None:
        """It works whatever else is wrong in the file, since it is how a wrong value is mended."""
        Settings(**changes)
        with suppress(UserError):
            changes = _saved() | changes
        with writing(Settings.path()) as partial:
            partial.write_text(json.dumps(changes, indent=2))


def _saved() -> dict[str, Any]:
    try:
        saved, known = json.loads(Settings.path().read_bytes()), {each.name for each in fields(Settings)}
        return {name: value for name, value in saved.items() if name in known}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, AttributeError) as error:
        raise UserError("The file is not readable JSON. Delete it to reset them.") from error
