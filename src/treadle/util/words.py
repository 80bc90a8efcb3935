"""Split text in any script into the words that searches match."""

import re

_UNSPACED_SCRIPTS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_MAX_WORD_LENGTH = 32
_ASCII_FOLDING = "".join(char.lower() if char.isalnum() else " " for char in map(chr, range(128)))


def strip_accents(text: str, *, casefold: bool = False) -> str:
    import unicodedata

    decomposed = unicodedata.normalize("NFKD", text)
    decomposed = decomposed.casefold() if casefold else decomposed
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


def split(text: str) -> list[str]:
    """Split text into lower-case words without accents.

    Scripts that use no spaces give overlapping pairs of characters.
    """
    if text.isascii():
        tokens = text.translate(_ASCII_FOLDING).split()
    else:
        text = strip_accents(text, casefold=True)
        tokens = re.findall(rf"[^\W_{_UNSPACED_SCRIPTS}]+", text)
        for run in re.findall(f"[{_UNSPACED_SCRIPTS}]+", text):
            tokens += [run[at : at + 2] for at in range(len(run))]
    if max(map(len, tokens), default=0) <= _MAX_WORD_LENGTH:
        return tokens
    return [word[:_MAX_WORD_LENGTH] for word in tokens]
