"""The ways in which one name is written, as patterns over `plain` text."""

import re
import unicodedata
from functools import lru_cache

import nameparser
import regex
from cleanco import basename

from l2q_crawl.text.words import unaccented

_LOOKALIKES = dict(zip("øØłŁđĐıёЁ’‘ʼ‐‑", "oOlLdDiеЕ'''--", strict=True)) | {"ß": "ss", "æ": "ae"}
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})

HONORIFIC = r"(?:Dr|Prof|Professor|Mr|Mrs|Ms|Sir|Dame|Rev)\b\.?"
_TITLES = re.compile(rf"^(?:(?:{HONORIFIC}|The) +)+", re.IGNORECASE)
LEGAL_SUFFIX = (
    r"(?:,? (?:& |and )?(?:(?i:inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp"
    r"|plc|gmbh|pty|pte|oyj)|AG|SE|KG|AB|ASA|Oy|S\.?A|N\.?V|B\.?V|S\.?p\.?A|A/S)\b\.?)+"
)
_LEGAL_FORM = re.compile(rf"{LEGAL_SUFFIX}$|株式会社|(?:股份)?有限公司|^(?:ООО|ПАО|АО) ")
_SYLLABLE = re.compile(r"(?i)(?=.*[aeiouy])[a-z]{1,3}")
_NUMERAL = re.compile(r"[IVX]+")
_MODEL_CODE = re.compile(r"[A-Za-z][A-Za-z-]*\d[\w-]*")
_DOMAIN = re.compile(r"(?i)(?:www\.)?(?P<label>[a-z]{8,})(?:\.[a-z]{2,4}){1,2}")
VARIANT = r"Pro|Max|Plus|Ultra|Mini|Lite|Ti|XL|FE|SE|Mark I[IV]+"  # each makes another model
# In "Ultra-thin" and "Ultra High-end", the word only describes the product.
_NO_VARIANT = rf"(?!\+|(?<=\d)\.\d| (?-i:(?:{VARIANT}|{VARIANT.upper()}|mini)\b(?! ?\w*-[a-z])))"
_CODE_PART = re.compile(r"[^\W\d_]+(?=\d{3})|[^\W_]+")  # "QS 460" is QS460, but "a 4" is no A4
# Shapes that the name parser's lists miss: "Univ.-Prof. Dr. h.c." and "FREng".
_DOTTED_TITLES = re.compile(r"^(?:\w{2,}\.[ -]+)*(?:Dr|Prof)\.(?:[ -]+(?:Dr\.|[a-z.]+\.))* ")
_POST_NOMINALS = re.compile(r",? [A-Z]{2,3}[a-z]{1,4}(?:,? [A-Z]{2}\w*)*$")
_parsed = lru_cache(4096)(nameparser.parse)
_SYNONYMS = [("saint", "st"), ("mount", "mt"), ("fort", "ft"), ("and", "&")]
_SAME = {word: f"(?:{'|'.join(group)})" for group in _SYNONYMS for word in group}

# These scripts put no space between a name and its neighbours or its particles.
_JOINED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# It has both cases. Left to ignore case, it would take milliseconds to compile, for every name.
_LETTER = rf"(?-i:[[\p{{L}}\p{{N}}\p{{M}}]--[{_JOINED}]])"
_TOKEN = regex.compile(rf"(?V1)[{_JOINED}]|{_LETTER}+(?:\+\+|[+#](?!\w))?|&")
_IS_JOINED = regex.compile(rf"[{_JOINED}]")
_DECLINED = regex.compile(r"[\p{Cyrillic}\p{Greek}\p{Armenian}\p{Georgian}]{3}")
_PREFIXED = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
_ENDING = re.compile(r"(?<=...)(?:[иыо]й|ая|[οηαόήά]ς|[аяоеиыьйαηοάήόaeiouy])$")
_GAP = r"[\s.'·・_–-]{0,3}"


def plain(text: str) -> str:
    """The text without the differences that spell no other name. Case is kept."""
    if text.isascii():
        return text
    bare = unaccented(unicodedata.normalize("NFKC", text.replace("™", "")))
    return _LOOKALIKE.sub(lambda found: _LOOKALIKES[found[0]], bare)


def spellings(name: str) -> list[str]:
    """The plain name, and that with umlauts written out."""
    composed = unicodedata.normalize("NFC", name)
    return list(dict.fromkeys([plain(name), plain(composed.translate(_UMLAUTS))]))


def bare(name: str) -> str:
    """The name without titles, credentials and legal form."""
    company = _without_legal_form(name)
    short = _without_credentials(name) if company == name else company
    return _TITLES.sub("", short).strip(' «»"') or name


def has_legal_form(name: str) -> bool:
    return _without_legal_form(name) != name


def untitled(name: str) -> str:
    """A person's name without any title. "Judge" may be one, but so may "Canon" and "General"."""
    if not is_personal(name) or len(name.split()) < 3:
        return name
    rest = name.removeprefix(_parsed(name).title).strip()
    return rest if is_personal(rest) else name


def name_parts(name: str) -> list[str]:
    """The words of a person's name, of which the last is the family name with its particles."""
    parts = name.split()
    family = _parsed(name).family if len(parts) > 2 else ""
    given = name.removesuffix(f" {family}")
    return [*given.split(), family] if given != name else parts


@lru_cache(4096)
def _without_legal_form(name: str) -> str:
    base: str = basename(name)
    tail = name.removeprefix(base).strip(" ,")
    # "Sa" and "Teo" are family names too, and "Spa" is a word.
    is_word = _SYLLABLE.fullmatch(tail) and (tail.istitle() or name.isupper() or name.islower())
    has_form = base and name.startswith(base) and re.search(r"\w", tail) and not is_word
    # The library leaves the "(Pty" of "(Pty) Ltd".
    return _LEGAL_FORM.sub("", re.sub(r" \(\w+$", "", base) if has_form else name)


def _without_credentials(name: str) -> str:
    if len(name.split()) < 3:
        return name
    short = _POST_NOMINALS.sub("", _DOTTED_TITLES.sub("", name))
    name = short if is_personal(short) else name
    parsed = _parsed(name)
    rest = name.removeprefix(parsed.title) if "." in parsed.title else name
    # A numeral tells a son from his father, and a sequel from the original.
    if parsed.suffix and not _NUMERAL.fullmatch(parsed.suffix):
        first = re.escape(parsed.suffix.split()[0].rstrip(","))
        rest = re.sub(rf",? +{first}(?!\w).*", "", rest)
    return rest.strip() if is_personal(rest.replace(",", "")) else name


def tokens(name: str) -> list[str]:
    found: list[str] = _TOKEN.findall(name)
    return found


def root(token: str) -> str:
    """The part of a word that its inflected forms share."""
    return _ENDING.sub("", token.lower())


def phrase(name: str, *, inflected: bool = False) -> str:
    """A pattern for the name's words in order. Latin ones take endings only if `inflected`."""
    parts = tokens(name)
    if not parts:  # "Wow!!!" does not name the band
        return rf"(?<![^\s\"'(“]){regex.escape(name)}(?![\w{regex.escape(name[-1])}])"
    body = _GAP.join(_word(part, inflected) for part in parts)
    before = "" if _IS_JOINED.match(parts[0]) else f"(?<!{_LETTER})"
    after = "" if _IS_JOINED.match(parts[-1]) else rf"(?!{_LETTER}|\+\+|#)"
    return before + body + after + (_NO_VARIANT if len(parts) > 1 and _has_digit(name) else "")


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))


def _word(token: str, inflected: bool) -> str:
    if same := _SAME.get(token.lower()):
        return same
    if _DECLINED.match(token) or (inflected and len(token) > 3):
        return rf"{regex.escape(root(token))}\p{{L}}{{0,3}}"
    clitics = "[وبلفكבלמהושכ]{0,2}" if _PREFIXED.match(token) else ""
    return f"{clitics}{regex.escape(token)}"


def personal(parts: list[str]) -> str:
    """A pattern for the forms that a person's name takes. It captures `middle` names."""
    *particles, family = parts[-1].split()
    first, last = (regex.escape(part).replace(r"\-", "[- ]?") for part in (parts[0], family))
    if particles:
        last = f"(?:{' '.join(map(regex.escape, particles))} )?{last}"
    short = "|".join(regex.escape(parts[0][:length]) for length in range(3, len(parts[0])))
    given = f"(?:{first}|{short})" if short else first
    initial = regex.escape(parts[0][0].upper())
    own_middle = "".join(f"|{regex.escape(part)} " for part in parts[1:-1])
    middle = rf"(?P<middle>(?:(?-i:\p{{Lu}}(?:\. ?| )|\p{{Lu}}\p{{Ll}}+ ){own_middle}){{1,3}}?)"
    forms = [
        rf"{given} (?:[\"“(]\w+[\"”)] )?{middle}?{last}",
        rf"(?P<turned>{last},? {first})(?: (?P<middle>(?-i:\p{{Lu}}))(?=\.))?",
        rf"(?-i:{initial}(?:\.? ?-?\p{{Lu}}){{0,2}})(?:\. ?| ){last}",
        rf"{last},? (?-i:{initial}\p{{Lu}}{{0,2}})",
        rf"{HONORIFIC} {last}",
    ]
    return rf"(?<!{_LETTER})(?:{'|'.join(forms)})(?!{_LETTER})"


def model(name: str) -> str:
    """If the name ends in a model code, a pattern for the brand and that code, or else nothing.

    Shops vary the words between, and append letters: "Lumo QS460IS". One letter or a numeral
    makes another model, as in "T500s" and "TX100II". After a code with several letters, one more
    may be only a colour's, as in "ZX-TR50K", and is captured as `variant`.
    """
    brand, *rest = name.split()
    if not rest or not _MODEL_CODE.fullmatch(rest[-1]) or not tokens(brand):
        return ""
    code = _GAP.join(_CODE_PART.findall(rest[-1]))
    variant = r"|(?P<variant>\p{L})" if re.match(r"[A-Za-z]{2}", rest[-1]) else ""
    ending = rf"(?:(?![IVX]+\b)\p{{L}}{{2,3}}{variant})?(?!{_LETTER}){_NO_VARIANT}"
    makers = "|".join(map(phrase, [brand, *filter(_is_product_line, rest[:-1])]))
    return rf"(?:{makers})(?: [\p{{L}}-]+){{0,3}}[ -]{code}{ending}"


def _is_product_line(word: str) -> bool:
    """A word such as "QuickSnap" tells the brand by itself."""
    return len(word) > 4 and word.isalpha() and word[0].isupper()


def spaced_domain(name: str) -> str:
    """If the name is a domain, a pattern for its words written apart, or else nothing.

    Woolandloom.com calls itself Wool And Loom. Only capitals tell that from ordinary words.
    """
    if not (domain := _DOMAIN.fullmatch(name)):
        return ""
    letters = r"(?: (?=(?-i:\p{Lu})))?".join(label := domain["label"])
    return rf"(?<!{_LETTER})(?=(?-i:\p{{Lu}}))(?!{label}){letters}(?!{_LETTER})"


def is_personal(name: str) -> bool:
    """Whether the name has the shape of a person's. So has Sierra Leone."""
    parts = name.split()
    shaped = all(re.fullmatch(r"[^\W\d]+(?:['.-]+[^\W\d]*)*", part) for part in parts)
    cased = name.lower() != name.upper() and not _DECLINED.search(name)
    linked = any(part.lower() in _SAME or part in ("of", "the", "for") for part in parts)
    return 2 <= len(parts) <= 5 and shaped and cased and not linked


def has_synonym(token: str) -> bool:
    return token.lower() in _SAME
