"""Whose each cell of a sheet is: given by the user, filled by an earlier run, or blank."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from l2q_crawl.answers.columns import column_of
from l2q_crawl.answers.questions import Question
from l2q_crawl.answers.sheets.given_values import Notation, plain_values, without_placeholders
from l2q_crawl.answers.sheets.notes import is_note_heading, note_columns, read_notes
from l2q_crawl.errors import InputError
from l2q_crawl.inputs.entity_lists import ROLES, entity_of
from l2q_crawl.inputs.grids import Grid
from l2q_crawl.inputs.name_columns import kind_column, kind_notice, name_columns
from l2q_crawl.inputs.plain_dates import DAY_FIRST, MONTH_FIRST
from l2q_crawl.inputs.plain_numbers import is_amount, without_zeros
from l2q_crawl.inputs.tables import heading_key
from l2q_crawl.text.entities import Entity
from l2q_crawl.text.language import ENGLISH

_TOTALS = frozenset({"total", "totals", "grand total", "sum", "average", "summe", "gesamt"})


class SheetCells:
    """A grid's cells, read column by column. The mappings that it gives are by row.

    `questions` tell their columns' types and choices. Raises `InputError`.
    """

    def __init__(self, grid: Grid, questions: Sequence[Question] = ()) -> None:
        self.grid = grid
        self.notes = read_notes(grid)
        self._questions = {grid.column_of(question.name): question for question in questions}
        self._names = [grid.header.index(heading) for heading in name_columns(grid.header)]
        self._rows = [row for row in grid.entries if any(grid.text(row, n) for n in self._names)]
        if len(self._rows) > 2 and self._is_total(self._rows[-1]):
            self._rows.pop()
        self._texts: dict[int, dict[int, str]] = {}
        self._typed: dict[int, dict[int, str]] = {}
        self.own = [n for n, h in enumerate(grid.header) if h and not is_note_heading(h)]
        self.further = [
            n for n in self.own if n not in self._names and heading_key(grid.header[n]) not in ROLES
        ]
        self.entities = {row: self._entity(row) for row in self._rows}

    @cached_property
    def notation(self) -> Notation:
        """That of the whole sheet. A spreadsheet that saves semicolons has a decimal comma."""
        mark = self._shown.decimal_mark or ("," if self.grid.delimiter == ";" else ".")
        return Notation(mark, self._shown.date_order or (DAY_FIRST if mark == "," else ""))

    def typed(self, column: int) -> dict[int, str]:
        """The cells that the user filled, as they stand."""
        if column not in self._typed:
            texts = self._filled(column).items()
            self._typed[column] = {r: t for r, t in texts if not self.is_found(r, column)}
        return self._typed[column]

    def given(self, column: int) -> dict[int, str]:
        """The cells that the user filled, in their plain form."""
        if not (typed := self.typed(column)):
            return {}
        heading = self.grid.header[column]
        kind = column_of(self._questions.get(column, Question(heading)), (), ENGLISH).question.type
        written = self._written(column)
        notation = Notation.of([list(written.values())]).or_else(self.notation)
        notations = [notation if row in written else Notation(".") for row in typed]
        return dict(zip(typed, plain_values(list(typed.values()), kind, notations), strict=True))

    def corrected(self, column: int) -> dict[int, str]:
        """Those of the given cells that an earlier run had filled or left blank."""
        return {
            row: text for row, text in self.given(column).items() if (row, column) in self.notes
        }

    def deleted(self, column: int) -> dict[int, str]:
        """The values that an earlier run had found for cells that are now blank."""
        notes = (
            (r, self.notes.get((r, column))) for r in self._rows if r not in self._filled(column)
        )
        return {row: self.notation.plain(note.value) for row, note in notes if note and note.value}

    def is_found(self, row: int, column: int) -> bool:
        """Whether the cell holds what an earlier run put there."""
        note, text = self.notes.get((row, column)), self.grid.text(row, column)
        if not (note and note.value and text):
            return False
        if text == note.value or (
            self.grid.worksheet and self.grid.rows[row][column] == note.value
        ):
            return True
        # Saving it may have changed its notation.
        orders = (
            [self.notation.date_order] if self.notation.date_order else [DAY_FIRST, MONTH_FIRST]
        )
        notations = (Notation(self.notation.decimal_mark, order) for order in orders)
        return any(
            without_zeros(n.plain(text)) == without_zeros(n.plain(note.value)) for n in notations
        )

    def has_notes(self, column: int) -> bool:
        return any((row, column) in self.notes for row in self._rows)

    def has_blanks(self, column: int) -> bool:
        """Or had them, before an earlier run. A formula is no blank, whatever it gives."""
        typed, is_formula = self.typed(column), self.grid.is_formula
        blanks = (row not in typed and not is_formula(row, column) for row in self._rows)
        return any(blanks) or self.has_notes(column)

    def choices(self, column: int) -> tuple[str, ...]:
        """The entries of the column's drop-down list, without those such as "n/a"."""
        lists = {
            listed
            for area, listed in (self.grid.worksheet.choices if self.grid.worksheet else ())
            if column in area.columns and any(row in area.rows for row in self._rows)
        }
        return tuple(filter(None, without_placeholders(lists.pop()))) if len(lists) == 1 else ()

    def warnings(self, columns: Iterable[int]) -> Iterator[str]:
        """Of a guessed column of names, skipped rows, and each column's first ambiguous value."""
        if kind := kind_column(self.grid.header):
            yield kind_notice(self.grid.path, kind)
        if nameless := [row for row in self.grid.entries if row not in self.entities]:
            others = f", like {len(nameless) - 1:,} more" if nameless[1:] else ""
            place = self.grid.place(nameless[0])
            yield f"{place} has no name or is a total, and is left as it is{others}"
        # Only beside semicolons is 1.234 in doubt.
        known = Notation("" if self.grid.delimiter == ";" else ".", self.notation.date_order)
        for column in columns:
            typed = self._written(column)
            notation = Notation.of([list(typed.values())]).or_else(self._shown).or_else(known)
            if row := next((r for r, text in typed.items() if notation.leaves_open(text)), None):
                yield (
                    f"{self.grid.place(row)}: nothing shows how to read {typed[row]!r} in the "
                    f"column {self.grid.header[column]!r}, so it is taken as "
                    f"{self.given(column)[row]!r}. Write dates as 2014-05-03, and numbers "
                    "without separators between thousands."
                )

    @cached_property
    def _shown(self) -> Notation:
        """A workbook's and JSON's own numbers have a point, which says nothing of typed ones."""
        confidences = [
            at["confidence"] for at in note_columns(self.grid).values() if "confidence" in at
        ]
        shown = Notation.of(list(self._filled(n).values()) for n in self.further + confidences)
        return shown if self.grid.delimiter else Notation(".", shown.date_order)

    def _written(self, column: int) -> dict[int, str]:
        """The user's cells that hold text, and not a workbook's own number or date."""
        real = self.grid.worksheet.shown if self.grid.worksheet else {}
        return {row: text for row, text in self.typed(column).items() if (row, column) not in real}

    def _filled(self, column: int) -> dict[int, str]:
        if column not in self._texts:
            texts = [self.grid.text(row, column) for row in self._rows]
            question = self._questions.get(column)
            texts = without_placeholders(texts, question.choices if question else ())
            self._texts[column] = {r: t for r, t in zip(self._rows, texts, strict=True) if t}
        return self._texts[column]

    def _is_total(self, row: int) -> bool:
        """A company may be called Total, so the row must hold numbers and nothing else."""
        name = " ".join(self.grid.text(row, column) for column in self._names)
        others = [n for n in range(len(self.grid.header)) if n not in self._names]
        texts = [text for n in others if (text := self.grid.text(row, n))]
        has_sums = bool(texts) or any(self.grid.is_formula(row, n) for n in others)
        is_noted = any((row, n) in self.notes for n in others)
        return (
            heading_key(name) in _TOTALS
            and has_sums
            and all(map(is_amount, texts))
            and not is_noted
        )

    def _entity(self, row: int) -> Entity:
        record = {
            self.grid.header[n]: self.grid.text(row, n)
            if n in self._names
            else self.typed(n).get(row, "")
            for n in self.own
        }
        try:
            return entity_of(record)
        except ValueError as error:
            raise InputError(f"{self.grid.place(row)}: {error}") from None
