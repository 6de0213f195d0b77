"""Turns what one unit has lost into findings: how sure each is, why, and what to add."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from differ.analysis.faults import Fault
from differ.breaks.finding import Break, Certainty, CodeLine, Fate, Lack, Uncertainty
from differ.breaks.judge import Loss
from differ.breaks.losses import UnitLosses
from differ.breaks.ownership import Ownership
from differ.breaks.project import OwnCode
from differ.breaks.upgrade import Toolchain, Upgrade
from differ.breaks.vocabulary import Vocabulary
from differ.cpp.names import Declaration, Kind, namespace_of, short_name
from differ.cpp.program import Program
from differ.cpp.scan.facts import Need
from differ.cpp.walk import PlatformHeader, Unread, Walk, Walks
from differ.model.release import Release
from differ.paths import Edge, bare, is_external

_CHANGES = {  # which no include cures
    Lack.MEMBER: Fate.REMOVED,
    Lack.SIGNATURE: Fate.CHANGED,
    Lack.CONST: Fate.CHANGED,
    Lack.CLASH: Fate.GAINED,
}


class UnitVerdicts:
    """The findings of one unit. Their paths are still absolute, and they have no units yet."""

    def __init__(
        self, upgrade: Upgrade, toolchain: Toolchain, walks: Walks, owners: Ownership, unit: str
    ) -> None:
        self._upgrade = upgrade
        self._toolchain = toolchain
        self._walks = walks
        self._owners = owners
        self._unit = unit
        self._own = OwnCode(upgrade.sources, *walks)
        self._cures = upgrade.cures(toolchain, walks.new.dialect)

    def findings(self, vocabulary: Vocabulary) -> list[Break]:
        grouped: dict[tuple[str, str], list[tuple[int, Loss]]] = {}
        for loss in UnitLosses(self._walks, self._upgrade.releases, self._own, vocabulary):
            file, line = self._place(loss)
            grouped.setdefault((file, loss.symbol), []).append((line, loss))
        found = [self._of_uses(file, uses) for (file, _), uses in grouped.items()]
        found += self._of_faults()
        return [self._held(each, found) for each in (*self._gone_paths(), *found)]

    def _of_uses(self, file: str, uses: list[tuple[int, Loss]]) -> Break:
        def rank(use: tuple[int, Loss]) -> tuple[bool, int]:
            line, loss = use
            return bool(loss.is_open or loss.is_deferred or loss.doubt), line

        line, first = min(uses, key=rank)
        kinds = {(loss.lack, loss.use.need, loss.use.arguments): loss for _, loss in uses}
        finding = self._finding(
            CodeLine(file, line),
            first,
            lambda names: all(e.is_cured_by(names) for e in kinds.values()),
        )
        finding.lines = sorted({line for line, _ in uses})
        if not self._owners.is_own(file):
            program = self._upgrade.sources.files[file].program
            finding.included_at = self._owners.way_in(program, self._walks.new, self._unit)
        return finding

    def _of_faults(self) -> Iterator[Break]:
        """Yields the faults of the library's own headers, and each `#error` that is newly met."""
        upgrade, (old, new) = self._upgrade, self._walks
        for fault in upgrade.faults.newly(lambda: old, new):
            program = fault.program
            if not (program.is_users or upgrade.old.has_needs):
                continue  # it may have had the same
            if upgrade.new.is_cpp_library and not (program.is_users or fault.mark.is_sure):
                continue  # it checks its own compiler, whose answers differ does not have
            is_own = program.is_users and self._owners.is_own(program.node)
            here = CodeLine(program.node, fault.line)
            site = here if is_own else self._owners.way_in(program, new, self._unit)
            finding = self._of_lack(site, fault) if fault.lacking else self._of_error(site, fault)
            if finding:
                yield replace(finding, lines=[site.line], header=None if is_own else here)

    def _of_lack(self, site: CodeLine, fault: Fault) -> Break | None:
        assert fault.lacking
        need, symbol, wanted, is_declared = lacking = fault.lacking
        use, mark, is_cpp = need.use, fault.mark, self._walks.new.dialect.is_cpp
        own = (each for part in use.parts for each in self._own.declarations(part, mark.order))
        weak = (Kind.NAMESPACE, Kind.FORWARD) if is_declared else (Kind.NAMESPACE,)
        if any(each.kind not in weak for each in own):
            return None  # the user's code declares it before the header
        lack = Lack.OVERLOAD if use.need is Need.CALL else Lack.DEFINITION
        before = self._walks.old.end
        loss = Loss(
            use, symbol, lack if is_declared else Lack.NAME, wanted, not mark.is_sure, before, mark
        )
        faults = self._upgrade.faults
        return self._finding(
            site, loss, lambda names: faults.is_served(lacking, mark.maybe | names, is_cpp)
        )

    def _of_error(self, site: CodeLine, fault: Fault) -> Break:
        new, program = self._walks.new, fault.program
        is_direct = any(
            target is program and line.piece and (file, line.piece.line) == site
            for line, (target, _, file) in new.lines.items()
        )
        is_a_part = is_direct and not program.is_users
        umbrella = self._cures.umbrella_of(program.node) if is_a_part else None
        add = umbrella and self._upgrade.line_for(umbrella, self._walks.old)
        unread = [each for each in fault.unread(new) if each in new.foreign_headers]
        doubt = None if fault.mark.is_sure else Uncertainty.CONDITION
        doubt = Uncertainty.UNREAD if unread else doubt
        state = Lack.ERROR, Fate.CHANGED
        finding = Break(*site, fault.symbol, "may" if doubt else "breaks", add, [], [], *state)
        return replace(finding, error=fault.message, uncertainty=doubt, unread=unread)

    def _held(self, finding: Break, found: Sequence[Break]) -> Break:
        """Keeps the line of a gone header while something that came by it has no cure."""
        uncured = [each for each in found if not each.add] if finding.lack is Lack.PATH else []
        if not uncured:
            return finding
        lines = self._walks.old.lines.items()
        brought = {
            node
            for line, (target, _, file) in lines
            if line.piece
            and (file, line.piece.line) == finding.site
            and isinstance(target, Program)
            for node in (target.node, *self._toolchain.walk(self._toolchain.old, target).targets)
        }
        needing = (
            each for each in uncured if not (each.was_in and brought.isdisjoint(each.was_in))
        )
        return replace(finding, held_by=next((each.symbol for each in needing), None))

    def _gone_paths(self) -> Iterator[Break]:
        upgrade = self._upgrade
        comparison = upgrade.interface.comparison
        for line, inclusion in self._walks.new.lines.items():
            before = self._walks.old.lines.get(line)
            path = before.target.node if before else None
            if line not in self._toolchain.new.gone or path is None or line.piece is None:
                continue
            if path not in upgrade.old.graph.files:
                continue
            heir = upgrade.heir(path)
            add = heir and upgrade.line_for(heir, self._walks.old)
            is_proven = heir or path in comparison.after.lacked
            doubt = None
            if not is_proven:
                doubt = Uncertainty.UNLISTED
            elif not inclusion.is_sure:
                doubt = Uncertainty.CONDITION
            fate = Fate.MOVED if add else Fate.INTERNAL if heir else Fate.REMOVED
            symbol = f"<{self._toolchain.new.gone[line]}>"
            certainty: Certainty = "may" if doubt else "breaks"
            place = inclusion.file, line.piece.line
            finding = Break(*place, symbol, certainty, add, [], [], Lack.PATH, fate)
            yield replace(finding, uncertainty=doubt, lines=[finding.line])

    def _place(self, loss: Loss) -> tuple[str, int]:
        """Returns where the name is written, which may be in one of the user's macros."""
        place = loss.use.place
        piece, word, new = (
            place.macro and place.macro.piece,
            loss.member or short_name(loss.symbol),
            self._walks.new,
        )
        # A macro that only names a type does not need its definition; the line that uses it does.
        is_a_name = loss.lack is Lack.DEFINITION and place.macro and not place.macro.takes_arguments
        if piece and not is_a_name and (word in piece.words or word not in place.piece.words):
            file = self._upgrade.sources.holding(piece, new.programs)
            if file and file.program not in new.borrowed and self._owners.is_own(file.path):
                return file.path, piece.line_of(word)
        return loss.after.file, place.line

    def _finding(self, site: CodeLine, loss: Loss, is_enough: Callable[[int], bool]) -> Break:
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
            fate = Fate.INTERNAL if cures.successors(loss.served_by) else Fate.REMOVED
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
