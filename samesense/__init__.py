"""How close two English texts are in meaning, from 0 to 5.

from samesense import Scorer

Scorer.load().score("A man is playing a guitar.", "Someone strums an instrument.")
"""

from typing import TYPE_CHECKING

from scorer import __version__ as __version__

if TYPE_CHECKING:
    from scorer import *  # noqa: F403
else:  # a star would load scikit-learn, which `scorer` puts off until an estimator is asked for
    import scorer

    __all__ = scorer.__all__

    def __getattr__(name: str) -> object:
        if name in __all__:
            return getattr(scorer, name)
        raise AttributeError(f"module 'samesense' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
