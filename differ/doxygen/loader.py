"""Loads the files of one reading, reuses earlier work, and checks that they held still."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from msgspec import Struct

from differ.doxygen.charset import to_utf8
from differ.errors import BadFileError, UnfinishedBuildError
from differ.tree.base import FileEnds, Tree

if TYPE_CHECKING:
    from differ.cache import ContentCache

WAIT_HINT = "Wait for Doxygen or the copy to end. If it was stopped, run it again."

# It is told what is being done, how many items are done, and how many there are.
ProgressCallback = Callable[[str, int, int], None]
_Input = TypeVar("_Input")
_Product = TypeVar("_Product")


class ReadCounts(Struct):
    """The numbers of files whose stamp was taken, that were opened, and that were parsed."""

    seen: int = 0
    opened: int = 0
    parsed: int = 0

    def __str__(self) -> str:
        return f"files: {self.seen} seen, {self.opened} opened, {self.parsed} parsed"


class _CachedFile(NamedTuple):
    stamp: Hashable | None  # None if it was too recent to trust
    fingerprint: object  # of its excerpt
    result: Any


class ReadCache:
    """What the last reading of a folder parsed. Pass the same one to each reading."""

    def __init__(self) -> None:
        self.files: dict[tuple[str, str], _CachedFile] = {}
        self.derived: dict[str, tuple[Any, Any]] = {}
        self.beside: dict[str, ReadCache] = {}  # of the other outputs in the folder


class FileLoader:
    """The readers' way to a tree's files. It notes the stamp of each one that they ask for."""

    def __init__(
        self,
        tree: Tree,
        cache: ReadCache | None = None,
        progress: ProgressCallback | None = None,
        contents: "ContentCache | None" = None,
    ) -> None:
        self._contents = contents
        self.tree = tree
        self.counts = ReadCounts()
        self.stamps: dict[str, Hashable | None] = {}  # of each file that the graph depends on
        self._cache = cache
        self._progress = progress
        self._beside: dict[str, FileLoader] = {}

    @property
    def has_cache(self) -> bool:
        return self._cache is not None

    def beside(self, name: str) -> "FileLoader":
        """Returns the loader for another output in the tree. This one's graph does not use it."""
        if name not in self._beside:
            cache = self._cache.beside.setdefault(name, ReadCache()) if self._cache else None
            self._beside[name] = FileLoader(self.tree, cache, self._progress, self._contents)
        return self._beside[name]

    def exists(self, path: str) -> bool:
        """Tells whether a file exists, and makes the graph depend on the answer."""
        if path not in self.stamps:
            self.stamps[path] = self.tree.stamp(path)
            self.counts.seen += self.stamps[path] is not None
        return self.stamps[path] is not None

    def load(
        self,
        path: str,
        extract: Callable[["FileLoader", str], _Input],
        parse: Callable[[_Input], _Product],
        part: str = "",
        is_kept: bool = False,
    ) -> _Product:
        """Returns `parse(extract(path))`, and skips each step whose input is as it was last time.

        `part` tells apart several things that are read from one file. A result that `is_kept`
        goes into the cache on disk, and must depend on the excerpt alone.
        """
        if not self.exists(path):
            raise self.unfinished(path, self.tree.why_absent(path))
        stamp = self.stamps[path]
        cached = self._cache.files.get((path, part)) if self._cache else None
        result: _Product
        if cached and cached.stamp == stamp:
            result = cached.result
            return result
        self.counts.opened += not part
        try:
            excerpt = extract(self, path)
        except FileNotFoundError:
            raise self.unfinished(path, "is missing") from None
        fingerprint = _fingerprint(excerpt) if self._cache else None
        if cached and cached.fingerprint == fingerprint:
            result = cached.result
        elif is_kept and self._contents:
            misses = self._contents.misses
            result = self._contents.made(parse, excerpt)
            self.counts.parsed += not part and self._contents.misses > misses
        else:
            self.counts.parsed += not part
            result = parse(excerpt)
        if self._cache:
            trusted = stamp if self.tree.can_trust(stamp) else None
            self._cache.files[path, part] = _CachedFile(trusted, fingerprint, result)
        return result

    def derive(self, name: str, inputs: object, compute: Callable[[], _Product]) -> _Product:
        """Returns `compute()`, or what it gave last time for equal inputs."""
        if self._cache is None:
            return compute()
        if name not in self._cache.derived or self._cache.derived[name][0] != inputs:
            self._cache.derived[name] = inputs, compute()
        result: _Product = self._cache.derived[name][1]
        return result

    def whole(self, path: str) -> bytes:
        """Returns all of a file, in UTF-8."""
        return to_utf8(self.tree.read(path))

    def ends(self, path: str, head: int, tail: int) -> FileEnds:
        """Returns a file's ends, in UTF-8. The head is the whole file if its length is `size`."""
        ends = self.tree.ends(path, head, tail)
        # UTF-16 and UTF-32 without a byte order mark show themselves by a NUL.
        if ends.head.isascii() and ends.tail.isascii() and b"\0" not in ends.head[:4] + ends.tail:
            return ends
        if to_utf8(ends.head) == ends.head:
            return FileEnds(ends.head, to_utf8(ends.tail), ends.size)
        # In any other encoding, the tail cannot be decoded without what comes before it.
        data = self.whole(path)
        return FileEnds(data, data[-tail:], len(data))

    def each(self, doing: str, items: Sequence[_Input]) -> Iterator[_Input]:
        """Yields the items, and reports the progress through them."""
        if self._progress is None:
            yield from items
            return
        for done, item in enumerate(items):
            if done % 64 == 0:
                self._progress(doing, done, len(items))
            yield item

    def unfinished(self, path: str, problem: str) -> UnfinishedBuildError:
        """Returns the error for a file that shows the build to be unfinished."""
        return BadFileError(
            f"The build is unfinished: {self.tree.describe(path)} {problem}.",
            WAIT_HINT,
            path,
        )

    def finish(self) -> None:
        """Makes sure that nothing changed during the read."""
        for path, stamp in self.stamps.items():
            if self.tree.stamp(path) != stamp:
                raise self.unfinished(path, "changed while it was being read")

    def forget_unused(self) -> None:
        """Drops from the cache the files and the outputs that this reading did not ask for."""
        if self._cache is None:
            return
        for key in [key for key in self._cache.files if key[0] not in self.stamps]:
            del self._cache.files[key]
        for name in self._cache.beside.keys() - self._beside.keys():
            del self._cache.beside[name]
        for loader in self._beside.values():
            loader.forget_unused()


def _fingerprint(excerpt: object) -> object:
    """Returns an excerpt, with a digest in the place of long markup that it is, or starts with."""
    markup, *rest = excerpt if isinstance(excerpt, tuple) else (excerpt,)
    if isinstance(markup, bytes) and len(markup) > 2048:
        from hashlib import sha256

        return sha256(markup).digest(), rest
    return excerpt


def join(folder: str, name: str) -> str:
    """Returns the path of a name in a folder of the tree, whose root is the empty string."""
    return f"{folder}/{name}" if folder else name
