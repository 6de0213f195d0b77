"""Works out the names of a release from the text of its files."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial

from differ.analysis.reach import Reach
from differ.cpp.directives import ERROR, ONCE, Directive
from differ.cpp.lexer import CODE, Piece, split
from differ.cpp.library import library, without_inline
from differ.cpp.macros import Lookup, Macro
from differ.cpp.names import (
    Declaration,
    FileNames,
    Kind,
    Members,
    declarations_in,
    qualified,
    short_name,
)
from differ.cpp.needs import HeaderNeed, need_of_include
from differ.cpp.options import Options
from differ.cpp.platform import platform_for
from differ.cpp.program import Program
from differ.cpp.scan.declarators import text_of
from differ.cpp.scan.facts import Facts, Scope, Typed
from differ.cpp.scan.keywords import looks_like_a_macro
from differ.cpp.scan.statements import scan
from differ.cpp.scan.stream import Stream
from differ.cpp.walk import Walk
from differ.model.graph import Graph
from differ.model.release import Release, index_of
from differ.paths import bare
from differ.sources.needs import HeaderUses

_RESERVED = re.compile(r"_[_A-Z]|~")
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
    # A compiler's library is tested with that compiler, and rests on its built-in names.
    is_judged = not graph.provenance.compiler
    facts, uses = {}, {}
    for done, (path, own) in enumerate(pieces.items()):
        if progress:
            progress("Reading names", done, len(pieces))
        try:
            stream = Stream(own, macros.seen_from(path))
            found = scan(stream, is_cpp=True, wants_uses=is_judged)
        except RecursionError:
            continue  # it is nested beyond all reason, and counts as unread
        if is_judged:
            uses[path] = HeaderUses(own, stream, found)
        facts[path] = Facts(found.declarations, found.classes, found.inline_namespaces)
    inline = {name for each in facts.values() for name in each.inline_namespaces}
    members = {name for each in facts.values() for name in _members(each)}
    members.update(library().members.split())
    steps = {
        path: tuple(_steps(pieces[path], each, inline, uses[path].needs(members) if uses else {}))
        for path, each in facts.items()
    }
    hidden = {short_name(d.name) for own in steps.values() for d in declarations_in(FileNames(own))}
    hidden.update(short_name(d.name) for group in library().groups for d in group.declarations)
    names = {
        path: FileNames(
            steps[path],
            tuple(sorted(_members(each) & hidden)),
            classes=_classes(each, inline) if is_judged else {},
        )
        for path, each in facts.items()
    }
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
                if not macro.is_a_renaming:  # which would hide the name where it is not in force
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
        """It stops at a header that includes this one, which may define its macros afterwards."""
        component = self._reach.component
        reached, pending = set(), [start]
        while pending:
            for line in self._graph.files[pending.pop()].lines:
                is_new = line.target in self._graph.files and line.target not in reached
                if is_new and component[line.target] != component[start]:
                    reached.add(line.target)
                    pending.append(line.target)
        return reached

    @cached_property
    def _reach(self) -> Reach:
        files = self._graph.files
        return Reach({path: [line.target for line in file.lines] for path, file in files.items()})


def _usual_macros(graph: Graph, pieces: Mapping[str, list[Piece]]) -> dict[str, Macro]:
    directives = {
        path: FileNames(tuple(Directive(p.name, p.text) for p in own if p.name != CODE))
        for path, own in pieces.items()
    }
    release = Release(graph, directives, index_of(), lambda path: path)
    programs = [p for p in map(release.header, sorted(directives)) if isinstance(p, Program)]
    platform = platform_for(release.with_own_compiler(Options()), is_cpp=True)
    return Walk(platform, release.index, release.find).run(*programs).definitions


def _steps(
    pieces: list[Piece], facts: Facts, inline: set[str], needs: Mapping[Piece, list[HeaderNeed]]
) -> Iterator[Directive]:
    declared: dict[Piece, dict[Declaration, None]] = {}
    for declaration, place in facts.declarations:
        declared.setdefault(place.piece, {})[without_inline(declaration, inline)] = None
    for piece in pieces:
        if piece.name == CODE:
            yield from (each.step for each in declared.get(piece, ()))
            yield from (each.step for each in needs.get(piece, ()))
        elif piece.name == ERROR:
            yield Directive(ERROR, f"{piece.line} {piece.text}")
        else:
            if need := need_of_include(piece):
                yield need.step
            yield Directive(piece.name, piece.text)


def _members(facts: Facts) -> set[str]:
    return {name for each in facts.classes for name in each.scope.names}


def _classes(facts: Facts, inline: set[str]) -> dict[str, Members]:
    found: dict[str, Members] = {}
    for each in facts.classes:
        if each.namespace is not None and each.name:
            written = qualified(each.namespace, each.name)
            name = without_inline(Declaration(Kind.TYPE, written), inline).name
            types = {
                member: "" if _is_nested(typed, each.scope) else text_of(typed)
                for member, typed in each.scope.names.items()
                if not _RESERVED.match(member)
            }
            reopened = [part for part in written.split("::") if part not in name.split("::")]
            members = Members(types, tuple(each.bases), each.scope.inline or "".join(reopened[-1:]))
            found[name] = found[name].joined(members) if name in found else members
    return found


def _is_nested(typed: Typed | None, scope: Scope) -> bool:
    """Tells whether a member's type is the class's own, so that its name means nothing outside."""
    return typed is not None and not scope.types.isdisjoint(typed.type.names())


def _from_index(graph: Graph, path: str, declarations: Sequence[Declaration]) -> FileNames:
    includes = graph.files[path].includes
    steps = [Directive(ONCE, "")]
    steps += [Directive("include", f'"{line.spelling or bare(line.target)}"') for line in includes]
    for each in dict.fromkeys(declarations):
        # A macro's body is not known, and it stands for itself.
        macro = Directive("define", f"{each.name} {each.name}")
        steps.append(macro if each.kind is Kind.MACRO else each.step)
    return FileNames(tuple(steps), from_index=True)
