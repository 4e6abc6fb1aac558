"""A harvest's spider arguments and settings, read once into one typed object."""

import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
)

from l2q_crawl.errors import ConfigError
from l2q_crawl.inputs.packed import locate
from l2q_crawl.urls.addresses import AddressRule
from l2q_crawl.urls.hosts import parse_site

_File = Annotated[Path, AfterValidator(locate)]
CALLS_OF_A_ROW = 3  # at most, unless `queries` says otherwise


class Config(BaseModel):
    """A field with an alias is that Scrapy setting. The others are spider arguments."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    entity: str = ""
    context: str = ""
    aliases: tuple[str, ...] = ()
    website: str = ""
    entities: _File | None = None
    sheet: _File | None = None
    questions: _File | None = None
    aspect: tuple[str, ...] = ()
    domain: _File | None = None
    description: str | dict[str, str] = ""
    queries: PositiveInt = 4
    strategy: str = ""
    classifier: str = ""
    keywords: _File | None = None
    save: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    precision: float = Field(0.5, gt=0, lt=1)

    backend: str = Field("", alias="L2Q_BACKEND")
    backend_url: str = Field("", alias="L2Q_BACKEND_URL")
    backend_options: dict[str, Any] = Field({}, alias="L2Q_BACKEND_OPTIONS")
    backends: Any = Field(None, alias="L2Q_BACKENDS", repr=False)  # see `backends.sources`
    routing: Literal["best", "all"] = Field("best", alias="L2Q_ROUTING")
    language: str = Field("", alias="L2Q_LANGUAGE")
    country: str = Field("", alias="L2Q_COUNTRY")
    recency: Literal["day", "week", "month", "year"] | None = Field(None, alias="L2Q_RECENCY")
    contact: str = Field("", alias="L2Q_CONTACT")
    results: PositiveInt = Field(5, alias="L2Q_RESULTS")
    max_queries: NonNegativeInt | None = Field(None, alias="L2Q_MAX_QUERIES")
    max_links: NonNegativeInt = Field(30, alias="L2Q_MAX_LINKS")  # of one entity
    link_depth: PositiveInt = Field(3, alias="L2Q_LINK_DEPTH")
    render: bool = Field(False, alias="L2Q_RENDER")
    rate: float | None = Field(None, alias="L2Q_RATE", gt=0, allow_inf_nan=False)  # calls a second
    concurrent_harvests: PositiveInt = Field(64, alias="L2Q_CONCURRENT_HARVESTS")
    retries: NonNegativeInt = Field(5, alias="L2Q_RETRIES")
    retry_delay: float = Field(1.0, alias="L2Q_RETRY_DELAY", ge=0, allow_inf_nan=False)
    price: float | None = Field(None, alias="L2Q_PRICE", ge=0, allow_inf_nan=False)
    dry_run: bool = Field(False, alias="L2Q_DRY_RUN")

    store: str = Field("", alias="L2Q_STORE", repr=False)
    max_age: float = Field(30, alias="L2Q_MAX_AGE", ge=0, allow_inf_nan=False)  # days
    only_new: bool = Field(False, alias="L2Q_ONLY_NEW")

    llm_url: str = Field("", alias="L2Q_LLM_URL", repr=False)
    # The mark is the setting's name, so that it cannot pass to an address that is set elsewhere.
    llm_private_url: str = Field("", alias="L2Q_LLM_PRIVATE_URL", repr=False)
    llm_model: str = Field("", alias="L2Q_LLM_MODEL")
    llm_options: dict[str, Any] = Field({}, alias="L2Q_LLM_OPTIONS")
    llm_max_calls: NonNegativeInt = Field(100, alias="L2Q_LLM_MAX_CALLS")

    private_hosts: tuple[str, ...] = Field((), alias="L2Q_PRIVATE_HOSTS")
    allow_sites: tuple[str, ...] = Field((), alias="L2Q_ALLOW_SITES")
    deny_sites: tuple[str, ...] = Field((), alias="L2Q_DENY_SITES")

    @classmethod
    def read(cls, arguments: Mapping[str, Any], settings: Mapping[Any, Any]) -> Self:
        """Raises `ConfigError` for a value that is unknown, malformed or contradictory."""
        if unknown := [name for name in arguments if name not in ARGUMENTS]:
            raise ConfigError(
                f"{unknown[0]} is a setting: pass it with -s, not -a"
                if unknown[0].isupper()
                else f"unknown argument {unknown[0]!r}; the arguments are {', '.join(ARGUMENTS)}"
            )
        for name in settings:
            if str(name).startswith("L2Q_") and name not in SETTINGS:
                # A mistyped cap must not pass for no cap.
                nearest = get_close_matches(name, SETTINGS, cutoff=0)[0]
                raise ConfigError(f"unknown setting {name}; did you mean {nearest}?")
        values = {name: settings.get(name) for name in SETTINGS}
        config = cls.checked({**arguments, **values})
        if config.sheet:
            return config.for_sheet()
        config._check_entities()
        return config

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        """Raises `ConfigError` for a malformed value. An empty one means the default."""
        try:
            return cls.model_validate({k: v for k, v in given.items() if v not in (None, "")})
        except ValidationError as error:
            first = error.errors()[0]
            raise ConfigError(f"{first['loc'][0]}={first['input']}: {first['msg']}") from None

    def for_sheet(self) -> Self:
        """With a sheet's defaults. Raises `ConfigError` for an argument that a sheet replaces."""
        given = (name for name in ARGUMENTS if name in self.model_fields_set)
        if odd := [name for name in given if name not in SHEET_ARGUMENTS]:
            raise ConfigError(
                f"{odd[0]} has no use with a sheet, which takes {', '.join(SHEET_ARGUMENTS)}"
            )
        is_stated = "queries" in self.model_fields_set
        return self if is_stated else self.model_copy(update={"queries": CALLS_OF_A_ROW})

    def cost_of(self, calls: int) -> str:
        """A phrase to follow a number of calls, if their price is known."""
        if self.price is None:
            return ""
        cost = calls * self.price
        in_cents = round(cost, 2) == round(cost, 6)
        return f", costing {cost:.2f}" if in_cents else f", costing {cost:g}"

    @field_validator("aspect", "private_hosts", "allow_sites", "deny_sites", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        return [name for name in value.split(",") if name.strip()] if type(value) is str else value

    @field_validator("aliases", mode="before")
    @classmethod
    def _split_at_semicolons(cls, value: object) -> object:
        return [name for name in value.split(";") if name.strip()] if type(value) is str else value

    @field_validator("description", mode="before")
    @classmethod
    def _parse_several(cls, value: object) -> object:
        return json.loads(value) if type(value) is str and value.lstrip()[:1] == "{" else value

    @field_validator("backend_options", "llm_options", mode="before")
    @classmethod
    def _parse_json(cls, value: object) -> object:
        return json.loads(value) if type(value) is str else value

    @field_validator("backend_url", "store", mode="before")
    @classmethod
    def _accept_a_path(cls, value: object) -> object:
        return str(value) if isinstance(value, Path) else value

    @field_validator("private_hosts")
    @classmethod
    def _check_private_hosts(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        AddressRule(entries)
        return entries

    @field_validator("allow_sites", "deny_sites")
    @classmethod
    def _check_sites(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(parse_site(entry)) for entry in entries)

    @field_validator("contact")
    @classmethod
    def _check_contact(cls, contact: str) -> str:
        # It is sent in a header.
        if contact and not (
            re.fullmatch("[ -~]+", contact) and re.search(r"\w[@.]\w|://", contact)
        ):
            raise ValueError("expected an e-mail address or a URL, in ASCII")
        return contact

    def _check_entities(self) -> None:
        if self.questions:
            raise ConfigError("questions words the columns of a sheet; pass it with -a sheet=FILE")
        if not self.entity and not self.entities:
            raise ConfigError("nothing to harvest; pass -a entity=NAME or -a entities=FILE")
        if self.entity and self.entities:
            raise ConfigError("pass either entity or entities, not both")
        for name in ("context", "aliases", "website"):
            if getattr(self, name) and self.entities:
                raise ConfigError(f"{name} describes one entity; pass it with entity, not entities")


ARGUMENTS = tuple(name for name, field in Config.model_fields.items() if not field.alias)
ENTITY_ARGUMENTS = ("entity", "entities", "context", "aliases", "website")
SHEET_ARGUMENTS = ("sheet", "questions", "domain", "queries", "save")
SETTINGS = tuple(field.alias for field in Config.model_fields.values() if field.alias)
