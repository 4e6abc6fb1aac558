"""Recognising pages that are about neither the entity nor a namesake."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from l2q_crawl.identity.names import Name, subject_key
from l2q_crawl.identity.page_features import PageFeatures
from l2q_crawl.identity.spelling import plain

_LINKING = re.compile(r" (?:of|the|and) ")


class UnrelatedPages:
    """The pages that lack the name, use it as an ordinary word, or mention it only in passing."""

    def __init__(self, name: Name, pages: Sequence[PageFeatures], listed: Collection[str]) -> None:
        self._name, self._listed = name, listed
        named = [page for page in pages if page.mentions]
        self._subjects = Counter((page.site, page.subject) for page in pages if page.subject)
        self._own_subjects = {s for s in {s for _, s in self._subjects} if name.is_all_of(s)}
        self._profiling = {site for site, s in self._subjects if s in self._own_subjects}
        self._is_person = 2 * sum(page.of_person for page in named) > len(named)
        # Where the code as given has a page, a further letter makes another model.
        self._needs_exact_code = any(page.headlined and not page.is_of_variant for page in named)
        self._needs_capital = False
        if " " not in name.core and name.core[:1].isupper():
            # Shell is not shell, but Aspirin is aspirin if the pages about it write it so.
            ordinary = sum(page.capitals < 0 and page.headlined for page in named)
            self._needs_capital = 2 * sum(page.capitals > 0 for page in named) >= ordinary
        # "Smith, Jane" is no place in Jane if pages call her Jane Smith.
        self._needs_given_name = bool(name.reordered) and len(named) <= 3 * sum(
            any(m.text.lower() == name.reordered.lower() for m in page.mentions) for page in named
        )

    def __contains__(self, page: PageFeatures) -> bool:
        if not page.mentions:
            return not page.headlined
        if self._needs_exact_code and page.is_of_variant:
            return True
        core = self._name.core.lower()
        if self._needs_given_name and all(m.text.lower() == core for m in page.mentions):
            return True
        if self._needs_capital and page.capitals < 0 and page.subject not in self._own_subjects:
            return True
        return self._is_of_other_model(page) or self._mentions_in_passing(page)

    def _is_of_other_model(self, page: PageFeatures) -> bool:
        """Whether the page is another product's, and has this one only as a recommendation."""
        if page.headlined:
            return False
        others = self._name.other_models(plain(page.document.title))
        text = page.document.text.lower() if others else ""
        return any(text.count(other.lower()) >= len(page.in_body) for other in others)

    def _mentions_in_passing(self, page: PageFeatures) -> bool:
        """Whether the page goes by another entity's name, as Uganda's does that borders Kenya."""
        subject = page.subject
        if not subject or subject in self._own_subjects:
            return False
        within = bool(self._name.find(subject))  # Sudan in South Sudan
        if not within and (page.headlined or page.has_section):
            return False
        uses = page.text.count(subject)
        if len(page.in_body) - within * uses > uses:
            return False
        if subject_key(subject) in self._listed:
            return True
        # An unknown subject may be a prize that the entity won, or its own formal name.
        if self._is_person or page.site not in self._profiling or page.excerpt:
            return False
        is_proper = re.search(rf"\b[a-z]+ {re.escape(subject)}\b", page.text) is not None
        if within:
            return is_proper and not _LINKING.search(subject)
        return is_proper or self._subjects[page.site, subject] > 1
