"""The settings for a platform, and where each came from."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from .. import NAME
from ..base.messages.languages import LANGUAGES, code_of, listed
from ..base.text import clip
from ..host.config import chosen_language, section
from .masking import mask
from .platforms import traits_for

PREFIX = "HERMES_CONTEXT_NOTIFIER_"
PATH = ("plugins", "entries", NAME, "settings")


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value.strip().removesuffix("%") if isinstance(value, str) else value


def _number_or_unset(value: Any) -> Any:
    return None if value is False or str(value).strip().lower() in ("none", "null", "off", "unset") else _number(value)


def _choice(value: Any) -> Any:
    return "off" if value is False else str(value).strip().lower()  # YAML reads a bare `off` as false


def _words(value: Any) -> Any:
    if isinstance(value, str):
        return [word.strip(" \"'") for word in re.split("[,，、،]", value.strip().strip("[]")) if word.strip()]
    return value


Number = Annotated[int, BeforeValidator(_number)]
Choice = BeforeValidator(_choice)
Unset = BeforeValidator(_number_or_unset)
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40, pattern=r"\w")]


class Settings(BaseModel):
    """docs/settings.md describes each."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    notices: bool = False
    tidy: bool = True
    language: str | None = None
    basis: Annotated[Literal["wall", "window"], Choice] = "wall"
    start: Number = Field(50, ge=1, le=100)
    step: Number = Field(5, ge=1, le=50)
    words: Annotated[tuple[Word, ...], BeforeValidator(_words)] = Field(("handoff",), max_length=50)
    auto_at: Annotated[Annotated[int, Field(ge=10, le=100)] | None, Unset] = None
    carry_budget: Number = Field(15, ge=1, le=50)
    read: Annotated[Literal["seeded", "full"], Choice] = "seeded"
    export_in_groups: bool = False
    continuity: bool = True
    continuity_scope: Annotated[Literal["conversation", "platform"], Choice] = "conversation"
    continuity_after_new: bool = False
    continuity_min_characters: Number = Field(300, ge=0, le=100_000)
    continuity_exchanges: Number = Field(4, ge=1, le=50)
    continuity_message_characters: Number = Field(2000, ge=100, le=10_000)
    recall: bool = True
    extract: Annotated[Literal["pressure", "every_turn", "off"], Choice] = "pressure"
    daily_tokens: Annotated[Annotated[int, Field(ge=0, le=10**12)] | None, Unset] = None
    keep_days: Annotated[Annotated[int, Field(ge=1, le=36_500)] | None, Unset] = None


KEYS = tuple(Settings.model_fields)


@dataclass(frozen=True)
class _Given:
    platform: str  # empty: for all
    key: str
    value: Any
    source: str


class Configuration:
    """What the operator wrote. A bad entry is named in `problems` and left out, and the rest applies."""

    def __init__(self, config: Mapping[str, Any], environ: Mapping[str, str]) -> None:
        self.problems: list[str] = []
        self._environ = environ
        self._named = dict.fromkeys([*environ, *_names("")])
        variables = sorted(self._variables(self._named), key=lambda given: not given.platform)
        self._given = [valid for given in (*variables, *self._entries(config)) if (valid := self._checked(given))]
        self._asked: dict[str, list[_Given]] = {}  # by platform
        is_overridden = any(given.key == "language" and not given.platform for given in self._given)
        if not is_overridden and (of_hermes := chosen_language(config, environ)):
            self._given.append(self._language(_Given("", "language", *of_hermes)))
        self._resolved: dict[str, Settings] = {}

    @property
    def platforms(self) -> set[str]:
        """Those that a setting names."""
        return {given.platform for given in self._given if given.platform}

    def settings(self, platform: str) -> Settings:
        """What applies on `platform`. Its `words` include the language's own."""
        if platform not in self._resolved:
            values = {key: value for key, (value, _) in self.explain(platform).items()}
            values["words"] += tuple(listed(LANGUAGES[values["language"] or "en"].words))
            self._resolved[platform] = Settings.model_construct(**values)
        return self._resolved[platform]

    def explain(self, platform: str) -> dict[str, tuple[Any, str]]:
        """Each setting's value and source."""
        traits = traits_for(platform)
        chosen = {key: (field.default, "default") for key, field in Settings.model_fields.items()}
        if traits.allowlisted:
            chosen["notices"] = (True, "the platform's profile")
        elif platform == "cli":  # a terminal has no platform file, and is shown the offer all the same
            chosen["notices"] = (True, "default")
        if platform not in self._asked:  # .env cannot be listed, so each platform's names are asked for on first use
            unasked = [name for name in _names(platform) if name not in self._named]
            self._asked[platform] = [valid for given in self._variables(unasked) if (valid := self._checked(given))]
        for given in reversed(self._asked[platform] + self._given):
            for_all = not given.platform and (given.key != "notices" or traits.allowlisted)
            if for_all or (platform and given.platform == _normal(platform)):
                chosen[given.key] = (given.value, given.source)
        return chosen

    def _variables(self, names: Iterable[str]) -> Iterator[_Given]:
        for name in names:
            if name.startswith(PREFIX) and (value := self._environ.get(name, "").strip()):
                rest = name.removeprefix(PREFIX).lower()
                key = max((key for key in KEYS if rest == key or rest.endswith(f"_{key}")), key=len, default=rest)
                yield _Given(rest.removesuffix(key).rstrip("_"), key, value, name)

    def _entries(self, config: Mapping[str, Any]) -> Iterator[_Given]:
        entry = section(config, *PATH[:-1])
        self.problems += [f"{key} belongs under {'.'.join(PATH)}" for key in entry if key in (*KEYS, "platforms")]
        settings = self._mapping(entry.get("settings"), "settings")
        for platform, own in self._mapping(settings.get("platforms"), "settings.platforms").items():
            where = f"settings.platforms.{platform}"
            for key, value in self._mapping(own, where).items():
                yield _Given(_normal(str(platform)), str(key), value, f"{where}.{key}")
        for key, value in settings.items():
            if key != "platforms":
                yield _Given("", str(key), value, f"settings.{key}")

    def _mapping(self, value: Any, where: str) -> Mapping[Any, Any]:
        if value is not None and not isinstance(value, Mapping):
            self.problems.append(f"{where} should be a mapping of names to values")
        return section(value)

    def _checked(self, given: _Given) -> _Given | None:
        if given.key not in KEYS:
            self.problems.append(f"{given.source} is not a setting")
            return None
        if given.platform and given.key == "daily_tokens":
            self.problems.append(f"{given.source} cannot be set for one platform: the cap is the whole profile's")
            return None
        if given.key == "language":
            return None if given.value in (None, "") else self._language(given)
        try:
            value = getattr(Settings.model_validate({given.key: given.value}), given.key)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ").removeprefix("Input ")
            self.problems.append(f"{given.source} cannot be {_shown(given.value)}: it {reason}")
            return None
        return _Given(given.platform, given.key, value, given.source)

    def _language(self, given: _Given) -> _Given:
        """An unknown language is English, and not the next source's."""
        code = code_of(given.value) if isinstance(given.value, str) else None
        if code is None:
            known = ", ".join(LANGUAGES)
            self.problems.append(f"{given.source} is {_shown(given.value)}, not one of {known}, so English is used")
        return _Given(given.platform, given.key, code or "en", given.source)


def _names(platform: str) -> list[str]:
    """The variables of a platform's settings, or with "" of those for all."""
    return [f"{PREFIX}{_normal(platform)}{'_' if platform else ''}{key}".upper() for key in KEYS]


def _shown(value: Any) -> str:
    if value is None:
        return "empty"
    return "that value" if isinstance(value, list | dict) else clip(mask(repr(value)).text, 60)


def _normal(platform: str) -> str:
    return platform.lower().replace("-", "_")
