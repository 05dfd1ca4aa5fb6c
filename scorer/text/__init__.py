"""The one reader, and what prepares a text for it.

`markup` and `wrappers` clean a text, and `excerpts` remembers where its characters came from.
`reader` then makes tokens in two steps, `lexing` and `valuing`, with the data in `languages`.
`values` parses amounts, dates and codes, for sentences and for the cells of tables.
"""

Pair = tuple[str, str]
