"""Remembered folders, who appears in which of their files, and XMP."""

from identity_app.library.exporting import copy_to, export_csv
from identity_app.library.library import Library
from identity_app.library.records import Entry, Folder, Medium, Occurrence, Standing

__all__ = ["Entry", "Folder", "Library", "Medium", "Occurrence", "Standing", "copy_to", "export_csv"]
