"""`layers`: includes lead down, never up."""

from collections.abc import Iterator
from functools import cache

from differ.analysis.reach import chain_to, search
from differ.config.gate import Layers
from differ.model.globs import Globs
from differ.model.nodes import Adjacency
from differ.rules.context import Breach, Context, Pair
from differ.rules.finding import Violation


def layer_globs(rule: Layers, context: Context) -> dict[str, Globs]:
    return {layer: Globs(context.named_components.get(layer, [layer])) for layer in rule.layers}


def violations(rule: Layers, context: Context) -> Iterator[Violation]:
    globs, ignored = layer_globs(rule, context), context.diff.ignored

    @cache
    def depth(node: str) -> int | None:
        """0 for the highest layer, and None outside the layers."""
        for number, layer in enumerate(rule.layers):
            is_component = layer in context.named_components
            if context.components.of(node) == layer if is_component else node in globs[layer]:
                return None if node in ignored else number
        return None

    def breaches(adjacency: Adjacency) -> dict[Pair, Breach]:
        found = {}
        for number, layer in enumerate(rule.layers[1:], 1):
            # A file outside the layers is no way round them.
            members = sorted(path for path in adjacency if depth(path) == number)
            parents = search(adjacency, members, lambda node: depth(node) is None)
            for source in parents:
                for target in adjacency.get(source, ()):
                    if (above := depth(target)) is not None and above < number:
                        message = (
                            f"{source} includes {target}, from {layer} up to {rule.layers[above]}"
                        )
                        found[source, target] = Breach(
                            message, (*chain_to(source, parents), target)
                        )
        return found

    return context.judge(breaches)
