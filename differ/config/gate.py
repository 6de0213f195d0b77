"""The `[check]` table, and the mistakes that span rules and waivers."""

from collections.abc import Iterator

from msgspec import field

from differ.rules.kinds import default_rules
from differ.tables import Mistake, Name, RawTable, Table, list_at, text_at
from differ.wording import suggest


class CheckSettings(Table, frozen=True):
    """`repository` maps the leading folders of graph paths to those of repository paths."""

    baseline: Name | None = None
    strict: bool = False
    repository: dict[str, str] = field(default_factory=dict)


def gate_problems(config: RawTable) -> Iterator[Mistake]:
    names = [text_at(rule, "name") for rule in list_at(config, "rule")]
    for number, name in enumerate(names, 1):
        if name and name in names[: number - 1]:
            yield Mistake(f"rule[{number}].name", f'another rule is called "{name}"')
    if not config.get("rule"):
        names = [rule.name for rule in default_rules(has_public=True)]
    # A waiver may mean a rule whose own name is the mistake.
    for number, waiver in enumerate(list_at(config, "waiver") if names and all(names) else (), 1):
        name = text_at(waiver, "rule")
        if name.strip() and name not in names:
            advice = suggest(name, names)
            yield Mistake(f"waiver[{number}].rule", f'no rule is called "{name}"; {advice}')
