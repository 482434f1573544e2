"""Videos in which it is known who is where, and when."""

import cv2
import numpy as np
import pytest

from identity_app.models import installed
from identity_app.progress import silent
from identity_app.scanning import presence
from identity_app.scanning.faces import faces_in_photo, faces_in_video
from identity_app.scanning.tracking import Tracker
from tests.files import save_media
from tests.live.scenes import filmed, photo_of, wall

FPS = 5


@pytest.fixture(scope="module")
def recogniser():
    return installed.load("descriptor")


def room(*people, size=(640, 360)):
    """Each is (name, x, y, side): a photo whose face takes about a third of that side."""
    frame = wall(size=size)
    for name, x, y, side in people:
        photo = cv2.imread(str(photo_of(name)), cv2.IMREAD_COLOR_RGB)
        frame[y : y + side, x : x + side] = cv2.resize(photo, (side, side), interpolation=cv2.INTER_AREA)
    return frame


@pytest.fixture
def watch(tmp_path, recogniser):
    def faces(frames):
        path = save_media(tmp_path / "film.mp4", "mp4", frames=frames)
        found = faces_in_video(path, len(frames) / FPS, recogniser, silent)
        return sorted(found, key=lambda face: (face.spans[0][0], face.box))

    return faces


def test_brief_visits_by_small_faces_are_found_with_their_times(watch):
    coral, teal = (
        [room((name, 60 + 12 * step, 90, 130)) for step in range(10)] for name in ("Coral", "Teal")
    )
    empty = [room()] * FPS
    one, other = watch(empty * 20 + coral + empty * 30 + teal + empty * 9 + coral + empty)
    np.testing.assert_allclose(one.spans, [(20, 22), (63, 65)], atol=0.3)
    np.testing.assert_allclose(other.spans, [(52, 54)], atol=0.3)
    times, boxes = map(np.array, zip(*other.track, strict=True))
    np.testing.assert_allclose(boxes[:, 0] - boxes[0, 0], 12 * FPS * (times - times[0]), atol=4)
    assert (len(times), other.box) == (10, tuple(boxes[0]))


def test_a_face_that_enters_between_two_searches_is_traced_back(watch):
    flicker = [
        cv2.add(room(*[("Teal", 200, 90, 150)] * (step > 5)), (step % 2 * 30,) * 3) for step in range(15)
    ]
    [found] = watch(flicker)
    assert found.spans[0][0] == pytest.approx(6 / FPS, abs=0.01)


def test_twins_in_one_frame_are_two(watch, recogniser):
    twins = room(("Amber", 20, 40, 260), ("Amber", 340, 40, 260))
    assert [face.spans for face in watch([twins] * 10)] == [((0, 2),)] * 2
    assert len(faces_in_photo([twins, twins, room(("Amber", 100, 20, 300))], recogniser)) == 2


@pytest.mark.parametrize("fading", [0, 6])
def test_another_face_in_the_same_place_is_another_person(watch, fading):
    one, other = (list(filmed(photo_of(name), 20, size=(320, 240))) for name in ("Coral", None))
    fade = [cv2.addWeighted(one[-1], 1 - share, other[0], share, 0) for share in np.linspace(0, 1, fading)]
    first, second = watch(one + fade + other)
    change = pytest.approx(4 + fading / 2 / FPS, abs=0.1 * fading + 0.01)
    assert (first.spans[0][1], second.spans[0][0]) == (change, change)


def test_a_video_on_its_side_is_followed_throughout(watch):
    [found] = watch([np.rot90(frame) for frame in filmed(photo_of("Slate"), 15, size=(320, 240))])
    assert found.spans == ((0, 3),)


def test_a_long_still_sitting_takes_one_look_and_two_points(watch):
    [found] = watch([room(("Teal", 200, 40, 260))] * 100)
    assert (len(found.samples), len(found.track), found.spans) == (1, 2, ((0, 20),))


def test_a_crowd_shares_the_room_for_portraits(watch, monkeypatch):
    monkeypatch.setattr(presence, "_MOST_PORTRAITS", 4)
    found = watch(
        [
            frame
            for name in ("Amber", "Teal", "Slate")
            for frame in filmed(photo_of(name), 12, size=(320, 240))
        ]
    )
    assert [(len(face.samples), len(face.embeddings)) for face in found] == [(1, 1)] * 3


def test_only_what_changes_is_searched(recogniser, monkeypatch):
    finder, searched = installed.finder_for(recogniser.front_end), []
    monkeypatch.setattr(finder, "find_new", lambda image, parts, *_: searched.append(parts) or [])
    tracker, rng = Tracker(finder), np.random.default_rng(0)
    for second in range(20):
        frame = cv2.add(wall(), rng.normal(0, 5, (480, 640, 3)), dtype=cv2.CV_8U)
        frame[200:240, 500:540] = 0 if second < 10 else 255
        tracker.update(frame, second)
    [whole], [(x, y, width, height)] = searched
    assert whole == (0, 0, 640, 480)
    assert 400 < x < 500 < 540 < x + width
    assert 100 < y < 200 < 240 < y + height < 340


def test_a_face_that_creeps_into_view_is_found(recogniser):
    tracker, there = Tracker(installed.finder_for(recogniser.front_end)), room(("Teal", 200, 40, 260))
    for step, share in enumerate(np.linspace(0, 0.5, 50)):
        tracks = tracker.update(cv2.addWeighted(there, share, room(), 1 - share, 0), step)
    assert len(tracks) == 1


def test_frames_may_change_their_size(recogniser):
    tracker = Tracker(installed.finder_for(recogniser.front_end))
    for time, size in enumerate([(640, 360), (3, 2), (400, 400)]):
        tracks = tracker.update(room(*[("Teal", 100, 40, 260)] * (size[0] > 3), size=size), time / 30)
        assert len(tracks) == (size[0] > 3)


@pytest.mark.parametrize("size", [(2, 2), (16, 400), (4000, 24)])
def test_a_video_of_any_shape_is_searched(watch, size):
    rng = np.random.default_rng(0)
    assert watch(list(rng.integers(256, size=(6, *size[::-1], 3), dtype=np.uint8))) == []


def test_one_frame_is_enough(watch):
    assert [face.spans for face in watch([room(("Teal", 200, 40, 260))])] == [((0, 1 / FPS),)]
