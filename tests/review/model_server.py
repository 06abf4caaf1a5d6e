"""A model on loopback that counts what it is asked, and misbehaves on request."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.review.refusals import refusal


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def numbers(self):
        return [int(number) for number in re.findall(r"(?m)^(\d+)\. ", self.body["messages"][-1]["content"])]

    @property
    def cap(self):
        return self.body.get("max_tokens") or self.body["max_completion_tokens"]


def verdict(number, instance=True, confidence=5, why="because"):
    return {"number": number, "why": why, "instance": instance, "confidence": confidence}


def field(items, name="verdicts"):
    return f"[[ ## {name} ## ]]\n{json.dumps(items)}\n\n[[ ## completed ## ]]"


def says(text, finish="stop", usage=True, answer_tokens=None):
    def behave(handler, request):
        content = text(request) if callable(text) else text
        body = {
            "choices": [{"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish}]
        }
        prompt, answer = len(request.text) // 4, min(answer_tokens or len(content) // 4, request.cap)
        handler.server.tokens.append(prompt + answer)
        if usage:
            body["usage"] = {"prompt_tokens": prompt, "completion_tokens": answer, "total_tokens": prompt + answer}
        handler.answer(200, json.dumps(body))

    return behave


def agrees(**options):
    return says(lambda request: field([verdict(number) for number in request.numbers]), **options)


def raw(status, body, wait=0):
    return lambda handler, request: handler.answer(status, body, wait)


def refuses(status, message="no", code=None, wait=0):
    return raw(status, json.dumps({"error": {"message": message, "code": code}}), wait)


def hangs(handler, request):
    handler.server.closing.wait()


def drips(handler, request):
    handler.send_response(200)
    handler.send_header("Content-Length", "100000")
    handler.end_headers()
    while not handler.server.closing.wait(0.05):
        handler.wfile.write(b" ")


def hangs_up(handler, request):
    handler.close_connection = True


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        with self.server.lock:
            behave = self.server.script[min(len(self.server.requests), len(self.server.script) - 1)]
            self.server.requests.append(request)
        if cause := refusal(request):
            behave = refuses(400, cause)
        with suppress(ConnectionError):
            behave(self, request)

    def answer(self, status, body, wait=0):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body.encode())))
        self.send_header("Retry-After", str(wait))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.play(agrees())

    def play(self, *script):
        """One behaviour for each request; the last repeats."""
        self.script, self.requests, self.tokens = script, [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
