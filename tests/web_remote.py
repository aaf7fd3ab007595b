"""A remote on loopback that keeps objects in memory, and misbehaves on request."""

import contextlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self


@dataclass
class Request:
    method: str
    path: str
    headers: Message


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "WebRemote"

    def answer(self, status: int, body: bytes = b"") -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        remote = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        remote.requests.append(Request(self.command, self.path, self.headers))
        remote.closing.wait(remote.latency)
        if remote.intercept(self):
            return
        if self.command == "PUT":
            remote.objects[self.path] = body
            self.answer(201)
        elif self.path in remote.objects:
            self.answer(200, remote.objects[self.path])
        else:
            self.answer(404)

    do_PUT = do_GET

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


class WebRemote(ThreadingHTTPServer):
    """`intercept` may answer a request itself, and then returns true."""

    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/team"
        self.objects: dict[str, bytes] = {}
        self.requests: list[Request] = []
        self.latency = 0.0
        self.intercept: Callable[[Handler], bool] = lambda handler: False
        self.closing = threading.Event()

    def answer_all(self, status: int, body: bytes = b"") -> None:
        def intercept(handler: Handler) -> bool:
            handler.answer(status, body)
            return True

        self.intercept = intercept

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()
