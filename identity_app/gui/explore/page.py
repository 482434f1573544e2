"""Explore: the face model, and maps of the gallery."""

from PySide6.QtWidgets import QTabWidget

from identity_app.evaluation.exploring import FaceModel
from identity_app.gui import tasks
from identity_app.gui.explore.faces import Faces
from identity_app.gui.explore.maps import Maps
from identity_app.gui.widgets.basics import column, holding
from identity_app.gui.widgets.page import EmptyState, Page
from identity_app.gui.workspace import Workspace
from identity_app.models import installed


class ExplorePage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Explore", "What PLDA learnt: x = μ + F h + G w + ε.")
        self.tabs, self.maps, place = QTabWidget(), Maps(workspace), column(12, spacing=0)
        self.tabs.addTab(holding(place), "Face model")
        self.tabs.addTab(holding(column(12, self.maps, spacing=0)), "Map of the gallery")
        self.body.addWidget(self.tabs)
        tasks.start(
            self,
            lambda _: FaceModel(installed.load("pixels")),
            lambda model: place.addWidget(Faces(workspace, model)),
            lambda problem: place.addWidget(
                EmptyState("circle-alert", "The face model cannot be shown", problem)
            ),
        )
