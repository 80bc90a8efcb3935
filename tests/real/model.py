"""A model server that says what the test tells it to, in each vendor's protocol.

A prompt that holds `AGENT:name` belongs to that conversation. Each of its requests is held open
until the test replies, so the test alone decides the order in which agents act.
"""

import itertools
import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue

_ids = itertools.count(1)
_TOKENS = 101


def _anthropic(step, body):
    n, usage = next(_ids), {"input_tokens": step["tokens"] - 1, "output_tokens": 1}
    message = {"id": f"msg_{n}", "type": "message", "role": "assistant", "content": []}
    yield {"type": "message_start", "message": message | {"model": body["model"], "usage": usage}}
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{n}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if "tool" in step else "end_turn"
    yield {"type": "message_delta", "usage": usage, "delta": {"stop_reason": reason}}
    yield {"type": "message_stop"}


def _openai(step, body):
    n = next(_ids)
    yield {"type": "response.created", "response": {"id": f"resp_{n}"}}
    if "tool" in step:
        item = {"type": "custom_tool_call", "call_id": f"call_{n}"}
        item |= {"name": step["tool"], "input": step["input"]}
    else:
        item = {"type": "message", "role": "assistant", "id": f"msg_{n}"}
        item |= {"content": [{"type": "output_text", "text": step["text"]}]}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    usage = {"input_tokens": step["tokens"] - 1, "output_tokens": 1, "total_tokens": step["tokens"]}
    yield {"type": "response.completed", "response": {"id": f"resp_{n}", "usage": usage}}


def _google(step, body):
    call = "tool" in step and {"functionCall": {"name": step["tool"], "args": step["input"]}}
    content = {"role": "model", "parts": [call or {"text": step["text"]}]}
    usage = {"promptTokenCount": step["tokens"] - 1, "candidatesTokenCount": 1}
    usage["totalTokenCount"] = step["tokens"]
    yield {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}


def _event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def turns(body):
    return body.get("messages") or body.get("input") or body.get("contents") or []


class Conversation:
    def __init__(self):
        self.requests = Queue()
        self.replies = Queue()
        """Each is {"text": ...} or {"tool": ..., "input": ...}."""
        self.tokens = _TOKENS
        """The size of the context, as the next replies report it."""


class Model(ThreadingHTTPServer):
    def __init__(self, listener):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.conversations = defaultdict(Conversation)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def step(self, body):
        # Newer Codex models get their tools as an input item.
        has_tools = body.get("tools") or any(
            turn.get("type") == "additional_tools" for turn in turns(body)
        )
        told = [turn for turn in turns(body) if turn.get("role") != "assistant"]
        names = re.findall(r"AGENT:(\w+)", json.dumps(told))
        wants_title = "format" in body.get("text", {})
        if wants_title or not (names and has_tools):
            return {"text": "Nothing to say.", "tokens": _TOKENS}
        conversation = self.conversations[names[-1]]
        conversation.requests.put(body)
        return conversation.replies.get() | {"tokens": conversation.tokens}

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        protocols = {"/v1/messages": _anthropic, "/v1/responses": _openai}
        protocols |= {"streamGenerateContent": _google, "generateContent": _google}
        protocol = protocols.get(self.path.partition("?")[0].rpartition(":")[2])
        if protocol is None:
            self.send_error(404)
            return
        events = protocol(self.server.step(body), body)
        whole = self.path.endswith(":generateContent")
        data = (json.dumps(*events) if whole else "".join(map(_event, events))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if whole else "text/event-stream")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
