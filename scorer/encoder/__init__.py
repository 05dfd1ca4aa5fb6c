"""The transformer that gives each token its contextual states."""

from scorer.encoder.files import EncoderSpec
from scorer.encoder.runtime import Encoder, Encoding

__all__ = ["Encoder", "EncoderSpec", "Encoding"]
