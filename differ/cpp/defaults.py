"""Which branches are taken on one platform, when each of a project's files is compiled by itself.

A walk from each file would tell, in time that grows with the square of their number. So the
*reading* of each file is kept, and is reused wherever nothing before it could change it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache, cached_property, reduce
from operator import or_
from typing import NamedTuple

from msgspec import Struct

from differ.cpp.blocks import (
    Action,
    Block,
    Blocks,
    BranchStep,
    FileText,
    IncludeStep,
    SettingStep,
    Surroundings,
)
from differ.cpp.diagrams import TooComplexError
from differ.cpp.directives import branches_of
from differ.cpp.evaluation import remembered_truth, sure_macro
from differ.cpp.index import numbers_in
from differ.cpp.macros import FREE, UNDEFINED, Candidates, expanded_tokens
from differ.cpp.search import header_name
from differ.cpp.steering import definers_in

TAKEN, PASSED = 1, 2  # the bits of a branch's outcomes
_BITS_OF = {PASSED: 0b001, TAKEN | PASSED: 0b011, TAKEN: 0b111}  # in a `BranchStep`
_MOST_VISITS = 256  # of a file without a guard, in one reading
# Past these, no macro of the project is followed.
_READINGS_OF_EACH, _GRACE = 20, 20_000
_MOST_BITS = 10**9  # files times directives


class _Reading(Struct, gc=False):
    """What has come of reading a block with nothing before it, as sets of bits."""

    facts: int = 0  # the settings that may be in force, the outcomes, and the finished blocks
    hidden: int = 0  # all settings of the macros that it surely set
    scope: int = 0  # all bits of the blocks that it surely entered, and cannot enter again
    entered: int = 0  # the blocks that it may have entered
    clashes: int = 0  # the settings that would have changed it, had they come before


class _Level(NamedTuple):
    actions: Iterator[Action]
    block: Block
    asker: Block  # the nearest that is read once, which keeps this one from being read again
    is_sure: bool
    ends_block: bool = False


class Defaults:
    """Judges each file by itself, and so leaves open every macro that any header may set."""

    def __init__(self, texts: Mapping[str, FileText], around: Surroundings) -> None:
        self._texts = texts
        self._around = around

    def update(
        self,
        texts: Mapping[str, FileText],
        changed: Sequence[str],
        roots: Iterable[str],
        around: Surroundings,
    ) -> bool:
        """Follows a change of some files' plain includes, or returns False."""
        return False

    def has_read(self, path: str) -> bool:
        """Tells whether some compile reads a file."""
        return True

    def outcomes(self, path: str) -> dict[int, int]:
        """Returns those of each branch but a guard, by its position."""
        directives, guards = self._texts[path]

        def candidates(name: str) -> Candidates:
            if name in guards:
                return UNDEFINED
            is_set = name in self._definers or self._may_be_set(name)
            return FREE if is_set else self._around.before(path, name)

        found: dict[int, int] = {}
        earlier: dict[int, list[bool | None]] = {}  # by the position of the #if
        for branch in filter(None, dict.fromkeys(branches_of(directives))):
            truths = earlier.setdefault(branch.first, [])
            truths.append(branch.test is None or remembered_truth(branch.test, candidates))
            found[branch.start] = _outcomes(truths)
        return found

    def computed(self, path: str, position: int) -> Set[str]:
        """Returns the headers that the macro of an `#include` has stood for, and "" if unknown."""
        return {""}

    @cached_property
    def _definers(self) -> Mapping[str, Set[str]]:
        return definers_in({path: text.directives for path, text in self._texts.items()})

    @cached_property
    def _may_be_set(self) -> Callable[[str], object]:
        return cache(lambda macro: self._around.setters(macro))


def _outcomes(truths: Sequence[bool | None]) -> int:
    """Returns those of the last branch, from the truth of its test and of the earlier ones."""
    *earlier, own = truths
    if own is False or True in earlier:
        return PASSED
    return TAKEN if own and None not in earlier else TAKEN | PASSED


def _passed(facts: int) -> int:
    """Has the first bit of each test that a compile met, and may not have taken even once."""
    return facts & ~(facts >> 2)


def defaults_of(
    texts: Mapping[str, FileText], roots: Iterable[str], around: Surroundings
) -> Defaults:
    """Compiles each of the roots by itself. A file should come after those that it includes."""
    if len(texts) * sum(len(text.directives) for text in texts.values()) <= _MOST_BITS:
        with suppress(TooComplexError):
            return _FollowedDefaults(texts, roots, around)
    return Defaults(texts, around)


class _FollowedDefaults(Defaults):
    def __init__(
        self, texts: Mapping[str, FileText], roots: Iterable[str], around: Surroundings
    ) -> None:
        super().__init__(texts, around)
        self._blocks = blocks = Blocks(texts, around)
        self._masks = {m: sum(1 << n for n, _ in values) for m, values in blocks.values.items()}
        self._loose = sum(self._masks[macro] for macro in {macro for macro, _ in blocks.loose})
        self._values_of = cache(self._values)
        self._setters: dict[str, list[tuple[Candidates, int]]] = {}
        self._readings: dict[Block, _Reading] = {}
        self._questions: set[tuple[Block, str]] = set()
        self._askers: dict[int, int] = {}  # for each clashing bit, the blocks that it could change
        self._computed: dict[tuple[str, int], set[str]] = {}
        self._compile(texts, roots)

    def update(
        self,
        texts: Mapping[str, FileText],
        changed: Sequence[str],
        roots: Iterable[str],
        around: Surroundings,
    ) -> bool:
        blocks = self._blocks
        self._around = blocks.around = around
        if self._computed or not blocks.replace(texts, changed):
            return False
        if any(self._find_setters(macro) != known for macro, known in self._setters.items()):
            return False
        stale, pending = set(changed), list(changed)
        while pending:
            pending += (more := blocks.includers.get(pending.pop(), set()) - stale)
            stale |= more
        kept = self._readings.items()
        self._readings = {block: reading for block, reading in kept if block.path not in stale}
        with suppress(TooComplexError):
            self._compile(texts, roots)
            return True
        return False

    def _compile(self, texts: Mapping[str, FileText], roots: Iterable[str]) -> None:
        blocks = self._blocks
        self._allowance = _GRACE + _READINGS_OF_EACH * len(blocks.of)
        for node in (*(blocks.of.keys() - texts.keys()), *texts):
            for block in blocks.within[node]:
                if block not in self._readings:
                    self._readings[block] = self._read(block)
        self._facts = self._passed = 0
        for path in roots:
            facts = self._readings[blocks.of[path]].facts
            self._facts |= facts
            self._passed |= _passed(facts)

    def has_read(self, path: str) -> bool:
        return bool(self._facts & 1 << self._blocks.of[path].number)

    def outcomes(self, path: str) -> dict[int, int]:
        """A file that no compile has read is taken by itself."""
        facts, passed = self._facts, self._passed
        if not self.has_read(path):
            facts = self._readings[self._blocks.of[path]].facts
            passed = _passed(facts)
        return {
            position: TAKEN * (facts >> test.number + 1 & 1) | PASSED * (passed >> test.number & 1)
            for position, test in self._blocks.tests[path].items()
        }

    def computed(self, path: str, position: int) -> Set[str]:
        return self._computed.get((path, position), frozenset())

    def _read(self, block: Block) -> _Reading:
        reading = self._reading = _Reading()
        self._stack: list[_Level] = []
        self._visits: Counter[Block] = Counter()
        self._enter(block, is_sure=True)
        while self._stack:
            self._go_on(self._stack[-1])
        return reading

    def _go_on(self, frame: _Level) -> None:
        """Runs the innermost actions until they end, or lead into others."""
        depth = len(self._stack)
        for action in frame.actions:
            if isinstance(action, IncludeStep):
                self._include(action, frame)
            elif isinstance(action, SettingStep):
                self._set(action, frame.is_sure)
            elif isinstance(action, Block):
                self._enter(action, frame.is_sure)
            else:
                self._choose(action, frame)
            if len(self._stack) > depth:
                return
        if self._stack.pop().ends_block:
            self._reading.facts |= 1 << frame.block.number

    def _include(self, line: IncludeStep, frame: _Level) -> None:
        nodes = self._computed_nodes(line, frame.block.path) if line.nodes is None else line.nodes
        for node in nodes:
            if block := self._blocks.of.get(node):
                self._enter(block, frame.is_sure and len(nodes) == 1)

    def _computed_nodes(self, line: IncludeStep, path: str) -> Sequence[str]:
        tokens = expanded_tokens(line.text, lambda name: sure_macro(self._candidates(name)))
        header = header_name("".join(tokens or ()))
        self._computed.setdefault((path, line.position), set()).add(header or "")
        return self._around.find(path, header, line.is_next) if header else ()

    def _enter(self, block: Block, is_sure: bool) -> None:
        here, bit = self._reading, 1 << block.number
        done = here.scope if is_sure else here.entered  # the blocks that are not read again
        if block.is_read_once and bit & done:
            return
        known = self._readings.get(block) if block.is_read_once else None
        if known is not None and self._fits(known, done):
            self._reuse(known, is_sure)
        elif self._visits[block] < _MOST_VISITS:
            self._visits[block] += 1
            self._allowance -= 1
            if self._allowance < 0:
                raise TooComplexError
            here.entered |= bit
            if block.is_read_once and is_sure:
                here.scope |= (1 << block.size) - 1 << block.number
            asker = self._stack[-1].asker if self._stack and not block.is_read_once else block
            self._stack.append(_Level(iter(block.actions), block, asker, is_sure, True))

    def _fits(self, known: _Reading, done: int) -> bool:
        """Tells whether a block would be read here just as it was by itself."""
        here = self._reading
        if (here.facts ^ known.facts) & here.scope & known.scope:
            return False  # a block that both have entered went another way
        if here.facts & self._loose & known.hidden & ~known.facts:
            return False  # a file without a guard may come only by a block that is not read again
        clashing = numbers_in(here.facts & known.clashes)
        askers = reduce(or_, (self._askers.get(number, 0) for number in clashing), 0)
        return not askers & known.entered & ~done

    def _note_question(self, macro: str, inputs: int) -> None:
        """Notes that the block being read tests a macro, which those bits would have changed."""
        self._reading.clashes |= inputs
        asker = self._stack[-1].asker
        if asker.is_read_once and (asker, macro) not in self._questions:
            self._questions.add((asker, macro))
            for number in numbers_in(inputs):
                self._askers[number] = self._askers.get(number, 0) | 1 << asker.number

    def _reuse(self, known: _Reading, is_sure: bool) -> None:
        here = self._reading
        here.clashes |= known.clashes & ~here.hidden
        here.entered |= known.entered
        if is_sure:
            here.facts &= ~known.hidden
            here.hidden |= known.hidden
            here.scope |= known.scope
        here.facts |= known.facts

    def _set(self, setting: SettingStep, is_sure: bool) -> None:
        here = self._reading
        if is_sure:
            here.facts &= ~self._masks[setting.macro]
            here.hidden |= self._masks[setting.macro]
        here.facts |= 1 << setting.number

    def _choose(self, tests: list[BranchStep], frame: _Level) -> None:
        taken: list[_Level] = []
        truths: list[bool | None] = []
        for test in tests:
            condition = test.condition
            is_asked = True not in truths and condition is not None
            truths.append(not is_asked or remembered_truth(condition or "", self._candidates))
            outcomes = _outcomes(truths)
            self._reading.facts |= _BITS_OF[outcomes] << test.number
            if outcomes & TAKEN:
                is_sure = frame.is_sure and outcomes == TAKEN
                taken.append(_Level(iter(test.actions), frame.block, frame.asker, is_sure))
        self._stack += reversed(taken)

    def _candidates(self, name: str) -> Candidates:
        if name in self._blocks.definers and name not in self._blocks.followed:
            return FREE
        mask, here = self._masks.get(name, 0), self._reading
        values = self._values_of(name, here.facts & mask) if mask else ()
        if not here.hidden & mask:
            values += self._from_outside(name, mask)
        return tuple(dict.fromkeys(values))

    def _from_outside(self, name: str, settings: int) -> Candidates:
        here, values = self._reading, self._around.before(self._stack[-1].block.path, name)
        if name not in self._setters:
            self._setters[name] = self._find_setters(name)
        setters = self._setters[name]
        if inputs := reduce(or_, (headers for _, headers in setters), settings):
            self._note_question(name, inputs)
        for value, headers in setters:
            if here.scope & headers and None not in value:
                return value
            values += value if here.facts & headers else ()
        return values

    def _find_setters(self, macro: str) -> list[tuple[Candidates, int]]:
        """Returns the outside headers that give a macro each value. A sure one is first."""
        blocks = self._blocks
        by_value: dict[Candidates, int] = {}
        for node, value in self._around.setters(macro).items():
            if node in blocks.of:
                by_value[value] = by_value.get(value, 0) | 1 << blocks.of[node].number
        return sorted(by_value.items(), key=lambda item: None in item[0])

    def _values(self, macro: str, settings: int) -> Candidates:
        values = (value for number, value in self._blocks.values[macro] if settings & 1 << number)
        return tuple(dict.fromkeys(each for value in values for each in value))
