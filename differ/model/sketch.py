"""A few checksums that tell whether two files have much of their code in common."""

import zlib
from collections.abc import Iterable

LINES = 20  # a sketch is of the end of a file, since its head is a licence and its includes
_SHORTEST = 8  # letters; shorter lines, such as `return;`, are in every file
_SIZE = 12
_DIGITS = 5
_VALUES = 1 << 4 * _DIGITS
FEWEST = 3  # lines that say anything about a file
_RENAMED = (b"include", b"ifndef", b"endif", b"pragma")
_NOT_LETTERS = bytes(b for b in range(256) if not (bytes([b]).isalpha() or b in b"_\n"))


def of_code(last_lines: bytes, guards: Iterable[str]) -> str:
    """Returns the sketch of some lines' letters, without the lines that a mere rename changes."""
    defines = "".join(f"define{guard}\n" for guard in guards).encode()
    renamed = (*_RENAMED, *defines.translate(None, _NOT_LETTERS).split())
    lines = last_lines.translate(None, _NOT_LETTERS).split()
    return of_lines([line for line in lines if not line.startswith(renamed)])


def of_lines(lines: Iterable[bytes]) -> str:
    """Returns the smallest checksums of the lines, which like files have in common."""
    checksums = {zlib.crc32(line) % _VALUES for line in lines if len(line) >= _SHORTEST}
    smallest = sorted(checksums)[:_SIZE]
    return f"%0{_DIGITS}x" * len(smallest) % tuple(smallest)


def checksums(sketch: str) -> set[str]:
    return {sketch[start : start + _DIGITS] for start in range(0, len(sketch), _DIGITS)}


def is_full(sketch: str) -> bool:
    return len(sketch) == _SIZE * _DIGITS


def chance_uses(files: int) -> int:
    """Returns in how many of that many files a checksum may stand for some other line."""
    return 4 * files * _SIZE // _VALUES


def resemblance(one: str, other: str) -> float | None:
    """Estimates the share of their lines that both files have, or None if either has too few."""
    first, second = checksums(one), checksums(other)
    if min(len(first), len(second)) < FEWEST:
        return None
    sample = sorted(first | second)[:_SIZE]
    return len(first.intersection(second, sample)) / len(sample)
