"""Train the shipped aligners: any of jacana, bilstm and shown."""

from dataclasses import asdict

import numpy as np
import typer
from safetensors.numpy import save_file

from indexer.arrays import Array
from indexer.stores import STARTER, store_at
from indexer.text.tokens import folded_words
from scorer.aligners import jacana, shown
from scorer.aligners.editions import add_edition
from scorer.analysis import Resources
from scorer.encoders import MINILM, open_encoder
from tools.aligners.crf import fit_crf
from tools.aligners.language_model import LanguageModel
from tools.aligners.links import prepared, shorter_first
from tools.aligners.shown import example
from tools.gold import Gold

_EPOCHS = 4
_YEARS = ("sts/2012/", "sts/2013/")
"""Earlier than both years that the paper reports on."""


def train_jacana(gold: Gold) -> None:
    pairs = list(map(shorter_first, gold.alignments("msr-rte.dev")))
    evidence = (jacana.evidence(*texts) for texts in prepared(pairs))
    crf = fit_crf(list(zip(evidence, (pair.sure for pair in pairs), strict=True)))
    _ship("jacana", asdict(crf))


def train_bilstm(gold: Gold) -> None:
    pairs = [pair for data in gold.training if data.name.startswith(_YEARS) for pair in data.pairs]
    gold.refuse_held_out(pairs)
    sentences = sorted({tuple(folded_words(text)) for pair in pairs for text in pair} - {()})
    unseen = sentences[::20]
    model = LanguageModel(sorted(set(sentences) - set(unseen)))
    print(f"{len(sentences):,} sentences. Perplexity at first: {model.perplexity(unseen):.0f}")
    for epoch in model.epochs(_EPOCHS):
        print(f"After pass {epoch}: {model.perplexity(unseen):.0f}", flush=True)
    kept = {name: w.astype(np.float16) for name, w in model.weights.items() if "output" not in name}
    _ship("bilstm", kept)


def _ship(aligner: str, weights: dict[str, Array]) -> None:
    edition = add_edition(aligner, weights)
    print(f"Now set NEWEST[{aligner!r}] to {edition!r} in scorer/aligners/editions.py.")


def train_shown(gold: Gold) -> None:
    knowledge = store_at(STARTER).knowledge_base()
    for encoder in (open_encoder(MINILM), None):
        resources = Resources(knowledge, encoder, (), ())
        crf = fit_crf([example(pair, resources) for pair in gold.alignments("msr-rte.dev")])
        save_file(asdict(crf), shown.WEIGHTS[shown.has_states(resources)])


TRAINERS = {"shown": train_shown, "jacana": train_jacana, "bilstm": train_bilstm}


def main(aligners: list[str]) -> None:
    if unknown := set(aligners) - set(TRAINERS):
        raise typer.BadParameter(f"there is no aligner called {min(unknown)}")
    for name in aligners:
        TRAINERS[name](Gold())


if __name__ == "__main__":
    typer.run(main)
