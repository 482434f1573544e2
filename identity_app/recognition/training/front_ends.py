"""Every front-end by name, with the back-end recipe that suits it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from identity_app.errors import UserError
from identity_app.face.descriptor import LAYERS
from identity_app.face.front_ends import DescriptorFrontEnd, PixelFrontEnd, SFaceFrontEnd
from identity_app.gallery import Kind
from identity_app.progress import Progress
from identity_app.recognition import library
from identity_app.recognition.download import require_networks
from identity_app.recognition.recogniser import FrontEnd
from identity_app.recognition.settings import Settings
from identity_app.recognition.training.back_ends import Recipe
from identity_app.voice.front_ends import IVectorFrontEnd

Make = Callable[[Sequence[np.ndarray], Sequence[np.ndarray], Progress], FrontEnd]
"""From the training samples and noises. Only voices need them."""


@dataclass(frozen=True)
class Choice:
    kind: Kind
    title: str
    make: Make
    recipe: Recipe
    augment: bool = True


def face_front_end(name: str) -> FrontEnd:
    if name == "sface":
        require_networks()
        return SFaceFrontEnd(str(library.networks_folder()))
    return DescriptorFrontEnd(library.shipped_aligner(), LAYERS) if name == "descriptor" else PixelFrontEnd()


def _ivectors(
    speeches: Sequence[np.ndarray], noises: Sequence[np.ndarray], progress: Progress
) -> IVectorFrontEnd:
    from identity_app.voice.training import train_front_end  # It loads librosa, which is slow.

    return train_front_end(speeches, noises=noises, progress=progress)


# Each recipe was chosen on people held out of the training sets.
FRONT_ENDS = {
    "descriptor": Choice(
        "face",
        "Face descriptor",
        lambda *_: face_front_end("descriptor"),
        Recipe(n_components=500),
    ),
    "pixels": Choice(
        "face",
        "Pixels",
        lambda *_: face_front_end("pixels"),
        Recipe("prince-elder", {"n_identity": 200, "n_session": 200}, n_components=200),
    ),
    "sface": Choice(
        "face", "SFace network", lambda *_: face_front_end("sface"), Recipe(whitening=0), augment=False
    ),
    "ivector": Choice("voice", "I-vectors", _ivectors, Recipe(whitening=1)),
    "supervector": Choice("voice", "GMM supervector", lambda *data: _ivectors(*data).supervector(), Recipe()),
}


def front_end_named(kind: Kind, name: str | None) -> str:
    """`name`, checked, or the default."""
    name = name or getattr(Settings, kind)
    known = [each for each, choice in FRONT_ENDS.items() if choice.kind == kind]
    if name not in known:
        raise UserError(f"There is no {kind} front-end called {name!r}. Choose one of: {', '.join(known)}.")
    return str(name)
