"""What `l2q fill` tells its user about a sheet's columns and cells."""

from collections import Counter
from collections.abc import Mapping

from l2q_crawl.answers.cells import Status
from l2q_crawl.answers.extractor import Extractor
from l2q_crawl.filling.fitting import saved_questions
from l2q_crawl.filling.sheets import SheetContent

Counts = Mapping[tuple[str, str], int]  # of cells, by question and status


def column_table(sheet: SheetContent, extractor: Extractor, cells: Counts | None = None) -> str:
    """Each column's type and cells. Without counts, they are only given or blank."""
    names, saved = [question.name for question in sheet.questions], saved_questions(sheet)
    if cells:
        kinds, counts = [s.value for s in Status], Counter(cells)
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


def totals(cells: Counts) -> Counter[str]:
    """How many cells have each status."""
    counts: Counter[str] = Counter()
    for (_, status), count in cells.items():
        counts[status] += count
    return counts
