"""Judges every unit, and gathers their findings: one for a symbol in a file."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from differ.analysis.interface import Interface
from differ.breaks.finding import Break, Breaks
from differ.breaks.gaps import Gaps
from differ.breaks.losses import Vocabulary
from differ.breaks.sources import shown, text_of
from differ.breaks.units import Unit, UserCode
from differ.breaks.upgrade import Upgrade
from differ.breaks.verdicts import UnitVerdicts
from differ.compare.comparability import own_notices
from differ.compare.comparison import Comparison
from differ.cpp.lexer import with_newlines
from differ.cpp.platform import Platform
from differ.model.graph import Graph
from differ.notices import Notice
from differ.paths import UNIT_EXTENSIONS, extension, is_external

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


class _Prediction:
    def __init__(self, upgrade: Upgrade, code: UserCode, platforms: Sequence[Platform]) -> None:
        self._upgrade = upgrade
        self._platforms: Sequence[Platform | None] = platforms or [None]
        self._vocabulary = Vocabulary(upgrade.index)
        self._gaps = Gaps(upgrade)
        self._has_only_c = {extension(unit.path) for unit in code.units} & UNIT_EXTENSIONS == {"c"}
        self._included: set[str] = set()  # by the units that are named
        self._standards: set[str] = set()
        self._unbuilt = code.unbuilt
        self._found: dict[tuple[str, str], list[Break]] = {}

    def judge(self, unit: Unit) -> None:
        file = self._upgrade.sources.read(unit.path)
        if file is None or (not unit.is_named and file.path in self._included):
            return
        if self._upgrade.copies.spelling_of(file):
            self._gaps.copies.append(file.path)
            return
        for platform in self._platforms:
            toolchain = self._upgrade.toolchain(unit.options, self._is_cpp(unit), platform)
            walks = toolchain.walks(file.program, unit.options.forced)
            if self._upgrade.borrowed.index_dropped(walks):
                self._vocabulary = Vocabulary(self._upgrade.index)
                walks = toolchain.walks(file.program, unit.options.forced)
            self._standards.add(walks.new.dialect.standard)
            self._gaps.note(file.path, unit.options, walks)
            if unit.is_named:
                self._included.update(each.node for each in walks.old.programs if each.is_users)
            for finding in UnitVerdicts(self._upgrade, toolchain, walks).findings(self._vocabulary):
                finding.units = [shown(unit.path)]
                finding.configurations = [platform.name] if platform else []
                self._found.setdefault((finding.file, finding.symbol), []).append(finding)

    def _is_cpp(self, unit: Unit) -> bool:
        options = unit.options
        if options.language or extension(unit.path) in UNIT_EXTENSIONS:
            return options.language == "c++" if options.language else not unit.path.endswith(".c")
        is_c = "++" not in options.standard if options.standard else self._has_only_c
        return not is_c or extension(unit.path) != "h"

    def result(self) -> Breaks:
        findings = sorted(self._merged(), key=lambda each: (each.file, each.line, each.symbol))
        comparison = self._upgrade.interface.comparison
        named = {node for each in findings for node in chain(each.was_in, *each.causes)}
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
                file=shown(first.file),
                units=sorted(units),
                causes=sorted({edge for each in sure for edge in each.causes}),
                source=" ".join(source.split())[:_LONGEST_SOURCE],
                unread=[
                    n if is_external(n) or n in self._upgrade.new.graph.files else shown(n)
                    for n in first.unread
                ],
                may_units=sorted({unit for each in found for unit in each.units} - units),
                configurations=list(dict.fromkeys(n for each in sure for n in each.configurations)),
            )
