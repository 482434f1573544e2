"""A server on this machine that stands in for the model hub."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from identity_app.models.registry import CAMPPLUS, SFACE, YUNET
from tests.needs import real_data


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Gives the `paths` that it serves the networks from, and what it was `asked`."""
    root = tmp_path / "hub"
    paths = [root / each.repository / "resolve" / each.revisions[0] / each.file for each in (YUNET, SFACE)]
    paths.append(root / "models" / CAMPPLUS.repository / "resolve" / "v1.0.0" / CAMPPLUS.file)
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_bytes(real_data(f"models/{path.name}").read_bytes())
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "hub")) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")  # for other processes
        monkeypatch.setenv("MODELSCOPE_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield SimpleNamespace(paths=paths, asked=asked)
        server.shutdown()
