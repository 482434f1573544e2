"""Whether a camera and a microphone are good enough, and the one thing to change."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from identity_app.gallery import Kind, Person
from identity_app.media.recordings import RATE
from identity_app.models import installed
from identity_app.models.recogniser import Recogniser
from identity_app.progress import Progress, silent, track
from identity_app.recognition.answers import Answer
from identity_app.recognition.identity import Identity
from identity_app.recognition.live.conditions import Aspect, of_picture, of_sound
from identity_app.recognition.live.listener import Listener
from identity_app.recognition.live.voice_guide import LEAST_SECONDS
from identity_app.recognition.live.watcher import Watcher
from identity_app.scanning.appearance import embedded
from identity_app.scanning.faces import detection_of
from identity_app.scanning.tracking import Tracker
from identity_app.voice.quality import advice
from identity_app.voice.speech import speech_only

FRAMES, FRAME_SECONDS = 30, 0.3  # that are filmed; so close together that a face is followed
RELIABLE = 0.7  # the share of the time that a recogniser should name the user; the first moments never do
DEVICES: dict[Kind, str] = {"face": "camera", "voice": "microphone"}


class Sureness(NamedTuple):
    """How well one recogniser knows one person."""

    kind: Kind
    recogniser: str
    in_use: bool
    named: float  # the share of its answers that have their name
    probability: float | None  # the median; None if it never answered, or they are not enrolled by this kind


@dataclass
class Checkup:
    conditions: dict[Kind, list[Aspect]] = field(default_factory=dict)
    answers: dict[tuple[Kind, str], list[Answer]] = field(default_factory=dict)  # by recogniser, over time
    in_use: Sequence[str] = ()

    @property
    def likeliest(self) -> int | None:
        """The person who was named most, if anyone was."""
        named = [each.candidates[0].person for run in self.answers.values() for each in run if each.name]
        return max(set(named), key=named.count, default=None)

    def sureness(self, person: Person) -> list[Sureness]:
        found = []
        for (kind, name), answers in self.answers.items():
            scores = [each.scores for each in answers if each.scores]
            chances = [p for each in scores for p in each.probabilities[:-1][each.people == person.id]]
            named = sum(each.name == person.name for each in answers) / max(len(answers), 1)
            probability = float(np.median(chances)) if chances else None
            found.append(Sureness(kind, name, name in self.in_use, named, probability))
        return found

    def one_thing(self, person: Person | None) -> str | None:
        """What to change first, if anything: the conditions, then the recogniser, then the enrolment."""
        for conditions in self.conditions.values():
            if remedy := next((each.remedy for each in conditions if each.remedy), None):
                return remedy
        if not self.conditions:
            return "Nothing was tested. Plug in a camera or a microphone, and test again."
        if person is None:
            return "Enrol yourself. The conditions are good enough."
        found = self.sureness(person)
        for used in (each for each in found if each.in_use and each.named < RELIABLE):
            best = max((each for each in found if each.kind == used.kind), key=lambda each: each.named)
            if best.named >= RELIABLE:
                return f"Use {best.recogniser} for {used.kind}s, in Settings. It knows you better."
            return f"Enrol your {used.kind} with this {DEVICES[used.kind]}."
        return None


def check_up(
    identity: Identity,
    frames: Sequence[np.ndarray] | None,
    sound: np.ndarray | None,
    progress: Progress = silent,
) -> Checkup:
    """Judge RGB frames, `FRAME_SECONDS` apart, and sound. Each recogniser takes them as Live would."""
    checkup = Checkup(in_use=(identity.settings.face, identity.settings.voice))
    if frames:
        checkup.conditions["face"] = _picture(identity.recogniser("face"), frames)
    if sound is not None:
        checkup.conditions["voice"] = _sound(sound)
    tried = sorted((each.kind, name, each) for name, each in installed.usable().items())
    for kind, name, recogniser in track(tried, "Trying each recogniser", progress):
        answers: list[Answer | None] = []
        if kind not in checkup.conditions:
            continue
        identity.index(recogniser, progress)
        if kind == "face" and frames:
            watcher = Watcher(identity, [recogniser])
            seen = (watcher.see(frame, index * FRAME_SECONDS) for index, frame in enumerate(frames))
            answers = [sightings[0].answers[0] for sightings in seen if sightings]
        elif sound is not None:
            listener = Listener(identity, [recogniser])
            answers = [listener.hear(sound[at : at + RATE]).answers[0] for at in range(0, len(sound), RATE)]
        checkup.answers[kind, name] = list(filter(None, answers))
    return checkup


def _picture(recogniser: Recogniser, frames: Sequence[np.ndarray]) -> list[Aspect]:
    tracker, faces = Tracker(installed.finder_for(recogniser.front_end)), []
    for index, frame in enumerate(frames):
        time = index * FRAME_SECONDS
        faces += [each.face for each in tracker.update(frame, time)[:1] if each.seen_at == time]
    rest = embedded(detection_of(faces[::5]), recogniser).advice if faces else ()
    return _with_rest(of_picture(faces, frames), "Picture", rest)


def _sound(sound: np.ndarray) -> list[Aspect]:
    speech = speech_only(sound)
    if len(speech) < LEAST_SECONDS * RATE:
        remedy = "Check that the microphone is not muted, and speak close to it in a quiet room."
        return [Aspect("Speech", "Too little was heard", remedy)]
    return _with_rest(of_sound(sound, speech), "Sound", advice(sound, speech))


def _with_rest(conditions: list[Aspect], topic: str, rest: Sequence[str]) -> list[Aspect]:
    """Enrolment's advice knows more faults, such as blur. Beside a fault, it may only repeat that."""
    if rest and not any(each.remedy for each in conditions):
        return [*conditions, Aspect(topic, rest[0].split(". ")[0], rest[0])]
    return conditions
