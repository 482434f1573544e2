import subprocess
import sys

# A deadlock cannot be caught from inside, so this runs in a process of its own.
STOP_WHILE_BUILDING_WIDGETS = """
import time
from PySide6.QtWidgets import QApplication, QComboBox
from identity_app.gui.views.player import Player
from tests.files import speech

app = QApplication([])
player = Player(None, app)
for _ in range(40):
    player.play(speech("Slate").read_bytes())
    while not player.seconds:
        app.processEvents()
        time.sleep(0.002)
    player.stop()
    [box.view() for box in [QComboBox() for _ in range(30)]]
print("finished", flush=True)
"""


def test_stopping_a_recording_never_freezes_the_window(request, room):
    command = [sys.executable, "-c", STOP_WHILE_BUILDING_WIDGETS]
    done = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True, timeout=120)
    assert "finished" in done.stdout, done.stderr
