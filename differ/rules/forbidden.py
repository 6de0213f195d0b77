"""`forbidden`: some files never include certain others, directly or at all."""

from collections.abc import Iterator

from differ.analysis.reach import chain_to, search
from differ.config.gate import Forbidden
from differ.model.globs import Globs
from differ.model.nodes import Adjacency
from differ.model.side import ANYTHING
from differ.rules.context import Breach, Context, Pair
from differ.rules.finding import Violation


def violations(rule: Forbidden, context: Context) -> Iterator[Violation]:
    sources, targets, ignored = Globs(rule.sources), Globs(rule.targets), context.diff.ignored

    def breaches(adjacency: Adjacency) -> dict[Pair, Breach]:
        starts = context.files(adjacency, sources)
        parents = {start: start for start in starts}
        if rule.transitive:
            # One leak is the edge that crosses over, however many headers lead to it.
            outside = [start for start in starts if start not in targets]
            parents = search(adjacency, outside, lambda node: node not in targets)
            if ANYTHING in parents and adjacency is context.old_widest:
                parents = {path: path for path in adjacency if path not in targets}
        found = {}
        for source in parents:
            for target in adjacency.get(source, ()):
                if target in targets and target not in ignored:
                    chain = (*chain_to(source, parents), target)
                    through = f", and {chain[0]} reaches it that way" if len(chain) > 2 else ""
                    found[source, target] = Breach(f"{source} includes {target}{through}", chain)
        return found

    return context.judge(breaches)
