import os

import pytest

pytest_plugins = ["tests.hub", "tests.enrolled"]
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The tests already run one to a core, and idle threads of these libraries spin.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own gallery or settings."""
    monkeypatch.setenv("IDENTITY_APP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
