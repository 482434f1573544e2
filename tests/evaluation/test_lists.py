"""Trial lists, and vectors made elsewhere."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from identity_app.errors import UserError
from identity_app.evaluation import Dataset, choose, compare
from identity_app.evaluation.protocol import plan
from identity_app.evaluation.trial_lists import read_trials
from tests.evaluation.synthetic import people, saved
from tests.files import Trap, save_ark
from tests.needs import real_data


def written(folder, text, name="trials", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "1 p0/0.wav p0/1.wav\n0 p0/0.wav p1/2.wav\n",
        "1\tp0/0.m4a  p0/1.m4a \r\n\r\n0 p0\\0.m4a\tp1\\2.m4a",
        "p0-0,p0-1,1,easy\np0-0,p1-2,0,hard\n",
        "# made by hand\np0-0 p0-1 target\np0-0 p1-2 nontarget\n",
        'My trials;;\nenrol;test;label\n"p0-0";"p0-1";TRUE\n;;\np0-0;p1-2;FALSE\n',
        "enrol,test,target\np0-0,p0-1,1\np0-0,p1-2,0\n",
        "file1 file2 target\np0-0 p0-1 target\np0-0 p1-2 nontarget\n",
        "same,first file,second file\nYes,p0-0,p0-1\nNo,p0-0,p1-2\n",
        ",a,b,same sex,label,score\n0,p0-0,p0-1,1,True,0.9\n1,p0-0,p1-2,1,False,0.1\n",
        "who;file;who;file;same\np0;p0-0;p0;p0-1;y\np0;p0-0;p1;p1-2;n\n",
        "modelid\tsegmentid\tside\ttargettype\np0-0\tp0-1\ta\ttarget\np0-0\tp1-2\ta\tnontarget\n",
    ],
)
def test_lists_mean_the_same_however_they_are_written(tmp_path, text, encoding):
    trials = read_trials(written(tmp_path, text, encoding=encoding), people())
    assert np.c_[trials.enrolled, trials.probes, trials.same].tolist() == [[0, 1, 1], [0, 8, 0]]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("1 p0-0 p0-1\n0 p0-0 nobody\n", "line 2: .* nobody"),
        ("1 p0-0 p0-1\n0 p0-0\n", "line 2 is not a trial"),
        ("p0-0 p0-1 tagret\np0-0 p1-1 nontarget\np0-0 p0-2 target\n", "line 1 is not a trial"),
        ("p77-0 p77-1 target\np0-0 p1-1 nontarget\np0-0 p0-2 target\n", "line 1: .* p77-1"),
        ("1 p0-0 p0-1\n", "only one kind"),
        ("Dear diary\n", "not a trial list"),
        ("1 0.wav p0-1\n0 p0-0 p1-1\n", "no one sample called 0.wav"),
    ],
)
def test_a_faulty_list_is_refused_with_its_line(tmp_path, text, complaint):
    with pytest.raises(UserError, match=complaint):
        read_trials(written(tmp_path, text), people())


def test_a_list_trains_on_the_people_whom_it_does_not_name(tmp_path):
    lines = [f"p{a} p{b}-5 {'target' if a == b else 'nontarget'}" for a in range(9) for b in range(9)]
    data = people()
    found = compare(data, choose(data, back_ends=["gaussian"]), trials=written(tmp_path, "\n".join(lines)))
    [fold], trials = found.protocol.folds, found.protocol.trials
    assert (len(trials), fold.train.min()) == (81, 9 * 6)
    assert trials.pooled[0].tolist() == [0, 1, 2, 3, 4]
    assert found.results[0]["eer"] < 0.2


def test_a_long_list_that_alternates_as_voxceleb_does(tmp_path):
    pairs = (f"1 p{n % 9}-0 p{n % 9}-{n % 5 + 1}\n0 p{n % 9}-0 p{n % 9 + 1}-{n % 5}\n" for n in range(15_000))
    data = people()
    found = compare(data, choose(data, back_ends=["gaussian"]), trials=written(tmp_path, "".join(pairs)))
    assert len(found.results[0].scores) == 30_000


def test_lfw_folds_are_kept_apart(tmp_path):
    data = people(12, 2)
    data = replace(
        data,
        items=[
            replace(i, name=f"{i.person}/{i.person}_000{r % 2 + 1}.jpg") for r, i in enumerate(data.items)
        ],
    )
    lines = [line for k in (0, 3) for line in (f"p{k}\t1\t2", f"p{k + 1}\t1\tp{k + 2}\t2")]
    found = compare(
        data, choose(data, back_ends=["cosine"]), trials=written(tmp_path, "\n".join(["2\t1", *lines]))
    )
    assert [sorted(set(range(24)) - set(fold.train)) for fold in found.protocol.folds] == [
        [*range(6)],
        [*range(6, 12)],
    ]
    with pytest.raises(UserError, match="announces 6 pairs"):
        read_trials(written(tmp_path, "\n".join(["3\t1", *lines])), data)


def test_the_real_lfw_list():
    data = Dataset.at("face", real_data("faces/lfw"))
    listed = read_trials(real_data("faces/lfw-lists/pairs.txt"), data)
    protocol = plan(data, np.arange(len(data)), listed=listed)
    assert [len(fold.trials) for fold in protocol.folds] == [600] * 10
    assert np.array_equal(listed.same, data.person[listed.enrolled] == data.person[listed.probes])
    for fold in protocol.folds:
        assert not np.isin(data.person[listed.probes[fold.trials]], data.person[fold.train]).any()


@pytest.mark.parametrize("form", ["ark", "text ark", "moved scp", "npz", "npz by name"])
def test_vectors_in_every_form(tmp_path, form):
    data = people(4, 2)
    named = {
        item.name.replace("/", "-"): vector for item, vector in zip(data.items, data.vectors, strict=True)
    }
    folder = tmp_path / "made"
    folder.mkdir()
    written(folder, "".join(f"{name} {name[:2]}\n" for name in reversed(named)), "utt2spk")
    save_ark(folder / "x.ark", named, "text" if form == "text ark" else "FV")
    np.savez(folder / "named.npz", **named)
    saved(data, folder / "x.npz")
    file = {"moved scp": "x.scp", "npz": "x.npz", "npz by name": "named.npz"}.get(form, "x.ark")
    read = Dataset.at("voice", folder.rename(tmp_path / "moved") / file)
    assert read.vectors == pytest.approx(data.vectors)
    assert [item.person for item in read.items] == [item.person for item in data.items]


def test_pipes_and_pickles_never_run(tmp_path):
    proof = tmp_path / "ran"
    (tmp_path / "x.ark").write_bytes(b"a PKL" + pickle.dumps(Trap(proof)))
    np.savez(tmp_path / "x.npz", vectors=np.array([Trap(proof)]))
    written(tmp_path, f"a touch {proof} |\n", "pipe.scp")
    written(tmp_path, "a x.ark:2\n", "pickle.scp")
    for name in ("x.ark", "x.npz", "pipe.scp", "pickle.scp"):
        with pytest.raises(UserError):
            Dataset.at("voice", tmp_path / name)
    assert not proof.exists()


@pytest.mark.parametrize(
    ("arrays", "complaint"),
    [
        ({"vectors": np.eye(3), "labels": [1, 2]}, "not as many labels"),
        ({"vectors": np.eye(3) * np.nan, "labels": [1, 2, 3]}, "NaN"),
        ({"vectors": np.eye(3), "labels": ["Ann", "ann", "Bo"]}, "Ann and ann, which differ only in case"),
        ({"vectors": np.eye(3)}, "whose the vectors are"),
        ({"a": np.ones(3), "b": np.ones(4)}, "one length"),
    ],
)
def test_faulty_vectors_are_refused(tmp_path, arrays, complaint):
    np.savez(tmp_path / "x.npz", **arrays)
    with pytest.raises(UserError, match=complaint):
        Dataset.at("face", tmp_path / "x.npz")
