"""The list of files that were skipped, or that need a look, and why."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from identity_app.gui.widgets.dialogs import Dialog
from identity_app.words import printable

Remarks = Sequence[tuple[str, str]]
"""Each is a file, and what there is to say of it."""


def show_report(parent: QWidget, title: str, sections: dict[str, Remarks]) -> None:
    """Files with the same remark are listed together. The text can be selected and copied."""
    paragraphs = []
    for heading, remarks in sections.items():
        files_of: dict[str, list[str]] = {}
        for file, remark in remarks:
            files_of.setdefault(remark, []).append(printable(file))
        paragraphs += [
            "\n      ".join([f"{heading}: {remark}", *files]) for remark, files in files_of.items()
        ]
    text = QPlainTextEdit("\n\n".join(paragraphs), readOnly=True, tabChangesFocus=True)
    text.setAccessibleName("Details")
    text.document().setDocumentMargin(10)
    text.setMinimumSize(640, 320)
    Dialog(parent, title, "", text, reject="Close").open()
