"""The table of rule kinds, and the rules of a project that configures none."""

from collections.abc import Sequence
from typing import NamedTuple

from differ.rules.acyclic import Acyclic
from differ.rules.allowed import Allowed
from differ.rules.budget import Budget
from differ.rules.forbidden import Forbidden
from differ.rules.keeps_includes import KeepsIncludes
from differ.rules.keeps_paths import KeepsPaths
from differ.rules.layers import Layers
from differ.rules.no_dangling_includes import NoDanglingIncludes
from differ.rules.no_new_externals import NoNewExternals
from differ.rules.no_private_includes import NoPrivateIncludes
from differ.rules.rule import Rule
from differ.rules.self_contained import SelfContained

AnyRule = (
    Forbidden
    | Allowed
    | Layers
    | Acyclic
    | KeepsPaths
    | KeepsIncludes
    | NoNewExternals
    | Budget
    | NoDanglingIncludes
    | NoPrivateIncludes
    | SelfContained
)

DEFAULT_RULES: list[Rule] = [
    Acyclic(name="no-new-cycles", why="Headers in a cycle depend on the order of inclusion."),
    KeepsPaths(name="keeps-public-paths", why="Users include these paths."),
    NoDanglingIncludes(name="no-dangling-includes", why="Such a file does not compile."),
    NoPrivateIncludes(name="no-private-includes", why="Users have only the headers that ship."),
    NoNewExternals(
        name="no-new-externals", why="Users need that header to compile.", platform=False
    ),
    SelfContained(name="self-contained", why="Users may include a header before any other."),
]


class IdleRule(NamedTuple):
    """A default rule that did not run."""

    name: str
    reason: str


def rules_to_run(
    own: Sequence[Rule], wants_defaults: bool | None, has_public: bool, has_names: bool = True
) -> tuple[list[Rule], list[IdleRule]]:
    """Returns the project's own rules with the default ones, and the defaults that are off.

    Unless it says whether it wants them, a project has the defaults until it writes a rule.
    """
    rules = list(own)
    idle = []
    for rule in DEFAULT_RULES:
        if any(rule.name == other.name for other in own):
            continue
        if wants_defaults is False or (own and not wants_defaults):
            idle.append(IdleRule(rule.name, "check.defaults is not true"))
        elif isinstance(rule, KeepsPaths | NoPrivateIncludes | SelfContained) and not has_public:
            idle.append(IdleRule(rule.name, "source.public is not set"))
        else:
            rules.append(rule)
    nameless = [rule for rule in rules if isinstance(rule, SelfContained) and not has_names]
    idle += [IdleRule(rule.name, "a side lacks the names that it judges") for rule in nameless]
    return [rule for rule in rules if rule not in nameless], idle
