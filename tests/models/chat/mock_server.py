"""An OpenAI-compatible server on loopback that says what a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from foilsmith.core.chat import ChatRole, ChatSettings

MODEL = "tutor"
PROBE = "Say OK."


class Raw(NamedTuple):
    status: int
    body: str = "{}"
    headers: tuple = (("retry-after-ms", "1"),)


def completion(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return Raw(200, json.dumps({"choices": [choice]}))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self._send(self.server.everything or self.server.listing)

    def do_POST(self):
        server = self.server
        server.headers.append(self.headers)
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["messages"][-1]["content"]
        if prompt != PROBE:
            server.requests.append(request)
        reply = server.everything or ("OK" if prompt == PROBE else server.say(prompt))
        self._send(reply if isinstance(reply, Raw) else completion(reply))

    def _send(self, reply):
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(reply.status)
            for header in (("Content-Type", "application/json"), *reply.headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


class MockServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.say = lambda prompt: "OK"
        self.everything = None  # the answer to every request, the client's own probe included
        self.listing = Raw(200, json.dumps({"data": [{"id": f"{MODEL}:latest"}]}))
        self.requests, self.headers = [], []

    def settings(self, **changes):
        return ChatSettings(**{"url": self.url, "model": MODEL, "roles": set(ChatRole)} | changes)

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]


@contextmanager
def serving():
    with MockServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
