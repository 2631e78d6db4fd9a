"""An OpenAI-protocol server on loopback whose replies a test scripts."""

import json
import math
import threading
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Text:
    content: str | None  # None leaves out the whole message
    finish: str = "stop"
    tokens: list | None = None  # (token, {alternative: probability})
    written: int = 10  # the output tokens that are billed


@dataclass
class Failure:
    status: int
    message: str = "scripted failure"
    code: str | None = None
    headers: dict = field(default_factory=dict)
    more: dict = field(default_factory=dict)  # other fields of the error


class Raw(dict):
    """A whole body, for a protocol that is not OpenAI's."""


DROP = object()


def prompt_of(body):
    return "\n".join(message["content"] for message in body["messages"])


def purpose_of(body):
    return body.get("response_format", {}).get("json_schema", {}).get("name")


class Endpoint:
    def __init__(self, script):
        self.script = script
        self.requests = []
        self.headers = []
        self.in_flight = self.most_in_flight = 0
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.options = {"model": "scripted", "base_url": self.url}
        self.flags = ["-m", "scripted", "--base-url", self.url]
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def prompts(self, purpose):
        return [prompt_of(body) for body in self.requests if purpose_of(body) == purpose]

    def answer(self, body, headers):
        with self._lock:
            self.requests.append(body)
            self.headers.append(headers)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return self.script(body)
        except Exception as fault:  # a dropped connection would be tried again for minutes
            traceback.print_exc()
            return Failure(401, f"The script failed on {purpose_of(body)}: {fault!r}")
        finally:
            with self._lock:
                self.in_flight -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Clients are killed on purpose; any other error is a fault in the script."""
        import sys

        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.endpoint.answer(body, {k.lower(): v for k, v in self.headers.items()})
        if reply is DROP:
            self.close_connection = True
        elif isinstance(reply, Raw):
            self._send(200, reply, {})
        elif isinstance(reply, Failure):
            error = {"error": {"message": reply.message, "code": reply.code, **reply.more}}
            self._send(reply.status, error, reply.headers)
        else:
            self._send(
                200, _completion(reply if isinstance(reply, Text) else Text(json.dumps(reply))), {}
            )

    def _send(self, status, payload, headers):
        data = json.dumps(payload).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


def _completion(text):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text.content},
        "finish_reason": text.finish,
    }
    if text.content is None:
        del choice["message"]
    if text.tokens:
        choice["logprobs"] = {
            "content": [
                {
                    "token": token,
                    "logprob": math.log(others.get(token, 1)),
                    "top_logprobs": [
                        {"token": t, "logprob": math.log(p)} for t, p in others.items()
                    ],
                }
                for token, others in text.tokens
            ]
        }
    usage = {"prompt_tokens": 100, "completion_tokens": text.written}
    usage["total_tokens"] = 100 + text.written
    return {
        "id": "c",
        "object": "chat.completion",
        "model": "scripted",
        "choices": [choice],
        "usage": usage,
    }
