"""Matching rows on several columns, at a threshold (the *cut*) that is chosen from the data.

`records` reads the tables into fields, and `candidates` finds the pairs worth comparing. `evidence`
scores them, with a `Level` for each field. `model` learns the weights, the columns' `roles` and the
`cut` with no labels, and `outcome` decides. `matcher` runs those steps. A row's *best partner* is
the other row that it scores highest with, and a *rival* is the runner-up.
"""
