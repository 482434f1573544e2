"""Light and dark colours, and the style sheet made from them."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QDir, QObject, Qt, QTemporaryDir, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from identity_app.gui.drawings import svg
from identity_app.paths import RESOURCES

Choice = Literal["system", "light", "dark"]


@dataclass(frozen=True)
class Colours:
    window: str
    sidebar: str
    card: str
    well: str  # behind pictures, and the track of a bar
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_soft: str
    on_accent: str
    good: str
    good_soft: str
    warning: str
    warning_soft: str
    bad: str
    bad_soft: str


LIGHT = Colours(
    window="#f7f8fa",
    sidebar="#eceef2",
    card="#ffffff",
    well="#e6e8ee",
    border="#d8dbe3",
    text="#1a1d24",
    muted="#5b6270",
    faint="#9aa1af",
    accent="#3558d6",
    accent_soft="#dee5fb",
    on_accent="#ffffff",
    good="#15794a",
    good_soft="#dcf2e6",
    warning="#935b00",
    warning_soft="#fcefd2",
    bad="#bf2f35",
    bad_soft="#fce4e4",
)
DARK = Colours(
    window="#17191e",
    sidebar="#111317",
    card="#20232a",
    well="#2c3039",
    border="#353a45",
    text="#e9ebf0",
    muted="#a0a7b5",
    faint="#666d7b",
    accent="#85a2ff",
    accent_soft="#263151",
    on_accent="#0e1428",
    good="#57cc92",
    good_soft="#1a3529",
    warning="#edb654",
    warning_soft="#3a2f17",
    bad="#ff8a8a",
    bad_soft="#412224",
)
_SERIES = {
    LIGHT: ("#3558d6", "#b5510d", "#15794a", "#a2359c", "#0b7590", "#bf2f35", "#6a46c8", "#6d6a00"),
    DARK: ("#85a2ff", "#ffa866", "#57cc92", "#ee93e6", "#5ccbe6", "#ff8a8a", "#b79dff", "#cfcb5c"),
}
_SHEET_ICONS = {
    "chevron-down": "muted",
    "chevron-up": "muted",
    "check": "on_accent",
    "minus": "on_accent",
}


class _State(QObject):
    changed = Signal()
    choice: Choice = "system"
    colours: Colours | None = None
    icons: QTemporaryDir | None = None


_state = _State()
changed = _state.changed
"""Emitted after the colours change. Connect a method of a QObject, so that the connection ends with it."""


def colours() -> Colours:
    return _state.colours or LIGHT


def colour(role: str) -> QColor:
    """A field of `Colours`, by name. Ask for it when painting, and the widget follows the theme."""
    return QColor(getattr(colours(), role))


def choice() -> Choice:
    return _state.choice


def is_dark() -> bool:
    return colours() is DARK


def series(index: int) -> QColor:
    """Colours that tell people or curves apart."""
    return QColor(_SERIES[colours()][index % len(_SERIES[LIGHT])])


def level(status: str) -> str:
    """The colour role for the status of an answer."""
    return {"known": "good", "unknown": "warning", "error": "bad"}.get(status, "muted")


def apply(choice: str) -> None:
    """Anything but "light" and "dark" follows the system."""
    hints = QGuiApplication.styleHints()
    if _state.colours is None:
        QApplication.setStyle("Fusion")
        hints.colorSchemeChanged.connect(_restyle)
    _state.choice = "light" if choice == "light" else "dark" if choice == "dark" else "system"
    # The title bar and the system's dialogs follow this.
    hints.setColorScheme(getattr(Qt.ColorScheme, _state.choice.capitalize(), Qt.ColorScheme.Unknown))
    _restyle()


def _restyle() -> None:
    system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = DARK if _state.choice == "dark" or (_state.choice == "system" and system_dark) else LIGHT
    if wanted is _state.colours:
        return
    _state.colours = wanted
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    points = app.font().pointSizeF()
    sizes = {"title": 1.75, "large": 1.4, "heading": 1.12, "small": 0.9}
    sheet = Template((RESOURCES / "window.qss").read_text("utf-8")).substitute(
        asdict(wanted),
        icons=_sheet_icons(),
        **{name: f"{points * scale:.1f}pt" for name, scale in sizes.items()},
    )
    app.setStyleSheet("")  # Qt sets a first sheet much faster than it replaces one.
    app.setPalette(_palette())
    app.setStyleSheet(sheet)
    changed.emit()


def _sheet_icons() -> str:
    """A style sheet takes pictures only from files."""
    _state.icons = QTemporaryDir()
    for name, role in _SHEET_ICONS.items():
        Path(_state.icons.filePath(f"{name}.svg")).write_bytes(svg(name, colour(role).name(), stroke=3))
    return QDir.fromNativeSeparators(_state.icons.path())


def _palette() -> QPalette:
    palette, role = QPalette(colour("card"), colour("window")), QPalette.ColorRole
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for name, roles in {
        "text": inks,
        "card": (role.Base, role.ToolTipBase),
        "window": (role.AlternateBase,),
        "accent": (role.Highlight, role.Link, role.Accent),
        "on_accent": (role.HighlightedText,),
        "muted": (role.PlaceholderText,),
    }.items():
        for each in roles:
            palette.setColor(each, colour(name))
    for each in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour("faint"))
    return palette
