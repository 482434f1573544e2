"""Getting the optional networks, and changing to their recognisers."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.gallery.records import KINDS
from identity_app.models.downloads import download
from identity_app.models.registry import downloadable
from identity_app.progress import Progress
from identity_app.recognition.identity import Identity


def upgrade(
    identity: Identity, kinds: Sequence[Kind], folder: Path | None, progress: Progress
) -> Iterator[tuple[str, str | None]]:
    """Each recogniser's name, with what went wrong if anything. One that fails does not stop the other.

    With no `kinds`: both, or from a `folder` those that it holds.
    """
    wanted = [each for each in downloadable() if each.kind in (kinds or KINDS)]
    if folder and not kinds:
        files = ", ".join(file.file for each in wanted for file in each.files)
        wanted = [each for each in wanted if any(os.path.exists(folder / file.file) for file in each.files)]
        if not wanted:
            raise UserError(f"{folder} holds none of {files}. Nothing was changed; put the files there.")
    for each in wanted:
        try:
            download(each.files, folder, progress)
            identity.use(each.name, progress)
        except UserError as error:
            yield each.name, str(error)
        else:
            yield each.name, None
