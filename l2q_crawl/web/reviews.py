"""A user's reviews of cells, with what each replaced, so that it can be undone."""

from dataclasses import asdict, replace

from sqlalchemy import select

from l2q_crawl.filling.sheets import is_open
from l2q_crawl.store.denied_sites import allowed_pages
from l2q_crawl.store.records import CellRecord, RowRecord
from l2q_crawl.store.sheets import Review, review_cell
from l2q_crawl.store.store import Store
from l2q_crawl.web.problems import Conflict
from l2q_crawl.web.tables import replaced_cells


def review(store: Store, cell: CellRecord, verdict: Review, value: str = "") -> None:
    """A review that says what the cell says already changes nothing, and is not kept."""
    if verdict == "corrected" and value == cell.value:
        verdict = "accepted"
    if verdict == "accepted" and not cell.value:
        raise Conflict("this cell has no value to accept; correct it, or clear it to keep it blank")
    if not is_open(cell) and (verdict == "accepted" or verdict == cell.review == "cleared"):
        return
    with store.database.transaction("write to") as connection:
        if not cell.review:  # a sheet's file has overruled any earlier ones
            connection.execute(replaced_cells.delete().filter_by(**_key(cell)))
        entry = {"from_pages": is_open(cell) or bool(cell.sources), "cell": asdict(cell)}
        connection.execute(replaced_cells.insert().values(**_key(cell), **entry))
    review_cell(store, cell, verdict, value)


def undo(store: Store, cell: CellRecord) -> bool:
    """Take back a cell's latest review. Returns whether the cell must now be judged."""
    if not cell.review:
        raise Conflict("this cell has no review to undo")
    latest = select(replaced_cells).filter_by(**_key(cell)).order_by(replaced_cells.c.id.desc())
    with store.database.transaction("write to") as connection:
        if entry := connection.execute(latest.limit(1)).first():
            connection.execute(replaced_cells.delete().filter_by(id=entry.id))
    if not entry:
        review_cell(store, cell, "")
        return True
    store.write([before := CellRecord(**entry.cell)])
    if is_incomplete := before.status == "incomplete":
        # A run may have read the row since, but has made no call for this cell.
        rows = store.read(RowRecord, sheet_id=cell.sheet_id, position=cell.position)
        store.write(replace(row, is_complete=False) for row in rows)
    return is_incomplete


def follow_pages(store: Store, entity_id: str) -> None:
    """Once an entity has other pages, no review or undo may keep what only the former ones said."""
    own = {f.url for f in allowed_pages(store, entity_id)[0] if f.status == "judged"}
    store.write(
        replace(cell, status="found", review="", is_correction=False)
        for cell in store.read(CellRecord, entity_id=entity_id)
        if cell.review and cell.sources and own.isdisjoint(s["url"] for s in cell.sources)
    )
    with store.database.transaction("write to") as connection:
        connection.execute(replaced_cells.delete().filter_by(entity_id=entity_id, from_pages=True))


def _key(cell: CellRecord) -> dict[str, object]:
    return {name: getattr(cell, name) for name in ("entity_id", "sheet_id", "position", "question")}
