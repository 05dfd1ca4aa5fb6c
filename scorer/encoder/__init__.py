"""The transformer that gives each token its contextual states."""

from scorer.encoder.files import MINILM, EncoderSpec
from scorer.encoder.inference import Judge
from scorer.encoder.runtime import Encoder, Encoding

__all__ = ["MINILM", "Encoder", "EncoderSpec", "Encoding", "Judge"]
