"""In which configurations each `#include` line of a graph is active: its presence condition.

The project's own macros are replaced by what its headers define them as. What is left are the
macros of compilers and users, which mean the same in any release. On one platform those are known
too, and a line is active, inactive or open.

An answer holds whichever file is compiled, and whatever the user includes first.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache, reduce
from typing import NamedTuple
from zlib import crc32

from msgspec.structs import replace

from differ.analysis.line_reach import LineReach
from differ.analysis.reach import Bits, marks
from differ.cpp.conditions import can_hold
from differ.cpp.diagrams import EVERYWHERE, NOWHERE, Diagram, Diagrams, TooComplexError
from differ.cpp.directives import Branch, Directive, branches_of
from differ.cpp.evaluation import substituted
from differ.cpp.expressions import Expression, Operation, names_in, parse, written
from differ.cpp.headers import limits
from differ.cpp.macros import FREE, UNDEFINED, Candidates, Macro
from differ.cpp.platform import Platform
from differ.model.graph import Coverage, File, Graph, Include
from differ.model.selection import Selection, select, with_selection
from differ.paths import is_header

Steps = Callable[[str], Iterable[tuple[str, Diagram]]]  # from a node, and where each can be taken

EARLIER = "__earlier_"  # starts the subject that another header has set a macro first

_MacroState = dict[Candidates, Diagram]  # where a macro has each value


class _Setting(NamedTuple):
    """A directive that sets or saves a macro."""

    path: str
    position: int  # among that file's directives
    is_repeat: bool = False  # its file is read again


_Settings = dict[_Setting, Diagram]  # in the order of reading, with where each is active


class _Point(NamedTuple):
    """A place in a file that is being walked."""

    path: str
    guards: list[Diagram]  # where each directive above it is active


class _UnchosenError(Exception):
    """A test uses a macro of the project, whose value has yet to be chosen."""


def is_earlier(subject: str) -> bool:
    return subject.startswith(EARLIER)


def flow(diagrams: Diagrams, starts: Iterable[str], steps: Steps) -> dict[str, Diagram]:
    """Returns where each node can be reached from any of the starts."""
    reached = dict.fromkeys(starts, EVERYWHERE)
    pending = deque(reached.items())
    while pending:
        node, here = pending.popleft()
        for other, step in steps(node) if reached[node] == here else ():
            known = reached.get(other, NOWHERE)
            if known != EVERYWHERE and (
                (wider := diagrams.either(known, diagrams.both(here, step))) != known
            ):
                reached[other] = wider
                # What is reached everywhere goes first, since it makes other ways needless.
                (pending.appendleft if wider == EVERYWHERE else pending.append)((other, wider))
    return reached


def active_lines(graph: Graph, platform: Platform) -> Selection:
    diagrams = Diagrams()
    presence = Presence(graph, diagrams, platform=platform)

    def is_active(file: File, line: Include) -> bool | None:
        diagrams.start_question()
        try:
            return {EVERYWHERE: True, NOWHERE: False}.get(presence.line(file.path, line.target))
        except (TooComplexError, RecursionError):
            return None

    return select(graph, is_active)


def in_configuration(graph: Graph, platform: Platform) -> Graph:
    """Returns a lone graph with the includes of one configuration. The open ones are possible."""
    graph = with_selection(graph, active_lines(graph, platform))
    files = {
        path: replace(file, coverage=Coverage.PARTIAL) if file.possible else file
        for path, file in graph.files.items()
    }
    return replace(graph, files=files, configuration=platform.name)


class Presence:
    """The presence conditions of one graph's lines. Each is worked out when it is asked for.

    A file sees what it defines, and what the headers that it has included do. With `has_context`,
    any other header of the project may have been included before it. `unfollowed` gives the macros
    that are taken as free although the project sets them.
    """

    def __init__(
        self,
        graph: Graph,
        diagrams: Diagrams,
        unfollowed: Callable[[], Collection[str]] = frozenset,
        platform: Platform | None = None,
        has_context: bool = True,
    ) -> None:
        self._graph = graph
        self._diagrams = diagrams
        self._unfollowed = unfollowed
        self._platform = platform
        self._alone = (
            Presence(graph, diagrams, unfollowed, platform, False) if has_context else None
        )
        self.reach = LineReach(graph)
        self._known_for: Callable[[str], dict[str, Diagram]] = lru_cache(512)(lambda target: {})
        self.line = cache(self._find_line)
        self._first_line = cache(lambda *edge: diagrams.undefined(self.line(*edge), is_earlier))
        self._lines = cache(self._find_lines)
        self._guards = cache(self._find_guards)
        self._settings: dict[tuple[str, str], _Settings] = {}  # by macro and file

    def _find_line(self, source: str, target: str) -> Diagram:
        line = self._graph.line(source, target)
        if line is None or line.when is None:
            return NOWHERE if line is None else EVERYWHERE
        return self._lines(source)[target]

    def reached(self, starts: Iterable[str], enters: Callable[[str], bool]) -> dict[str, Diagram]:
        """Returns where some of the starts reaches each node, through those that it `enters`."""

        def steps(path: str) -> Iterable[tuple[str, Diagram]]:
            lines = self._graph.files[path].lines if path in self._graph.files else ()
            return ((i.target, self.line(path, i.target)) for i in lines if enters(i.target))

        return flow(self._diagrams, starts, steps)

    def reaching(self, source: str, target: str) -> Diagram:
        """Returns where a file that is the first to be read reaches a target."""
        known, leading = self._known_for(target), self.reach.leading_to(target)
        if source not in known and leading.ever(source) and not leading.always(source):
            self._diagrams.require_steps()
        for cycle in self.reach.between(source, leading, known):
            known |= self._reaching_from(cycle, known, leading.always)
        return EVERYWHERE if leading.always(source) else known.get(source, NOWHERE)

    def reaching_any(self, targets: Iterable[str]) -> dict[str, Diagram]:
        """Returns where each file, if it is the first to be read, reaches some of the targets."""

        def steps(node: str) -> Iterable[tuple[str, Diagram]]:
            return (
                (path, self._first_line(path, node))
                for path, _ in self.reach.includers.get(node, ())
            )

        return flow(self._diagrams, targets, steps)

    def _reaching_from(
        self, cycle: list[str], known: Mapping[str, Diagram], always: Callable[[str], bool]
    ) -> dict[str, Diagram]:
        """Returns where the files of a cycle, or one file, reach a target that those below do."""
        diagrams = self._diagrams
        found = dict.fromkeys(cycle, NOWHERE)
        inward: dict[str, list[tuple[str, Diagram]]] = {}
        for path in cycle:
            for node in self.reach.ever.adjacency[path]:
                if node in found:
                    inward.setdefault(node, []).append((path, self._first_line(path, node)))
                elif onward := known.get(node) or (EVERYWHERE if always(node) else NOWHERE):
                    way = diagrams.both(self._first_line(path, node), onward)
                    found[path] = diagrams.either(found[path], way)
        if inward:
            inward[""] = list(found.items())  # from below
            found |= flow(diagrams, [""], lambda node: inward.get(node, ()))
        return found

    @cached_property
    def internal_macros(self) -> set[str]:
        """The macros that headers set without asking whether the user has."""
        defined: set[str] = set()
        offered: set[str] = set()
        for file in filter(lambda file: is_header(file.path), self._graph.files.values()):
            tested: set[str] = set()
            for directive in file.directives:
                if directive.name in ("if", "elif"):
                    tested |= names_in(directive.text)
                elif directive.name == "define" and (macro := directive.macro):
                    (offered if macro in tested else defined).add(macro)
        return defined.difference(offered, self._unfollowed())

    def _find_lines(self, path: str) -> dict[str, Diagram]:
        file, diagrams = self._graph.files[path], self._diagrams
        found: dict[str, Diagram] = {}
        for (name, target), guard in zip(file.directives, self._guards(path), strict=True):
            if name == "include":
                found[target] = diagrams.either(found.get(target, NOWHERE), guard)
        for line in file.lines:
            if not can_hold(line.when):  # a header from outside changes a macro between two tests
                found[line.target] = diagrams.of(f"unknown({line.when})")
            elif line.target not in found:
                found[line.target] = self._truth(parse(line.when or "1"), _Point(path, []))
        return found

    def _find_guards(self, path: str) -> list[Diagram]:
        diagrams, directives = self._diagrams, self._directives(path)
        branches = branches_of(directives)
        needed = self._needed(directives, branches)
        point = _Point(path, [])
        taken: dict[Branch | None, Diagram] = {None: EVERYWHERE}
        passed: dict[Branch, Diagram] = {}  # where it and those before it are not taken
        for branch in branches:
            if branch and branch not in taken:
                reached = passed[branch.earlier] if branch.earlier else taken[branch.outer]
                reached = reached if branch in needed else NOWHERE
                test = None if reached == NOWHERE else branch.test
                truth = EVERYWHERE if test is None else self._truth(parse(test), point)
                taken[branch] = diagrams.both(reached, truth)
                passed[branch] = diagrams.without(reached, truth)
            point.guards.append(taken[branch])
        return point.guards

    def _needed(
        self, directives: Sequence[Directive], branches: Sequence[Branch | None]
    ) -> set[Branch]:
        """Returns the branches on which an include, or a macro that is followed, depends."""
        needed: set[Branch] = set()
        for directive, branch in zip(directives, branches, strict=True):
            if directive.name == "include" or directive.macro in self._setters:
                while branch and branch not in needed:
                    needed.add(branch)
                    branch = branch.above
        return needed

    def _truth(self, test: Expression, point: _Point) -> Diagram:
        diagrams = self._diagrams
        if isinstance(test, Operation) and test.operator in ("&&", "||", "!"):
            truths = [self._truth(operand, point) for operand in test.operands]
            if test.operator == "!":
                return diagrams.without(EVERYWHERE, truths[0])
            return reduce(diagrams.both if test.operator == "&&" else diagrams.either, truths)
        text = written(test)
        if names_in(text).isdisjoint(self._unfollowed()):
            return self._truth_given(text, point, {}, EVERYWHERE)
        return diagrams.of(text)

    def _truth_given(
        self, test: str, point: _Point, macros: Mapping[str, Candidates], where: Diagram
    ) -> Diagram:
        """Tries each value of each of the project's macros that a test comes to use."""
        diagrams = self._diagrams

        def lookup(name: str) -> Candidates:
            if name in self._setters and name not in macros:
                raise _UnchosenError(name)
            return macros.get(name) or self._from_outside(name)

        try:
            return diagrams.both(where, diagrams.of(substituted(test, lookup)))
        except _UnchosenError as unchosen:
            (macro,) = unchosen.args
        return diagrams.any_of(
            self._truth_given(test, point, {**macros, macro: value}, narrower)
            for value, there in self._state(macro, point).items()
            if (narrower := diagrams.both(where, there)) != NOWHERE
        )

    def _from_outside(self, macro: str) -> Candidates:
        return self._platform.after_any_headers(macro) if self._platform else FREE

    def _state(self, macro: str, point: _Point) -> _MacroState:
        diagrams = self._diagrams
        self._read_below(macro, point.path)
        settings = self._settings_among(macro, point.path, self._above(point))
        state = {self._from_outside(macro): EVERYWHERE}
        is_set_earlier = NOWHERE
        for value, guard in self._context(macro, point.path, settings):
            state = self._changed(state, {value: EVERYWHERE}, guard)
            is_set_earlier = diagrams.either(is_set_earlier, guard)
        saved: list[tuple[_MacroState, Diagram]] = []
        for setting, guard in settings.items():
            name, _ = self._directive(setting)
            if name == "push":
                saved.append((state, guard))
            elif name == "pop" and saved and saved[-1][1] == guard:
                state = self._changed(state, saved.pop()[0], guard)
            else:
                if setting.path != point.path and self._has_rivals(macro):
                    # A header that was read earlier is not read now, and overrides nothing.
                    was_read = diagrams.of(f"defined({EARLIER}{macro}_{self._number(setting)})")
                    guard = diagrams.without(guard, diagrams.both(is_set_earlier, was_read))
                state = self._changed(state, {self._value(setting): EVERYWHERE}, guard)
        return state

    def _changed(self, state: _MacroState, new: _MacroState, where: Diagram) -> _MacroState:
        diagrams = self._diagrams
        changed = {value: diagrams.without(there, where) for value, there in state.items()}
        for value, there in new.items():
            changed[value] = diagrams.either(
                changed.get(value, NOWHERE), diagrams.both(there, where)
            )
        return {value: there for value, there in changed.items() if there != NOWHERE}

    def _context(
        self, macro: str, path: str, own: _Settings
    ) -> Iterator[tuple[Candidates, Diagram]]:
        """Yields what other headers may have set a macro to. Whether they did is one more subject.

        That subject names the value, and not the header, which may have moved between releases.
        """
        diagrams = self._diagrams
        for setting in self._setters[macro] if self._alone else ():
            other, position, _ = setting
            is_setter = other != path and self._directive(setting).name != "push"
            if self._alone and is_setter and is_header(other) and other in self._graph.files:
                guard = self._alone._guards(other)[position]
                is_repeated = diagrams.without(guard, own.get(setting, NOWHERE)) == NOWHERE
                if self._has_rivals(macro) or not is_repeated:
                    is_earlier = diagrams.of(f"{EARLIER}{macro} == {self._number(setting)}")
                    yield self._value(setting), diagrams.both(is_earlier, guard)

    def _has_rivals(self, macro: str) -> bool:
        """Tells whether several files set a macro, so that the order of reading them matters."""
        return self._setters[macro][0].path != self._setters[macro][-1].path

    def _directives(self, path: str) -> Sequence[Directive]:
        file = self._graph.files.get(path)
        return file.directives if file else limits().directives[path]

    def _directive(self, setting: _Setting) -> Directive:
        return self._directives(setting.path)[setting.position]

    def _value(self, setting: _Setting) -> Candidates:
        name, text = self._directive(setting)
        return (Macro(text),) if name == "define" else UNDEFINED if name == "undef" else FREE

    def _number(self, setting: _Setting) -> int:
        name, text = self._directive(setting)
        return 1 + crc32(f"{name} {Macro(text).body}".encode(errors="replace"))

    def _above(self, point: _Point) -> Iterable[tuple[Directive, Diagram]]:
        return zip(self._directives(point.path), point.guards, strict=False)

    def _read_below(self, macro: str, path: str) -> None:
        """Works out the settings of the files that one reaches, the deepest first."""
        component, bit = self.reach.ever.component, self._macro_bits[macro]
        seen, pending = {path}, [path]
        while pending:
            for target in self.reach.ever.adjacency.get(pending.pop(), ()):
                is_new = target not in seen and (macro, target) not in self._settings
                if is_new and self._reached_macros[target] & bit:
                    seen.add(target)
                    pending.append(target)
        for below in sorted(seen, key=lambda node: (component[node], node)):
            if component[below] != component[path]:
                self._settings_of(macro, below)

    def _settings_of(self, macro: str, path: str) -> _Settings:
        """Returns the directives that set a macro while a file is read."""
        if (macro, path) not in self._settings:
            steps = self._above(_Point(path, self._guards(path)))
            if not self._directives(path):
                lines = self._graph.files[path].lines
                steps = ((Directive("include", i.target), self.line(path, i.target)) for i in lines)
            self._settings[macro, path] = self._settings_among(macro, path, steps)
        return self._settings[macro, path]

    def _settings_among(
        self, macro: str, path: str, steps: Iterable[tuple[Directive, Diagram]]
    ) -> _Settings:
        own = {setting.position for setting in self._setters[macro] if setting.path == path}
        found: _Settings = {}
        for position, ((name, target), guard) in enumerate(steps):
            if guard == NOWHERE:
                continue
            if position in own:
                found[_Setting(path, position)] = guard
            elif name == "include" and self._reached_macros[target] & self._macro_bits[macro]:
                for setting, inner in self._settings_through(macro, path, target):
                    self._add(macro, found, setting, self._diagrams.both(guard, inner))
        return found if self._has_rivals(macro) else dict(sorted(found.items()))

    def _add(self, macro: str, found: _Settings, setting: _Setting, where: Diagram) -> None:
        diagrams = self._diagrams
        if setting in found and self._has_rivals(macro):
            # Whether a header has a guard is not known here, so it may be read again, or not.
            is_guarded = diagrams.of(f"!defined({EARLIER}again)")
            where = diagrams.without(where, diagrams.both(found[setting], is_guarded))
            setting = setting._replace(is_repeat=True)
            where = diagrams.either(where, found.pop(setting, NOWHERE))
        if where != NOWHERE:
            found[setting] = diagrams.either(found.get(setting, NOWHERE), where)

    def _settings_through(
        self, macro: str, path: str, target: str
    ) -> Iterable[tuple[_Setting, Diagram]]:
        component, diagrams = self.reach.ever.component, self._diagrams
        if component[target] != component[path]:
            return self._settings_of(macro, target).items()
        if self._alone is None or target == path:
            return ()
        # Within a cycle, the target may be the header that was entered first, and not be read now.
        is_read = diagrams.of(f"!defined({EARLIER}cycle)")
        self._alone._read_below(macro, target)
        settings = self._alone._settings_of(macro, target).items()
        return ((s, diagrams.both(is_read, guard)) for s, guard in settings if s.path != path)

    @cached_property
    def _setters(self) -> dict[str, list[_Setting]]:
        """The settings of each macro that is followed. A platform's limits are among them."""
        headers = self.reach.includers.keys() & limits().directives.keys() if self._platform else ()
        setters: dict[str, list[_Setting]] = {}
        for path in sorted([*self._graph.files, *headers]):
            for position, directive in enumerate(self._directives(path)):
                macro = directive.macro
                is_given = self._platform and path in headers and macro in self._platform.macros
                if macro and not is_given and macro not in self._unfollowed():
                    setters.setdefault(macro, []).append(_Setting(path, position))
        return setters

    @cached_property
    def _macro_bits(self) -> dict[str, int]:
        return marks(self._setters)

    @cached_property
    def _reached_macros(self) -> Bits:
        """For each file, the macros that it or a file that it reaches sets."""
        marked: dict[str, int] = {}
        for macro, settings in self._setters.items():
            for path, _, _ in settings:
                marked[path] = marked.get(path, 0) | self._macro_bits[macro]
        return self.reach.ever.gather(marked)
