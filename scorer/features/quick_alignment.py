"""How well each text's words are matched in the other, out of context, and in what order."""

import numpy as np

from scorer.aligners.contextual import below
from scorer.aligners.tiled import INEXACT, word_matches
from scorer.analysis import Pairs, cosine
from scorer.analysis.vocabulary import Vocabulary
from scorer.features import Features

_CUTS = {"inexact": INEXACT, "distant": 0.6, "unrelated": 0.35}
_MAX_SALIENCE = 3  # a name spelt in many word pieces is no more than one important word


def compute(pairs: Pairs) -> Features:
    vocabulary, matches = pairs.shared(Vocabulary), pairs.shared(word_matches)
    salience = np.minimum(vocabulary.salience, _MAX_SALIENCE)
    best, leftovers = matches.likeness, matches.inexact
    other_starts = pairs.spread(pairs.offsets[:-1].reshape(-1, 2)[:, ::-1])
    is_mutual = matches.partner[matches.partner + other_starts] == pairs.positions
    own, unmatched = below(best, INEXACT), below(best, _CUTS["distant"])
    matched = (1 - unmatched) * salience
    from_end = pairs.spread(pairs.lengths) - 1 - pairs.positions
    step, follows = np.diff(matches.partner, prepend=0), pairs.positions > 0
    place = (pairs.positions + 0.5) / pairs.spread(pairs.lengths)
    partner_place = (matches.partner + 0.5) / pairs.spread(pairs.lengths[:, ::-1])
    return {
        "match": pairs.mean(best, np.ones_like(best)),
        "salience_match": pairs.mean(best, salience),
        "idf_match": pairs.mean(best, vocabulary.idf),
        "mutual": pairs.mean(best * is_mutual, salience),
        **{name: pairs.mean(below(best, cut), salience) for name, cut in _CUTS.items()},
        "worst": pairs.greatest((1 - best) * salience),
        "missing": np.log1p(pairs.total((1 - best) * salience)),
        "own_match": pairs.mean(best, own * salience + 1e-3),
        "unmatched_words": np.log1p(pairs.total(unmatched * vocabulary.is_content)),
        "unmatched_early": pairs.mean(unmatched, salience * np.exp(-pairs.positions / 3)),
        "unmatched_late": pairs.mean(unmatched, salience * np.exp(-from_end / 3)),
        "unmatched_stop_words": pairs.mean(unmatched, ~vocabulary.is_content),
        "leftover_cosine": cosine(leftovers),
        "leftover_relevance": np.stack(
            [cosine(np.stack([leftovers[:, s], matches.totals[:, 1 - s]], 1)) for s in (0, 1)], 1
        ),
        "in_sequence": pairs.mean(step == 1, follows, otherwise=1),
        "backward_steps": pairs.mean(step < 0, follows * matched * np.roll(matched, 1)),
        "displacement": pairs.mean(np.abs(place - partner_place), matched),
    }
