import hashlib
import io
import pickle
import zipfile

import pytest

from identity_app.voice.checkpoint import read_checkpoint


class Touching:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_the_hash_is_checked_before_anything_is_parsed():
    with pytest.raises(ValueError, match="sha256"):
        read_checkpoint(b"not even a zip", "0" * 64)


def test_a_pickle_runs_no_code_even_with_the_right_hash(tmp_path):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps({"weight": Touching(tmp_path / "touched")}))
    with pytest.raises(ValueError, match="not a tensor"):
        read_checkpoint(file.getvalue(), hashlib.sha256(file.getvalue()).hexdigest())
    assert not (tmp_path / "touched").exists()
