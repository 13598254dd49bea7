"""A trace as Markdown."""

import json
from collections import Counter

from ..trace import Step, Tokens, ToolCall, Trace
from .escaping import cell, code, fence, heading, inline, prose
from .layout import blocks, bullets, counted, dollars, facts, section, table

COLUMNS = ("Step", "Status", "Start", "Took", "Model", "Tokens", "Cost", "Tools", "Why")


def render_trace(trace: Trace) -> str:
    steps = trace.steps
    start = min((step.started_at for step in steps), default=0.0)
    end = max((step.started_at + step.seconds for step in steps), default=0.0)
    calls = counted(sum(step.model_calls for step in steps), "model call")
    report = blocks(
        heading(1, f"Trace of {code(trace.review_id)}"),
        facts(counted(len(steps), "step"), _duration(end - start), calls, dollars(trace.cost_usd)),
        table(COLUMNS, (_row(step, start) for step in steps)) if steps else "",
        *(_in_full(step) for step in steps if step.input is not None or step.output is not None),
    )
    return report + "\n"


def _row(step: Step, start: float) -> list[str]:
    tools = Counter(call.tool for call in step.tool_calls)
    failures = sum(call.error is not None for call in step.tool_calls)
    gate = step.status == "done" and step.opened is not None
    return [
        cell(step.step),
        ("opened" if step.opened else "closed") if gate else step.status,
        f"+{_duration(step.started_at - start)}",
        _duration(step.seconds),
        cell(_times(step.model or "", step.model_calls)),
        _tokens(step.tokens),
        dollars(step.cost_usd) if step.cost_usd else "",
        cell(", ".join(_times(*use) for use in tools.items())) + (f" ({failures} failed)" if failures else ""),
        cell(step.why),
    ]


def _times(name: str, number: int) -> str:
    return f"{name} x{number}" if name and number > 1 else name


def _duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _tokens(tokens: Tokens) -> str:
    kinds = {"in": tokens.input, "cache write": tokens.cache_write, "cache read": tokens.cache_read}
    return ", ".join(f"{count:,} {kind}" for kind, count in (kinds | {"out": tokens.output}).items() if count)


def _in_full(step: Step) -> str:
    parts = {
        "Input": "" if step.input is None else fence(step.input),
        "Tool calls": bullets(map(_tool_call, step.tool_calls)),
        "Output": "" if step.output is None else _output(step.output),
    }
    return section(
        f"Step {code(step.step)}",
        prose(step.why),
        *(blocks(heading(3, title), content) for title, content in parts.items() if content),
    )


def _tool_call(call: ToolCall) -> str:
    result = counted(call.result_chars, "character") if call.error is None else f"failed: {inline(call.error)}"
    return facts(code(f"{call.tool} {json.dumps(call.arguments, ensure_ascii=False, default=str)}"), result)


def _output(output: object) -> str:
    if isinstance(output, str):
        return fence(output)
    return fence(json.dumps(output, indent=2, ensure_ascii=False, default=str), "json")
