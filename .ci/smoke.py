"""Put the app's libraries to work once. CI runs this on their lower bounds and on the newest Python."""

import json
import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pillow_heif
from PIL import Image
from PySide6.QtWidgets import QApplication

import identity_app
from identity_app.gui.launch import open_window
from identity_app.gui.pages import PAGES

DEMO = Path(__file__).resolve().parents[1] / "resources" / "demo"


def run(*arguments: object, status: int = 0) -> str:
    command = [sys.executable, "-m", "identity_app", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status and "Traceback" not in result.stderr, (arguments, result.stderr)
    return result.stdout


def import_everything() -> None:
    for module in pkgutil.walk_packages(identity_app.__path__, "identity_app."):
        if not module.name.endswith("__main__"):
            import_module(module.name)


def use_the_commands(folder: Path) -> None:
    assert "--front-end" in run("compare", "--help")
    run("compare", "no such kind", status=2)

    run("enroll", "Violet", *(DEMO / "people" / "Synthetic Violet").iterdir())
    pillow_heif.from_pillow(Image.open(DEMO / "people/Synthetic Violet/photo-1.jpg")).save(folder / "a.heic")
    lines = run("identify", "--json", folder / "a.heic", DEMO / "probes" / "violet.mp4").splitlines()
    named = sorted((answer["kind"], answer["name"]) for answer in map(json.loads, lines))
    assert named == [("face", "Violet"), ("face", "Violet"), ("voice", "Violet")], named

    models = ["--front-end", "pixels", "--back-end", "all"]
    run("compare", "face", "--demo", *models, "--report", folder / "report.html")
    assert "Heavy-tailed PLDA" in (folder / "report.html").read_text("utf-8")


def show_every_page() -> None:
    errors = []
    sys.excepthook = lambda _, error, __: errors.append(error)  # Qt only prints what a slot raises.
    app = QApplication(["smoke", "-platform", "offscreen"])
    window = open_window()
    for title in PAGES:
        window.go_to(title)
        app.processEvents()
        assert not window.grab().isNull()
    window.close()
    sys.excepthook = sys.__excepthook__
    if errors:
        raise ExceptionGroup("The window raised", errors)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["IDENTITY_APP_HOME"] = f"{folder}/home"
        import_everything()
        use_the_commands(Path(folder))
        show_every_page()
    print("The commands and the window work.")
