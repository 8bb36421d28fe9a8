"""From a .musicxml or .mxl file to the XML of its score."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sideman.errors import SidemanError
from sideman.storage import MEGABYTE, read_limited

MAX_MUSICXML_MB = 64
_CONTAINER = "META-INF/container.xml"
# zipfile lets each decompressor's own errors through, and raises RuntimeError for a password.
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError)


def read_score(path: Path) -> Iterator[Element]:
    """The `part-list`, then each `part`. A tree is ten times the size of its text, so each is
    emptied when the next is asked for."""
    content = read_limited(path, MAX_MUSICXML_MB, "MusicXML file")
    if content.startswith(b"PK"):
        try:
            content = _unpacked(zipfile.ZipFile(io.BytesIO(content)))
        except (*_BAD_ARCHIVE, ValueError) as error:
            raise SidemanError("this compressed file is damaged or cut short") from error
    for element in _elements(content):
        if element.tag in ("part-list", "part"):
            yield element
            element.clear()
    # The root is the last to close.
    if element.tag == "score-timewise":
        raise SidemanError("this is timewise MusicXML; save it again as the usual, partwise kind")
    if element.tag != "score-partwise":
        raise SidemanError(f"this is XML but not MusicXML: it opens with {element.tag[:40]!r}")


def _unpacked(archive: zipfile.ZipFile) -> bytes:
    names = [
        name
        for name in archive.namelist()
        if name.lower().endswith((".xml", ".musicxml"))
        and not name.startswith(("META-INF/", "__MACOSX/"))
    ]
    # Wikifonia's containers are not well-formed if the title has an apostrophe, so a container
    # is read only when there is a choice to make.
    if len(names) != 1 and _CONTAINER in archive.namelist():
        listed = _elements(_member(archive, _CONTAINER))
        names = [entry.get("full-path", "") for entry in listed if entry.tag == "rootfile"][:1]
    if len(names) != 1 or names[0] not in archive.namelist():
        raise SidemanError("this is a zip archive, but not a compressed MusicXML file")
    return _member(archive, names[0])


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    size = archive.getinfo(name).file_size
    if size > MAX_MUSICXML_MB * MEGABYTE:
        raise SidemanError(
            f"the file is over the limit of {MAX_MUSICXML_MB} MB of MusicXML unpacked"
        )
    with archive.open(name) as member:
        return member.read(size)


def _elements(content: bytes) -> Iterator[Element]:
    """Each element as it closes."""
    try:
        for _, element in ElementTree.iterparse(io.BytesIO(content)):
            yield element
    # The last two are for a declared encoding that the parser lacks.
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise SidemanError(f"this is not MusicXML, or is damaged or cut short: {error}") from error
