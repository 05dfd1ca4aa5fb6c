"""The text of a Word file: what mammoth reads, and the parts that it would leave out."""

import io
import re
from collections.abc import Iterator
from hashlib import blake2s
from typing import Any
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

import mammoth

from scorer.documents.markup import Paragraph, html_paragraphs

_BODIES = re.compile(r"word/(?:document|footnotes|endnotes)\d*\.xml")
_BESIDE = re.compile(r"word/(?:header|footer|diagrams/data|charts/chart)\d*\.xml")
_WRAPPERS = re.compile(rb"(</?w:)(?:fldSimple|dir|bdo|ruby|rubyBase|rt)(?=[\s/>])")
"""Fields such as cross-references, runs with a direction, and reading aids."""
_IGNORED = re.compile(r"unrecognised element was ignored: .*?(\w+)$")
_SPACES = {"tab": " ", "ptab": " ", "br": " ", "noBreakHyphen": "-"}


def read_word(archive: ZipFile) -> tuple[list[Paragraph], list[str]]:
    """The paragraphs, and a name for each kind of content that could not be read."""
    copy = io.BytesIO()
    with ZipFile(copy, "w") as unwrapped:
        for part in dict.fromkeys(archive.namelist()):
            content = archive.read(part)
            if _BODIES.fullmatch(part):  # mammoth reads what is inside a smart tag
                content = _WRAPPERS.sub(rb"\1smartTag", content)
            unwrapped.writestr(part, content)
    converted = mammoth.convert_to_html(
        copy, convert_image=mammoth.images.img_element(_picture), include_embedded_style_map=False
    )
    paragraphs = [*html_paragraphs(converted.value), *map(Paragraph, _beside_the_body(archive))]
    ignored = {found[1] for note in converted.messages if (found := _IGNORED.search(note.message))}
    return paragraphs, sorted(set(_unread(archive, ignored))) if ignored else []


def _beside_the_body(archive: ZipFile) -> Iterator[str]:
    """Headers, footers, SmartArt, and each chart's titles and series."""
    for part in sorted(filter(_BESIDE.fullmatch, archive.namelist())):
        root = fromstring(archive.read(part))
        for paragraph in root.iterfind(".//{*}p"):
            yield "".join(map(_text, paragraph.iter()))
        for series in root.iterfind(".//{*}ser"):
            yield " | ".join(value.text or "" for value in series.iterfind(".//{*}v"))


def _unread(archive: ZipFile, ignored: set[str]) -> Iterator[str]:
    for part in filter(_BODIES.fullmatch, archive.namelist()):
        for element in fromstring(archive.read(part)).iter():
            if (tag := _tag(element)) not in ignored:
                continue
            if tag.startswith("oMath"):
                yield "equations"
            elif tag == "altChunk":
                yield "inserted files"
            elif element.find(".//{*}t") is not None:
                yield f"words in an element of the kind '{tag}'"


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(element: Element) -> str:
    return element.text or "" if _tag(element) == "t" else _SPACES.get(_tag(element), "")


def _picture(image: Any) -> dict[str, str]:
    with image.open() as stream:
        return {"src": blake2s(stream.read(), digest_size=4).hexdigest()}
