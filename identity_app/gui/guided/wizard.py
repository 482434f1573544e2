"""A dialog that goes through the camera's step and the microphone's, to a last page."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QStackedWidget, QWidget

from identity_app.gui.guided.step import Step
from identity_app.gui.widgets.basics import STRETCH, button, column, label, row, styled


class Wizard(QDialog):
    """`titles` has each page's title under its short name. `finish` shows on the last page."""

    def __init__(
        self,
        parent: QWidget | None,
        titles: Mapping[str, str],
        steps: Sequence[Step],
        last: QWidget,
        finish: QPushButton,
        leave: str = "Close",
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._titles, self._steps, self._finish = list(titles.values()), steps, finish
        self._ahead: list[Step] = []
        self._title, self.pages = label("", "title"), QStackedWidget()
        self._chips = [label(f"{number}  {step}", "chip") for number, step in enumerate(titles, 1)]
        for page in (*steps, last):
            self.pages.addWidget(page)
        self._skip = button("Skip", self._skip_step)
        self._next = button("Next", self._go_on, role="primary")
        buttons = row(button(leave, self.reject), STRETCH, self._skip, self._next, finish)
        whole = column(row(self._title, STRETCH, *self._chips), self.pages, buttons, spacing=14)
        whole.setContentsMargins(24, 18, 24, 18)
        self.setLayout(whole)
        self.resize(720, 620)
        for step in steps:
            step.advanced.connect(self._enable)
            step.completed.connect(self._go_on)

    def begin(self) -> None:
        """Only the steps that have a device. If none has, each says so."""
        for step in self._steps:
            step.discard()
        self.take(*[step for step in self._steps if step.has_device] or self._steps)

    def take(self, first: Step, *rest: Step) -> None:
        self._ahead = list(rest)
        first.begin()
        self._turn_to(self.pages.indexOf(first))

    def conclude(self) -> None:
        """Fill the last page."""
        raise NotImplementedError

    def _skip_step(self) -> None:
        if isinstance(step := self.pages.currentWidget(), Step):
            step.discard()
            self._go_on()

    def _go_on(self) -> None:
        if isinstance(step := self.pages.currentWidget(), Step):
            step.end()
            if self._ahead:
                self.take(*self._ahead)
            else:
                self._turn_to(len(self._steps))
                self.conclude()

    def _turn_to(self, index: int) -> None:
        self.pages.setCurrentIndex(index)
        self._title.setText(self._titles[index])
        for number, chip in enumerate(self._chips):
            styled(chip, tone="accent" if number == index else "")
        self._enable()

    def _enable(self) -> None:
        step = self.pages.currentWidget()
        taking = isinstance(step, Step)
        self._skip.setVisible(taking)
        self._next.setVisible(taking)
        self._next.setEnabled(isinstance(step, Step) and step.usable)
        self._finish.setVisible(not taking)
