"""Compare, Train and Explore."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QPushButton, QSlider

from identity_app.gui.compare.cases import WorstErrors
from identity_app.gui.explore.faces import Faces
from identity_app.gui.explore.maps import Scatter
from identity_app.models import installed
from identity_app.recognition.demo import PEOPLE, PROBES
from identity_app.recognition.settings import Settings
from tests.evaluation.synthetic import conversation, people, saved

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def enrolled(workspace, user):
    workspace.identity.enroll_folder(PEOPLE)
    workspace.refresh()
    user.waits(lambda: len(workspace.people) == 6)


def opens_tab(user, tabs, title):
    place = [tabs.tabText(each) for each in range(tabs.count())].index(title)
    user.qtbot.mouseClick(tabs.tabBar(), LEFT, pos=tabs.tabBar().tabRect(place).center())


def compares(user, page):
    user.clicks("Compare models")
    user.waits(lambda: page.results)
    return page.results


def test_comparing_the_demo_people(user, tmp_path):
    user.window.resize(1280, 720)
    page = user.opens("Compare")
    user.clicks("Demo people")
    user.sees("Eigenfaces (Pixels + PCA)")
    user.find("Blurred", QCheckBox).click()
    user.find("Seed").setValue(7)
    user.find("minDCF prior").setValue(0.05)
    results = compares(user, page)
    user.sees("lowest equal error rate")
    user.sees("modelled as identity + session + noise")
    assert len(results.comparison.results) == 5
    chart = user.find("Plot")
    user.waits(lambda: not chart.image.isNull())
    assert chart.height() > user.window.height() / 2

    for change in (
        lambda: user.clicks("Zoom in"),
        lambda: user.qtbot.keyClick(chart, Qt.Key.Key_Left),
        lambda: user.clicks("ROC"),
        results.plots.ticks[0].click,
    ):
        before = chart.image
        change()
        user.waits(lambda before=before: chart.image != before)
    assert chart.side == 1
    width = chart.width()
    user.clicks("Enlarge")
    user.waits(lambda: chart.width() > width + 300)
    user.clicks("Shrink")

    opens_tab(user, results.tabs, "Table")
    user.sees("trained on LFW")
    header = results.table.horizontalHeader()
    user.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(40, 8))
    names = [results.table.item(line, 0).text().casefold() for line in range(5)]
    assert names == sorted(names)
    opens_tab(user, results.tabs, "Conditions")
    user.sees("Strangers named")

    opens_tab(user, results.tabs, "Worst errors")
    user.sees("Two people")
    opens_tab(user, results.tabs, "Probe")
    user.will_choose(PROBES / "coral.jpg")
    user.clicks("Choose a file…")
    user.sees("Synthetic Coral")
    opens_tab(user, results.tabs, "Protocol")
    user.sees("--condition blurred --folds 3 --seed 7 --prior 0.05")
    user.will_choose(tmp_path / "mine")
    page.export.menu().actions()[0].trigger()
    user.waits((tmp_path / "mine.html").exists)


def test_too_little_data_is_explained_and_a_run_can_be_cancelled(user):
    page = user.opens("Compare")
    user.clicks("The gallery")
    user.clicks("Compare models")
    user.sees("There are no face samples in the gallery")
    user.clicks("Demo people")
    user.clicks("Compare models")
    user.clicks("Cancel")
    user.waits_for_work()
    assert page.results is None
    user.find("Compare models")


def test_a_removed_person_does_not_live_on_in_a_comparison(user, workspace, enrolled):
    page = user.opens("Compare")
    user.clicks("Voices")
    user.clicks("The gallery")
    opens_tab(user, compares(user, page).tabs, "Worst errors")
    user.sees("Two people")
    [errors] = user.visible(WorstErrors)
    play = user.visible(QPushButton, errors)[0]
    user.qtbot.mouseClick(play, LEFT)
    user.waits(lambda: errors.player.seconds > 0 and play.text() == "Stop")
    workspace.identity.gallery.remove([workspace.people[0].id])
    user.sees("The gallery has changed")
    assert page.results is None


def test_comparing_vectors(user, tmp_path):
    page = user.opens("Compare")
    user.will_choose(saved(people(), tmp_path / "x.npz"))
    user.clicks("Choose the test data: vectors")
    names = [each.name for each in compares(user, page).comparison.results]
    assert "PLDA" in names[0] and "Vectors + Cosine" in names


def test_comparing_diarisation(user, tmp_path):
    page = user.opens("Compare")
    user.clicks("Voices")
    user.drops(page.setup.data, conversation(tmp_path / "talks"))
    compares(user, page)
    user.sees("lowest diarisation error rate")
    chart = user.find("Errors")
    user.waits(lambda: not chart.image.isNull())


def test_from_the_gallery_to_the_recogniser_in_use(user, workspace, enrolled):
    page = user.opens("Train")
    user.clicks("The gallery")
    user.types("Name", "../x")
    user.clicks("Start training")
    user.sees("cannot name a recogniser")
    user.types("Name", "my camera")
    user.clicks("Start training")
    user.sees("descriptor (in use)")
    user.waits(lambda: not page.chart.image.isNull())
    assert len(page.likelihoods) > 2
    assert "my camera" not in installed.paths()
    user.sees("Keep descriptor")  # It names all six already.
    user.find("Keep the present one")
    user.clicks("Use anyway")
    user.waits_for_work()
    assert Settings.load().face == "my camera"
    assert workspace.identity.recogniser("face").description == "descriptor, adapted to 6 people"


def test_training_from_nothing_can_be_cancelled(user):
    page = user.opens("Train")
    user.drops(page, PEOPLE)
    user.clicks("Train from nothing")
    user.clicks("Start training")
    user.clicks("Cancel")
    user.waits_for_work()
    assert page.outcome is None
    user.clicks("Start training")
    user.sees("could not be tested")
    assert "6 people" in page.outcome.model.description


def test_each_slider_moves_its_own_part_of_the_face(user):
    user.opens("Explore")
    assert " and " in user.find("h1").accessibleDescription()
    user.waits_for_work()
    [faces] = user.visible(Faces)

    def flat():
        return [len(set(bytes(each.image.constBits()))) == 1 for each in faces.pictures]

    assert flat() == [False] * 5
    user.clicks("Mean face")
    assert flat() == [False, False, True, True, True]
    user.qtbot.keyClick(user.find("w2", QSlider), Qt.Key.Key_End)
    assert flat() == [False, False, True, False, True]
    user.clicks("Mean face")
    user.clicks("New person")
    assert flat() == [False, False, False, True, True]
    user.drops(faces, PROBES / "slate.opus")
    user.sees("not a photo")


def test_the_maps_follow_the_gallery(user, workspace):
    page = user.opens("Explore")
    opens_tab(user, page.tabs, "Map of the gallery")
    user.sees("A map needs three people")
    workspace.identity.enroll_folder(PEOPLE)
    for kind, samples in (("Faces", 24), ("Voices", 12)):
        user.clicks(kind)
        user.waits(lambda n=samples: [len(each.places()) for each in user.visible(Scatter)] == [n] * 3)
    first, *others = user.visible(Scatter)
    user.qtbot.mouseMove(first, QPoint(*np.round(first.places()[0]).astype(int).tolist()))
    user.waits(lambda: [each.lit for each in others] == [first.lit] * 2 != [-1] * 2)
