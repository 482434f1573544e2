"""Named face regions in XMP, as the Metadata Working Group (MWG) and Microsoft define them."""

import io
import math
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from identity_app.errors import UserError

_PREFIXES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
}
X, RDF, MWG, AREA, DIMENSIONS, MEDIA, MICROSOFT = (f"{{{uri}}}" for uri in _PREFIXES.values())
_STRUCT = {f"{RDF}parseType": "Resource"}
_PACKET = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n{}\n<?xpacket end="w"?>\n'


class Region(NamedTuple):
    """In shares of the width and the height of the image as it is stored, before any turning."""

    name: str
    left: float
    top: float
    width: float
    height: float


def regions_in(xmp: bytes) -> list[Region]:
    """Those that have a name, MWG's first. What cannot be understood is passed over."""
    try:
        root = _parsed(xmp)[0]
    except UserError:
        return []
    items = list(root.iter(f"{RDF}li"))
    return [region for read in (_mwg, _microsoft) for item in items for region in _if_sound(read, item)]


def with_regions(
    xmp: bytes, size: tuple[int, int], choose: Callable[[list[Region]], Sequence[Region]]
) -> bytes:
    """Replace the regions that we wrote before. `choose` gets those of other programs, and gives ours.

    All else stays. If nothing changes, the result is `xmp` itself.
    """
    root, prefixes = _parsed(xmp) if xmp.strip() else (_blank(), [])
    bag = root.find(f".//{MWG}RegionList/*")
    old = [item for item in ([] if bag is None else bag) if _is_ours(item)]
    others = [region for item in root.iter(f"{RDF}li") if item not in old for region in _if_sound(_mwg, item)]
    new = [_item(region) for region in choose(others)]
    if [_mwg(item) for item in new] == [region for item in old for region in _if_sound(_mwg, item)]:
        return xmp
    bag = _new_bag(root, size) if bag is None else bag
    bag[:] = [item for item in bag if item not in old] + new
    for prefix, uri in [*_PREFIXES.items(), *prefixes]:
        with suppress(ValueError):  # ElementTree keeps ns0, ns1, ... for itself, and then names them so.
            ElementTree.register_namespace(prefix or "ns0", uri)
    # A parser reads a bare carriage return as a line feed, and ElementTree escapes it only in attributes.
    return _PACKET.format(ElementTree.tostring(root, "unicode").replace("\r", "&#13;")).encode()


class _Builder(ElementTree.TreeBuilder):
    def __init__(self) -> None:
        super().__init__(insert_comments=True, insert_pis=True)
        self.prefixes: list[tuple[str, str]] = []

    def start_ns(self, prefix: str, uri: str) -> None:
        self.prefixes.append((prefix, uri))

    def doctype(self, *_: object) -> None:
        raise ValueError("XMP has no document type, and its entities could fill the memory.")


def _parsed(xmp: bytes) -> tuple[Element, list[tuple[str, str]]]:
    builder = _Builder()
    with suppress(ElementTree.ParseError, ValueError, LookupError):
        # Some programs pad it with zeros.
        source = io.BytesIO(re.sub(rb"(?<=[>\s])\0{2,}\Z|(?<=[^\0]>)\0\Z", b"", xmp))
        root = ElementTree.parse(source, ElementTree.XMLParser(target=builder)).getroot()
        if next(root.iter(f"{RDF}RDF"), None) is not None:
            return root, builder.prefixes
    raise UserError("Its sidecar is damaged or is not XMP, and was left as it is. Mend or delete it.")


def _field(struct: Element, name: str) -> Element | str | None:
    """A field is an attribute or an element, of the struct itself or of a description within it."""
    for holder in (struct, *struct.findall(f"{RDF}Description")):
        if (found := holder.get(name, holder.find(name))) is not None:
            return found
    return None


def _text(struct: Element | str | None, name: str) -> str:
    found = _field(struct, name) if isinstance(struct, Element) else None
    return ((found.text if isinstance(found, Element) else found) or "").strip()


def _mwg(item: Element) -> Region | None:
    area = _field(item, f"{MWG}Area")
    if _text(item, f"{MWG}Type") not in ("Face", "") or _text(area, f"{AREA}unit") not in ("normalized", ""):
        return None
    x, y, width, height = (float(_text(area, AREA + side)) for side in "xywh")  # x and y are its centre's
    return Region(_text(item, f"{MWG}Name"), x - width / 2, y - height / 2, width, height)


def _microsoft(item: Element) -> Region:
    left, top, width, height = map(float, _text(item, f"{MICROSOFT}Rectangle").split(","))
    return Region(_text(item, f"{MICROSOFT}PersonDisplayName"), left, top, width, height)


def _if_sound(read: Callable[[Element], Region | None], item: Element) -> Iterator[Region]:
    with suppress(ValueError):
        if (
            (region := read(item))
            and region.name
            and all(math.isfinite(each) and abs(each) < 2 for each in region[1:])
        ):
            yield region


def _mark(name: str) -> str:
    """It depends on the name, so that a region which was renamed in another program is no longer ours."""
    return f"identity-app:{zlib.crc32(name.strip().encode()):08x}"


def _is_ours(item: Element) -> bool:
    return _text(_field(item, f"{MWG}Extensions"), f"{MEDIA}InstanceID") == _mark(_text(item, f"{MWG}Name"))


def _item(region: Region) -> Element:
    name = re.sub("[\ufffe\uffff]", "\ufffd", region.name)  # XML cannot hold these.
    _, left, top, width, height = region
    sides = zip("xywh", (left + width / 2, top + height / 2, width, height), strict=True)
    item = Element(f"{RDF}li", _STRUCT)
    SubElement(item, f"{MWG}Name").text = name
    SubElement(item, f"{MWG}Type").text = "Face"
    SubElement(
        item,
        f"{MWG}Area",
        {AREA + side: f"{share:.6f}" for side, share in sides} | {f"{AREA}unit": "normalized"},
    )
    SubElement(item, f"{MWG}Extensions", {f"{MEDIA}InstanceID": _mark(name)})
    item.tail = "\n"
    return item


def _blank() -> Element:
    root = Element(f"{X}xmpmeta")
    SubElement(root, f"{RDF}RDF")
    return root


def _new_bag(root: Element, size: tuple[int, int]) -> Element:
    whole = next(root.iter(f"{RDF}RDF"))
    if (regions := whole.find(f"*/{MWG}Regions")) is None:
        # All descriptions of a packet must be about the same thing.
        about = next((each.get(f"{RDF}about", "") for each in whole.findall(f"{RDF}Description")), "")
        regions = SubElement(SubElement(whole, f"{RDF}Description", {f"{RDF}about": about}), f"{MWG}Regions")
    if (struct := regions.find(f"{RDF}Description")) is None:
        struct = regions
        struct.attrib |= _STRUCT
    if _field(struct, f"{MWG}AppliedToDimensions") is None:
        sides = {f"{DIMENSIONS}w": str(size[0]), f"{DIMENSIONS}h": str(size[1]), f"{DIMENSIONS}unit": "pixel"}
        SubElement(struct, f"{MWG}AppliedToDimensions", sides)
    if (holder := struct.find(f"{MWG}RegionList")) is None:
        holder = SubElement(struct, f"{MWG}RegionList")
    return SubElement(holder, f"{RDF}Bag")
