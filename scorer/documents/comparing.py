"""Finding the changes between two versions, and putting them in order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from indexer.progress import Progress, counted
from scorer.decision import Relation, check_threshold
from scorer.differences.english import English
from scorer.differences.english.meanings import look_up
from scorer.documents import edits
from scorer.documents.alignment import Link, align
from scorer.documents.changes import Change, Comparison, Ground, Kind, Line
from scorer.documents.paragraphs import LAYOUT, LINK, Level
from scorer.documents.places import Places, followed, is_set_apart, leans_on_its_place, renumbering
from scorer.documents.reading import Document
from scorer.documents.sentences import compounds_in, wording
from scorer.documents.versions import TOP, Version
from scorer.engine import Engine
from scorer.limits import MAX_SCORE

_LEANS = Ground("order", sentence="It has moved, and its meaning depends on where it stands.")


def compare(
    engine: Engine,
    documents: Sequence[Document],
    threshold: float,
    ignore_links: bool,
    progress: Progress,
) -> Comparison:
    check_threshold(threshold)
    paragraphs = [paragraph for its in documents for paragraph in its.paragraphs]
    compounds = compounds_in(paragraphs) if any("\n" in its.text for its in paragraphs) else ()
    forms = {document.form for document in documents}
    ignored = [LINK] * ignore_links + [LAYOUT] * (len(forms) > 1)
    old, new = (Version(document, compounds, ignored) for document in documents)
    links = align(old, new, engine.retriever, progress)
    changes = _judged(engine, old, new, links, threshold, progress)
    links = [link for link in links if link.is_copy or link in changes]
    places = Places(old, new, links, forms)
    for link in links:
        grounds = [*_unequal_parts(old, new, link), *places.grounds(link)]
        if grounds or link in places.moved:
            change = changes.get(link) or _change(Kind.MOVED, old, new, link)
            changes[link] = edits.failed(replace(change, is_moved=link in places.moved), grounds)
    same = [link for link in links if link not in changes]
    changes = _in_runs(old, new, changes, places)
    lines = tuple(_lines(old, new, [*same, *changes], changes))
    return Comparison(
        _score(lines),
        tuple(line.change for line in lines if line.change and not line.is_trace),
        (len(old.sentences), len(new.sentences)),
        (sum(len(link.old) for link in same), sum(len(link.new) for link in same)),
        old.warnings + new.warnings,
        (old.name, new.name),
        lines,
    )


def _judged(
    engine: Engine,
    old: Version,
    new: Version,
    links: Sequence[Link],
    threshold: float,
    progress: Progress,
) -> dict[Link, Change]:
    """The edited sentences, less pairs that turn out to be unrelated."""
    numbers = renumbering(old, new, links)
    changes = {its: _change(Kind.REWORDED, old, new, its) for its in links if not its.is_copy}
    # An edit that only follows the new numbers of the clauses needs no judge.
    pairs = {
        link: (its.text1, its.text2)
        for link, its in changes.items()
        if (cited := followed(its.text1, numbers)) == its.text1
        or wording(cited) != wording(its.text2)
    }
    results = counted(engine.results(pairs.values()), "Judging", progress, len(pairs))
    english = English(engine.extractor.resources.remembering(look_up))
    close_ups, is_a_contract = [], edits.sets_rules(old.wordings)
    for link, result in zip(pairs, results, strict=True):
        is_heading = new[link.new][0].level < Level.CLAUSE
        change = changes[link] = edits.judged(changes[link], result, threshold, is_heading)
        if edits.are_unrelated(change):
            del changes[link]
        elif any(its.is_code for its in old[link.old] + new[link.new]):
            changes[link] = edits.failed(change, [] if change.grounds else edits.phrases(change))
        elif not change.grounds:
            if is_a_contract or edits.binds(change.text1):
                changes[link] = edits.failed(change, edits.other_words(change, english))
            close_ups += [(link, its) for its in edits.close_ups(change, _are_rows(old, new, link))]
    results = engine.results(pair for _, pair in close_ups)
    for (link, _), result in zip(close_ups, results, strict=True):
        if result.relation is not Relation.SAME:
            changes[link] = edits.failed(changes[link], edits.phrases(changes[link]))
    return changes


def _are_rows(old: Version, new: Version, link: Link) -> bool:
    return all(its.is_row for its in old[link.old] + new[link.new])


def _unequal_parts(old: Version, new: Version, link: Link) -> Iterator[Ground]:
    texts = old.text(link.old), new.text(link.new)
    marks = old.marks(link.old), new.marks(link.new)
    if not link.is_copy or marks[0] != marks[1]:
        yield from edits.unequal_marks(*texts, *marks)
    if texts[0] != texts[1] and _are_rows(old, new, link):
        head = new[link.new][0]
        while head.level > Level.ROW and (above := new.parents[head.paragraph]) != TOP:
            head = new.paragraphs[above][0]
        yield from edits.moved_cells(*texts, head.text * (head.level == Level.ROW))


def _change(kind: Kind, old: Version, new: Version, link: Link) -> Change:
    texts = old.text(link.old), new.text(link.new)
    places = old.place(link.old), new.place(link.new)
    found = [] if link.is_copy else edits.edits_between(*texts)
    went = tuple(its.went for its in found if its.went.text)
    came = tuple(its.came for its in found if its.came.text)
    return Change(kind, *texts, *places, MAX_SCORE, (), went, came, relation=Relation.SAME)


def _in_runs(
    old: Version, new: Version, changes: Mapping[Link, Change], places: Places
) -> dict[Link, Change]:
    """Unedited sentences that moved together, or changed on the same grounds, are one change."""
    runs: list[list[Link]] = []
    for link in sorted(changes, key=lambda link: link.old.start):
        last = runs[-1][-1] if runs else link
        is_next = (last.old.stop, last.new.stop) == (link.old.start, link.new.start)
        a, b = changes[last], changes[link]
        is_alike = a.is_moved == b.is_moved and (a.is_moved or a.grounds == b.grounds)
        are_plain = all(its.is_copy and not is_set_apart(old, new, its) for its in (last, link))
        if is_next and is_alike and are_plain:
            runs[-1].append(link)
        else:
            runs.append([link])
    found, starts = {}, {(link.old.start, link.new.start) for link in places.moved}
    for run in runs:
        first, last = run[0], run[-1]
        ours, theirs = range(first.old.start, last.old.stop), range(first.new.start, last.new.stop)
        link, change = Link(ours, theirs, first.is_copy), changes[first]
        if len(run) > 1:
            change = replace(_change(Kind.MOVED, old, new, link), is_moved=change.is_moved)
            change = edits.failed(
                change, [ground for its in run for ground in changes[its].grounds]
            )
        # A heading may go along with a sentence that was edited, and so is in another run.
        is_alone = change.is_moved and (ours.stop, theirs.stop) not in starts
        if is_alone and not change.grounds and leans_on_its_place(old[ours]):
            change = edits.failed(change, [_LEANS])
        found[link] = change
    return found


def _lines(
    old: Version, new: Version, links: Sequence[Link], changes: Mapping[Link, Change]
) -> Iterator[Line]:
    """One walk through both versions, so that every sentence is met once."""
    of_old = {link.old.start: link for link in links}
    of_new = {link.new.start: link for link in links}
    a = b = 0
    while a < len(old.sentences) or b < len(new.sentences):
        ahead = of_old.get(a)
        if a < len(old.sentences) and not ahead:
            yield Line(_alone(Kind.REMOVED, old, a))
            a += 1
        elif ahead and ahead in changes and changes[ahead].is_moved:
            yield Line(changes[ahead], is_trace=True)
            a = ahead.old.stop
        elif ahead and is_set_apart(old, new, ahead):
            a = ahead.old.stop
        elif b not in of_new:
            yield Line(_alone(Kind.ADDED, new, b))
            b += 1
        else:
            link = of_new[b]
            a, b = link.old.stop if link == ahead else a, link.new.stop
            if link in changes:
                yield Line(changes[link])
            else:
                yield Line(None, new.text(link.new), old.place(link.old), new.place(link.new))


def _alone(kind: Kind, version: Version, at: int) -> Change:
    """A sentence that only one version has. If it is a thing that was not read, that is said."""
    run = range(at, at + 1)
    text, place = version.text(run), version.place(run)
    things = {(mark, on) for mark, on in version.marks(run) if f"[{mark.kind}" in text}
    if kind == Kind.REMOVED:
        change = Change(kind, text, "", place, None, relation=Relation.MORE)
        return edits.failed(change, list(edits.unequal_marks("", "", things, set())))
    change = Change(kind, "", text, None, place, relation=Relation.LESS)
    return edits.failed(change, list(edits.unequal_marks("", "", set(), things)))


def _score(lines: Sequence[Line]) -> float:
    length, lost = 0, 0.0
    for line in lines:
        length += 2 * len(line.text)
        if line.change and not line.is_trace:
            size = len(line.change.text1) + len(line.change.text2)
            length, lost = length + size, lost + size * (MAX_SCORE - (line.change.score or 0))
    return MAX_SCORE - lost / length if length else 0.0
