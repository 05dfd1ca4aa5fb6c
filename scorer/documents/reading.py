"""A document's paragraphs, from plain text, Markdown, HTML or docx."""

import io
import re
import zipfile
from typing import NamedTuple

from indexer.disk import local_path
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
    path = local_path(source)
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
    from scorer.documents.word import read_word

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(sum(part.file_size for part in archive.infolist()), name)
            paragraphs, unread = read_word(archive)
    except InputError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the reader
        raise InputError(f"{name} is not a whole .docx file. Save it again as one.") from error
    warnings = tuple(f"{name} has {kind}, which are not compared." for kind in unread)
    return Document(name, paragraphs, warnings)


def _check_size(size: int, name: str) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_DOCUMENT_BYTES:,} bytes. Compare it in parts."
        )
