"""What the commands print for people to read, as plain text."""

from collections.abc import Sequence
from pathlib import Path

from indexer import IndexReport
from indexer.text.language import name_of
from scorer.decision import Decision, Reason
from scorer.evaluation import Evaluation, SetEvaluation
from scorer.evaluation.thresholds import Threshold
from scorer.learning import Training
from scorer.matching.answers import Hit
from scorer.matching.collection import CollectionInfo
from scorer.records.results import ByColumn
from scorer.reports.marking import fixed
from scorer.systems.info import Info
from scorer.text.spans import printable
from scorer.training.validation import HeldOut

_CLEARLY_LOWER = 0.95


def evaluation_report(result: Evaluation) -> str:
    beside = "95% interval", result.baseline
    rows = [["set", "pairs", "Pearson", *beside, "Spearman", *beside]]
    rows += [
        [
            *(s.name, f"{s.pairs:,}"),
            *(fixed(s.pearson, 3), _span(s.pearson_interval), fixed(s.cosine_pearson, 3)),
            *(fixed(s.spearman, 3), _span(s.spearman_interval), fixed(s.cosine_spearman, 3)),
        ]
        for s in result.sets
    ]
    if len(result.sets) > 1:
        rows.append(
            [
                *("weighted mean", f"{sum(s.pairs for s in result.sets):,}"),
                *(fixed(result.weighted_pearson, 3), "", fixed(result.cosine_weighted_pearson, 3)),
                fixed(result.weighted_spearman, 3),
                *("", fixed(result.cosine_weighted_spearman, 3)),
            ]
        )
    blocks = [_table(rows), "\n".join(_by_kind_of_label(s, result.baseline) for s in result.sets)]
    blocks += ["\n".join([f"{s.name}:", *s.findings]) for s in result.sets]
    return "\n\n".join([*blocks, result.signature])


def _by_kind_of_label(found: SetEvaluation, baseline: str) -> str:
    if found.coverage is not None:
        return f"{found.name}: {found.coverage:.1%} of the labels are within the 90% intervals"
    return (
        f"{found.name}: AUC {found.auc:.3f} ({baseline} {found.cosine_auc:.3f}), average "
        f"precision {found.average_precision:.3f} ({found.cosine_average_precision:.3f})"
    )


def threshold_report(result: Threshold) -> str:
    if not (result.estimate_interval and result.estimate_precision_interval):
        return _proven_report(result)
    (low, high), precision = result.estimate_interval, result.estimate_precision_interval
    return (
        f"{_proven_report(result)}\n\nBest estimate, not proven: {result.estimate:.2f} (80% "
        f"interval {low:.2f} to {high:.2f}). From there up, precision is {_span(precision)}, and "
        f"recall about {result.estimate_recall:.2f}."
    )


def _proven_report(result: Threshold) -> str:
    if not (result.precision_interval and result.recall_interval):
        return result.message
    rows = [
        ["threshold", f"{result.threshold:g}", "80% interval"],
        ["precision", f"{result.precision:.3f}", _span(result.precision_interval)],
        ["recall", f"{result.recall:.3f}", _span(result.recall_interval)],
    ]
    labelled = f"{result.matches:,} of the {result.pairs:,} pairs are labelled as matches."
    return f"{_table(rows)}\n\n{labelled}\n{result.message}"


def hits_report(hits: Sequence[Hit]) -> str:
    width = max((len(str(hit.id)) for hit in hits), default=0)
    lines = (
        f"{hit.score:.2f}  {hit.id!s:<{width}}  {hit.text}"
        + "".join(f"  [{conflict}]" for conflict in hit.conflicts)
        + "".join(f"  [{reason}]" for reason in _rules_behind(hit))
        + (_by_column(hit) if isinstance(hit, ByColumn) else "")
        for hit in hits
    )
    return "\n".join(map(printable, lines)) or "No texts were found."


def _rules_behind(hit: Hit) -> list[Reason]:
    """Most hits are only related, which their scores show well enough."""
    reasons = hit.reasons if hit.decision is Decision.DIFFERENT else ()
    return [reason for reason in reasons if reason.kind not in ("score", "meaning")]


def _by_column(hit: ByColumn) -> str:
    lists = {"agreed": hit.agreed, "differed": hit.differed}
    return "".join(f"  [{word}: {', '.join(names)}]" for word, names in lists.items() if names)


def collections_report(found: Sequence[CollectionInfo]) -> str:
    rows = [
        [c.name, "unreadable" if c.error else f"{c.texts:,}", c.encoder.partition("@")[0]]
        for c in found
    ]
    return _table([["collection", "texts", "encoder"], *rows]) if rows else "No collections."


def training_report(result: Training, output: Path) -> str:
    lines = [
        f"{s.name}: {s.pairs:,} pairs; label {s.scale[0]:g} is score 0, label {s.scale[1]:g} is 5"
        + (f"; {s.blank_pairs:,} with a blank text left out" if s.blank_pairs else "")
        for s in result.sets
    ]
    if (held := result.held_out) is None:
        return f"The system is unsupervised, so it needs no labels. Wrote {output}."
    metric = {"auc": "AUC", "pearson": "Pearson"}[held.metric]
    before = "before" if held.baseline == "model" else f"before ({held.baseline})"
    table = [
        [f"On {held.pairs:,} held-out pairs", before, "after"],
        [metric, f"{held.before:.3f}", f"{held.after:.3f}"],
        ["Error in points (RMS)", f"{held.error_before:.2f}", f"{held.error_after:.2f}"],
    ]
    return "\n".join([*lines, "", _table(table), "", _verdict(held, metric), f"Wrote {output}."])


def _verdict(held: HeldOut, metric: str) -> str:
    low, high = held.gain_interval
    change = f"{metric} moved by {held.after - held.before:+.3f} (95%: {low:+.3f} to {high:+.3f})"
    if held.helped:
        return f"Training helped: {change}."
    if high >= 0 and held.error_after < _CLEARLY_LOWER * held.error_before:
        nearer = "It did bring the scores nearer to your labels."
        return f"Training did not help to rank pairs: {change}. {nearer}"
    keep = "the model you had" if held.baseline == "model" else "the shipped model"
    return f"Training did not help: {change}. Keep {keep}, or check the labels and add more."


def index_report(report: IndexReport) -> str:
    manifest = report.manifest
    left_out = ", ".join(f"{count:,} {reason}" for reason, count in sorted(report.skipped.items()))
    articles = "1 article" if manifest.articles == 1 else f"{manifest.articles:,} articles"
    indexed = f"{articles} and {manifest.terms:,} terms"
    lines = [
        "Resumed an interrupted job." if report.resumed else "",
        f"Indexed {indexed} into {report.store} in {report.seconds:.0f} s.",
        f"Pages left out: {left_out}." if left_out else "",
        f"Files passed over in the folders: {report.ignored_files:,}."
        if report.ignored_files
        else "",
    ]
    return "\n".join(filter(None, lines))


def info_report(info: Info) -> str:
    knowledge = info.knowledge_base
    counts = [f"{pairs:,} pairs" for pairs in info.training_pairs]
    domains = ", ".join(map("{} of {}".format, counts, info.domains))
    rounds = filter(None, [domains, *counts[len(info.domains) :]])
    lines = {
        "model": f"{info.model} (system {info.system})",
        "trained on": ", then ".join(rounds),
        "features": ", ".join(info.features),
        "encoder": info.encoder,
        "store": info.store,
        "articles": f"{info.articles:,}",
        "language": name_of(knowledge.language),
        "terms": f"{knowledge.terms:,}",
        "spaces": ", ".join(
            f"{name} ({size} dimensions)" for name, size in knowledge.spaces.items()
        ),
        "limits": ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in info.limits.items()),
        "versions": ", ".join(f"{name} {version}" for name, version in info.versions.items()),
        "cache": info.cache,
        "signature": info.signature,
    }
    return "\n".join(f"{name:<12}{value}" for name, value in lines.items())


def _span(interval: tuple[float, float]) -> str:
    return " to ".join(dict.fromkeys(fixed(end, 3) for end in interval))


def _table(rows: Sequence[Sequence[str]]) -> str:
    """The first column flush left, the figures flush right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )
