"""Decides, for each `#include`, whether its file needs it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

from differ.cpp.headers import is_platform
from differ.cpp.names import short_name
from differ.model.graph import Graph
from differ.model.layout import sounds_generated
from differ.paths import Edge, bare, basename, is_external, is_fragment, is_header, is_unit
from differ.weight.closures import Closures, Link
from differ.weight.completions import completions
from differ.weight.contents import Content
from differ.weight.effects import Effect
from differ.weight.needs import FileNeeds, ProjectNeeds, Wanted
from differ.weight.reliance import Reliance
from differ.weight.result import UNKNOWN, Usage

# Headers such as <jpeglib.h> and <cmocka.h> count on these being included before them.
_OFTEN_ASSUMED = "<stdio.h> <cstdio>", "<stdarg.h> <cstdarg>", "<setjmp.h> <csetjmp>", "<stddef.h>"
_ONLY_MACROS = ("<version>", "<ciso646>", "<features.h>", "<sys/cdefs.h>", "<sys/param.h>")


class Usages:
    """Each line is judged with the others in place. The patch makes up for two that both go."""

    def __init__(
        self,
        graph: Graph,
        contents: Mapping[str, Content],
        progress: Callable[[str, int, int], None] | None = None,
    ) -> None:
        self.contents = contents
        self.closures = closures = Closures(graph, contents)
        self._graph = graph
        self._effects = {path: own.effect for path, own in contents.items() if own.effect}
        self._effects |= {
            path: Effect.CONFIGURATION
            for path, own in contents.items()
            if graph.files[path].untracked or (sounds_generated(path) and not own.declarations)
        }
        self._effects = dict(completions(closures, contents)) | self._effects
        of_c = reduce(or_, (closures.maybe[p] for p in graph.files if p.endswith(".c")), 0)
        has_cpp = any(is_unit(path) and not path.endswith(".c") for path in graph.files)
        if not has_cpp:
            of_c |= closures.mask(path for path in graph.files if path.endswith(".h"))
        self._search = ProjectNeeds(closures, contents, of_c)
        self.needs: dict[str, FileNeeds] = {}
        for done, path in enumerate(contents):
            if progress:
                progress("Following names", done, len(contents))
            self.needs[path] = self._search.of(path)
        self._firm = {path: dict(self._firm_links(path)) for path in contents}
        self._reliance = Reliance(closures, lambda path, target: target in self._firm.get(path, ()))
        self._is_alone = self._pass_on_open_needs()
        self.addable = closures.mask(filter(self._is_addable, closures.nodes))
        self._acting = closures.mask(self._effects)
        self._configuring = closures.mask(
            path for path, effect in self._effects.items() if effect is Effect.CONFIGURATION
        )
        self.wanted = {path: self._settled(path) for path in contents}
        self._reliance.settle()
        self.by_edge = {edge: usage for path in contents for edge, usage in self._usages(path)}

    def _firm_links(self, path: str) -> Iterator[tuple[str, Usage]]:
        """Yields the lines that stay whatever the others bring."""
        closures, links = self.closures, self.closures.links[path]
        direct = closures.mask(link.target for link in links)
        for link in links:
            # An umbrella's names are its own, unless the file includes their header too.
            exported = closures.exported[link.target] & ~direct & ~self._search.platform
            given = exported | closures.bit[link.target]
            uses = [each for each in self.needs[path].wanted if each.home & given]
            reason = self._reason_for(path, link)
            if uses or reason:
                is_unknown = not uses and reason in UNKNOWN
                yield (
                    link.target,
                    Usage(None if is_unknown else False, _names(uses, self.contents[path]), reason),
                )

    def _reason_for(self, path: str, link: Link) -> str | None:
        target, line = link.target, link.line
        if link.tie or line is None:
            return link.tie
        bit, content = self.closures.bit[target], self.contents.get(target)
        if line.pragma or (content and "always_keep" in content.pragmas):
            return "pragma"
        if not is_header(path) and not is_external(target) and _stem(path) == _stem(target):
            return "own-header"
        if bit & (self._search.unread | self.needs[path].doubts):
            return "unread"
        if target in self._effects:
            return self._effects[target].value
        has_only_macros = content and not content.has_code and not self.closures.links[target]
        if has_only_macros or target in _ONLY_MACROS:
            return Effect.CONFIGURATION.value
        steered = (p for macro in line.macros for p in self._search.mentioning.get(macro, ()))
        return "macro" if self.closures.mask(steered) & self.closures.maybe[target] else None

    def _pass_on_open_needs(self) -> set[str]:
        """Has each includer keep what its headers lack. Returns the files that lack nothing."""
        closures = self.closures
        lacking: dict[str, set[int]] = {}
        unread = closures.named(self._search.unread)
        outside = closures.mask(
            node for node in unread if not (is_platform(node) or sounds_generated(bare(node)))
        )
        assumed = [closures.mask(headers.split()) for headers in _OFTEN_ASSUMED]
        for path in filter(self.contents.__contains__, closures.nodes):
            own = lacking[path] = set(self.needs[path].of_includers)
            above = closures.bit[path]
            for link in closures.links[path]:
                for nodes in lacking.get(link.target, ()):
                    if not self._reliance.keep_first(path, nodes, above):
                        own.add(nodes)
                if closures.maybe[link.target] & outside:
                    for nodes in (nodes for nodes in assumed if nodes & above):
                        self._reliance.keep_first(path, nodes, above)
                above |= 0 if link.tie else closures.sure[link.target]
        return {path for path, own in lacking.items() if not own}

    def _is_addable(self, node: str) -> bool:
        """Tells whether any file could include it, in any place."""
        if is_external(node):
            return not self.closures.bit[node] & self._search.unread
        content = self.contents.get(node)
        if (
            content is None
            or node not in self._is_alone
            or is_fragment(node)
            or not is_header(node)
        ):
            return False
        return content.is_read_once and not content.has_error and "private" not in content.pragmas

    def _settled(self, path: str) -> list[Wanted]:
        """Returns its needs in terms of what it surely reaches. Others' lines stay for the rest."""
        closures, needs = self.closures, self.needs[path]
        sure, maybe = closures.sure[path], closures.maybe[path]
        self._reliance.keep(path, maybe & self._configuring | needs.early, is_ordered=True)
        self._reliance.keep(path, maybe & self._acting | needs.doubts & self._search.unread)
        wanted = [each for each in needs.wanted if each.nodes & sure]
        loose = [each for each in needs.wanted if not each.nodes & sure]
        for anchor, behind in closures.anchors(
            path, reduce(or_, (e.nodes for e in loose), 0) & maybe
        ):
            self._reliance.keep(anchor, behind)
            given = (each.name for each in loose if each.nodes & behind and anchor != path)
            wanted += [Wanted(name, closures.bit[anchor]) for name in given]
        for each in wanted:
            if not each.nodes & sure & self.addable:
                self._reliance.keep(path, each.nodes & sure)
        return wanted

    def _usages(self, path: str) -> Iterator[tuple[Edge, Usage]]:
        closures, firm, pinned = self.closures, self._firm[path], self._reliance.pinned
        brought = {k.target: closures.sure[k.target] for k in closures.links[path] if not k.tie}
        givers = [(each, each.nodes | each.spare) for each in self.wanted[path]]
        for target, others in _without_each(brought):
            alone = brought[target] & ~others
            only = [each for each, nodes in givers if nodes & alone and not nodes & others]
            usage = firm.get(target) or Usage(False)
            if not (only or target in firm):
                usage = self._pinned_usage(alone, path) if (path, target) in pinned else Usage(True)
            uses = list(dict.fromkeys([*usage.uses, *_names(only, self.contents[path])]))
            own = [each for each in self.needs[path].wanted if each.name in uses]
            is_forward = not usage.reason and self._may_be_forward(path, own)
            yield (
                Edge(path, target),
                Usage(False if uses else usage.unused, uses, usage.reason, is_forward),
            )
        for link in closures.links[path]:
            if link.tie:
                is_idle = not firm[link.target].uses and self._is_idle(path, link)
                yield Edge(path, link.target), Usage(True) if is_idle else firm[link.target]

    def _is_idle(self, path: str, link: Link) -> bool:
        """Tells a unit's conditional line that is active here, and that no configuration needs."""
        target, line, tie = link
        is_known = self.closures.bit[target] & self._search.platform & ~self.needs[path].doubts
        is_plain = tie == "conditional" and line and line.is_leading and not line.pragma
        is_free = is_unit(path) and (path, target) not in self._reliance.pinned
        is_active = self._graph.include(path, target) and target not in _ONLY_MACROS
        return bool(is_known and is_plain and is_free and is_active)

    def _pinned_usage(self, brought: int, path: str) -> Usage:
        if brought & self.needs[path].doubts & self._search.unread:
            return Usage(None, reason="unread")
        acting = next(self.closures.named(brought & self._acting), None)
        return Usage(False, reason=self._effects[acting].value if acting else "relied-on")

    def _may_be_forward(self, path: str, wanted: Sequence[Wanted]) -> bool:
        content = self.contents[path]
        names = {short_name(each.name) for each in wanted}
        if not wanted or not all(each.is_class for each in wanted) or not is_header(path):
            return False
        return names <= content.indirect and content.accessed.isdisjoint(
            self._search.members_of(names)
        )


def _without_each(sets: Mapping[str, int]) -> Iterator[tuple[str, int]]:
    """Yields each key, with what it shares with the others and all that only they have."""
    once = twice = 0
    for bits in sets.values():
        twice |= once & bits
        once |= bits
    return ((key, twice | once & ~bits) for key, bits in sets.items())


def _names(wanted: Sequence[Wanted], content: Content) -> list[str]:
    """Those that the file mentions come first."""
    return sorted(
        {e.name for e in wanted}, key=lambda name: (short_name(name) not in content.words, name)
    )


def _stem(path: str) -> str:
    return basename(path).partition(".")[0].lower()
