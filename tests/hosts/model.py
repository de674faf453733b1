"""A scripted model that speaks Anthropic's Messages and OpenAI's Responses, on loopback."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    """A step that uses a tool; any other step is text that ends the turn."""

    tool: str
    arguments: dict


def messages_events(step, n):
    message = {
        "id": f"msg_{n}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
    }
    yield "message_start", {
        "message": {**message, "usage": {"input_tokens": 1, "output_tokens": 1}}
    }
    if isinstance(step, Call):
        block, reason = {
            "type": "tool_use",
            "id": f"toolu_{n}",
            "name": step.tool,
            "input": {},
        }, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, reason, delta = (
            {"type": "text", "text": ""},
            "end_turn",
            {"type": "text_delta", "text": step},
        )
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": {"output_tokens": 1}}
    yield "message_stop", {}


def responses_events(step, n):
    if isinstance(step, Call):
        item = {
            "type": "function_call",
            "call_id": f"call_{n}",
            "name": step.tool,
            "arguments": json.dumps(step.arguments),
        }
    else:
        item = {
            "type": "message",
            "id": f"msg_{n}",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step}],
        }
    yield "response.output_item.done", {"item": item}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield "response.completed", {"response": {"id": f"resp_{n}", "usage": usage}}


class Role:
    """The steps left for the worker or the judge, and the requests that it has had."""

    def __init__(self):
        self.steps, self.requests = [], []

    def answer(self, request):
        self.requests.append(request)
        return self.steps.pop(0) if self.steps else "I have nothing more to do."


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        role = (
            self.server.judge
            if "You are the judge of a coding agent" in request
            else self.server.worker
        )
        encode = responses_events if self.path.endswith("/responses") else messages_events
        step = role.answer(request) if json.loads(request).get("tools") else "A side request."
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.server.answers += 1
        for kind, fields in encode(step, self.server.answers):
            self.wfile.write(
                f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()
            )

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.worker, self.judge, self.answers = Role(), Role(), 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()
