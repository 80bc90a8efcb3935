"""Find values assigned to a name such as `password` or `API_KEY`.

They may be in settings, code, commands or prose.
"""

import re
from collections.abc import Iterator

from treadle.privacy import value_heuristics
from treadle.privacy.findings import Finding

KEYWORDS = ("pass", "pwd", "secret", "token", "key", "auth", "credential")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_NAME_SUFFIXES = ("_prod", "_dev", "_1", "_2", "1", "2")
_DIGITS_AND_SYMBOLS = frozenset("0123456789!@#$%^&*+")
_UUID = r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"
_ASSIGNMENT = (
    r"""(?:\\?["']\]?|[`*]{1,2})?"""
    r"(?P<sign>(?:: ?[a-z&]{3,6})?[ \t]{0,40}(?::=|=>|=(?!=))|[ \t]?:(?!:)\*{0,2}|>| is:? | )"
    r"[ \t]{0,40}"
    r"""(?:(?P<quote>\\?["'`“‘])(?P<quoted>[^\n"'`”’]{1,4096}?)\\?["'`”’]"""
    r"""|["']?(?P<bare>(?>(?:[^\s"'`,;<&\\]|&(?!\w+=)){1,4096})))"""
)
# fmt: off
_SECRET_KEY_PREFIXES = (
    "access", "account", "admin", "api", "app", "auth", "client", "encryption", "license", "master",
    "private", "secret", "service", "signing", "subscription",
)
_PROSE_KEYS = ("access key", "api key", "secret key")
_NOT_SECRET = frozenset({
    "cache", "continuation", "cursor", "dedup", "fencing", "foreign", "gpg", "host", "idempotency",
    "next", "page", "pagination", "partition", "primary", "pub", "public", "publishable", "sort",
})
_PROSE_WORDS = frozenset({
    "above", "any", "are", "argon2", "argon2id", "auto", "bcrypt", "below", "blank", "bool",
    "boolean", "bytes", "default", "empty", "enter", "env", "false", "file", "for", "from",
    "hidden", "in", "include", "inherit", "input", "is", "must", "nil", "no", "none", "not", "null",
    "number", "of", "optional", "or", "please", "prompt", "read", "reset", "same", "see", "str",
    "string", "text", "the", "to", "true", "undefined", "unknown", "unset", "varchar", "vault",
    "write", "yes",
})
# fmt: on


def find(text: str, lower: str) -> Iterator[Finding]:
    """Yield each credential that is assigned to a name. `lower` is the text in lower case."""
    if len(lower) != len(text):  # İ becomes two characters
        lower = text.replace("İ", "I").lower()
    for keyword in KEYWORDS:
        start = lower.find(keyword)
        while start >= 0:
            end = _name_end(lower, start + len(keyword))
            if _may_be_assigned(lower[end : end + 80]) and (
                match := re.compile(_ASSIGNMENT).match(text, end)
            ):
                finding = _to_finding(text, match)
                if finding:
                    yield finding
                # A value is read again, as it may hold an assignment, unless it is long.
                if finding or match.end() - end > 200:
                    end = match.end()
            start = lower.find(keyword, end)


def _name_end(lower: str, end: int) -> int:
    for endings in (("word", "wd", "phrase", "_base"), _NAME_SUFFIXES):
        if lower.startswith(endings, end):
            end += next(len(ending) for ending in endings if lower.startswith(ending, end))
    return end


def _may_be_assigned(rest: str) -> bool:
    """Return whether an assignment may follow. It spares plain prose the slow pattern."""
    rest = rest.lstrip("\\\"'`*]")
    if rest.lstrip(" \t").startswith((":", "=", ">")):
        return True
    word = rest.removeprefix(" is").removeprefix(":")[1:].partition(" ")[0]
    return rest[:1] == " " and (len(word) >= 16 or not _DIGITS_AND_SYMBOLS.isdisjoint(word))


def _to_finding(text: str, match: re.Match[str]) -> Finding | None:
    """Return a finding if the matched assignment looks like a real credential."""
    before = text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
    after = text[match.end() : match.end() + 40].partition("\n")[0]
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    kind, is_secret_name = (
        ("API key", True) if before.lower().endswith(_PROSE_KEYS) else _classify_name(name)
    )
    separator, bare = match["sign"].strip(), match["bare"]
    start = match.start("bare" if bare else "quoted")
    value = bare.rstrip(".:)]}*") if bare else match["quoted"]
    if not kind or len(value) < 4 or value_heuristics.is_placeholder(bare or value):
        return None
    if value_heuristics.is_placeholder(value) or _is_reference(value, name, bare=bool(bare)):
        return None
    if separator == ">" and not (before.endswith(f"<{name}") and after.startswith("</")):
        return None
    if not is_secret_name and len(value) == 36 and re.fullmatch(_UUID, value):
        return None
    if not separator and re.fullmatch(r"[a-z]*#\d+|[\w-]+\.[a-z]{1,4}(?::\d+)*", value):
        return None  # "the password bug#12", "the password validator.py:42"
    in_prose = separator in ("", "is", "is:") and not name.startswith("--")

    if " " not in value and len(value) >= 16 and value_heuristics.looks_random(value):
        # Hashes and ids are called keys too.
        is_assigned = bool(separator) or not in_prose
        is_credential = is_secret_name or (is_assigned and (name.isupper() or kind == "token"))
    elif not is_secret_name:
        is_credential = kind == "token" and not in_prose and _is_mixed(value, 8)
    elif in_prose or not separator:
        is_plausible = bool(separator) or kind == "password" or not in_prose
        is_credential = is_plausible and _is_mixed(value, 7)
    elif _is_mixed(value, 6) or (kind == "password" and value.isdigit()):
        is_credential = True
    elif not _PROSE_WORDS.isdisjoint(value.lower().split()) or (
        kind != "password" and len(value) < 6
    ):
        is_credential = False
    elif not bare or separator == ">":
        # A few words are more likely a label or a message than a passphrase.
        is_credential = " " not in value or (
            kind == "password" and (name.isupper() or value.count(" ") > 2)
        )
    else:
        is_credential = _is_setting(match, name, before.removesuffix(name), after)
    return (start, start + len(value), kind) if is_credential else None


def _is_setting(match: re.Match[str], name: str, before: str, after: str) -> bool:
    """Return whether a plain unquoted word is the value itself, as in a .env or YAML file."""
    word = match["bare"].rstrip(".:]}*")
    if word.endswith(("ed", "ing", ")")) or after[:1] == "," or name.startswith(("self.", "this.")):
        return False  # a state such as "rotated", or code
    if match["sign"] == "=" and match.start("bare") == match.end("sign"):
        return not word.isdigit() and (name.isupper() or "_" not in word)
    alone = not before.strip(" \t-") and after.strip()[:1] in ("", "#")
    # Capitals would make it a type, and after a bare "secret" it is usually a secret's name.
    return alone and word.islower() and "_" not in word and name != "secret"


def _classify_name(name: str) -> tuple[str, bool]:
    """Return the kind of credential that a name holds, and whether the name alone shows it."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if words and words[-1] in ("base", "prod", "dev"):
        words.pop()
    if not words or not _NOT_SECRET.isdisjoint(words[-2:]):
        return "", False
    last, joined = words[-1], "".join(words)
    if last.endswith(("password", "passwd", "passphrase")) or last == "pwd":
        return "password", True
    if last in ("pass", "sshpass"):  # tests and compilers have passes too
        return "password", "_" in name and (name.isupper() or words[0] in ("db", "smtp"))
    if last.endswith("secret"):
        return "secret", True
    if last.endswith("token"):  # parsers and models have tokens too
        named = joined.removesuffix("token").endswith(
            (*_SECRET_KEY_PREFIXES, "refresh", "bot", "bearer")
        )
        return "token", named or name.isupper()
    if joined.endswith("secretaccesskey"):
        return "AWS secret access key", True
    if last.endswith("key"):
        return "API key", joined.removesuffix("key").endswith(_SECRET_KEY_PREFIXES)
    return ("secret", name[0] == "_") if last in ("auth", "credential") else ("", False)


def _is_reference(value: str, name: str, *, bare: bool) -> bool:
    """Return whether the value points to the secret: a path, URL, variable or other code."""
    if bare and "_" in name and name.islower() and name.replace("_", "") in value.lower():
        return True  # a type or a variable of the same name
    if value_heuristics.looks_random(value) and "://" not in value and "(" not in value:
        return False
    if re.match(r"[~.]{0,2}/|[A-Za-z]:\\|[\w+]+://|arn:|\w+/[\w./:-]+$", value):
        return True
    if re.fullmatch(r"[A-Za-z_][\w-]*+(?:(?:\??\.|::|:|->)[A-Za-z_][\w-]*+)+!?", value):
        return not _is_mixed(value, 6) or bare
    return bare and bool(re.match(r"[!&*$@]?[A-Za-z_][\w.:]*+!?[(\[]|[!&*][A-Za-z_]+$", value))


def _is_mixed(value: str, min_length: int) -> bool:
    """Return whether a value mixes letters with digits or symbols, unlike a word or jargon."""
    return (
        len(value) >= min_length
        and " " not in value
        and any(map(str.isalpha, value))
        and not _DIGITS_AND_SYMBOLS.isdisjoint(value)
        and not re.match(
            r"(?i)(?:sha|base|utf|aes|rsa|md|argon|pbkdf|u?int|oauth|[ehr]s|ed)-?\d", value
        )
        and not (
            "-" in value
            and value_heuristics.looks_like_words(value)
            and not re.search(r"\d{3}", value)
        )
    )
