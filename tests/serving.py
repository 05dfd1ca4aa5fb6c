"""The server as `samesense serve` runs it, in a thread of the test's own process."""

import socket
import threading
from contextlib import contextmanager

import httpx

from scorer.server.listening import http_server


@contextmanager
def serving(app):
    """Gives a client, whose `server` is uvicorn's."""
    server = http_server(app)
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                client.server = server
                yield client
        finally:
            server.should_exit = True
            thread.join()
