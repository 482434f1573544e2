"""Taking several good and different portraits of one person from a camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from identity_app.face.picture import middle
from identity_app.face.portrait import Face, grey
from identity_app.face.quality import advice
from identity_app.models import installed
from identity_app.models.embeddings import Embeddings
from identity_app.models.recogniser import Recogniser
from identity_app.models.threshold import USUAL_STRICTNESS
from identity_app.recognition.enrolment import MAIN_FACE
from identity_app.scanning.tracking import Tracker

POSES = (
    "Look straight at the camera.",
    "Turn your head a little to one side.",
    "Now a little to the other side.",
    "Lift your chin a little.",
    "Lower your chin a little.",
    "Look at the camera and smile.",
)
NO_FACE = "Put your face in the oval."
TOO_DARK = "The picture is too dark. Add light, or uncover the camera."
CROWD = "There is more than one face. One person at a time, please."
ALIKE = "Turn a little further, or change your expression."
SOMEONE_ELSE = "This looks like someone else. To enrol them instead, start again."

SMALLEST, LARGEST = 0.2, 0.75  # a face's side, as a share of the frame's shorter side
OFF_CENTRE = 0.3  # likewise
DARK = 40  # a frame's mean grey level
POSE_SECONDS = 1.0  # to read a prompt and follow it
PATIENCE_SECONDS = 4.0  # after which a poor camera's best has to do
STEADY = 0.06  # the most that a face may move between frames, as a share of its side
DIFFERENT = 0.03  # one minus the correlation of two portraits


@dataclass(frozen=True, eq=False)
class Guidance:
    hint: str
    in_place: bool  # whether the hint is only the next pose
    taken: tuple[Face, ...]

    @property
    def done(self) -> bool:
        return len(self.taken) == len(POSES)


class FaceGuide:
    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._tracker = Tracker(installed.finder_for(recogniser.front_end))
        self._taken: list[Face] = []
        self._embeddings: list[Embeddings] = []
        self._previous: Face | None = None
        self._since = np.inf  # when the face came into place, or the last portrait was taken

    def see(self, image: np.ndarray, time: float) -> Guidance:
        """Take the next RGB frame. `time` is in seconds, and rises."""
        if len(self._taken) < len(POSES) and (fault := self._consider(image, time)):
            return Guidance(fault, False, tuple(self._taken))
        return Guidance((*POSES, "That is all.")[len(self._taken)], True, tuple(self._taken))

    def _consider(self, image: np.ndarray, time: float) -> str | None:
        """Take a portrait if the moment is right. Returns what the user has to put right, if anything."""
        tracks = self._tracker.update(image, time)
        if fault := _misplaced([track.face for track in tracks], image):
            self._since = np.inf
            return fault
        if tracks[0].seen_at < time:
            return None
        face, previous, self._previous = tracks[0].face, self._previous, tracks[0].face
        self._since = min(self._since, time)
        if time - self._since < PATIENCE_SECONDS and (faults := self._faults(face)):
            return faults[0]
        if time - self._since < POSE_SECONDS:
            return None
        if not self._is_new(face):
            return ALIKE if time - self._since > PATIENCE_SECONDS else None
        if not _steady(face, previous):
            return None
        embedding = self._recogniser.embed([face.portrait])
        if self._embeddings and not self._is_same_person(embedding):
            return SOMEONE_ELSE
        self._taken.append(face)
        self._embeddings.append(embedding)
        self._since = time
        return None

    def _faults(self, face: Face) -> list[str]:
        """Only embedding shows that a face is partly hidden."""
        return advice(face) or self._recogniser.advice(self._recogniser.embed([face.portrait]))

    def _is_new(self, face: Face) -> bool:
        gist = _gist(face)
        return all(1 - gist @ _gist(other) >= DIFFERENT for other in self._taken)

    def _is_same_person(self, embedding: Embeddings) -> bool:
        recogniser = self._recogniser
        llr = recogniser.llr(
            recogniser.template(Embeddings.joined(self._embeddings)), recogniser.templates(embedding)
        )
        return llr.item() >= recogniser.threshold(USUAL_STRICTNESS)


def is_dark(image: np.ndarray) -> bool:
    return bool(image[::8, ::8].mean() < DARK)


def _misplaced(faces: list[Face], image: np.ndarray) -> str | None:
    if not faces:
        return TOO_DARK if is_dark(image) else NO_FACE
    sides, frame = [max(face.box[2:]) for face in faces], np.array(image.shape[1::-1])
    faults = {
        CROWD: len(faces) > 1 and sides[0] < MAIN_FACE * sides[1],
        "Move closer to the camera.": sides[0] < SMALLEST * frame.min(),
        "Move back a little.": sides[0] > LARGEST * frame.min(),
        "Move into the oval.": np.hypot(*middle(faces[0].box) - frame / 2) > OFF_CENTRE * frame.min(),
    }
    return next((hint for hint, applies in faults.items() if applies), None)


def _steady(face: Face, previous: Face | None) -> bool:
    return bool(previous and np.hypot(*middle(face.box) - middle(previous.box)) < STEADY * max(face.box[2:]))


def _gist(face: Face) -> np.ndarray:
    """The face so small that sensor noise is gone, while pose and expression remain. Of unit length."""
    small = cv2.resize(grey(face.portrait)[64:160, 48:144], (24, 24), interpolation=cv2.INTER_AREA)
    centred = small.ravel() - small.mean()
    return centred / (np.linalg.norm(centred) or 1)
