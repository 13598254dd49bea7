"""Call budgets for each session, on a rolling window."""

import math
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable

from pydantic import BaseModel

from .errors import BudgetError


class Allowance(BaseModel):
    limit: int
    remaining: int
    window_seconds: float
    retry_after_seconds: int  # 0 while calls remain


class SessionBudgets:
    def __init__(self, calls: int, window_seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._calls = calls
        self._window = window_seconds
        self._clock = clock
        self._lock = threading.Lock()
        self._expiries: OrderedDict[str, deque[float]] = OrderedDict()  # least recently charged first

    def charge(self, session: str) -> Allowance:
        """Spend one call and say what is left. A refused call costs nothing."""
        with self._lock:
            now = self._clock()
            self._forget_idle(now)
            before = self._allowance(session, now)
            if not before.remaining:
                raise BudgetError(
                    f"This session's budget of {self._calls} calls in {self._window:g} seconds is used up: "
                    f"try again in {before.retry_after_seconds} seconds; polling, traces and decisions still work."
                )
            self._expiries.setdefault(session, deque()).append(now + self._window)
            self._expiries.move_to_end(session)
            return self._allowance(session, now)

    def refund(self, session: str) -> None:
        """Give back the newest call."""
        with self._lock:
            if expiries := self._expiries.get(session):
                expiries.pop()

    def peek(self, session: str) -> Allowance:
        with self._lock:
            return self._allowance(session, self._clock())

    def _allowance(self, session: str, now: float) -> Allowance:
        expiries = self._expiries.get(session, deque[float]())
        while expiries and expiries[0] <= now:
            expiries.popleft()
        remaining = max(self._calls - len(expiries), 0)
        wait = expiries[0] - now if expiries else self._window
        return Allowance(
            limit=self._calls,
            remaining=remaining,
            window_seconds=self._window,
            retry_after_seconds=0 if remaining else math.ceil(wait),
        )

    def _forget_idle(self, now: float) -> None:
        while self._expiries:
            session, expiries = next(iter(self._expiries.items()))
            if expiries and expiries[-1] > now:
                return
            del self._expiries[session]
