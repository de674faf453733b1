"""A scripted model that speaks the APIs of Anthropic, OpenAI and Google, on loopback."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 100, 7  # of every answer


@dataclass
class Call:
    """A step that uses a tool; any other step is text that ends the turn."""

    tool: str
    arguments: dict
    namespace: str = None
    context: int = INPUT_TOKENS  # Claude Code compacts its history once this is large


def messages_events(step, n):
    message = {
        "id": f"msg_{n}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
    }
    usage = {"input_tokens": getattr(step, "context", INPUT_TOKENS), "output_tokens": 1}
    yield "message_start", {"message": {**message, "usage": usage}}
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
    yield "message_delta", {
        "delta": {"stop_reason": reason},
        "usage": {"output_tokens": OUTPUT_TOKENS},
    }
    yield "message_stop", {}


def responses_events(step, n):
    if isinstance(step, Call):
        item = {
            "type": "function_call",
            "call_id": f"call_{n}",
            "name": step.tool,
            "arguments": json.dumps(step.arguments),
            **({"namespace": step.namespace} if step.namespace else {}),
        }
    else:
        item = {
            "type": "message",
            "id": f"msg_{n}",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step}],
        }
    yield "response.output_item.done", {"item": item}
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    yield "response.completed", {"response": {"id": f"resp_{n}", "usage": usage}}


def chat_chunks(step, n):
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": f"call_{n}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": step}, "stop"
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    chunk = {"id": f"chat_{n}", "object": "chat.completion.chunk", "model": "scripted"}
    yield None, {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield None, {
        **chunk,
        "choices": [{"index": 0, "delta": {}, "finish_reason": reason}],
        "usage": usage,
    }


def gemini_chunks(step, _):
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    else:
        part = {"text": step}
    usage = {
        "promptTokenCount": INPUT_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    yield None, {"candidates": [candidate], "usageMetadata": usage}


ENCODERS = {
    "/messages": messages_events,
    "/responses": responses_events,
    "/chat/completions": chat_chunks,
    ":streamGenerateContent": gemini_chunks,
}


class Role:
    """The steps left for the worker or the judge, and the requests that it has had.

    A step may be a function, which gives one when its time has come.
    """

    def __init__(self):
        self.steps, self.requests, self.tokens = [], [], 0

    def answer(self, request):
        self.requests.append(request)
        step = self.steps.pop(0) if self.steps else "I have nothing more to do."
        return step() if callable(step) else step


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        role = (
            self.server.judge
            if "You are the judge of a coding agent" in request
            else self.server.worker
        )
        if role is self.server.worker and self.server.is_subagents(request):
            role = self.server.subagent
        encode = next(ENCODERS[part] for part in ENCODERS if part in self.path)
        role.tokens += INPUT_TOKENS + OUTPUT_TOKENS
        step = role.answer(request) if json.loads(request).get("tools") else "A side request."
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.server.answers += 1
        for kind, fields in encode(step, self.server.answers):
            name, data = (f"event: {kind}\n", {"type": kind, **fields}) if kind else ("", fields)
            self.wfile.write(f"{name}data: {json.dumps(data)}\n\n".encode())

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.worker, self.judge, self.answers = Role(), Role(), 0
        self.subagent, self.is_subagents = Role(), lambda request: False
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()
