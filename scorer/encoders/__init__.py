"""Encoders, which give a vector for each text and a state for each of its tokens."""

from scorer.encoders.files import (
    INFERENCE,
    JUDGE,
    MINILM,
    MPNET,
    MULTILINGUAL,
    TUNED_JUDGE,
    EncoderSpec,
)
from scorer.encoders.inference import Judge
from scorer.encoders.memory import RememberingEncoder
from scorer.encoders.protocol import Encoder, Encoding, embeddings
from scorer.encoders.static import STATIC, StaticEncoder
from scorer.encoders.transformer import TransformerEncoder
from scorer.encoders.tuned_judge import RELATIONS, Judgements, TunedJudge

__all__ = [
    "INFERENCE",
    "JUDGE",
    "MINILM",
    "MPNET",
    "MULTILINGUAL",
    "RELATIONS",
    "STATIC",
    "TUNED_JUDGE",
    "Encoder",
    "EncoderSpec",
    "Encoding",
    "Judge",
    "Judgements",
    "RememberingEncoder",
    "TunedJudge",
    "embeddings",
    "open_encoder",
]


def open_encoder(spec: EncoderSpec) -> Encoder:
    """The only place that knows which kind of encoder a spec names."""
    if spec.repository == STATIC.repository:
        return StaticEncoder(spec)
    if spec.verbatim:
        from scorer.encoders.verbatim import VerbatimEncoder

        return VerbatimEncoder(spec)
    return TransformerEncoder(spec)
