"""The Library page."""

import os
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QStackedWidget, QWidget

from identity_app.gui import tasks
from identity_app.gui.library.browse import Browser
from identity_app.gui.library.folders import Folders
from identity_app.gui.library.librarian import Librarian
from identity_app.gui.library.pictures import Pictures
from identity_app.gui.library.strangers import Strangers
from identity_app.gui.library.suggestions import Suggestions
from identity_app.gui.library.viewer import EntryViewer, Wanted
from identity_app.gui.views.doubts import ask_about_held
from identity_app.gui.widgets.basics import STRETCH, Banner, button, column, holding, label, row
from identity_app.gui.widgets.choice import Choice
from identity_app.gui.widgets.files import Drops, choose_folder
from identity_app.gui.widgets.page import EmptyState, Page
from identity_app.gui.widgets.progress import ProgressStrip
from identity_app.gui.widgets.report import show_report
from identity_app.gui.workspace import WATCH_MS, Workspace
from identity_app.library import Entry, Library, Occurrence
from identity_app.library.library import Confirmation
from identity_app.library.scan import ScanReport
from identity_app.progress import Progress
from identity_app.words import counted, shown_name

ABOUT = "Find everyone in years of photos, recordings and videos"
WELCOME = "Add a folder, or drop one here. It is remembered, and its files are never changed."
TABS = "Browse", "Suggestions", "Strangers", "Folders"
BROWSE, SUGGESTIONS, STRANGERS, FOLDERS = range(4)

View = Browser | Suggestions | Strangers | Folders | EntryViewer
V = TypeVar("V", bound=View)


class LibraryPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Library", ABOUT)
        self._workspace = workspace
        librarian = self.librarian = Librarian(workspace, self)
        self._faces, self._covers = Pictures(librarian, Library.thumbnail), Pictures(librarian, Library.cover)
        self._tabs, self._stack = Choice("Views", *TABS), QStackedWidget()
        self.scanning, self.strip = ProgressStrip(), ProgressStrip()
        self.scanning.cancel.setText("Stop")
        self._held: list[tuple[np.ndarray, str, Confirmation]] = []
        # Not a dialog, which would take the keys of someone who is typing the next name.
        self._doubts = Banner("", "warning", button("Decide…", self._ask_about_held))
        self._offer = Banner("", "accent", button("Enrol them", self._enrol_tagged))
        self._welcome = EmptyState(
            "images", "", "", button("Choose a folder…", self._choose, icon="folder", role="primary")
        )
        self._status = label(role="muted")
        self._bar = holding(row(self._tabs, STRETCH, self._status))
        self._main = holding(column(self._bar, self._stack, spacing=12))
        self._add = button("Add a folder…", self._choose, icon="folder-plus")
        self.tools.addWidget(self._add)
        self.body.setSpacing(10)
        for widget in (self.scanning, self.strip, self._doubts, self._offer):
            self.body.addWidget(widget)
        self._blank = QWidget()  # until it is known which of the other two to show
        for whole in (self._welcome, self._main, self._blank):
            self.body.addWidget(whole, 1)

        Drops(self, self.take)
        self._watch = QTimer(self, interval=WATCH_MS)  # for a scan, and for other programs
        self._watch.timeout.connect(librarian.watch)
        self._tabs.chosen.connect(self.show_tab)
        librarian.changed.connect(self._refresh)
        librarian.looking.connect(self._follow_look)
        librarian.held.connect(self._hold)
        workspace.gallery_switched.connect(self._reset)
        workspace.gallery_changed.connect(self._look)
        workspace.settings_changed.connect(self._follow_settings)
        self._reset()

    # Each view is built when it is first wanted: all at once would hold up the window.

    @cached_property
    def browser(self) -> Browser:
        made = self._stacked(Browser(self.librarian, self._covers))
        made.opened.connect(self._open_entry)
        made.working.connect(self._follow_work)
        return made

    @cached_property
    def suggestions(self) -> Suggestions:
        made = self._stacked(Suggestions(self.librarian, self._faces))
        made.tiles.shown.connect(self._open_occurrence)
        return made

    @cached_property
    def strangers(self) -> Strangers:
        made = self._stacked(Strangers(self.librarian, self._faces))
        made.tiles.shown.connect(self._open_occurrence)
        return made

    @cached_property
    def folders(self) -> Folders:
        made = self._stacked(Folders(self.librarian))
        made.scan_wanted.connect(self.scan)
        made.working.connect(self._follow_work)
        return made

    @cached_property
    def viewer(self) -> EntryViewer:
        made = self._stacked(EntryViewer(self.librarian, self._faces))
        made.closed.connect(lambda: self.show_tab(self._tab))
        return made

    def take(self, paths: list[Path]) -> None:
        if files := [each for each in paths if not os.path.isdir(each)]:
            return self._workspace.complain(
                f"{files[0].name} is not a folder. The library takes whole folders."
            )
        self.scan(*paths)

    def scan(self, *new: Path) -> None:
        """Remember the `new` folders, and read what has changed in all."""
        identity, demo, self._scanned = self._workspace.identity, self._workspace.demo, True
        first = demo and not new and not (self.librarian.outlook and self.librarian.outlook.folders)

        def scan(progress: Progress) -> ScanReport:
            library = Library(identity)
            library.add(*new, *([demo.album()] if first else []))
            return library.scan(progress)

        def tell(report: ScanReport) -> None:
            self.librarian.problems = report.problems
            if report.read:  # Some of those may have been edited.
                self._covers.forget()
            if report.problems:
                self._workspace.notify(
                    f"{counted(len(report.problems), 'file')} could not be read. See Folders.", "warning"
                )

        self.scanning.abandon()
        task = tasks.start(self, scan, tell, self._workspace.complain)
        self.scanning.follow(task, "Looking for changes").finished.connect(self._look)

    def show_tab(self, tab: int) -> None:
        self._tab = tab
        self._tabs.show_choice(tab)
        self.librarian.wants_strangers = tab == STRANGERS
        self._show(getattr(self, ("browser", "suggestions", "strangers", "folders")[tab]))
        self._look()

    def showEvent(self, event: QShowEvent) -> None:
        self._watch.start()
        self._look()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch.stop()

    def _stacked(self, view: V) -> V:
        self._stack.addWidget(view)
        view.reset()
        return view

    def _follow_work(self, task: tasks.Task, stage: str) -> None:
        self.strip.follow(task, stage).finished.connect(self._look)

    def _look(self) -> None:
        if self.isVisible():
            self.librarian.look()

    def _follow_look(self, task: tasks.Task) -> None:
        """Not a progress strip, which would move what the user is about to click."""
        task.progressed.connect(
            lambda stage, done, total: self._status.setText(f"{stage}… {done / max(total, 1):.0%}")
        )
        task.finished.connect(self._status.clear)

    def _follow_settings(self) -> None:
        """Another recogniser has to read the files again."""
        if self.librarian.outlook and self.librarian.outlook.folders:
            self.scan()
        self._look()

    def _reset(self) -> None:
        for strip in (self.scanning, self.strip):
            strip.abandon()
        self.librarian.reset()
        self._scanned, self._held = False, []
        for place in range(self._stack.count()):
            cast(View, self._stack.widget(place)).reset()
        for pictures in (self._faces, self._covers):
            pictures.forget()
        self._show_held()
        self.show_tab(BROWSE)

    def _show(self, view: QWidget) -> None:
        self._stack.setCurrentWidget(view)
        self._bar.setVisible(not isinstance(view, EntryViewer))
        self._refresh()
        view.setFocus()

    def _refresh(self) -> None:
        outlook, problem = self.librarian.outlook, self.librarian.problem
        if outlook and not self._scanned and (outlook.folders or self._workspace.demo):
            self.scan()
        filled = bool(outlook and outlook.folders)
        self._welcome.say(
            *(("The library cannot be used", problem) if problem else ("Add your folders once", WELCOME))
        )
        self._welcome.setVisible(bool(problem or (outlook and not filled)))
        self._blank.setVisible(not (problem or outlook))
        self._main.setVisible(filled)
        self._add.setVisible(filled)
        tagged = len(outlook.tagged) if outlook and self._tab == BROWSE else 0
        self._offer.say(
            f"Other programs have named {counted(tagged, 'person', 'people')} in these photos."
            if tagged
            else ""
        )
        if not (outlook and filled):
            return self.subtitle.setText(ABOUT)
        census = outlook.census
        self.subtitle.setText(
            f"{counted(len(census.counts), 'person', 'people')} in {counted(len(census.files), 'file')}"
        )
        waiting = sum(map(len, self.librarian.suggestions.values()))
        self._tabs.findChildren(QAbstractButton)[SUGGESTIONS].setText(
            f"{TABS[SUGGESTIONS]} ({waiting:,})" if waiting else TABS[SUGGESTIONS]
        )
        cast(View, self._stack.currentWidget()).refresh()

    def _choose(self) -> None:
        if folder := choose_folder(self, "Add a folder of photos, recordings or videos"):
            self.take([folder])

    def _open(self, paths: list[str], place: int, wanted: Wanted) -> None:
        self.viewer.open(paths, place, wanted)
        self._show(self.viewer)

    def _open_entry(self, entries: list[Entry], place: int, names: list[str]) -> None:
        self._open([each.path for each in entries], place, lambda each: each.name in names or not names)

    def _open_occurrence(self, occurrence: Occurrence) -> None:
        self._open([occurrence.path], 0, lambda each: each.id == occurrence.id)

    def _enrol_tagged(self) -> None:
        assert self.librarian.outlook

        def tell(outcome: tuple[list[str], list[tuple[str, str]]]) -> None:
            self._workspace.notify(f"Took over the names of {counted(len(outcome[0]), 'person', 'people')}.")
            if outcome[1]:
                show_report(
                    self, "Some were not enrolled. They wait under Strangers.", {"Left out": outcome[1]}
                )

        if not self.strip.task:
            task = tasks.start(
                self, self.librarian.outlook.library.enroll_tagged, tell, self._workspace.complain
            )
            self.strip.follow(task, "Enrolling").finished.connect(self._workspace.refresh)

    def _hold(self, appearances: np.ndarray, name: str, confirmation: Confirmation) -> None:
        self._held.append((appearances, name, confirmation))
        self._show_held()

    def _show_held(self) -> None:
        texts = (
            f"{shown_name(name)} is not enrolled yet. {done.enrolments[0].problem}"
            for _, name, done in self._held
        )
        self._doubts.say(next(texts, ""), "warning")

    def _ask_about_held(self) -> None:
        appearances, name, done = self._held.pop(0)
        self._show_held()
        ask_about_held(
            self._workspace, self, done.enrolments, partial(self.librarian.confirm, appearances, name)
        )
