"""The models that can be chosen, kept up to date off the GUI thread."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from identity_app.gallery.records import KINDS
from identity_app.gui import tasks
from identity_app.gui.workspace import Workspace
from identity_app.progress import Progress


@dataclass(frozen=True)
class Offer:
    """The models of one kind, as titles by name."""

    front_ends: dict[str, str]
    back_ends: dict[str, str]
    recognisers: list[str]
    usual: list[str]
    unavailable: dict[str, str]
    ladder: dict[str, str]  # what each step does, by its name
    conditions: list[str]


def _offers(_: Progress) -> dict[str, Offer]:
    """Slow the first time: it loads the engine and the recognisers."""
    from identity_app.evaluation import choosing
    from identity_app.evaluation.conditions import CONDITIONS
    from identity_app.evaluation.explanations import METHODS
    from identity_app.models.registry import types_of
    from identity_app.training.back_ends import BACK_ENDS

    return {
        kind: Offer(
            {name: each.title for name, each in types_of(kind).items()},
            {name: METHODS[name].title for name in BACK_ENDS},
            choosing.recognisers_of(kind),
            [*choosing.usual_front_ends(kind), *choosing.USUAL_BACK_ENDS],
            {
                name: f"Download {each.title} in Settings first."
                for name, each in types_of(kind).items()
                if not each.ready
            },
            {each.name: each.about for each in choosing.ladder(kind)},
            list(CONDITIONS[kind]),
        )
        for kind in KINDS
    }


class Catalogue(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.offers: dict[str, Offer] = {}  # by kind; empty until it has loaded
        workspace.settings_changed.connect(self._load)
        self._load()

    def _load(self) -> None:
        tasks.start(self, _offers, self._loaded, self._workspace.complain)

    def _loaded(self, offers: dict[str, Offer]) -> None:
        if offers != self.offers:
            self.offers = offers
            self.changed.emit()
