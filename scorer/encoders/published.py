"""Reading the settings of a sentence-transformers model, on the hub or in a folder.

Only JSON is read. Whatever we could not compute as its authors meant is refused by name.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from indexer.disk import local_path
from indexer.errors import ModelError
from indexer.stores import Address
from scorer.encoders.files import EncoderSpec, content_hash
from scorer.encoders.modules import ACTIVATIONS, NORMALIZE, POOLINGS, Modules

LONGEST_WINDOW = 2048
"""Attention takes memory by the square of the window, on every core."""

_FAMILIES = {"bert": "BERT", "roberta": "RoBERTa", "xlm-roberta": "XLM-R", "mpnet": "MPNet"}
_USUAL = {
    "hidden_act": ("gelu", "gelu_new", "gelu_pytorch_tanh"),
    "position_embedding_type": ("absolute",),
    "is_decoder": (False,),
}
_OLD_POOLING_KEYS = {
    "cls": "cls_token",
    "max": "max_tokens",
    "mean": "mean_tokens",
    "weightedmean": "weightedmean_tokens",
}
_SETTINGS = [f"sentence_{family}_config.json" for family in ("bert", "roberta", "xlm-roberta")]
_WORD_PIECES = [
    ("normalizer", "lowercase", "do_lower_case", True),
    ("normalizer", "strip_accents", "strip_accents", None),
    ("normalizer", "handle_chinese_chars", "tokenize_chinese_chars", True),
]
_TOKENIZER_SETTINGS: dict[str, Sequence[tuple[str, str, str, bool | None]]] = {
    **dict.fromkeys(["bert", "distilbert", "electra", "mpnet"], _WORD_PIECES),
    "roberta": [("pre_tokenizer", "add_prefix_space", "add_prefix_space", False)],
}
"""By the tokenizer's class: a part of it, a setting, that setting's key, and its default."""
_OF_THE_TEXT = {None, "sentence_embedding"}
_REMEDY = "Choose a sentence-transformers model of the BERT, RoBERTa, XLM-R or MPNet family."


@dataclass(frozen=True)
class _Source:
    name: str
    files: Collection[str]
    fetch: Callable[[str], Path]

    def read(self, file: str) -> Any:
        """An empty table if there is no such file."""
        return json.loads(self.fetch(file).read_bytes()) if file in self.files else {}

    def refusal(self, reason: str, remedy: str = _REMEDY) -> ModelError:
        return ModelError(f"{self.name} cannot serve as an encoder: {reason}. {remedy}")

    def require(self, file: str) -> str:
        if file not in self.files:
            raise self.refusal(
                f"it has no {file}",
                "Weights in a .bin file can run code, so they are never read. If you trust the "
                "model, load it with sentence-transformers, save it, and give that folder.",
            )
        return file


def describe_encoder(name_or_folder: Address, prompt: str | None = None) -> EncoderSpec:
    """`NAME`, `NAME@REVISION` or a folder, pinned to what it holds now. No weights are fetched.

    `prompt` is the name of one of the model's prompts, or else the text to put before each text.
    """
    folder, name = local_path(name_or_folder), str(name_or_folder)
    if folder.is_dir():
        found = {path.relative_to(folder).as_posix() for path in _two_levels(folder)}
        source, revision = _Source(str(folder.resolve()), found, folder.joinpath), ""
    elif not isinstance(name_or_folder, str) or folder.is_absolute() or name.startswith("."):
        raise ModelError(f"{folder} is not a folder. Give the one that holds config.json.")
    else:
        from scorer.encoders.hub import download, look_up

        name, _, wanted = name.partition("@")
        name = name if "/" in name else f"sentence-transformers/{name}"
        revision, files = look_up(name, wanted or "main")
        source = _Source(name, files, partial(download, name, revision))
    try:
        layers, modules = _described(source, prompt)
    except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
        raise source.refusal(
            f"one of its JSON files is damaged ({type(error).__name__}: {error})",
            "Fetch or save it again.",
        ) from error
    revision = revision or content_hash(folder, modules)
    return EncoderSpec(source.name, revision, layers, verbatim=True, modules=modules)


def _two_levels(folder: Path) -> list[Path]:
    return [path for pattern in ("*", "*/*") for path in folder.glob(pattern) if path.is_file()]


def _described(source: _Source, prompt: str | None) -> tuple[tuple[int, ...], Modules]:
    listed = [
        (module["type"], f"{PurePosixPath(module['path'])}/".removeprefix("./"))
        for module in source.read("modules.json")
    ]
    root = listed[0][1] if listed else ""
    if config := source.read(f"{root}config.json"):
        _check_architecture(source, config)
    kinds = [_kind(source, name) for name, _ in listed]
    if not config:
        raise source.refusal("it has no config.json", "Give the folder of a saved model.")
    if listed and (kinds[:2] != ["Transformer", "Pooling"] or set(kinds[:2]) & set(kinds[2:])):
        raise source.refusal(f"its modules are {', '.join(kinds)}, not a transformer and a pooling")
    pooling = source.read(source.require(f"{listed[1][1]}config.json")) if listed else {}
    settings: Any = next(filter(None, (source.read(root + name) for name in _SETTINGS)), {})
    whole = source.read("config_sentence_transformers.json")
    prompts = whole.get("prompts") or {}
    chosen = (whole.get("default_prompt_name") or "") if prompt is None else prompt
    later = zip(kinds[2:], listed[2:], strict=True)
    tokenizer = source.read(f"{root}tokenizer_config.json")
    modules = Modules(
        root=root,
        window=_window(config, settings, tokenizer),
        prompt=prompts.get(chosen, chosen) or "",
        lower_case=bool(settings.get("do_lower_case")),
        pooling=_pooling_modes(source, pooling),
        pools_prompt=pooling.get("include_prompt", True),
        head=tuple(_step(source, kind, path) for kind, (_, path) in later if kind != "Dropout"),
        dimensions=whole.get("truncate_dim"),
        tokenizer=_overruled(config, tokenizer, source.read(f"{root}tokenizer.json")),
    )
    for file in modules.files:
        source.require(file)
    depth = config["num_hidden_layers"]
    return tuple(sorted({min(max(depth // 6, 1), depth - 1), depth // 2, depth})), modules


def _check_architecture(source: _Source, config: Mapping[str, Any]) -> None:
    if (family := config.get("model_type", "unnamed")) not in _FAMILIES:
        classes = "".join(f" ({name})" for name in config.get("architectures") or ())
        raise source.refusal(f"its architecture is {family}{classes}")
    if "AutoModel" in (code := config.get("auto_map") or {}):
        raise source.refusal(f"it needs its own code ({code['AutoModel']}), which is never run")
    for key, usual in _USUAL.items():
        if config.get(key, usual[0]) not in usual:
            raise source.refusal(f"unlike {_FAMILIES[family]}, it has {key} {config[key]}")


def _kind(source: _Source, module: str) -> str:
    kind = module.rpartition(".")[2]
    if not module.startswith("sentence_transformers."):
        raise source.refusal(f"it needs its own code ({module}), which is never run")
    if kind not in ("Transformer", "Pooling", "Dense", NORMALIZE, "Dropout"):
        raise source.refusal(f"it has the module {kind}")
    return kind


def _window(
    config: Mapping[str, Any], settings: Mapping[str, Any], tokenizer: Mapping[str, Any]
) -> int:
    unused = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
    own = settings.get("max_seq_length") or tokenizer.get("model_max_length") or LONGEST_WINDOW
    return int(min(own, config["max_position_embeddings"] - unused, LONGEST_WINDOW))


def _overruled(
    config: Mapping[str, Any], settings: Mapping[str, Any], saved: Mapping[str, Any]
) -> tuple[tuple[str, str, bool | None], ...]:
    """transformers takes these from `tokenizer_config.json`, or else from its class's defaults."""
    named = settings.get("tokenizer_class") or config.get("tokenizer_class") or config["model_type"]
    family = named.removesuffix("Fast").removesuffix("Tokenizer").lower()
    return tuple(
        (part, setting, wanted)
        for part, setting, key, default in _TOKENIZER_SETTINGS.get(family, ())
        if (wanted := settings.get(key, default)) != (saved.get(part) or {}).get(setting, wanted)
    )


def _pooling_modes(source: _Source, pooling: Mapping[str, Any]) -> tuple[str, ...]:
    old = [m for m in POOLINGS if pooling.get(f"pooling_mode_{_OLD_POOLING_KEYS.get(m, m)}")]
    named: str | Sequence[str] = pooling.get("pooling_mode") or old or "mean"
    modes = (named,) if isinstance(named, str) else tuple(named)
    if unknown := set(modes) - set(POOLINGS):
        raise source.refusal(f"it pools by {min(unknown)}")
    return modes


def _step(source: _Source, kind: str, path: str) -> tuple[str, str]:
    config = source.read(f"{path}config.json")
    if {config.get(f"module_{end}_name") for end in ("input", "output")} - _OF_THE_TEXT:
        raise source.refusal(f"its module {kind} does not work on the text's vector")
    if kind == NORMALIZE:
        return kind, ""
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in ACTIVATIONS or config.get("use_residual"):
        odd = "a residual" if activation in ACTIVATIONS else f"the activation {activation}"
        raise source.refusal(f"its module Dense has {odd}")
    return activation, f"{path}model.safetensors"
