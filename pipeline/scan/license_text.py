"""Recognises a licence in a licence file, an SPDX header or a manifest's field."""

import re

_OPENING_CHARS = 2000
_TITLES = {
    r"gnu affero general public license,? version 3": "AGPL-3.0-only",
    r"gnu lesser general public license,? version 3": "LGPL-3.0-only",
    r"gnu lesser general public license,? version 2\.1": "LGPL-2.1-only",
    r"gnu library general public license,? version 2": "LGPL-2.0-only",
    r"gnu general public license,? version 3": "GPL-3.0-only",
    r"gnu general public license,? version 2": "GPL-2.0-only",
    r"mozilla public license,? (version|v\.) 2\.0": "MPL-2.0",
    r"eclipse public license - v 2\.0": "EPL-2.0",
    r"apache license,? version 2\.0": "Apache-2.0",
    r"server side public license": "SSPL-1.0",
    r"business source license 1\.1": "BUSL-1.1",
    r"elastic license 2\.0": "Elastic-2.0",
    r"\bmit licen[cs]e|permission is hereby granted, free of charge, to any person obtaining a copy": "MIT",
    r"redistribution and use in source and binary forms.*endorse or promote": "BSD-3-Clause",
    r"redistribution and use in source and binary forms": "BSD-2-Clause",
    r"permission to use, copy, modify, and(/or)? distribute this software for any purpose": "ISC",
    r"free and unencumbered software released into the public domain": "Unlicense",
    r"cc0 1\.0 universal": "CC0-1.0",
}
_HEADER = re.compile(r"[\s#/*;<!%.-]{0,20}SPDX-License-Identifier:\s*([\w(][\w.+() -]{0,200}?)\s*(?:\*/|-->)?\s*$")
_FIELD = re.compile(r"""\s{0,4}"?license"?\s*[:=]\s*(?:\{\s*text\s*=\s*)?["']([^"']{1,200})["']""")


def in_license_file(text: str) -> str | None:
    """The licence named first: the text of one licence often mentions others."""
    opening = " ".join(text[:_OPENING_CHARS].lower().replace("#", " ").split())
    found = [(match.start(), name) for title, name in _TITLES.items() if (match := re.search(title, opening))]
    return min(found, key=lambda pair: pair[0])[1] if found else in_header(text.partition("\n")[0])


def in_header(line: str) -> str | None:
    found = _HEADER.match(line[:_OPENING_CHARS])
    return found[1] if found else None


def in_manifest(line: str) -> str | None:
    found = _FIELD.match(line)
    return found[1] if found else None
