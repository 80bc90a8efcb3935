"""Find keys that their vendors mark with a prefix."""

import re
from collections.abc import Iterator

from treadle.privacy import value_heuristics
from treadle.privacy.findings import Finding

_MIN_KEY_LENGTH = 20
_LONG_WORD, _WORDS_AS_X = b"x" * _MIN_KEY_LENGTH, (b" " * 33).ljust(256, b"x")
_ANY_TAIL = r"[\w-]{16,}"
_ALPHANUMERIC_TAIL = r"[A-Za-z\d]{30,}"
# Each is (kind, prefixes, pattern of the rest). Repeats that can backtrack are bounded, for speed.
_KEYS = (
    ("AWS access key id", "AKIA ASIA", r"[A-Z\d]{16}(?![A-Za-z\d])"),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{16,}"),
    ("GitLab token", "glpat- gldt- glrt- glptt- glcbt-", _ANY_TAIL + r"(?:\.\w\w\.\w{9})?"),
    ("Slack token", "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", _ANY_TAIL),
    ("Slack webhook", "hooks.slack.com/services/", r"\w{1,20}/\w{1,20}/\w{16,}"),
    ("Discord webhook", "discord.com/api/webhooks/", r"\d{1,24}/[\w-]{30,}"),
    ("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"\w{12,}"),
    ("Anthropic key", "sk-ant-", _ANY_TAIL),
    ("OpenRouter key", "sk-or-", _ANY_TAIL),
    ("OpenAI key", "sk-", r"[\w-]{20,}"),
    ("Google API key", "AIza", r"[\w-]{30,}"),
    ("Google OAuth credential", "GOCSPX- ya29.", _ANY_TAIL + r"(?:\.[\w-]+)*"),
    ("Treadle hub token", "trd_", r"[\w-]{43}"),
    ("npm token", "npm_", _ALPHANUMERIC_TAIL),
    ("PyPI token", "pypi-", r"[\w-]{40,}"),
    ("Hugging Face token", "hf_", _ALPHANUMERIC_TAIL),
    ("Groq key", "gsk_", _ALPHANUMERIC_TAIL),
    ("xAI key", "xai-", _ALPHANUMERIC_TAIL),
    ("SendGrid key", "SG.", r"[\w-]{16,32}\.[\w-]{16,}"),
    ("Docker Hub token", "dckr_pat_ dckr_oat_", _ANY_TAIL),
    ("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _ALPHANUMERIC_TAIL),
    ("Vault token", "hvs. hvb.", r"[\w-]{24,}"),
    ("age secret key", "AGE-SECRET-KEY-", _ALPHANUMERIC_TAIL),
    ("JSON Web Token", "eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{3,}+\.[\w-]*"),
)
_RULES = [(kind, prefix, rest) for kind, prefixes, rest in _KEYS for prefix in prefixes.split()]


def has_long_word(text: str) -> bool:
    """Return whether any word is as long as the shortest key. Far quicker than splitting."""
    return _LONG_WORD in text.encode("ascii", "replace").translate(_WORDS_AS_X)


def find(text: str) -> Iterator[Finding]:
    if not has_long_word(text):
        return
    long_words = " ".join([word for word in text.split() if len(word) >= _MIN_KEY_LENGTH])
    for kind, prefix, rest in _RULES:
        if prefix not in long_words:
            continue
        # A key starts a word, or follows a line break that JSON spelled out.
        start = re.escape(prefix)
        pattern = rf"{start}(?:(?<![A-Za-z\d]{start})|(?<=\\[nt]{start}))({rest})"
        for match in re.finditer(pattern, text, re.ASCII):
            if not (
                value_heuristics.is_placeholder(match[1])
                or value_heuristics.looks_like_words(match[1])
            ):
                yield match.start(), match.end(), kind
