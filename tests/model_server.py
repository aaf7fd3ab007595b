"""Scripted language models: a loopback server for each protocol, and an answerer of batches.

with ModelServer("openai", ["first answer", Reply(fault="rate_limit"), "second"]) as server:
    project.run("--model", "openai:m", "--model-url", server.url, env=server.env)
"""

import contextlib
import json
import ssl
import threading
from collections.abc import Callable, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from model_wire import ERRORS, WIRES, OpenAI, Reply, Request, Usage

__all__ = ["KEY", "PROTOCOLS", "ModelServer", "Reply", "Request", "Usage", "answer_batch"]

KEY = "sk-test-5f0c1e9a7b3d42688d21"
PROTOCOLS = tuple(WIRES)
PATIENCE = 60  # seconds that a held stream waits, so that a failing test still ends
BREAKS = ("stream_error", "cut", "no_end", "silence")

# A function of the request, or answers to use in turn, of which the last repeats.
Script = Callable[[Request], str | Reply] | Sequence[str | Reply]


def follow(script: Script, turn: int, request: Request) -> Reply:
    answer = script(request) if callable(script) else script[min(turn, len(script) - 1)]
    return Reply(answer) if isinstance(answer, str) else answer


class ModelServer(ThreadingHTTPServer):
    """Refuses any key but `key`; with None it needs none. `requests` holds all that it got."""

    request_queue_size = 64

    def __init__(
        self,
        protocol: str,
        script: Script,
        key: str | None = KEY,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.wire = WIRES[protocol]
        self.script = script
        self.key = key
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}{self.wire.base}"
        self.env = {self.wire.key_variable: key} if key else {}
        self.requests: list[Request] = []
        self.lock = threading.Lock()
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def reply_to(self, request: Request) -> Reply:
        with self.lock:
            turn = len(self.requests)
            self.requests.append(request)
        if self.key and self.wire.key(request.headers) != self.key:
            return Reply(fault="bad_key")
        return follow(self.script, turn, request)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ModelServer

    def log_message(self, format: str, *args: object) -> None:
        pass

    def handle(self) -> None:
        # A client may hang up as soon as it has what it needs.
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def do_POST(self) -> None:
        wire = self.server.wire
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if not wire.path.fullmatch(self.path):
            self.send_whole(404, "404 page not found", {})
            return
        request = wire.parse(self.path, body)
        request.path = self.path
        request.headers = {name.lower(): value for name, value in self.headers.items()}
        self.send_reply(request, self.server.reply_to(request))

    def send_reply(self, request: Request, reply: Reply) -> None:
        passing = reply.fault in ("rate_limit", "overloaded", "gateway")
        usual = {"Retry-After": "0.01"} if passing else {}
        headers = usual if reply.headers is None else reply.headers
        if reply.raw:
            self.send_whole(*reply.raw, headers)
        elif reply.fault == "gateway":
            self.send_whole(502, "<html>\n<h1>502 Bad Gateway</h1>\n</html>", headers)
        elif reply.fault in ERRORS:
            wire = self.server.wire
            status, error = wire.error(reply.fault, wire.key(request.headers))
            self.send_whole(status, json.dumps(error), headers)
        else:
            assert reply.fault in (None, *BREAKS), reply.fault
            self.send_stream(request, reply)

    def send_head(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_whole(self, status: int, body: str, headers: dict[str, str]) -> None:
        data = body.encode()
        usual = {"Content-Type": "application/json", "Content-Length": str(len(data))}
        self.send_head(status, usual | headers)
        self.wfile.write(data)

    def send_chunks(self, events: list[str]) -> None:
        for data in map(str.encode, events):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def send_stream(self, request: Request, reply: Reply) -> None:
        head, text, tail = self.server.wire.stream(request, reply)
        half = (len(text) + 1) // 2
        self.send_head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self.send_chunks(head + text[:half])
        if reply.gate:
            reply.gate.wait(PATIENCE)

        if reply.fault == "silence":
            self.server.closing.wait(PATIENCE)
        if reply.fault in ("silence", "cut"):
            self.close_connection = True
            return
        if reply.fault == "stream_error":
            self.send_chunks([self.server.wire.stream_error()])
        elif reply.fault != "no_end":
            self.send_chunks(text[half:] + tail)
        self.send_chunks([""])


def answer_batch(folder: Path, script: Script) -> list[Request]:
    """Answers FOLDER/requests.jsonl in a new file of results, in reverse order. Besides the faults
    in ERRORS, "expired" is a request that the batch never got to."""
    wire = OpenAI()
    requests, results = [], []
    for turn, line in enumerate((folder / "requests.jsonl").read_bytes().splitlines()):
        item = json.loads(line)
        request = wire.parse(item["url"], item["body"])
        reply = follow(script, turn, request)
        result = {
            "id": f"r-{turn}",
            "custom_id": item["custom_id"],
            "response": None,
            "error": None,
        }
        if reply.fault == "expired":
            result["error"] = {"code": "batch_expired", "message": "The batch expired"}
        else:
            status, body = (
                wire.error(reply.fault) if reply.fault else (200, wire.completion(request, reply))
            )
            result["response"] = {"status_code": status, "request_id": "q-1", "body": body}
        requests.append(request)
        results.append(json.dumps(result) + "\n")

    number = len(list(folder.glob("results-*.jsonl"))) + 1
    (folder / f"results-{number}.jsonl").write_text("".join(reversed(results)))
    return requests
