"""The transformer that gives each token its contextual states."""

from scorer.encoder.files import MINILM, MPNET, EncoderSpec
from scorer.encoder.inference import Judge
from scorer.encoder.memory import RememberingEncoder
from scorer.encoder.runtime import Encoder, Encoding

__all__ = ["MINILM", "MPNET", "Encoder", "EncoderSpec", "Encoding", "Judge", "RememberingEncoder"]
