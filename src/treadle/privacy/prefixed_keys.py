"""The stand-in for Kingfisher where that has no build: any vendor's prefix before a random part."""

import re
from collections.abc import Callable, Iterator

from treadle.privacy import values
from treadle.privacy.findings import Finding

_PREFIXED_KEY = (
    r"(?<![\w./+-])(?!sha\d|md5|commit)"
    r"(?:(?:[A-Za-z][A-Za-z\d]{1,11}[_.-]){1,3}[A-Za-z\d][\w-]{29,199}|[A-Za-z]{2,6}[\da-f]{32})"
    r"(?![\w/+=-]|\.\w)"
)


def _find_prefixed_keys(text: str, is_key_like: Callable[[str], bool]) -> Iterator[Finding]:
    """Yield words made of any prefix and a random part: the fallback for Kingfisher."""
    for match in re.finditer(_PREFIXED_KEY, text, re.ASCII):
        word = match[0]
        is_random = re.search(r"[A-Za-z\d]{24}", word) and is_key_like(word)
        if is_random and not values.is_placeholder(word):
            yield *match.span(), "key of an unknown vendor"
