"""The tensors of a PyTorch checkpoint, read without PyTorch.

A checkpoint is a zip of raw arrays and one pickle that says how to view them. A pickle may call
anything, so this one is read only if the file has the expected hash, and may call only what is here.
"""

import hashlib
import io
import pickle
import zipfile
from collections import OrderedDict
from typing import Any

import numpy as np


def read_checkpoint(content: bytes, sha256: str) -> dict[str, np.ndarray]:
    """The tensors by name. Raises `ValueError` for any content but the one with that hash."""
    if hashlib.sha256(content).hexdigest() != sha256:
        raise ValueError("wrong sha256")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return dict(_Tensors(archive).load())


def _tensor(
    storage: np.ndarray, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object
) -> np.ndarray:
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * size, [stride * size for stride in strides])


_ALLOWED = {
    "collections.OrderedDict": OrderedDict,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch.FloatStorage": "<f4",
    "torch.LongStorage": "<i8",
}


class _Tensors(pickle.Unpickler):
    def __init__(self, archive: zipfile.ZipFile) -> None:
        super().__init__(io.BytesIO(archive.read("archive/data.pkl")))
        self._archive = archive

    def find_class(self, module: str, name: str) -> Any:
        if (allowed := _ALLOWED.get(f"{module}.{name}")) is None:
            raise ValueError(f"{module}.{name} is not a tensor")
        return allowed

    def persistent_load(self, storage: Any) -> np.ndarray:
        _, dtype, key, *_ = storage
        return np.frombuffer(self._archive.read(f"archive/data/{key}"), dtype)
