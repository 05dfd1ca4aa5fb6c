"""Training on a prepared folder. It needs only torch, numpy, scipy and safetensors."""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import chain, count, islice
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from scipy.stats import mannwhitneyu

from tools.judge.course import CHECKS, PUBLISHED, TUNED, Array, Course
from tools.judge.losses import TURNED, Targets, disagreement, loss, taught_relations
from tools.judge.network import WORDS, Network

_CHECKPOINT_SECONDS, _WARM_UP = 120, 0.06
_SCARCE = ("quora", "paws", "mrpc", "arxiv", "everyday")
"""Read twice in a pass, since only they show what people call a match."""


@dataclass(frozen=True)
class Settings:
    """The defaults made the shipped weights, and suit one core."""

    steps: int = 700
    batch: int = 16
    rate: float = 8e-5
    layer_decay: float = 0.9
    """Each layer learns at this share of the rate of the one above it."""
    dropout: float = 0.0
    consistency: float = 0.0
    """How much the two orders of a pair must agree. At 0 only one is read, in half the time."""
    graded_repeats: int = 5
    made_share: float = 0.5
    """Of the generated pairs and the neighbouring requests, in each pass."""
    leave_out: str = ""
    """The starts of the names of sources to measure on and not learn from, with commas between."""
    seed: int = 0


class Tuning:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._settings, self._course = settings, Course.load(folder)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        weights = {
            name: self._tensor(w).float() for name, w in load_file(folder / PUBLISHED).items()
        }
        self._untuned = Network(weights, self._course.config)
        self.network = Network(_with_new_head(weights), self._course.config)
        self._left_out = [*CHECKS, *filter(None, settings.leave_out.split(","))]

    def run(self, output: Path) -> None:
        """Go on from the checkpoint in `output`, if a run with these settings left one."""
        settings, course, checkpoint = self._settings, self._course, output / "checkpoint.pt"
        output.mkdir(parents=True, exist_ok=True)
        optimizer, batches = self._optimizer(), list(islice(self._batches(), settings.steps))
        done, taught = self._resume(checkpoint, optimizer) or (
            0,
            self._taught(np.unique(np.concatenate(batches))),
        )
        known = map(self._tensor, (course.grades, course.matches, course.relations))
        targets, saved = Targets._make([*known, taught]), time.monotonic()
        torch.manual_seed(settings.seed + done)
        self.network.dropout = settings.dropout
        for step, rows in enumerate(batches[done:], done + 1):
            along = step / (settings.steps + 1)
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * min(along / _WARM_UP, (1 - along) / (1 - _WARM_UP))
            cost = self._step(rows, targets, optimizer)
            if step % 100 == 0:
                print(f"step {step} of {settings.steps}: loss {cost:.3f}", flush=True)
            if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                state = {"weights": self._learnt(), "optimizer": optimizer.state_dict()}
                place = {"step": step, "taught": taught, "run": self._identity()}
                torch.save(state | place, output / "partial")
                (output / "partial").replace(checkpoint)
                saved = time.monotonic()
        self.network.dropout = 0
        save_file(self.network.shipped(), output / TUNED)
        checkpoint.unlink(missing_ok=True)

    def figures(self) -> Iterator[str]:
        """On what was left out: Pearson where there are grades, and else the AUC of a match."""
        course = self._course
        for source in np.unique(course.sources[course.rows_of(self._left_out)]):
            rows = np.flatnonzero(course.sources == source)
            pairs, _ = course.as_read(rows)
            outputs = self._read(self.network, pairs, course.lengths(rows)).cpu().numpy()
            lowest, highest = course.grades[rows].T
            yes, no = course.matches[rows, 0] >= 0.5, course.matches[rows, 1] < 0.5
            if (lowest == highest).all():
                yield f"{source} r {np.corrcoef(outputs[:, 0], lowest)[0, 1]:.4f}"
            elif yes.any() and no.any():
                wins = mannwhitneyu(outputs[yes, 1], outputs[no, 1]).statistic
                yield f"{source} AUC {wins / yes.sum() / no.sum():.4f}"
            elif no.any():
                yield f"{source} matched {(outputs[no, 1] > 0).mean():.4f}"

    def _step(self, rows: Array, targets: Targets, optimizer: torch.optim.AdamW) -> torch.Tensor:
        pairs, chosen = self._course.pairs[rows], self._tensor(rows)
        known = Targets(*(part[chosen] for part in targets))
        if consistency := self._settings.consistency:
            outputs = self._forward(self.network, np.concatenate([pairs, pairs[:, ::-1]]))
            one, other = outputs[: len(rows)], outputs[len(rows) :, TURNED]
            cost = (loss(one, known) + loss(other, known)) / 2
            cost = cost + consistency * disagreement(one, other)
        else:
            pairs, is_turned = self._course.as_read(rows)
            outputs = self._forward(self.network, pairs)
            cost = loss(outputs[:, TURNED].where(self._tensor(is_turned)[:, None], outputs), known)
        cost.backward()
        torch.nn.utils.clip_grad_norm_(self._learnt().values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return cost.detach()

    def _batches(self) -> Iterator[Array]:
        course, settings = self._course, self._settings
        chance = np.random.default_rng(settings.seed)
        repeats = np.where(course.grades[:, 0] == course.grades[:, 1], settings.graded_repeats, 1.0)
        repeats[course.rows_of(_SCARCE)] = 2
        repeats[course.rows_of(["made/", "clinc150"])] = settings.made_share
        repeats[course.rows_of(self._left_out)] = 0

        def one_pass() -> Iterator[Array]:
            times = (repeats + chance.random(len(repeats))).astype(int)
            return course.batches(np.arange(len(times)).repeat(times), settings.batch, chance)

        return chain.from_iterable(one_pass() for _ in count())

    def _taught(self, rows: Array) -> torch.Tensor:
        """The untuned judge reads, both ways, those of the rows whose relation is in doubt."""
        course = self._course
        possible = self._tensor(course.relations)
        rows = rows[course.relations[rows].sum(axis=1) > 1]
        taught, chosen = possible.float(), self._tensor(rows)
        if len(rows):
            orders, lengths = (course.pairs[rows], course.pairs[rows, ::-1]), course.lengths(rows)
            forward, backward = (self._read(self._untuned, pairs, lengths) for pairs in orders)
            taught[chosen] = taught_relations(forward, backward, possible[chosen])
        return taught

    def _read(self, network: Network, pairs: Array, lengths: Array) -> torch.Tensor:
        order = np.argsort(lengths)
        parts = np.array_split(order, 1 + len(order) // (4 * self._settings.batch))
        with torch.no_grad():
            outputs = torch.cat([self._forward(network, pairs[part]) for part in parts])
        return outputs[self._tensor(np.argsort(order))]

    def _forward(self, network: Network, pairs: Array) -> torch.Tensor:
        # bfloat16 is slower than 32 bits on most processors.
        with torch.autocast("cuda", torch.bfloat16, enabled=self._device.type == "cuda"):
            return network(self._tensor(self._course.marked(pairs)))

    def _optimizer(self) -> torch.optim.AdamW:
        depth, settings = self._course.config["num_hidden_layers"], self._settings
        by_height: dict[int, list[torch.Tensor]] = {}
        for name, weight in self._learnt().items():
            height = depth if name.startswith(("pooler", "classifier")) else 0
            height = int(name.split(".")[2]) if name.startswith("encoder.layer.") else height
            by_height.setdefault(height, []).append(weight.requires_grad_())
        groups = [
            {"params": weights, "peak": settings.rate * settings.layer_decay ** (depth - height)}
            for height, weights in by_height.items()
        ]
        return torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)

    def _resume(
        self, checkpoint: Path, optimizer: torch.optim.AdamW
    ) -> tuple[int, torch.Tensor] | None:
        state = torch.load(checkpoint, map_location=self._device) if checkpoint.exists() else {}
        if state.get("run") != self._identity():
            return None
        with torch.no_grad():
            for name, weight in self._learnt().items():
                weight.copy_(state["weights"][name])
        optimizer.load_state_dict(state["optimizer"])
        print(f"going on from step {state['step']}", flush=True)
        return state["step"], state["taught"]

    def _identity(self) -> dict[str, object]:
        return asdict(self._settings) | {"pieces": int(self._course.pieces.sum())}

    def _learnt(self) -> dict[str, torch.Tensor]:
        return {name: w for name, w in sorted(self.network.weights.items()) if name != WORDS}

    def _tensor(self, array: Array) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device, non_blocking=True)


def _with_new_head(published: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Each new output starts from the nearest of contradiction, entailment and neutral."""
    weights = {name: w if name == WORDS else w.clone() for name, w in published.items()}
    for name in ("classifier.weight", "classifier.bias"):
        against, follows, neutral = published[name]
        rows = [follows * 0.2, follows * 0.5, follows, follows, neutral, against, neutral]
        weights[name] = torch.stack(rows)
    weights["classifier.bias"][0] += 3
    return weights


def parsed(arguments: Sequence[str] | None = None) -> tuple[Path, Path, Settings]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--output", type=Path, help="for checkpoints and weights; else the folder")
    for field in fields(Settings):
        option = f"--{field.name.replace('_', '-')}"
        parser.add_argument(option, type=type(field.default), default=field.default)
    options = vars(parser.parse_args(arguments))
    folder, output = options.pop("folder"), options.pop("output")
    return folder, output or folder, Settings(**options)


def tune(folder: Path, output: Path, settings: Settings) -> None:
    tuning = Tuning(folder, settings)
    tuning.run(output)
    print(*tuning.figures(), sep="\n")


if __name__ == "__main__":
    tune(*parsed())
