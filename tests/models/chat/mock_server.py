"""An OpenAI-compatible server on loopback that says what a test tells it to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from foilsmith.core.chat import ChatSettings
from tests.models.chat.tutor import Tutor

MODEL = "tutor"


class Raw(NamedTuple):
    status: int
    body: str = "{}"
    headers: tuple = ()


def error(status, message, **fields):
    return Raw(status, json.dumps({"error": {"message": message, **fields}}))


def completion(content, finish_reason="stop", prompt_tokens=70, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 30}
    return Raw(200, json.dumps({"choices": [choice], "usage": usage}))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self._send(self.server.listing)

    def do_POST(self):
        self.server.headers.append(self.headers)
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        reply = self.server.say(request)
        self._send(reply if isinstance(reply, Raw) else completion(json.dumps(reply)))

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
    request_queue_size = 256

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.say = self.tutor = Tutor()  # takes a request, and gives a Raw or a value to send as JSON
        self.listing = Raw(200, json.dumps({"data": [{"id": f"{MODEL}:latest"}, {"id": "examiner"}]}))
        self.requests, self.headers = [], []

    def settings(self, **changes):
        return ChatSettings(**{"url": self.url, "model": MODEL} | changes)


@contextmanager
def serving(port=0):
    with MockServer(port) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
