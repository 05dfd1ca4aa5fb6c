"""The paragraphs of a Word file. Each element and each part is read, is layout, or is marked."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from scorer.documents.pages import PAGE_NUMBER, without_page_number
from scorer.documents.paragraphs import (
    HIDDEN,
    LAYOUT,
    LINK,
    NOTE,
    Level,
    Mark,
    Marks,
    Paragraph,
    Writer,
    digest,
)
from scorer.documents.word_styles import (
    Styles,
    attribute,
    children,
    is_on,
    marks_of,
    name_of,
    setting,
)
from scorer.text.spans import tidy

_WRAPPERS = set(
    "document body hdr ftr footnote endnote sdt sdtContent customXml smartTag "
    "ins moveTo dir bdo ruby rubyBase rt txbxContent Choice".split()
)
_LAYOUT = re.compile(
    r"\w+Pr(?:Ex)?|tblGrid|\w+(?:Start|End)|proofErr|lastRenderedPageBreak|softHyphen|Fallback|"
    r"del|moveFrom|\w*[sS]eparator|(?:foot|end)noteRef|annotationRef"
)
"""Tracked changes are read as accepted, so what they delete is here too."""
_CHARACTERS = {"ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OPAQUE = {"drawing": "picture", "pict": "picture", "object": "embedded file", "sym": "symbol"}
_OPAQUE |= {"oMath": "equation", "oMathPara": "equation", "altChunk": "inserted file"}
_SAVED_ANEW = re.compile(r"rsid\w*|(?:para|text|anchor|edit)Id|id|spid|gfxdata|(?:Shape|Object)ID")
_SETTINGS = re.compile(
    r".*(?:\.rels|/)|\[Content_Types]\.xml|docProps/.*|docMetadata/.*|customXml/.*"
    r"|word/(?:(?:theme|glossary|fonts|printerSettings|webextensions)/.*|(?:styles\w*|numbering|"
    r"settings|webSettings|fontTable|people|comments\w+|intelligence\d?)\.xml)"
)
_FIELDS_OF_TEXT = re.compile(r"(?:REF|NOTEREF|STYLEREF|SEQ|TOC|XE|FORM\w+|HYPERLINK)\b")
"""Only the result of such a field is compared, and not its code."""
_FIELDS_OF_PAGES = re.compile(r"(?:PAGE|NUMPAGES|SECTIONPAGES|PAGEREF)\b")
_PAGE_NUMERAL = re.compile(r"[- ]*(?:\d+|[ivxlc]+|[IVXLC]+)[- ]*")
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^\\"\s]+)')
_LONGEST_NAME = 500


def word_paragraphs(archive: ZipFile) -> list[Paragraph]:
    return _Reader(_Package(archive)).read()


class _Package:
    """Keeps count of the parts that nothing has asked for."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive, self.names = archive, set(archive.namelist())
        self.unread = {name for name in self.names if not _SETTINGS.fullmatch(name)}
        self._targets: dict[str, dict[str, str]] = {}
        self._digests: dict[str, str] = {}

    def xml(self, part: str) -> Element:
        self.unread.discard(part)
        return fromstring(self._archive.read(part)) if part in self.names else Element("")

    def targets(self, part: str) -> dict[str, str]:
        """The part or the address that each of this part's references stands for."""
        if part not in self._targets:
            folder, name = posixpath.split(part)
            found = self._targets[part] = {}
            for its in self.xml(posixpath.join(folder, "_rels", f"{name}.rels")):
                target = its.get("Target", "")
                inside = posixpath.normpath(posixpath.join("/", folder, target))[1:]
                found[its.get("Id", "")] = inside if inside in self.names else target
        return self._targets[part]

    def digest(self, part: str) -> str:
        """Of a part and all that it refers to, or of an address."""
        if part in self.names and part not in self._digests:
            self.unread.discard(part)
            self._digests[part] = digest(self._archive.read(part))
            others = sorted(map(self.digest, self.targets(part).values()))
            self._digests[part] = digest([self._digests[part], others])
        return self._digests.get(part, part)


class _Reader:
    def __init__(self, package: _Package) -> None:
        self._package, self._writer = package, Writer()
        self._styles = Styles(package.xml("word/styles.xml"), package.xml("word/numbering.xml"))
        self._notes = {
            (kind, attribute(note, "id")): (f"word/{kind}s.xml", note)
            for kind in ("footnote", "endnote", "comment")
            for note in package.xml(f"word/{kind}s.xml")
        }
        self._part, self._style, self._table_style = "", "", ""
        self._level: int | None = None
        self._rows = self._cells = self._last_depth = 0
        self._tabs: int | None = None
        """How many have come since the last text of the paragraph, if it has any."""
        self._fields: list[str] = []
        """The code of each field that is open."""
        self._later: list[tuple[str, Element]] = []
        """Notes, comments and text boxes, which follow the paragraph that they belong to."""

    def read(self) -> list[Paragraph]:
        package, writer = self._package, self._writer
        body = min(name for name in package.names if re.fullmatch(r"word/document\d*\.xml", name))
        self._read_part(body, root := package.xml(body), None)
        if root.find(".//{*}dataBinding") is not None:  # Word then shows what those parts hold
            package.unread.update(
                filter(re.compile(r"customXml/item\d+\.xml").match, package.names)
            )
        start = len(writer.paragraphs)
        for part in sorted(package.unread, reverse=True):
            if re.fullmatch(r"word/(?:header|footer)\d*\.xml", part):
                self._read_part(part, package.xml(part), Level.ASIDE)
        for part, note in list(self._notes.values()):
            self._read_part(part, note, Level.ASIDE)
        for part in sorted(package.unread):
            writer.level = Level.ASIDE
            writer.opaque("embedded file", package.digest(part), posixpath.basename(part))
            writer.end()
        found = writer.finish()
        asides = (its._replace(level=Level.ASIDE) for its in found[start:])
        return found[:start] + [its._replace(text=without_page_number(its.text)) for its in asides]

    def _read_part(self, part: str, root: Element, level: int | None) -> None:
        outer = self._part, self._level, self._fields
        self._part, self._level, self._fields = part, level, []
        self._read(root, ())
        self._writer.end()
        self._read_later()
        self._part, self._level, self._fields = outer

    def _read_later(self) -> None:
        if not self._writer.open_rows:
            waiting, self._later = self._later, []
            for part, element in waiting:
                self._read_part(part, element, Level.NOTE)

    def _read_all(self, parent: Element, marks: Marks) -> None:
        for child in parent:
            self._read(child, marks)

    def _read(self, element: Element, marks: Marks) -> None:
        writer = self._writer
        match name := name_of(element.tag):
            case "p":
                self._read_paragraph(element, marks)
            case "r":
                self._read_run(element, marks)
            case "tbl":
                outer, self._table_style = self._table_style, setting(element, "tblPr/tblStyle")
                self._rows = 0
                self._read_all(element, marks)
                self._table_style = outer
            case "tr":
                self._read_row(element, marks)
            case "tc":
                self._read_cell(element, marks)
            case "t":
                self._write(element.text or "", marks)
            case "hyperlink":
                address = self._package.targets(self._part).get(attribute(element, "id"))
                link = f"{address}#{attribute(element, 'anchor')}".removesuffix("#")
                self._read_all(element, (*marks, Mark(LINK, link)) if address else marks)
            case "tab":
                if self._tabs is not None:
                    self._tabs += 1
                writer.write(" ", marks)
            case "footnoteReference" | "endnoteReference" | "commentReference":
                if name != "commentReference":
                    writer.mark(NOTE)
                note = name.removesuffix("Reference"), attribute(element, "id")
                self._later += [self._notes.pop(note)] if note in self._notes else []
            case "fldSimple":
                self._fields.append(attribute(element, "instr"))
                self._read_all(element, marks)
                self._end_field()
            case "fldChar":
                self._read_field_sign(element, marks)
            case "instrText" if self._fields:
                self._fields[-1] += element.text or ""
            case "sdt" if (box := element.find("{*}sdtPr/{*}checkbox")) is not None:
                is_ticked, shown = is_on(box.find("{*}checked")), "".join(element.itertext())
                self._read_all(element, marks)
                if shown.strip() != "☐☒"[is_ticked]:
                    writer.mark(Mark("tick box", "☐☒"[is_ticked]))
            case "comment":
                writer.write("Comment: ")
                self._read_all(element, marks)
            case "AlternateContent":
                self._read(element[0], marks)
            case _ if name in _CHARACTERS:
                writer.write(_CHARACTERS[name], marks)
            case _ if name in _WRAPPERS:
                self._read_all(element, marks)
            case _ if not _LAYOUT.fullmatch(name):
                self._read_opaque(element, _OPAQUE.get(name, f"{name} element"), marks)

    def _read_opaque(self, element: Element, kind: str, marks: Marks) -> None:
        """A plain picture is known by what it shows, says and links to, but not by its frame."""
        picture = element.findall("*/*/{*}graphicData/{*}pic/{*}blipFill")
        parts = [*picture, *element.iterfind("*/{*}docPr/{*}hlinkClick")] if picture else [element]
        about = element.find("*/{*}docPr")
        words = [attribute(about, "title"), attribute(about, "descr")]
        key = digest([list(self._contents(its, words)) for its in parts])
        if attribute(about, "hidden") in ("1", "true"):
            marks = (*marks, HIDDEN)
        self._writer.opaque(kind, key, tidy(" ".join(words))[:_LONGEST_NAME], marks)

    def _read_paragraph(self, element: Element, marks: Marks) -> None:
        writer, styles = self._writer, self._styles
        self._style = setting(element, "pPr/pStyle", styles.usual)
        properties = styles.properties(element, "pPr", self._style)
        # A drop cap goes on in the next paragraph, and so does one whose end was deleted.
        goes_on = attribute(properties.get("framePr"), "dropCap", "none") != "none"
        goes_on |= bool(children(element.find("{*}pPr/{*}rPr")).keys() & {"del", "moveFrom"})
        number, depth = ("", 0) if goes_on else styles.number(element, self._style)
        if not writer.open_rows:
            heading = styles.heading_depth(self._style, properties)
            listed = Level.CLAUSE if any(map(str.isalnum, number)) and number != "o" else Level.ITEM
            level = listed + depth if number else Level.BODY
            writer.level = level if heading is None else Level.HEADING + heading
            writer.level = writer.level if self._level is None else self._level
            writer.number = number
        elif number:
            writer.write(f"{number} ")
        # After a subclause, the indent says whether a proviso is to that one or to them all.
        indent = attribute(properties.get("ind"), "left") or attribute(
            properties.get("ind"), "start"
        )
        if self._last_depth and not number and indent.strip("0"):
            marks = (*marks, Mark(LAYOUT, f"indent {indent}"))
        self._last_depth, self._tabs = depth, None
        self._read_all(element, (*marks, *marks_of(properties)))
        if not goes_on:
            writer.end()
            self._read_later()

    def _read_run(self, element: Element, marks: Marks) -> None:
        styles = self._table_style, self._style, setting(element, "rPr/rStyle")
        properties = self._styles.properties(element, "rPr", *styles)
        for text in element.iterfind("{*}t") if is_on(properties.get("caps")) else ():
            text.text = (text.text or "").upper()
        self._read_all(element, (*marks, *marks_of(properties)))

    def _read_row(self, element: Element, marks: Marks) -> None:
        if element.find("{*}trPr/{*}del") is not None:
            return
        rows, self._cells = self._rows, 0
        self._writer.open_rows += 1
        self._skip_cells(int(setting(element, "trPr/gridBefore", "0")))
        self._read_all(element, (*marks, *marks_of(children(element.find("{*}trPr")))))
        self._writer.end_row(is_first=not rows)
        self._rows = rows + 1
        self._read_later()

    def _read_cell(self, element: Element, marks: Marks) -> None:
        self._skip_cells(1)
        properties = children(element.find("{*}tcPr"))
        if "vMerge" in properties and attribute(properties["vMerge"]) != "restart":
            self._writer.mark(Mark("merged cell"))
        self._read_all(element, (*marks, *marks_of(properties)))
        self._skip_cells(int(setting(element, "tcPr/gridSpan", "1")) - 1)

    def _skip_cells(self, count: int) -> None:
        for _ in range(min(count, 64)):
            if self._cells:
                self._writer.next_cell()
            self._cells += 1

    def _write(self, text: str, marks: Marks) -> None:
        links = (Mark(LINK, its[1]) for its in map(_LINK_FIELD.match, self._fields) if its)
        if self._tabs and self._tabs > 1:  # they may set out a table
            self._writer.mark(Mark(LAYOUT, f"{self._tabs} tabs"))
        self._tabs = 0
        is_of_pages = self._fields and _FIELDS_OF_PAGES.match(self._fields[-1].strip())
        if not (is_of_pages and _PAGE_NUMERAL.fullmatch(text)):
            self._writer.write(text, (*marks, *links))

    def _read_field_sign(self, element: Element, marks: Marks) -> None:
        if (kind := attribute(element, "fldCharType")) == "begin":
            self._fields.append("")
        elif kind == "end" and self._fields:
            self._end_field()
        if (choices := element.find(".//{*}ddList")) is not None:
            entries = [attribute(entry) for entry in choices.iterfind("{*}listEntry")]
            chosen = int(setting(choices, "result") or setting(choices, "default", "0"))
            self._writer.write("".join(entries[chosen : chosen + 1]), marks)
        if box := children(element.find(".//{*}checkBox")):
            self._writer.write("☐☒"[is_on(box.get("checked", box.get("default")))], marks)

    def _end_field(self) -> None:
        code = tidy(self._fields.pop())
        if _FIELDS_OF_PAGES.match(code):
            self._writer.write(PAGE_NUMBER * (self._level == Level.ASIDE))
        elif not _FIELDS_OF_TEXT.match(code):
            self._writer.mark(Mark("field", code))

    def _contents(self, element: Element, words: list[str]) -> Iterator[object]:
        """All that is in an element that we cannot read. Its words are gathered on the way."""
        if (name := name_of(element.tag)) == "txbxContent":
            self._later.append((self._part, element))
            return
        words += _words(element)
        yield name, (element.text or "").strip()
        for key, value in sorted(element.attrib.items()):
            if target := "relationships}" in key and self._package.targets(self._part).get(value):
                if target.endswith(".xml"):  # a chart or a diagram
                    words += (w for its in self._package.xml(target).iter() for w in _words(its))
                yield self._package.digest(target)
            elif not (
                _SAVED_ANEW.fullmatch(name_of(key)) or (key == "name" and name.endswith("Pr"))
            ):
                yield name_of(key), value
        for child in element:
            yield from self._contents(child, words)


def _words(element: Element) -> list[str]:
    """A watermark has its words in an attribute."""
    text = element.text or "" if name_of(element.tag) in ("t", "v") else element.get("string", "")
    return [text] if text else []
