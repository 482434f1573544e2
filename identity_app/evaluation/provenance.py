"""Where a result came from, so that someone else can get it again."""

import hashlib
import shlex
from collections.abc import Iterable, Mapping
from datetime import datetime
from importlib.metadata import version
from typing import NamedTuple


class Provenance(NamedTuple):
    version: str
    date: str
    data: str  # its name, its size, and a digest of its content
    command: str

    @staticmethod
    def of(
        title: str, digests: Iterable[str], arguments: Iterable[object], options: Mapping[str, object]
    ) -> "Provenance":
        """Of the `options`, those that are None or empty are left out, and a list is given entry by entry."""
        digests, words = sorted(digests), ["identity-app", "compare", *arguments]
        for name, value in options.items():
            for each in value if isinstance(value, list) else [] if value is None else [value]:
                words += [f"--{name}", each]
        digest = hashlib.sha256(" ".join(digests).encode()).hexdigest()[:12]
        return Provenance(
            version("identity-app"),
            datetime.now().astimezone().isoformat(timespec="seconds"),
            f"{title} ({len(digests):,} items, digest {digest})",
            shlex.join(map(str, words)),
        )

    @property
    def lines(self) -> list[str]:
        return [f"Identity {self.version}, {self.date}, on {self.data}.", f"Command: {self.command}"]
