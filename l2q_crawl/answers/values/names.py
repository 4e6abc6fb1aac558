"""The names of people, organisations, places and awards."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import regex
from rapidfuzz import fuzz

from l2q_crawl.answers.lexicon import heads, known_words
from l2q_crawl.answers.page_text import Field, PageText
from l2q_crawl.answers.values import regions
from l2q_crawl.answers.values.base import Key, Value, Wording, holds, word_key
from l2q_crawl.answers.values.proper_names import TITLES, Run, Word, is_post, runs_in

_SAME_SPELLING = 93  # per cent
_SMALL = frozenset("of for and the at de di du des la in".split())
_PARTICLES = frozenset(["de", "van", "von", "der", "da", "di", "del", "van der", "van de", "de la"])
_AT = regex.compile(r"(?r)(?:\b(?:at|from|joined|attended)|@) (?:the )?$")
_IN = regex.compile(r"(?r)\b(?:in|at|near|of|from) (?:the |(?:north|south|east|west)\w* )?$")
_AWARD_AFTER = regex.compile(r"(?: \p{Ll}+)? (?:award|prize|medal|fellowship|scholarship)\b")
_CAMPUS = regex.compile(r" at \p{Lu}[\p{L}-]+(?: \p{Lu}\p{Ll}+)?")
_WITHIN = regex.compile(r" (?:at|of) (?:the )?\p{Lu}")
_NEXT_HEAD = regex.compile(r"(?: and(?: \p{Lu}\w+)*)? (\p{L}+)(?! \p{Lu})")
_UNIT_FIT = 0.35
_FELLOW = regex.compile(
    r"Fellow of the (?:\p{Lu}\w+ )*(?:Society|Academy|Association|\p{Lu}{3,}\b)"
    r"(?: (?:of|for)(?: the)?(?: (?:and |of )?\p{Lu}\w+)+)?"
)
_MOST_RUNS = 4  # of one name


class Name(Wording):
    """A name is the same as its short form, its initials and a misspelling of it."""

    def key_of(self, text: str) -> Key:
        return word_key(text)

    def same(self, one: Key, other: Key) -> bool:
        short, long = sorted((one, other), key=len)
        if len(short) == 1 and len(short[0]) > 2 and short[0] == _initials(long):
            return True
        own, others = _distinctive(short), _distinctive(long)
        if own and own == others and (holds(long, short) or set(short) <= set(long)):
            return True
        if len(own) > 1 and long[: len(short)] == short:
            return True
        return fuzz.ratio(" ".join(one), " ".join(other)) >= _SAME_SPELLING


class HeadedName(Name):
    """A name that is known by a word in it, as "University" or "Prize". `fits` is by such word."""

    def __init__(self, fits: Mapping[str, float], plain_fit: float) -> None:
        self._fits, self._plain_fit = fits, plain_fit

    def find(self, page: PageText) -> Iterator[Value]:
        runs, taken = runs_in(page.text), 0
        for number, run in enumerate(runs):
            if number < taken or not (words := self._without_post(run.words)):
                continue
            fit = max(self._fits.get(word.plain, 0) for word in words)
            end, taken = run.end, number + 1
            # "Bank of England" goes on after its head, and "Acme Bank" does not.
            if fit and words[-1].plain in self._fits:
                for following in runs[taken : number + _MOST_RUNS]:
                    if not self._continues(
                        page.text[end : following.start], following, end > run.end
                    ):
                        break
                    end, taken = following.end, taken + 1
            if fit and words[0].plain == "university" and (campus := _CAMPUS.match(page.text, end)):
                end = campus.end()
                taken += taken < len(runs) and runs[taken].start < end
            if fit and (len(words) > 1 or end > run.end):
                yield self._headed(page.text, words, end, fit)
            elif not fit and (value := self._plain(page.text, words)):
                yield value

    def under_label(self, page: PageText, field: Field, found: Sequence[Value]) -> Sequence[Value]:
        """No label makes an award of a "University"."""
        own_heads = _all_heads().intersection(word_key(page.text_of(field)))
        is_other = bool(own_heads) and own_heads.isdisjoint(self._fits)
        return found if is_other else super().under_label(page, field, found)

    def _without_post(self, words: Sequence[Word]) -> Sequence[Word]:
        posts = [n for n, word in enumerate(words) if is_post(word.plain)]
        return words[posts[-1] + 1 :] if posts else words

    def _continues(self, between: str, run: Run, has_gone_on: bool) -> bool:
        if _has_head(run.words) or any(is_post(word.plain) for word in run.words):
            return False
        if run.link:
            return has_gone_on or run.link not in ("and", "and the", "&")
        return False

    def _headed(self, text: str, words: Sequence[Word], end: int, fit: float) -> Value:
        start = words[0].start
        # A "School of Law" is a part of something that has a name of its own.
        is_bare = words[0].plain in ("school", "college", "institute") and end > words[-1].end
        if self._plain_fit and (is_bare or _WITHIN.match(text, end)):
            fit = min(fit, 0.55)
        return Value(start, end, text[start:end], word_key(text[start:end]), fit, "headed")

    def _plain(self, text: str, words: Sequence[Word]) -> Value | None:
        start, end = words[0].start, words[-1].end
        key = word_key(text[start:end])
        if not self._plain_fit or key in regions.countries() or _has_head(words):
            return None
        has_initials = any(w.end - w.start > 2 and text[w.start : w.end].isupper() for w in words)
        is_placed = _AT.search(text, max(start - 15, 0), start)
        fit = self._plain_fit + 0.3 * has_initials + 0.6 * bool(is_placed)
        if (after := _NEXT_HEAD.match(text, end)) and after[1].lower() in heads("unit"):
            fit = min(fit, _UNIT_FIT)
        return Value(start, end, text[start:end], key, fit)


class Department(HeadedName):
    def __init__(self) -> None:
        fits = {"department": 1.0, "dept": 1.0, "division": 0.8, "school": 0.8, "faculty": 0.7}
        super().__init__(dict.fromkeys(heads("unit"), 0.5) | fits, 0.0)

    def _without_post(self, words: Sequence[Word]) -> Sequence[Word]:
        """Also without the name of its institution, which may follow on the same line."""
        words = super()._without_post(words)
        ends = (n + 1 for n, word in enumerate(words) if n and self._fits.get(word.plain) == 1)
        return words[: next(ends, len(words))]


class Award(HeadedName):
    def __init__(self) -> None:
        super().__init__(dict.fromkeys(heads("award"), 1.0), 0.0)

    def find(self, page: PageText) -> Iterator[Value]:
        text, runs = page.text, runs_in(page.text)
        for number, run in enumerate(runs):
            end, is_headed = run.end, any(word.plain in self._fits for word in run.words)
            if fellow := run.words[-1].plain == "fellow" and _FELLOW.match(
                text, run.words[-1].start
            ):
                yield Value(fellow.start(), fellow.end(), fellow[0], word_key(fellow[0]))
            is_yearly = run.link == "of the" and run.words[0].plain == "year"
            if after := not is_headed and _AWARD_AFTER.match(text, end):
                end = after.end()
            elif not (is_headed or is_yearly):
                continue
            first = number
            while first and runs[first].link and number - first < 2:
                if any(word.plain in self._fits for word in runs[first - 1].words):
                    break
                first -= 1
            following = runs[number + 1] if number + 1 < len(runs) else None
            if following and following.link in ("of", "for") and end - runs[first].start < 25:
                end = following.end
            name = text[runs[first].start : end]
            # An "Award Dinner" is a dinner, but an "Award II" or an "Award 2020" an award.
            is_other = is_headed and end == run.end and run.words[-1].plain not in self._fits
            if " " in name and not (is_other and len(run.words[-1].plain) > 2):
                yield Value(runs[first].start, end, name, word_key(name), 0.9 if after else 1.0)

    def same(self, one: Key, other: Key) -> bool:
        short, long = sorted((one, other), key=len)
        if short[:3] == long[:3] == ("fellow", "of", "the"):
            return super().same(short[3:], long[3:])
        return super().same(one, other) or (len(short) > 2 and holds(long, short))


class Person(Name):
    def find(self, page: PageText) -> Iterator[Value]:
        text, runs = page.text, runs_in(page.text)
        for number, run in enumerate(runs):
            posts = [n for n, word in enumerate(run.words) if is_post(word.plain)]
            words = list(run.words[posts[-1] + 1 :] if posts else run.words)
            following = runs[number + 1] if number + 1 < len(runs) else None
            if words and following and following.link in _PARTICLES:
                words += following.words
            if not words or len(words) > 4 or run.link in _PARTICLES or _has_head(words):
                continue
            name = text[words[0].start : words[-1].end]
            is_titled = bool(posts) and run.words[posts[-1]].plain in TITLES
            if len(words) > 1 and not regex.search(r"\d", name) and not _is_region(word_key(name)):
                is_street = (
                    words[-1].plain in heads("street") and text[words[0].start - 2].isdigit()
                )
                is_common = is_street or any(_is_common(word.plain, text) for word in words)
                is_common |= run.link == "of" and _has_head(runs[number - 1].words[-1:])
                fit = 1.0 if is_titled else 0.3 if is_common else 0.8
                yield Value(words[0].start, words[-1].end, name, word_key(name), fit)
            elif is_titled:
                yield Value(words[0].start, words[-1].end, name, word_key(name), 0.7)

    def key_of(self, text: str) -> Key:
        return tuple(word for word in word_key(text) if word not in TITLES)

    def same(self, one: Key, other: Key) -> bool:
        """The family names agree, and the given names as far as both have them."""
        if not (one and other) or one[-1] != other[-1]:
            return sorted(one) == sorted(other)
        short, long = sorted((one[0], other[0]), key=len)
        return min(len(one), len(other)) == 1 or long.startswith(short)


class Place(Name):
    """A town with its region and country, as far as the page gives them."""

    reach = 8.0

    def __init__(self, level: str = "") -> None:
        self._level = level  # `city`, `region` or `country`, if only that part is asked for

    def find(self, page: PageText) -> Iterator[Value]:
        text, chain = page.text, list[Run]()
        for run in (part for whole in runs_in(text) for part in _parts_of_address(text, whole)):
            if chain and text[chain[-1].end : run.start].strip() in _PARTICLES:
                run = Run(chain.pop().words + run.words, "")  # as in "Rio de Janeiro"
                chain.append(run)
                continue
            if chain and (text[chain[-1].end : run.start] not in (", ", " ") or len(chain) == 4):
                yield from self._values(text, chain)
                chain = []
            if not _has_head(run.words) and not any(is_post(word.plain) for word in run.words):
                chain.append(run)
        yield from self._values(text, chain)

    def same(self, one: Key, other: Key) -> bool:
        shared = min(len(one), len(other))
        return bool(shared) and one[:shared] == other[:shared]

    def _values(self, text: str, chain: Sequence[Run]) -> Iterator[Value]:
        if not chain:
            return
        keys = [word_key(text[run.start : run.end]) for run in chain]
        known = [n for n, key in enumerate(keys) if _is_region(key) or regions.is_state_code(key)]
        is_placed = _IN.search(text, max(chain[0].start - 20, 0), chain[0].start)
        fit = (
            (0.75 if known else 0.4)
            + 0.25 * bool(is_placed)
            + 0.15 * (bool(is_placed) > bool(known))
        )
        fit -= 0.4 * (not known and _is_common(chain[0].words[0].plain, text))
        first, last = 0, known[-1] if known else min(len(chain) - 1, 1)
        if self._level == "city":
            first = last = max(known[0] - 1, 0) if known else 0
            fit -= 0.4 * (known[:1] == [0])
        elif self._level:
            of_level = [
                n for n in known if (keys[n] in regions.countries()) == (self._level == "country")
            ]
            if not of_level:
                return
            first = last = of_level[0]
            fit = 1.0 if first else fit
        start, end = chain[first].start, chain[last].end
        yield Value(start, end, text[start:end], word_key(text[start:end]), fit)


def school() -> HeadedName:
    return HeadedName(dict.fromkeys(heads("school"), 1.0), 0.1)


def organisation() -> HeadedName:
    wholes = dict.fromkeys(heads("school") | heads("organisation"), 1.0)
    return HeadedName(dict.fromkeys(heads("unit"), _UNIT_FIT) | wholes, 0.15)


def _is_common(word: str, text: str) -> bool:
    """Whether it is no name even where it has a capital."""
    return word in known_words() or word in _lower_case_words(text)


@lru_cache(4)
def _lower_case_words(text: str) -> frozenset[str]:
    return frozenset(regex.findall(r"(?<= )\p{Ll}{3,}(?=[ ,])", text))


def _parts_of_address(text: str, run: Run) -> Iterator[Run]:
    """The town and the state in "Main Street Dover DE"."""
    words = run.words
    ends = [n + 1 for n, word in enumerate(words[1:], 1) if word.plain in heads("street")]
    if ends and text[max(run.start - 2, 0)].isdigit():
        words = words[ends[0] :]
    last = words[-1] if len(words) > 1 else None
    if last and text[last.start : last.end].isupper() and regions.is_state_code((last.plain,)):
        yield from (Run(words[:-1], ""), Run((last,), ""))
    elif words:
        yield Run(words, "")


def _is_region(key: Key) -> bool:
    return key in regions.countries() or key in regions.regions()


def _has_head(words: Sequence[Word]) -> bool:
    return any(word.plain in _all_heads() for word in words)


@lru_cache(1)
def _all_heads() -> frozenset[str]:
    return heads("school") | heads("organisation") | heads("unit") | heads("award")


def _distinctive(key: Key) -> list[str]:
    return [word for word in key if word not in _SMALL and word not in _all_heads()]


def _initials(key: Key) -> str:
    return "".join(word[0] for word in key if word not in _SMALL)
