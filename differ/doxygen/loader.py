"""One reading of a tree: what was seen, what may be reused, and whether it held still."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from differ.doxygen.charset import to_utf8
from differ.doxygen.progress import ProgressCallback, ReadCounts
from differ.errors import UnfinishedBuildError
from differ.tree.base import FileEnds, Tree

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Kept(NamedTuple):
    stamp: Hashable | None  # None if it was too recent to trust
    excerpt: object
    result: Any


class ReadCache:
    """What the last reading of a folder parsed. Pass the same one to each reading."""

    def __init__(self) -> None:
        self.files: dict[tuple[str, str], _Kept] = {}
        self.derived: dict[str, tuple[Any, Any]] = {}


class FileLoader:
    def __init__(
        self, tree: Tree, cache: ReadCache | None = None, progress: ProgressCallback | None = None
    ) -> None:
        self.tree = tree
        self.counts = ReadCounts()
        self.stamps: dict[str, Hashable | None] = {}  # of each file that the graph depends on
        self._cache = cache
        self._progress = progress

    def exists(self, path: str) -> bool:
        if path not in self.stamps:
            self.stamps[path] = self.tree.stamp(path)
            self.counts.seen += self.stamps[path] is not None
        return self.stamps[path] is not None

    def load(
        self,
        path: str,
        extract: Callable[["FileLoader", str], Item],
        parse: Callable[[Item], Result],
        part: str = "",
    ) -> Result:
        """`parse(extract(path))`. Each step is skipped if its input is as it was last time.

        `part` tells apart several things that are read from one file.
        """
        if not self.exists(path):
            raise self.unfinished(path, "is missing")
        stamp = self.stamps[path]
        kept = self._cache.files.get((path, part)) if self._cache else None
        result: Result
        if kept and kept.stamp == stamp:
            result = kept.result
            return result
        self.counts.opened += not part
        try:
            excerpt = extract(self, path)
        except FileNotFoundError:
            raise self.unfinished(path, "is missing") from None
        fingerprint = _fingerprint(excerpt) if self._cache else None
        if kept and kept.excerpt == fingerprint:
            result = kept.result
        else:
            self.counts.parsed += not part
            result = parse(excerpt)
        if self._cache:
            trusted = stamp if self.tree.can_trust(stamp) else None
            self._cache.files[path, part] = _Kept(trusted, fingerprint, result)
        return result

    def derive(self, name: str, inputs: object, compute: Callable[[], Result]) -> Result:
        """`compute()`, or what it gave last time for equal inputs."""
        if self._cache is None:
            return compute()
        if name not in self._cache.derived or self._cache.derived[name][0] != inputs:
            self._cache.derived[name] = inputs, compute()
        result: Result = self._cache.derived[name][1]
        return result

    def whole(self, path: str) -> bytes:
        """Returns all of a file, in UTF-8."""
        return to_utf8(self.tree.read(path))

    def ends(self, path: str, head: int, tail: int) -> FileEnds:
        """Returns a file's ends, in UTF-8. The head is the whole file if its length is `size`."""
        ends = self.tree.ends(path, head, tail)
        if to_utf8(ends.head) == ends.head:
            return FileEnds(ends.head, to_utf8(ends.tail), ends.size)
        # In any other encoding, the tail cannot be decoded without what comes before it.
        data = self.whole(path)
        return FileEnds(data, data[-tail:], len(data))

    def each(self, doing: str, items: Sequence[Item]) -> Iterator[Item]:
        if self._progress is None:
            yield from items
            return
        for done, item in enumerate(items):
            if done % 64 == 0:
                self._progress(doing, done, len(items))
            yield item

    def unfinished(self, path: str, problem: str) -> UnfinishedBuildError:
        return UnfinishedBuildError(
            f"The build is unfinished: {self.tree.describe(path)} {problem}.",
            "Wait for Doxygen or the copy to end. If it was stopped, run it again.",
        )

    def finish(self) -> None:
        """Makes sure that nothing changed during the read, and forgets files that are gone."""
        for path, stamp in self.stamps.items():
            if self.tree.stamp(path) != stamp:
                raise self.unfinished(path, "changed while it was being read")
        if self._cache:
            for key in [key for key in self._cache.files if key[0] not in self.stamps]:
                del self._cache.files[key]


def _fingerprint(excerpt: object) -> object:
    if isinstance(excerpt, bytes) and len(excerpt) > 2048:
        from hashlib import blake2b

        return blake2b(excerpt).digest()
    return excerpt


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name
