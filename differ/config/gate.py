"""The tables that configure the release gate."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from differ.config.section import Glob, Name, Section


class CheckSettings(Section, frozen=True):
    baseline: Name | None = None


class RuleSettings(Section, frozen=True):
    name: Name


class Waiver(Section, frozen=True):
    rule: Name
    reason: Name
    source: Glob | None = None
    target: Glob | None = None
    expires: date | None = None


def gate_problems(
    rules: Sequence[RuleSettings],
    waivers: Sequence[Waiver],
    components: Mapping[str, Sequence[str]],
) -> Iterator[tuple[str, str]]:
    """Mistakes that span tables."""
    seen: set[str] = set()
    for number, rule in enumerate(rules, 1):
        if rule.name in seen:
            yield f"rule[{number}].name", f'another rule is called "{rule.name}"'
        seen.add(rule.name)
