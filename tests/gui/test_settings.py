from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSlider

from identity_app.gui import theme
from identity_app.models.recogniser import Recogniser
from identity_app.models.registry import FRONT_ENDS
from identity_app.recognition.settings import Settings
from tests import needs
from tests.gui.samples import Gate


def choose_face_recogniser(user, name):
    box = user.find("Face recogniser", QComboBox)
    user.waits(lambda: box.findText(name) >= 0)
    user.qtbot.keyClicks(box, name[0])
    return box


def test_changing_the_recogniser_embeds_the_gallery_again(user, enrolled, workspace):
    user.opens("Settings")
    choose_face_recogniser(user, "pixels")
    user.sees("Now using pixels")
    assert Settings.load().face == "pixels"
    vectors = enrolled.vectors("face", workspace.identity.recogniser("face").fingerprint)
    assert len(vectors) == 24 and all(code for *_, code in vectors)


def test_cancelling_that_leaves_the_recogniser_as_it_was(user, enrolled, monkeypatch):
    gate = Gate(monkeypatch, Recogniser, "embed")
    user.opens("Settings")
    box = choose_face_recogniser(user, "pixels")
    user.waits(gate.reached.is_set)
    user.clicks("Cancel")
    gate.open()
    user.sees("The recogniser is as it was")
    user.waits(lambda: box.currentText() == Settings().face and box.isEnabled())
    assert Settings.load() == Settings()


def test_the_networks_are_offered_once_and_fetched_only_when_asked(user, window, hub):
    window.resume()
    user.sees("Better with faces and voices")
    user.sees("SFace for faces, 11\N{NO-BREAK SPACE}MB from huggingface.co, and CAM++ for voices, 28")
    user.waits_for_work()
    assert not hub.asked
    user.clicks("Download")
    user.sees("Now using sface and campplus")
    assert len(hub.asked) == 3 and Settings.load() == Settings("sface", "campplus")


def test_each_network_can_be_had_alone_and_one_failing_does_not_lose_the_other(user, hub):
    hub.paths[1].unlink()
    user.opens("Settings")
    user.clicks("Download SFace")
    user.sees("Cannot download")
    assert not any("campplus" in each for each in hub.asked)
    user.clicks("Download both")
    user.sees("Now using campplus. Cannot download")
    assert Settings.load() == Settings(voice="campplus")


def test_the_offer_leads_to_each_network_alone(user, window):
    window.resume()
    user.clicks("Choose networks in Settings")
    user.find("Download CAM++")


def test_the_offer_does_not_come_back(user, window):
    window.resume()
    user.clicks("No, thanks")
    window.resume()
    user.waits_for_work()
    assert "MB" not in user.text()


def test_sface_from_a_folder(user, tmp_path):
    user.opens("Settings")
    user.will_choose(tmp_path)
    user.clicks("From a folder…")
    user.sees("Nothing was changed")
    assert not FRONT_ENDS["sface"].ready
    user.will_choose(needs.real_data("models"))
    user.clicks("From a folder…")
    user.sees("Now using sface")


def test_strictness_is_in_plain_words_and_is_saved(user, workspace):
    user.opens("Settings")
    user.sees("1 in 100 strangers")
    user.qtbot.keyClick(user.find("Strictness", QSlider), Qt.Key.Key_Right)
    user.sees("1 in 1,000 strangers")
    user.waits_for_work()
    assert Settings.load().strangers_per_hundred == workspace.identity.settings.strangers_per_hundred == 0.1


def test_the_theme_changes_at_once_and_is_remembered(user, window, workspace):
    user.opens("Settings")
    user.clicks("Dark")
    assert window.grab().toImage().pixelColor(window.width() - 5, 100).name() == theme.DARK.window
    assert workspace.preferences.value("theme") == "dark"


def test_a_change_on_the_command_line_is_noticed(user, workspace):
    user.opens("Settings")
    Settings.change(strangers_per_hundred=2)
    user.sees("1 in 50 strangers")
    assert workspace.identity.settings.strangers_per_hundred == 2
