"""Cuts C or C++ into its directives and the code between them."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Self

from differ.cpp.directives import BRANCHES, ERROR, FOLLOWED, IMPORT, MODULE, ONCE, Directive

CODE = "code"
_HASH = r"(?:\#|%:|\?\?=)"  # with its digraph and its trigraph
_HEADER_NAME = r"""<[^>\n]++>|"[^"\n]++\""""
_MODULE_LINE = (
    rf"(?P<export>export\s++)?(?P<keyword>import|module)\b\s*+"
    rf"(?P<name>{_HEADER_NAME}|[\w.:\s]++)\s*+(?:\[\[.*\]\])?;"
)
_DIRECTIVE = re.compile(rf"[\s\ufeff]*+(?:{_HASH}\s*+(\w*)\s*+(.*)|{_MODULE_LINE})", re.S)
_TO_THE_END = r"[^\n]*+(?:(?<=\\)\n[^\n]*+)*+"  # of a line and its continuations
_DIRECTIVE_LINE = re.compile(
    rf"^[ \t\f\v]*+({_HASH}{_TO_THE_END}"
    rf"|(?:(?:export[ \t]++)?import|export[ \t]++module|module(?=[ \t][\w. \t]++:\w))\b[ \t]*+"
    rf"(?:{_HEADER_NAME}|[\w.: \t]++)[ \t]*+;)",
    re.M,
)
_HASH_LINE = re.compile(rf"\n[ \t]*+(#{_TO_THE_END})")
# Where one of these stands, a line that starts with # may be no directive, or another line may be.
_UNUSUAL = ("\f", "\v", "\ufeff")
_UNUSUAL_LINES = [  # each starts with a literal, which is far quicker to look for
    re.compile(pattern)
    for pattern in (
        *(r'"(?<=R")', "%:", r"\?\?=", r"\\[ \t]++\n"),
        *(r"\*/[ \t]*+(?:#|import|export)", r"import\b.*;", r"module\b.*;"),
    )
]
_COMMENT_OR_LITERAL = re.compile(
    r"""(//(?:\\\n|[^\n])*+|/\*.*?(?:\*/|\Z)"""
    r"""|R(?:(?<=\bR)|(?<=\b[uUL]R)|(?<=\bu8R))"([^\s()\\]{0,16})\(.*?(?:\)\2"|\Z))"""
    r"""|"(?:\\.|[^\\"\n])*+"?|'(?:\\.|[^\\'\n])'"""
    r"|i(?:nclude(?:_next)?|mport)[\s\\(]*+<[^>\s]*+",
    re.S,
)
_LITERAL = re.compile(r"""["](?:\\.|[^\\"\n])*+"|'(?:\\[^\n][^\n']{0,8}|[^\\'\n])'(?!\w)""", re.S)
_BLOCK_COMMENT = re.compile(r"/\*(?<![\w/\"'.*]/\*)[^*]*+\*++(?:[^/*][^*]*+\*++)*+/")
_CODE_LINE = re.compile(r"\n[ \t]*+(?:[^\n\f\v/\\]|/[^/])()")
_LOOSE_BACKSLASH = re.compile(r"\\[ \t]++\n")  # compilers join such lines too
_SAVED_MACRO = re.compile(r'(push|pop)_macro\s*\(\s*"([\w$]+)"')
_LINKAGE = re.compile(r'extern\s*""\s*\{')
_WORD = re.compile(r"\b[^\W\d]\w*")
_TESTS = {"ifdef": "defined({})", "ifndef": "!defined({})"}
_TAKEN_NAMES = ("push", "pop", "include_inside", CODE, MODULE, ONCE)  # no compiler knows `#once`


class Piece(Directive):
    """A directive in its place, or a stretch of `CODE` whose literals are emptied."""

    line: int
    last_line: int
    is_in_linkage = False  # it is an `#include` inside `extern "C" {`
    _written: str  # a directive with its line breaks

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    @classmethod
    def at(cls, line: int, name: str, text: str, written: str = "") -> Self:
        piece = cls(name, text)
        piece.line, piece.last_line, piece._written = line, line + written.count("\n"), written
        return piece

    def line_of(self, word: str) -> int:
        """Returns the line of a directive on which a word first stands."""
        match = re.search(rf"\b{re.escape(word)}\b", self._written)
        return self.line + (self._written.count("\n", 0, match.start()) if match else 0)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_in(self.text))


@lru_cache(16_384)
def directive_in(line: str) -> Directive | None:
    """Returns the directive of one line, whose continuations are joined, if it is one."""
    match = _DIRECTIVE.match(without_comments(line) if "//" in line or "/*" in line else line)
    if match is None:
        return None
    if match["keyword"]:
        return _module_line(match)
    name, text = match[1], " ".join(match[2].split())
    if name == "pragma" and (saved := _SAVED_MACRO.match(text)):
        return Directive(saved[1], saved[2])
    if (name, text) == ("pragma", "once"):
        return Directive(ONCE, "")
    if test := _TESTS.get(name.removeprefix("el")):
        return Directive(name.partition("if")[0] + "if", test.format(text.partition(" ")[0]))
    if name in _TAKEN_NAMES:
        return None
    return Directive("include" if name == "import" else name, "" if name in BRANCHES[2:] else text)


def _module_line(match: re.Match[str]) -> Directive | None:
    if match["name"][0] in '"<':
        return Directive("include", match["name"])
    name = "".join(match["name"].split())
    if match["keyword"] == "import":
        return Directive(IMPORT, name)
    # Only an interface or a partition can be imported.
    return Directive(MODULE, name) if match["export"] or ":" in name[1:] else None


def split(text: str) -> list[Piece]:
    """Returns a file's pieces. Each `if` among them has its `endif`, even if the file lacks it."""
    pieces = []
    braces = 0  # that are open, but for those of `extern "C"`
    linkages = 0
    at_ifs: list[int] = []  # of an #if, only one branch's braces count
    for piece in _pieces(without_comments(with_newlines(text))):
        if piece.name == CODE:
            of_c = len(_LINKAGE.findall(piece.text))
            braces += piece.text.count("{") - of_c - piece.text.count("}")
            braces, linkages = max(braces, 0), max(linkages + of_c + min(braces, 0), 0)
        elif piece.name == "include" and braces:
            piece = Piece.at(piece.line, "include_inside", piece.text, piece._written)
        elif piece.name == "include":
            piece.is_in_linkage = linkages > 0
        elif piece.name == "if":
            at_ifs.append(braces)
        elif piece.name in BRANCHES and not at_ifs:
            continue
        elif piece.name == "endif":
            at_ifs.pop()
        elif piece.name in BRANCHES:
            braces = at_ifs[-1]
        pieces.append(piece)
    end = pieces[-1].last_line if pieces else 1
    return pieces + [Piece.at(end, "endif", "") for _ in at_ifs]


def _pieces(text: str) -> Iterator[Piece]:
    line = 1
    for position, part in enumerate(_DIRECTIVE_LINE.split(text)):
        if position % 2:
            directive = directive_in(part.replace("\\\n", ""))
            if directive and (directive.name in FOLLOWED or directive.name == ERROR):
                yield Piece.at(line, *directive, part)
        elif part.strip(" \t\n\f\v\\"):
            piece = Piece.at(line, CODE, _LITERAL.sub(_emptied, part))
            piece.last_line += part.count("\n")
            yield piece
        line += part.count("\n")


def outline_of(text: str) -> tuple[list[tuple[int, Directive]], list[int]]:
    """Returns each directive with its line, and the lines of code before and after each."""
    text = with_newlines(text)
    parts = _hash_lines(text)
    line, step = (0, 1) if parts else (1, 0)
    found, counts = [], [0]
    for position, part in enumerate(parts or _DIRECTIVE_LINE.split(without_comments(text))):
        if position % 2:
            line += step
            if directive := directive_in(part.replace("\\\n", "")):
                found.append((line, directive))
                counts.append(0)
        elif len(part) > 1:
            counts[-1] += lines_of_code(part)
        line += part.count("\n")
    return found, counts


def lines_of_code(text: str) -> int:
    """Counts the lines with more than a comment. It may take a `/*` in a string for one."""
    text = f"\n{text}"
    return len(_CODE_LINE.findall(_BLOCK_COMMENT.sub("", text) if "/*" in text else text))


def _hash_lines(text: str) -> list[str] | None:
    """Cuts a file at the lines that start with `#`, if those surely are its directives.

    Most files are so plain, and to strip their comments would take three times as long.
    """
    if any(sign in text for sign in _UNUSUAL) or any(p.search(text) for p in _UNUSUAL_LINES):
        return None
    parts = _HASH_LINE.split(f"\n{text}")
    for part in parts:
        opened = part.rfind("/*")
        if part[-1:] == "\\" or (opened >= 0 and part.find("*/", opened + 2) < 0):
            return None
    return parts


def _emptied(literal: re.Match[str]) -> str:
    return '""' + "\n" * literal[0].count("\n")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def with_newlines(text: str) -> str:
    """Returns the text with each line ending as a `\\n`, by which lines are numbered."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def without_comments(text: str) -> str:
    """Leaves only the line breaks of comments and raw strings, and lets them end no directive."""
    return _COMMENT_OR_LITERAL.sub(_blanked, _LOOSE_BACKSLASH.sub("\\\\\n", text))


def _blanked(match: re.Match[str]) -> str:
    whole = match[0]
    if not (match[1] or ("\n" in whole and _HASH_LINE.search(whole))):
        return whole
    return (" " if whole[0] == "/" else '""') + "\\\n" * whole.count("\n")
