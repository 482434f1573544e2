"""Train the network that tells speech from other sounds. resources/speech.md says how to run it.

Besides the network to ship, it trains one without any of the recorded things and music, for not_speech.py.
"""

import argparse
import io
import subprocess
from pathlib import Path

import made_sounds
import numpy as np
import soundfile
import torch
from made_sounds import LENGTH, between, coded, filtered, played
from scipy import ndimage, signal
from torch import nn

from identity_app.media.recordings import read_sound
from identity_app.voice.augmentation import degrade
from identity_app.voice.spectrum import SAMPLE_RATE, standardise
from identity_app.voice.speech import describe
from identity_app.voice.speech_network import BANDS, DILATIONS
from tests.voice.synthetic import talk

CHANNELS, STEPS, BATCH = 48, 2400, 48
UNRULY_WEIGHT = 0.25  # of other sounds' frames that the rules refuse anyway
ESPEAK_VOICES = ("en-us", "en-gb", "de", "fr", "es", "hi", "ru", "sw")
ESPEAK_VARIANTS = ("", "+m1", "+m3", "+m7", "+f1", "+f2", "+f3", "+f4", "+f5", "+klatt", "+klatt2")


def pick(rng, items):
    return items[rng.integers(len(items))]


def excerpt(rng, sound):
    start = rng.integers(max(len(sound) - LENGTH, 0) + 1)
    return standardise(np.pad(sound[start:], (0, LENGTH))[:LENGTH].astype(np.float32))


def at_speed(rng, sound, slowest, fastest):
    start = rng.integers(max(len(sound) - 2 * LENGTH, 0) + 1)
    return excerpt(rng, played(sound[start : start + 2 * LENGTH], between(rng, slowest, fastest)))


def mixed(rng, sound, behind):
    return sound + behind * sound.std() / (behind.std() + 1e-6) * 10 ** (-rng.uniform(3, 22) / 20)


def espeak(rng):
    """Nonsense words."""
    syllables = [
        pick(rng, "bdfghklmnprstvw") + pick(rng, "aeiou") + pick(rng, ["", " ", "n ", "s ", ", "])
        for _ in range(30)
    ]
    voice = pick(rng, ESPEAK_VOICES) + pick(rng, ESPEAK_VARIANTS)
    options = ["-v", voice, "-s", str(rng.integers(120, 210)), "-p", str(rng.integers(25, 80)), "--stdout"]
    wave = subprocess.run(["espeak-ng", *options, "".join(syllables)], check=True, capture_output=True).stdout
    sound, rate = soundfile.read(io.BytesIO(wave), dtype="float32")
    return signal.resample_poly(sound, SAMPLE_RATE, rate)


def recorded_anyhow(rng, sound, noises):
    """Speech and other sounds go through the same channels, so that no channel gives either away."""
    if rng.random() < 0.15:  # a hall
        echoes = rng.standard_normal(SAMPLE_RATE) * 10 ** (
            -3 * made_sounds.TIME[:SAMPLE_RATE] / rng.uniform(0.3, 1.3)
        )
        echoes[0] = np.linalg.norm(echoes) * between(rng, 0.3, 2)
        sound = signal.oaconvolve(sound, echoes)[:LENGTH].astype(np.float32)
    if rng.random() < 0.6:
        sound = degrade(sound, rng, noises)
    if rng.random() < 0.2:
        sound = sound + excerpt(rng, pick(rng, noises)) * sound.std() * between(rng, 0.5, 5)
    if rng.random() < 0.1:
        sound = np.tanh(standardise(sound) * between(rng, 2, 15))
    if rng.random() < 0.25:  # a telephone
        low, high = rng.uniform(50, 400), rng.uniform(3000, 4000)
        sound = filtered(sound, lambda f: f**4 / (f**4 + low**4) / (1 + (f / high) ** 40))
        sound = coded(sound, 8000, "WAV", pick(rng, ["GSM610", "ULAW", "PCM_16"]))
    if rng.random() < 0.15:  # a noise gate
        level = ndimage.uniform_filter1d(np.abs(sound), 1600)
        sound = sound * np.clip(level / (level.max() or 1) / between(rng, 0.02, 0.1) - 1, 0, 1)
    return sound.astype(np.float32)


def other_sounds(rng, data, fonts, speeches):
    """(kind, sound)"""
    for path in sorted(data.glob("sounds/things/*/*")):
        sound = read_sound(path)
        yield from ((path.parent.name, at_speed(rng, sound, 0.6, 1.5)) for _ in range(9))
    for path in sorted(data.glob("sounds/music/*")):
        sound = read_sound(path)
        yield from (("music", at_speed(rng, sound, 0.5, 1.6)) for _ in range(50))
    yield from (("made", excerpt(rng, tune)) for tune in made_sounds.tunes(rng, 1000, fonts))
    for make, count in ((made_sounds.calls, 1100), (made_sounds.engine, 350), (made_sounds.knocks, 150)):
        yield from (("made", excerpt(rng, make(rng))) for _ in range(count))
    for _ in range(200):
        yield "made", excerpt(rng, made_sounds.yelps(rng, excerpt(rng, pick(rng, speeches))))


def speech_sounds(rng, data, speeches):
    yield from (at_speed(rng, pick(rng, speeches), 0.85, 1.25) for _ in range(2300))
    for pattern, count in (("voices/emodb/**/*.opus", 450), ("videos/cremad/*/*", 350)):
        acted = [read_sound(path) for path in sorted(data.glob(pattern))]
        yield from (at_speed(rng, pick(rng, acted), 0.9, 1.2) for _ in range(count))
    yield from (excerpt(rng, espeak(rng)) for _ in range(120))
    yield from (talk(1000 + speaker, 4) for speaker in range(100))


def one_clip_each(rng, people):
    return [read_sound(pick(rng, sorted(person.rglob("*.opus")))) for person in people]


def example(sound, kind, spoken=None):
    """Features, whether it is speech, its frames' weights, and the kind of other sound that is in it."""
    voiced, features = describe(sound)
    weights = np.where(voiced, 1, UNRULY_WEIGHT) if spoken is None else spoken
    return features.astype(np.float16), spoken is not None, weights, kind


def plain_examples(data, fonts, noises):
    rng = np.random.default_rng(0)
    speeches = one_clip_each(rng, sorted(data.glob("voices/train/*")))
    others = list(other_sounds(rng, data, fonts, speeches))
    for kind, sound in others:
        if rng.random() < 0.2:
            sound = sound + pick(rng, [each for its, each in others if its == "made"]) * between(rng, 0.1, 1)
        yield example(recorded_anyhow(rng, sound, noises), kind)
    for sound in speech_sounds(rng, data, speeches):
        kind, spoken = "made", describe(sound)[0]
        if rng.random() < 0.35:
            kind, behind = pick(rng, others)
            sound = mixed(rng, sound, behind)
        yield example(recorded_anyhow(rng, sound, noises), kind, spoken)


def hard_examples(data, fonts, noises):
    """Speech that is unlike reading: conversation, and monotones. Much of it is over hum or a tune."""
    rng = np.random.default_rng(1)
    speeches = one_clip_each(rng, sorted(data.glob("voices/train/[ls][so]-*"))[::3])
    talks = [read_sound(path) for path in sorted(data.glob("conversations/sarawak/*.opus"))[::2]]
    talks += [read_sound(path) for path in sorted(data.glob("conversations/ami/*.opus"))[::2]]
    tunes = made_sounds.tunes(rng, 150, fonts)
    makers = (
        (True, 800, lambda: made_sounds.droned(rng, at_speed(rng, pick(rng, speeches), 0.85, 1.2))),
        (True, 400, lambda: at_speed(rng, pick(rng, talks), 0.85, 1.25)),
        (False, 200, lambda: made_sounds.calls(rng)),
        (False, 150, lambda: pick(rng, tunes)),
        (False, 100, lambda: made_sounds.knocks(rng)),
    )
    for speech, count, make in makers:
        for _ in range(count):
            sound = excerpt(rng, make())
            spoken = describe(sound)[0] if speech else None
            if rng.random() < 0.4:
                behind = made_sounds.hum(rng) if rng.random() < 0.4 else pick(rng, tunes)
                sound = mixed(rng, sound, behind.astype(np.float32))
            yield example(recorded_anyhow(rng, sound, noises), "made", spoken)


def examples(data, fonts, sources=(plain_examples, hard_examples)):
    noises = [read_sound(path) for path in sorted(data.glob("noise/*"))]
    columns = zip(*(row for source in sources for row in source(data, fonts, noises)), strict=True)
    return dict(zip(("features", "speech", "weights", "kind"), map(np.array, columns), strict=True))


class Trainee(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(nn.Conv1d(size, CHANNELS, 3, padding=step, dilation=step), nn.BatchNorm1d(CHANNELS))
            for size, step in [(inputs, 1), *((CHANNELS, dilation) for dilation in DILATIONS)]
        )
        self.last = nn.Conv1d(CHANNELS, 1, 1)

    def forward(self, features):
        hidden = self.layers[0](features).relu()
        for layer in self.layers[1:]:
            hidden = hidden + layer(hidden).relu()
        return self.last(hidden)[:, 0]

    def exported(self):
        """As `SpeechNetwork` takes them."""
        parameters = {"weights": self.last.weight[0, :, 0], "bias": self.last.bias}
        for number, layer in enumerate(self.eval().layers):
            fused = nn.utils.fuse_conv_bn_eval(*layer)
            parameters |= {f"kernel{number}": fused.weight.permute(2, 1, 0), f"bias{number}": fused.bias}
        return {name: value.detach().numpy().copy() for name, value in parameters.items()}


def batch(rng, clips, allowed):
    """Each row is a stretch of one clip and then of another, so that a frame is judged by what is near."""
    length = rng.integers(40, 150)
    chosen = rng.choice(allowed, (BATCH, 2))
    second = np.arange(length) >= rng.integers(20, 3 * length, (BATCH, 1))
    clip = np.where(second, chosen[:, 1:], chosen[:, :1])
    frame = rng.integers(clips["weights"].shape[1] - length, size=(BATCH, 1)) + np.arange(length)
    features = torch.from_numpy(clips["features"][clip, frame]).float()
    # Another microphone, and a few bands lost.
    colour = rng.normal(0, 0.06, (BATCH, 1, 5)) @ np.cos(np.outer(range(5), np.linspace(0, np.pi, BANDS)))
    colour -= rng.uniform(-1, 0.8, (BATCH, 1, 1)).clip(min=0) * np.linspace(0, 1, BANDS)  # muffled
    features[..., :BANDS] = (features[..., :BANDS] + torch.from_numpy(colour).float()).clamp(min=-1)
    lost = np.abs(
        np.arange(features.shape[2]) - rng.integers(features.shape[2], size=(BATCH, 1, 1))
    ) < rng.integers(5)
    features *= torch.from_numpy(~lost)
    return features.mT, *(
        torch.from_numpy(each).float() for each in (clips["speech"][clip], clips["weights"][clip, frame])
    )


def train(clips, allowed):
    torch.manual_seed(0)
    rng, allowed = np.random.default_rng(0), np.flatnonzero(allowed)
    network = Trainee(clips["features"].shape[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS, pct_start=0.1)
    for _ in range(STEPS):
        features, speech, weights = batch(rng, clips, allowed)
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(network(features), speech, weights).backward()
        optimiser.step()
        schedule.step()
    return network.exported()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path, help="a folder")
    parser.add_argument("--fonts", type=Path, default=Path("/usr/share/sounds/sf2"), help="where FluidR3 is")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    clips = examples(arguments.data, [arguments.fonts / f"FluidR3_{part}.sf2" for part in ("GM", "GS")])
    arguments.output.mkdir(parents=True, exist_ok=True)
    np.savez(arguments.output / "speech.npz", **train(clips, np.ones(len(clips["kind"]), bool)))
    np.savez(arguments.output / "left-out.npz", **train(clips, clips["kind"] == "made"))


if __name__ == "__main__":
    main()
