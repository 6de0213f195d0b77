"""What one file says, read once for each content."""

import os
import re
from collections.abc import Hashable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from differ.cache import ContentCache
from differ.cpp.directives import FOLLOWED, MODULE, Directive
from differ.cpp.headers import is_only_cpp
from differ.cpp.lexer import outline_of, with_newlines, without_comments
from differ.cpp.listing import IncludeLine, Listing, listing_of
from differ.encoding import decode
from differ.errors import LimitError, SourceError, UnfinishedBuildError
from differ.model import sketch
from differ.model.original import Original
from differ.paths import external
from differ.tree import limits
from differ.tree.base import Tree, refuse_lfs_pointer
from differ.tree.folder import FolderTree

_FEW = 4  # files, for which it takes longer to ask ahead
_KEPT = FOLLOWED | {MODULE}
_TAIL = 4096  # characters, in which the lines of a sketch are looked for
_SIGN_OF_C = re.compile(
    r"""^[ \t]*+#[ \t]*+(?:(?:include|import)[ \t]*+[<"]|pragma[ \t]|endif\b)|;\s*+\Z""", re.M
)


class Location(NamedTuple):
    tree: Tree
    path: str

    def __str__(self) -> str:
        return self.tree.describe(self.path)

    def text(self) -> str:
        """Names are ASCII, so a byte of another encoding can be replaced."""
        size = getattr(self.tree.stamp(self.path), "size", 0)  # which git does not tell
        try:
            data = b"" if size > limits.SOURCE_SIZE else self.tree.read(self.path)
        except FileNotFoundError:
            raise UnfinishedBuildError(
                f"{self} went while it was being read.", "Run it again once the files are quiet."
            ) from None
        if max(size, len(data)) > limits.SOURCE_SIZE:
            raise LimitError(
                f"{self} is larger than {limits.readable_size(limits.SOURCE_SIZE)}, the limit for "
                "a source file.",
                "If it is generated, put it in source.ignore. Its includes then count as unknown.",
            )
        refuse_lfs_pointer(data, str(self))
        return decode(data, "replace")

    def original(self) -> Original:
        root = self.tree.root if isinstance(self.tree, FolderTree) else None
        return Original(self.tree.read(self.path), root and os.path.realpath(Path(root, self.path)))

    def seems_to_be_c(self) -> bool:
        """Tells a header with no telling name from a script, a program or a document."""
        head, _, size = self.tree.ends(self.path, 1024, 0)
        if size > limits.SOURCE_SIZE or head.startswith(b"#!") or "\0" in decode(head, "replace"):
            return False
        return _SIGN_OF_C.search(decode(self.tree.read(self.path), "replace")) is not None


class ParsedFile(NamedTuple):
    directives: tuple[Directive, ...]
    listing: Listing[IncludeLine] | None  # None if its #if blocks are past the limit
    lines: list[IncludeLine]
    needs_cpp: bool = False  # it always includes a standard header that C lacks
    undocumented: tuple[int, int] = 0, 0  # the range of lines from its first \cond to its last end


class Texts:
    """Keeps what was read by each file's stamp, which for a commit's is the hash of its blob."""

    def __init__(self) -> None:
        self.opened = self.parses = 0
        self._parsed: dict[Hashable, ParsedFile] = {}
        self._is_c: dict[Hashable, bool] = {}
        self._used: set[Hashable] = set()

    def parsed(self, place: Location) -> ParsedFile:
        key = self._key(place)
        if key is None or key not in self._parsed:
            self.opened, self.parses = self.opened + 1, self.parses + 1
            self._parsed[key] = _parse(place.text())
        return self._parsed[key]

    def seems_to_be_c(self, place: Location) -> bool:
        key = self._key(place)
        if key is None or key not in self._is_c:
            self._is_c[key] = place.seems_to_be_c()
        return self._is_c[key]

    def read_ahead(self, places: Sequence[Location]) -> dict[Location, ParsedFile]:
        """Parses many files together. One that cannot be read is left for `parsed` to refuse."""
        keys = {place: self._key(place) for place in places}
        found = {p: self._parsed[key] for p, key in keys.items() if key and key in self._parsed}
        unread = [place for place in keys if place not in found]
        for tree in {place.tree for place in unread} if len(unread) > _FEW else ():
            tree.expect([place.path for place in unread if place.tree is tree])
        texts = {}
        for place in unread:
            with suppress(SourceError):
                texts[place] = place.text()
        with closing(ContentCache()) as kept:
            found.update(zip(texts, kept.each(_parse, list(texts.values())), strict=True))
        self.opened, self.parses = self.opened + len(texts), self.parses + kept.misses
        self._parsed.update((keys[place], found[place]) for place in texts)
        return found

    def forget_unused(self) -> None:
        """Drops what no reading has asked for since the last call."""
        self._parsed = {key: self._parsed[key] for key in self._used & self._parsed.keys()}
        self._is_c = {key: self._is_c[key] for key in self._used & self._is_c.keys()}
        self._used = set()

    def _key(self, place: Location) -> Hashable | None:
        stamp = place.tree.stamp(place.path)
        self._used.add(stamp)
        return stamp if place.tree.can_trust(stamp) else None


def _parse(text: str) -> ParsedFile:
    written, lines_after = outline_of(text)
    found, counts = [], lines_after[:1]
    for pair, count in zip(written, lines_after[1:], strict=True):
        if pair[1].name in _KEPT:
            found.append(pair)
            counts.append(count)
        else:
            counts[-1] += count
    directives = tuple([directive for _, directive in found])
    listing = listing_of(directives, lambda position: found[position][0], IncludeLine, counts)
    if listing is None:
        return ParsedFile((), None, [])
    listing = replace(listing, sketch=sketch.of_code(_last_lines(text), listing.guards))
    lines = listing.lines
    needs_cpp = any(not line.when and is_only_cpp(external(line.spelling)) for line in lines)
    return ParsedFile(directives, listing, lines, needs_cpp, _undocumented(text))


def _undocumented(text: str) -> tuple[int, int]:
    starts = [at for at in (text.find("\\cond"), text.find("@cond")) if at >= 0]
    if not starts:
        return 0, 0
    end = text.rfind("endcond", min(starts))
    return text.count("\n", 0, min(starts)), text.count("\n", 0, end) + 2


def _last_lines(text: str) -> bytes:
    lines = with_newlines(text[-_TAIL:]).rstrip("\n").split("\n")
    tail = "\n".join(lines[-sketch.LINES :])
    before, closing, _ = tail.partition("*/")
    opening = "/*" if closing and "/*" not in before else ""  # they start inside a comment
    return without_comments(opening + tail).encode(errors="replace")
