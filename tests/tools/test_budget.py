import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from prgate.tools.budget import SessionBudgets
from prgate.tools.errors import BudgetError


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def test_twenty_concurrent_calls_on_a_budget_of_five_give_five_results():
    budgets = SessionBudgets(5, 60, Clock())

    def attempt(_):
        try:
            return budgets.charge("a").remaining
        except BudgetError as error:
            return str(error)

    with ThreadPoolExecutor(20) as pool:
        results = list(pool.map(attempt, range(20)))
    assert sorted(result for result in results if isinstance(result, int)) == [0, 1, 2, 3, 4]
    (message,) = {result for result in results if isinstance(result, str)}
    assert "budget" in message
    assert "try again in 60 seconds; polling, traces and decisions still work" in message
    assert budgets.charge("b").remaining == 4


def test_calls_come_back_one_by_one_and_refusals_cost_nothing():
    clock = Clock()
    budgets = SessionBudgets(2, 60, clock)
    budgets.charge("a")
    clock.now = 20.5
    assert budgets.charge("a").retry_after_seconds == 40
    clock.now = 50
    with pytest.raises(BudgetError, match="in 10 seconds;"):
        budgets.charge("a")
    clock.now = 60
    assert budgets.peek("a").model_dump() == {
        "limit": 2,
        "remaining": 1,
        "window_seconds": 60,
        "retry_after_seconds": 0,
    }


def test_refunds_never_raise_a_budget_above_its_limit():
    budgets = SessionBudgets(1, 60, Clock())
    budgets.charge("a")
    for session in ("a", "a", "unknown"):
        budgets.refund(session)
        assert budgets.peek(session).remaining == 1


def test_a_budget_of_zero_refuses_everything():
    with pytest.raises(BudgetError):
        SessionBudgets(0, 60).charge("a")


def test_idle_sessions_are_forgotten_while_a_busy_one_is_not():
    clock = Clock()
    budgets = SessionBudgets(20, 10, clock)
    tracemalloc.start()
    for second in range(2000):
        clock.now = second
        budgets.charge("busy")
        budgets.charge(f"passing-{second}")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 200_000
    assert budgets.peek("busy").remaining == 10
