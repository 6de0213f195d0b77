"""Works out the names of a release from the text of its files."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from differ.analysis.macros import ReleaseMacros
from differ.cpp.directives import ERROR, ONCE, Directive
from differ.cpp.lexer import CODE, Piece, split
from differ.cpp.library import library, without_inline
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
from differ.cpp.scan.declarators import text_of
from differ.cpp.scan.facts import Facts, Scope, Typed
from differ.cpp.scan.statements import scan
from differ.cpp.scan.stream import Stream
from differ.model.graph import Graph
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
    macros = ReleaseMacros(graph, pieces)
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
