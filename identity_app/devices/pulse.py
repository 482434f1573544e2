"""Whether Qt has lost PulseAudio.

It tries only once to connect again, 3 s later. Opening a microphone with no connection aborts the process,
and Qt has no call that tells. But its connection has a thread, which Linux lists by name.
"""

from contextlib import suppress
from pathlib import Path

LOST = "The sound server has gone. If the microphone is not back in a moment, start Identity again."

_had_one = False


def lost() -> bool:
    global _had_one
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # A thread may end meanwhile.
            if name.read_bytes().startswith(b"QPulseAudio"):
                _had_one = True
                return False
    return _had_one
