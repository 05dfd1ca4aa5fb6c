"""Helpers around a real search server, and a relay in front of it that causes faults."""

import http.client
import json
import ssl
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from indexer.stores import store_at

ENGINES = ["elasticsearch", "opensearch"]


def prefix_of(store):
    return store.rpartition("/")[2]


def call(store, endpoint, **arguments):
    return store_at(store).connection.call(endpoint, **arguments)


def indices_of(store):
    return sorted(call(store, "indices.get_mapping", index=f"{prefix_of(store)}*"))


@dataclass
class Relay:
    """Passes requests to the real server. A fault may replace the reply to some of them."""

    url: str = ""
    faults: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    def inject(self, path_part, fault, times=1):
        """`fault(forward)` returns (status, body); `forward()` gives the real reply's body."""
        self.faults += [(path_part, fault)] * times

    def address_of(self, store):
        return f"{'opensearch+' * store.startswith('opensearch+')}{self.url}/{prefix_of(store)}"

    def count(self, path_part):
        return sum(path_part in path for path, _ in self.requests)


@contextmanager
def relay_to(server, certificate=None, path=""):
    """With a `certificate`, it speaks HTTPS. With a `path`, it serves the cluster only there."""
    relay, lock = Relay(), threading.Lock()
    is_elasticsearch = server.store_scheme == "https"

    def connect():
        if not is_elasticsearch:
            return http.client.HTTPConnection("127.0.0.1", server.nodes[0].port)
        trust = ssl.create_default_context(cafile=server.credentials["SAMESENSE_CA_CERT"])
        return http.client.HTTPSConnection("127.0.0.1", server.nodes[0].port, context=trust)

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            real_status = []

            def forward():
                assert self.path.startswith(f"{path}/")
                with closing(connect()) as upstream:
                    target = self.path.removeprefix(path)
                    upstream.request(self.command, target, body, dict(self.headers))
                    reply = upstream.getresponse()
                    real_status.append(reply.status)
                    return json.load(reply)

            with lock:
                relay.requests.append((self.path, self.headers))
                due = next((f for f in relay.faults if f[0] in self.path), None)
                if due:
                    relay.faults.remove(due)
            forward.body = body
            status, reply = due[1](forward) if due else (None, forward())
            if reply is not None:  # else hang up
                content = json.dumps(reply).encode()
                self.send_response(status or real_status[0])
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(content)))
                if is_elasticsearch:
                    self.send_header("x-elastic-product", "Elasticsearch")
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_DELETE = handle_any  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as front:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            front.socket = context.wrap_socket(front.socket, server_side=True)
        relay.url = f"{'https' if certificate else 'http'}://127.0.0.1:{front.server_port}{path}"
        with serving(front):
            yield relay


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield
    finally:
        server.shutdown()
