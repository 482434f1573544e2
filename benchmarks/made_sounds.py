"""Made-up sounds with a pitch: calls, engines, knocks and tunes, and speech that is nearly one of them."""

import io
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from scipy import fft, ndimage, signal

from identity_app.voice.spectrum import SAMPLE_RATE, standardise

LENGTH = 4 * SAMPLE_RATE
TIME = np.arange(LENGTH) / SAMPLE_RATE
SCALES = ([0, 2, 4, 5, 7, 9, 11], [0, 3, 5, 6, 7, 10], list(range(12)))
EFFECTS_PROGRAMS = range(120, 128)  # General MIDI's sound effects, which have more in banks 1 to 8


def between(rng, low, high):
    """Evenly on a log scale."""
    return np.exp(rng.uniform(np.log(low), np.log(high)))


def played(sound, speed):
    return signal.resample_poly(sound, 20, max(1, round(20 * speed))).astype(np.float32)


def filtered(sound, gain):
    return fft.irfft(fft.rfft(sound) * gain(fft.rfftfreq(len(sound), 1 / SAMPLE_RATE)), len(sound))


def coded(sound, rate, container, codec, **options):
    """The sound after a codec of libsndfile's."""
    narrowed, file = signal.resample_poly(standardise(sound) / 2, rate, SAMPLE_RATE), io.BytesIO()
    soundfile.write(file, narrowed, rate, codec, format=container, **options)
    decoded = soundfile.read(io.BytesIO(file.getvalue()), len(narrowed), dtype="float32", fill_value=0)[0]
    return signal.resample_poly(decoded, SAMPLE_RATE, rate)[: len(sound)]


def wander(rng, length, per_second):
    """A random curve of about unit size."""
    knots = rng.standard_normal(int(length / SAMPLE_RATE * per_second) + 2)
    return np.interp(np.linspace(0, len(knots) - 1, length), np.arange(len(knots)), knots)


def calls(rng):
    """An animal or a baby: much the same call again and again, from a throat whose mouth opens and shuts."""
    pitch, seconds = between(rng, 150, 1100), between(rng, 0.08, 2)
    if rng.random() < 0.15:  # cattle and growls
        pitch, seconds = between(rng, 60, 200), between(rng, 0.7, 3)
    arch, slope, waver = rng.uniform(0, 0.7), rng.normal(0, 0.2), between(rng, 0.005, 0.12)
    pause, variety, attack = between(rng, 0.05, 0.9), between(rng, 0.03, 0.3), between(rng, 0.15, 1.3)
    pitches, loudness, at = np.full(2 * LENGTH, pitch), np.zeros(2 * LENGTH), rng.integers(8000)
    while at < LENGTH:
        along = np.linspace(
            0, 1, min(int(seconds * np.exp(rng.normal(0, 2 * variety)) * SAMPLE_RATE), LENGTH)
        )
        swell = np.abs(np.sin(np.pi * along**attack))
        bend = arch * (swell**0.5 - 0.7) + slope * (along - 0.5) + rng.normal(0, variety / 2)
        pitches[at : at + len(along)] *= np.exp(bend)
        loudness[at : at + len(along)] = swell ** rng.uniform(0.3, 1.5) * rng.uniform(0.4, 1)
        at += len(along) + int(pause * between(rng, 0.4, 2) * SAMPLE_RATE)
    pitches, loudness = pitches[:LENGTH], loudness[:LENGTH]
    source = _buzz(rng, pitches * np.exp(waver * wander(rng, LENGTH, between(rng, 4, 30))))
    formants = between(rng, 350, 1300) * np.cumsum([1, *rng.uniform(0.4, 2.2, 4)])
    shut = formants * np.r_[rng.uniform(0.5, 1), rng.uniform(0.8, 1.15, 4)]
    wide, narrow = _resonating(rng, source, formants, shut)
    return (loudness * wide + (1 - loudness) * narrow) * loudness


def engine(rng):
    """A motor, a saw, an insect or a siren, which runs on and changes its speed."""
    revs = between(rng, 0.02, 0.5) * np.tanh(2 * wander(rng, LENGTH, between(rng, 0.4, 5)))
    source = _buzz(rng, between(rng, 35, 700) * np.exp(revs))
    peaks = np.exp(rng.uniform(np.log(120), np.log(6000), rng.integers(2, 12)))
    one, other = _resonating(rng, source, peaks, peaks * rng.uniform(0.8, 1.2, len(peaks)))
    return (one + other * wander(rng, LENGTH, 1)) * np.exp(rng.uniform(0, 2) * revs)


def knocks(rng):
    """Ticks, drips, steps and bells: a few things that ring, struck in turn."""
    sound, pause, unevenness, at = np.zeros(2 * LENGTH), between(rng, 0.08, 1), between(rng, 0.01, 0.7), 0
    things, time = [], TIME[:SAMPLE_RATE]
    for _ in range(rng.integers(1, 4)):
        modes = between(rng, 80, 1500) * np.cumsum(rng.uniform(0.5, 1.5, 5))
        ring = rng.random(5) @ np.sin(2 * np.pi * np.outer(modes, time)) * np.exp(-between(rng, 3, 80) * time)
        things.append(ring + rng.standard_normal(len(time)) * np.exp(-between(rng, 20, 300) * time))
    while at < LENGTH:
        sound[at : at + len(time)] += things[rng.integers(len(things))] * rng.uniform(0.5, 1)
        at += int(pause * np.exp(rng.normal(0, unevenness)) * SAMPLE_RATE)
    return sound[:LENGTH]


def yelps(rng, speech):
    """One loud syllable, sped up until no person could say it, and repeated: a bark from a real throat."""
    middle, half = np.abs(speech[4000:-4000]).argmax() + 4000, rng.integers(1500, 4000)
    syllable = speech[middle - half // 2 : middle + half]
    syllable, speed, pause = (
        syllable * signal.windows.tukey(len(syllable)),
        rng.uniform(1.7, 3),
        between(rng, 800, 9000),
    )
    return np.concatenate(
        [
            np.pad(played(syllable, speed * rng.uniform(0.93, 1.07)), (0, int(pause * rng.uniform(0.5, 2))))
            for _ in range(12)
        ]
    )


def droned(rng, speech):
    """Still speech: the same words on one note, often a high one, as in grief or in a recitation."""
    pitches = between(rng, 110, 380) * np.exp(
        between(rng, 0.005, 0.08) * wander(rng, LENGTH, between(rng, 1, 8))
    )
    cycles = np.cumsum(pitches * (1 + 0.005 * wander(rng, LENGTH, 100))) / SAMPLE_RATE
    pulses = fft.irfft(np.r_[0, np.ones(int(7500 / pitches.max()))], 2048)[(cycles * 2048).astype(int) % 2048]
    words, buzz, breath = signal.stft(
        [speech, pulses / pulses.std(), rng.standard_normal(LENGTH)], nperseg=512
    )[2]
    envelope = ndimage.gaussian_filter1d(np.abs(words) ** 2, 2.5, axis=0)
    hiss = np.maximum(envelope[96:].sum(axis=0) / (envelope.sum(axis=0) + 1e-12), between(rng, 0.001, 0.05))
    source = np.sqrt(1 - hiss) * buzz + np.sqrt(hiss) * breath
    return signal.istft(np.sqrt(envelope) * source, nperseg=512)[1][:LENGTH]


def hum(rng):
    harmonics = np.arange(1, 13)
    sizes = rng.random(12) ** 3 * harmonics ** -rng.uniform(0, 2)
    cycle = sizes @ np.sin(2 * np.pi * rng.choice([50, 60, 100, 120]) * np.outer(harmonics, TIME[:1600]))
    return np.resize(cycle / cycle.std(), LENGTH)


def tunes(rng, count, fonts):
    """Random solos, bands and sound effects, which FluidSynth plays from the sound fonts."""
    events = [(4 * index + time, data) for index in range(count) for time, data in _tune(rng)]
    track, now = bytearray(), 0
    for time, data in sorted(events, key=lambda event: event[0]):
        wait, now = round(200 * time) - now, round(200 * time)  # 100 ticks a beat, at 120 beats a minute
        track += bytes([0x80 | wait >> 7, wait & 0x7F, *data])
    track += b"\x00\xff\x2f\x00"
    with tempfile.TemporaryDirectory() as folder:
        midi, wave = Path(folder, "tunes.mid"), Path(folder, "tunes.wav")
        midi.write_bytes(struct.pack(">4sI3H4sI", b"MThd", 6, 0, 1, 100, b"MTrk", len(track)) + track)
        options = ["-niq", "-R0", "-C0", "-r", str(SAMPLE_RATE), "-O", "float", "-F", wave]
        subprocess.run(["fluidsynth", *options, *fonts, midi], check=True, capture_output=True)
        sound = soundfile.read(wave, dtype="float32")[0].mean(axis=1)
    return list(np.resize(sound, (count, LENGTH)))


def _tune(rng):
    """(seconds, MIDI message) for 4 s."""
    key, scale, beat = rng.integers(12), SCALES[rng.integers(len(SCALES))], between(rng, 0.09, 0.45)
    channels = [0] if rng.random() < 0.55 else [0, 1, 2, 9][: rng.integers(2, 5)]
    for channel in channels:
        # Strings, brass and reeds are the most like a voice.
        bank, program = 0, rng.integers(40, 80) if rng.random() < 0.4 else rng.integers(120)
        degree, time, slide = len(scale) * rng.integers(3, 7), 0.01, rng.choice([0, 2000, 8000])
        if len(channels) == 1 and rng.random() < 0.2:
            bank, program = rng.integers(4), rng.choice(EFFECTS_PROGRAMS)
            degree, beat = 5 * len(scale) - rng.integers(6), 2 * beat
        yield from ((0, [0xB0 + channel, 0, bank]), (0, [0xC0 + channel, program]))
        yield 0, [0xB0 + channel, 1, rng.choice([0, 0, 60, 127])]  # vibrato
        while time < 3.9:
            length, degree = beat * rng.choice([1, 1, 1, 2, 3]), degree + rng.integers(-2, 3)
            note = np.clip(key + 12 * (degree // len(scale)) + scale[degree % len(scale)], 24, 100)
            end = min(time + length * rng.uniform(0.6, 1), 3.98)
            if rng.random() < 0.85:
                yield time, [0x90 + channel, note, rng.integers(60, 128)]
                yield end, [0x80 + channel, note, 0]
            for moment, bend in np.linspace((time, rng.uniform(-slide, slide)), (end, 0), 8):
                yield moment, [0xE0 + channel, *divmod(8192 + int(bend), 128)[::-1]]
            time += length
        yield 3.99, [0xB0 + channel, 120, 0]  # silence


def _buzz(rng, pitches):
    """Harmonics with jitter, a growl an octave below, and breath."""
    cycles = np.cumsum(pitches * (1 + between(rng, 0.002, 0.08) * wander(rng, LENGTH, 300))) / SAMPLE_RATE
    harmonics = np.arange(1, max(2, min(60, int(8000 / np.percentile(pitches, 90)))))
    sizes = harmonics ** -rng.uniform(0, 1.5) * np.exp(rng.normal(0, 0.3, len(harmonics)))
    wave = fft.irfft(np.r_[0, sizes], 2048)
    buzz = (wave / wave.std())[(cycles * 2048).astype(int) % 2048]
    buzz *= 1 + between(rng, 0.01, 0.8) * np.sin(np.pi * cycles) * (wander(rng, LENGTH, 3) > 0)
    return buzz + between(rng, 0.02, 1.2) * rng.standard_normal(LENGTH)


def _resonating(rng, source, *shapes):
    """The source through each set of resonances."""
    widths = between(rng, 50, 400) * rng.uniform(0.6, 1.6, (len(shapes[0]), 1))
    gains = np.exp(rng.normal(0, 0.8, len(widths)) - rng.uniform(0, 0.8) * np.arange(len(widths)))
    return [
        filtered(
            source, lambda hertz, peaks=peaks: gains @ (1 / (1 + ((hertz - peaks[:, None]) / widths) ** 2))
        )
        for peaks in shapes
    ]
