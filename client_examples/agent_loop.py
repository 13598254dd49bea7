"""Answer the tasks of prgate's `client` engine with a model of your own: here Claude, with ANTHROPIC_API_KEY.

prgate keeps the gates, the checks on quotations, the trace and the verdict. This script pays for the model itself, so
prgate's cost cap does not bind it.
"""

import argparse
import os
import re
from dataclasses import dataclass
from typing import Any

import anthropic
from common import Json, RefusedError, call, local_server, print_report, run, settled, subject, text_of
from mcp import Client

READ_TOOLS = ("read_file", "search_code")
MOST_TURNS = 12  # for one task
MOST_TOKENS = 16_000  # for one turn


async def read_evidence(client: Client, review_id: str) -> tuple[str, str]:
    """Every page, and the receipt that stands for them all. Code beyond the receipt would count as unread."""
    pages, cursor, receipt = list[str](), "", ""
    while cursor or not pages:
        page = (await call(client, "get_evidence", review_id=review_id, cursor=cursor))["text"]
        text, _, ending = page.rpartition("\nreceipt: ")
        receipt, cursor = re.split(r"\nnext_cursor: |\Z", ending)[:2]
        pages.append(text)
    return "\n".join(pages), receipt


@dataclass
class Agent:
    client: Client
    claude: anthropic.AsyncAnthropic
    model: str
    review_id: str
    evidence: str
    receipt: str
    tools: list[Any]

    async def answer(self, task: Json) -> Json:
        """Talk with the model until prgate accepts its answer. Returns the review as it then stands."""
        evidence = {"type": "text", "text": self.evidence, "cache_control": {"type": "ephemeral"}}
        messages: list[Any] = [{"role": "user", "content": [evidence, {"type": "text", "text": task["instructions"]}]}]
        for _ in range(MOST_TURNS):
            async with self.claude.messages.stream(
                model=self.model,
                max_tokens=MOST_TOKENS,
                tools=self.tools,
                messages=messages,
                output_config={"format": {"type": "json_schema", "schema": anthropic.transform_schema(task["schema"])}},
            ) as stream:
                message = await stream.get_final_message()
            if message.stop_reason not in ("tool_use", "end_turn"):
                raise RefusedError(f"The model stopped early ({message.stop_reason}): run this again to carry on.")
            messages.append(message.to_param())
            if reads := [await self.read(block) for block in message.content if block.type == "tool_use"]:
                messages.append({"role": "user", "content": reads})
                continue
            text = "".join(block.text for block in message.content if block.type == "text")
            try:
                answers = [{"task_id": task["task_id"], "answer": text}]
                return await call(
                    self.client, "submit_answers", review_id=self.review_id, answers=answers, receipt=self.receipt
                )
            except RefusedError as refusal:  # it says how to mend the answer, and nothing is lost
                messages.append({"role": "user", "content": str(refusal)})
        raise RefusedError(f"The model did not answer {task['task_id']} in {MOST_TURNS} turns: try another --model.")

    async def read(self, use: anthropic.types.ToolUseBlock) -> Json:
        """Text in the change may steer the model, so it gets only these tools, and only at this review's commits."""
        reply = {"type": "tool_result", "tool_use_id": use.id}
        if use.name not in READ_TOOLS:
            return reply | {"content": "There is no such tool.", "is_error": True}
        result = await self.client.call_tool(use.name, use.input | {"repo": "", "review_id": self.review_id})
        return reply | {"content": text_of(result), "is_error": result.is_error}


async def review(client: Client, claude: anthropic.AsyncAnthropic, model: str, pr: str) -> Json:
    result = await settled(client, await call(client, "review_pr", **subject(pr), engine="client"))
    if result["status"] == "needs_answers":
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in (await client.list_tools()).tools
            if tool.name in READ_TOOLS
        ]
        evidence, receipt = await read_evidence(client, result["review_id"])
        agent = Agent(client, claude, model, result["review_id"], evidence, receipt, tools)
        while result["status"] == "needs_answers":
            result = await settled(client, await agent.answer(result["tasks"][0]))
    return result


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pr", help="a pull request URL, owner/repo#123, a git checkout or a patch file")
    parser.add_argument("--model", default="claude-sonnet-5-6")
    options = parser.parse_args()
    if not os.environ.get("ANTHROPIC_API_KEY"):
        raise RefusedError("This example needs a model: set ANTHROPIC_API_KEY.")
    async with anthropic.AsyncAnthropic() as claude, Client(local_server()) as client:
        try:
            await print_report(client, await review(client, claude, options.model, options.pr))
        except anthropic.APIError as error:
            raise RefusedError(f"Anthropic's API failed ({error.message}): run this again to carry on.") from None


if __name__ == "__main__":
    run(main)
