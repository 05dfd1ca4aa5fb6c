"""Telling a value from what people and programs write when they have none."""

import re

_SAYS_NONE = r"n/?a|n\.a|null|nan|nat|none(?=@)|unknown|missing|undefined|unspecified|tb[acd]"
_LACKS = r"(?:no|not|unknown|missing)[ _-]?"
_WHAT = r"name|e-?mail|phone|address|data|value|available|applicable|known|given|provided|specified"
_PLACEHOLDER = re.compile(
    rf"(?:[(\[<]?(?:{_SAYS_NONE}|{_LACKS}(?:{_WHAT}))\b[)\]>]?[ ,.]*)+(?:@\S+)?"
    r"|#(?:n/a|[a-z/0]+[!?])|\\n"  # a spreadsheet's errors, and a database's null
    r"|[-\u2013\u2014?._ ]*|\[\]|x{4,}"
    r"|(?=(?:\D*\d){7})\(?(?:0[-() ./:]*)+|(?=(?:\D*\d){9})\(?(?:9[-() /]*)+"  # a filled-in form
)
_LONGEST = 60


def is_placeholder(text: str) -> bool:
    """Whether a cell is blank, or only says that it is, as N/A and 000-000-0000 do."""
    text = text.strip()
    # Nan and Nat are also people's names. "None" is not listed at all, since it can be an answer.
    if len(text) > _LONGEST or text in ("Nan", "Nat", "Na"):
        return False
    return bool(_PLACEHOLDER.fullmatch(text.casefold()))
