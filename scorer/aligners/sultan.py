"""Sultan, Bethard and Sumner's aligner (2014): similar words in similar contexts, names first."""

import numpy as np

from indexer.arrays import Array
from indexer.text.annotation import Annotation, Token
from scorer.aligners.relations import Relations, meet, shifted

_PARAPHRASE = 0.9
_WORD_SHARE = 0.9
"""Of a link's score. The rest is its context's, which settles which of several twins to take."""

_WINDOW = 3
_MISSPELT = 0.89
_SIGNS = {"%": "percent", "&": "and"}


def align(first: Annotation, second: Annotation, relations: Relations) -> Array:
    """Which tokens of the first text are linked with which of the second."""
    is_content = [np.array([bool(token.term) for token in text.tokens]) for text in (first, second)]
    both_content = np.outer(*is_content)
    same_lemma = meet(*([[token.lemma] for token in text.tokens] for text in (first, second)))
    is_same = same_lemma | relations.same_form | relations.same_term | relations.same_number
    is_same |= meet(*([_spellings(token) for token in text.tokens] for text in (first, second)))
    is_near = relations.same_sense | relations.derivation | relations.same_lemma
    is_near |= relations.spelling > _MISSPELT
    is_distant = relations.paraphrase | relations.hypernym
    similarity = np.maximum(is_same, _PARAPHRASE * is_near)

    links = np.zeros(similarity.shape, dtype=bool)
    _link_sequences(links, relations.same_form, is_content[0])
    _link_entities(links, first, second, relations.same_form & both_content)

    content = similarity * both_content
    context = _dependency_context(first, second, content) + _nearby(content, *is_content)
    _link_best(links, np.where(content > 0, _WORD_SHARE * content + (1 - _WORD_SHARE) * context, 0))
    # A rare sense or a broader word is a match only where the context says so.
    _link_best(links, is_distant * both_content * context)
    _link_rest_of_names(links, first, second)

    # A function word has no meaning to go by, so it needs a linked neighbour.
    support = _dependency_context(first, second, links * 1.0, heads_only=True)
    support += shifted(links, 1, 1) * 1.0 + shifted(links, -1, -1)
    support[-1, -1] += not first.tokens[-1].is_word  # the final stop
    _link_best(links, is_same * ~both_content * support)
    return links


def _spellings(token: Token) -> list[str]:
    """Keys that join `U.S.` with `US`, `NASA-owned` with `NASA`, and `his` with `'s`."""
    if token.tag in ("POS", "PRP$", "WP$"):
        return ["'s"]
    return [_SIGNS.get(token.form, part) for part in token.form.replace(".", "").split("-") if part]


def _link_rest_of_names(links: Array, first: Annotation, second: Annotation) -> None:
    """A person named in part stands for the whole name."""
    for view, full, other in ((links, first, second), (links.T, second, first)):
        for name in full.entities:
            if [full.tokens[at].pos for at in name] == ["PROPN"] * 2 and not view[name[0]].any():
                for surname in np.flatnonzero(view[name[1]]):
                    view[name[0], surname] = range(surname, surname + 1) in other.entities


def _link_sequences(links: Array, same_form: Array, is_content: Array) -> None:
    """Identical runs of two or more tokens with a content word among them, longest first."""
    lengths = same_form.astype(int)
    for row in range(len(lengths) - 2, -1, -1):
        lengths[row, :-1] *= 1 + lengths[row + 1, 1:]
    starts = np.argwhere((lengths > 1) & ~shifted(same_form, -1, -1))
    for row, column in sorted(starts.tolist(), key=lambda start: -lengths[*start]):
        rows, columns = (start + np.arange(lengths[row, column]) for start in (row, column))
        if is_content[rows].any() and not (links[rows].any() or links[:, columns].any()):
            links[rows, columns] = True


def _link_entities(links: Array, first: Annotation, second: Annotation, same_name: Array) -> None:
    """Names that share a word, and acronyms with what they stand for."""
    in_names = [
        np.isin(range(len(text.tokens)), [at for entity in text.entities for at in entity])
        for text in (first, second)
    ]
    is_only = (same_name.sum(axis=0) == 1) & (same_name.sum(axis=1, keepdims=True) == 1)
    _link_best(links, (same_name & is_only & np.outer(*in_names)) * 1.0)
    for view, short, long in ((links, first, second), (links.T, second, first)):
        spelt_out = {_initials(long, entity): entity for entity in long.entities if len(entity) > 1}
        for at, token in enumerate(short.tokens):
            entity = spelt_out.get(token.text.replace(".", ""))
            if entity and not view[at].any():
                named = [place for place in entity if long.tokens[place].term]
                view[at, named] = not view[:, named].any()


def _initials(text: Annotation, entity: range) -> str:
    return "".join(text.tokens[at].text[0].upper() for at in entity if text.tokens[at].term)


def _dependency_context(
    first: Annotation, second: Annotation, similarity: Array, *, heads_only: bool = False
) -> Array:
    """How similar two words' heads are, and their dependents, where the relations agree."""
    heads = np.ix_(*([token.head for token in text.tokens] for text in (first, second)))
    agree = meet(*([[_role(t.relation)] for t in text.tokens] for text in (first, second)))
    context: Array = similarity[heads] * agree
    if not heads_only:
        np.add.at(context, heads, similarity * agree)
    return context


def _role(relation: str) -> str:
    """Relations that say the same in other words share a role."""
    if relation in ("dobj", "nsubjpass"):
        return "object"
    return "modifier" if relation in ("compound", "amod", "nmod", "poss") else relation


def _nearby(similarity: Array, rows: Array, columns: Array) -> Array:
    """The summed similarity of the content words around two words."""

    def neighbours(is_content: Array) -> Array:
        distance = np.abs(np.subtract.outer(*[np.arange(len(is_content))] * 2))
        table: Array = ((distance <= _WINDOW) & (distance > 0) & is_content) * 1.0
        return table

    context: Array = neighbours(rows) @ similarity @ neighbours(columns).T
    return context


def _link_best(links: Array, scores: Array) -> None:
    """Link free words one to one, the highest scores first."""
    taken_rows, taken_columns = (np.array(links.any(axis=axis)) for axis in (1, 0))
    cells = np.argwhere(scores > 0)
    for row, column in cells[np.argsort(-scores[scores > 0], kind="stable")].tolist():
        if not taken_rows[row] and not taken_columns[column]:
            links[row, column] = taken_rows[row] = taken_columns[column] = True
