"""Writing the folder that training reads: the lessons in word pieces, and the published weights."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from indexer.arrays import offsets_of
from scorer.encoders.files import JUDGE, LABELS
from scorer.encoders.hub import download
from scorer.encoders.modules import Modules
from scorer.encoders.tuned_judge import MOST_PIECES, pieces_of
from tools.judge.course import PUBLISHED, Course
from tools.judge.held_out import is_reserved
from tools.judge.labels import RELATIONS, Example


def prepare(sets: Mapping[str, Sequence[Example]], folder: Path) -> Course:
    files = (download(JUDGE.repository, JUDGE.revision, name) for name in Modules().files)
    config_file, tokenizer_file, weights_file = files
    config, tokenizer = (
        json.loads(config_file.read_bytes()),
        Tokenizer.from_file(str(tokenizer_file)),
    )
    assert config["label2id"] == {label: number for number, label in enumerate(LABELS)}
    tokenizer.no_padding()
    tokenizer.no_truncation()

    examples = [(source, example) for source in sets for example in sets[source]]
    texts = sorted({text for _, example in examples for text in (example.first, example.second)})
    pieces = dict(zip(texts, pieces_of(tokenizer, texts), strict=True))
    numbers = {text: number for number, text in enumerate(texts)}
    fitting = [
        (source, e)
        for source, e in examples
        if len(pieces[e.first] + pieces[e.second]) <= MOST_PIECES
    ]
    course = Course(
        pieces=np.fromiter(chain.from_iterable(pieces.values()), dtype=np.int32),
        offsets=offsets_of(list(map(len, pieces.values()))),
        pairs=np.array([(numbers[e.first], numbers[e.second]) for _, e in fitting]),
        grades=np.array([e.label.grade for _, e in fitting], dtype=np.float32),
        matches=np.array([e.label.match for _, e in fitting], dtype=np.float32),
        relations=np.array([[name in e.label.relations for name in RELATIONS] for _, e in fitting]),
        sources=np.array([source for source, _ in fitting]),
        is_reserved=np.array([is_reserved(e.first, e.second) for _, e in fitting]),
        config=config,
    )
    folder.mkdir(parents=True, exist_ok=True)
    weights = {
        name.removeprefix("deberta."): array
        for name, array in load_file(weights_file).items()
        if array.dtype.kind == "f"
    }
    save_file(weights, folder / PUBLISHED)
    course.save(folder)
    return course
