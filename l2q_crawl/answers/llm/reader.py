"""Asking the model for a row's unsure cells, and counting what came of it."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.llm.claims import checked, merged
from l2q_crawl.answers.llm.client import CallFailed, ChatClient, Unavailable
from l2q_crawl.answers.llm.privacy import PagePrivacy
from l2q_crawl.answers.llm.prompts import Claim, claims_in, messages_for, schema_for
from l2q_crawl.answers.mentions import ReadPage
from l2q_crawl.answers.questions import LEAST_CONFIDENCE, SURE, Answer, Question, Row
from l2q_crawl.identity.names import Name
from l2q_crawl.store.records import ModelReplyRecord, digest
from l2q_crawl.store.store import Store
from l2q_crawl.text.documents import Document

logger = logging.getLogger("l2q")

_MOST_FAILED_ROWS = 3  # in succession. One row's pages must not be able to stop the others.
# What may become of an unsure cell, as the summary words it.
ANSWERED, SILENT, UNFOUNDED = "answered", "not stated", "not borne out by the page"
MALFORMED, FAILED, UNASKED = "malformed or cut off", "failed", "not asked"


class ModelReader:
    """Adds a language model's answers to the extractor's. No failure of the model is raised.

    Unless the model `is_private`, it is sent only the pages that the store shows to be public.
    """

    def __init__(
        self,
        client: ChatClient,
        store: Store | None,
        *,
        is_private: bool = False,
        private_hosts: Iterable[str] = (),
    ) -> None:
        self.client, self._store, self._is_private = client, store, is_private
        self._privacy = PagePrivacy(store, private_hosts) if store else None
        self.outcomes = Counter[str]()
        self.reused = self.withheld = 0  # replies from the store; private pages
        self.failure = ""  # the latest
        self._has_stopped = False
        self._failed_rows: set[str] = set()

    def answers(
        self,
        extractor: Extractor,
        row: Row,
        entity_id: str,
        answers: Mapping[str, Sequence[Answer]],
    ) -> dict[str, Sequence[Answer]]:
        """`answers` are the extractor's, for those of the row's cells that are to be filled."""
        result, model = dict(answers), self.client.model
        if not (unsure := [extractor.columns[n] for n in answers if _is_unsure(answers[n])]):
            return result
        documents, name = self._sendable(row, entity_id), Name(row.entity)
        mentions = extractor.mentions(row.entity, documents)
        pages = {url: ReadPage(url, d, name, extractor.language) for url, d in documents.items()}
        # Not by the prompt, whose passages change with all that the extractor learns.
        texts = digest([(url, page.text.text) for url, page in pages.items()])
        for column in (column for column in unsure if mentions[column.name]):
            question = column.question
            asked = row.entity, question, pages, mentions[column.name]
            key = digest(
                self.client.url, model, self.client.options, entity_id, texts, asdict(question)
            )
            record = self._stored(key) or self._ask(key, entity_id, messages_for(*asked), question)
            if record is None:
                continue
            self._failed_rows.clear()
            claims = [Claim(*claim) for claim in record.claims or ()]
            found = [a for claim in claims if (a := checked(claim, column, pages.values(), model))]
            for answer in found if question.several else found[:1]:
                result[column.name] = merged(result[column.name], answer, column)
            blank = MALFORMED if record.claims is None else UNFOUNDED if claims else SILENT
            self.outcomes[ANSWERED if found else blank] += 1
        return result

    def estimate(self, blank_cells: int) -> str:
        """For the dry run."""
        cap, pages = (
            self.client.max_calls,
            "private pages too" if self._is_private else "public pages",
        )
        return (
            f"At most {min(cap, blank_cells)} calls to the language model {self.client.model} "
            f"(L2Q_LLM_MAX_CALLS={cap}), which reads {pages}"
        )

    def summary(self) -> list[str]:
        client, outcomes = self.client, self.outcomes
        order = ANSWERED, SILENT, UNFOUNDED, MALFORMED, FAILED, UNASKED
        counts = ", ".join(f"{outcomes[o]} {o}" for o in order if outcomes[o] or o == ANSWERED)
        lines = [
            f"Language model {client.model}: {client.calls} calls of the {client.max_calls} that "
            f"L2Q_LLM_MAX_CALLS allows, {client.tokens} tokens, {self.reused} replies reused",
            f"Unsure cells with passages to read: {counts}",
        ]
        if self.withheld:
            lines.append(
                f"Pages held back as private: {self.withheld}. Only L2Q_LLM_PRIVATE_URL gets those"
            )
        if self.failure:
            lines.append(f"{self.failure}. Run again to ask for the cells that are left")
        return lines

    def _sendable(self, row: Row, entity_id: str) -> dict[str, Document]:
        urls = set(row.pages)
        if not self._is_private:
            urls &= self._privacy.public_urls(entity_id) if self._privacy else set()
        self.withheld += len(row.pages) - len(urls)
        return {url: row.pages[url] for url in sorted(urls)}

    def _stored(self, key: str) -> ModelReplyRecord | None:
        record = self._store.get(ModelReplyRecord, [key]).get(key) if self._store else None
        self.reused += record is not None
        return record

    def _ask(
        self, key: str, entity_id: str, messages: Sequence[Mapping[str, str]], question: Question
    ) -> ModelReplyRecord | None:
        if self._has_stopped:
            self.outcomes[UNASKED] += 1
            return None
        calls = self.client.calls
        try:
            claims = claims_in(self.client.complete(messages, schema_for(question)))
        except CallFailed as error:
            self.outcomes[FAILED if self.client.calls > calls else UNASKED] += 1
            self._note(error, entity_id)
            return None
        record = ModelReplyRecord(key, entity_id, claims, time.time())
        if self._store:
            self._store.write([record])
        return record

    def _note(self, error: CallFailed, entity_id: str) -> None:
        self._failed_rows.add(entity_id)
        is_lasting = len(self._failed_rows) >= _MOST_FAILED_ROWS
        self._has_stopped = is_lasting or isinstance(error, Unavailable)
        what = "was asked no further" if self._has_stopped else "failed"
        if (failure := f"The language model {what}: {error}") != self.failure:
            logger.warning("%s. The extractor's own answers stand.", failure)
        self.failure = failure


def _is_unsure(answers: Sequence[Answer]) -> bool:
    """Whether the cell would be blank, or filled with less than a sure value."""
    filled = (a.confidence for a in answers if a.confidence >= LEAST_CONFIDENCE)
    return min(filled, default=0) < SURE
