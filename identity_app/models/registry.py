"""Every front-end: what it is, what it needs, and how it is made. A new one is a module and an entry here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

import numpy as np

from identity_app.errors import UserError
from identity_app.gallery import Kind
from identity_app.models.downloads import Download, networks_folder

Shipped = Callable[[str], Any]
"""Gives what ships with the app under a name: "aligner", or a recogniser's front-end."""


class FrontEnd(Protocol):
    def embed(self, samples: Sequence[np.ndarray], /) -> np.ndarray: ...


@dataclass(frozen=True)
class Recipe:
    """How to train a back-end."""

    back_end: str = "gaussian"
    options: Mapping[str, Any] = field(default_factory=dict)  # for its estimator
    n_components: int = 300  # principal axes kept
    whitening: float = 0.1  # from 0, plain PCA, to 1, equal variance along every axis
    normalise: bool = True  # length normalisation


def named(path: str) -> Any:
    """What `module:name` is in this package. OpenCV and librosa are slow to load, so all waits until now."""
    return resolve_name(f"identity_app.{path}")


def _cascade(shipped: Shipped) -> Any:
    return named("face.finders:CascadeFinder")(shipped("aligner"))


@dataclass(frozen=True, eq=False)
class FrontEndType:
    name: str
    kind: Kind
    title: str
    stored_as: str  # its name in model files, which never changes
    path: str  # of its class, as `named` takes it
    recipe: Recipe  # chosen on people held out of the training sets
    arguments: Callable[[Shipped], Sequence[Any]] = lambda _: ()  # for its class, as the app ships it
    train: Callable[..., FrontEnd] | None = None  # learns it from `samples`, `sounds=` and `progress=`
    augment: bool = True  # whether its back-end learns from degraded views too
    finder: Callable[[Shipped], Any] | None = None  # gives a `face.finders.Finder`
    guard: Mapping[str, Any] | None = None  # the constants of its `face.guard.FaceGuard`
    files: tuple[Download, ...] = ()  # Its class takes the `folder` that they are in.

    @property
    def ready(self) -> bool:
        return all(each.path.is_file() for each in self.files)

    @property
    def offer(self) -> str:
        """What its download is."""
        size, hubs = sum(each.size for each in self.files), " and ".join({each.hub for each in self.files})
        return f"{self.title} for {self.kind}s, {size / 1e6:.0f}\N{NO-BREAK SPACE}MB from {hubs}"

    def require(self) -> None:
        if not self.ready:
            raise UserError(
                f"{self.title} is not here yet. Get it with: identity-app models download {self.kind}"
            )


def _train_ivectors(*samples: Any, **options: Any) -> Any:
    return named("voice.training:train_front_end")(*samples, **options)


YUNET = Download(
    "huggingface.co",
    "opencv/face_detection_yunet",
    ("3cc26e7f1014a5ee5d74a42acee58bafc9d0a310", "main"),
    "face_detection_yunet_2023mar.onnx",
    232_589,
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
SFACE = Download(
    "huggingface.co",
    "opencv/face_recognition_sface",
    ("3d7082438a6e4551e840c9b2bb60b71e8da4b524", "main"),
    "face_recognition_sface_2021dec_int8bq.onnx",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
CAMPPLUS = Download(
    "modelscope.cn",
    "iic/speech_campplus_sv_zh_en_16k-common_advanced",
    ("v1.0.0", "master"),
    "campplus_cn_en_common.pt",
    28_044_640,
    "92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199",
)

# The first of each kind is its default.
# The guards' constants are in nats, and come from benchmarks/face_strangers.py.
_TYPES = (
    FrontEndType(
        "descriptor",
        "face",
        "Descriptor",
        "DescriptorFrontEnd",
        "face.descriptor:DescriptorFrontEnd",
        Recipe(n_components=500),
        lambda shipped: (shipped("aligner"), named("face.descriptor:LAYERS")),
        finder=_cascade,
        guard={
            "fades": True,
            "harm": (0.7, 0.8),
            "hidden": (5, 0.15),
            "most": 4,
            "missed": (290, 0.002),
            "youth": (1, 1.3),
            "lift": 3,
        },
    ),
    FrontEndType(
        "pixels",
        "face",
        "Pixels",
        "PixelFrontEnd",
        "face.pixels:PixelFrontEnd",
        Recipe("prince-elder", {"n_identity": 200, "n_session": 200}, n_components=200),
        finder=_cascade,
        guard={
            "fades": False,
            "harm": (2, 0.8),
            "hidden": (25, 0.04),
            "most": 20,
            "missed": (600, 0.002),
            "youth": (1, 1.3),
            "lift": 0,
        },
    ),
    FrontEndType(
        "sface",
        "face",
        "SFace",
        "SFaceFrontEnd",
        "face.networks:SFaceFrontEnd",
        Recipe(whitening=0),
        lambda _: [str(networks_folder())],
        augment=False,
        finder=lambda shipped: named("face.finders:YuNetFinder")(YUNET.path, shipped("aligner")),
        guard={
            "fades": False,
            "harm": (0, 0),
            "hidden": (14, 0.12),
            "most": 4.5,
            "missed": (290, 0.002),
            "youth": (2, 1.3),
            "lift": 4,
        },
        files=(YUNET, SFACE),
    ),
    FrontEndType(
        "ivector",
        "voice",
        "I-vector",
        "IVectorFrontEnd",
        "voice.front_ends:IVectorFrontEnd",
        Recipe(whitening=1),
        lambda shipped: attrgetter("models", "extractors", "fusion", "narrow_fusion")(shipped("ivector")),
        _train_ivectors,
    ),
    FrontEndType(
        "supervector",
        "voice",
        "Supervector",
        "SupervectorFrontEnd",
        "voice.front_ends:SupervectorFrontEnd",
        Recipe(),
        lambda shipped: shipped("ivector").models[:1],
        lambda *samples, **options: _train_ivectors(*samples, **options).supervector(),
    ),
    FrontEndType(
        "campplus",
        "voice",
        "CAM++",
        "CamPlusPlusFrontEnd",
        "voice.campplus:CamPlusPlusFrontEnd",
        Recipe(whitening=0),
        lambda _: [str(networks_folder())],
        augment=False,
        files=(CAMPPLUS,),
    ),
)
FRONT_ENDS = {each.name: each for each in _TYPES}
# A user's own speaker network goes by the path of its file.
_ONNX = FrontEndType(
    "onnx",
    "voice",
    "Your network",
    "OnnxVoiceFrontEnd",
    "voice.onnx_network:OnnxVoiceFrontEnd",
    Recipe(whitening=0),
    augment=False,
)
STORED_TYPES = (*_TYPES, _ONNX)


def path_of(part: object) -> str:
    """The inverse of `named`, for an object's class."""
    return f"{type(part).__module__.removeprefix('identity_app.')}:{type(part).__name__}"


def type_of(front_end: FrontEnd) -> FrontEndType:
    return next(each for each in STORED_TYPES if each.path == path_of(front_end))


def types_of(kind: Kind) -> dict[str, FrontEndType]:
    return {each.name: each for each in _TYPES if each.kind == kind}


def downloadable() -> list[FrontEndType]:
    """Each has a built-in recogniser of its own name."""
    return [each for each in _TYPES if each.files]


def type_named(kind: Kind, name: str | None) -> FrontEndType:
    """With no `name`, the default."""
    if kind == _ONNX.kind and name and name.lower().endswith(".onnx"):
        network = named(_ONNX.path).of(name)
        return replace(
            _ONNX, name=name, title=Path(name).stem, arguments=lambda _: (network.path, network.sha256)
        )
    known = types_of(kind)
    if name and name not in known:
        raise UserError(f"There is no {kind} front-end called {name!r}. Choose one of: {', '.join(known)}.")
    return known[name or next(iter(known))]
