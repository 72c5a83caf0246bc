"""A scripted model server for testing coding agents. Standard library only.

The script is a list. Each step is one model turn:

    "git status"                                 call the host's shell tool
    {"command": "make", "timeout": 5}            the same, with more arguments
    {"tool": "Skill", "args": {"skill": "x"}}    call another tool
    [step, step]                                 make several calls at once (chat completions only)

In a command, {marker} stands for the command in the latest `[N lines cut: ...]`.

After the last step, or when a request offers no shell tool (titles, summaries),
the reply is `answer(request)`. The server keeps no state: it finds its place in
the script from the call ids that the host sends back with the conversation.

Protocols, streaming or not: OpenAI chat completions, OpenAI Responses, Anthropic
messages and Gemini. The bodies of the requests are kept in `requests`.
It listens on 127.0.0.1 only.
"""

import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# `exec` is Codex's code mode, in which the model writes a script.
SHELL_TOOLS = ["terminal", "Bash", "bash", "shell", "run_shell_command", "exec_command", "exec"]
SHELL_TOOLS += ["Execute", "run_commands"]
SCRIPT = "text(JSON.stringify(await tools.exec_command({})))"
CALL_ID = re.compile(r"call_mock(\d{4})")
MARKER = re.compile(r"\d lines? cut: ([^\]]+ raw \w+)\]")


def offered_tools(body):
    """By name. Gemini and Codex put tools in groups, and Codex may put them in the input."""
    items = body.get("input") if isinstance(body.get("input"), list) else []
    groups = [group for holder in [body, *items] for group in holder.get("tools") or []]
    tools = [t for g in groups for t in g.get("functionDeclarations") or g.get("tools") or [g]]
    return {tool.get("function", tool).get("name"): tool.get("function", tool) for tool in tools}


def next_call(script, body):
    """The (id, tool name, arguments) to issue now, a list of them, or None for the final answer."""
    shell = next((name for name in SHELL_TOOLS if name in offered_tools(body)), None)
    index = max(map(int, CALL_ID.findall(json.dumps(body))), default=-1) + 1
    if shell is None or index >= len(script):
        return None
    step, call_id = script[index], f"call_mock{index:04d}"
    if isinstance(step, list):
        return [call_for(each, f"{call_id}_{n}", shell, body) for n, each in enumerate(step)]
    return call_for(step, call_id, shell, body)


def call_for(step, call_id, shell, body):
    args = {"command": step} if isinstance(step, str) else dict(step)
    if "tool" in args:
        return call_id, args["tool"], args["args"]
    marker = ["no-marker-was-seen", *MARKER.findall(json.dumps(body))][-1]
    args["command"] = args["command"].replace("{marker}", marker)
    if "description" in offered_tools(body)[shell].get("parameters", {}).get("required", []):
        args["description"] = "step"
    if shell == "Execute":
        args = {"summary": "Run the step", "riskLevel": "low", "riskLevelReason": "a test"} | args
    if shell == "run_commands":
        args = {"commands": [args["command"]]}
    if shell.startswith("exec"):
        # Codex hands back what there is after 10 s, which a busy machine can need.
        args |= {"cmd": args.pop("command"), "yield_time_ms": 30_000}
    return call_id, shell, SCRIPT.format(json.dumps(args)) if shell == "exec" else args


# Each protocol returns (whole reply, list of stream events).


def chat_completions(model, call, answer):
    message, finish = {"role": "assistant", "content": answer}, "stop"
    if call:
        calls = []
        for index, (call_id, name, args) in enumerate(call if isinstance(call, list) else [call]):
            function = {"name": name, "arguments": json.dumps(args)}
            calls.append({"index": index, "id": call_id, "type": "function", "function": function})
        message = {"role": "assistant", "content": None, "tool_calls": calls}
        finish = "tool_calls"
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": 0, "model": model}
    chunk = {**head, "object": "chat.completion.chunk"}
    choice = {"index": 0, "finish_reason": finish}
    whole = {**head, "object": "chat.completion", "choices": [{**choice, "message": message}]}
    return {**whole, "usage": usage}, [
        {**chunk, "choices": [{**choice, "delta": message, "finish_reason": None}]},
        {**chunk, "choices": [{**choice, "delta": {}}], "usage": usage},
        "[DONE]",
    ]


def anthropic_messages(model, call, answer):
    if call:
        block = {"type": "tool_use", "id": call[0], "name": call[1], "input": call[2]}
        empty = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[2])}
    else:
        block = {"type": "text", "text": answer}
        empty = {**block, "text": ""}
        delta = {"type": "text_delta", "text": answer}
    usage = {"input_tokens": 10, "output_tokens": 5}
    stop = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    head = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    return {**head, **stop, "content": [block], "usage": usage}, [
        {"type": "message_start", "message": {**head, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(model, call, answer):
    if call and isinstance(call[2], str):
        item = {"type": "custom_tool_call", "call_id": call[0], "name": call[1], "input": call[2]}
    elif call:
        item = {"type": "function_call", "id": f"fc_{uuid.uuid4().hex}", "call_id": call[0]}
        item.update(name=call[1], arguments=json.dumps(call[2]), status="completed")
    else:
        text = {"type": "output_text", "text": answer, "annotations": []}
        item = {"type": "message", "id": f"msg_{uuid.uuid4().hex}", "role": "assistant"}
        item.update(content=[text], status="completed")
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    head = {"id": f"resp_{uuid.uuid4().hex}", "object": "response", "model": model}
    whole = {**head, "status": "completed", "output": [item], "usage": usage}
    return whole, [
        {"type": "response.created", "response": {**head, "status": "in_progress", "output": []}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]


def gemini(model, call, answer):
    part = {"text": answer}
    if call:
        part = {"functionCall": {"id": call[0], "name": call[1], "args": call[2]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}
    whole = {"candidates": [candidate], "modelVersion": model, "usageMetadata": usage}
    return whole, [whole]


PROTOCOLS = {
    "/chat/completions": chat_completions,
    "/messages": anthropic_messages,
    "/responses": responses,
    ":generateContent": gemini,
    ":streamGenerateContent": gemini,
}


def server_sent_event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(404, {"error": {"message": "not found"}})

    def do_POST(self):
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except ValueError:
            body = None
        if not isinstance(body, dict):
            return self.reply(400, {"error": {"message": "the body must be a JSON object"}})
        path = self.path.partition("?")[0]
        if path.endswith("/count_tokens"):
            return self.reply(200, {"input_tokens": 10})
        protocol = next((p for suffix, p in PROTOCOLS.items() if path.endswith(suffix)), None)
        if protocol is None:
            return self.reply(404, {"error": {"message": "not found"}})
        self.server.requests.append(body)
        call = next_call(self.server.script_for(body), body)
        whole, events = protocol(body.get("model", "mock"), call, self.server.answer(body))
        if body.get("stream") or path.endswith(":streamGenerateContent"):
            return self.send(200, "text/event-stream", "".join(map(server_sent_event, events)))
        return self.reply(200, whole)

    def reply(self, status, value):
        self.send(status, "application/json", json.dumps(value))

    def send(self, status, content_type, text):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.script_for = lambda request: self.script
        self.answer = lambda request: "MOCK_DONE"
        self.requests = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
