"""Turns the bytes of a file or a patch into text, whatever wrote them."""

import codecs

_SAMPLE_BYTES = 8000

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_ESCAPES_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_CONTROLS = dict.fromkeys([*range(0x07), *range(0x0E, 0x1B), *range(0x1C, 0x20), 0xFFFD])


def decode(data: bytes) -> str:
    """Never fails. A byte that is not UTF-8 is read as Latin-1, so a line reads the same alone as in its file."""
    if encoding := _wide_encoding(data):
        return data.decode(encoding, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape").translate(_ESCAPES_AS_LATIN_1)


def is_binary(data: bytes) -> bool:
    """Like git's test for a NUL byte, except that UTF-16 is text and a stray NUL cannot hide a source file."""
    sample = data[:_SAMPLE_BYTES]
    if b"\0" not in sample:
        return False
    return not _is_legible(sample.decode(_wide_encoding(sample) or "utf-8", "replace"))


def split_lines(text: str) -> list[str]:
    """Lines as git counts them: form feeds and carriage returns end nothing."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def whole_lines(text: str) -> list[str]:
    """The same lines, each with its own ending."""
    *ended, last = text.split("\n")
    return [line + "\n" for line in ended] + ([last] if last else [])


def _is_legible(text: str) -> bool:
    return (len(text) - len(text.translate(_CONTROLS))) * 100 <= len(text)


def _wide_encoding(data: bytes) -> str:
    for mark, encoding in _WIDE_MARKS.items():
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE_BYTES]
    if len(sample) >= 8 and b"\0" in sample:
        for encoding, high_bytes in (("utf-16-le", sample[1::2]), ("utf-16-be", sample[::2])):
            # From its very start, or this could be an ordinary patch of a UTF-16 file.
            mostly_latin = high_bytes.startswith(b"\0") and high_bytes.count(0) > 0.7 * len(high_bytes)
            if mostly_latin and _is_legible(sample.decode(encoding, "ignore")):
                return encoding
    return ""
