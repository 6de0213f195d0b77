"""Prints the parameters of the Python API and the attributes of its results, as JSON.

It runs in a recorded release's folder, with any release of differ.
"""

import inspect
import json

import differ

PLAIN = (str, int, float, bool, type(None))


def attributes(value):
    """The value of each public attribute that is plain, and for the others only the name."""
    names = (name for name in dir(value) if not name.startswith("_"))
    found = {name: getattr(value, name) for name in names}
    return {name: own if isinstance(own, PLAIN) else "..." for name, own in found.items()}


def describe():
    config = differ.load_config("rules.toml")
    store = differ.open_store(config)
    graph = differ.read_source("xml-2")
    changes = differ.diff("xml-1", graph, config)
    impact, notes = differ.impact(changes, config), differ.notes(changes, config)
    result = differ.check(graph, config=config)
    history = differ.history("src/app.h", config=config)
    undecided = differ.diff("xml-1", "maps-2").edges.undecided[0]
    results = {
        "config": config,
        "config.source": config.source,
        "config.check": config.check,
        "rule": config.rules[0],
        "waiver": config.waivers[0],
        "store": store,
        "snapshot": store.find("xml-1"),
        "graph": graph,
        "file": graph.files["src/app.h"],
        "include": graph.files["src/app.h"].includes[0],
        "provenance": graph.provenance,
        "diff": changes,
        "diff.edges": changes.edges,
        "diff.files": changes.files,
        "diff.cycles": changes.cycles,
        "edge": changes.edges.added[0],
        "move": changes.files.moved[0],
        "impact": impact,
        "cost": impact.costs[changes.edges.added[0]],
        "fate": impact.fates[min(impact.fates)],
        "dependency": impact.dependencies[0],
        "notes": notes,
        "gone": notes.gone[0],
        "cause": differ.notes(differ.diff("1.0", "1.1")).lost[0],
        "check": result,
        "finding": result.findings[0],
        "warning": result.warnings[0],
        "why": differ.why(graph, "main.cpp", "app.h"),
        "dependents": differ.dependents(graph, "app.h"),
        "history": history,
        "event": history.events[0],
    }
    functions = {name: getattr(differ, name) for name in differ.__all__ if name.islower()}
    return {
        "names": dict.fromkeys(differ.__all__, "..."),
        "parameters": {
            name: {p: n for n, p in enumerate(inspect.signature(function).parameters)}
            for name, function in functions.items()
        },
        "results": {name: attributes(value) for name, value in results.items()},
        "undecided": [*undecided[:3], isinstance(undecided.reason, str), len(undecided)],
    }


if __name__ == "__main__":
    print(json.dumps(describe(), indent=1))
