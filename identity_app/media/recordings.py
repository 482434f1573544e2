"""Recordings and videos: their tracks, their sound and their frames, all on the file's own clock."""

from identity_app.media.container import Tracks, tracks
from identity_app.media.sound import (
    RATE,
    downmix,
    from_flac,
    mix,
    read_sound,
    sound_blocks,
    to_flac,
    track_blocks,
)
from identity_app.media.video import Frame, frames, video_frames

__all__ = [
    "RATE",
    "Frame",
    "Tracks",
    "downmix",
    "frames",
    "from_flac",
    "mix",
    "read_sound",
    "sound_blocks",
    "to_flac",
    "track_blocks",
    "tracks",
    "video_frames",
]
