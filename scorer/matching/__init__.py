"""Finding the similar texts among many: cheap retrieval proposes, and the scorer decides."""

THRESHOLD = 4.0
"""The STS grade of texts that mean the same but for unimportant details."""

NEIGHBOURS = 100
"""How many of its nearest texts each text may be compared with."""

TOP = 10
