"""The parameters by which a visitor filters, sorts and fills a sheet."""

from typing import Any, Literal, cast

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, field_validator

from l2q_crawl.errors import ConfigError
from l2q_crawl.store.records import SheetRecord
from l2q_crawl.store.sheet_queries import Order, RowQuery
from l2q_crawl.web.routes.inputs import Typed
from l2q_crawl.web.views.sheets import PAGE_SIZE, question_names

_SHARE = r"(0(\.[0-9]{1,6})?|1)"
_SORT = r"^-?(position|name|confidence|(value|status|confidence)\.[0-9]{1,3})$"


class RowFilter(BaseModel):
    column: NonNegativeInt | None = Field(
        None, description="The column whose cell must match. By default, any."
    )
    status: Literal["", "given", "found", "not found", "incomplete"] = ""
    confidence: str = Field(
        "",
        pattern=f"^({_SHARE}-{_SHARE})?$",
        description="Such as 0.5-0.8: at least 0.5, and below 0.8. A blank cell has 0.",
    )
    name: Typed = Field("", description="A part of the row's name or context.")
    sort: str = Field(
        "position",
        pattern=_SORT,
        description="position, name or confidence; or value.N, status.N or confidence.N for "
        "column N. A minus sign before it reverses the order.",
    )

    @field_validator("column", mode="before")
    @classmethod
    def _blank_is_any(cls, value: object) -> object:
        return None if value == "" else value

    def query(self, sheet: SheetRecord) -> RowQuery:
        """Raises `ConfigError` for a column that the sheet lacks."""
        names = question_names(sheet)

        def name_of(column: int) -> str:
            if column >= len(names):
                raise ConfigError(f"the sheet's columns are 0 to {len(names) - 1}, not {column}")
            return names[column]

        order, _, by = self.sort.removeprefix("-").partition(".")
        least, _, below = self.confidence.partition("-")
        return RowQuery(
            sheet.id,
            names if self.column is None else [name_of(self.column)],
            self.status,
            (float(least), float(below)) if self.confidence else None,
            self.name,
            cast(Order, order),
            name_of(int(by)) if by else "",
            self.sort.startswith("-"),
        )

    def parameters(self) -> dict[str, Any]:
        """Those that differ from their defaults, as text."""
        stated = self.model_dump(include=set(RowFilter.model_fields), exclude_defaults=True)
        return {name: str(value) for name, value in stated.items()}


class RowPage(RowFilter):
    page: PositiveInt = 1
    size: int = Field(PAGE_SIZE, ge=1, le=500, description="The rows of a page.")


class FillRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a mistyped cap must not pass for no cap

    most_calls: NonNegativeInt | None = Field(
        None, description="A lower cap than the app's.", examples=[100]
    )
