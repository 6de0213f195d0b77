"""Gives each declaration a bit, so that all that is in sight at one place is one integer."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from differ.cpp.names import Declaration, Kind, namespace_of, short_name

_SET_BYTE = re.compile(rb"[^\0]")


class NameIndex:
    """The declarations of both releases and of the platform. Equal ones share a bit."""

    def __init__(self, declarations: Iterable[Declaration]) -> None:
        self._declarations: list[Declaration] = []
        self._numbers: dict[Declaration, int] = {}
        self._by_name: dict[str, list[Declaration]] = {}
        self._by_short_name: dict[str, list[Declaration]] = {}
        self.namespaces = {"std"}
        self.usings = self.macros = self.types = self.everything = 0
        self.add(declarations)

    def add(self, declarations: Iterable[Declaration]) -> None:
        """Gives bits to more declarations. What `touched_by` has returned is then out of date."""
        new = [each for each in dict.fromkeys(declarations) if each not in self._numbers]
        for each in new:
            self._numbers[each] = len(self._declarations)
            self._declarations.append(each)
            self._by_name.setdefault(each.name, []).append(each)
            self._by_short_name.setdefault(short_name(each.name), []).append(each)
        self.namespaces.update(each.name for each in new if each.kind is Kind.NAMESPACE)
        self.usings |= self.bits(each for each in new if each.kind is Kind.USING)
        self.macros |= self.bits(each for each in new if each.kind is Kind.MACRO)
        self.types |= self.bits(each for each in new if each.kind is Kind.TYPE)
        self.everything = (1 << len(self._declarations)) - 1
        self._related: dict[str, set[int]] = {}
        self._needing: dict[int, set[str]] = {}  # the reverse of that
        self.within = cache(self._within)

    def bits(self, declarations: Iterable[Declaration]) -> int:
        numbers = (self._numbers.get(each) for each in declarations)
        return mask_of({number for number in numbers if number is not None})

    def macro_number(self, name: str) -> int | None:
        return self._numbers.get(Declaration(Kind.MACRO, name))

    def declarations(self, bits: int) -> Iterator[Declaration]:
        return map(self._declarations.__getitem__, numbers_in(bits))

    def is_among(self, declaration: Declaration, bits: int) -> bool:
        number = self._numbers.get(declaration)
        return number is not None and bool(bits & 1 << number)

    def named(self, name: str, bits: int) -> list[Declaration]:
        return [each for each in self._by_name.get(name, ()) if self.is_among(each, bits)]

    def has_definition(self, name: str) -> bool:
        return Declaration(Kind.TYPE, name) in self._numbers

    def has_short_name(self, word: str) -> bool:
        return word in self._by_short_name

    def ending_in(self, short: str, bits: int) -> list[Declaration]:
        return [each for each in self._by_short_name.get(short, ()) if self.is_among(each, bits)]

    def _within(self, namespace: str) -> int:
        """Returns all that is declared in a namespace of that short name."""
        return self.bits(
            each for each in self._declarations if short_name(namespace_of(each.name)) == namespace
        )

    def touched_by(self, words: Iterable[str]) -> int:
        """Returns what code with these words could need."""
        known = self._by_short_name
        return mask_of(set().union(*(self._related_to(word) for word in words if word in known)))

    def _related_to(self, word: str) -> set[int]:
        """Returns the numbers of a word's declarations, and of the types behind them."""
        if word not in self._related:
            numbers = set()
            pending, seen = [word], {word, ""}
            while pending:
                for each in self._by_short_name.get(pending.pop(), ()):
                    numbers.add(self._numbers[each])
                    pending += (behind := set(each.type.names()) - seen)
                    seen |= behind
            self._related[word] = numbers
            for number in numbers:
                self._needing.setdefault(number, set()).add(word)
        return self._related[word]

    def leading_from(self, word: str) -> set[str]:
        """Returns a word, and the short names of the types for which it is an alias."""
        pending, seen = [word], {word}
        while pending:
            for each in self._by_short_name.get(pending.pop(), ()):
                if each.kind is Kind.ALIAS:
                    pending += (behind := set(each.type.names()) - seen)
                    seen |= behind
        return seen

    def words_needing(self, bits: int) -> set[str]:
        """Returns the words, of those that `touched_by` has seen, that could need one of these."""
        return {word for number in numbers_in(bits) for word in self._needing.get(number, ())}


def numbers_in(bits: int) -> Iterator[int]:
    data = bits.to_bytes(bits.bit_length() // 8 + 1, "little")
    for byte in _SET_BYTE.finditer(data):
        yield from (byte.start() * 8 + bit for bit in range(8) if byte[0][0] >> bit & 1)


def mask_of(numbers: set[int]) -> int:
    data = bytearray(max(numbers, default=0) // 8 + 1)
    for number in numbers:
        data[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(data, "little")
