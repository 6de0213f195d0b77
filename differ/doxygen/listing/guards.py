"""Recognises a header's include guard, which is no condition."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from differ.doxygen.listing.directives import ListedDirective
from differ.doxygen.listing.page import ListingPage

_UNDEFINED = re.compile(r"!\s*defined\s*+\(?\s*+(\w+)")
_NAMED_LIKE_A_GUARD = re.compile(r"_HH?$|_H_|HPP|HXX|INCLUDE|GUARD")


class _Block(Struct):
    start: int
    end: int = 0
    defined: set[str] = set()  # in its first branch
    has_else: bool = False
    includes_otherwise: bool = False


def guards_of(page: ListingPage, directives: Sequence[ListedDirective]) -> dict[int, str]:
    """Returns the macro of each guard, by the position of its `#if`.

    A guard defines the macro that it tests. So does `#ifndef NOMINMAX` around an `#include`, and
    so a guard must also be named like one, or enclose the file.
    """
    named = {}
    enclosing = {}
    pragmas = [n for n, directive in enumerate(directives) if directive[:2] == ("pragma", "once")]
    for block, is_outermost in _blocks(directives):
        if block.includes_otherwise or not block.defined:
            continue
        (_, test, first, _), (_, _, last, _) = directives[block.start], directives[block.end]
        macro = next((macro for macro in _UNDEFINED.findall(test) if macro in block.defined), "")
        lines = page.number_at(last) - page.number_at(first)
        if "_HAVE_" in f"_{macro}":
            continue  # `#ifndef HAVE_ZLIB_H` sets a default
        if lines > 2 and _NAMED_LIKE_A_GUARD.search(macro.upper()):
            named[block.start] = macro
        elif (
            lines > 2
            and macro
            and is_outermost
            and _encloses(block, lines, len(directives), pragmas)
        ):
            enclosing[block.start] = macro
    return named or enclosing


def _blocks(directives: Sequence[ListedDirective]) -> Iterator[tuple[_Block, bool]]:
    blocks: list[_Block] = []
    for position, (name, argument, _, _) in enumerate(directives):
        if name == "if":
            blocks.append(_Block(position))
        elif not blocks:
            continue
        elif name == "include":
            blocks[-1].includes_otherwise = blocks[-1].has_else
        elif name == "define" and not blocks[-1].has_else:
            blocks[-1].defined.add(argument.partition(" ")[0])
        elif name in ("elif", "else"):
            blocks[-1].has_else = True
        elif name == "endif":
            blocks[-1].end = position
            yield blocks.pop(), not blocks


def _encloses(block: _Block, lines: int, directives: int, pragmas: Sequence[int]) -> bool:
    """Tells whether a block of that many lines holds enough of its file to be the guard.

    `directives` counts those of the file, and `pragmas` says which are `#pragma once`.
    """
    inside = block.end - block.start
    others = directives - inside - 1
    is_mostly_code = lines > 2 * inside
    if pragmas and (pragmas[0] < block.start or pragmas[-1] > block.end):
        return is_mostly_code
    # A short block of directives alone, beside others, sets a default.
    return not others or is_mostly_code or inside > 2 * others + 3
