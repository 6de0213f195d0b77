"""Makes a finding of a loss: how sure it is, why it came about, and what to add."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from differ.analysis.cures import Cures
from differ.breaks.finding import Break, CodeLine, Fate, Lack, Uncertainty
from differ.breaks.judge import Loss
from differ.breaks.upgrade import Upgrade
from differ.cpp.names import Declaration, Kind, namespace_of
from differ.cpp.program import Program
from differ.cpp.walk import PlatformHeader, Unread, Walk, Walks
from differ.model.release import Release
from differ.paths import Edge, bare, is_external

_CHANGES = {  # which no include cures
    Lack.MEMBER: Fate.REMOVED,
    Lack.SIGNATURE: Fate.CHANGED,
    Lack.CONST: Fate.CHANGED,
    Lack.CLASH: Fate.GAINED,
}


class Explainer:
    def __init__(self, upgrade: Upgrade, cures: Cures, walks: Walks) -> None:
        self._upgrade = upgrade
        self._cures = cures
        self._walks = walks

    def finding(self, site: CodeLine, loss: Loss, is_enough: Callable[[int], bool]) -> Break:
        """`is_enough` tells whether a header with those names would cure it."""
        old, new = self._walks
        if loss.lack in _CHANGES:
            return self._of_change(site, loss)
        cures = self._cures
        borrowed = self._upgrade.borrowed.entries
        entries = [borrowed[each] for each in loss.served_by if each in borrowed]
        sources = _givers(loss.served_by, self._upgrade.old, old) | {each.path for each in entries}
        header = cures.header_for(loss.served_by, sources, is_enough, loss.after.sure) or next(
            (each.line for each in entries), None
        )
        add = header and self._upgrade.line_for(header, old)
        edges = old.edges[: loss.before.edges], new.edges[: loss.after.edges]
        read = {node for node, order in new.first_read.items() if order <= loss.after.order}
        lines = {each.path: each.line for each in old.borrowed.values()}
        causes = [Edge(s, lines.get(t, t)) for s, t in _removed_edges(*edges, read, sources)]
        condition = None if header else cures.condition_for(loss.served_by)
        if loss.lack is Lack.USING:
            add, causes, fate = None, [], Fate.DROPPED
        elif add:
            fate = Fate.DROPPED if causes else Fate.MOVED
        elif condition:
            fate = Fate.CONDITIONAL
        else:
            left = {each.kind for each in cures.successors(loss.served_by)}
            is_opaque = loss.lack is Lack.DEFINITION and left <= {Kind.FORWARD, Kind.ALIAS}
            fate = Fate.INTERNAL if left and not is_opaque else Fate.REMOVED
        unread = self._might_supply(loss, fate)
        doubt = Uncertainty.UNREAD if unread else self._doubt(loss, fate)
        return Break(
            *site,
            loss.symbol,
            "may" if doubt else "breaks",
            add,
            [],
            causes,
            loss.lack,
            fate,
            was_in=sorted(lines.get(each, each) for each in sources),
            condition=condition,
            uncertainty=doubt,
            unread=unread,
            is_of_c=bool(header) and not is_external(header or "") and self._came_as_c(sources),
        )

    def _of_change(self, site: CodeLine, loss: Loss) -> Break:
        doubt = Uncertainty.CONDITION if loss.is_open else loss.doubt
        fate = _CHANGES[loss.lack]
        finding = Break(
            *site, loss.symbol, "may" if doubt else "breaks", None, [], [], loss.lack, fate
        )
        now_in = sorted(_givers(loss.served_by, self._upgrade.new, self._walks.new))
        return replace(finding, uncertainty=doubt, now_in=now_in)

    def _came_as_c(self, headers: Iterable[str]) -> bool:
        """Tells whether one of those headers was first read inside the user's `extern "C"`."""
        old = self._walks.old
        for target in map(old.targets.get, headers) if old.dialect.is_cpp else ():
            while isinstance(target, Program) and target in old.entered_by:
                target, line = old.entered_by[target]
                if line.piece and line.piece.is_in_linkage:
                    return True
        return False

    def _doubt(self, loss: Loss, fate: Fate) -> Uncertainty | None:
        if loss.is_open:
            return Uncertainty.CONDITION
        if loss.doubt:
            return loss.doubt
        if loss.lack is Lack.SPECIALISATION:
            return Uncertainty.GENERAL
        if loss.is_deferred:
            return Uncertainty.DEPENDENT
        names = self._upgrade.new.names
        read = (each.node for each in self._walks.new.programs if not each.is_users)
        # Doxygen records no forward declaration, and only what its settings let it.
        could_be_unrecorded = fate is Fate.REMOVED or loss.is_met_by_forward
        if could_be_unrecorded and any(names[path].from_index for path in read):
            return Uncertainty.NO_LISTING
        return None

    def _might_supply(self, loss: Loss, fate: Fate) -> list[str]:
        homes = self._walks.new.dialect.homes
        is_platforms = self._upgrade.new.is_cpp_library or any(d in homes for d in loss.served_by)
        is_from_c = is_platforms and not any(namespace_of(d.name) for d in loss.served_by)

        def might(header: Unread, includer: Program) -> bool:
            if header.is_gone:
                return False
            if header.is_internal:
                return fate is Fate.REMOVED
            if header.is_platform:
                return is_from_c or (is_platforms and not bare(header.node).endswith(".h"))
            # What the library depended on before does not give the library's own names.
            is_old = header.node in self._walks.old.targets
            is_foreign = is_old and not includer.is_users and is_external(header.node)
            return is_platforms or not is_foreign or fate is Fate.REMOVED

        unread = self._walks.new.unread[: loss.after.unread]
        return sorted({header.node for header, includer in unread if might(header, includer)})


def _givers(declarations: Sequence[Declaration], release: Release, walk: Walk) -> set[str]:
    """Returns the headers of a walk that have one of the declarations themselves."""
    bits = release.index.bits(declarations)
    own = {p for d in declarations for p in release.files_with(d)}
    platform = (
        t for t in walk.targets.values() if isinstance(t, PlatformHeader) and t.names & bits
    )
    return (own & walk.targets.keys()) | {target.node for target in platform}


def _removed_edges(
    old: Iterable[Edge], new: Iterable[Edge], read: Iterable[str], ends: set[str]
) -> list[Edge]:
    """Returns the old edges that led to those headers, from files that are still `read`."""
    includers: dict[str, set[str]] = {}
    for source, target in old:
        includers.setdefault(target, set()).add(source)
    kept, read = set(new), set(read)
    found = set()
    pending, seen = list(ends), set(ends)
    while pending:
        target = pending.pop()
        for source in includers.get(target, ()):
            if source in read and (source, target) not in kept:
                found.add(Edge(source, target))
            elif source not in read and source not in seen:
                seen.add(source)
                pending.append(source)
    return sorted(found)
