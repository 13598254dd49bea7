"""Answers that come from outside: from the caller's model, or from a person."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import BaseModel

from .agents.schemas import plain_schema
from .document import OpenTask
from .job import digest
from .store.tasks import SavedTask


class AnswersNeededError(Exception):
    """The review stops here, holding nothing, and runs again when these tasks are answered."""

    def __init__(self, tasks: Sequence[SavedTask]) -> None:
        self.tasks = list(tasks)


class Inbox:
    def __init__(self, saved: Mapping[str, SavedTask]) -> None:
        self._saved = saved

    def collect(self, task_id: str, role: str, instructions: str, shape: type[BaseModel]) -> SavedTask:
        """The answered task; raises to ask for it if there is none for these instructions."""
        task = OpenTask(task_id=task_id, role=role, instructions=instructions, answer_schema=plain_schema(shape))
        saved = self._saved.get(task_id)
        if saved is None or saved.answer is None or saved.input_hash != digest(task):
            raise AnswersNeededError([SavedTask(task, digest(task))])
        return saved


def sent_back(saved: SavedTask, objection: str) -> AnswersNeededError:
    return AnswersNeededError([replace(saved, answer=None, objection=objection)])
