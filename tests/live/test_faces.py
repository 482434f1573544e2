from itertools import chain, groupby

import cv2
import numpy as np
import pytest

from identity_app.models import installed
from identity_app.recognition import Identity
from identity_app.recognition.decision import Scores
from identity_app.recognition.demo import PROBES
from identity_app.recognition.live.looks import Looks
from identity_app.recognition.live.naming import CHANCES, Naming
from identity_app.recognition.live.watcher import Watcher
from tests import needs
from tests.live.scenes import filmed, photo_of, wall

FPS = 15


def watch(watcher, frames, start=0):
    return [watcher.see(frame, (start + index) / FPS) for index, frame in enumerate(frames)]


def names(seen):
    """The nearest face's name in each frame."""
    return [each[0].answers[0].name if each and each[0].answers[0] else None for each in seen]


def runs(values):
    return [value for value, _ in groupby(values)]


def test_a_face_is_named_within_five_frames_and_stays_named(demo):
    seen = watch(Watcher(demo.identity), filmed(PROBES / "coral.jpg", 30))
    assert names(seen)[0] is None
    assert set(names(seen)[4:]) == {"Synthetic Coral"}
    assert len({each[0].track for each in seen if each}) == 1


@pytest.mark.parametrize("newcomer", [None, "Cobalt"])
def test_a_new_person_in_the_same_spot_does_not_inherit_the_name(demo, newcomer):
    seen = watch(Watcher(demo.identity), chain(filmed(photo_of("Coral"), 10), filmed(photo_of(newcomer), 20)))
    assert names(seen)[9] == "Synthetic Coral"
    assert "Synthetic Coral" not in names(seen)[10:]
    assert seen[-1][0].answers[0].name == (newcomer and f"Synthetic {newcomer}")


def test_nor_one_who_fades_in(demo):
    one, other = (next(filmed(photo_of(name))) for name in ("Coral", None))
    fade = [cv2.addWeighted(one, 1 - share, other, share, 0) for share in np.linspace(0, 1, 20)]
    shown = names(watch(Watcher(demo.identity), [one] * 20 + fade + [other] * 15))
    assert (shown[19], shown[-1]) == ("Synthetic Coral", None)


def test_a_blurred_or_lost_frame_does_not_make_the_name_flicker(demo):
    frames = list(filmed(photo_of("Amber"), 24))
    frames[8], frames[14], frames[15] = cv2.blur(frames[8], (25, 1)), wall(), wall()
    assert runs(names(watch(Watcher(demo.identity), frames))) == [None, "Synthetic Amber"]


def test_a_face_that_leaves_is_gone_and_a_wall_is_nobody(demo):
    seen = watch(Watcher(demo.identity), [*filmed(photo_of("Amber"), 6), *[wall()] * 10])
    assert seen[5]
    assert seen[-1] == []


def test_each_of_a_group_has_their_own_answer_from_each_recogniser(demo):
    watcher = Watcher(demo.identity, [installed.load("descriptor"), installed.load("pixels")])
    last = watch(watcher, filmed(PROBES / "group.jpg", 8, size=(1280, 720), height=0.65))[-1]
    last.sort(key=lambda each: each.box)
    expected = ["Synthetic Violet", "Synthetic Teal", None, "Synthetic Amber"]
    assert [each.answers[0].name for each in last] == expected
    assert last[0].answers[1].candidates[0].name == expected[0]
    assert last[0].answers[1].candidates[0].llr != last[0].answers[0].candidates[0].llr


def test_it_follows_the_gallery_while_it_runs():
    identity = Identity()
    watcher, frames = Watcher(identity), list(filmed(photo_of("Teal"), 8))
    assert watch(watcher, frames)[-1][0].answers[0].status == "unknown"
    identity.enroll("Teal", photo_of("Teal", 2))
    assert names(watch(watcher, frames, 8))[-1] == "Teal"
    identity.gallery.remove([identity.gallery.person("Teal").id])
    assert names(watch(watcher, frames, 16))[-1] is None


def test_many_looks_vouch_for_little_more_than_one(demo):
    identity, recogniser = demo.identity, demo.identity.recogniser("face")
    finder = installed.finder_for(recogniser.front_end)
    frames = [frame for number in (1, 2, 3, 4) for frame in filmed(photo_of("Slate", number), 3, seed=number)]
    embeddings = recogniser.embed([finder.find(frame, quick=True)[0].portrait for frame in frames])
    looks = Looks(identity, recogniser)
    for second in range(len(embeddings)):
        looks.add(embeddings[[second]], second)
    alone = np.median(identity.index(recogniser).scores(recogniser.templates(embeddings), 1).llr, 1)
    margin = recogniser.threshold(1 / CHANCES["face"]) - recogniser.threshold(1)
    assert (looks.answer.scores.llr <= alone + margin + 1e-3).all()


def test_a_name_is_harder_to_earn_than_to_keep(demo):
    recogniser, people = demo.identity.recogniser("face"), demo.identity.gallery.people()
    naming, usual, shown = Naming(demo.identity, recogniser), recogniser.threshold(1, 6), []
    for first, second in ((0.01, -20), (5, -20), (-0.5, -20), (-20, 0.01), (0.01, -20)):
        llr = usual + np.array([first, second, -20, -20, -20, -20])
        naming.judge(Scores(np.array([person.id for person in people]), llr, usual, 0, 9))
        shown.append(naming.answer.name)
    assert shown == [None, people[0].name, people[0].name, None, None]


def test_real_faces_take_turns_in_one_spot():
    orl, identity = needs.real_data("faces/orl"), Identity()
    for person in ("s2", "s5", "s7"):
        identity.enroll(person, *(orl / person / f"{number}.pgm" for number in range(1, 6)))
    watcher = Watcher(identity)
    for turn, person in enumerate(("s2", "s10", "s5", "s14", "s7")):
        frames = (frame for n in range(6, 11) for frame in filmed(orl / person / f"{n}.pgm", 6, height=0.55))
        shown = set(names(watch(watcher, frames, 30 * turn))[2:]) - {None}
        assert shown == ({person} if identity.gallery.find(person) else set())
