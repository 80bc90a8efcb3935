"""Splitting text in any script into the words that searches match."""

import re

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_LONGEST_WORD = 32
_PLAIN = "".join(char.lower() if char.isalnum() else " " for char in map(chr, range(128)))


def unaccented(text: str) -> str:
    import unicodedata

    decomposed = unicodedata.normalize("NFKD", text)
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))


def split(text: str) -> list[str]:
    """Lower case, without accents. Scripts that use no spaces give overlapping pairs."""
    if text.isascii():
        found = text.translate(_PLAIN).split()
    else:
        import unicodedata

        decomposed = unicodedata.normalize("NFKD", text).casefold()
        text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", decomposed))
        found = re.findall(rf"[^\W_{_UNSPACED}]+", text)
        for run in re.findall(f"[{_UNSPACED}]+", text):
            found += [run[at : at + 2] for at in range(len(run))]
    if max(map(len, found), default=0) <= _LONGEST_WORD:
        return found
    return [word[:_LONGEST_WORD] for word in found]
