"""A document's paragraphs, from plain text, Markdown, HTML, Word or PDF."""

import io
import zipfile
from collections.abc import Sequence
from typing import NamedTuple

from indexer.disk import local_path
from indexer.errors import InputError
from indexer.stores import Address
from scorer.documents.markup import html_paragraphs, markdown_paragraphs
from scorer.documents.pages import text_paragraphs
from scorer.documents.paragraphs import Level, Paragraph, ink
from scorer.files.reading import opened_file, text_lines
from scorer.limits import MAX_DOCUMENT_BYTES

TEXT_FORMATS = ("text", "markdown", "html")

_FORMATS = dict.fromkeys([".md", ".markdown"], "markdown")
_FORMATS |= dict.fromkeys([".html", ".htm", ".xhtml"], "html")
_PROSE = ("default", "text", "restructuredtext", "tex", "groff")
"""Of the languages that Pygments knows by a file's name."""
_UNREAD = {b"{\\rtf": "an RTF file", b"\xd0\xcf\x11\xe0": "a .doc or locked file"}


class Document(NamedTuple):
    name: str
    form: str
    paragraphs: list[Paragraph]
    heads: Sequence[str] = ()
    """Lines that were taken for running heads, since they come on page after page."""


def read_files(
    old: Address, new: Address, form: str | None, encoding: str | None
) -> list[Document]:
    if str(old) == str(new) == "-":
        raise InputError("Both versions would come from standard input. Give a file for one.")
    return [_with_heads(_read(source, form, encoding)) for source in (old, new)]


def read_strings(old: str, new: str, form: str) -> list[Document]:
    if not (isinstance(old, str) and isinstance(new, str)):
        raise InputError("Both versions must be strings. For files, use compare.")
    versions = _text(old, "The old version", form), _text(new, "The new version", form)
    return list(map(_with_heads, versions))


def paragraphs_of(text: str, form: str) -> list[Paragraph]:
    return _text(text, "", form).paragraphs


def _with_heads(document: Document) -> Document:
    """Each running head is compared once, after the text."""
    texts = {ink(its.text) for its in document.paragraphs}
    asides = [its for its in document.paragraphs if _is_a_head(its)]
    asides += [Paragraph(its, Level.ASIDE) for its in document.heads if ink(its) not in texts]
    once = {ink(its.text): its for its in asides}.values()
    body = [its for its in document.paragraphs if not _is_a_head(its)]
    return document._replace(paragraphs=[*body, *once])


def _is_a_head(paragraph: Paragraph) -> bool:
    return paragraph.level == Level.ASIDE and not paragraph.marks


def _read(source: Address, form: str | None, encoding: str | None) -> Document:
    """The format is `form`, or else what the name says. Word and PDF are known by their content."""
    path = local_path(source)
    name = "standard input" if str(path) == "-" else str(path)
    with opened_file(path) as raw:
        content = raw.read(MAX_DOCUMENT_BYTES + 1)
    _check_size(len(content), name)
    for mark, kind in _UNREAD.items():
        if content.startswith(mark):
            raise InputError(f"{name} is {kind}. Save it as .docx or as plain text.")
    if content.startswith(b"PK\x03\x04") or path.suffix.lower() == ".docx":
        return _docx(content, name)
    if content.lstrip().startswith(b"%PDF-") or path.suffix.lower() == ".pdf":
        return _pdf(content, name)
    text = "".join(text_lines(io.BufferedReader(io.BytesIO(content)), name, encoding))
    form = form or _FORMATS.get(path.suffix.lower())
    if not form and _is_code(path.name, text):
        return Document(name, "text", [Paragraph(text, is_code=True)])
    return _text(text, name, form or "text")


def _is_code(name: str, text: str) -> bool:
    """In a program or a file of settings, an indent or a line break may be the whole change."""
    from rich.syntax import Syntax

    return Syntax.guess_lexer(name, text[:1000] or " ") not in _PROSE


def _text(text: str, name: str, form: str) -> Document:
    if form not in TEXT_FORMATS:
        raise InputError(f"There is no format {form!r}. Give one of {', '.join(TEXT_FORMATS)}.")
    if form == "text":
        return Document(name, form, *text_paragraphs(text))
    return Document(name, form, (html_paragraphs if form == "html" else markdown_paragraphs)(text))


def _docx(content: bytes, name: str) -> Document:
    from scorer.documents.word import word_paragraphs

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(sum(part.file_size for part in archive.infolist()), name)
            return Document(name, "docx", word_paragraphs(archive))
    except InputError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the reader
        raise InputError(f"{name} is not a whole .docx file. Save it again as one.") from error


def _pdf(content: bytes, name: str) -> Document:
    from pypdfium2 import PdfiumError

    from scorer.documents.pdf import read_pages
    from scorer.documents.typesetting import pdf_paragraphs

    try:
        pages = read_pages(content)
    except PdfiumError as error:
        raise InputError(
            f"{name} is a damaged or locked PDF file. Save it again, with no password."
        ) from error
    if not any(page.lines for page in pages):
        raise InputError(f"{name} has no text, and may be a scan. Run OCR on it first.")
    return Document(name, "pdf", *pdf_paragraphs(pages))


def _check_size(size: int, name: str) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_DOCUMENT_BYTES:,} bytes. Compare it in parts."
        )
