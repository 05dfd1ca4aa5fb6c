"""`samesense index`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from indexer import build_index
from indexer.job.recipe import PARSE_WORDS
from indexer.spaces import BUILDERS
from indexer.text.language import NAMES
from scorer.cli import options
from scorer.cli.output import show, warn
from scorer.cli.progress import progress_bars
from scorer.cli.summaries import index_report


def index(
    sources: Annotated[
        list[Path],
        Argument(metavar="SOURCE...", help="Dumps, Parquet, JSON Lines or text: files or folders."),
    ],
    store: Annotated[
        str,
        Option(
            "--store",
            metavar="STORE",
            envvar="SAMESENSE_STORE",
            help="A folder or a cluster's URL.",
        ),
    ],
    language: Annotated[
        str, Option(metavar="CODE", help=f"The articles' language: {', '.join(NAMES)}.")
    ] = "en",
    spaces: Annotated[
        str, Option(metavar="NAME,...", help=f"The spaces to build: {', '.join(BUILDERS)}, or all.")
    ] = "lsa",
    parse_words: Annotated[
        int, Option(metavar="N", help="How many words to parse for permutation and convolution.")
    ] = PARSE_WORDS,
    keep_terms: Annotated[
        Path | None,
        Option(metavar="FILE", help="A text whose words get vectors, however rare they are."),
    ] = None,
    import_space: Annotated[
        list[str] | None,
        Option(metavar="[NAME=]FILE", help="A word2vec or GloVe file, to keep as a space."),
    ] = None,
    paraphrases: Annotated[
        Path | None, Option(metavar="FILE", help="Lines of a word and its paraphrases.")
    ] = None,
    shards: Annotated[int | None, Option(help="On a cluster. Default: 1.")] = None,
    replicas: Annotated[
        int | None, Option(help="On a cluster. Default: 1, if there is a second node.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="The most cores to use. Default: all that it may.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Build a knowledge base from Wikipedia, or from articles of your own."""
    names = [name.strip() for name in spaces.split(",")]
    with progress_bars() as progress:
        report = build_index(
            sources,
            store,
            language=language,
            spaces=names,
            parse_words=parse_words,
            keep_terms=keep_terms,
            import_spaces=dict(map(_named_file, import_space or [])),
            paraphrases=paraphrases,
            shards=shards,
            replicas=replicas,
            workers=workers,
            progress=progress,
        )
    warn(*report.warnings)
    show(index_report(report), report, as_json)


def _named_file(argument: str) -> tuple[str, Path]:
    """Without a name, `glove.6B.300d.txt` is called `glove`."""
    name, _, path = argument.partition("=")
    if not path or Path(argument).exists():
        name, path = Path(argument).name.partition(".")[0].lower(), argument
    return name, Path(path).expanduser()
