"""A scripted model, for the Anthropic stand-in and for answering `client` tasks."""

import re

from prgate.pipeline.agents.answers import ScoreCard


def finding(file="app.py", quote="return total / count", **fields):
    return {
        "file": file,
        "quote": quote,
        "title": "Division by zero on an empty list",
        "problem": "An empty list makes count zero, and the division raises.",
        "severity": "high",
        "confidence": 0.9,
    } | fields


def card(score=8):
    return dict.fromkeys(ScoreCard.model_fields, score)


def finding_ids(text):
    return re.findall(r"^(F\d+) \[", text, re.MULTILINE)


def rule_all(ruling="confirmed", **fields):
    """A verifier that gives every finding the same ruling."""
    return lambda asked: {
        "rulings": [{"finding_id": id_, "ruling": ruling} | fields for id_ in finding_ids(asked.text)]
    }


def role_of(text):
    """A specialist's name, or another agent's role."""
    return re.search(r"^#+ (?:Role|Specialist): (.+)$", text, re.MULTILINE)[1].replace(" and API", "").replace(" ", "_")


class Asked:
    """A `client` task, in the shape of a request to the stand-in."""

    def __init__(self, task):
        self.text, self.turn = task["instructions"], 0


class Model:
    """Answers by role: `Model(correctness={"findings": [finding()]}, verifier=rule_all("unsettled"))`.

    A script is an answer, a `Reply`, a function of the request, or a list of those, one for each call with the last
    repeated. Roles without one answer that all is well.
    """

    def __init__(self, **scripts):
        self.scripts = scripts
        self.roles = []

    def __call__(self, request):
        role = role_of(request.text)
        script = self.scripts.get(role, DEFAULTS.get(role, {"findings": []}))
        if isinstance(script, list):
            script = script[min(self.roles.count(role), len(script) - 1)]
        self.roles.append(role)
        return script(request) if callable(script) else script


DEFAULTS = {
    "triage": {"intent": "A small change.", "risk": "low"},
    "gatherer": {"excerpts": []},
    "investigator": {"conclusion": "Could not tell.", "findings": []},
    "verifier": rule_all(),
    "prosecutor": {"reason": "It can happen."},
    "defender": {"reason": "It cannot happen."},
    "judge": {"ruling": "confirmed", "reason": "It can happen."},
    "writer": {"summary": "It computes a mean.", "strengths": ["Short."], "improvements": [], "scores": card()},
    "scorer": card(),
    "critic": {"problems": [], "quality": 8},
    "rewriter": {"summary": "Rewritten."},
}
