"""The one diff of two texts. A difference counts until it is shown to be harmless.

`diffing` compares the tokens of any two texts. `english` plugs in a lexicon and roles, and
`translations` lets the encoder stand in for those in other languages. `batch` runs them on a batch
of pairs, and `judging` asks the judge about the close ones.
"""
