"""`allowed`: some files include nothing but certain others."""

from collections.abc import Iterator

from differ.config.gate import Allowed
from differ.model.globs import Globs
from differ.model.nodes import Adjacency, is_external
from differ.rules.context import Breach, Context, Pair
from differ.rules.finding import Violation


def violations(rule: Allowed, context: Context) -> Iterator[Violation]:
    sources, targets = Globs(rule.sources), Globs(rule.targets)

    def is_allowed(target: str) -> bool:
        # A rule that names no external is about the project's own files.
        is_unjudged = is_external(target) and not targets.names_externals
        return is_unjudged or target in targets or target in context.diff.ignored

    def breaches(adjacency: Adjacency) -> dict[Pair, Breach]:
        return {
            (source, target): Breach(
                f"{source} includes {target}, which is not allowed", (source, target)
            )
            for source in context.files(adjacency, sources)
            for target in adjacency[source]
            if not is_allowed(target)
        }

    return context.judge(breaches)
