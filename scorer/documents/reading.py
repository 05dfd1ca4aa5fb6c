"""A document's paragraphs, from plain text, Markdown, HTML or docx."""

import io
import re
import zipfile
from collections.abc import Iterator
from hashlib import blake2s
from pathlib import Path
from typing import Any, NamedTuple

from indexer.errors import InputError
from indexer.stores import Address
from scorer.documents.markup import Paragraph, html_paragraphs
from scorer.files.reading import opened_file, text_lines
from scorer.limits import MAX_DOCUMENT_BYTES

TEXT_FORMATS = ("text", "markdown", "html")

_FORMATS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
}
_UNREAD = {
    b"%PDF-": "a PDF file",
    b"{\\rtf": "an RTF file",
    b"\xd0\xcf\x11\xe0": "a .doc or locked file",
}
_MARGINS = re.compile(r"word/(header|footer)\d*\.xml")


class Document(NamedTuple):
    name: str
    paragraphs: list[Paragraph]
    warnings: tuple[str, ...] = ()


def read_files(
    old: Address, new: Address, form: str | None, encoding: str | None
) -> list[Document]:
    if str(old) == str(new) == "-":
        raise InputError("Both versions would come from standard input. Give a file for one.")
    return [_read(source, form, encoding) for source in (old, new)]


def read_strings(old: str, new: str, form: str) -> list[Document]:
    if not (isinstance(old, str) and isinstance(new, str)):
        raise InputError("Both versions must be strings. For files, use compare.")
    named = {"The old version": old, "The new version": new}
    return [Document(name, paragraphs_of(text, form)) for name, text in named.items()]


def _read(source: Address, form: str | None, encoding: str | None) -> Document:
    """The format is `form`, or else what the name says. A docx file is known by its content."""
    path = Path(source).expanduser()
    name = "standard input" if str(path) == "-" else str(path)
    with opened_file(path) as raw:
        content = raw.read(MAX_DOCUMENT_BYTES + 1)
    _check_size(len(content), name)
    for mark, kind in _UNREAD.items():
        if content.startswith(mark):
            raise InputError(f"{name} is {kind}. Save it as .docx or as plain text.")
    if content.startswith(b"PK\x03\x04"):
        return _docx(content, name)
    text = "".join(text_lines(io.BufferedReader(io.BytesIO(content)), name, encoding))
    return Document(name, paragraphs_of(text, form or _FORMATS.get(path.suffix.lower(), "text")))


def paragraphs_of(text: str, form: str) -> list[Paragraph]:
    if form not in TEXT_FORMATS:
        raise InputError(f"There is no format {form!r}. Give one of {', '.join(TEXT_FORMATS)}.")
    if form == "text":
        return [Paragraph(part) for part in re.split(r"\n\s*\n", "\n".join(text.splitlines()))]
    if form == "markdown":
        from markdown_it import MarkdownIt

        options = {"breaks": True, "maxNesting": 100}
        text = MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).render(text)
    return html_paragraphs(text)


def _docx(content: bytes, name: str) -> Document:
    import mammoth

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(sum(part.file_size for part in archive.infolist()), name)
            margins = list(_margins(archive))
        pictures = mammoth.images.img_element(_picture)
        converted = mammoth.convert_to_html(
            io.BytesIO(content), convert_image=pictures, include_embedded_style_map=False
        )
    except InputError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the reader
        raise InputError(f"{name} is not a whole .docx file. Save it again as one.") from error
    paragraphs = [*html_paragraphs(converted.value), *map(Paragraph, margins)]
    if any("oMath" in note.message for note in converted.messages):
        return Document(name, paragraphs, (f"{name} has equations, which are not compared.",))
    return Document(name, paragraphs)


def _margins(archive: zipfile.ZipFile) -> Iterator[str]:
    """The paragraphs of headers and footers, which mammoth leaves out."""
    from xml.etree.ElementTree import fromstring

    for part in sorted(filter(_MARGINS.fullmatch, archive.namelist())):
        for paragraph in fromstring(archive.read(part)).iterfind(".//{*}p"):
            yield "".join(run.text or "" for run in paragraph.iterfind(".//{*}t"))


def _picture(image: Any) -> dict[str, str]:
    with image.open() as stream:
        return {"src": blake2s(stream.read(), digest_size=4).hexdigest()}


def _check_size(size: int, name: str) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_DOCUMENT_BYTES:,} bytes. Compare it in parts."
        )
