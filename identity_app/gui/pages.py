"""The pages in the sidebar. Each is imported and built when it is first visited."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from identity_app.gui import system
from identity_app.gui.widgets.page import EmptyState, Page
from identity_app.gui.workspace import Workspace


class PageEntry(NamedTuple):
    title: str
    icon: str
    section: str
    needs_gallery: bool = True
    needs_devices: bool = False

    def load(self) -> Callable[[Workspace], QWidget]:
        """The page called Live is `gui.live.page.LivePage`, and so on. Any thread may call this."""
        if self.needs_devices and (problem := system.multimedia_problem()):
            return lambda _: self._without_devices(problem)
        return getattr(import_module(f"identity_app.gui.{self.title.lower()}.page"), f"{self.title}Page")

    def _without_devices(self, problem: str) -> QWidget:
        page = Page(self.title)
        page.body.addWidget(EmptyState("video-off", "Camera and microphone cannot be used yet", problem))
        return page


PAGES = {
    entry.title: entry
    for entry in (
        PageEntry("People", "users", "Recognise"),
        PageEntry("Live", "video", "Recognise", needs_devices=True),
        PageEntry("Identify", "scan-face", "Recognise"),
        PageEntry("Verify", "badge-check", "Recognise"),
        PageEntry("Library", "images", "Recognise"),
        PageEntry("Compare", "chart-spline", "Study", needs_gallery=False),
        PageEntry("Train", "graduation-cap", "Study", needs_gallery=False),
        PageEntry("Explore", "telescope", "Study", needs_gallery=False),
        PageEntry("Settings", "settings", "", needs_gallery=False),
    )
}
