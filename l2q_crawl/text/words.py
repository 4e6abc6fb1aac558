"""Words: the one definition that indexes, classifiers and queries share."""

import unicodedata

import regex

# Scripts written without spaces are cut into characters, as search engines do.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
WORD = rf"[{UNSPACED}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+"

WORD_PATTERN = regex.compile(WORD, regex.VERSION1)
_SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(rf"([{UNSPACED}{_SOUTHEAST_ASIAN}ー]+)")
_SOUTHEAST_ASIAN_RUN = regex.compile(rf"[{_SOUTHEAST_ASIAN}]+")
_UNSPACED_GAP = regex.compile(rf"(?<=[{UNSPACED}ー]) (?=[{UNSPACED}ー])")
_ASCII_BREAKS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
_TYPOGRAPHY = "\u2018\u2019“”–—·•©£€"  # often all that is not ASCII in a text
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
# Letters that Unicode does not take apart.
_PLAIN_LETTERS = str.maketrans(dict(zip("łøđħıßæœ", "l o d h i ss ae oe".split(), strict=True)))


def fold(text: str) -> str:
    """Lower case, in one Unicode form."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).lower()


def aspect_key(name: str) -> str:
    """Names of aspects that differ only in case, spacing or a full stop have the same key."""
    return " ".join(fold(name).split()).rstrip(".")


def words(text: str) -> list[str]:
    """The folded words of a text, in order."""
    bare = _without_typography(text)
    return folded_words(bare.lower() if bare.isascii() else fold(text))


def folded_words(text: str) -> list[str]:
    """The words of a text that is folded already."""
    # Bytes translate many times faster than the pattern matches, so it sees only what they cannot.
    text = _without_typography(text)
    if text.isascii():
        return text.encode().translate(_ASCII_BREAKS).decode().split()
    spaced = text.encode(errors="surrogatepass").translate(_ASCII_BREAKS)
    chunks = spaced.decode(errors="surrogatepass").split()
    return [word for c in chunks for word in ((c,) if c.isascii() else WORD_PATTERN.findall(c))]


def _without_typography(text: str) -> str:
    for mark in "" if text.isascii() else _TYPOGRAPHY:
        text = text.replace(mark, " ")
    return text


def dictionary_words(text: str) -> list[str]:
    """The words of a folded text, with unspaced scripts cut by ICU's dictionaries."""
    from icu4py.breakers import WordBreaker

    found = []
    for position, part in enumerate(_UNSPACED_RUN.split(text)):
        if position % 2:
            found += [word for word in WordBreaker(recomposed(part), "en") if word[0].isalnum()]
        else:
            found += folded_words(part)
    return found


def recomposed(text: str) -> str:
    """Folding takes the Thai and Lao vowel "am" apart. Dictionaries and engines hold it whole."""
    return text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")


def indexed_words(text: str) -> list[str]:
    """`words` for an index of any language, which must find a Thai word within its clause."""
    if text.isascii() or not _SOUTHEAST_ASIAN_RUN.search(text):
        return words(text)
    return words(_SOUTHEAST_ASIAN_RUN.sub(_with_spaces, fold(text)))


def _with_spaces(run: regex.Match[str]) -> str:
    return f" {' '.join(dictionary_words(run[0]))} "


def scripts_apart(text: str) -> str:
    """With spaces around unspaced scripts, so that an address or a year within them stands out."""
    return " ".join(_UNSPACED_RUN.split(text))


def rejoined(phrase: str) -> str:
    """Undo the cut into characters."""
    whole: str = _UNSPACED_GAP.sub("", phrase)
    return whole


def unspaced(text: str) -> str:
    """Remove all white space, so that a quote is found however a page wraps it."""
    return "".join(text.split())


def unaccented(text: str) -> str:
    """The text without accents on Latin letters, so that José equals Jose."""
    if text.isascii():
        return text
    bare: str = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare)


def plain_spelling(folded: str) -> str:
    """A folded text as it is typed without Latin accents and ligatures: łódź is lodz."""
    return folded if folded.isascii() else unaccented(folded).translate(_PLAIN_LETTERS)


def plain_words(text: str) -> list[str]:
    """`indexed_words` in their plain spelling, which is what a search compares."""
    return list(map(plain_spelling, indexed_words(text)))
