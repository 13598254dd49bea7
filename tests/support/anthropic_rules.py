"""The requests that Anthropic's API answers with a 400. Every model is held to the strictest model's rules."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from tests.support.anthropic_billing import prefix_tokens
from tests.support.anthropic_messages import Block, Request, blocks_of

CONTEXT_TOKENS = 1_000_000
MAX_BREAKPOINTS, MAX_OPTIONAL_FIELDS, MAX_UNIONS = 4, 24, 16
SAMPLING = {"temperature", "top_p", "top_k"}
PARAMETERS = {
    *("model", "max_tokens", "messages", "system", "stream", "tools", "tool_choice", "thinking", "output_config"),
    *("cache_control", "metadata", "stop_sequences", "service_tier", "speed", "inference_geo", "container"),
    "diagnostics",
}
BLOCK_FIELDS = {
    "text": {"type", "text", "citations", "cache_control"},
    "thinking": {"type", "thinking", "signature"},
    "tool_use": {"type", "id", "name", "input", "caller", "toolset_name", "cache_control"},
    "tool_result": {"type", "tool_use_id", "content", "is_error", "toolset_name", "cache_control"},
}


def objection(request: Request) -> str | None:
    """Why the API would refuse this request, if it would."""
    checks = (_parameters, _blocks, _tool_loop, _thinking, _schemas, _size)
    return next((problem for check in checks for problem in check(request)), None)


def _parameters(request: Request) -> Iterator[str]:
    body = request.body
    for name in ("model", "max_tokens", "messages"):
        if body.get(name) in (None, []):
            yield f"{name}: Field required"
    if not isinstance(body["max_tokens"], int) or body["max_tokens"] < 0:
        yield "max_tokens: Input should be an integer, 0 or more"
    for name in sorted(body.keys() - PARAMETERS):
        yield f"{name}: " + ("not supported for this model" if name in SAMPLING else "Extra inputs are not permitted")
    if body.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "tool_choice: forced tool use is not supported for this model"
    if "budget_tokens" in body.get("thinking", {}):
        yield "thinking.budget_tokens: not supported for this model; use output_config.effort"
    if request.effort not in (None, "low", "medium", "high", "xhigh", "max"):
        yield "output_config.effort: Input should be low, medium, high, xhigh or max"
    if request.messages[-1]["role"] != "user":
        yield "This model does not support assistant message prefill. The conversation must end with a user message."
    names = [tool.get("name", "") for tool in request.tools]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[\w-]{1,128}", name, re.ASCII) for name in names):
        yield "tools: Tool names must be unique, and made of letters, digits, _ and -"


def _blocks(request: Request) -> Iterator[str]:
    if not all(message["content"] for message in request.messages):
        yield "messages: all messages must have non-empty content"
    for place, block in request.prompt:
        nested = block.get("content") if block.get("type") == "tool_result" else None
        for part in (block, *(nested if isinstance(nested, list) else ())):
            if part.get("type") == "text" and not part["text"].strip():
                yield f"{place}: text content blocks must contain non-whitespace text"
        for name in sorted(block.keys() - BLOCK_FIELDS.get(block.get("type", ""), block.keys())):
            yield f"{place}.{block['type']}.{name}: Extra inputs are not permitted"
        if (block.get("cache_control") or {}).get("ttl", "5m") != "5m":
            yield "cache_control.ttl: the stand-in has a price for the five-minute cache only"
    if len(request.breakpoints) > MAX_BREAKPOINTS:
        yield f"A maximum of {MAX_BREAKPOINTS} blocks with cache_control may be provided."


def _turns(request: Request) -> Iterator[list[Block]]:
    """Consecutive messages of one role are one turn."""
    for _, messages in groupby(request.messages, key=lambda message: message["role"]):
        yield [block for message in messages for block in blocks_of(message["content"])]


def _tool_loop(request: Request) -> Iterator[str]:
    asked: list[str] = []
    for turn in _turns(request):
        answered = [block["tool_use_id"] for block in turn if block["type"] == "tool_result"]
        leading = {block.get("tool_use_id") for block in turn[: len(answered)]}
        if missing := [name for name in asked if name not in leading]:
            yield f"`tool_use` ids were found without `tool_result` blocks immediately after: {', '.join(missing)}"
        if sorted(answered) != sorted(asked):
            yield "Each `tool_result` block must have one corresponding `tool_use` block in the previous message."
        asked = [block["id"] for block in turn if block["type"] == "tool_use"]


def _thinking(request: Request) -> Iterator[str]:
    for position, (_, block) in enumerate(request.prompt):
        if block.get("type") == "thinking" and block.get("signature") != request.signature(block["thinking"], position):
            yield "Invalid `signature` in `thinking` block: it, or something before it, was modified."
    for turn in _turns(request):
        if turn[0]["type"] != "thinking" and any(block["type"] == "tool_use" for block in turn):
            yield "An assistant message that uses tools must keep the `thinking` block that it started with."


def _schemas(request: Request) -> Iterator[str]:
    schemas = [tool["input_schema"] for tool in request.tools if tool.get("strict")]
    optional = unions = 0
    for root in filter(None, [request.schema, *schemas]):
        for node in _nodes(root, root, ()):
            if isinstance(node, str):
                yield f"schema: {node}"
                return
            if "oneOf" in node:
                yield "schema: 'oneOf' is not supported"
            if node.get("type") == "object" and node.get("additionalProperties") is not False:
                yield "schema: for 'object' type, 'additionalProperties' must be explicitly set to false"
            optional += len(node.get("properties", {}).keys() - set(node.get("required", ())))
            unions += "anyOf" in node or isinstance(node.get("type"), list)
    if optional > MAX_OPTIONAL_FIELDS:
        yield f"Schemas contain too many optional parameters ({optional}); the limit is {MAX_OPTIONAL_FIELDS}."
    if unions > MAX_UNIONS:
        yield f"Schemas contain too many parameters with union types ({unions}); the limit is {MAX_UNIONS}."


def _nodes(node: dict[str, Any], root: dict[str, Any], inside: tuple[str, ...]) -> Iterator[dict[str, Any] | str]:
    """Every subschema, with references followed; or what is wrong with a reference."""
    if reference := node.get("$ref"):
        target = root.get("$defs", {}).get(reference.removeprefix("#/$defs/"))
        if reference in inside or reference == "#":
            yield "recursive schemas are not supported"
        elif target is None:
            yield f"unresolved reference {reference}"
        else:
            yield from _nodes(target, root, (*inside, reference))
        return
    yield node
    children = [*node.get("properties", {}).values(), *node.get("anyOf", ()), *node.get("allOf", ()), node.get("items")]
    for child in filter(None, children):
        yield from _nodes(child, root, inside)


def _size(request: Request) -> Iterator[str]:
    if (count := prefix_tokens(request)[-1]) > CONTEXT_TOKENS:
        yield f"prompt is too long: {count} tokens > {CONTEXT_TOKENS} maximum"
