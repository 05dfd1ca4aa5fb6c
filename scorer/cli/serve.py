"""`samesense serve`."""

import os
import re
import socket
from typing import Annotated

from typer import Option

from indexer.errors import InputError, UnavailableError
from scorer.cli import options
from scorer.cli.output import note
from scorer.files.formats.search_index import SearchIndex
from scorer.server import create_app, require_extra
from scorer.server.loopback import is_loopback

_TOKEN = re.compile(r"[!-~]{8,}")


def serve(
    loading: options.Loading,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs a token in SAMESENSE_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    index: Annotated[
        list[str] | None,
        options.of_index("--index", "ADDRESS", "Let clients search this. Repeat it for more."),
    ] = None,
    text: options.Text = None,
    query: options.Query = None,
) -> None:
    """Serve a web page and an HTTP API."""
    token = os.environ.get("SAMESENSE_TOKEN") or None
    if token is None and not is_loopback(host):
        raise InputError(
            f"Other machines can reach {host or 'that address'}, so it needs a token. Set "
            "SAMESENSE_TOKEN to a long random text."
        )
    if token and not _TOKEN.fullmatch(token):
        raise InputError(
            "SAMESENSE_TOKEN is too short, or has spaces. Give 8 or more letters or digits."
        )
    if not index and (text or query is not None):
        raise InputError("--text and --query are about an index to search. Give it with --index.")
    require_extra()
    from scorer.server.listening import serve_until_stopped

    scorer = loading.scorer()
    searchers = [scorer.searcher(SearchIndex(address, query), text) for address in index or ()]
    app = create_app(scorer, token=token, searchers=searchers)
    listener = listen(host, port)
    shown = f"[{host}]" if ":" in host else host
    note(f"Serving at http://{shown}:{listener.getsockname()[1]} until Ctrl-C.")
    serve_until_stopped(app, listener)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise UnavailableError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --host "
            "or --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
