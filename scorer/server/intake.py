"""Seeing a request through: its upload, its place among the others, and its client's leaving.

A request takes a place only once all of it has arrived, and gives the place up before its reply is
sent. So a slow client costs the others nothing.
"""

import asyncio
import logging
from dataclasses import dataclass, field

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scorer.limits import MAX_REQUEST_BYTES
from scorer.server.guard import OPEN_PATHS
from scorer.server.replies import error
from scorer.server.workers import LONG

STALL_SECONDS = 10.0
UPLOAD_SECONDS = 60.0
MOST_UPLOADING_BYTES = 20 * MAX_REQUEST_BYTES
MOST_AT_ONCE = 128
MOST_BYTES_AT_ONCE = 2 * MAX_REQUEST_BYTES

_log = logging.getLogger("uvicorn.error")


class _Uploads:
    """The bodies that are still arriving."""

    def __init__(self) -> None:
        self._oldest_first: dict[asyncio.Timeout, bytearray] = {}

    async def read(self, receive: Receive) -> bytes:
        body = bytearray()
        async with asyncio.timeout(UPLOAD_SECONDS) as deadline:
            try:
                while True:
                    async with asyncio.timeout(STALL_SECONDS):
                        message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ClientDisconnect
                    body += message.get("body", b"")
                    if not message.get("more_body"):
                        return bytes(body)
                    self._oldest_first[deadline] = body
                    self._make_room()
            finally:
                self._oldest_first.pop(deadline, None)

    def _make_room(self) -> None:
        """The slowest upload goes, where refusing the newest would let it shut out the rest."""
        while sum(map(len, self._oldest_first.values())) > MOST_UPLOADING_BYTES:
            deadline = next(iter(self._oldest_first))
            del self._oldest_first[deadline]
            if not deadline.expired():
                deadline.reschedule(0)


@dataclass
class Intake:
    app: ASGIApp
    _uploads: _Uploads = field(default_factory=_Uploads)
    _short: list[int] = field(default_factory=list)
    _long: list[int] = field(default_factory=list)
    """The sizes of the requests in hand. Long ones cannot take the places of short ones."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        try:
            reply = await self._reply(scope, await self._uploads.read(receive), receive)
        except ClientDisconnect:
            return
        except TimeoutError:
            problem = "The request arrived too slowly. Send it again, or send smaller batches."
            reply = error(408, problem, {"Connection": "close"})
        await reply(scope, receive, send)

    async def _reply(self, scope: Scope, body: bytes, receive: Receive) -> ASGIApp:
        in_hand = self._long if len(body) > LONG else self._short
        is_full = len(in_hand) >= MOST_AT_ONCE or sum(in_hand) + len(body) > MOST_BYTES_AT_ONCE
        if is_full and scope["path"] not in OPEN_PATHS:
            return error(503, "The server is busy. Try again shortly.", {"Retry-After": "1"})
        in_hand.append(len(body))
        work = asyncio.ensure_future(self._run(scope, body))
        leaving = asyncio.ensure_future(receive())  # after the body, only that news can come
        try:
            await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise ClientDisconnect
            return work.result()
        finally:
            in_hand.remove(len(body))
            work.cancel()
            leaving.cancel()

    async def _run(self, scope: Scope, body: bytes) -> ASGIApp:
        """The application's whole reply, ready to be sent."""
        inbox: asyncio.Queue[Message] = asyncio.Queue()
        inbox.put_nowait({"type": "http.request", "body": body})
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        async def reply(_scope: Scope, _receive: Receive, send: Send) -> None:
            for message in messages:
                await send(message)

        try:
            await self.app(scope, inbox.get, keep)
        except Exception as problem:
            _log.exception("A request to %r failed.", scope["path"])
            name = type(problem).__name__  # its message could hold another client's text
            return error(500, f"The server failed ({name}). Its log has the details.")
        return reply
