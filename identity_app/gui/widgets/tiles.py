"""A grid of painted tiles, which stays smooth however many there are."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QHelpEvent, QImage, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from identity_app.gui import icons, theme
from identity_app.gui.widgets.basics import fill, styled, tooltip
from identity_app.gui.widgets.images import draw_rounded
from identity_app.words import printable

Index = QModelIndex | QPersistentModelIndex
Flag = QItemSelectionModel.SelectionFlag
Draw = Callable[[QPainter, QRectF, Any], None]

GAP = 4
SCROLL_BAR = 12


class Tiles(QListView):
    """`draw` paints an item. `describe` puts it in words, for screen readers, tooltips and type-ahead."""

    picked = Signal()  # `selected` has changed
    opened = Signal(object)  # by double click or Enter

    def __init__(
        self,
        name: str,
        size: QSize,
        draw: Draw,
        describe: Callable[[Any], str],
        *,
        key: Callable[[Any], Hashable] = id,
        many: bool = True,
        strip: bool = False,
    ) -> None:
        super().__init__(flow=QListView.Flow.LeftToRight, isWrapping=not strip, uniformItemSizes=True)
        self.items: Sequence[Any] = []
        self.draw, self._describe, self._key, self._least = draw, describe, key, size
        # Laying out asks the model about every row, so it is one of Qt's own and not written in Python.
        self._words = QStringListModel(self)
        self.setModel(self._words)
        self.setItemDelegate(_Delegate(self))
        self.setGridSize(size)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(
            self.SelectionMode.ExtendedSelection if many else self.SelectionMode.SingleSelection
        )
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        styled(self, role="grid").setAccessibleName(name)
        if strip:
            self.setFixedHeight(size.height() + SCROLL_BAR)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        else:
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().selectionChanged.connect(self.picked)
        self.doubleClicked.connect(lambda index: self.opened.emit(self.items[index.row()]))

    def show_items(self, items: Sequence[Any]) -> None:
        """What was selected stays so, and the view stays where it was."""
        keys, self.items = set(map(self._key, self.selected())), items
        self._words.setStringList([self._describe(item) for item in items])
        if rows := [row for row, item in enumerate(items) if keys and self._key(item) in keys]:
            self.setAutoScroll(False)
            self.select(*rows)  # The arrow keys go on from there.
            self.setAutoScroll(True)
        else:
            self.picked.emit()

    def selected(self) -> list[Any]:
        selection = self.selectionModel().selection()
        ranges = map(selection.at, range(selection.size()))
        return [item for part in ranges for item in self.items[part.top() : part.bottom() + 1]]

    def select(self, *rows: int) -> None:
        """And scroll to the first."""
        self.selectionModel().setCurrentIndex(self._words.index(rows[0]), Flag.NoUpdate)
        selection = QItemSelection()
        for first, last in _runs(rows):
            selection.select(self._words.index(first), self._words.index(last))
        self.selectionModel().select(selection, Flag.ClearAndSelect)

    def redraw(self) -> None:
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isWrapping():
            room = self.width() - SCROLL_BAR
            self.setGridSize(QSize(room // max(1, room // self._least.width()), self._least.height()))
        super().resizeEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(30)  # Qt would scroll three whole rows per notch.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (chosen := self.selected()):
            self.opened.emit(chosen[0])
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self.indexAt(event.pos()).data() or ""), self)
            return True
        return super().viewportEvent(event)


class _Delegate(QStyledItemDelegate):
    def __init__(self, tiles: Tiles) -> None:
        super().__init__(tiles)
        self._tiles = tiles

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._tiles.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        place, state = QRectF(option.rect).adjusted(0, 0, -GAP, -GAP), option.state
        if state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            role = "accent_soft" if state & QStyle.StateFlag.State_Selected else "well"
            fill(painter, place, theme.colour(role), 10)
        painter.save()
        self._tiles.draw(painter, place, self._tiles.items[index.row()])
        painter.restore()
        if state & QStyle.StateFlag.State_HasFocus and state & QStyle.StateFlag.State_KeyboardFocusChange:
            painter.setPen(theme.colour("accent"))
            painter.drawRoundedRect(place, 10, 10)


def write(
    painter: QPainter,
    line: QRectF,
    text: str,
    role: str = "text",
    *,
    strong: bool = False,
    centred: bool = True,
) -> None:
    """One line of a tile."""
    font = painter.font()
    font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    painter.setFont(font)
    painter.setPen(theme.colour(role))
    shown = painter.fontMetrics().elidedText(printable(text), Qt.TextElideMode.ElideRight, int(line.width()))
    painter.drawText(line, Qt.AlignmentFlag.AlignCenter if centred else Qt.AlignmentFlag.AlignVCenter, shown)


def draw_avatar(
    painter: QPainter, place: QRectF, image: QImage | None, name: str = "", icon: str = ""
) -> None:
    """The image, or else the name's initials, or else an icon."""
    if image:
        return draw_rounded(painter, image, place, place.width() / 2)
    fill(painter, place, theme.colour("accent_soft" if name else "well"), place.width() / 2)
    if not name:
        margin = place.width() / 4
        return icons.draw(painter, icon or "user", place.adjusted(margin, margin, -margin, -margin))
    painter.save()
    font = painter.font()
    font.setPixelSize(round(place.height() * 0.36))
    font.setWeight(font.Weight.DemiBold)
    painter.setFont(font)
    painter.setPen(theme.colour("accent"))
    initials = "".join(word[0] for word in name.split()[:2]).upper()
    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, initials)
    painter.restore()


def draw_badge(
    painter: QPainter,
    place: QRectF,
    image: QImage | None,
    title: str,
    detail: str,
    *,
    icon: str = "",
    role: str = "text",
) -> None:
    """A tile with a round picture above two lines of text, or beside them if it is wide."""
    upright = place.width() < 2 * place.height()
    side = place.height() - (64 if upright else 12)
    face = QRectF(place.center().x() - side / 2, place.top() + 10, side, side)
    line = QRectF(place.left() + 6, face.bottom() + 6, place.width() - 12, 20)
    if not upright:
        face.moveTo(place.left() + 8, place.top() + 6)
        line = QRectF(face.right() + 10, place.center().y() - 19, place.width() - side - 24, 20)
    draw_avatar(painter, face, image, "" if icon else title, icon)
    write(painter, line, title, role, strong=True, centred=upright)
    write(painter, line.translated(0, 18), detail, "muted", centred=upright)


def draw_thumbnail(
    painter: QPainter, place: QRectF, image: QImage | None, caption: str, *, icon: str, flagged: bool = False
) -> None:
    """A tile with a square picture above its caption."""
    side = min(place.width() - 16, place.height() - 36)
    square = QRectF(place.center().x() - side / 2, place.top() + 8, side, side)
    if flagged:
        fill(painter, square.adjusted(-3, -3, 3, 3), theme.colour("warning"), 11)
    if image:
        draw_rounded(painter, image, square, 8)
    else:
        fill(painter, square, theme.colour("well"), 8)
        icons.draw(painter, icon, square.adjusted(side / 3, side / 3, -side / 3, -side / 3))
    line = QRectF(place.left() + 6, square.bottom() + 4, place.width() - 12, 20)
    write(painter, line, caption, "warning" if flagged else "muted", strong=flagged)


def _runs(rows: Sequence[int]) -> list[tuple[int, int]]:
    among = set(rows)
    firsts, lasts = ([row for row in rows if row + step not in among] for step in (-1, 1))
    return list(zip(firsts, lasts, strict=True))
