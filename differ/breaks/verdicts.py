"""Gathers the findings of one unit, each at the line where the user can act on it."""

from collections.abc import Iterator

from msgspec.structs import replace

from differ.analysis.faults import Fault
from differ.breaks.explanation import Explainer
from differ.breaks.finding import Break, CodeLine, Fate, Lack, Uncertainty
from differ.breaks.gone import gone_headers
from differ.breaks.judge import Loss
from differ.breaks.losses import UnitLosses
from differ.breaks.ownership import Ownership
from differ.breaks.project import OwnCode
from differ.breaks.upgrade import Toolchain, Upgrade
from differ.breaks.vocabulary import Vocabulary
from differ.cpp.names import Kind, short_name
from differ.cpp.scan.facts import Need
from differ.cpp.walk import Walks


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
        self._explainer = Explainer(upgrade, self._cures, walks)

    def findings(self, vocabulary: Vocabulary) -> list[Break]:
        grouped: dict[tuple[str, str], list[tuple[int, Loss]]] = {}
        for loss in UnitLosses(self._walks, self._upgrade.releases, self._own, vocabulary):
            file, line = self._place(loss)
            grouped.setdefault((file, loss.symbol), []).append((line, loss))
        found = [self._of_uses(file, uses) for (file, _), uses in grouped.items()]
        found += self._of_faults()
        return [
            *gone_headers(self._upgrade, self._toolchain, self._walks, self._own, found),
            *found,
        ]

    def _of_uses(self, file: str, uses: list[tuple[int, Loss]]) -> Break:
        def rank(use: tuple[int, Loss]) -> tuple[bool, int]:
            line, loss = use
            return bool(loss.is_open or loss.is_deferred or loss.doubt), line

        line, first = min(uses, key=rank)
        kinds = {(loss.lack, loss.use.need, loss.use.arguments): loss for _, loss in uses}
        finding = self._explainer.finding(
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
        for fault in upgrade.faults.newly(old, new):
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
        return self._explainer.finding(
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

    def _place(self, loss: Loss) -> tuple[str, int]:
        """Returns where the name is written, which may be in one of the user's macros."""
        place = loss.use.place
        piece, new = place.macro and place.macro.piece, self._walks.new
        word = loss.member or short_name(loss.symbol)
        # A macro that only names a type does not need its definition; the line that uses it does.
        is_a_name = loss.lack is Lack.DEFINITION and place.macro and not place.macro.takes_arguments
        if piece and not is_a_name and (word in piece.words or word not in place.piece.words):
            file = self._upgrade.sources.holding(piece, new.programs)
            if file and file.program not in new.borrowed and self._owners.is_own(file.path):
                return file.path, piece.line_of(word)
        return loss.after.file, place.line
