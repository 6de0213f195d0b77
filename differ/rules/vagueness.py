"""Nodes that a rule cannot judge by their names, since those may not be the real ones."""

from collections.abc import Iterator

from differ.model.answers import Doubt
from differ.model.globs import Globs
from differ.rules.context import Context
from differ.rules.rule import Rule


def partial_paths(rule: Rule, context: Context) -> list[str]:
    """Returns the files of which only the end of the path is known, where the rest matters."""
    old, new = context.comparison.before.graph.files, context.comparison.after.graph.files
    endings = {path for files in (old, new) for path, file in files.items() if file.ending}
    partial = (p for p in endings if all(files[p].ending for files in (old, new) if p in files))
    lists = [Globs(patterns) for patterns in rule.globs(context).values()]
    return sorted(
        path
        for path in partial
        if (rule.groups_by_folder and "/" not in path)
        or any(globs.hinges_on_folder(path) for globs in lists)
    )


def vague_names(rule: Rule, context: Context) -> Iterator[tuple[str, Doubt]]:
    """Yields each name that leaves a violation which has it undecided, with the reason."""
    for path in partial_paths(rule, context):
        yield path, Doubt.PARTIAL_PATH
        if rule.groups_by_folder and (component := context.components.of(path)):
            yield component, Doubt.PARTIAL_PATH
    for node in context.comparison.after.maybe_files:
        yield node, Doubt.UNLINKABLE
