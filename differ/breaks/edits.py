"""Mends a file's includes, and puts each new one where the file keeps its others."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from differ.breaks.finding import Break, Lack
from differ.cpp.directives import Branch, branches_of
from differ.cpp.headers import is_platform, is_standard
from differ.cpp.lexer import CODE, Piece, split, without_comments
from differ.paths import external

_HEADER = re.compile(r"""([<"])([^>"]+)[>"]""")
_WHOLE_LINE = re.compile(r"""#\s*include\s*[<"][^>"]+[>"]\s*(?://[^\\]*)?""")
_FEATURE = re.compile(r"_\w+_SOURCE")
_LINES = re.compile(r"[^\n]*\n|[^\n]+")


class _Placed(NamedTuple):
    piece: Piece
    branches: tuple[Branch, ...]  # that it stands in, the outermost first
    is_in_braces: bool


def lines_of(text: str) -> list[str]:
    """Returns the lines as git counts them, with their endings."""
    return _LINES.findall(text)


def is_mendable(finding: Break) -> bool:
    """Tells whether an edit cures it: an include to write, or one of a gone header to remove."""
    if finding.held_by:
        return False
    is_dead = finding.lack is Lack.PATH and finding.certainty == "breaks"
    return bool(finding.add) or (is_dead and _WHOLE_LINE.fullmatch(finding.source) is not None)


def mended(text: str, findings: Sequence[Break]) -> str:
    """Returns the text with gone paths replaced or removed, and missing headers included."""
    findings = sorted(filter(is_mendable, findings), key=lambda each: each.site.line)
    for finding in findings:
        if finding.replaces and finding.add:
            text = _replaced(text, finding.line, finding.add)
    dead = {each.line for each in findings if not each.add}
    text = "".join(line for number, line in enumerate(lines_of(text), 1) if number not in dead)
    uses: dict[str, int] = {}
    for finding in findings:
        if finding.add and not finding.replaces:
            line = finding.site.line
            uses.setdefault(finding.add, line - sum(other < line for other in dead))
    of_c = {each.add for each in findings if each.is_of_c}
    while uses:
        header = min(uses)
        before = len(lines_of(text))
        text, line = _with_include(text, header, uses.pop(header), header in of_c)
        added = len(lines_of(text)) - before
        uses = {other: own + added * (own > line) for other, own in uses.items()}
    return text


def _replaced(text: str, line: int, header: str) -> str:
    lines = lines_of(text)
    lines[line - 1] = _HEADER.sub(lambda m: _written(header, m[1]), lines[line - 1], count=1)
    return "".join(lines)


def _written(header: str, opening: str) -> str:
    return f'"{header[1:-1]}"' if opening == '"' else header


def _with_include(text: str, header: str, use: int, is_of_c: bool) -> tuple[str, int]:
    """Returns the text with the header included above a line, and the line that it follows."""
    above = _above(text, use)
    includes = [each for each in above if each.piece.name == "include" and _name(each.piece)]
    if any(_name(each.piece) == header for each in includes):
        return text, use
    # A feature-test macro works only before the first header.
    features = [e.piece.line for e in above if _FEATURE.match(e.piece.macro or "")]
    includes = [each for each in includes if each.piece.line > max(features, default=0)]
    in_linkage = [each for each in includes if each.piece.is_in_linkage]
    outside = [each for each in includes if not each.piece.is_in_linkage]
    if is_of_c:
        includes = in_linkage or outside
    else:  # a header of C++ cannot stand in `extern "C"`
        includes = includes if header.endswith(".h>") and not outside else outside
    lines = lines_of(text)
    if includes:
        after, model = _among(includes, above, header)
        directive = re.match(r"\s*#\s*include\s*", lines[model.line - 1])
        opening = model.text[0] if _family(_name(model)) == _family(header) else "<"
        added = [f"{directive[0] if directive else '#include '}{_written(header, opening)}"]
    else:
        after, added = _at_the_top(above, text), [f"#include {header}"]
    if is_of_c and not in_linkage:
        added = [*_in_cpp('extern "C" {'), *added, *_in_cpp("}")]
    ending = "\r\n" if lines[0].endswith("\r\n") else "\n"
    block = "".join(line + ending for line in added)
    if after == 0 and text.startswith("\ufeff"):
        return f"\ufeff{block}{text[1:]}", after
    return "".join([*lines[:after], block, *lines[after:]]), after


def _in_cpp(line: str) -> list[str]:
    return ["#ifdef __cplusplus", line, "#endif"]


def _placed(text: str) -> Iterator[_Placed]:
    braces = 0
    pieces = split(text.removeprefix("\ufeff"))
    for piece, branch in zip(pieces, branches_of(pieces), strict=True):
        yield _Placed(piece, tuple(branch.outwards())[::-1] if branch else (), braces > 0)
        if piece.name == CODE:
            braces += piece.text.count("{") - piece.text.count("}")


def _above(text: str, line: int) -> list[_Placed]:
    """Returns the pieces that start above a line, and are compiled whenever that line is."""
    pieces = [each for each in _placed(text) if each.piece.line <= line]
    own = pieces[-1].branches if pieces else ()
    earlier = (each for each in pieces if each.piece.last_line < line or each.piece.name == CODE)
    return [each for each in earlier if own[: len(each.branches)] == each.branches]


def _name(piece: Piece) -> str:
    match = _HEADER.match(piece.text)
    return external(match[2]) if match else ""


def _family(header: str) -> str:
    if is_platform(header):
        return "standard" if is_standard(header) and not header.endswith(".h>") else "system"
    return header.partition("/")[0] if "/" in header else "plain"


def _among(includes: list[_Placed], above: list[_Placed], header: str) -> tuple[int, Piece]:
    """Returns the line after which the header goes, and the include that it should look like."""
    # A header that only some systems have stays under the condition of its use.
    choose = max if is_platform(header) and not is_standard(header) else min
    depth = choose(len(each.branches) for each in includes)
    pieces = [each.piece for each in includes if len(each.branches) == depth]
    code = (each.piece.line for each in above if each.piece.name == CODE)
    first_code = next((line for line in code if line >= pieces[0].last_line), None)
    pieces = [each for each in pieces if first_code is None or each.last_line <= first_code]
    alike = [each for each in pieces if _family(_name(each)) == _family(header)]
    alike = alike or [e for e in pieces if is_platform(_name(e)) == is_platform(header)]
    names = [_name(each)[:-1] for each in alike]
    if alike and _family(_name(alike[0])) == _family(header) and names == sorted(names):
        later = (each for each, name in zip(alike, names, strict=True) if name > header[:-1])
        if following := next(later, None):
            return following.line - 1, following
    last = (alike or pieces)[-1]
    return last.last_line, last


def _at_the_top(above: list[_Placed], text: str) -> int:
    """Returns the last line of a file's opening directives, or else of its opening comment."""
    last = 0
    for piece, _, is_in_braces in above:
        if piece.name == CODE or is_in_braces:
            break
        last = piece.last_line
    if last:
        return last
    lines = zip(text.split("\n"), without_comments(text).split("\n"), strict=False)
    for number, (line, code) in enumerate(lines, 1):
        if code.strip(" \t\r\\\ufeff"):
            break
        if not line.strip() and "\\" not in code:
            return number
    return 0
