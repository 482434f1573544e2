"""Learning the descriptor's projection from SFace."""

import shutil

import numpy as np
import pytest

from identity_app.models import installed
from identity_app.models.downloads import download, networks_folder
from identity_app.models.registry import FRONT_ENDS, SFACE, YUNET
from identity_app.progress import silent
from identity_app.recognition.demo import PEOPLE
from identity_app.training.dataset import Dataset
from identity_app.training.teaching import Lessons, learn, prepare_lessons
from tests.cli.running import lines, run
from tests.files import SLATE, photos


def lessons_with(rng, count, size):
    """The teacher sees eight directions of the pupil's vectors, which are far from their largest."""
    vectors = rng.normal(size=(count, size)) * np.geomspace(1, 10, size)
    return Lessons(vectors.astype(np.float16), vectors[:, :8], np.arange(count).repeat(2).reshape(-1, 2))


def agreement(one, other):
    """Whether two embeddings find the same pairs alike."""
    pairs = np.triu_indices(len(one), 1)
    return np.corrcoef((one @ one.T)[pairs], (other @ other.T)[pairs])[0, 1]


def test_the_pupil_learns_what_the_teacher_sees_and_its_held_out_land_in_the_same_place():
    rng = np.random.default_rng(0)
    whole, held_out = learn(lessons_with(rng, 3000, 40), np.arange(3000) % 3, normalise=True)
    new = lessons_with(rng, 100, 40)
    assert agreement(whole(new.vectors), new.targets) > 0.9
    for held_out_model in held_out:
        assert (held_out_model(new.vectors) * whole(new.vectors)).sum(1).min() > 0.98


def test_a_held_out_model_knows_nothing_of_its_fold():
    rng, fold = np.random.default_rng(0), np.arange(90) % 3
    lessons = lessons_with(rng, 90, 2000)
    lessons = Lessons(lessons.vectors, rng.normal(size=(90, 8)), lessons.sample)
    whole, held_out = learn(lessons, fold, normalise=True)
    vectors, targets = lessons.vectors[fold == 1], lessons.targets[fold == 1]
    assert agreement(whole(vectors), targets) > 0.8
    assert abs(agreement(held_out[1](vectors), targets)) < 0.2


def test_no_blend_crosses_folds():
    pixels = installed.front_end_of(FRONT_ENDS["pixels"])
    corpus, _ = Dataset.at("face", PEOPLE).loaded(installed.finder_for(pixels))
    fold = corpus.person % 3
    lessons = prepare_lessons(pixels, pixels, corpus, fold, silent)
    one, other = lessons.sample.T
    assert (fold[one] == fold[other]).all()
    assert sorted(one[one == other]) == list(range(len(corpus)))
    assert (corpus.person[one] != corpus.person[other]).any()


def test_a_taught_recogniser_works_without_its_teacher(identity, hub):
    download([YUNET, SFACE])
    run("train", "face", PEOPLE, "--taught", "--no-check", "--name", "pupil")
    shutil.rmtree(networks_folder())
    identity.use("pupil")
    assert identity.recogniser("face").back_end.projection.shape[1] > 100
    [answer] = lines("--gallery", identity.gallery.path, "identify", photos(SLATE)[-1])
    assert answer["candidates"][0]["name"] == SLATE


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (["face"], "models download"),
        (["voice"], "Only the face descriptor"),
        (["face", "--front-end", "pixels"], "Only the face descriptor"),
    ],
)
def test_teaching_says_what_it_needs(call, remedy):
    assert remedy in run("train", *call, PEOPLE, "--taught", status=1).stderr
