"""Test doubles around a real search server."""

import http.client
import json
import re
import ssl
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import elastic_transport

from indexer.stores import store_at

_VENDOR_TYPE = re.compile(r"vnd\.elasticsearch\+([\w-]+); *compatible-with=\d+")


class OpenSearchAsElasticsearch(elastic_transport.Urllib3HttpNode):
    """Lets the Elasticsearch client be tested on OpenSearch, which it otherwise refuses."""

    def perform_request(self, method, target, body=None, headers=None, **options):
        plain = {name: _VENDOR_TYPE.sub(r"\1", value) for name, value in (headers or {}).items()}
        reply = super().perform_request(method, target, body=body, headers=plain, **options)
        reply.meta.headers["x-elastic-product"] = "Elasticsearch"
        return reply


def call(store, endpoint, **arguments):
    return store_at(store).connection.call(endpoint, **arguments)


def indices_of(store):
    return sorted(call(store, "indices.get_mapping", index=f"{store.rpartition('/')[2]}*"))


@dataclass
class Relay:
    """Passes requests to the real server. A fault may replace the reply to some of them."""

    url: str = ""
    faults: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    def inject(self, path_part, fault, times=1):
        """`fault(forward)` returns (status, body); `forward()` gives the real reply's body."""
        self.faults += [(path_part, fault)] * times

    def count(self, path_part):
        return sum(path_part in path for path, _ in self.requests)


@contextmanager
def relay_to(server_url, certificate=None):
    relay, lock = Relay(), threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            real_status = []

            def forward():
                upstream = http.client.HTTPConnection(urlsplit(server_url).netloc)
                upstream.request(self.command, self.path, body, dict(self.headers))
                reply = upstream.getresponse()
                real_status.append(reply.status)
                return json.load(reply)

            with lock:
                relay.requests.append((self.path, self.headers))
                due = next((f for f in relay.faults if f[0] in self.path), None)
                if due:
                    relay.faults.remove(due)
            status, reply = due[1](forward) if due else (None, forward())
            if reply is not None:  # else hang up
                content = json.dumps(reply).encode()
                self.send_response(status or real_status[0])
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_DELETE = handle_any  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        relay.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield relay
        server.shutdown()
