"""The offer of the optional networks, which is made once."""

from collections.abc import Callable, Sequence

from identity_app.gallery import Kind
from identity_app.gui.widgets.basics import Banner, button, styled
from identity_app.gui.workspace import Workspace
from identity_app.models.registry import downloadable

OFFERED = "offered_networks"


class NetworksOffer(Banner):
    def __init__(self, workspace: Workspace, download: Callable[[Sequence[Kind]], None]) -> None:
        buttons = (
            button("Download", lambda: download([each.kind for each in downloadable() if not each.ready])),
            button("Choose…", lambda: workspace.go_to("Settings"), name="Choose networks in Settings"),
            button("", icon="x", role="quiet", name="No, thanks"),
        )
        super().__init__("", "accent", *buttons)
        styled(self, edge="top").line.setContentsMargins(28, 4, 20, 4)
        self._workspace, self._open = workspace, False
        for each in buttons:
            each.clicked.connect(self.withdraw)
        workspace.settings_changed.connect(self._show)
        workspace.gallery_switched.connect(self._show)

    def make(self) -> None:
        if not self._workspace.preferences.contains(OFFERED):
            self._workspace.preferences.setValue(OFFERED, True)
            self._open = True
            self._show()

    def withdraw(self) -> None:
        self._open = False
        self._show()

    def _show(self) -> None:
        """The demo has a banner of its own in this place."""
        missing = [each for each in downloadable() if not each.ready]
        kinds = " and ".join(f"{each.kind}s" for each in missing)
        text = f"Better with {kinds}: {', and '.join(each.offer for each in missing)}."
        self.say(text if self._open and missing and not self._workspace.demo else "")
