"""Judges every unit, and gathers their findings: one for a symbol in a file."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from differ.analysis.interface import Interface
from differ.breaks.edits import mended
from differ.breaks.finding import Break, Breaks, CodeLine, Uncertainty
from differ.breaks.gaps import Gaps
from differ.breaks.ownership import Ownership
from differ.breaks.sources import SourceFile, shown, text_of
from differ.breaks.units import Unit, UserCode
from differ.breaks.upgrade import Toolchain, Upgrade
from differ.breaks.verdicts import UnitVerdicts
from differ.breaks.vocabulary import Vocabulary
from differ.compare.comparability import own_notices
from differ.compare.comparison import Comparison
from differ.cpp.lexer import with_newlines
from differ.cpp.platform import Platform
from differ.cpp.walk import Walks
from differ.model.graph import Graph
from differ.notices import Notice
from differ.paths import UNIT_EXTENSIONS, extension, is_external, is_unit

_LONGEST_SOURCE = 200  # characters of a line that a finding quotes


def predict(
    interface: Interface,
    code: UserCode,
    platforms: Sequence[Platform] = (),
    progress: Callable[[str, int, int], None] | None = None,
    system: Graph | None = None,
) -> Breaks:
    """Returns what the upgrade breaks in the units, on each platform or else on the usual one."""
    prediction = _Prediction(Upgrade(interface, code.files, system), code, platforms)
    for done, unit in enumerate(code.units):
        if progress:
            progress("Judging your code", done, len(code.units))
        prediction.judge(unit)
    return prediction.result()


def _warnings_of_releases(comparison: Comparison) -> Iterator[Notice]:
    """Yields what was guessed or ignored in reading the releases, on which every finding rests."""
    if comparison.guess:
        yield comparison.guess.notice()
    yield from own_notices(comparison.read.old, comparison.read.new)


def _has_failed(finding: Break, again: Break | None) -> bool:
    """A line under an open `#if` cures a use there, and differ may not find a header's spelling."""
    if again is None or finding.held_by or finding.add in again.unread:
        return False
    return again.uncertainty is not Uncertainty.CONDITION


class _Prediction:
    def __init__(self, upgrade: Upgrade, code: UserCode, platforms: Sequence[Platform]) -> None:
        self._upgrade = upgrade
        self._platforms: Sequence[Platform | None] = platforms or [None]
        self._vocabulary = Vocabulary(upgrade.releases)
        self._owners = Ownership(code.units)
        self._gaps = Gaps(upgrade)
        self._has_only_c = {extension(unit.path) for unit in code.units} & UNIT_EXTENSIONS == {"c"}
        self._included: set[str] = set()  # by the units that are named
        self._standards: set[str] = set()
        self._unbuilt = code.unbuilt
        self._found: dict[tuple[str, str], list[Break]] = {}
        self._met_in: dict[tuple[str, str], tuple[Unit, Platform | None]] = {}  # the first

    def judge(self, unit: Unit) -> None:
        file = self._upgrade.sources.read(unit.path)
        if file is None or (not unit.is_named and file.path in self._included):
            return
        if self._upgrade.copies.spelling_of(file):
            self._gaps.copies.append(file.path)
            return
        for platform in self._platforms:
            toolchain, walks = self._walked(file, unit, platform)
            self._standards.add(walks.new.dialect.standard)
            self._gaps.note(file.path, unit.options, walks)
            if unit.is_named:
                self._included.update(each.node for each in walks.old.programs if each.is_users)
            for finding in self._findings(file, toolchain, walks):
                finding.units = [shown(unit.path)]
                finding.configurations = [platform.name] if platform else []
                self._found.setdefault(finding.key, []).append(finding)
                self._met_in.setdefault(finding.key, (unit, platform))

    def _walked(
        self, file: SourceFile, unit: Unit, platform: Platform | None
    ) -> tuple[Toolchain, Walks]:
        upgrade = self._upgrade
        toolchain = upgrade.toolchain(unit.options, self._is_cpp(unit), platform)
        walks = toolchain.walks(file.program, unit.options.forced)
        if upgrade.borrowed.index_dropped(walks):
            self._vocabulary = Vocabulary(upgrade.releases)
            walks = toolchain.walks(file.program, unit.options.forced)
        return toolchain, walks

    def _findings(self, file: SourceFile, toolchain: Toolchain, walks: Walks) -> list[Break]:
        verdicts = UnitVerdicts(self._upgrade, toolchain, walks, self._owners, file.path)
        return verdicts.findings(self._vocabulary)

    def _checked(self, findings: list[Break]) -> list[Break]:
        """Judges the units again as the patch leaves them, and takes back each cure that fails."""
        sources = self._upgrade.sources
        by_file: dict[str, list[Break]] = {}
        for each in findings:
            by_file.setdefault(each.site.file, []).append(each)
        for path, own in by_file.items():
            if any(each.add for each in own) and (file := sources.read(path)):
                file.rewrite(mended(with_newlines(text_of(path)), own))
        self._vocabulary = Vocabulary(self._upgrade.releases)
        left: dict[tuple[str, str], Break] = {}
        for unit, platform in dict.fromkeys(self._met_in[e.key] for e in findings if e.add):
            if file := sources.read(unit.path):
                left |= {
                    e.key: e for e in self._findings(file, *self._walked(file, unit, platform))
                }
        return [replace(e, add=None) if _has_failed(e, left.get(e.key)) else e for e in findings]

    def _is_cpp(self, unit: Unit) -> bool:
        options = unit.options
        if options.language or is_unit(unit.path):
            return options.language == "c++" if options.language else not unit.path.endswith(".c")
        is_c = "++" not in options.standard if options.standard else self._has_only_c
        return not is_c or extension(unit.path) != "h"

    def result(self) -> Breaks:
        findings = list(map(self._shown, self._checked(list(self._merged()))))
        findings.sort(key=lambda each: (each.file, each.line, each.symbol))
        comparison = self._upgrade.interface.comparison
        named = {node for e in findings for node in chain(e.was_in, e.now_in, *e.causes)}
        named.update(each.header.file for each in findings if each.header)
        unbuilt = [path for path in self._unbuilt if path not in self._included]
        return Breaks(
            comparison.read.old,
            comparison.read.new,
            findings,
            [*_warnings_of_releases(comparison), *self._gaps.warnings(unbuilt)],
            len(self._gaps.judged),
            len(self._gaps.users),
            self._upgrade.assumed,
            sorted(self._standards),
            {node: line for node in named if (line := self._upgrade.interface.spelling(node))},
            Path.cwd(),
        )

    def _merged(self) -> Iterator[Break]:
        lines = cache(lambda path: with_newlines(text_of(path)).split("\n"))
        for found in self._found.values():
            sure = [each for each in found if each.certainty == "breaks"] or found
            first = min(sure, key=lambda each: each.line)
            units = {unit for each in sure for unit in each.units}
            source = "".join(lines(first.file)[first.line - 1 : first.line])
            yield replace(
                first,
                lines=sorted({line for each in found for line in each.lines}),
                held_by=next(filter(None, (each.held_by for each in found)), None),
                is_of_c=any(each.is_of_c for each in found),
                units=sorted(units),
                causes=sorted({edge for each in sure for edge in each.causes}),
                source=" ".join(source.split())[:_LONGEST_SOURCE],
                may_units=sorted({unit for each in found for unit in each.units} - units),
                configurations=list(dict.fromkeys(n for each in sure for n in each.configurations)),
            )

    def _shown(self, finding: Break) -> Break:
        """Gives the paths of the user's folders from the current one."""

        def node(path: str) -> str:
            return (
                path if is_external(path) or path in self._upgrade.new.graph.files else shown(path)
            )

        header, way_in = finding.header, finding.included_at
        return replace(
            finding,
            file=shown(finding.file),
            unread=list(map(node, finding.unread)),
            header=header and CodeLine(node(header.file), header.line),
            included_at=way_in and CodeLine(shown(way_in.file), way_in.line),
        )
