"""`samesense download`."""

from typing import Annotated

from typer import Option

from scorer.cli import options
from scorer.cli.output import show
from scorer.cli.progress import progress_bars
from scorer.systems.download import download as download_encoders


def download(
    model: Annotated[
        str | None,
        Option(
            metavar="default|precise|fast|multilingual|PATH",
            help="Only this model's. Default: every shipped one.",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME|FOLDER", help="An encoder of your own, as `train` takes it."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Fetch the encoders, so that nothing needs the network again."""
    with progress_bars() as progress:
        cache = download_encoders(model, encoder=encoder, progress=progress)
    said = f"Ready for offline use. For another machine, copy {cache} and set SAMESENSE_CACHE."
    show(said, {"cache": cache}, as_json)
