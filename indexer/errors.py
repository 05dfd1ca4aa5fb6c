"""The errors of both packages. A message is one line: where, the cause, then the remedy."""


class SamesenseError(Exception):
    """Any failure that samesense can explain."""


class InputError(SamesenseError, ValueError):
    """A text, table, corpus or argument that cannot be used as it is."""


class StoreError(SamesenseError):
    """A store that is missing, damaged, too new, or lacks what was asked of it."""


class ModelError(SamesenseError):
    """A model file that is missing, damaged or too new."""


class UnavailableError(SamesenseError):
    """Something outside the program failed, such as a download or a server."""
