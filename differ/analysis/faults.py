"""Finds where a library's own headers fail in a walk: a name is lacking, or an `#error` is met."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from differ.cpp.index import NameIndex
from differ.cpp.names import Declaration, Kind
from differ.cpp.needs import MACRO, HeaderNeed
from differ.cpp.overloads import is_found_by_arguments, missed_overloads
from differ.cpp.program import Needs, Program, Stop
from differ.cpp.scan.facts import Need, Use
from differ.cpp.scan.keywords import OF_HEADERS_IN_C
from differ.cpp.sight import Sight
from differ.cpp.walk import Mark, Walk

ERROR = "#error"
_MOST_KEPT = 20_000  # verdicts
_OF_TYPES = {Kind.TYPE, Kind.FORWARD, Kind.ALIAS}


class Lacking(NamedTuple):
    need: HeaderNeed
    symbol: str
    wanted: list[Declaration]  # any of which would serve
    is_declared: bool = False  # so a definition or an overload is what it lacks


class Fault(NamedTuple):
    program: Program
    line: int
    mark: Mark
    message: str = ""  # of an `#error`
    lacking: Lacking | None = None

    @property
    def symbol(self) -> str:
        return self.lacking.symbol if self.lacking else ERROR

    def unread(self, walk: Walk) -> list[str]:
        """Returns the headers before it that might give its name, or a macro that it tests."""
        headers = (header for header, _ in walk.unread[: self.mark.unread] if not header.is_gone)
        is_of_cpp = "::" in self.symbol
        return sorted({h.node for h in headers if not (h.is_platform and is_of_cpp)})

    def is_sure(self, walk: Walk) -> bool:
        return self.mark.is_sure and not self.unread(walk)


class Faults:
    """Judges any number of walks, most of which meet a header with the same names in sight."""

    def __init__(self, index: NameIndex) -> None:
        self._index = index
        self._read = cache(self._read_needs)
        self._lacking = lru_cache(_MOST_KEPT)(self._find_lacking)
        self._sight = lru_cache(16)(lambda bits: Sight(index, bits))

    def of(self, walk: Walk) -> list[Fault]:
        """Returns those of the library's headers, and of the user's own directives."""
        found = []
        for action, program, mark in walk.checks:
            if isinstance(action, Stop):
                found.append(Fault(program, action.line, mark, action.message))
            elif not mark.is_nested:
                bits = mark.maybe & self._read(action)[1]
                for each in self._lacking(action, bits, walk.dialect.is_cpp):
                    if each.symbol not in walk.definitions or self._is_indexed(each.symbol):
                        found.append(Fault(program, each.need.line, mark, lacking=each))
        return found

    def is_sound(self, walk: Walk) -> bool:
        return not self.of(walk)

    def newly(self, old: Walk, new: Walk) -> list[Fault]:
        """Leaves out what the old walk has too. That one compiled, so those are misreadings."""
        found = self.of(new)
        known: dict[tuple[str, str], bool] = {}
        for each in self.of(old) if found else ():
            key = each.symbol, each.message
            known[key] = known.get(key, False) or each.mark.is_sure
        return [
            each
            for each in found
            if (key := (each.symbol, each.message)) not in known or each.mark.is_sure > known[key]
        ]

    def is_served(self, lacking: Lacking, bits: int, is_cpp: bool) -> bool:
        return self._judge(lacking.need, Sight(self._index, bits), is_cpp) is None

    def _is_indexed(self, macro: str) -> bool:
        return self._index.macro_number(macro) is not None

    def _read_needs(self, needs: Needs) -> tuple[list[HeaderNeed], int]:
        """Returns those that some header could serve, and the bits on which they depend."""
        known = self._index.has_short_name
        read = [n for n in map(HeaderNeed.read, needs.texts) if any(map(known, n.name.split("::")))]
        words = (part for each in read for part in each.name.split("::"))
        return read, self._index.touched_by(words) | self._index.usings

    def _find_lacking(self, needs: Needs, bits: int, is_cpp: bool) -> list[Lacking]:
        sight = Sight(self._index, bits)
        found = (self._judge(need, sight, is_cpp) for need in self._read(needs)[0])
        return list(filter(None, found))

    def _judge(self, need: HeaderNeed, sight: Sight, is_cpp: bool) -> Lacking | None:
        index, use = self._index, need.use
        short = use.parts[-1]
        namesakes = index.ending_in(short, sight.bits)
        if any(each.kind is Kind.MACRO for each in namesakes) or (
            is_cpp and short in OF_HEADERS_IN_C
        ):
            return None
        if need.kind == MACRO and namesakes:
            return None
        found = sight.resolve(use)
        has = sight.serving(use, found)
        if has and use.need is not Need.CALL:
            return None
        kinds = {each.kind for each in found.declarations}
        if Kind.SPECIALISATION in kinds or (need.is_deferred and kinds & _OF_TYPES):
            return None
        everything = self._sight(index.everything & ~index.usings | sight.bits & index.usings)
        offered = everything.resolve(use)
        wanted = everything.serving(use, offered)
        if use.need is Need.CALL and len(use.parts) == 1 and use.arguments != 0:
            has += filter(is_found_by_arguments, namesakes)
        if has:
            wanted = list(_general_overloads(use, wanted, has))
        elif not found.is_declared and len(use.parts) == 1 and self._is_indexed(short):
            wanted = wanted or [Declaration(Kind.MACRO, short)]
        # A bare name of a function that is not called is more likely a misread local.
        is_bare = len(use.parts) == 1 and use.need is not Need.CALL
        if all(is_bare and each.kind is Kind.FUNCTION for each in wanted):
            return None
        named = next(iter(offered.declarations), wanted[0])
        aliases = [] if found.is_declared else [d for d in offered.declarations if d not in wanted]
        return Lacking(need, named.name, [*wanted, *aliases], found.is_declared)


def _general_overloads(
    use: Use, offered: list[Declaration], has: list[Declaration]
) -> Iterator[Declaration]:
    """Yields the standard's overloads that a call needs, where all in sight are for one type."""
    if use.parts[0] == "std" and all(each.kind is Kind.FUNCTION for each in has):
        lost = [each for each in offered if each not in has and each.kind is Kind.FUNCTION]
        missed = missed_overloads(lost, has, use.arguments, lambda _: False)
        yield from missed.overloads if missed.is_sure else ()
