"""Phrases and types induced from the peers' text, so that a domain needs no word lists."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import count

import numpy as np
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from l2q_crawl.arrays import Floats
from l2q_crawl.querying.candidates import distinct
from l2q_crawl.querying.lexicon import Lexicon
from l2q_crawl.text.corpus import LabelledPage, by_entity
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH, Language
from l2q_crawl.text.named_entities import Recogniser
from l2q_crawl.text.tokens import is_keyword, pattern_type
from l2q_crawl.text.words import rejoined

MAX_WORDS = 10_000
WORDS_PER_TYPE = 25
_DIMENSIONS = 64
_PHRASE_DICE = 0.5  # two words form a phrase when they stand together in half of their uses
_PHRASE_PEERS = 3


def induce_lexicon(
    pages: Sequence[LabelledPage], listed: dict[str, list[str]], language: Language = ENGLISH
) -> Lexicon:
    """The listed types, and clusters of the tokens that peers use in the same company."""
    if not language.spaced:
        listed = {name: _recut(members, language) for name, members in listed.items()}
    draft = Lexicon({**listed, "": _collocations(pages, language)}, language)
    sentences: list[tuple[str, ...]] = []
    peers: Counter[str] = Counter()
    for name, own in by_entity(pages).items():
        # Each sentence counts once, or a site's boilerplate would shape the types.
        said = {tuple(s) for page in own for s in draft.sentences(page.document, Entity(name))}
        sentences += said
        peers.update({token for sentence in said for token in sentence})
    shared = sorted((-n, token) for token, n in peers.items() if n > 1 and not pattern_type(token))
    tokens = [token for _, token in shared[:MAX_WORDS]]
    return Lexicon(listed | _clusters(tokens, sorted(set(sentences))), language)


def with_named_entities(
    listed: dict[str, list[str]],
    pages: Sequence[LabelledPage],
    recogniser: Recogniser,
    language: Language,
    advance: Callable[[], None],
) -> dict[str, list[str]]:
    """The listed types, and the names in the pages, each under its most usual type."""
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    uses: Counter[str] = Counter()
    for page in pages:
        for name, kind in recogniser.names(page.document.blocks(), language):
            kinds[name][kind] += 1
        uses.update(language.words(page.document.text))
        advance()
    types = defaultdict(set, {kind: set(members) for kind, members in listed.items()})
    for name, counts in kinds.items():
        # A plain word that was taken for a name now and then is none.
        if 2 * counts.total() >= uses[name]:
            types[counts.most_common(1)[0][0]].add(name)
    return {kind: sorted(members) for kind, members in types.items()}


def _recut(members: list[str], language: Language) -> list[str]:
    """Word lists are read before the language is known."""
    return sorted({" ".join(language.words(rejoined(member))) for member in members})


def _collocations(pages: Sequence[LabelledPage], language: Language) -> list[str]:
    numbers = defaultdict[str, int](count().__next__)
    by_peer = []
    for own in by_entity(pages).values():
        said = [""]
        for block in (block for page in own for block in page.document.blocks()):
            said += language.words(block)
            said.append("")  # no keyword, so no pair spans two blocks
        by_peer.append(np.fromiter(map(numbers.__getitem__, said), np.int64, len(said)))
    singles = np.bincount(np.concatenate(by_peer))
    fit = np.array([is_keyword(word) and word not in language.stop_words for word in numbers])
    adjacent = [(own[:-1] << 32 | own[1:])[fit[own[:-1]] & fit[own[1:]]] for own in by_peer]
    pairs, uses = np.unique(np.concatenate(adjacent), return_counts=True)
    _, peers = np.unique(np.concatenate(list(map(distinct, adjacent))), return_counts=True)
    first, second = np.divmod(pairs, 1 << 32)
    close = 2 * uses >= _PHRASE_DICE * (singles[first] + singles[second])
    words = list(numbers)
    phrases = np.flatnonzero(close & (peers >= _PHRASE_PEERS))
    return [f"{words[first[n]]} {words[second[n]]}" for n in phrases]


def _clusters(tokens: list[str], sentences: list[tuple[str, ...]]) -> dict[str, list[str]]:
    """Types, each named after its two most widespread members."""
    if len(tokens) < 2:
        return {}
    vectors = _embed(tokens, sentences)
    size = min(max(len(tokens) // WORDS_PER_TYPE, 2), len(np.unique(vectors, axis=0)))
    labels = MiniBatchKMeans(size, n_init=1, batch_size=4096, random_state=0).fit_predict(vectors)
    members = ([tokens[i] for i in np.flatnonzero(labels == label)] for label in range(size))
    return {"~" + "/".join(cluster[:2]): cluster for cluster in members if cluster}


def _embed(tokens: list[str], sentences: list[tuple[str, ...]]) -> Floats:
    """Positive pointwise mutual information within sentences, reduced by SVD."""
    held = CountVectorizer(analyzer=list, vocabulary=tokens, binary=True).transform(sentences)
    together = sparse.coo_array(held.T @ held, dtype=float)
    totals = together.sum(axis=0)
    lift = together.data * totals.sum() / (totals[together.row] * totals[together.col])
    together.data = np.maximum(np.log(lift), 0)
    basis, strength, _ = randomized_svd(together.tocsr(), _DIMENSIONS, random_state=0)
    vectors: Floats = normalize(basis * np.sqrt(strength))
    return vectors
