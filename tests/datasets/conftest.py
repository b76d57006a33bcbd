import gzip
import hashlib
import threading
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from featsift.datasets import _http


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """Short waits between attempts, and no memory of another test's server."""
    monkeypatch.setattr(_http, "BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(_http, "_hosts", defaultdict(_http._Host))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        server, self.close_connection = self.server, True
        server.asked.append(self.path)
        server.headers.append(self.headers)
        fault = server.faults.get(self.path)
        if isinstance(fault, list):
            fault = fault.pop(0) if fault else None
        if fault == "slow":
            server.done.wait(0.3)
        with suppress(ConnectionError):  # the client need not read an answer to its end
            if fault == "silent":
                server.done.wait(30)
            elif isinstance(fault, int):
                self.send_error(fault)
            elif isinstance(fault, tuple):
                self.answer(*fault)
            elif self.path not in server.files:
                self.send_error(404)
            elif fault != "hang up":
                self.answer(*self.file(server.files[self.path]), fault)

    def file(self, body):
        server, status, headers = self.server, 200, {}
        version = hashlib.sha256(body).hexdigest()
        if "ETag" in server.supports:
            headers["ETag"] = f'"{version}"'
        if "Last-Modified" in server.supports:
            headers["Last-Modified"] = f"Wed, 01 Jan {1000 + int(version[:2], 16)} 00:00:00 GMT"
        current = "If-Range" not in server.supports or self.headers["If-Range"] in (None, *headers.values())
        if server.gzip == "always" or (server.gzip == "asked" and "gzip" in self.headers["Accept-Encoding"]):
            body = gzip.compress(body, 1, mtime=0)
            headers |= {"Content-Encoding": "gzip", "ETag": f'"{version}-gzip"'}
        elif server.gzip == "label":
            headers["Content-Encoding"] = "gzip"
        if self.headers["Range"] and "Range" in server.supports and current:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            if start >= len(body):
                return 416, {}, b""
            part = body[start:][: server.longest_range]
            headers["Content-Range"] = f"bytes {start}-{start + len(part) - 1}/{len(body)}"
            status, body = 206, part
        return status, headers, body

    def answer(self, status, headers, body, fault=None):
        self.send_response(status)
        if self.server.chunked:
            self.send_header("Transfer-Encoding", "chunked")
            chunks = [body[start : start + 4096] for start in range(0, len(body), 4096)]
            body = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in [*chunks, b""])
        else:
            self.send_header("Content-Length", str(len(body)))
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()
        if fault in ("cut", "stall"):
            body = body[: len(body) // 2]
        elif fault == "damage":
            body = body[:-6] + bytes(6)
        self.server.sent += len(body)
        self.wfile.write(body)
        if fault == "stall":
            self.server.done.wait(30)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """A loopback server. ``files`` maps a path to bytes.

    ``faults`` maps a path to a fault, or to a list with one for each of its next requests. A fault is a
    status, a tuple of status, headers and body, or "cut", "stall", "damage", "slow", "silent" or "hang up".
    ``gzip`` is "asked", "always", or "label" for a gzip file that is declared as a content encoding.
    """
    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.files, httpd.faults, httpd.asked, httpd.headers, httpd.sent = {}, {}, [], [], 0
    httpd.supports = {"Range", "If-Range", "ETag", "Last-Modified"}
    httpd.gzip, httpd.chunked, httpd.longest_range = None, False, None
    httpd.url, httpd.done = f"http://127.0.0.1:{httpd.server_port}", threading.Event()
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    yield httpd
    httpd.done.set()
    httpd.shutdown()
    httpd.server_close()
