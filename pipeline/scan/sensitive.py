"""Recognises code where a mistake is a vulnerability."""

import re

from ...tools.changes import FileDiff
from ..policy import Config
from ..policy.paths import matches, paths_of
from .lines import is_comment
from .model import FileKind

_PATH_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SENSITIVE_PATH_WORD = re.compile(
    r"o?auth[nz]?|authenticat\w+|authori[sz]\w+|login|passwords?|credentials?|secrets?|crypto\w*|security|permissions?"
    r"|acl|rbac|iam|jwt|saml|sso|oidc|csrf|cors|tls|ssl|sandbox|sanitiz\w+|payments?|codeowners|sudoers|npmrc"
)
_NAME = re.compile(r"[A-Za-z_][\w.]*\(?")
_TOPICS = {
    "authentication": r"(?:.*[._])?(?:jwt\.|authenticate|authori[sz]e(?:d|\(|$)|is_?admin"
    r"|is_?authenticated|is_?superuser"
    r"|(?:has|check|require)s?_?(?:permission|role|auth(?!or)|access|password)|login_required|permission_classes|csrf"
    r"|verify_?(?:token|signature|password)|set_?cookie|httponly|allow_?origins?|preauthorize)",
    "cryptography": r"(?:.*[._])?(?:hmac|bcrypt|scrypt|argon2|pbkdf2|(?:en|de)crypt|cipher|compare_digest|x509\."
    r"|constanttimecompare|timingsafeequal|sslcontext|tls\.config|insecureskipverify)|(?:crypto|cryptography|ssl)\.\w",
    "running commands": r"subprocess\.|os\.(?:system|popen|exec[lv])|exec\.command|child_process|processbuilder"
    r"|(?:eval|exec|execsync|execfile|spawnsync|system|popen|shell_exec)\(|.*create_subprocess",
    "deserialisation": r"(?:c?pickle|marshal|dill|joblib|torch)\.loads?\(|yaml\.(?:unsafe_)?load\(|unserialize\("
    r"|objectinputstream|binaryformatter|.*\.extractall\(",
    "raw HTML": r".*(?:innerhtml|mark_safe|html_safe)|template\.html\(",
}
_TOPIC = re.compile("(?m)^(?:" + "|".join(f"({pattern})" for pattern in _TOPICS.values()) + ")")
_SQL = re.compile(r"SELECT .{1,200} FROM |INSERT INTO |UPDATE \S{1,80} SET |DELETE FROM |WHERE \S{1,80} ?(?:=|IN|LIKE)")
_LONGEST_NAME = 100


def sensitivity(file: FileDiff, kind: FileKind, config: Config) -> str:
    """Why the file is sensitive, or nothing. Removed lines count: deleting a check is a change to it."""
    if any(matches(config.sensitive, path) for path in paths_of(file)):
        return "is listed as sensitive"
    if kind == "workflow":
        return "is a workflow"
    if kind not in ("source", "config"):
        return ""
    for word in _PATH_WORD.findall(" ".join(paths_of(file))):
        if _SENSITIVE_PATH_WORD.fullmatch(word.lower()):
            return f"has “{word}” in its path"
    changed = (line[1:] for hunk in file.hunks for line in hunk.lines if line.startswith(("+", "-")))
    code = "\n".join(line for line in changed if not is_comment(line))
    names = sorted(name for name in set(_NAME.findall(code.lower())) if len(name) <= _LONGEST_NAME)
    if found := _TOPIC.search("\n".join(names)):
        return f"touches {list(_TOPICS)[(found.lastindex or 1) - 1]}"
    return "touches SQL" if _SQL.search(code) else ""
