"""An OpenAI-compatible server on loopback, which misbehaves as a test tells it to."""

import json
import re
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

CHILDREN = {
    "Buses": ["Night buses", "School buses", "Express coaches"],
    "Flooding": ["River flooding", "Flash floods", "Storm surges"],
    "Libraries": ["Mobile libraries", "Interlibrary loans"],
    "Night buses": ["Weekend night services"],
}


class Raw(NamedTuple):
    status: int
    body: str = "{}"
    headers: tuple = (("Content-Type", "application/json"), ("retry-after-ms", "1"))


def completion(content, finish_reason="stop"):
    message = {"role": "assistant", "content": content}
    return Raw(200, json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}))


def refusal(status, message):
    return Raw(status, json.dumps({"error": {"message": message}}))


def prompt_of(body):
    return "\n".join(message["content"] for message in body["messages"])


def leaves_of(body):
    return [json.loads(name) for name in re.findall(r'^- (".*")$', prompt_of(body), re.MULTILINE)]


def sensible(body, children=CHILDREN):
    return completion(json.dumps({leaf: children.get(leaf, []) for leaf in leaves_of(body)}))


class LlmServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        # The address is part of the cache's key, and ports are reused.
        self.url = f"http://127.0.0.1:{self.server_port}/{secrets.token_hex(4)}/v1"
        self.options = ("--llm-url", self.url, "--llm", "mock")
        self.reply, self.requests, self.keys = sensible, [], []
        self.lock, self.open_now, self.most_open = threading.Lock(), 0, 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that has timed out is gone when its answer is ready."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(Raw(200, json.dumps({"data": [{"id": "/models/only.gguf"}]})))

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(body)
            server.keys.append(self.headers["Authorization"])
            server.open_now += 1
            server.most_open = max(server.most_open, server.open_now)
        reply = server.reply(body)
        with server.lock:
            server.open_now -= 1
        self._send(reply)

    def _send(self, reply):
        self.send_response(reply.status)
        for name, value in reply.headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *arguments):
        pass
