"""Make the tests' tiny encoders, and record the vectors that sentence-transformers gives for them.

Their weights are random. Run it with a Python that has sentence-transformers:

    python -P scripts/tools/tiny_encoders.py tests/formats/encoders
"""

import json
import string
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from sentence_transformers import SentenceTransformer, models
from tokenizers.pre_tokenizers import ByteLevel

TEXTS = [
    "The cat sat.",
    "the Café isn't OPEN, is it?",
    "a",
    "东京 is 1,200.5 km away",
]
_WIDTH = 16
_LETTERS = [*string.ascii_letters, *string.digits, *".,?':é东"]
_MARKERS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


def _numbered(pieces: list[str]) -> dict[str, int]:
    return {piece: number for number, piece in enumerate(pieces)}


def _tokenizer(family: str) -> Any:
    pieces = [*_LETTERS, *(f"##{letter}" for letter in _LETTERS), "the", "cat", "is"]
    if family == "Bert":
        markers = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        return transformers.BertTokenizer(_numbered(markers + pieces), do_lower_case=False)
    if family == "MPNet":
        return transformers.MPNetTokenizer(_numbered([*_MARKERS, "[UNK]", *pieces]))
    if family == "Roberta":
        merges = [("Ġ", letter) for letter in "Tact"]
        pieces = [*_MARKERS, *sorted(ByteLevel.alphabet()), *map("".join, merges)]
        return transformers.RobertaTokenizer(_numbered(pieces), merges)
    pieces = [*_MARKERS, "▁", *_LETTERS, "▁the", "▁cat", "▁is"]
    return transformers.XLMRobertaTokenizer([(piece, -1.0) for piece in pieces])


def _transformer(family: str, window: int, scratch: str) -> Any:
    tokenizer = _tokenizer(family)
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(tokenizer),
        hidden_size=_WIDTH,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=24,
        max_position_embeddings=window + 10,
    )
    network = transformers.AutoModel.from_config(config)
    for name, weights in network.named_parameters():  # large, so that every part matters
        torch.nn.init.normal_(weights, mean=float("LayerNorm.weight" in name), std=0.3)
    network.save_pretrained(scratch)
    tokenizer.save_pretrained(scratch)
    return models.Transformer(scratch, max_seq_length=window)


def _save(family: str, folder: Path, window: int, later: list[Any], **settings: Any) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        modules = [_transformer(family, window, scratch), *later]
        SentenceTransformer(modules=modules, **settings).save(str(folder), create_model_card=False)


def main(output: Path) -> None:
    torch.manual_seed(0)
    prompted = {"prompts": {"query": "query: ", "other": "is:"}, "default_prompt_name": "query"}
    dense = [models.Dense(_WIDTH, 12), models.Normalize()]
    _save("Bert", output / "bert", 64, [models.Pooling(_WIDTH, "cls"), *dense])
    pooling = models.Pooling(_WIDTH, "mean", include_prompt=False)
    _save("Roberta", output / "roberta", 64, [pooling], **prompted)
    pooling = models.Pooling(_WIDTH, ("lasttoken", "max", "weightedmean", "mean_sqrt_len_tokens"))
    plain = models.Dense(4 * _WIDTH, 24, bias=False, activation_function=torch.nn.Identity())
    _save("XLMRoberta", output / "xlm-roberta", 64, [pooling, plain], truncate_dim=20, **prompted)
    _save("MPNet", output / "mpnet", 300, [models.Pooling(_WIDTH, "mean")])
    # Most published models have their settings under these older keys.
    older = {
        "bert/sentence_bert_config.json": {"max_seq_length": 48, "do_lower_case": True},
        "mpnet/1_Pooling/config.json": {
            "word_embedding_dimension": _WIDTH,
            "pooling_mode_mean_tokens": True,
            "pooling_mode_cls_token": True,
        },
    }
    for name, settings in older.items():
        (output / name).write_text(json.dumps(settings))
    expected = {}
    for folder in sorted(path.parent for path in output.glob("*/modules.json")):
        model = SentenceTransformer(str(folder), device="cpu")
        filling = " ".join(["the cat is"] * (model.max_seq_length // 3 - 1))
        texts = TEXTS if model.default_prompt_name else [*TEXTS, filling]
        expected[folder.name] = dict(zip(texts, model.encode(texts).tolist(), strict=True))
    (output / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
