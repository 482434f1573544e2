"""A user's own speaker network in ONNX, as WeSpeaker and 3D-Speaker export them."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from identity_app.errors import UserError
from identity_app.voice.kaldi import embed_in_pieces, levelled_filterbanks

USUAL_BINS = 80
# WeSpeaker names its input so, and trains on 16-bit samples under a Hamming window.
WESPEAKER_INPUT = "feats"


@dataclass(frozen=True)
class OnnxVoiceFrontEnd:
    """What a network makes of (1, frames, bins) Kaldi filterbanks without their mean."""

    path: str
    sha256: str  # Another network's vectors would not be comparable with those already made.

    @classmethod
    def of(cls, path: str | Path) -> "OnnxVoiceFrontEnd":
        """The front-end of a file, tried once, so that a network of another kind is refused at once."""
        path = Path(path).absolute()
        front_end = cls(str(path), hashlib.sha256(_read(path)).hexdigest())
        front_end.embed([])
        return front_end

    def embed(self, speeches: Sequence[np.ndarray]) -> np.ndarray:
        """(clips, dimensions) float32."""
        vectors = [embed_in_pieces(speech, self._vector) for speech in speeches]
        return np.array(vectors, np.float32).reshape(-1, self._dimensions)

    @cached_property
    def _dimensions(self) -> int:
        short, long = (len(self._vector(np.zeros(length, np.float32))) for length in (8000, 16_000))
        if short != long:
            raise self._unfit("it gives a vector for each frame")
        return short

    def _vector(self, speech: np.ndarray) -> np.ndarray:
        session = self._session
        try:
            [wanted] = session.get_inputs()
            bins = wanted.shape[2] if isinstance(wanted.shape[2], int) else USUAL_BINS
            taper, peak = ("hamming", 2**15) if wanted.name == WESPEAKER_INPUT else ("povey", 1)
            banks = levelled_filterbanks(speech, bins, taper, peak)
            return session.run(None, {wanted.name: (banks - banks.mean(axis=0))[None]})[-1].ravel()
        except Exception as error:  # onnxruntime's errors have no base of their own.
            raise self._unfit(error) from error

    @cached_property
    def _session(self) -> Any:
        content = _read(Path(self.path))
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise UserError(f"The network {self.path} has changed. Put the old file back, or train again.")
        runtime = _onnxruntime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # Files are already worked on side by side.
        options.log_severity_level = 4  # Its errors are raised as well.
        try:
            return runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        except Exception as error:
            raise self._unfit(error) from error

    def _unfit(self, cause: object) -> UserError:
        return UserError(
            f"{self.path} cannot be used as a speaker network: {cause}. Choose an ONNX file that takes "
            "(batch, frames, bins) filterbanks and gives one vector, as WeSpeaker and 3D-Speaker export them."
        )


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read the network {path}: {error.strerror}. Put the file there.") from error


def _onnxruntime() -> Any:
    # Its official builds report to Microsoft, unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise UserError(
            'A network in ONNX needs onnxruntime. Get it with: pip install "onnxruntime>=1.29"'
        ) from error
    onnxruntime.disable_telemetry_events()
    return onnxruntime
