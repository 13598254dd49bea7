"""Small helpers for the sentences that the pipeline writes."""

CLIPPED = " [...]"


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - len(CLIPPED)] + CLIPPED


def count(number: int, noun: str) -> str:
    """With plain digits, as prompts and stored reasons have them; a report's `counted` groups the thousands."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
