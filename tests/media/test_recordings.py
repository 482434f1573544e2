import gc
from contextlib import suppress

import numpy as np
import pytest

from identity_app.errors import UserError
from identity_app.media.recordings import (
    RATE,
    frames,
    read_sound,
    sound_blocks,
    track_blocks,
    tracks,
    video_frames,
)
from tests.files import astronaut
from tests.media.making import clip, grey, loud, tone


def near(spans, tolerance=0.21):
    return pytest.approx(np.array(spans), abs=tolerance)


def strength(sound, hertz):
    return np.abs(sound @ np.exp(2j * np.pi * hertz * np.arange(len(sound)) / RATE)) / len(sound) * 2


@pytest.mark.parametrize("form", ["mp4", "matroska", "mpegts", "flv"])
def test_late_sound_keeps_its_time(saved, form):
    path = saved(clip(form, {3: tone(2)}, frames=grey(99, 6)))
    assert loud(read_sound(path)) == near([(3, 5)], 0.41)  # FLV starts at its first frame's decoding.
    assert next(video_frames(path, 1))[0] == pytest.approx(0, abs=0.41)


@pytest.mark.parametrize(("form", "codec"), [("matroska", "pcm_s16le"), ("mpegts", "aac"), ("mp4", "aac")])
def test_a_gap_is_silence(saved, form, codec):
    path = saved(clip(form, {0: tone(2.048), 40: tone(2)}, codec=codec))
    blocks = list(sound_blocks(path))
    assert loud(np.concatenate(blocks)) == near([(0, 2), (40, 42)])
    assert [len(block) // RATE for block in blocks] == [30, 12]


def test_every_track_is_heard_and_can_be_had_apart(saved):
    stereo = np.array([tone(2, 300), tone(2, 700)])
    path = saved(clip("matroska", {0: stereo}, {1: tone(3, 1100)}, codec="pcm_s16le"))
    sound = read_sound(path)
    assert [strength(sound[RATE : 2 * RATE], each) for each in (300, 700, 1100)] == near(
        [0.1, 0.1, 0.2], 0.01
    )
    [(first, second)] = track_blocks(path)
    assert (first.shape, second.shape) == ((2, 4 * RATE), (1, 4 * RATE))
    assert first[:, : 2 * RATE] == near(stereo, 1e-3)
    assert loud(second[0]) == near([(1, 4)], 0)


def test_the_last_of_eight_channels_is_heard(saved):
    channels = np.array([0 * tone(1)] * 7 + [tone(1)])
    sound = read_sound(saved(clip("wav", {0: channels}, codec="pcm_s16le")))
    assert strength(sound, 440) == pytest.approx(0.05, abs=0.001)


@pytest.mark.parametrize(
    "later",
    [
        pytest.param({}, id="time restarts"),
        pytest.param({"start": 50_000}, id="time leaps by 14 hours"),
    ],
)
def test_joined_clips_follow_each_other_in_sound_and_picture(saved, later):
    sound = {0: np.r_[0 * tone(1), tone(1), 0 * tone(2)]}
    first, second = (clip("mpegts", sound, frames=grey(n, 4), **how) for n, how in ((50, {}), (200, later)))
    path = saved(first + second + first)
    seen = list(video_frames(path, 0))
    starts = [seen[at][0] for at in (0, 20, 40)]
    assert [round(image.mean() / 50) for _, image in seen] == [1] * 20 + [4] * 20 + [1] * 20
    assert starts == near([0, 4, 8], 1)
    assert loud(read_sound(path)) == near([(start + 1, start + 2) for start in starts])
    assert tracks(path).seconds == pytest.approx(starts[-1] + 4, abs=0.2)


@pytest.mark.parametrize(
    ("form", "codec"), [("ogg", "libopus"), ("mp3", "mp3"), ("adts", "aac"), ("mpeg", "mp2")]
)
def test_joined_recordings_are_heard_whole(saved, form, codec):
    part = {0: np.r_[tone(2), 0 * tone(1)]}
    path = saved(clip(form, part, codec=codec) + clip(form, part, codec=codec, rate=48_000))
    assert loud(read_sound(path)) == near([(0, 2), (3, 5)], 0.31)


def test_a_joined_clip_may_have_another_size_and_number_its_tracks_anew(saved):
    larger = [np.full((96, 128, 3), 200, np.uint8)] * 20
    first = clip("mpegts", {0: tone(1)}, frames=grey(50, 4))
    path = saved(first + clip("mpegts", {0: tone(1)}, frames=larger, mpegts_start_pid="400"))
    assert [round(image.mean() / 50) for _, image in video_frames(path, 1)][:8] == [1] * 4 + [4] * 4
    assert loud(read_sound(path)) == near([(0, 1), (4, 5)], 0.6)


def test_tracks_that_pass_a_join_seconds_apart_stay_in_step(saved):
    sound = {0: np.r_[0 * tone(1), tone(1), 0 * tone(1)]}
    path = saved(2 * clip("vob", sound, codec="ac3", rate=48_000, frames=grey(50, 3), film="mpeg2video"))
    assert loud(read_sound(path)) == near([(1, 2), (4.1, 5.1)])


def test_a_programme_that_begins_late_does_not_cost_the_first(saved):
    other = clip("mpegts", frames=grey(200, 3), mpegts_start_pid="400", mpegts_pmt_start_pid="300")
    path = saved(clip("mpegts", {0: tone(1)}, frames=grey(50, 30)) + other)
    assert len(list(frames(path, 1))) >= 30


def test_lost_packets_cost_only_themselves(saved):
    data = clip("mpegts", {0: tone(4)}, codec="ac3", rate=48_000, frames=grey(99, 4))
    for place in np.random.default_rng(0).choice(np.arange(5, len(data) // 188), 20):
        path = saved(data[: place * 188] + data[place * 188 + 188 :])
        assert np.ptp(loud(read_sound(path)), axis=1).sum() > 3.5
        assert len(list(frames(path))) >= 15


def test_amr_frames_of_silence_keep_their_time(saved):
    speech = (b"\x3c" + np.random.default_rng(1).bytes(31)) * 50  # any bits are a second of some sound
    pause = (b"\x44" + bytes(5) + b"\x7c" * 7) * 25  # a description of the noise, then frames with no data
    sound = read_sound(saved(b"#!AMR\n" + speech + pause + speech))
    assert [second.any() for second in sound.reshape(6, RATE)] == [True, False, False, False, False, True]


@pytest.mark.parametrize("form", ["mp4", "matroska", "mpegts", "avi", "flv"])
def test_damage_anywhere_gives_what_is_left_or_a_message(saved, form):
    data, rng = clip(form, {0: tone(3)}, frames=grey(99, 3)), np.random.default_rng(0)
    read = 0
    for place in rng.integers(len(data) - 40, size=15):
        path = saved(data[:place] + rng.bytes(40) + data[place + 40 :])
        with suppress(UserError):
            found = tracks(path)
            assert not found.sound or len(read_sound(path)) < 70 * RATE
            read += len(list(video_frames(path, 1))) > 1
    assert read >= 10


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_all_eight_orientations(saved, turns, mirrored):
    shown = astronaut()[:384:4, ::4]
    stored = np.rot90(np.fliplr(shown) if mirrored else shown, -turns)
    data = clip("mp4", frames=[stored], prepare=lambda film: film.set_display_rotation(90 * turns, mirrored))
    assert np.abs(next(video_frames(saved(data), 1))[1].astype(int) - shown).mean() < 10


@pytest.mark.parametrize("space", [0, 3, 8, 10, 11, 14])
def test_any_colour_tag(saved, space):
    shown = astronaut()[::4, ::4]
    data = clip("mp4", frames=[shown], prepare=lambda film: setattr(film.codec_context, "colorspace", space))
    assert np.abs(next(video_frames(saved(data), 1))[1].astype(int) - shown).mean() < 10


@pytest.mark.parametrize(
    ("form", "film"), [("avi", "libx264"), ("avi", "mpeg4"), ("h264", "libx264"), ("asf", "wmv2")]
)
def test_files_with_few_stamps(saved, form, film):
    seen = list(video_frames(saved(clip(form, frames=grey(50, 2) + grey(200, 2), film=film)), 1))
    assert [round(image.mean() / 50) for _, image in seen] == [1, 1, 4, 4]
    assert [time for time, _ in seen] == near([0, 1, 2, 3], 0.41)


def test_a_frame_is_freed_as_soon_as_it_is_dropped(saved):
    data = clip("mp4", frames=grey(99, 4), prepare=lambda film: film.set_display_rotation(90))
    gc.collect()
    gc.disable()
    try:
        assert len(list(video_frames(saved(data), 0))) == 20
        assert sum(type(each).__name__ == "VideoFrame" for each in gc.get_objects()) < 3
    finally:
        gc.enable()
