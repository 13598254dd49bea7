"""Findings that people dropped, kept for each repository. They outlive the reviews that they came from."""

from collections.abc import Sequence

from pydantic import BaseModel

from ...tools.errors import NotFoundError
from ..document import Finding
from .database import Database, Transaction


class Memory(BaseModel):
    id: int
    repo: str
    finding: Finding


async def remember(transaction: Transaction, repo: str, dropped: Sequence[Finding]) -> None:
    for finding in dropped if repo else ():  # a bare patch belongs to no repository
        await transaction.rows("INSERT INTO memories (repo, finding) VALUES (?, ?)", repo, finding.model_dump_json())


class Memories:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, repo: str | None) -> list[Memory]:
        """Newest first; of every repository when `repo` is None."""
        condition, values = ("1", ()) if repo is None else ("repo = ?", (repo,))
        rows = await self._database.rows(f"SELECT * FROM memories WHERE {condition} ORDER BY id DESC", *values)
        return [
            Memory(id=row["id"], repo=row["repo"], finding=Finding.model_validate_json(row["finding"])) for row in rows
        ]

    async def forget(self, memory_id: int) -> None:
        if not await self._database.rows("DELETE FROM memories WHERE id = ? RETURNING 1", memory_id):
            raise NotFoundError(f"There is no memory {memory_id}: `prgate memory list` shows them.")
