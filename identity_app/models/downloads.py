"""Fetching the optional networks. This is the app's only use of the network."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from identity_app.errors import UserError
from identity_app.paths import home
from identity_app.progress import Progress, silent
from identity_app.writing import writing

TIMEOUT_SECONDS = 30


def networks_folder() -> Path:
    return home() / "networks"


class Download(NamedTuple):
    hub: Literal["huggingface.co", "modelscope.cn"]
    repository: str
    revisions: tuple[str, ...]  # the pinned one, and then the latest, in case the hub has dropped that
    file: str
    size: int
    sha256: str

    @property
    def path(self) -> Path:
        return networks_folder() / self.file

    def url(self, revision: str) -> str:
        """Each hub's own variable may name a mirror."""
        from huggingface_hub import hf_hub_url

        if self.hub == "huggingface.co":
            return hf_hub_url(self.repository, self.file, revision=revision)
        endpoint = os.environ.get("MODELSCOPE_ENDPOINT", "https://www.modelscope.cn")
        return f"{endpoint}/models/{self.repository}/resolve/{revision}/{self.file}"


def download(networks: Sequence[Download], folder: Path | None = None, progress: Progress = silent) -> None:
    """From their hub, or from `folder`. All are installed, checked, or none is."""
    contents = {each: _checked(each, folder, progress) for each in networks if not _is_whole(each)}
    with ExitStack() as stack:
        for network, content in contents.items():
            stack.enter_context(writing(network.path)).write_bytes(content)


def _is_whole(network: Download) -> bool:
    with suppress(OSError):
        return hashlib.sha256(network.path.read_bytes()).hexdigest() == network.sha256
    return False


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
    from urllib.error import HTTPError
    from urllib.request import urlopen

    import truststore
    from huggingface_hub import constants

    by_hand = f"get the file from {network.hub}, in {network.repository}, and choose the folder that it is in"
    if constants.HF_HUB_OFFLINE:
        raise UserError(
            f"HF_HUB_OFFLINE is set, so {network.file} was not downloaded. Unset it, or {by_hand}."
        )
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for revision in network.revisions:
        # A plain request: it reports progress, can be cancelled, and sends no token and no telemetry.
        try:
            with urlopen(network.url(revision), timeout=TIMEOUT_SECONDS, context=context) as reply:
                yield from iter(lambda: reply.read(2**16), b"")
            return
        except (OSError, HTTPException) as error:
            if revision == network.revisions[-1] or not isinstance(error, HTTPError):
                raise UserError(
                    f"Cannot download {network.file}: {error}. Nothing was changed. Try again, or {by_hand}."
                ) from error
