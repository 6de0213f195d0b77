"""The table of rule kinds, and the rules of a project that configures none."""

from differ.rules.acyclic import Acyclic
from differ.rules.allowed import Allowed
from differ.rules.budget import Budget
from differ.rules.forbidden import Forbidden
from differ.rules.keeps_includes import KeepsIncludes
from differ.rules.keeps_paths import KeepsPaths
from differ.rules.layers import Layers
from differ.rules.no_new_externals import NoNewExternals
from differ.rules.rule import Rule

AnyRule = (
    Forbidden | Allowed | Layers | Acyclic | KeepsPaths | KeepsIncludes | NoNewExternals | Budget
)


def default_rules(has_public: bool) -> list[Rule]:
    keeps_paths = KeepsPaths(name="keeps-public-paths", why="Users include these paths.")
    return [
        Acyclic(name="no-new-cycles", why="Headers in a cycle depend on the order of inclusion."),
        *([keeps_paths] if has_public else []),
        NoNewExternals(name="no-new-externals", why="Users need that header to compile."),
    ]
