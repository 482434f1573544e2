"""Numbers and names, as the window and the terminal both put them."""

import unicodedata
from difflib import SequenceMatcher

_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling of Persian, of Indic scripts and of emoji
_OUR_WORDS = "unknown", "could be", "someone else"


def is_hidden(letter: str) -> bool:
    """Whether it shows nothing itself, and may break, reorder or recolour what follows."""
    return unicodedata.category(letter) in ("Cc", "Cf", "Zl", "Zp") and letter not in _JOINERS


def printable(text: str) -> str:
    """One line, in which nothing is hidden."""
    return text if text.isprintable() else "".join("\ufffd" if is_hidden(each) else each for each in text)


def shown_name(name: str) -> str:
    """In quotation marks if it might be read as one of our own answers, also in look-alike letters."""
    plain = "".join(
        each for each in unicodedata.normalize("NFKC", name).casefold() if each.isalpha() or each == " "
    )
    alike = any(SequenceMatcher(None, plain.strip()[: len(word)], word).ratio() > 0.7 for word in _OUR_WORDS)
    return f"“{printable(name)}”" if alike else printable(name)


def percent(probability: float) -> str:
    """Never 0% or 100%: no recogniser can vouch for that."""
    if probability > 0.999:
        return ">99.9%"
    if probability < 0.001:
        return "<0.1%"
    return f"{probability:.0%}" if 0.1 <= probability <= 0.9 else f"{probability:.1%}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
