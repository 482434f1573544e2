"""The model file: a NumPy .npz of arrays, with a JSON header that says what they make up. Never a pickle."""

import dataclasses
import hashlib
import json
import zipfile
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from identity_app.errors import UserError
from identity_app.models.downloads import networks_folder
from identity_app.models.registry import STORED_TYPES, named, path_of
from identity_app.outputs import Output, marked
from identity_app.writing import writing

T = TypeVar("T")

FORMAT_VERSION = 2
MODEL = Output("a model", marked(rb"PK.*header\.npy"))
LARGEST_BYTES = 2_000_000_000

# All that a file can name, and the class that stands for it today. The names on the left are the format,
# as are the classes' fields. A renamed field keeps its name in `metadata={"stored_as": ...}`.
_PARTS = {
    "Scorer": "plda.evidence:Scorer",
    "CosineScorer": "plda.evidence:CosineScorer",
    "Aligner": "face.alignment:Aligner",
    "FrontalView": "face.frontal:FrontalView",
    "FaceGuard": "face.guard:FaceGuard",
    "Inspector": "face.inspector:Inspector",
    "BareFaces": "face.inspector:BareFaces",
    "Perceptron": "face.inspector:Perceptron",
    "Histograms": "face.histograms:Histograms",
    "Features": "voice.features:Features",
    "AcousticModel": "voice.front_ends:AcousticModel",
    "Fusion": "voice.fusion:Fusion",
    "TotalVariability": "voice.total_variability:TotalVariability",
    "UBM": "voice.ubm:UBM",
    "XVectorNetwork": "voice.xvector:XVectorNetwork",
    "BackEnd": "models.back_end:BackEnd",
    "Setting": "models.back_end:Setting",
    "Generative": "models.back_end:Generative",
    "Calibration": "models.calibration:Calibration",
    "Curve": "models.calibration:Curve",
    "Fallback": "models.recogniser:Fallback",
    "Recogniser": "models.recogniser:Recogniser",
    "VectorModel": "recognition.vector_model:VectorModel",
} | {each.stored_as: each.path for each in STORED_TYPES}
_STORED_AS = {path: name for name, path in _PARTS.items()}
# Where their networks lie is each machine's affair: no part of a file, or of its fingerprint.
_WITH_NETWORKS = {each.stored_as for each in STORED_TYPES if each.files}


def fingerprint(model: Any) -> str:
    """A hash of everything in the model."""
    return _hash(*_taken_apart(model))


def save(model: Any, path: Path) -> None:
    write(model, MODEL.check(path))


def write(model: Any, path: Path) -> None:
    """`save`, also among the installed models."""
    tree, arrays = _taken_apart(model)
    header = {"format": FORMAT_VERSION, "fingerprint": _hash(tree, arrays), "model": tree}
    with writing(path) as partial, partial.open("wb") as file:
        np.savez(
            file, *arrays, header=np.frombuffer(json.dumps(header).encode(), np.uint8), allow_pickle=False
        )


def load(path: Path, expected: type[T]) -> tuple[T, str]:
    """The model and its fingerprint."""
    try:
        with np.load(path, allow_pickle=False) as file:
            if sum(member.file_size for member in file.zip.infolist()) > LARGEST_BYTES:
                raise ValueError("too large")
            header = json.loads(file["header"].tobytes())
            if header["format"] > FORMAT_VERSION:
                raise UserError(f"A newer version of Identity wrote the model {path}. Update the app.")
            arrays = [file[f"arr_{index}"] for index in range(len(file.files) - 1)]
        if _hash(header["model"], arrays) != header["fingerprint"]:
            raise ValueError("wrong fingerprint")
        model = _put_together(
            _migrated(header["model"], arrays) if header["format"] == 1 else header["model"], arrays
        )
        if not isinstance(model, expected):
            raise ValueError("another kind of model")
    except OSError as error:
        raise UserError(f"Cannot open the model {path}: {error.strerror}. Check its path.") from error
    except (
        ValueError,
        LookupError,
        TypeError,
        EOFError,
        AttributeError,
        MemoryError,
        zipfile.BadZipFile,
    ) as error:
        raise UserError(f"{path} is damaged or is not a model. Train or copy it again.") from error
    return model, header["fingerprint"]


def _taken_apart(model: Any) -> tuple[Any, list[np.ndarray]]:
    arrays: list[np.ndarray] = []

    def describe(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays.append(np.asarray(value, order="C"))
            return {"array": len(arrays) - 1}
        if dataclasses.is_dataclass(value):
            name = _STORED_AS[path_of(value)]
            fields = {stored: describe(getattr(value, own)) for stored, own in _fields(value).items()}
            return {"part": name, "fields": fields | ({"folder": ""} if name in _WITH_NETWORKS else {})}
        if isinstance(value, tuple):
            return [describe(each) for each in value]
        return value.item() if isinstance(value, np.generic) else value

    return describe(model), arrays


def _put_together(tree: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(tree, list):
        return tuple(_put_together(each, arrays) for each in tree)
    if not isinstance(tree, dict):
        return tree
    if "array" in tree:
        return arrays[tree["array"]]
    part = named(_PARTS[tree["part"]])
    fields = {_fields(part)[name]: _put_together(value, arrays) for name, value in tree["fields"].items()}
    return part(**fields | ({"folder": str(networks_folder())} if tree["part"] in _WITH_NETWORKS else {}))


def _fields(part: Any) -> dict[str, str]:
    """Python's name for each stored one."""
    fields = (field for field in dataclasses.fields(part) if field.init)
    return {field.metadata.get("stored_as", field.name): field.name for field in fields}


def _migrated(tree: Any, arrays: list[np.ndarray]) -> Any:
    """Format 1 took a recogniser's margin off each LLR. A curve that is lower by as much does the same."""
    if margin := tree["fields"].pop("margin", 0):
        curve = tree["fields"]["calibration"]["fields"]["curve"]["fields"]
        arrays[curve["weights"]["array"]][0, 1] -= margin / 2  # Each side adds half of the offset.
        curve["knee"] -= margin
    return tree


def _hash(tree: Any, arrays: list[np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps([tree, [(each.dtype.str, each.shape) for each in arrays]]).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]
