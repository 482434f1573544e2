"""How often other sounds are taken for a voice, and how much real speech the network's veto costs.

Both are beside the rules alone. `--left-out` is the network that speech_training.py trains without any
of the recorded things and music. `--stamps` is the folder of Tux Paint's stamps, whose
animals, machines and spoken names no network here was trained on.
"""

import argparse
from pathlib import Path

import numpy as np
from made_sounds import coded, filtered, tunes
from peers import timed
from scipy import signal

from identity_app.media.recordings import read_sound
from identity_app.paths import RESOURCES
from identity_app.voice.spectrum import SAMPLE_RATE
from identity_app.voice.speech import find_speech
from identity_app.voice.speech_network import SpeechNetwork, shipped_network

CLIP = 5 * SAMPLE_RATE
LEAST_SECONDS = 1.0  # of speech, for a voice
SPOKEN_STAMPS = {
    "final-roll-call",
    "apollo_lander",
    "santahat",
    "ghost",
    "no_uturn",
    "xing_ped",
    "xing_school",
}
LANGUAGES = ("be", "bg", "ca", "da", "el", "es", "fr", "lt", "nl", "ro", "ru")


def rules_alone(features):
    return np.full(len(features), np.float32(100))  # More than sure, so that the shortest blip stays too.


def seconds(sounds, network):
    return np.array([np.diff(find_speech(sound, network)).sum() / SAMPLE_RATE for sound in sounds])


def read(folder, pattern, every=1):
    return [read_sound(path) for path in sorted(folder.glob(pattern))[::every]]


def cut(sounds, length):
    return [clip for sound in sounds for clip in np.array_split(sound, max(1, len(sound) // length))]


def other_sounds(data, stamps, font):
    """(name, clips)"""
    for folder in sorted(data.glob("sounds/things/*")):
        yield folder.name, read(folder, "*")
    music = read(data, "sounds/music/*")
    yield "music, whole", music
    yield "music, 5 s", cut(music, CLIP)
    if font:
        yield "tunes of another sound font", tunes(np.random.default_rng(1), 100, [font])
    if stamps:
        paths = [path for path in sorted(stamps.rglob("*.ogg")) if "_desc" not in path.name]
        paths = [
            path
            for path in paths
            if not {"symbols", "hanukkah"} & set(path.parts) and path.stem not in SPOKEN_STAMPS
        ]
        for name, animal in (("animals", True), ("things", False)):
            sounds = [read_sound(path) for path in paths if ("animals" in path.parts) == animal]
            yield (
                f"stamps: {name}, repeated for 5 s",
                [np.resize(np.pad(each, 1600), CLIP) for each in sounds],
            )


def speech(data, stamps):
    """(name, clips)"""
    for name in ("conversations/ami", "conversations/sarawak"):
        talks = read(data, f"{name}/*.opus")
        yield from ((f"{name}, trained on", talks[::2]), (f"{name}, the others", talks[1::2]))
    for name in ("voices/test", "voices/nemo", "voices/ased"):
        yield name, read(data, f"{name}/**/*.opus")
    yield "speechocean762, half children (trained on)", read(data, "voices/train/so-*/**/*.opus", 8)
    yield "the demo's voices", read(RESOURCES, "demo/**/*.opus")
    if stamps:
        names = [read(stamps, f"animals/**/*_desc_{language}.ogg")[:24] for language in LANGUAGES]
        yield "stamps: names in 11 languages", cut([np.concatenate(each) for each in names if each], CLIP)
    for people in ("voices/ased", "voices/test"):
        clean = read(data, f"{people}/**/*.opus", 8)
        yield f"{people}: clips of 2 s", cut(clean, 2 * SAMPLE_RATE)
        for name, channel in channels(data).items():
            yield f"{people}: {name}", [channel(sound).astype(np.float32) for sound in clean]


def channels(data):
    rng = np.random.default_rng(0)
    music, noises, rooms = (read(data, f"{name}/*") for name in ("sounds/music", "noise", "sounds/room"))
    hall = rng.standard_normal(SAMPLE_RATE) * 10 ** np.linspace(0, -3, SAMPLE_RATE)
    hall[0] = np.linalg.norm(hall)

    def over(sound, backgrounds, below_db):
        behind = backgrounds[rng.integers(len(backgrounds))]
        behind = np.resize(np.roll(behind, rng.integers(len(behind))), len(sound))
        return sound + behind * sound.std() / behind.std() * 10 ** (-below_db / 20)

    return {
        "telephone, GSM": lambda x: coded(
            filtered(x, lambda f: (f > 300) & (f < 3400)), 8000, "WAV", "GSM610"
        ),
        "Opus at its lowest rate": lambda x: coded(x, SAMPLE_RATE, "OGG", "OPUS", compression_level=1),
        "MP3 at its lowest rate": lambda x: coded(
            x, SAMPLE_RATE, "MP3", "MPEG_LAYER_III", compression_level=0.99
        ),
        "music 10 dB below": lambda x: over(x, music, 10),
        "noise 5 dB below": lambda x: over(x, noises, 5),
        "a real room": lambda x: signal.oaconvolve(x, rooms[rng.integers(len(rooms))]),
        "a hall with 1 s of echo": lambda x: signal.oaconvolve(x, hall),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--left-out", type=Path)
    parser.add_argument("--stamps", type=Path)
    parser.add_argument("--font", type=Path, help="a General MIDI sound font other than FluidR3")
    arguments = parser.parse_args()
    left_out = arguments.left_out and SpeechNetwork(dict(np.load(arguments.left_out)))
    print("| Taken for a voice | Clips | Rules alone | Shipped | All kinds left out |\n|---|---|---|---|---|")
    for name, clips in other_sounds(arguments.data, arguments.stamps, arguments.font):
        networks = rules_alone, shipped_network(), left_out
        voices = [(seconds(clips, each) >= LEAST_SECONDS).sum() if each else "–" for each in networks]
        print("|", " | ".join(map(str, [name, len(clips), *voices])), "|")
    print("\n| Speech | Clips | Seconds kept, % | Voices lost |\n|---|---|---|---|")
    for name, clips in speech(arguments.data, arguments.stamps):
        before, after = seconds(clips, rules_alone), seconds(clips, shipped_network())
        lost = ((before >= LEAST_SECONDS) & (after < LEAST_SECONDS)).sum()
        print(f"| {name} | {len(clips)} | {100 * after.sum() / before.sum():.2f} | {lost} |")
    cost, _ = timed(lambda: seconds(clips, None))
    print(f"\n{sum(map(len, clips)) / SAMPLE_RATE / cost:.0f} times real time")


if __name__ == "__main__":
    main()
