"""How well each text's words are matched in the other, and in what order."""

from itertools import pairwise

import numpy as np

from indexer.arrays import Array
from scorer.aligners.contextual import SoftAlignment, below, soft_alignment
from scorer.analysis import Pairs, cosine
from scorer.features import Features

_STRICT_CUT, _LOOSE_CUT = 0.8, 0.4
_CROSSING_SAMPLE = 200
_MAX_SALIENCE = 10  # a name spelt in many word pieces is no more than one important word


def compute(pairs: Pairs) -> Features:
    alignment = pairs.shared(soft_alignment)
    return _coverage(pairs, alignment) | _leftovers(pairs, alignment) | _order(pairs, alignment)


def _coverage(pairs: Pairs, alignment: SoftAlignment) -> Features:
    analysis = pairs.analysis
    salience, idf = analysis.salience[pairs.words], analysis.idf[pairs.words]
    features = {"mutual": pairs.mean(alignment.similarity * alignment.is_mutual, salience)}
    for layer, best in zip(analysis.layers, alignment.layer_similarity, strict=True):
        features |= {
            f"layer{layer}_match": pairs.mean(best, np.ones_like(best)),
            f"layer{layer}_salience_match": pairs.mean(best, salience),
            f"layer{layer}_idf_match": pairs.mean(best, idf),
            f"layer{layer}_inexact": pairs.mean(below(best, _STRICT_CUT), salience),
            f"layer{layer}_unrelated": pairs.mean(below(best, _LOOSE_CUT), salience),
            f"layer{layer}_worst": pairs.greatest((1 - best) * np.minimum(salience, _MAX_SALIENCE)),
        }
    return features


def _leftovers(pairs: Pairs, alignment: SoftAlignment) -> Features:
    """Where the unmatched words stand, and whether they are at least about the same thing."""
    analysis = pairs.analysis
    salience = analysis.salience[pairs.words]
    from_end = pairs.spread(pairs.lengths) - 1 - pairs.positions
    last = alignment.leftovers[:, :, -1]
    embeddings = analysis.centres[pairs.sides]
    to_other = [cosine(np.stack([last[:, s], embeddings[:, 1 - s]], axis=1)) for s in (0, 1)]
    return {
        "unmatched_early": pairs.mean(alignment.unmatched, salience * np.exp(-pairs.positions / 3)),
        "unmatched_late": pairs.mean(alignment.unmatched, salience * np.exp(-from_end / 3)),
        "unmatched_stop_words": pairs.mean(alignment.unmatched, ~analysis.is_content[pairs.words]),
        "leftover_word_cosine": cosine(alignment.leftovers[:, :, 0]),
        "leftover_cosine": cosine(last),
        "leftover_product": np.einsum("pw,pw->p", last[:, 0], last[:, 1]),
        "leftover_relevance": np.stack(to_other, axis=1),
        "matched_cosine": cosine(
            embeddings / np.linalg.norm(embeddings, axis=2, keepdims=True) - last
        ),
    }


def _order(pairs: Pairs, alignment: SoftAlignment) -> Features:
    matched = 1 - alignment.unmatched
    weights = matched * pairs.analysis.salience[pairs.words]
    step = np.diff(alignment.partner, prepend=0)
    follows = pairs.positions > 0
    place = (pairs.positions + 0.5) / pairs.spread(pairs.lengths)
    partner_place = (alignment.partner + 0.5) / pairs.spread(pairs.lengths[:, ::-1])
    # A word that matches in the first layer but less in later ones plays another role there.
    role_change = (alignment.layer_similarity[0] - alignment.layer_similarity[1]) * matched
    return {
        "in_sequence": pairs.mean(step == 1, follows, otherwise=1),
        "crossings": _crossings(pairs, alignment.partner, weights),
        "backward_steps": pairs.mean(step < 0, follows * matched * np.roll(matched, 1)),
        "displacement": pairs.mean(np.abs(place - partner_place), weights),
        "role_change": pairs.greatest(role_change * pairs.analysis.is_content[pairs.words]),
    }


def _crossings(pairs: Pairs, partners: Array, weights: Array) -> Array:
    """The weighted share of word pairs whose matches stand in the opposite order."""
    in_order = np.triu(np.ones((_CROSSING_SAMPLE, _CROSSING_SAMPLE), dtype=bool))
    shares = []
    for start, end in pairwise(pairs.offsets.tolist()):
        sample = slice(start, end, (end - start - 1) // _CROSSING_SAMPLE + 1)
        partner, weight = partners[sample], weights[sample]
        crossed = (partner[:, None] > partner) & in_order[: len(weight), : len(weight)]
        shares.append(weight @ crossed @ weight / (weight.sum() ** 2 / 2 + 1e-3))
    return np.reshape(shares, (-1, 2))
