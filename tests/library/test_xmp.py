"""exiftool reads what we write, and writes what we read."""

import json
import subprocess

import numpy as np
import pytest
from PIL import Image

from identity_app.library import Library
from identity_app.library.xmp import Region, regions_in
from identity_app.media.metadata import photo_metadata
from identity_app.media.photos import read_photo
from tests.files import AMBER, CORAL, photo
from tests.library.albums import found, ids_in, put, rows
from tests.needs import program

T = Image.Transpose
# What a camera does to the upright scene, for each of Exif's orientations.
STORING = {
    1: None,
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}
LIGHTROOM = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<!-- A remark --><rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
 xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" crs:CameraProfile="Two&#xA;lines &amp; more"
 xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#">
<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag><rdf:li>
<rdf:Description mwg-rs:Rotation="0" mwg-rs:Name="Amélie" mwg-rs:Type="Face">
<mwg-rs:Area stArea:h="0.4" stArea:w="0.2" stArea:x="0.25" stArea:y="0.5"/></rdf:Description></rdf:li>
</rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions></rdf:Description></rdf:RDF></x:xmpmeta>"""


def exiftool(*arguments):
    return subprocess.run(
        [program("exiftool"), "-q", *map(str, arguments)], capture_output=True, check=True
    ).stdout


def read(*paths):
    return json.loads(exiftool("-json", "-struct", "-XMP:all", "-Warning", *paths))


def names(path):
    return sorted(each["Name"] for each in read(path)[0]["RegionInfo"]["RegionList"])


def stored(image, orientation):
    return image if orientation == 1 else image.transpose(STORING[orientation])


def turned_photos(identity, folder, colour):
    """An off-centre face in each orientation, and its centre and size in the stored pixels, as shares."""
    scene, mask = Image.new("RGB", (900, 600), "grey"), Image.new("L", (900, 600))
    scene.paste(Image.open(photo(colour, 4)), (0, 0))
    x, y, width, height = identity.scan(scene).appearances[0].box
    mask.paste(255, (x, y, x + width, y + height))
    folder.mkdir()
    for orientation in STORING:
        exif, turned = Image.Exif(), stored(mask, orientation)
        exif[0x112] = orientation
        stored(scene, orientation).save(path := folder / f"{orientation}.jpg", exif=exif, quality=95)
        start, end = np.reshape(turned.getbbox(), (2, 2)) / turned.size
        yield path, turned.size, [*(start + end) / 2, *(end - start)]


def test_regions_are_written_for_the_stored_image_in_all_eight_orientations(identity, tmp_path):
    photos, library = list(turned_photos(identity, tmp_path / "turned", "Amber")), Library(identity)
    library.add(tmp_path / "turned")
    library.scan()
    assert (library.write_sidecars().written, library.write_sidecars().written) == (8, 0)
    for (_, size, area), said in zip(photos, read(*(f"{path}.xmp" for path, *_ in photos)), strict=True):
        [region], dimensions = said["RegionInfo"]["RegionList"], said["RegionInfo"]["AppliedToDimensions"]
        assert (region["Name"], region["Type"], dimensions["W"], dimensions["H"]) == (AMBER, "Face", *size)
        assert [region["Area"][side] for side in "XYWH"] == pytest.approx(area, abs=0.015)
        assert "Warning" not in said


@pytest.mark.parametrize("where", ["{}", "{}.xmp"], ids=["embedded", "beside"])
def test_regions_are_read_in_all_eight_orientations(identity, tmp_path, where):
    commands = []
    for path, _, (x, y, w, h) in turned_photos(identity, tmp_path / "turned", "Cobalt"):
        region = f"{{Name=Cob,Type=Face,Area={{X={x},Y={y},W={w},H={h},Unit=normalized}}}}"
        commands += [
            "-overwrite_original",
            f"-RegionInfo={{RegionList=[{region}]}}",
            where.format(path),
            "-execute",
        ]
    exiftool(*commands[:-1])
    library = Library(identity)
    library.add(tmp_path / "turned")
    library.scan()
    assert [(each.tag, len(each.appearances)) for each in library.strangers()] == [("Cob", 8)]
    assert library.enroll_tagged() == (["Cob"], [])
    assert (len(found(library, "Cob")), library.tagged()) == (8, [])
    identity.gallery.remove([identity.gallery.person("Cob").id])
    assert b"Cob" not in library.path.read_bytes()


@pytest.mark.parametrize("suffix", ["png", "tiff", "webp", "heic", "avif"])
def test_each_format_gives_its_upright_size_and_orientation(tmp_path, suffix):
    photo_metadata(photo("Amber"))  # It teaches Pillow HEIF.
    exif = Image.Exif()
    exif[0x112] = 6
    Image.new("RGB", (96, 64)).save(path := tmp_path / f"turned.{suffix}", exif=exif.tobytes())
    assert photo_metadata(path)[:2] == (read_photo(path).shape[1::-1], 6) == ((64, 96), 6)


def test_a_sidecar_keeps_all_else_and_only_our_regions_follow_the_gallery(library, identity, album):
    (sidecar := album / "both.xmp").write_text(LIGHTROOM, "utf-8")
    [before] = read(sidecar)
    library.write_sidecars()
    [after] = read(sidecar)
    assert after["RegionInfo"]["RegionList"].pop()["Name"] == CORAL
    assert after == before
    assert "<!-- A remark -->" in sidecar.read_text("utf-8") and not (album / "both.jpg.xmp").exists()
    identity.gallery.rename(identity.gallery.person(CORAL).id, 'C & <"Ó">')
    library.write_sidecars()
    assert names(sidecar) == ["Amélie", 'C & <"Ó">']
    identity.gallery.remove([identity.gallery.person('C & <"Ó">').id])
    library.write_sidecars()
    assert read(sidecar) == [before]
    assert library.scan().read == 0
    assert [name for _, name in rows(library, "tags")] == ["Amélie"]


def test_a_new_sidecar_does_not_hide_the_names_within_the_photo(library, album):
    region = "{Name=Amy,Type=Face,Area={X=0.25,Y=0.5,W=0.2,H=0.4}}"
    exiftool("-overwrite_original", f"-RegionInfo={{RegionList=[{region}]}}", album / "both.jpg")
    library.scan()
    library.write_sidecars()
    assert names(album / "both.jpg.xmp") == ["Amy", CORAL]


def test_regions_join_a_sidecar_that_has_none(library, album):
    exiftool("-Subject=Holiday", "-Rating=3", sidecar := album / "both.jpg.xmp")
    [before] = read(sidecar)
    library.write_sidecars()
    assert names(sidecar) == [AMBER, CORAL]
    assert before.items() < read(sidecar)[0].items()


@pytest.mark.parametrize(
    "text", ["My notes", "<a/>", LIGHTROOM[:-30], f'<!DOCTYPE x [<!ENTITY a "b">]>{LIGHTROOM}']
)
def test_what_is_not_xmp_is_left_as_it_is(library, album, text):
    (album / "both.jpg.xmp").write_text(text, "utf-8")
    report = library.write_sidecars()
    assert (report.written, [file for file, _ in report.problems]) == (1, [str(album / "both.jpg")])
    assert (album / "both.jpg.xmp").read_text("utf-8") == text


def test_the_names_of_picasa_and_windows_are_offered_and_a_shared_sidecar_is_nobodys(library, album):
    (album / ".picasa.ini").write_text(
        "[Contacts2]\nab12=Vi;;\n[violet.jpg]\nfaces=rect64(40004000c000c000),ab12\n"
    )
    exiftool(
        "-RegionInfoMP={Regions=[{PersonDisplayName=Cob,Rectangle=0.3|, 0.3|, 0.4|, 0.4}]}",
        album / "cobalt-1.xmp",
    )
    put(album, "cobalt-2.xmp", album / "cobalt-1.xmp")
    put(album, "cobalt-2.png", photo("Teal"))
    library.scan()
    assert {each.tag: each.appearances.tolist() for each in library.tagged()} == {
        "Vi": ids_in(library, album / "violet.jpg"),
        "Cob": ids_in(library, album / "cobalt-1.jpg"),
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_regions_are_read_in_any_encoding_and_nonsense_is_passed_over(encoding):
    assert regions_in(LIGHTROOM.encode(encoding)) == [Region("Amélie", 0.15, 0.3, 0.2, 0.4)]
    for wrong in ("nan", "1e99", "wide", ""):
        assert regions_in(LIGHTROOM.replace('"0.2"', f'"{wrong}"').encode(encoding)) == []
