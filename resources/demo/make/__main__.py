"""Make the demo's files again: uv run --with piper-tts python resources/demo/make LFW_FOLDER"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import sentences
from faces import FaceModel, frontal, shapes, vector
from painting import Look, backdrop, bust, place
from PIL import Image
from voices import speak

from identity_app.face.finders import YuNetFinder
from identity_app.media.recordings import RATE
from identity_app.models.registry import YUNET
from identity_app.recognition.demo import PEOPLE, PROBES
from identity_app.training.dataset import Dataset

PHOTOS, FPS = 4, 15
WALLS = ("#dfe4ea", "#e9e2d6", "#d9e5e0", "#e4dfea")


@dataclass(frozen=True)
class Part:
    cluster: int  # chosen by eye, to suit the voice; another fit numbers them differently
    seed: int
    look: Look
    voice: str


# Each is named after the colour of their shirt, so that users can check an answer at a glance.
CAST = {
    "Amber": Part(3, 0, Look("long", "#6b4226", "#e0a030", 0.93), "en_US-ljspeech-medium"),
    "Cobalt": Part(14, 3, Look("parted", "#3a302b", "#2f5fc4", 0.91), "en_US-john-medium"),
    "Coral": Part(18, 1, Look("bob", "#c9a468", "#ec7263", 0.98), "en_US-kristin-medium"),
    "Slate": Part(2, 4, Look("short", "#b4b0aa", "#5d6b7c"), "en_US-norman-medium"),
    "Violet": Part(15, 0, Look("round", "#3a2620", "#7d55c7", 0.96), "en_GB-cori-high"),
    "Teal": Part(17, 1, Look("short", "#211d1e", "#1f9490", 0.97), "en_US-bryce-medium"),
    "stranger": Part(24, 0, Look("fringe", "#8a4226", "#f2f2ee", 1.04, glasses=True), "en-gb+f3"),
}
CAPTIONS = {
    "coral.jpg": "A new photo of Synthetic Coral",
    "group.jpg": "Synthetic Violet, Teal, a stranger and Amber",
    "stranger.jpg": "A stranger's photo",
    "slate.opus": "A new recording of Synthetic Slate",
    "conversation.opus": "Synthetic Amber and Cobalt in conversation",
    "stranger.opus": "A stranger's voice",
    "violet.mp4": "A video of Synthetic Violet speaking",
    "visitors.mp4": "A video of Synthetic Cobalt, then a stranger, then Coral",
}


def fit(lfw: Path) -> FaceModel:
    corpus, _ = Dataset.at("face", lfw).loaded(YuNetFinder(YUNET.path))
    chosen = frontal(corpus, corpus.person)
    portraits = np.array([corpus[index] for index in chosen])
    vectors = np.array([vector(*each) for each in zip(portraits, shapes(portraits), strict=True)])
    return FaceModel.fit(vectors, corpus.person[chosen])


class Studio:
    def __init__(self, model: FaceModel) -> None:
        self._model, self._rng = model, np.random.default_rng(0)

    def figure(self, name: str) -> np.ndarray:
        """The person on a new occasion: the same h, another w."""
        part, rank = CAST[name], self._model.plda.session_basis_.shape[1]
        person = self._model.person(part.cluster, np.random.default_rng([part.cluster, part.seed]))
        return bust(self._model.head(person, 0.35 * self._rng.normal(size=rank)), part.look)

    def photo(self, path: Path, names: list[str], wall: str) -> None:
        scene = backdrop(100 + 300 * len(names), 400 if len(names) == 1 else 480, wall)
        for index in np.argsort(np.arange(len(names)) % 2):
            zoom, tilt, light = self._rng.uniform((0.66, -4, -0.12), (0.72, 4, 0.12))
            scene = place(scene, self.figure(names[index]), 200 + 300 * index, zoom, tilt, light)
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(_pixels(scene)).save(path, quality=88)

    def shot(self, name: str) -> Callable[[float], np.ndarray]:
        """The person swaying before a camera, as a function of time."""
        wall, one, other = backdrop(960, 540, WALLS[0]), self.figure(name), self.figure(name)

        def frame(time: float) -> np.ndarray:
            figure = one + (other - one) * np.float32(np.sin(time) ** 2)
            x, zoom = 480 + 22 * np.sin(0.9 * time), 0.88 + 0.015 * np.sin(1.3 * time)
            return _pixels(place(wall, figure, x, zoom, 3 * np.sin(1.1 * time), 0.1 * np.sin(0.5 * time)))

        return frame

    def record(self, path: Path, lines: list[tuple[str, str]]) -> None:
        """Each (name, text) in turn, and for an MP4 the speaker's face too."""
        sounds = [np.pad(speak(CAST[name].voice, text), RATE // 4) for name, text in lines]
        sound = np.concatenate(sounds)
        sound = (sound + 0.001 * self._rng.normal(size=len(sound))).astype(
            np.float32
        )  # A room is never silent.
        with av.open(path, "w") as file:
            filmed = path.suffix == ".mp4"
            audio = file.add_stream("aac" if filmed else "libopus", RATE, layout="mono")
            audio.bit_rate = 48_000 if filmed else 28_000
            if filmed:
                video = file.add_stream("libx264", FPS, {"crf": "25"}, width=960, height=540)
                shots = [self.shot(name) for name, _ in lines]
                ends = np.cumsum([len(each) / RATE for each in sounds])
                for time in np.arange(0, ends[-1], 1 / FPS):
                    image = shots[np.searchsorted(ends, time)](time)
                    file.mux(video.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
                file.mux(video.encode())
            frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
            file.mux([*audio.encode(frame), *audio.encode()])


def make(model: FaceModel) -> None:
    studio = Studio(model)
    for name in list(CAST)[:-1]:
        folder = PEOPLE / f"Synthetic {name}"
        for number in range(PHOTOS):
            studio.photo(folder / f"photo-{number + 1}.jpg", [name], WALLS[number])
        for number, text in enumerate(sentences.ENROLLING, 1):
            studio.record(folder / f"speech-{number}.opus", [(name, text)])
    studio.photo(PROBES / "coral.jpg", ["Coral"], WALLS[2])
    studio.photo(PROBES / "group.jpg", ["Violet", "Teal", "stranger", "Amber"], WALLS[0])
    studio.photo(PROBES / "stranger.jpg", ["stranger"], WALLS[1])
    studio.record(PROBES / "slate.opus", [("Slate", sentences.PROBE)])
    studio.record(PROBES / "stranger.opus", [("stranger", sentences.STRANGER)])
    talk = zip(["Amber", "Cobalt"] * 2, sentences.CONVERSATION, strict=True)
    studio.record(PROBES / "conversation.opus", list(talk))
    studio.record(PROBES / "violet.mp4", [("Violet", sentences.PROBE)])
    visits = [("Cobalt", sentences.PROBE), ("stranger", sentences.STRANGER), ("Coral", sentences.PROBE)]
    studio.record(PROBES / "visitors.mp4", visits)
    (PROBES.parent / "probes.json").write_text(json.dumps(CAPTIONS, indent=2) + "\n")


def _pixels(scene: np.ndarray) -> np.ndarray:
    return (255 * scene.clip(0, 1)).round().astype(np.uint8)


if __name__ == "__main__":
    make(fit(Path(sys.argv[1])))
