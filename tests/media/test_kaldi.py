import shutil

import numpy as np
import pytest

from identity_app.errors import UserError
from identity_app.media.kaldi import read_kaldi
from identity_app.media.vectors import read_labelled_vectors
from tests.files import save_ark

VECTORS = {"ann-1": [1, 0.5, -2], "zoë-1": [0.25, 3, 1024]}
OTHERS = {name: [9, 9, 9] for name in VECTORS}


def read(path):
    return {name: vector.tolist() for name, vector in read_kaldi(path).items()}


@pytest.mark.parametrize("form", ["FV", "DV", "FM", "DM", "text", "text matrix"])
@pytest.mark.parametrize("name", ["x.ark", "x.scp"])
def test_each_form(tmp_path, form, name):
    save_ark(tmp_path / "x.ark", VECTORS, form)
    assert read(tmp_path / name) == VECTORS


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"a [\n 1 2\n 3 4 ]\n", "matrices"),
        (b"a \0BFM \4\2\0\0\0\4\1\0\0\0" + bytes(8), "matrices"),
        (b"a \0BCM2 " + bytes(30), "compressed"),
        (b"a \0BFV \4\xff\xff\xff\x7f" + bytes(8), "cut short"),
        (b"a [ 1 2 ]\nb [ 1 2", "cut short"),
        (b"a [ 1 2 ]\na [ 3 4 ]\n", "Two different vectors are called a"),
    ],
)
def test_what_is_not_one_vector_per_name_is_refused(tmp_path, content, complaint):
    (tmp_path / "x.ark").write_bytes(content)
    with pytest.raises(UserError, match=complaint):
        read_labelled_vectors(tmp_path / "x.ark")


def test_an_scp_never_takes_another_ark_of_the_same_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "test").mkdir()
    ark = save_ark(tmp_path / "test" / "x.ark", VECTORS, listed_as="x.ark")
    scp = ark.with_suffix(".scp")
    shutil.copy(ark, tmp_path)
    assert read(scp) == VECTORS
    save_ark(tmp_path / "x.ark", OTHERS)
    with pytest.raises(UserError, match="they differ"):
        read(scp)
    save_ark(tmp_path / "x.ark", {"bob-1": np.ones(3), "ève-1": np.ones(3)})
    assert read(scp) == VECTORS
    ark.unlink()
    with pytest.raises(UserError, match="holds other vectors"):
        read(scp)


def test_an_scp_with_full_paths_may_rename_and_reorder(tmp_path):
    scp = save_ark(tmp_path / "x.ark", VECTORS).with_suffix(".scp")
    scp.write_text("".join(f"new-{line}\n" for line in scp.read_text("utf-8").splitlines()[::-1]), "utf-8")
    assert list(read(scp).items()) == [(f"new-{name}", VECTORS[name]) for name in reversed(VECTORS)]
