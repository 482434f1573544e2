"""The model file: a NumPy .npz of arrays, with a JSON header that says what they make up. Never a pickle."""

import dataclasses
import hashlib
import json
import zipfile
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from identity_app.errors import UserError
from identity_app.paths import writing

T = TypeVar("T")

FORMAT_VERSION = 1
LARGEST_BYTES = 2_000_000_000

# All that a file can name, by the module that has it. These names and their fields are the format.
_PARTS = {
    "plda.evidence": ["Scorer", "CosineScorer"],
    "face.alignment": ["Aligner"],
    "face.descriptor": ["DescriptorFrontEnd"],
    "face.frontal": ["FrontalView"],
    "face.histograms": ["Histograms"],
    "face.networks": ["SFaceFrontEnd"],
    "face.pixels": ["PixelFrontEnd"],
    "voice.features": ["Features"],
    "voice.front_ends": ["AcousticModel", "IVectorFrontEnd", "SupervectorFrontEnd"],
    "voice.fusion": ["Fusion"],
    "voice.total_variability": ["TotalVariability"],
    "voice.ubm": ["UBM"],
    "recognition.back_end": ["BackEnd", "Generative"],
    "recognition.calibration": ["Calibration", "Curve"],
    "recognition.recogniser": ["Recogniser"],
    "recognition.vector_model": ["VectorModel"],
}
_MODULES = {name: f"identity_app.{module}" for module, names in _PARTS.items() for name in names}


def fingerprint(model: Any) -> str:
    """A hash of everything in the model."""
    return _hash(*_taken_apart(model))


def save(model: Any, path: Path) -> None:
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
        model = _put_together(header["model"], arrays)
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
            name = type(value).__name__
            assert name in _MODULES, f"{name} is not part of the model format"
            fields = (field.name for field in dataclasses.fields(value) if field.init)
            return {"part": name, "fields": {field: describe(getattr(value, field)) for field in fields}}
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
    part = getattr(import_module(_MODULES[tree["part"]]), tree["part"])
    return part(**{field: _put_together(value, arrays) for field, value in tree["fields"].items()})


def _hash(tree: Any, arrays: list[np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps([tree, [(each.dtype.str, each.shape) for each in arrays]]).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]
