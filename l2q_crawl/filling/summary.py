"""What `l2q fill` tells its user about a sheet's columns and cells."""

from collections import Counter

from l2q_crawl.answers.cells import Status
from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.filling.fitting import saved_questions
from l2q_crawl.filling.sheets import SheetContent
from l2q_crawl.store.sheets import count_cells
from l2q_crawl.store.store import Store


def column_table(sheet: SheetContent, extractor: Extractor, store: Store | None = None) -> str:
    """Each column's type and cells. Without a store, they are only given or blank."""
    names, saved = [question.name for question in sheet.questions], saved_questions(sheet)
    if store:
        kinds, counts = [s.value for s in Status], Counter(count_cells(store, sheet.id))
    else:
        kinds = ["given", "blank"]
        counts = Counter((n, kinds[n not in row.given]) for row in sheet.rows for n in names)
    table = [["column", "type", *kinds]]
    for name in names:
        question = extractor.columns[name].question
        notes = [question.unit, "several" * bool(question.several), "artifact" * (name in saved)]
        kind = ", ".join(filter(None, [question.type, *notes]))
        table.append([" ".join(name.split()), kind, *(f"{counts[name, k]:,}" for k in kinds)])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(t.rjust(widths[n]) if n > 1 else t.ljust(widths[n]) for n, t in enumerate(line))
        for line in table
    )


def totals(store: Store, sheet: SheetContent) -> Counter[str]:
    """How many cells have each status."""
    counts: Counter[str] = Counter()
    for (_, status), cells in count_cells(store, sheet.id).items():
        counts[status] += cells
    return counts
