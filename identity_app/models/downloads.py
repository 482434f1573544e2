"""Fetching the optional networks. This is the app's only use of the network."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from identity_app.errors import UserError
from identity_app.paths import home
from identity_app.progress import Progress, silent
from identity_app.writing import writing


def networks_folder() -> Path:
    return home() / "networks"


class Download(NamedTuple):
    repository: str
    file: str
    size: int
    sha256: str

    @property
    def path(self) -> Path:
        return networks_folder() / self.file


def download(networks: Sequence[Download], folder: Path | None = None, progress: Progress = silent) -> None:
    """From their hub, or from `folder`. All are installed, checked, or none is."""
    contents = [_checked(network, folder, progress) for network in networks]
    with ExitStack() as stack:
        for network, content in zip(networks, contents, strict=True):
            stack.enter_context(writing(network.path)).write_bytes(content)


def _checked(network: Download, folder: Path | None, progress: Progress) -> bytearray:
    content = bytearray()
    for chunk in _from_folder(folder / network.file) if folder else _from_hub(network):
        content += chunk
        if len(content) > network.size:
            break
        progress(f"Fetching {network.file}", len(content), network.size)
    if hashlib.sha256(content).hexdigest() != network.sha256:
        raise UserError(
            f"{network.file} is incomplete or altered (wrong sha256). Nothing was changed; fetch it again."
        )
    return content


def _from_folder(path: Path) -> Iterator[bytes]:
    try:
        yield path.read_bytes()
    except OSError as error:
        raise UserError(
            f"Cannot read {path}: {error.strerror}. Nothing was changed; put the file there."
        ) from error


def _from_hub(network: Download) -> Iterator[bytes]:
    import ssl
    from http.client import HTTPException
    from urllib.request import urlopen

    import truststore
    from huggingface_hub import hf_hub_url

    # A plain request: it reports progress, can be cancelled, and sends no token and no telemetry.
    try:
        with urlopen(
            hf_hub_url(network.repository, network.file),
            timeout=30,
            context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        ) as reply:
            yield from iter(lambda: reply.read(2**16), b"")
    except (OSError, HTTPException) as error:
        raise UserError(
            f"Cannot download {network.file}: {error}. Nothing was changed. Try again, or get the file from "
            f"huggingface.co/{network.repository} and choose the folder that it is in."
        ) from error
