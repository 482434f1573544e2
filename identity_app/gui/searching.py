"""Matching what is typed in a search field."""

import unicodedata


def searchable(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    return "".join(
        each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each)
    ).casefold()
