"""One answer of the stream, in a picture and a few words."""

from PySide6.QtWidgets import QWidget

from identity_app.gui import theme
from identity_app.gui.portraits import Portraits
from identity_app.gui.views.avatar import Avatar
from identity_app.gui.widgets.basics import STRETCH, Elided, column, row, styled, tooltip
from identity_app.recognition.answers import Answer
from identity_app.words import percent, printable, shown_name


def headline(answer: Answer, unnamed: str = "Unknown") -> str:
    if answer.name:
        return shown_name(answer.name)
    return f"Could be {printable(answer.could_be)}" if answer.could_be else unnamed


class Who(QWidget):
    def __init__(self, portraits: Portraits, name: str, icon: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._icon, self._avatar = icon, Avatar(portraits, 44)
        self.headline, self.detail = Elided("", "heading"), Elided("", "small")
        line = row(self._avatar, column(STRETCH, self.headline, self.detail, STRETCH, spacing=1), spacing=12)
        line.setStretch(1, 1)
        self.setLayout(line)

    def show_answer(self, answer: Answer, detail: str = "", unnamed: str = "Unknown") -> None:
        if answer.name:
            best = answer.candidates[0]
            self._avatar.show_person(best.person, best.name)
            self._say(headline(answer), detail or f"{percent(best.probability)} sure", "good")
        else:
            self._avatar.show_image(None, "circle-question-mark")
            why = "Not sure enough" if answer.could_be else answer.message or "Nobody enrolled fits"
            self._say(headline(answer, unnamed), detail or why, theme.level(answer.status))

    def show_nobody(self, headline: str, detail: str = "") -> None:
        self._avatar.show_image(None, self._icon)
        self._say(headline, detail, "muted")

    def _say(self, headline: str, detail: str, tone: str) -> None:
        styled(self.headline, tone=tone).setText(headline)
        self.detail.setText(detail)
        self.detail.setVisible(bool(detail))
        self.setToolTip(tooltip(f"{headline}\n{detail}".strip()))
        self.setAccessibleDescription(f"{headline}. {detail}")
