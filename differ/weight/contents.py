"""What one file declares and mentions, and how it writes its includes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec import Struct

from differ.cpp.directives import BRANCHES, ERROR, INCLUDES, ONCE, branches_of
from differ.cpp.guards import guards_of
from differ.cpp.lexer import CODE, Piece, with_newlines
from differ.cpp.library import without_inline
from differ.cpp.macros import Macro
from differ.cpp.names import Declaration, Kind, short_name
from differ.cpp.scan.facts import Facts, Need
from differ.cpp.scan.keywords import POINTERS
from differ.cpp.scan.statements import scan
from differ.cpp.scan.stream import Stream
from differ.cpp.search import header_name
from differ.model.graph import Graph
from differ.scans import scan_files
from differ.weight.effects import Effect, configures, effect_of
from differ.weight.references import Reference, references_in
from differ.weight.statements import (
    ALWAYS,
    bodies_in,
    members_of,
    names_of,
    statements_of,
    words_of,
)

_PRAGMA = re.compile(r"IWYU pragma: *(\w+)|NOLINT\(.*(include-cleaner)")
_GENERATED = re.compile(
    r"\b(?:generated (?:by|from|file)|auto-?generated|do not edit)|@generated", re.I
)
_HEAD = 1500  # characters, in which a file says that it is generated
_NO_CODE = frozenset(["extern", '""', "{", "}"])


class WrittenLine(Struct, frozen=True):
    """An `#include` that names its header."""

    header: str  # in its brackets or quotes
    number: int
    is_leading: bool  # it stands alone on one line, above all code, and outside `extern "C"`
    pragma: str  # of include-what-you-use: "keep", "export" or nothing
    macros: frozenset[str]  # that the file has set above it


class Content(Struct):
    lines: list[WrittenLine]
    declarations: list[Declaration]
    defined: set[str]  # the functions whose bodies it has
    macros: dict[str, set[Reference]]  # with what their values name
    references: set[Reference]
    used: dict[str, bool]  # what the scanner takes for a name from outside, and if under an `#if`
    tags: set[str]  # those after `struct` or `class`, which declares them if nothing else does
    whole: set[str]  # the types of those whose definitions it needs
    indirect: set[str]  # named only for pointers and references that it never uses
    words: set[str]
    accessed: set[str]  # after a `.` or a `->`
    late_calls: set[str]  # in its templates, where the caller's headers may have them
    late_members: set[str]  # likewise
    tested: set[str]  # by its `#if` lines
    tested_early: set[str]  # by those above an `#include`
    inner: set[str]  # its members, parameters and locals
    namespaces: set[str]  # in which its names are looked up, by their last part
    opened: set[str]  # the namespaces that it names after the keyword, which must be declared
    leads: dict[str, dict[str, set[str]]]  # from a name, and a member of it, to other words
    effect: Effect | None
    has_code: bool
    pragmas: set[str]
    is_read_once: bool
    has_error: bool
    is_generated: bool


def contents_of(
    graph: Graph,
    texts: Mapping[str, str],
    is_cpp: Callable[[str], bool],
    progress: Callable[[str, int, int], None] | None = None,
) -> dict[str, Content]:
    found = scan_files(graph, texts, _scanned, is_cpp, progress)
    contents = {path: content for path, (content, _) in found.items()}
    inline = {name for _, own in found.values() for name in own}
    for content in contents.values():
        content.declarations = [without_inline(each, inline) for each in content.declarations]
    return contents


def _scanned(
    text: str, pieces: Sequence[Piece], stream: Stream, is_cpp: bool
) -> tuple[Content, set[str]]:
    facts = scan(stream, is_cpp=is_cpp, wants_uses=True)
    return _content(text, pieces, stream, facts), facts.inline_namespaces


def _content(text: str, pieces: Sequence[Piece], stream: Stream, facts: Facts) -> Content:
    branches = branches_of(pieces)
    guards = guards_of(pieces, branches, lambda position: pieces[position].line)
    conditional = {
        piece
        for piece, branch in zip(pieces, branches, strict=True)
        if branch and (branch not in guards or branch.outer)
    }
    declarations = list(dict.fromkeys(each for each, _ in facts.declarations))
    references, accessed = references_in(stream.texts)
    used: dict[str, bool] = {}
    tags = set()
    for use in facts.uses:
        name = use.parts[-1]
        if use.is_tag and use.need is Need.NAME:
            tags.add(name)
        used[name] = used.get(name, False) or use.place.piece in conditional
        if not name.isidentifier() or not use.parts[0]:
            references.add(Reference(name, use.parts[-2] if name.isidentifier() else None, True))
    last_include = max((piece.line for piece in pieces if piece.name in INCLUDES), default=0)
    tests = [piece for piece in pieces if piece.name in BRANCHES or piece.name in INCLUDES]
    tests = [piece for piece in tests if not header_name(piece.text)]
    statements = list(statements_of(stream, 0, stream.size))
    leads: dict[str, dict[str, set[str]]] = {}
    for each in statements:
        is_class = each.is_class and each.body is not None
        members = members_of(each, stream) if is_class else {ALWAYS: words_of(each, stream)}
        for name in names_of(each, stream):
            for member, words in members.items():
                leads.setdefault(name, {}).setdefault(member, set()).update(words)
    own_types = {short_name(each.name) for each in declarations if each.kind is Kind.TYPE}
    bodies = list(bodies_in(statements, stream))
    late, late_members = references_in(
        [t for body in bodies if body.is_generic for t in body.tokens]
    )
    functions = (each for each in statements if each.is_function and each.body is not None)
    defined = {name for each in functions for name in names_of(each, stream)}
    opened = set(_namespaces(stream.texts))
    code = [piece for piece in pieces if piece.name == CODE]
    return Content(
        lines=list(_lines(text, pieces, set(guards.values()))),
        declarations=declarations,
        macros=_macros(pieces),
        references=references,
        defined=defined,
        used=used,
        tags=tags,
        whole={use.parts[-1] for use in facts.uses if use.need in (Need.DEFINITION, Need.INSIDE)},
        words=set(stream.texts).union(
            *(piece.words for piece in code), (n for n, _ in stream.expanded)
        ),
        indirect=_indirect(stream.texts, {token for body in bodies for token in body.tokens}),
        late_calls={each.name for each in late if each.is_called and each.qualifier is None},
        late_members=late_members,
        is_generated=_GENERATED.search(text, 0, _HEAD) is not None,
        accessed=accessed,
        tested=set().union(*(piece.words for piece in tests)).difference(guards.values()),
        tested_early=set().union(*(piece.words for piece in tests if piece.line <= last_include)),
        inner=facts.declared.difference(short_name(each.name) for each in declarations),
        # A function that is defined as `a::f` sees into `a`.
        namespaces={"", *opened, *({each.qualifier or "" for each in references} - {"std"})},
        opened=opened,
        leads=leads,
        effect=Effect.CONFIGURATION
        if configures(text, pieces)
        else effect_of(statements, stream, own_types, defined),
        has_code=bool(statements) and not _NO_CODE.issuperset(stream.texts[: stream.size]),
        pragmas={match[0] for match in _PRAGMA.findall(text)} if "IWYU" in text else set(),
        is_read_once=bool(guards) or any(piece.name == ONCE for piece in pieces),
        has_error=any(piece.name == ERROR for piece in pieces),
    )


def _macros(pieces: Sequence[Piece]) -> dict[str, set[Reference]]:
    macros: dict[str, set[Reference]] = {}
    for macro in (Macro(piece.text) for piece in pieces if piece.name == "define"):
        references = macros.setdefault(macro.name, set())
        references.update(r for r in references_in(macro.body)[0] if r.name not in macro.parameters)
    return macros


def _indirect(tokens: Sequence[str], running: set[str]) -> set[str]:
    """A pointer that some code uses may be converted, which takes a definition."""
    plain = [token for token in tokens if token != "const"]
    behind: set[str] = set()
    unsure = set(running)
    may_be_covariant = "virtual" in plain or "override" in plain
    for word, following, name, after in zip(plain, plain[1:], plain[2:], plain[3:], strict=False):
        is_idle = name not in running and not (may_be_covariant and after == "(")
        (behind if following in POINTERS and is_idle and name != ">" else unsure).add(word)
    return behind - unsure


def _namespaces(tokens: Sequence[str]) -> Iterator[str]:
    for start in [n for n, text in enumerate(tokens) if text == "namespace"]:
        end = start + 1
        while tokens[end] in ("::", "=") or tokens[end].isidentifier():
            end += 1
        is_defined = tokens[end] == "{"
        yield from tokens[start + 1 if is_defined else end - 1 : end]


def _lines(text: str, pieces: Sequence[Piece], guards: set[str]) -> Iterator[WrittenLine]:
    written = with_newlines(text).split("\n")
    pragmas = _pragmas(written) if "IWYU" in text or "NOLINT" in text else {}
    macros: frozenset[str] = frozenset()
    is_leading = True
    for piece in pieces:
        is_leading &= piece.name != CODE
        if piece.name in INCLUDES and (header := header_name(piece.text)):
            own = written[piece.line - 1].lstrip("\ufeff \t")
            is_alone = piece.last_line == piece.line and own[:1] == "#" and not own.endswith("\\")
            is_plain = piece.name == "include" and is_alone and is_leading
            yield WrittenLine(header, piece.line, is_plain, pragmas.get(piece.line, ""), macros)
        elif is_leading and piece.macro and piece.macro not in guards:
            macros |= {piece.macro}


def _pragmas(written: Sequence[str]) -> dict[int, str]:
    found = {}
    around = ""
    for number, line in enumerate(written, 1):
        own = next(chain(*(filter(None, each) for each in _PRAGMA.findall(line))), "")
        if own.startswith(("begin_", "end_")):
            around = "" if own[0] == "e" else "export" if "export" in own else "keep"
        elif own or around:
            found[number] = "export" if own == "export" else around or "keep"
    return found
