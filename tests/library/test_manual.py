import re
from pathlib import Path

import pytest

from identity_app.library import Library, copy_to, export_csv
from tests.test_docstrings import faults

SHOWN = (
    "add",
    "forget",
    "scan",
    "find",
    "strangers",
    "occurrences",
    "confirm",
    "reject",
    "write_sidecars",
    "erase",
)


def test_the_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "docs" / "library.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "photo-2.jpg" in capsys.readouterr().out


@pytest.mark.parametrize("thing", [Library, copy_to, export_csv, *(getattr(Library, name) for name in SHOWN)])
def test_parameters_and_returns_are_documented(thing):
    assert faults(thing) == []
