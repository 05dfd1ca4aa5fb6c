"""Finding the similar texts among many: cheap retrieval proposes, and the scorer decides."""

NEIGHBOURS = 100
"""How many of its nearest texts each text may be compared with."""

TOP = 10
