"""Running the application in uvicorn, which by itself would wait for a silent client for ever."""

import asyncio
import gc
import socket
import sys
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from scorer.server import intake

PARTING_SECONDS = 1.0
"""At shutdown, how long a client has to finish sending its request or reading its reply."""
SHUTDOWN_SECONDS = 30
"""At shutdown, how long the work on requests that have arrived may go on."""


class _Connection(H11Protocol):
    """Hangs up on a client that does not send its headers, or does not read its reply."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._is_parting = False
        self._watch(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_look.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        super().shutdown()
        self._is_parting = True
        self._next_look.cancel()
        self._watch(None)

    def _watch(self, before: object) -> None:
        now = self._awaited()
        if now is not None and now == before:
            self.transport.abort()
        pause = PARTING_SECONDS if self._is_parting else intake.STALL_SECONDS
        self._next_look = self.loop.call_later(pause, self._watch, now)

    def _awaited(self) -> object:
        """None unless we are waiting for the client. It changes when the client makes headway."""
        request, unsent = self.cycle, self.transport.get_write_buffer_size()
        is_our_turn = request is not None and not request.response_complete and not unsent
        if not self._is_parting:  # an upload has its own deadline, which comes with a reply
            return None if is_our_turn else (request, unsent)
        return None if is_our_turn and not request.more_body else "the end"


def http_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app, http=_Connection, log_level="warning", timeout_graceful_shutdown=SHUTDOWN_SECONDS
    )
    return uvicorn.Server(config)


def serve_until_stopped(app: ASGIApp, listener: socket.socket) -> None:
    """This changes settings of the whole process, so it is for the `serve` command only."""
    gc.freeze()  # what is loaded stays, so the collector need not look through it again
    # A short request lets go of the interpreter many times, and waits this long to get it back.
    sys.setswitchinterval(0.0001)
    if sys.platform != "win32":
        import resource

        # Each connection is an open file, and a few hundred idle ones must not use them all up.
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    http_server(app).run([listener])
