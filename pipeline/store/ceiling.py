"""Each caller's tool calls in the last hour, across sessions, processes and restarts."""

import math
import time

from ...tools.errors import BudgetError
from .database import Database

HOUR = 3600


class Ceiling:
    """A caller's calls are numbered, so the check is one look-up: is the call `limit` places back an hour old?"""

    def __init__(self, database: Database, limit: int) -> None:
        self._database = database
        self.limit = limit

    async def charge(self, caller: str, wanted: int) -> int:
        """Spend one call, and say how many of the `wanted` further ones the ceiling leaves."""
        now = time.time()
        charged = await self._database.rows(
            "WITH next AS (SELECT coalesce(max(number), 0) + 1 AS number FROM tool_calls WHERE caller = ?1) "
            "INSERT INTO tool_calls SELECT ?1, number, ?2 FROM next WHERE NOT EXISTS "
            "(SELECT 1 FROM tool_calls WHERE caller = ?1 AND number = next.number - ?3 AND at > ?2 - ?4) "
            "RETURNING number",
            caller,
            now,
            self.limit,
            HOUR,
        )
        if not charged:
            _, wait = await self.remaining(caller)
            raise BudgetError(
                f"The hourly call budget of {self.limit}, for all your sessions, is used up: wait {wait} seconds. "
                "Polling, traces and decisions still work."
            )
        number: int = charged[0]["number"]
        if number % self.limit == 0:
            await self._database.rows("DELETE FROM tool_calls WHERE caller = ? AND at < ?", caller, now - HOUR)
        return wanted if number + wanted <= self.limit else min(wanted, (await self.remaining(caller))[0])

    async def remaining(self, caller: str) -> tuple[int, int]:
        """The calls left, and the seconds until there is one."""
        now = time.time()
        [(used, oldest)] = await self._database.rows(
            "SELECT count(*), min(at) FROM "
            "(SELECT at FROM tool_calls WHERE caller = ? AND at > ? ORDER BY number DESC LIMIT ?)",
            caller,
            now - HOUR,
            self.limit,
        )
        return self.limit - used, 0 if used < self.limit else math.ceil(oldest + HOUR - now)
