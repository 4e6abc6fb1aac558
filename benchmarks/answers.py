"""What learning adds to a sheet's answers, on the pages that `l2q fill` has stored for it.

    python benchmarks/answers.py STORE ANSWERS.json [--examples 10]

ANSWERS.json has `fields`, each with its `question`, and `rows`, each with `entity`, `context` and
`gold`: for each field, all the right values. The first rows are examples, and are never scored.
Prints a Markdown table of F-scores, each with the average precision in brackets.
"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.answers.lexicon import Phrases
from l2q_crawl.answers.questions import LEAST_CONFIDENCE, Question, Row
from l2q_crawl.aspects.sequence.chains import Chains
from l2q_crawl.filling.pages import pages_of_row
from l2q_crawl.store.store import Store
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH

Gold = Mapping[str, Sequence[str]]


def _unchained(sizes: Sequence[int]) -> Chains:
    return Chains(np.ones(sum(sizes), int))


NO_CONSTRAINTS: dict[str, Any] = {"training.grounded": lambda *_, **__: []}
NO_CHAIN = {
    "training.chains_of": _unchained,
    "scoring._chain": lambda n: _unchained([n]),
    "scoring.chain_odds": lambda own, _: own,
}
NO_CONCEPTS: dict[str, Any] = {"terms.concept_phrases": lambda: Phrases([], ENGLISH)}
# Whether it is fitted, whether it has the examples, and what is taken out.
VARIANTS: dict[str, tuple[bool, bool, dict[str, Any]]] = {
    "The wording alone": (False, False, {}),
    "With constraints": (True, False, {}),
    "Examples, each mention on its own": (True, True, NO_CHAIN | NO_CONSTRAINTS),
    "Examples and the CRF": (True, True, NO_CONSTRAINTS),
    "Examples, the CRF and constraints": (True, True, {}),
    "The same, without the lexicon's synonyms": (True, True, NO_CONCEPTS),
}


def judged(extractor: Extractor, row: Row, gold: Gold) -> Iterator[tuple[float, bool]]:
    """Each answer's confidence, and whether its type takes it for one of the right values."""
    for name, answers in extractor.answers(row).items():
        if name in gold and answers:
            values = extractor.columns[name].values
            own, right = values.key_of(answers[0].value), map(values.key_of, gold[name])
            yield answers[0].confidence, any(own and k and values.same(own, k) for k in right)


def figures(cells: Sequence[tuple[float, bool]], stated: int) -> str:
    right = np.array([is_right for _, is_right in sorted(cells, key=lambda cell: -cell[0])])
    shown = sum(confidence >= LEAST_CONFIDENCE for confidence, _ in cells)
    precisions = right.cumsum() / np.arange(1, len(right) + 1)
    return f"{2 * right[:shown].sum() / (shown + stated):.2f} ({precisions @ right / stated:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("answers", type=Path)
    parser.add_argument("--examples", type=int, default=10)
    args = parser.parse_args()
    sheet = json.loads(args.answers.read_text("utf-8"))
    questions = [Question(name, field["question"]) for name, field in sheet["fields"].items()]
    entities = [Entity(row["entity"], row["context"]) for row in sheet["rows"]]
    golds: list[Gold] = [row["gold"] for row in sheet["rows"]]
    with Store(args.store) as store:
        ids = store.entity_ids(entities)
        blank = [Row(entity, pages_of_row(store, ids[entity], entity)) for entity in entities]
    examples = [
        replace(row, given={name: values[0] for name, values in gold.items() if values})
        for row, gold in zip(blank[: args.examples], golds, strict=False)
    ]
    scored = list(zip(blank, golds, strict=True))[args.examples :]
    stated = sum(bool(values) for _, gold in scored for values in gold.values())
    print("| Learning | F (average precision) |\n|---|---:|")
    for variant, (is_fitted, has_examples, replaced) in VARIANTS.items():
        rows = [*examples, *blank[args.examples :]] if has_examples else blank
        with ExitStack() as patches:
            for name, stand_in in replaced.items():
                patches.enter_context(patch(f"l2q_crawl.answers.{name}", stand_in))
            extractor = Extractor(questions, [row.given for row in rows])
            extractor.fit(rows if is_fitted else [])
            cells = [cell for row, gold in scored for cell in judged(extractor, row, gold)]
        print(f"| {variant} | {figures(cells, stated)} |", flush=True)


if __name__ == "__main__":
    main()
