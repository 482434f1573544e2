"""Where the app finds what it ships, and keeps what it stores."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the resources inside the package; a checkout has them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"


def home() -> Path:
    """The folder of the default gallery, the settings, the user's models and the caches."""
    from platformdirs import user_data_path

    return Path(os.environ.get("IDENTITY_APP_HOME") or user_data_path("identity-app", appauthor=False))


def make_private_folder(folder: Path) -> None:
    for missing in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
        missing.mkdir(mode=0o700, exist_ok=True)
