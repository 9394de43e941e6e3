"""A loopback server for OpenAI's two wire formats and Anthropic's, with their rules for tools."""

import json
import re
import sys
import threading
import uuid
from functools import cache, partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from jsonschema import Draft202012Validator

from support.scripted import Cut, Request, well_behaved

NOT_IN_STRICT_MODE = {"allOf", "oneOf", "not", "if", "default", "patternProperties", "prefixItems"}


class Refusal(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


class Raw(Exception):
    """A reply exactly as given: JSON, text, or with None a dropped connection."""

    def __init__(self, body, status=200):
        self.body, self.status = body, status


def completion(content=None, finish="stop", usage=True, **message):
    """A chat completion that the server's own rules would never write."""
    choice = {"index": 0, "finish_reason": finish}
    choice["message"] = {"role": "assistant", "content": content, **message}
    counts = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}
    return Raw(body | {"usage": counts if usage is True else usage})


def error(status, message, **fields):
    return Raw({"error": {"message": message, **fields}}, status)


def need(condition, message):
    if not condition:
        raise Refusal(message)


@cache
def is_schema(text):
    return Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(json.loads(text))


def check_tool(name, schema, strict):
    need(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name), "bad tool name")
    need(is_schema(json.dumps(schema)), "bad schema")
    need(schema.get("type") == "object", "the root must be an object")
    need(not {"anyOf", "oneOf", "allOf"} & set(schema), "no combinators at the root")
    check_node(schema, strict)


def check_node(node, strict):
    properties = node.get("properties", {})
    need(all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in properties), "bad key")
    need(node.get("type") != "array" or "items" in node, "an array needs items")
    if strict:
        need("type" in node or "anyOf" in node, "a schema needs a type")
        need(not NOT_IN_STRICT_MODE & set(node), "keyword not permitted in strict mode")
        if node.get("type") == "object":
            need(node.get("additionalProperties") is False, "additionalProperties must be false")
            need(set(node.get("required", [])) == set(properties), "every key must be required")
    for inner in [*properties.values(), *node.get("anyOf", []), node.get("items")]:
        if inner is not None:
            check_node(inner, strict)


def text_of(message):
    content = message.get("content") or message.get("output") or ""
    if isinstance(content, str):
        return content
    return "".join(block.get("text") or text_of(block) for block in content)


def chat(body, respond):
    tools = [tool["function"] for tool in body.get("tools") or []]
    need(tools or not body.get("tool_choice"), "tool_choice needs tools")
    for tool in tools:
        check_tool(tool["name"], tool["parameters"], tool.get("strict"))
    called = [call["id"] for m in body["messages"] for call in m.get("tool_calls") or []]
    answered = [m["tool_call_id"] for m in body["messages"] if m["role"] == "tool"]
    need(called == answered, "every tool call needs its result")
    name, reply = respond(body["messages"], tools)
    message, finish = {"role": "assistant", "content": reply}, "stop"
    if isinstance(reply, dict | Cut):
        finish = "length" if isinstance(reply, Cut) else "tool_calls"
        arguments = reply.reply if isinstance(reply, Cut) else json.dumps(reply)
        function = {"name": name, "arguments": arguments}
        call = {"id": uuid.uuid4().hex, "type": "function", "function": function}
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
    return {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20},
    }


def responses(body, respond):
    tools = body.get("tools") or []
    for tool in tools:
        check_tool(tool["name"], tool["parameters"], tool.get("strict", True))
    # Only Inspect's own probe of a reasoning model sends plain text, and no script expects it.
    is_probe = isinstance(body["input"], str)
    name, reply = (None, "Hello.") if is_probe else respond(body["input"], tools)
    if isinstance(reply, dict):
        item = {"type": "function_call", "call_id": uuid.uuid4().hex, "name": name}
        item["arguments"] = json.dumps(reply)
    else:
        text = {"type": "output_text", "text": reply, "annotations": []}
        item = {"type": "message", "role": "assistant", "content": [text]}
    usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
    usage["input_tokens_details"] = {"cached_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    output = [{"id": uuid.uuid4().hex, "status": "completed", **item}]
    return {"object": "response", "status": "completed", "output": output, "usage": usage}


def messages(body, respond):
    tools = body.get("tools") or []
    need("max_tokens" in body, "max_tokens is required")
    for tool in tools:
        check_tool(tool["name"], tool["input_schema"], tool.get("strict"))
    need(all(m["content"] for m in body["messages"]), "a message must not be empty")
    blocks = [b for m in body["messages"] if isinstance(m["content"], list) for b in m["content"]]
    need(all(b["text"].strip() for b in blocks if b["type"] == "text"), "empty text block")
    called = [b["id"] for b in blocks if b["type"] == "tool_use"]
    answered = [b["tool_use_id"] for b in blocks if b["type"] == "tool_result"]
    need(called == answered, "every tool_use needs its tool_result")
    name, reply = respond(body["messages"], tools)
    block = {"type": "text", "text": reply}
    if isinstance(reply, dict):
        block = {"type": "tool_use", "id": uuid.uuid4().hex, "name": name, "input": reply}
    return {
        "type": "message",
        "role": "assistant",
        "content": [block],
        "stop_reason": "tool_use" if isinstance(reply, dict) else "end_turn",
        "usage": {"input_tokens": 10, "output_tokens": 10},
    }


def message_events(message):
    (block,) = message["content"]
    if block["type"] == "text":
        empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        empty = {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    events = {
        "message_start": {"message": message | {"content": [], "stop_reason": None}},
        "content_block_start": {"index": 0, "content_block": block | empty},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": message["usage"],
        },
        "message_stop": {},
    }
    return "".join(
        f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n"
        for name, data in events.items()
    )


ROUTES = {"completions": chat, "responses": responses, "messages": messages}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.split("?")[0].rsplit("/", 1)[-1]
        self.server.routes.add(route)
        try:
            need(route in ROUTES, f"no route {route}")
            status, reply = 200, ROUTES[route](body, partial(self.server.answer, body))
            need(route == "messages" or not body.get("stream"), f"{route} does not stream here")
            reply |= {"id": uuid.uuid4().hex, "model": body["model"]}
        except Refusal as refusal:
            self.server.refusals.append(str(refusal))
            error = {"type": "invalid_request_error", "message": str(refusal)}
            status, reply = refusal.status, {"type": "error", "error": error}
        except Raw as raw:
            status, reply = raw.status, raw.body
        if reply is None:
            self.close_connection = True
            return
        if isinstance(reply, str):
            kind = "text/event-stream" if reply.startswith("data: ") else "text/html"
            data = reply.encode()
        elif status == 200 and body.get("stream"):
            kind, data = "text/event-stream", message_events(reply).encode()
        else:
            kind, data = "application/json", json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("retry-after-ms", "1")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.respond = well_behaved
        self.requests, self.refusals, self.routes = [], [], set()

    @property
    def environment(self):
        url = f"http://127.0.0.1:{self.server_port}"
        bases = {"OPENAI": f"{url}/v1", "LOCAL": f"{url}/v1", "ANTHROPIC": url}
        urls = {f"{name}_BASE_URL": base for name, base in bases.items()}
        return urls | {f"{name}_API_KEY": "test" for name in bases}

    def handle_error(self, request, client_address):
        """A client that was killed leaves its connections broken."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def answer(self, body, sent, tools):
        request = Request([text_of(m) for m in sent], tools[0]["name"] if tools else None)
        request.model, request.temperature = body["model"], body.get("temperature")
        self.requests.append(request)
        request.body = body
        reply = self.respond(request)
        if isinstance(reply, Raw):
            raise reply
        return request.tool, reply
