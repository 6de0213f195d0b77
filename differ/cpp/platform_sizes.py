"""The lines that the platform's headers bring. They share most of them.

scripts/derive_platform_sizes.py writes sizes.json from a real compiler.
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

_LINE_MARKER = re.compile(r'^# \d+ "(.*)".*\n', re.M)
_CODE = re.compile(r"^[ \t]*+[^\s#]", re.M)


class PlatformSizes(Struct, frozen=True):
    """A part is all the files that the same headers bring. Bit `n` of a header is part `n`."""

    source: str
    parts: list[int] = []  # the lines of each
    headers: dict[str, str] = {}  # as a hexadecimal mask


@cache
def usual_sizes(is_cpp: bool) -> PlatformSizes:
    data = Path(__file__).with_name("sizes.json").read_bytes()
    return msgspec.json.decode(data, type=dict[str, PlatformSizes])["c++" if is_cpp else "c"]


def measured(source: str, outputs: Mapping[str, str]) -> PlatformSizes:
    """`outputs` has what the preprocessor makes of each header, with its line markers."""
    lines: Counter[str] = Counter()
    bringers: dict[str, list[str]] = {}
    for header, output in outputs.items():
        own: Counter[str] = Counter()
        _, *pieces = _LINE_MARKER.split(output)
        for file, code in zip(pieces[::2], pieces[1::2], strict=True):
            own[file] += len(_CODE.findall(code))
        lines |= own
        for file in +own:
            bringers.setdefault(file, []).append(header)
    parts: Counter[tuple[str, ...]] = Counter()
    for file, headers in bringers.items():
        parts[tuple(headers)] += lines[file]
    masks = dict.fromkeys(outputs, 0)
    for position, sharing in enumerate(parts):
        for header in sharing:
            masks[header] |= 1 << position
    return PlatformSizes(source, list(parts.values()), {h: f"{m:x}" for h, m in masks.items()})
