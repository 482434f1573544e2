"""Train the x-vector network of the built-in voice recogniser. resources/models/ivector.md says how.

Ten hours are little for a network. So each clip is heard through many channels, and its spectrum is
stretched to make new speakers of it, who share the first one's microphone and words.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from scipy import fft
from torch import nn
from torch.nn import functional
from voice_corpus import kept_back, sounds, training_voices

from identity_app.models import model_file
from identity_app.parallel import parallel
from identity_app.progress import silent
from identity_app.voice.channels import EFFECTS, effects_of, through
from identity_app.voice.features import N_FFT, speech_spectra
from identity_app.voice.kaldi import mel_triangles
from identity_app.voice.spectrum import SAMPLE_RATE, decibels
from identity_app.voice.xvector import BANDS, FLOOR, LEAST_VARIANCE, SPECTRAL, TEMPORAL, XVectorNetwork

DIMENSIONS, STEPS, BATCH = 160, 9500, 96
RATE, DECAY = 4e-3, 0.1
SCALE, MARGIN = 30, 0.2  # of the additive-margin softmax
CROP, LAST_CROP = 160, 280  # frames. The last tenth of the steps takes longer ones.
COPIES, CLEAN_SHARE = 11, 0.2  # of each clip, through as many channels
CALL_SHARE = 0.2  # of the crops, which lose what a telephone does not pass
VOICES = np.exp(0.07 * np.arange(-3, 4))  # Each stretch of the whole spectrum is another speaker ...
PITCHES = np.exp(0.0375 * np.array([-2, -1, -1, 0, 0, 0, 0, 1, 1, 2]))  # ... and of the harmonics, a mood.
ENVELOPE = 36  # cepstra
BINS = N_FFT // 2 + 1
MEL = torch.tensor(mel_triangles(BANDS, N_FFT))
HERTZ = torch.linspace(0, SAMPLE_RATE / 2, BINS) @ MEL / MEL.sum(0)


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers, channels, bands = nn.ModuleList(), 1, BANDS
        for layer in SPECTRAL + TEMPORAL:
            if layer in TEMPORAL:
                channels, bands = channels * bands, 1
            shape = layer.taps[::-1], layer.stride[::-1], layer.padding[::-1], (1, layer.dilation)
            convolution = nn.Conv2d(channels, layer.channels, *shape, bias=False)
            self.layers.append(nn.Sequential(convolution, nn.BatchNorm2d(layer.channels), nn.ReLU()))
            channels, bands = layer.channels, bands // layer.stride[1]
        self.embedding = nn.Sequential(
            nn.BatchNorm1d(2 * channels), nn.Linear(2 * channels, DIMENSIONS, bias=False)
        )
        self.standardising = nn.BatchNorm1d(DIMENSIONS, affine=False)

    def forward(self, levels):
        hidden = levels.mT[:, None].contiguous(memory_format=torch.channels_last)
        for number, layer in enumerate(self.layers):
            if number == len(SPECTRAL):
                hidden = hidden.permute(0, 3, 2, 1).flatten(2)[:, None].permute(0, 3, 1, 2)
            result = layer(hidden)
            hidden = result + hidden if result.shape == hidden.shape else result
        frames = hidden.permute(0, 2, 3, 1)[:, 0]
        mean = frames.mean(1).float()
        variance = ((frames * frames).mean(1).float() - mean * mean).clamp(min=LEAST_VARIANCE)
        return self.standardising(self.embedding(torch.cat([mean, variance.sqrt()], 1)).float())

    @torch.no_grad()
    def exported(self):
        """With each batch normalisation folded into the layer beside it."""
        self.eval()
        folded = [nn.utils.fuse_conv_bn_eval(convolution, norm) for convolution, norm, _ in self.layers]
        kernels = [each.weight.permute(3, 2, 1, 0).flatten(0, 2) for each in folded]
        inputs = self.embedding[0].num_features
        bias, *rows = self.standardising(
            self.embedding(torch.cat([torch.zeros(1, inputs), torch.eye(inputs)]))
        )
        return XVectorNetwork(
            tuple(each.numpy().astype(np.float16) for each in (*kernels, torch.stack(rows) - bias)),
            tuple(each.detach().numpy() for each in (*(each.bias for each in folded), bias)),
        )


class Batches:
    """Crops of any clip, in any voice, through any channel."""

    def __init__(self, corpus, recorded, rng, without=frozenset()):
        def copies(row):
            speech, own = corpus[row], np.random.default_rng(row)
            channels = []
            while len(channels) < COPIES:
                drawn = 2 * own.integers(2**20, 2**30, COPIES) + (own.random(COPIES) < 0.3)
                channels += [each for each in drawn.tolist() if without.isdisjoint(effects_of(each))]
            heard = [through(channel, speech, recorded) for channel in (0, *channels[:COPIES])]
            # In half decibels, so that all fit in memory.
            return [
                (2 * decibels(speech_spectra(each)) + 160).round().clip(0, 255).astype("u1") for each in heard
            ]

        self.rng, self.person, self.calls = rng, corpus.person, 0 if "telephone" in without else CALL_SHARE
        self.clips = list(parallel(copies, range(len(corpus)), "", silent))
        lengths = np.array([len(each[0]) for each in self.clips])
        self.chances = lengths / np.bincount(self.person, lengths)[self.person] ** 0.4
        self.warps = torch.tensor(np.array([[warp(v, p) for p in PITCHES] for v in VOICES])).bfloat16()
        self.backgrounds = torch.stack(list(backgrounds(corpus, recorded, rng, without)))

    def draw(self, length):
        rng = self.rng
        rows = rng.choice(len(self.clips), BATCH, p=self.chances / self.chances.sum())
        voices, pitches = (rng.integers(len(each), size=BATCH) for each in (VOICES, PITCHES))
        levels = torch.from_numpy(np.stack([self._crop(row, length) for row in rows])).bfloat16() - 130
        powers = levelled((levels @ self.warps[voices, pitches]).float().mul_(np.log(10) / 20).exp_() @ MEL)
        start = rng.integers(self.backgrounds.shape[1] - length)
        behind = self.backgrounds[rng.integers(len(self.backgrounds), size=BATCH), start : start + length]
        powers += behind * 10 ** -uniform(0.5, 3) * (uniform(0, 1) < 0.35)
        colour = 10 ** functional.interpolate(0.4 * torch.randn(BATCH, 1, 8), BANDS, mode="linear")
        line = 1 / (1 + (uniform(150, 350) / HERTZ) ** 12 + (HERTZ / uniform(3200, 3800)) ** 40)
        levels = (levelled(powers * colour * torch.where(uniform(0, 1) < self.calls, line, 1)) + FLOOR).log()
        masked = torch.arange(BANDS) - uniform(-8, BANDS)
        levels = (levels - levels.mean(1, keepdim=True)) * ((masked < 0) | (masked >= uniform(0, 10)))
        return levels, torch.tensor(self.person[rows] * len(VOICES) + voices)

    def _crop(self, row, length):
        rng = self.rng
        clip = self.clips[row][0 if rng.random() < CLEAN_SHARE else 1 + rng.integers(COPIES)]
        paced = (np.arange(length) * np.exp(rng.normal(0, 0.1))).astype(int)
        return clip[(rng.integers(max(len(clip) - length, 1)) + paced) % len(clip)]


def warp(voice, pitch):
    """The matrix that stretches the envelope of a log spectrum by `voice`, and its harmonics by both."""

    def stretch(factor):
        source = np.arange(BINS) / factor
        source = np.minimum(source, 2 * (BINS - 7) - source)  # mirrored, short of the resampler's edge
        return np.maximum(1 - np.abs(np.arange(BINS)[:, None] - source), 0)

    cosines = fft.dct(np.eye(BINS), norm="ortho")
    envelope = cosines / (1 + np.exp((np.arange(BINS) - ENVELOPE) / 4)) @ cosines.T
    return envelope @ stretch(voice) + (np.eye(BINS) - envelope) @ stretch(voice * pitch)


def backgrounds(corpus, recorded, rng, without):
    """What the channels that only add something add, as mel powers."""
    for channel in range(2, 6000, 2):
        if set(effects_of(channel)) <= {"noise", "fan", "music", "babble", "hum"} - without:
            speech = np.resize(corpus[rng.integers(len(corpus))], 3 * SAMPLE_RATE)
            heard = through(channel, speech, recorded)
            added = heard - speech * (heard @ speech / (speech @ speech))
            yield levelled(torch.from_numpy(speech_spectra(added)) @ MEL)


def levelled(powers):
    return powers / powers.mean((-2, -1), keepdim=True)


def uniform(low, high):
    return torch.empty(BATCH, 1, 1).uniform_(low, high)


def trained(batches, steps):
    network = Network().to(memory_format=torch.channels_last)
    speakers = nn.Parameter(0.05 * torch.randn((batches.person.max() + 1) * len(VOICES), DIMENSIONS))
    kernels = [each for each in network.parameters() if each.numel() > 4000]
    # Muon takes matrices, so it gets views of the kernels.
    matrices = [as_matrix(each.detach()) for each in kernels]
    others = [speakers, *(each for each in network.parameters() if each.numel() <= 4000)]
    optimisers = (
        torch.optim.Muon(matrices, RATE, weight_decay=DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, RATE, weight_decay=DECAY, fused=True),
    )
    losses = []
    for step in range(steps):
        done = step / steps
        levels, labels = batches.draw(CROP if done < 0.9 else LAST_CROP)
        with torch.autocast("cpu", torch.bfloat16):
            cosines = functional.normalize(network(levels)) @ functional.normalize(speakers).T
        margins = torch.full((BATCH, 1), -MARGIN * min(done / 0.3, 1))
        loss = functional.cross_entropy(
            SCALE * cosines.float().scatter_add(1, labels[:, None], margins), labels
        )
        network.zero_grad()
        speakers.grad = None
        loss.backward()
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = as_matrix(kernel.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min(0.02 + done / 0.03, 1, 0.01 + (1 - done) / 0.75)
            optimiser.step()
        losses.append(loss.item())
        if step % 200 == 199:
            print(f"Step {step + 1} of {steps}: loss {np.mean(losses[-200:]):.2f}", flush=True)
    return network


def as_matrix(kernel):
    return kernel.movedim(1, -1).view(len(kernel), -1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("output", type=Path, help="the .npz file to write")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--without", nargs="+", choices=EFFECTS, default=(), help="effects to leave out")
    options = parser.parse_args()
    torch.manual_seed(0)
    corpus = training_voices(options.data)
    corpus = corpus.only(np.flatnonzero(~kept_back(corpus)))
    batches = Batches(corpus, sounds(options.data), np.random.default_rng(0), set(options.without))
    model_file.save(trained(batches, options.steps).exported(), options.output)


if __name__ == "__main__":
    main()
