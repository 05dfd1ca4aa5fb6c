"""Training on a prepared folder. It needs only torch, numpy, scipy and safetensors."""

import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain, count, islice
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file
from scipy.stats import mannwhitneyu

from tools.judge.course import CHECKS, PUBLISHED, TUNED, Array, Course
from tools.judge.losses import TURNED, Targets, loss, taught_relations
from tools.judge.network import WORDS, Network

_CHECKPOINT_SECONDS, _WARM_UP = 120, 0.06
_PART = 8
"""Pairs of one length that are read together. A step takes several parts, to mix the lengths."""
_GRADED_SHARE, _USUAL_SHARE = 1.3, 0.1
_SHARES = {"sick": 0.3, "quora": 0.5, "paws": 0.4, "mrpc": 0.6, "arxiv": 1.5, "everyday": 1.0}
_SHARES |= {"evouna": 0.22, "scientsbank": 0.35, "asset": 0.15, "jfleg": 0.15, "clss": 0.4}
_SHARES |= {"made/stat": 1.3, "made/listings": 1.0, "made/sibling": 0.3, "made/job": 0.3}
"""How much of a source is read in one pass. Graded pairs, and those that show what people call a
match, are scarce. Generated pairs and contradictions are plentiful."""
_HARD = ("made/stat", "made/listings")
"""Other sets let such differences pass, so the judge is slow to learn that they count."""


@dataclass(frozen=True)
class Settings:
    steps: int = 470
    parts: int = 3
    rate: float = 8e-5
    layer_decay: float = 0.9
    """Each layer learns at this share of the rate of the one above it."""
    frozen: int = 0
    """How many of the lowest layers are left as they are, which saves time."""
    start: str = ""
    """Tuned weights to go on from. They have learnt what the untuned judge can teach, so its two
    readings of each pair are saved."""
    stress: float = 1.0
    """How many times their usual share the `_HARD` sources get."""
    leave_out: str = ""
    """The starts of the names of sources to measure on and not learn from, with commas between."""
    seed: int = 0


ROUNDS = (
    Settings(),
    Settings(steps=2650, rate=1e-4, frozen=3, seed=1),
    Settings(steps=320, rate=9e-5, frozen=3, stress=7, seed=3),
)


class Tuning:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._settings, self._course = settings, Course.load(folder)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        weights = {
            name: self._tensor(w).float() for name, w in load_file(folder / PUBLISHED).items()
        }
        self._untuned = Network(weights, self._course.config)
        start = self._tuned(Path(settings.start)) if settings.start else _with_new_head(weights)
        self.network = Network({WORDS: weights[WORDS]} | start, self._course.config)
        self._left_out = [*CHECKS, *filter(None, settings.leave_out.split(","))]

    def run(self, output: Path) -> None:
        """Go on from the checkpoint in `output`, if a run with these settings left one."""
        settings, course, checkpoint = self._settings, self._course, output / "checkpoint.pt"
        output.mkdir(parents=True, exist_ok=True)
        optimizer, parts = self._optimizer(), self._parts()
        steps = [list(islice(parts, settings.parts)) for _ in range(settings.steps)]
        done, taught = self._resume(checkpoint, optimizer) or (
            0,
            None if settings.start else self._taught(np.unique(np.concatenate([*chain(*steps)]))),
        )
        known = map(self._tensor, (course.grades, course.matches, course.relations))
        targets, saved = Targets._make([*known, taught]), time.monotonic()
        costs = []
        for step, its_parts in enumerate(steps[done:], done + 1):
            along = step / (settings.steps + 1)
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * min(along / _WARM_UP, (1 - along) / (1 - _WARM_UP))
            costs.append(self._step(its_parts, targets, optimizer))
            if step % 20 == 0:
                print(
                    f"step {step} of {settings.steps}: loss {np.mean(costs[-100:]):.3f}", flush=True
                )
            if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                state = {"weights": self._learnt(), "optimizer": optimizer.state_dict()}
                place = {"step": step, "taught": taught, "run": self._identity()}
                torch.save(state | place, output / "partial")
                (output / "partial").replace(checkpoint)
                saved = time.monotonic()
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

    def _step(
        self, parts: Sequence[Array], targets: Targets, optimizer: torch.optim.AdamW
    ) -> float:
        total = 0.0
        for rows in parts:
            chosen = self._tensor(rows)
            known = Targets._make(None if part is None else part[chosen] for part in targets)
            pairs, is_turned = self._course.as_read(rows)
            outputs = self._forward(self.network, pairs)
            outputs = outputs[:, TURNED].where(self._tensor(is_turned)[:, None], outputs)
            cost = loss(outputs, known) / len(parts)
            cost.backward()
            total += cost.item()
        torch.nn.utils.clip_grad_norm_(self._learnt().values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return total

    def _parts(self) -> Iterator[Array]:
        course, chance = self._course, np.random.default_rng(self._settings.seed)
        shares = np.where(course.grades[:, 0] == course.grades[:, 1], _GRADED_SHARE, _USUAL_SHARE)
        for source, share in _SHARES.items():
            shares[course.rows_of([source])] = share
        shares[course.rows_of(_HARD)] *= self._settings.stress
        shares[course.rows_of(self._left_out)] = shares[course.is_reserved] = 0

        def one_pass() -> Iterator[Array]:
            times = (shares + chance.random(len(shares))).astype(int)
            return course.batches(np.arange(len(times)).repeat(times), _PART, chance)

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
        parts = np.array_split(order, 1 + len(order) // (4 * _PART))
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
            by_height.setdefault(self._height(name), []).append(weight.requires_grad_())
        groups = [
            {"params": weights, "peak": settings.rate * settings.layer_decay ** (depth - height)}
            for height, weights in by_height.items()
        ]
        return torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)

    def _resume(
        self, checkpoint: Path, optimizer: torch.optim.AdamW
    ) -> tuple[int, torch.Tensor | None] | None:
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
        lowest = self._settings.frozen
        weights = sorted(self.network.weights.items())
        return {name: w for name, w in weights if name != WORDS and self._height(name) >= lowest}

    def _height(self, name: str) -> int:
        if name.startswith("encoder.layer."):
            return int(name.split(".")[2])
        is_head = name.startswith(("pooler", "classifier"))
        return int(self._course.config["num_hidden_layers"]) if is_head else 0

    def _tuned(self, path: Path) -> dict[str, torch.Tensor]:
        arrays = load_file(path)
        names = (name for name in arrays if not name.endswith(".steps"))
        return {n: self._tensor(arrays[n] * arrays.get(f"{n}.steps", 1)).float() for n in names}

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


def tune(folder: Path, leave_out: str = "") -> None:
    """Each round starts from the one before, and one that has finished is not run again."""
    start = ""
    for number, settings in enumerate(ROUNDS, 1):
        output = folder / f"round-{number}{leave_out and '-without-'}{leave_out}"
        tuning = Tuning(folder, replace(settings, start=start, leave_out=leave_out))
        if not (output / TUNED).exists():
            tuning.run(output)
            print(*tuning.figures(), sep="\n")
        start = str(output / TUNED)
    shutil.copyfile(start, folder / TUNED)
