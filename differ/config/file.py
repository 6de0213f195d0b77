"""A configuration as a file states it: with each kind of rule, and mistakes that span tables."""

from collections.abc import Iterator

from msgspec import field

from differ.config.settings import Config
from differ.rules.kinds import DEFAULT_RULES, AnyRule
from differ.tables import Mistake, RawTable, list_at, text_at
from differ.wording import suggest


class ConfigFile(Config, frozen=True):
    """A whole configuration file."""

    rules: tuple[AnyRule, ...] = field(default=(), name="rule")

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
