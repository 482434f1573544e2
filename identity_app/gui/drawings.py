"""The drawings of the Lucide icon set (lucide.dev)."""

from functools import cache
from importlib.resources import files
from zipfile import ZipFile


def svg(name: str, colour: str, stroke: float = 1.8) -> bytes:
    drawing = _set().read(f"{name}.svg").decode()
    return drawing.replace("currentColor", colour).replace('width="2"', f'width="{stroke}"', 1).encode()


@cache
def _set() -> ZipFile:
    return ZipFile(files("lucide").joinpath("lucide.zip").open("rb"))
