"""Works out the names of a release from the text of its files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from differ.cpp.directives import ONCE, Directive
from differ.cpp.lexer import CODE, Piece, split
from differ.cpp.library import library, without_inline
from differ.cpp.macros import Lookup, Macro
from differ.cpp.names import Declaration, FileNames, Kind, declarations_in, short_name
from differ.cpp.options import Options
from differ.cpp.platform import platform_for
from differ.cpp.program import Program
from differ.cpp.scan.facts import Facts
from differ.cpp.scan.keywords import looks_like_a_macro
from differ.cpp.scan.statements import scan
from differ.cpp.scan.stream import Stream
from differ.cpp.walk import Walk
from differ.model.graph import Graph
from differ.model.release import Release, index_of
from differ.paths import bare

Progress = Callable[[str, int, int], None]


def release_names(
    graph: Graph,
    texts: Mapping[str, str],
    recorded: Mapping[str, Sequence[Declaration]],
    progress: Progress | None = None,
) -> dict[str, FileNames]:
    """Returns the names of each file that has a text, or else names that Doxygen recorded."""
    pieces = {path: split(text) for path, text in texts.items()}
    macros = _ReleaseMacros(graph, pieces)
    facts = {}
    for done, (path, own) in enumerate(pieces.items()):
        if progress:
            progress("Reading names", done, len(pieces))
        try:
            facts[path] = scan(Stream(own, macros.seen_from(path)), is_cpp=True, wants_uses=False)
        except RecursionError:
            continue  # it is nested beyond all reason, and counts as unread
    inline = {name for each in facts.values() for name in each.inline_namespaces}
    steps = {path: tuple(_steps(pieces[path], each, inline)) for path, each in facts.items()}
    hidden = {short_name(d.name) for own in steps.values() for d in declarations_in(FileNames(own))}
    hidden.update(short_name(d.name) for group in library().groups for d in group.declarations)
    names = {path: FileNames(steps[path], _members(each, hidden)) for path, each in facts.items()}
    for path in recorded.keys() - texts.keys():
        names[path] = _from_index(graph, path, recorded[path])
    return dict(sorted(names.items()))


class _ReleaseMacros:
    """The release's macros as they are on the usual platform, and else as first defined."""

    def __init__(self, graph: Graph, pieces: Mapping[str, list[Piece]]) -> None:
        self._graph = graph
        self._definers: dict[str, set[str]] = {}
        first: dict[str, Macro] = {}
        for path, own in pieces.items():
            undefined = {piece.text for piece in own if piece.name == "undef"}
            for macro in (Macro(piece.text) for piece in own if piece.name == "define"):
                first.setdefault(macro.name, macro)
                if macro.name not in undefined:
                    self._definers.setdefault(macro.name, set()).add(path)
        platform = platform_for(Options(), is_cpp=True)
        self._macros = {**platform.macros, **first, **_usual_macros(graph, pieces)}

    def seen_from(self, path: str) -> Lookup:
        """Returns the macros of the headers that a file includes, and all in a macro's style.

        A header need not include the one with its macros, but it must not get a stranger's `min`.
        """
        reached = cache(partial(self._reached_from, path))

        @cache
        def lookup(name: str) -> Macro | None:
            macro = self._macros.get(name)
            if macro is None or looks_like_a_macro(name):
                return macro
            return None if reached().isdisjoint(self._definers.get(name, ())) else macro

        return lookup

    def _reached_from(self, start: str) -> set[str]:
        reached, pending = set(), [start]
        while pending:
            for line in self._graph.files[pending.pop()].lines:
                if line.target in self._graph.files and line.target not in reached:
                    reached.add(line.target)
                    pending.append(line.target)
        return reached - {start}


def _usual_macros(graph: Graph, pieces: Mapping[str, list[Piece]]) -> dict[str, Macro]:
    directives = {
        path: FileNames(tuple(Directive(p.name, p.text) for p in own if p.name != CODE))
        for path, own in pieces.items()
    }
    release = Release(graph, directives, index_of(), lambda path: path)
    programs = [p for p in map(release.header, sorted(directives)) if isinstance(p, Program)]
    platform = platform_for(release.with_own_compiler(Options()), is_cpp=True)
    return Walk(platform, release.index, release.find).run(*programs).definitions


def _steps(pieces: list[Piece], facts: Facts, inline: set[str]) -> Iterator[Directive]:
    declared: dict[Piece, dict[Declaration, None]] = {}
    for declaration, place in facts.declarations:
        declared.setdefault(place.piece, {})[without_inline(declaration, inline)] = None
    for piece in pieces:
        if piece.name == CODE:
            yield from (each.step for each in declared.get(piece, ()))
        else:
            yield Directive(piece.name, piece.text)


def _members(facts: Facts, hidden: set[str]) -> tuple[str, ...]:
    return tuple(sorted({name for each in facts.classes for name in each.members} & hidden))


def _from_index(graph: Graph, path: str, declarations: Sequence[Declaration]) -> FileNames:
    includes = graph.files[path].includes
    steps = [Directive(ONCE, "")]
    steps += [Directive("include", f'"{line.spelling or bare(line.target)}"') for line in includes]
    for each in dict.fromkeys(declarations):
        # A macro's body is not known, and it stands for itself.
        macro = Directive("define", f"{each.name} {each.name}")
        steps.append(macro if each.kind is Kind.MACRO else each.step)
    return FileNames(tuple(steps), from_index=True)
