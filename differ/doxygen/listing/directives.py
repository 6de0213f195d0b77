"""Reads the preprocessor's directives in a listing, and C++20's `import` and `module` lines."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from differ.doxygen.listing.page import ListingPage, starts_in_string

_DIRECTIVE = re.compile(r"[\s\ufeff]*#\s*([a-z_]+)\s*(.*)", re.S)
_MODULE_LINE = re.compile(
    r"[\s\ufeff]*+(export\s++)?(import|module)\b\s*+"
    r"""("[^"]+"|<[^>]+>|[\w.:\s]++)\s*+(?:\[\[.*\]\])?;"""
)
# Doxygen does not mark every comment on a directive's line as one.
_COMMENT = re.compile(r"""((?<!\\)"(?:\\.|[^\\"])*+")|//.*|/\*.*?(?:\*/|\Z)""", re.S)
_OPEN_COMMENT = re.compile(rb"""comment["']?>/\*(?:[^*]|\*(?!/))*+\Z""")
# It is not in a string, so an even number of quotes follows it.
_JOINED = re.compile(
    r"""(?<=\S) +(?=#\s*(?:include|(?:el)?if(?:n?def)?|else|endif|define|undef)\b"""
    r"""(?:[^"]{0,999}+"[^"]{0,999}+"){0,99}+[^"]{0,999}+\Z)"""
)
_PLAIN_XML = re.compile(
    rb'(?:<highlight class="\w++"></highlight>)*+<highlight class="preprocessor">#(?:'
    rb"include<sp/>&quot;(?:<ref [^>]*+>)?([\w./+-]++)(?:</ref>)?&quot;|define<sp/>(\w++)"
    rb"|ifndef<sp/>(\w++)|endif(?:<sp/>)*+"
    rb'(?:</highlight><highlight class="comment">//[^#]*+\Z)?)'
    rb"(?:<[^>]*+>|\s)*+\Z"
)
_SAVED_MACRO = re.compile(r'(push|pop)_macro\s*\(\s*"(\w+)"')
_TESTS = {"ifdef": "defined({})", "ifndef": "!defined({})"}

IMPORT = "import a module"
MODULE = "declare a module"


# A directive's name and argument, without comments; where its line starts; that line's markup.
# `#ifdef` and its like have become `if` or `elif`. It is a plain tuple, since there are so many.
ListedDirective = tuple[str, str, int, bytes]


def directives_of(page: ListingPage, may_be_module: bool) -> list[ListedDirective]:
    hints = list(page.hash_signs())
    directives = _directives_at(page, hints)
    # In a header with no #if but its guard, Doxygen has recorded any import itself.
    if may_be_module or sum(name in ("if", "else") for name, _, _, _ in directives) > 1:
        words = page.positions_of(b"import") + (
            page.positions_of(b"module") if may_be_module else []
        )
        return _directives_at(page, sorted(hints + words)) if words else directives
    return directives


def _directives_at(page: ListingPage, positions: Iterable[int]) -> list[ListedDirective]:
    directives: list[ListedDirective] = []
    line_at, code_of = page.line_at, page.code_of
    end = 0
    for position in positions:
        if position >= end:
            start, end, markup = line_at(position)
            found, is_regular = _read_line(code_of, markup)
            if not is_regular:
                codes, end = _logical_lines(page, start)
                directives += ((*one, start, markup) for one in map(_directive, codes) if one)
            elif found:
                directives.append((*found, start, markup))
    return directives


@lru_cache(16_384)
def _read_line(
    code_of: Callable[[bytes], str], markup: bytes
) -> tuple[tuple[str, str] | None, bool]:
    """Returns a line's directive, if it has one, and whether that is all there is to the line."""
    if plain := _PLAIN_XML.match(markup):  # most lines need no decoding
        header, defined, undefined = plain.groups()
        if header:
            return ("include", f'"{header.decode()}"'), True
        if defined or undefined:
            name = (defined or undefined).decode()
            return ("define", name) if defined else ("if", f"!defined({name})"), True
        return ("endif", ""), True
    if b"stringliteral" in markup and starts_in_string(markup):
        return None, True
    code = code_of(markup).rstrip()
    found = _directive(code)
    is_continued = code.endswith("\\") or (found is not None and _opens_comment(markup))
    return found, not is_continued and not (" #" in code and _JOINED.search(code))


def _opens_comment(markup: bytes) -> bool:
    last_end = markup.rfind(b"*/")
    start = max(last_end - len(b'comment">/'), 0)  # `/*/` ends nothing
    return markup.rfind(b"/*") > last_end and _OPEN_COMMENT.search(markup, start) is not None


def _logical_lines(page: ListingPage, start: int) -> tuple[list[str], int]:
    """Returns the code of what a compiler takes for lines here, and where the last one ends.

    A backslash or a comment joins the next line to one. And where Doxygen strips a comment from
    the start of a line, it puts the rest of that line at the end of the one before.
    """
    pieces = []
    end = start
    is_in_comment = False
    while True:
        last, end, markup = page.line_at(end)
        code = page.code_of(markup).rstrip()
        is_in_comment = _opens_comment(markup) or (is_in_comment and b"*/" not in markup)
        pieces.append(code.removesuffix("\\") + " " * is_in_comment)
        if end >= len(page.markup) or not (is_in_comment or code.endswith("\\")):
            break
    is_before_gap = end >= len(page.markup) or page.number_at(end) > page.number_at(last) + 1
    code = "".join(pieces)
    return _JOINED.split(code) if is_before_gap else [code], end


def _directive(code: str) -> tuple[str, str] | None:
    if match := _DIRECTIVE.match(code):
        name, argument = match.groups()
        if name.startswith(("include", "import")):
            return name, argument
        if "/" in argument:
            argument = _COMMENT.sub(lambda match: match[1] or " ", argument)
        argument = " ".join(argument.split())
        if name == "pragma" and (saved := _SAVED_MACRO.match(argument)):
            return saved[1], saved[2]
        if test := _TESTS.get(name.removeprefix("el")):
            return name.partition("if")[0] + "if", test.format(argument.partition(" ")[0])
        return name, argument
    match = _MODULE_LINE.match(code)
    if match is None:
        return None
    exported, keyword, name = match.groups()
    if name[0] in '"<':
        return "include", name
    name = "".join(name.split())
    if keyword == "import":
        return IMPORT, name
    # Only an interface or a partition can be imported.
    return (MODULE, name) if exported or ":" in name[1:] else None
