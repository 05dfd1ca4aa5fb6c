"""Compiles many countries' given names, titles and legal forms, from Faker and cleanco."""

import json
from collections.abc import Iterator
from importlib import import_module
from itertools import chain
from pkgutil import iter_modules

from cleanco.termdata import terms_by_country
from faker.providers.company import ja_JP, ko_KR, zh_TW

from indexer.stores import STARTER, store_at
from scorer.records.vocabulary import NAMES
from scorer.records.words import words_of


def main() -> None:
    lexicon = store_at(STARTER).knowledge_base().lexicon
    names = {words[0] for words in _of_people("first_names") if not words[1:]}
    forms = {"".join(words_of(form)) for its in terms_by_country.values() for form in its}
    # A form that is also a word may tell two products apart, as Limited, SE and KG do.
    forms = {form for form in forms - names if len(form) > 2 and not lexicon.lemmas(form)}
    forms |= {"corp", "inc", "ltd", "plc"}  # the dictionary has these only as abbreviations
    east_asian = (ja_JP.Provider.company_prefixes, zh_TW.Provider.company_suffixes)
    forms |= {"".join(words_of(f)) for f in chain(*east_asian, ko_KR.Provider.company_suffixes)}
    titles = {words[0] for words in _of_people("prefixes") if not words[1:] and words[0][1:]}
    listed = {
        "given names": sorted(names),
        "titles": sorted(titles - names),
        "legal forms": sorted(forms - {""}),
    }
    NAMES.write_text(json.dumps(listed, ensure_ascii=False, separators=(",", ":")), "utf-8")


def _of_people(kind: str) -> Iterator[tuple[str, ...]]:
    package = import_module("faker.providers.person")
    for locale in iter_modules(package.__path__):
        lists = vars(import_module(f"{package.__name__}.{locale.name}").Provider)
        for name, entries in lists.items():
            if name.startswith(kind) and isinstance(entries, tuple | list | dict | set):
                yield from filter(None, map(words_of, entries))


if __name__ == "__main__":
    main()
