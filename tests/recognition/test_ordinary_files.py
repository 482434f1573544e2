"""Files as phones, cameras and recorders save them give the same answer as clean ones."""

import shutil
import socket
import struct
import subprocess
import tracemalloc
import unicodedata
import zlib
from fractions import Fraction

import numpy as np
import pytest
import soundfile
from PIL import Image

from identity_app.media import recordings
from identity_app.media.photos import read_photo
from identity_app.media.recordings import RATE
from identity_app.recognition import Identity
from tests.files import (
    AMBER,
    CORAL,
    SLATE,
    astronaut,
    face_of,
    photos,
    save_media,
    save_photo,
    speeches,
    voice_of,
)
from tests.needs import program

UNDO_ORIENTATION = {
    1: lambda image: image,
    2: np.fliplr,
    3: lambda image: np.rot90(image, 2),
    4: np.flipud,
    5: lambda image: image.transpose(1, 0, 2),
    6: np.rot90,
    7: lambda image: np.rot90(image, 2).transpose(1, 0, 2),
    8: lambda image: np.rot90(image, -1),
}


def names(identity, path):
    return [(answer.kind, answer.name) for answer in identity.identify(path)]


@pytest.mark.parametrize("orientation", UNDO_ORIENTATION)
def test_exif_orientation(identity, tmp_path, orientation):
    upright, exif = astronaut()[:400], Image.Exif()
    exif[0x0112] = orientation
    path = save_photo(tmp_path / "phone.jpg", UNDO_ORIENTATION[orientation](upright), exif=exif, quality=95)
    assert np.abs(read_photo(path).astype(int) - upright).mean() < 4
    assert names(identity, path) == [("face", "Astronaut")]


@pytest.mark.parametrize(
    ("form", "mode"),
    [
        *((form, "RGB") for form in ("AVIF", "WEBP", "TIFF", "GIF", "BMP", "JPEG2000")),
        *(("PPM", "L"), ("JPEG", "CMYK"), ("PNG", "P"), ("PNG", "RGBA"), ("PNG", "LA")),
    ],
)
def test_photo_formats_under_any_extension(identity, tmp_path, form, mode):
    path = save_photo(tmp_path / "subject02.sad", Image.fromarray(astronaut()).convert(mode), format=form)
    assert names(identity, path) == [("face", "Astronaut")]


def test_a_mistyped_exif_tag(identity, tmp_path):
    tags = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    path = save_photo(tmp_path / "phone.jpg", np.rot90(astronaut()), exif=exif, quality=95)
    assert np.abs(read_photo(path).astype(int) - astronaut()).mean() < 4


def test_heic(identity, tmp_path):
    subprocess.run(
        [program("heif-enc"), "-o", tmp_path / "IMG.HEIC", save_photo(tmp_path / "a.png", astronaut())],
        check=True,
    )
    assert names(identity, tmp_path / "IMG.HEIC") == [("face", "Astronaut")]


@pytest.mark.parametrize(("form", "top"), [("PNG", 65535), ("TIFF", 4095), ("PPM", 65535)])
def test_sixteen_bit_grey(identity, tmp_path, form, top):
    deep = (astronaut().mean(2) / 255 * top).astype(np.uint16)
    assert names(identity, save_photo(tmp_path / "deep", deep, format=form)) == [("face", "Astronaut")]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(
            lambda image: np.asarray(Image.fromarray(image[:384]).resize((8000, 6000))), id="48 megapixels"
        ),
        pytest.param(lambda image: image[68:178, 174:274], id="tight crop"),
        pytest.param(
            lambda image: np.pad(image[:300, 100:400], [(900, 1800), (2500, 1200), (0, 0)]), id="small face"
        ),
        pytest.param(np.rot90, id="sideways"),
    ],
)
def test_framing(identity, tmp_path, change):
    assert names(identity, save_photo(tmp_path / "a.jpg", change(astronaut()), quality=92)) == [
        ("face", "Astronaut")
    ]


@pytest.mark.parametrize(
    ("container", "codec", "rate"),
    [
        *(("wav", f"pcm_{form}", 44_100) for form in ("u8", "s16le", "s24le", "s32le", "f32le")),
        *(
            ("wav", "pcm_mulaw", 8000),
            ("wav", "pcm_s16le", 96_000),
            ("flac", "flac", 22_050),
            ("mp3", "mp3", 44_100),
        ),
        *(
            ("ogg", "libopus", 48_000),
            ("ipod", "aac", 44_100),
            ("webm", "libopus", 48_000),
            ("adts", "aac", 16_000),
        ),
    ],
)
def test_sound_formats_under_any_extension(identity, tmp_path, container, codec, rate):
    path = save_media(tmp_path / "memo.JPG", container, sound=voice_of(CORAL), codec=codec, rate=rate)
    assert names(identity, path) == [("voice", CORAL)]


@pytest.mark.parametrize("form", ["NIST", "OGG", "AIFF"])
def test_sphere_vorbis_and_aiff(identity, tmp_path, form):
    soundfile.write(tmp_path / "memo", voice_of(SLATE), RATE, format=form)
    assert names(identity, tmp_path / "memo") == [("voice", SLATE)]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda sound: np.array([0 * sound, sound]), id="one dead channel"),
        pytest.param(lambda sound: np.array([-sound, sound]), id="channels in opposite phase"),
        pytest.param(lambda sound: sound / 300, id="very quiet"),
        pytest.param(lambda sound: sound / 2 + 0.4, id="DC offset"),
        pytest.param(lambda sound: np.pad(sound, 70 * RATE), id="long silences"),
    ],
)
def test_level_and_silence_do_not_change_the_evidence(identity, tmp_path, change):
    [clean] = identity.identify(speeches(SLATE)[-1])
    [answer] = identity.identify(
        save_media(tmp_path / "a.wav", "wav", sound=change(voice_of(SLATE)), codec="pcm_f32le")
    )
    assert answer.name == SLATE
    assert answer.candidates[0].llr == pytest.approx(clean.candidates[0].llr, rel=0.2)


@pytest.mark.parametrize(
    "change", [lambda data: data + data, lambda data: data + bytes(5000), lambda data: data[:-50]]
)
def test_joined_padded_and_ragged_mp3(identity, tmp_path, change):
    path = save_media(tmp_path / "a.mp3", "mp3", sound=voice_of(CORAL), codec="mp3")
    path.write_bytes(change(path.read_bytes()))
    assert names(identity, path) == [("voice", CORAL)]


def test_a_tag_in_an_old_encoding(identity, tmp_path):
    with soundfile.SoundFile(tmp_path / "a.wav", "w", RATE, 1) as file:
        file.title = "Ren?e"
        file.write(voice_of(SLATE))
    (tmp_path / "a.wav").write_bytes((tmp_path / "a.wav").read_bytes().replace(b"Ren?e", b"Ren\xe9e"))
    assert names(identity, tmp_path / "a.wav") == [("voice", SLATE)]


def test_cover_art_does_not_make_a_recording_a_photo(identity, tmp_path):
    path = save_media(tmp_path / "a.mp3", "mp3", sound=voice_of(SLATE), codec="mp3", cover=astronaut())
    assert names(identity, path) == [("voice", SLATE)]


@pytest.mark.parametrize(("container", "rotation"), [("mp4", 90), ("mov", -90), ("mp4", 180)])
def test_a_rotated_phone_video(identity, tmp_path, container, rotation):
    frames = [np.rot90(face_of(SLATE), -rotation // 90)] * 10
    path = save_media(
        tmp_path / "v", container, sound=voice_of(SLATE), codec="aac", frames=frames, rotation=rotation
    )
    assert np.abs(next(recordings.video_frames(path, 1))[1].astype(int) - face_of(SLATE)).mean() < 5
    face, voice = identity.identify(path)
    assert (face.name, voice.name, face.together.name) == (SLATE, SLATE, SLATE)


def test_wide_pixels_are_stretched_back(tmp_path):
    path = save_media(
        tmp_path / "v.mp4", "mp4", frames=[astronaut()[:, ::2]], sample_aspect_ratio=Fraction(2)
    )
    assert next(recordings.video_frames(path, 1))[1].shape == astronaut().shape


@pytest.mark.parametrize("gop_size", [5, 300])
def test_a_long_video_is_searched_throughout_however_rare_its_key_frames(tmp_path, gop_size):
    path = save_media(tmp_path / "v.mp4", "mp4", frames=[astronaut()[::8, ::8]] * 300, gop_size=gop_size)
    assert len(list(recordings.video_frames(path, 6))) == 10


def test_a_video_in_an_unknown_codec(identity, tmp_path):
    path = save_media(tmp_path / "v.mkv", "matroska", frames=[astronaut()])
    path.write_bytes(path.read_bytes().replace(b"V_MPEG4/ISO/ASP", b"V_FUTURE/CODEC9"))
    assert "Save it again" in identity.identify(path)[0].message


def test_a_video_with_no_sound_and_two_people(identity, tmp_path):
    path = save_media(tmp_path / "v.mp4", "mp4", frames=[face_of(AMBER)] * 10 + [face_of(CORAL)] * 10)
    assert sorted(names(identity, path)) == [("face", AMBER), ("face", CORAL)]


def test_a_folder_as_other_systems_leave_it(tmp_path):
    people = ["Zoë", unicodedata.normalize("NFD", "Zoë "), "李 明", "Ἀθηνᾶ"]
    for name, photo in zip(people, photos(AMBER), strict=True):
        (tmp_path / "in" / name / "empty").mkdir(parents=True)
        shutil.copy(photo, tmp_path / "in" / name / "PHOTO")
        for clutter in (".DS_Store", "._PHOTO", "Thumbs.db", "../Thumbs.db", "../notes.txt"):
            (tmp_path / "in" / name / clutter).write_bytes(b"\0\5\x16\7")
    (tmp_path / "in" / "nobody").mkdir()
    identity = Identity()
    assert not any(each.problem for each in identity.enroll_folder(tmp_path / "in", insist=True))
    assert {person.name: person.faces for person in identity.gallery.people()} == {
        "Zoë": 2,
        "李 明": 1,
        "Ἀθηνᾶ": 1,
    }
    assert len(identity.identify(tmp_path / "in" / "李 明")) == 1


SECONDS = np.arange(5 * RATE) / RATE


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(lambda: np.full((480, 640, 3), 180, np.uint8), id="blank wall"),
        pytest.param(lambda: np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8), id="static"),
        pytest.param(lambda: np.zeros((1, 1, 3), np.uint8), id="one pixel"),
        pytest.param(lambda: np.zeros((2, 3000, 3), np.uint8), id="sliver"),
        pytest.param(lambda: 0 * SECONDS, id="silence"),
        pytest.param(lambda: np.random.default_rng(0).normal(0, 0.1, len(SECONDS)), id="noise"),
        pytest.param(lambda: 0.5 * np.sin(2 * np.pi * 220 * SECONDS), id="tone"),
        pytest.param(lambda: voice_of(SLATE)[RATE : RATE + RATE // 2], id="half a second"),
        pytest.param(lambda: voice_of(SLATE)[:20], id="twenty samples"),
    ],
)
def test_nobody_is_found_where_nobody_is(identity, tmp_path, content):
    content = content()
    if content.ndim == 3:
        path = save_photo(tmp_path / "a.png", content)
    else:
        path = save_media(tmp_path / "a.wav", "wav", sound=content, codec="pcm_s16le")
    [answer] = identity.identify(path)
    assert (answer.status, answer.name, answer.probability, answer.candidates) == ("nothing", None, None, ())
    assert identity.enroll("Nobody", path)[0].problem == answer.message
    assert identity.gallery.find("Nobody") is None


def png_that_claims(width, height):
    def chunk(kind, content):
        return (
            struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(1000))) + chunk(b"IEND", b"")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda: b"", "empty"),
        (lambda: b"Dear diary, " * 100, "not a photo"),
        (lambda: np.random.default_rng(0).bytes(50_000), "not a photo|damaged"),
        (lambda: photos(AMBER)[0].read_bytes()[:3000], "cut short"),
        (lambda: speeches(AMBER)[0].read_bytes()[:60], "damaged"),
        (lambda: png_that_claims(16_000, 16_000), "megapixels"),
        (lambda: png_that_claims(100_000, 100_000), "megapixels"),
    ],
)
def test_an_unusable_file_is_named_and_the_batch_goes_on(identity, tmp_path, content, reason):
    (tmp_path / "bad.jpg").write_bytes(content())
    bad, missing, good = identity.identify(tmp_path / "bad.jpg", tmp_path / "missing", photos(AMBER)[-1])
    assert identity.identify("x" * 300)[0].status == "error"
    assert (bad.status, missing.status, good.name) == ("error", "error", AMBER)
    assert any(part in bad.message for part in reason.split("|"))


def test_an_overlong_recording_is_refused(identity, tmp_path):
    soundfile.write(tmp_path / "long.wav", np.zeros(13 * 3600 * 10), 10)
    assert "longer than 12 hours" in identity.identify(tmp_path / "long.wav")[0].message


def test_a_playlist_opens_neither_files_nor_the_network(identity, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_media(tmp_path / "a.mp3", "mp3", sound=voice_of(SLATE), codec="mp3")
    with socket.create_server(("127.0.0.1", 0)) as server:
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\n{}\n#EXT-X-ENDLIST\n"
        (tmp_path / "remote.m3u8").write_text(
            playlist.format(f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3")
        )
        (tmp_path / "local.m3u8").write_text(playlist.format("a.mp3"))
        (tmp_path / "joined.mp4").write_text("ffconcat version 1.0\nfile a.mp3\n")
        assert [each.status for each in identity.identify("remote.m3u8", "local.m3u8", "joined.mp4")] == [
            "error"
        ] * 3
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_memory_does_not_grow_with_a_recording(identity, tmp_path):
    def peak(minutes):
        with soundfile.SoundFile(tmp_path / "long.flac", "w", RATE, 1) as file:
            for name in [SLATE] * (minutes - 1) + [CORAL]:
                file.write(np.resize(voice_of(name), 60 * RATE))
        tracemalloc.start()
        last = max(identity.identify(tmp_path / "long.flac"), key=lambda each: each.appearance.spans[-1])
        assert last.name == CORAL
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    identity.identify(speeches(SLATE)[-1])
    assert peak(24) < 1.25 * peak(12)
