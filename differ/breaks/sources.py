"""The user's files. Each is read once, and parsed only if it names something that is lost."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from differ.cpp.index import NameIndex
from differ.cpp.lexer import CODE, Piece, split
from differ.cpp.macros import Lookup, Macro, Place
from differ.cpp.names import Declaration, Kind, short_name
from differ.cpp.program import Program, program_of
from differ.cpp.scan.facts import Class, Facts, Use, Value
from differ.cpp.scan.statements import scan
from differ.cpp.scan.stream import Stream
from differ.encoding import decode
from differ.errors import CodeError
from differ.tree.disk import relative_to
from differ.tree.limits import SOURCE_SIZE

_MOST_READINGS = 8  # that are kept of one file
_USING_DIRECTIVE = re.compile(r"\busing\s+namespace\b")


class UnreadableFileError(CodeError):
    """A file of the user's is too large, is no text, or cannot be opened."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"Cannot read {path}: {reason}.")
        self.reason = reason


class Parsed:
    """A file's facts, arranged for the questions that the prediction asks."""

    def __init__(self, facts: Facts, macros: list[tuple[str, Place, bool]]) -> None:
        self.declarations: dict[str, list[tuple[Declaration, Place]]] = {}  # by short name
        self.usings: list[tuple[Declaration, Place]] = []
        self.classes: dict[str, list[Class]] = {}
        self.uses: dict[Piece, dict[str, list[Use]]] = {}  # under each of their parts
        self.values: dict[Piece, dict[str, list[Value]]] = {}  # under each of their words
        # Of the macros of the index, with whether each is called there.
        self.mentions: dict[Piece, dict[tuple[str, bool], list[Place]]] = {}
        for declaration, place in facts.declarations:
            own = self.declarations.setdefault(short_name(declaration.name), [])
            (self.usings if declaration.kind is Kind.USING else own).append((declaration, place))
        for each in facts.classes:
            self.classes.setdefault(each.name, []).append(each)
        self.inline_namespaces = facts.inline_namespaces
        self.declared = facts.declared
        self.members = {name for each in facts.classes for name in each.scope.names}
        self._carriers: dict[str, set[str]] = {}
        for name, words in _typed_names(facts):
            for word in filter(None, words):
                self._carriers.setdefault(word, set()).add(name)
        for use in facts.uses:
            for part in use.parts:
                self.uses.setdefault(use.place.piece, {}).setdefault(part, []).append(use)
        for value in facts.values:
            by_word = self.values.setdefault(value.steps[0].place.piece, {})
            for word in set(value.words()):
                by_word.setdefault(word, []).append(value)
        for name, place, is_called in macros:
            self.mentions.setdefault(place.piece, {}).setdefault((name, is_called), []).append(
                place
            )

    def carriers_of(self, words: Iterable[str]) -> set[str]:
        """Returns its names that stand for one of those types, give one, or have one in them."""
        found: set[str] = set()
        pending = list(words)
        while pending:
            pending += (more := self._carriers.get(pending.pop(), set()) - found)
            found |= more
        return found


def _typed_names(facts: Facts) -> Iterator[tuple[str, Iterator[str]]]:
    yield from ((short_name(each.name), each.type.names()) for each, _ in facts.declarations)
    for each in facts.classes:
        yield from ((name, typed.words()) for name, typed in each.scope.names.items() if typed)
        yield from ((each.name, typed.words()) for typed in each.scope.fields)


class SourceFile:
    def __init__(self, path: str, text: str, index: NameIndex) -> None:
        self.path = path
        self.pieces = split(text)
        self.program = program_of(path, self.pieces, index, is_users=True)
        self.is_too_deep = False
        self._index = index
        # For each language, every reading so far, with the outside macros that it rested on.
        self._parsed: dict[bool, list[tuple[dict[str, Macro | None], Parsed]]] = {}

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset().union(*(piece.words for piece in self.pieces))

    @cached_property
    def has_using_directive(self) -> bool:
        kinds = (CODE, "define")
        return any(_USING_DIRECTIVE.search(p.text) for p in self.pieces if p.name in kinds)

    def rewrite(self, text: str) -> None:
        """Takes another text. Its program stays the same object, which the searches hold."""
        self.pieces = split(text)
        self.program.actions = program_of(self.path, self.pieces, self._index, True).actions
        self._parsed = {}

    def parsed(self, is_cpp: bool, lookup: Lookup) -> Parsed:
        """Returns the file's facts under one unit's macros."""
        readings = self._parsed.setdefault(is_cpp, [])
        for asked, parsed in readings:
            if list(map(lookup, asked)) == list(asked.values()):
                return parsed
        asked = {}
        try:
            stream = Stream(self.pieces, lambda name: asked.setdefault(name, lookup(name)))
            parsed = Parsed(scan(stream, is_cpp=is_cpp, wants_uses=True), self._macros_in(stream))
        except RecursionError:
            self.is_too_deep = True
            parsed = Parsed(Facts(), [])
        readings[:] = [(asked, parsed), *readings[: _MOST_READINGS - 1]]
        return parsed

    def _macros_in(self, stream: Stream) -> list[tuple[str, Place, bool]]:
        texts = stream.texts
        known = {word for word in set(texts) if self._index.macro_number(word) is not None}
        left = [
            (t, stream.places[n], texts[n + 1] == "(") for n, t in enumerate(texts) if t in known
        ]
        found = left + [(name, place, True) for name, place in stream.expanded]
        return sorted(found, key=lambda mention: mention[1].line)


class Sources:
    def __init__(self, index: NameIndex) -> None:
        self._index = index
        self.files: dict[str, SourceFile] = {}  # by the path under which each was first found
        self.skipped: dict[str, str] = {}  # why
        self._by_real_path: dict[str, SourceFile | None] = {}

    def read(self, path: str) -> SourceFile | None:
        real = os.path.realpath(path)
        if real not in self._by_real_path:
            try:
                file = self.files[path] = SourceFile(path, text_of(path), self._index)
            except UnreadableFileError as error:
                file, self.skipped[path] = None, error.reason
            self._by_real_path[real] = file
        return self._by_real_path[real]

    def holding(self, piece: Piece, programs: Iterable[Program]) -> SourceFile | None:
        files = (self.files[each.node] for each in programs if each.is_users)
        return next((file for file in files if piece in file.pieces), None)


def text_of(path: str) -> str:
    """Returns a file's text, or raises `UnreadableFileError`.

    Names are ASCII, so a byte of another encoding can be replaced.
    """
    try:
        if os.stat(path).st_size > SOURCE_SIZE:
            raise UnreadableFileError(path, f"larger than {SOURCE_SIZE >> 20} MiB")
        if not os.path.isfile(path):
            raise UnreadableFileError(path, "not a regular file")
        text = decode(Path(path).read_bytes(), "replace")
    except OSError as error:
        raise UnreadableFileError(path, error.strerror or "unreadable") from None
    if "\0" in text:
        raise UnreadableFileError(path, "not text")
    return text


def shown(path: str) -> str:
    """Returns a path of the user's code as reports give it: from the current folder."""
    return relative_to(path)
