"""Several texts as one."""

from collections.abc import Iterable, Sequence


def paragraphs(*texts: str) -> str:
    """Those that are not empty, with a blank line between them."""
    return "\n\n".join(text for text in texts if text)


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few, and how many more there are."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def one_a_line(texts: Iterable[str]) -> str:
    return "\n".join(texts)
