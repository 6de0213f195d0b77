"""Turns parsed TOML into a configuration, and collects every mistake, not only the first."""

from collections.abc import Iterator
from datetime import date
from enum import Enum, auto
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from differ.config.places import place_named
from differ.config.settings import Config
from differ.errors import SourceError
from differ.model.globs import glob_problem
from differ.rules.kinds import DEFAULT_RULES, AnyRule
from differ.tables import ConfigTable, Mistake, RawTable, list_at, text_at
from differ.wording import suggest

_EXPECTED: dict[type, tuple[Any, str]] = {
    inspect.StrType: (str, "text in quotes"),
    inspect.BoolType: (bool, "true or false"),
    inspect.IntType: (int, "a whole number"),
    inspect.FloatType: ((int, float), "a number"),
}


class _Invalid(Enum):
    VALUE = auto()  # stands for a value whose mistake has been noted


_INVALID = _Invalid.VALUE


class Validator:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problems: list[str] = []

    def convert(self, value: Any, kind: inspect.Type, key: str = "") -> Any:
        match kind:
            case inspect.Metadata():
                converted = self.convert(value, kind.type, key)
                if converted is not _INVALID and kind.extra and kind.extra.get("glob"):
                    return self._glob(converted, key)
                return converted
            case inspect.StructType():
                return (
                    self._tagged(value, [kind], key) if kind.tag else self._table(value, kind, key)
                )
            case inspect.UnionType():
                return self._union(value, kind, key)
            case inspect.VarTupleType():
                return self._list(value, kind, key)
            case inspect.DictType():
                return self._dict(value, kind, key)
            case inspect.CustomType():
                return self._path(value, key)
        return self._scalar(value, kind, key)

    def _fail(self, key: str, message: str) -> object:
        self.problems.append(f"{key}: {message}")
        return _INVALID

    def _path(self, value: Any, key: str) -> object:
        text = self._scalar(value, inspect.StrType(min_length=1), key)
        try:
            if text is _INVALID:
                return text
            if key == "source.path":
                return place_named(text, self.folder)
            return self.folder / Path(text).expanduser()
        except SourceError as error:
            return self._fail(key, error.summary[0].lower() + error.summary[1:].rstrip("."))
        except RuntimeError:
            return self._fail(key, f"there is no home folder for {_as_toml(text)}")

    def _glob(self, pattern: str, key: str) -> object:
        problem = glob_problem(pattern)
        return (
            self._fail(key, f"{pattern!r} is not a valid glob: {problem}") if problem else pattern
        )

    def _table(self, value: Any, kind: inspect.StructType, key: str) -> Any:
        if not isinstance(value, dict):
            return self._fail(key, f"expected a table, written [{key}]")
        prefix = f"{key}." if key else ""
        fields = {field.encode_name: field for field in kind.fields}
        for name in value:
            if name not in fields and name != kind.tag_field:
                self._fail(prefix + name, f"unknown key; {suggest(name, fields)}")
        values = {}
        for name, field in fields.items():
            if name in value:
                values[field.name] = self.convert(value[name], field.type, prefix + name)
            elif field.required:
                values[field.name] = self._fail(prefix + name, "is required")
            elif isinstance(field.type, inspect.CustomType):
                values[field.name] = self.folder / field.default_factory()
            elif isinstance(field.type, inspect.StructType):
                values[field.name] = self._table({}, field.type, prefix + name)
        assert issubclass(kind.cls, ConfigTable)
        for mistake in kind.cls.problems(value):
            self._fail(prefix + mistake.key, mistake.message)
        if any(converted is _INVALID for converted in values.values()):
            return _INVALID
        return kind.cls(**values)

    def _union(self, value: Any, kind: inspect.UnionType, key: str) -> Any:
        options = [option for option in kind.types if not isinstance(option, inspect.NoneType)]
        if len(options) == 1:
            return self.convert(value, options[0], key)
        return self._tagged(value, [o for o in options if isinstance(o, inspect.StructType)], key)

    def _tagged(self, value: Any, options: list[inspect.StructType], key: str) -> Any:
        if not isinstance(value, dict):
            return self._fail(key, "expected a table")
        by_tag = {str(option.tag): option for option in options}
        field = options[0].tag_field
        tag = str(value.get(field))
        if tag in by_tag:
            return self._table(value, by_tag[tag], key)
        if field in value:
            self._fail(f"{key}.{field}", f'"{tag}" is unknown; {suggest(tag, by_tag)}')
        else:
            self._fail(f"{key}.{field}", f"is required; choose from {', '.join(by_tag)}")
        self._check_untagged(value, options, key)
        return _INVALID

    def _check_untagged(
        self, table: dict[str, Any], options: list[inspect.StructType], key: str
    ) -> None:
        """Notes what is wrong with a table whichever kind was meant."""
        fields = {field.encode_name: field for option in options for field in option.fields}
        for name, value in table.items():
            if name in fields:
                self.convert(value, fields[name].type, f"{key}.{name}")
            elif name != options[0].tag_field:
                self._fail(f"{key}.{name}", f"unknown key; {suggest(name, fields)}")
        required = ({f.encode_name for f in option.fields if f.required} for option in options)
        for name in sorted(set.intersection(*required) - table.keys()):
            self._fail(f"{key}.{name}", "is required")

    def _list(self, value: Any, kind: inspect.VarTupleType, key: str) -> Any:
        if isinstance(value, dict):
            return self._fail(key, f"expected a list; write each table as [[{key}]]")
        if not isinstance(value, list):
            return self._fail(key, f"expected a list, such as [{_as_toml(value)}]")
        items = tuple(
            self.convert(item, kind.item_type, f"{key}[{number}]")
            for number, item in enumerate(value, 1)
        )
        if kind.min_length and len(value) < kind.min_length:
            return self._fail(key, f"needs at least {kind.min_length} in the list")
        return _INVALID if any(item is _INVALID for item in items) else items

    def _dict(self, value: Any, kind: inspect.DictType, key: str) -> Any:
        if not isinstance(value, dict):
            return self._fail(key, f"expected a table, written [{key}]")
        items = {k: self.convert(v, kind.value_type, f"{key}.{k}") for k, v in value.items()}
        return _INVALID if any(item is _INVALID for item in items.values()) else items

    def _scalar(self, value: Any, kind: inspect.Type, key: str) -> Any:
        if isinstance(kind, inspect.LiteralType):
            if value in kind.values and not isinstance(value, bool):
                return value
            advice = suggest(str(value), map(str, kind.values))
            return self._fail(key, f"{_as_toml(value)} is not valid; {advice}")
        if isinstance(kind, inspect.DateType):
            return self._date(value, key)
        types, wanted = _EXPECTED[type(kind)]
        if not isinstance(value, types) or isinstance(value, bool) != (types is bool):
            return self._fail(key, f"expected {wanted}, found {_as_toml(value)}")
        problem = _out_of_range(value, kind)
        return self._fail(key, problem) if problem else value

    def _date(self, value: Any, key: str) -> Any:
        try:
            return msgspec.convert(value, date)
        except msgspec.ValidationError:
            return self._fail(key, f"expected a date such as 2030-06-30, found {_as_toml(value)}")


def _out_of_range(value: Any, kind: inspect.Type) -> str | None:
    if isinstance(kind, inspect.StrType) and kind.min_length and not value.strip():
        return "must not be empty"
    if isinstance(kind, inspect.StrType) and "\0" in value:
        return "must not hold a NUL"
    if isinstance(kind, inspect.IntType | inspect.FloatType):
        if not abs(value) < float("inf"):
            return "must be a finite number"
        if kind.ge is not None and value < kind.ge:
            return f"must be at least {kind.ge}"
        if kind.gt is not None and value <= kind.gt:
            return f"must be more than {kind.gt}"
        if kind.le is not None and value > kind.le:
            return f"must be at most {kind.le}"
    return None


def _as_toml(value: Any) -> str:
    return msgspec.json.encode(value).decode()


class ConfigFile(Config, frozen=True):
    """A whole configuration file."""

    rules: tuple[AnyRule, ...] = msgspec.field(default=(), name="rule")

    @classmethod
    def problems(cls, table: RawTable) -> Iterator[Mistake]:
        yield from _repeated_names(table, "rule")
        yield from _gate_problems(table)
        yield from _repeated_names(table, "configuration")
        labels = [text_at(sink, "name") or text_at(sink, "kind") for sink in list_at(table, "sink")]
        for number, label in enumerate(labels, 1):
            if label and label in labels[: number - 1]:
                message = f'another sink is called "{label}"; give it a name'
                yield Mistake(f"sink[{number}].name", message)


def _repeated_names(config: RawTable, key: str) -> Iterator[Mistake]:
    names = [text_at(table, "name") for table in list_at(config, key)]
    for number, name in enumerate(names, 1):
        if name and name in names[: number - 1]:
            yield Mistake(f"{key}[{number}].name", f'another {key} is called "{name}"')


def _gate_problems(config: RawTable) -> Iterator[Mistake]:
    names = [text_at(rule, "name") for rule in list_at(config, "rule")]
    check = config.get("check")
    if not config.get("rule") or (isinstance(check, dict) and check.get("defaults")):
        names += [rule.name for rule in DEFAULT_RULES]
    # A waiver may mean a rule whose own name is the mistake.
    for number, waiver in enumerate(list_at(config, "waiver") if names and all(names) else (), 1):
        name = text_at(waiver, "rule")
        if name.strip() and name not in names:
            advice = suggest(name, names)
            yield Mistake(f"waiver[{number}].rule", f'no rule is called "{name}"; {advice}')
