"""The tables that configure the release gate."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, field

from differ.config.section import Glob, Name, Section
from differ.wording import suggest

Severity = Literal["error", "warning"]
Globs = Annotated[tuple[Glob, ...], Meta(min_length=1)]
Limit = Annotated[int, Meta(ge=0)]


class CheckSettings(Section, frozen=True):
    """`repository` maps the leading folders of graph paths to those of repository paths."""

    baseline: Name | None = None
    strict: bool = False
    repository: dict[str, str] = field(default_factory=dict)


class Rule(Section, frozen=True, kw_only=True, tag_field="kind"):
    name: Name
    severity: Severity = "error"
    why: str = ""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class Forbidden(Rule, frozen=True, tag="forbidden"):
    """No file of `from` includes anything in `to`."""

    sources: Globs = field(name="from")
    targets: Globs = field(name="to")
    transitive: bool = False


class Allowed(Rule, frozen=True, tag="allowed"):
    """The files of `from` include only what is in `to`."""

    sources: Globs = field(name="from")
    targets: Globs = field(name="to")


class Layers(Rule, frozen=True, tag="layers"):
    """No layer includes one above it. Each is a component or a glob, the highest first."""

    layers: Annotated[tuple[Glob, ...], Meta(min_length=2)]


class Acyclic(Rule, frozen=True, tag="acyclic"):
    """No cycle among files, or among components."""

    level: Literal["files", "components"] = "files"
    sources: tuple[Glob, ...] = field(default=(), name="from")


class KeepsPaths(Rule, frozen=True, tag="keeps-paths"):
    """No public path vanishes."""

    sources: tuple[Glob, ...] = field(default=(), name="from")


class KeepsIncludes(Rule, frozen=True, kw_only=True, tag="keeps-includes"):
    """Public headers go on providing all that they did."""

    severity: Severity = "warning"
    sources: tuple[Glob, ...] = field(default=(), name="from")
    targets: tuple[Glob, ...] = field(default=(), name="to")


class NoNewExternals(Rule, frozen=True, kw_only=True, tag="no-new-externals"):
    """Public headers gain no external that is not a standard header."""

    severity: Severity = "warning"
    sources: tuple[Glob, ...] = field(default=(), name="from")


class Budget(Rule, frozen=True, tag="budget"):
    """A cap on how many headers a header reaches, or on how many it gains in one release."""

    sources: tuple[Glob, ...] = field(default=(), name="from")
    max_reach: Limit | None = None
    max_growth: Limit | None = None

    def problems(self) -> Iterator[tuple[str, str]]:
        if self.max_reach is None and self.max_growth is None:
            yield "max_reach", "a budget needs max_reach or max_growth"


RuleSettings = (
    Forbidden | Allowed | Layers | Acyclic | KeepsPaths | KeepsIncludes | NoNewExternals | Budget
)


def default_rules(has_public: bool) -> list[RuleSettings]:
    """The rules of a project that configures none."""
    keeps_paths = KeepsPaths(name="keeps-public-paths", why="Users include these paths.")
    return [
        Acyclic(name="no-new-cycles", why="Headers in a cycle depend on the order of inclusion."),
        *([keeps_paths] if has_public else []),
        NoNewExternals(name="no-new-externals", why="Users need that header to compile."),
    ]


class Waiver(Section, frozen=True):
    """Lets a rule's violations between `source` and `target` pass, through the day it expires."""

    rule: Name
    reason: Name
    source: Glob | None = None
    target: Glob | None = None
    expires: date | None = None


def gate_problems(rules: Sequence[Rule], waivers: Sequence[Waiver]) -> Iterator[tuple[str, str]]:
    """Mistakes that span tables."""
    seen: set[str] = set()
    for number, rule in enumerate(rules, 1):
        if rule.name in seen:
            yield f"rule[{number}].name", f'another rule is called "{rule.name}"'
        seen.add(rule.name)
    names = [rule.name for rule in rules or default_rules(has_public=True)]
    for number, waiver in enumerate(waivers, 1):
        if waiver.rule not in names:
            advice = suggest(waiver.rule, names)
            yield f"waiver[{number}].rule", f'no rule is called "{waiver.rule}"; {advice}'
