"""`L2Q_*` settings in the environment, which rank below `-s` and above a project's settings."""

import os
import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from l2q_crawl.errors import ConfigError
from l2q_crawl.harvest.config import SETTINGS, Config

_PREFIX = "L2Q_"
_CHOICE = ("L2Q_BACKEND", "L2Q_BACKENDS")
_BACKEND = (*_CHOICE, "L2Q_BACKEND_URL", "L2Q_BACKEND_OPTIONS")
# Keys and servers' addresses. A container platform also names a service's port like this.
_NO_SETTING = re.compile(r"TOKEN|KEY|REDIS|(?:^|_)PORT")
_ON = re.compile(r"1|true|yes|on|[ty]", re.IGNORECASE)
_LIMIT = re.compile(rf"[\d.,_]+|{_ON.pattern}", re.IGNORECASE)


def read_config(arguments: Mapping[str, Any], settings: BaseSettings) -> Config:
    """As `Config.read`, with Scrapy's settings completed from the environment."""
    own = {name: settings[name] for name in settings if str(name).startswith(_PREFIX)}
    return Config.read(arguments, own | environment_settings(settings, SETTINGS))


def environment_settings(settings: BaseSettings, names: Collection[str]) -> dict[str, str]:
    """The values for these names that take the place of those in `settings`.

    The environment cannot raise the project's cap or end its dry run. Raises `ConfigError` for a
    variable that looks like a mistyped setting.
    """
    flags = {
        name: settings[name]
        for name in names
        if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["cmdline"]
    }
    found = _variables(names)
    # One backend's address must not be sent another's key.
    if _choose_differently(flags, found):
        found = {name: value for name, value in found.items() if name not in _BACKEND}
    elif _choose_differently(found, settings):
        found = {**{name: "" for name in _BACKEND if settings[name]}, **found}
    for cap in ("L2Q_MAX_QUERIES", "L2Q_LLM_MAX_CALLS"):
        if _number(str(settings[cap])) < _number(found.get(cap, "")):
            del found[cap]
    if _ON.fullmatch(str(settings["L2Q_DRY_RUN"])):
        found.pop("L2Q_DRY_RUN", None)
    return {name: value for name, value in found.items() if name not in flags}


def _variables(names: Collection[str]) -> dict[str, str]:
    found = {}
    for name, given in os.environ.items():
        if (value := given.strip()) and name in names:
            found[name] = value
        elif value and name.upper().startswith(_PREFIX):
            _check_spelling(name, value, names)
    return found


def _check_spelling(name: str, value: str, names: Collection[str]) -> None:
    """A variable of the user's own passes, unless its name or its value is like a setting's."""
    if _NO_SETTING.search(short := name.upper().removeprefix(_PREFIX)):
        return
    known = [known.removeprefix(_PREFIX) for known in names]
    if nearest := get_close_matches(short, known, 1, 0 if _LIMIT.fullmatch(value) else 0.8):
        raise ConfigError(
            f"the environment variable {name} is no setting; did you mean {_PREFIX}{nearest[0]}?"
        )


def _choose_differently(higher: Mapping[str, object], lower: Mapping[str, object]) -> bool:
    first, second = ([each.get(name) or None for name in _CHOICE] for each in (higher, lower))
    return any(first) and first != second and (any(second) or first[1] is not None)


def _number(text: str) -> float:
    """Not a number, which is neither more nor less than any, if the text is none."""
    try:
        return float(text)
    except ValueError:
        return float("nan")
