"""The calling agent does the thinking: tasks go back in the tool result, and its answers are checked like any other."""

from ...tools.joining import paragraphs
from ..agents.roster import Answer, prompt
from ..inbox import Inbox, sent_back
from ..trace import Step
from .base import Task, UnusableAnswerError


class ClientEngine:
    thinks = True
    one_mind = True
    priced = False

    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox

    async def answer(self, task: Task[Answer], record: Step) -> Answer:
        tools = prompt("caller_tools") if task.tools else ""
        instructions = paragraphs(task.instructions, tools, prompt("system"), task.background, task.material)
        saved = self._inbox.collect(record.step, task.agent.role, instructions, task.agent.answer)
        answer = task.agent.answer.model_validate_json(saved.answer or "")
        if task.check:
            try:
                await task.check(answer, set())
            except UnusableAnswerError as objection:
                raise sent_back(saved, str(objection)) from objection
        record.model, record.read_to = "the caller's model", saved.read_to
        return answer
