"""What the Anthropic stand-in is asked, what a test tells it to reply, and the events that carry a reply."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

Block = dict[str, Any]


def blocks_of(content: str | list[Block] | None) -> list[Block]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content: str | list[Block] | None) -> str:
    return "\n".join(
        block["text"] if block["type"] == "text" else text_of(block.get("content"))
        for block in blocks_of(content)
        if block["type"] in ("text", "tool_result")
    )


def fingerprint(before: str, place: str, block: Block) -> str:
    """Names a prompt up to and including `block`. Moving a cache breakpoint does not change it."""
    content = {key: value for key, value in block.items() if key != "cache_control" and value is not None}
    return hashlib.sha256(json.dumps([before, place, content]).encode()).hexdigest()


@dataclass
class Request:
    body: dict[str, Any]

    @property
    def model(self) -> str:
        return self.body.get("model", "")

    @property
    def schema(self) -> dict[str, Any] | None:
        return (self.body.get("output_config", {}).get("format") or {}).get("schema")

    @property
    def effort(self) -> str | None:
        return self.body.get("output_config", {}).get("effort")

    @property
    def tools(self) -> list[Block]:
        return self.body.get("tools", [])

    @property
    def messages(self) -> list[dict[str, Any]]:
        return self.body.get("messages", [])

    @cached_property
    def text(self) -> str:
        """All system and message text, tool results included."""
        contents = [self.body.get("system"), *(message["content"] for message in self.messages)]
        return "\n".join(filter(None, map(text_of, contents)))

    @property
    def last_user_text(self) -> str:
        return text_of(next(m["content"] for m in reversed(self.messages) if m["role"] == "user"))

    @property
    def tool_results(self) -> list[str]:
        return [text_of(block.get("content")) for _, block in self.prompt if block.get("type") == "tool_result"]

    @property
    def turn(self) -> int:
        return sum(message["role"] == "assistant" for message in self.messages)

    @cached_property
    def prompt(self) -> list[tuple[str, Block]]:
        """Every block with its place, in the order that the model reads them."""
        return [
            *(("tools", tool) for tool in self.tools),
            *(("system", block) for block in blocks_of(self.body.get("system"))),
            *((m["role"], block) for m in self.messages for block in blocks_of(m["content"])),
        ]

    @cached_property
    def prefixes(self) -> list[str]:
        """`prefixes[n]` names the first n blocks of the prompt."""
        prefixes = [""]
        for place, block in self.prompt:
            prefixes.append(fingerprint(prefixes[-1], place, block))
        return prefixes

    @property
    def breakpoints(self) -> list[int]:
        """The lengths, in blocks, of the prefixes to cache."""
        marked = {n for n, (_, block) in enumerate(self.prompt, 1) if block.get("cache_control")}
        return sorted(marked | {len(self.prompt)} if self.body.get("cache_control") else marked)

    def signature(self, thinking: str, position: int) -> str:
        """Ties a thinking block to all that came before it, so that a rewritten history shows."""
        return fingerprint(self.prefixes[position], "signature", {"thinking": thinking})


@dataclass(frozen=True, kw_only=True)
class Reply:
    json: Any = None
    text: str | None = None
    tool_calls: Sequence[tuple[str, dict[str, Any]]] = ()
    stop_reason: str | None = None  # by default tool_use or end_turn
    only_thinking: bool = False
    output_tokens: int | None = None  # more than the request's max_tokens cuts the reply off
    first_event_delay: float = 0.0
    delay: float = 0.0  # between message_start and the rest

    status: int = 200  # any other is an HTTP error, which the next four describe
    error_type: str = ""  # by default the one that goes with the status
    message: str = "The stand-in was told to fail."
    error_code: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)

    cut: bool = False  # halfway, the stream closes cleanly with no stop reason
    stream_error: str | bool = False  # halfway, an error event of this type; True is overloaded_error
    drop: bool = False  # halfway, the connection breaks
    hang: bool = False  # nothing follows message_start

    @property
    def broken(self) -> bool:
        return bool(self.cut or self.stream_error or self.drop)

    def content(self, request: Request, number: int) -> list[Block]:
        thinking = "Let me look at this."
        signature = request.signature(thinking, len(request.prompt))
        blocks: list[Block] = [{"type": "thinking", "thinking": thinking, "signature": signature}]
        if self.only_thinking:
            return blocks
        if text := self.text if self.json is None else json.dumps(self.json, ensure_ascii=False):
            blocks.append({"type": "text", "text": text})
        return blocks + [
            {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": name, "input": arguments}
            for index, (name, arguments) in enumerate(self.tool_calls)
        ]


def block_events(index: int, block: Block) -> Iterator[dict[str, Any]]:
    if block["type"] == "thinking":
        empty, kind, key, whole = {"thinking": "", "signature": ""}, "thinking_delta", "thinking", block["thinking"]
    elif block["type"] == "text":
        empty, kind, key, whole = {"text": ""}, "text_delta", "text", block["text"]
    else:
        empty, kind, key, whole = {"input": {}}, "input_json_delta", "partial_json", json.dumps(block["input"])
    yield {"type": "content_block_start", "index": index, "content_block": block | empty}
    middle = len(whole) // 2
    deltas = [{"type": kind, key: part} for part in (whole[:middle], whole[middle:])]
    if block["type"] == "thinking":
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    for delta in deltas:
        yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


def server_sent(*events: dict[str, Any]) -> bytes:
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
