"""Labels, buttons, cards and layouts, in the app's style."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from identity_app.gui import icons
from identity_app.words import printable

L = TypeVar("L", bound=QBoxLayout)
W = TypeVar("W", bound=QWidget)

STRETCH = None
Item = QWidget | QLayout | int | None
"""In a row or a column, a number is a gap and `STRETCH` takes the spare room."""


def styled(widget: W, **properties: str) -> W:
    """Set the `role` or the `tone` (good, warning, bad, accent, muted) by which the style sheet knows it."""
    changed = {name: value for name, value in properties.items() if (widget.property(name) or "") != value}
    for name, value in changed.items():
        widget.setProperty(name, value)
    if changed and widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().polish(widget)
        widget.update()
    return widget


def named(widget: W, name: str) -> W:
    """For screen readers."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: str = "", *, tone: str = "", wrap: bool = False) -> QLabel:
    """Roles: title, large, heading, strong, muted, small and chip."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if role == "chip":
        made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return styled(made, role=role, tone=tone)


class Elided(QLabel):
    """One line that ends in … if it has to: for names and file names."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        styled(self, role=role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            printable(self.text()), Qt.TextElideMode.ElideRight, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, shown)


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML. This keeps it plain."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For buttons, menus and tabs, where & would mark a shortcut."""
    return text.replace("&", "&&")


def button(
    text: str,
    on_click: Callable[[], object] | None = None,
    *,
    icon: str = "",
    role: str = "",
    name: str = "",
) -> QPushButton:
    """Roles: primary and quiet. One with no text needs a `name`, which is also its tooltip."""
    made = styled(QPushButton(literal(text), autoDefault=False), role=role)
    made.setAccessibleName(name or text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if name:
        made.setToolTip(tooltip(name))
    if icon:
        made.setIcon(icons.icon(icon, "on_accent" if role == "primary" else "muted"))
        made.setIconSize(QSize(20 if text else 16, 16))
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def row(*items: Item, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def holding(layout: QLayout) -> QWidget:
    """A layout as a widget, which can be hidden or stacked."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(styled(holding(layout), role="scrolled"))
    return area


def clear(layout: QLayout) -> None:
    """Delete all that the layout holds."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def fill(painter: QPainter, place: QRectF, colour: QColor, radius: float) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(place, radius, radius)
    painter.restore()


class Glyph(QWidget):
    """An icon on its own."""

    def __init__(self, name: str, role: str = "muted", size: int = 18) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.set(name, role)

    def set(self, name: str, role: str = "muted") -> None:
        self._name, self._role = name, role
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icons.draw(painter, self._name, self.rect(), self._role)


class Card(QFrame):
    """A raised panel. Add to its `body`, or beside its title to `header`."""

    def __init__(self, title: str = "", *items: Item) -> None:
        super().__init__()
        styled(self, role="card").setAccessibleName(title)
        self.header = row(label(title, "heading"), STRETCH) if title else row()
        self.body = column(self.header, *items, spacing=10)
        self.body.setContentsMargins(16, 14, 16, 14)
        self.setLayout(self.body)


class Banner(QFrame):
    """A message within a page, with buttons if there is something to do. Hidden while it has no text."""

    def __init__(self, text: str = "", tone: str = "accent", *buttons: QPushButton) -> None:
        super().__init__()
        self._glyph, self.message = Glyph("info"), label(wrap=True)
        self.line = row(self._glyph, self.message, *buttons, spacing=10)
        self.line.setStretch(1, 1)
        self.line.setContentsMargins(12, 8, 8, 8)
        styled(self, role="banner").setLayout(self.line)
        self.say(text, tone)

    def say(self, text: str, tone: str = "accent") -> None:
        glyphs = {"good": "circle-check", "warning": "triangle-alert", "bad": "circle-alert"}
        self._glyph.set(glyphs.get(tone, "info"), tone)
        self.message.setText(text)
        styled(self, tone=tone).setAccessibleName(text)
        if not text or self.parentWidget():  # Shown without a parent, it would be a window.
            self.setVisible(bool(text))


def _filled(layout: L, items: tuple[Item, ...], spacing: int) -> L:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
