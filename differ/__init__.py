"""Reads include graphs from Doxygen output, and reports how they change.

    import differ

    changes = differ.diff("docs-1.0", "docs-1.1")
    for source, target in changes.edges.added:
        print(source, "now includes", target)

Only the names here are the API. They load when first used, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from differ.analysis.diff import Diff
    from differ.analysis.queries import dependents, to_networkx, why
    from differ.api.breaks import find_breaks
    from differ.api.compare import diff, impact, notes
    from differ.api.gate import check
    from differ.api.queries import history
    from differ.api.snapshots import open_store, snapshot
    from differ.api.weight import weigh
    from differ.config.load import load_config
    from differ.config.settings import Config
    from differ.errors import DifferError
    from differ.model.graph import Coverage, Graph
    from differ.paths import Edge
    from differ.rules.finding import CheckResult, Finding
    from differ.sources.load import read_source
    from differ.store.store import Store

__all__ = [
    "CheckResult",
    "Config",
    "Coverage",
    "Diff",
    "DifferError",
    "Edge",
    "Finding",
    "Graph",
    "Store",
    "check",
    "dependents",
    "diff",
    "find_breaks",
    "history",
    "impact",
    "load_config",
    "notes",
    "open_store",
    "read_source",
    "snapshot",
    "to_networkx",
    "weigh",
    "why",
]
_MODULES = {
    "api.breaks": "find_breaks",
    "api.compare": "diff impact notes",
    "api.gate": "check",
    "api.queries": "history",
    "analysis.queries": "dependents to_networkx why",
    "api.snapshots": "open_store snapshot",
    "api.weight": "weigh",
    "config.load": "load_config",
    "config.settings": "Config",
    "errors": "DifferError",
    "analysis.diff": "Diff",
    "model.graph": "Coverage Graph",
    "paths": "Edge",
    "rules.finding": "CheckResult Finding",
    "sources.load": "read_source",
    "store.store": "Store",
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            return getattr(import_module(f"differ.{module}"), name)
    raise AttributeError(f"module 'differ' has no attribute {name!r}")
