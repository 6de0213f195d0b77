"""Which files of some folders are the project's sources, and which only come when included."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property

from differ.errors import LimitError, SourceError
from differ.model.layout import folders_of
from differ.paths import (
    HEADER_EXTENSIONS,
    PathsByEnding,
    basename,
    extension,
    folder,
    has_source_extension,
)
from differ.plain.texts import Location, Texts
from differ.tree import limits
from differ.tree.base import FolderEntry, Tree
from differ.tree.folder import FolderTree
from differ.tree.worktree import WorkTree, work_tree
from differ.wording import count, some

_BUILD_NAME = re.compile(r"_?build(?:[-_.].*)?|cmake-build-.*", re.I)  # at the top
_BUILD_MARKS = frozenset({"CMakeCache.txt", "CMakeFiles", "meson-private", "CACHEDIR.TAG", ".git"})
_NEVER_ENTERED = re.compile(r"\..*|CMakeFiles|node_modules|site-packages")
_DOCUMENT = re.compile(
    r"readme|licen[cs]e|copying|install|news|change(?:log|s)|todo|faq|hacking|notes"
    r"|(?:gnu)?makefile|doxyfile|jamfile|jamroot|kbuild|kconfig",
    re.I,
)
_TEMPLATES = (".in", ".cmake", ".cmake.in", ".cmakein", ".meson")
_SHARED_EXTENSIONS = ("m", "inc", "def")  # with MATLAB, make, PHP and linkers


class ProjectFiles:
    """The files of some layers. A path that several have is the first one's."""

    def __init__(self, layers: Sequence[tuple[Tree, str]], texts: Texts) -> None:
        """Each layer is a tree, and the folder in it, with its closing `/`."""
        self._layers = [_Layer(tree, root, texts) for tree, root in layers]
        self.listed: dict[str, Location] = {}
        self.unreadable: set[str] = set()  # links that are named as sources, and lead nowhere
        self._own: dict[str, _Layer] = {}  # those and all other files that are not set aside
        top = self._layers[0]
        for layer in reversed(self._layers):
            self.listed.update((path, layer.location(path)) for path in layer.sources())
            self.unreadable.update(layer.broken_sources())
            self._own.update(dict.fromkeys(layer.files, layer))
        # What git ignores beside a work tree is generated, even if it is named.
        self._untracked = [
            layer for layer in self._layers if top.git and layer.is_on_disk and not layer.git
        ]

    def locate(self, path: str) -> Location | None:
        """Returns any file at that path, even one that is set aside."""
        if layer := self._own.get(path):
            return self.listed.get(path) or layer.location(path)
        places = (layer.location(path) for layer in self._layers if layer.may_hide(path))
        return next((place for place in places if place.tree.stamp(place.path)), None)

    def exists(self, path: str) -> bool:
        return path in self._own or path in self.unreadable or self.locate(path) is not None

    def stamps(self, included: Iterable[str]) -> tuple[Hashable, bool]:
        """Returns what changes with its sources and those other files, and whether that is sure."""
        places = [*self.listed.values(), *filter(None, map(self.locate, included))]
        stamps = tuple(place.tree.stamp(place.path) for place in places)
        is_trusted = all(map(lambda place, stamp: place.tree.can_trust(stamp), places, stamps))
        return (stamps, frozenset(self._own), frozenset(self.unreadable)), is_trusted

    def names_unlike(self, other: "ProjectFiles") -> set[str]:
        """Returns the names of the files that only one of the two has, and of what those make."""
        paths = self._own.keys() ^ other._own.keys() | self.unreadable ^ other.unreadable
        return {basename(path).removesuffix(end) for path in paths for end in ("", *_TEMPLATES)}

    def has_folder(self, path: str) -> bool:
        return any(layer.tree.entries((layer.root + path).rstrip("/")) for layer in self._layers)

    def is_untracked(self, path: str) -> bool:
        layer = self._own.get(path)
        return path not in self.unreadable and (layer is None or layer in self._untracked)

    def ending_in(self, ending: str) -> Sequence[str]:
        return self._by_ending.ending_in(ending)

    def set_aside_ending_in(self, ending: str) -> Sequence[str]:
        return self._set_aside.ending_in(ending)

    def has_template(self, name: str) -> bool:
        """Tells whether the build makes a file of that name, as from `config.h.in`."""
        names = (f"{name}{end}" for end in _TEMPLATES)
        return any(map(self._by_ending.named, names))

    @cached_property
    def _by_ending(self) -> PathsByEnding:
        return PathsByEnding([*self._own, *self.unreadable])

    @cached_property
    def _set_aside(self) -> PathsByEnding:
        paths = (path for layer in self._layers for path in layer.files_set_aside())
        return PathsByEnding(dict.fromkeys(paths))


class _Layer:
    def __init__(self, tree: Tree, root: str, texts: Texts) -> None:
        self.tree = tree
        self.root = root
        self.is_on_disk = isinstance(tree, FolderTree)
        self.git = work_tree(tree.root) if isinstance(tree, FolderTree) else None
        self.files: list[str] = []
        self._texts = texts
        self._set_aside: dict[str, bool] = {}  # and whether each is a folder
        self._is_kept = _Kept(self.git) if self.is_on_disk else None
        self._refuse_sparse()
        self._walk("", is_linked=False)

    def location(self, path: str) -> Location:
        return Location(self.tree, self.root + path)

    def may_hide(self, path: str) -> bool:
        """Tells whether a path that is not among its files may still be a file."""
        return not path.startswith(("../", "/")) and (
            bool(self._set_aside) or path[0] == "." or "/." in path
        )

    def sources(self) -> Iterator[str]:
        suffixes = {path: extension(path) for path in self.files}
        with_headers = {folder(p) for p, suffix in suffixes.items() if suffix in HEADER_EXTENSIONS}
        for path, suffix in suffixes.items():
            if suffix in _SHARED_EXTENSIONS or (not suffix and self._is_near(path, with_headers)):
                if self._texts.seems_to_be_c(self.location(path)):
                    yield path
            elif suffix in HEADER_EXTENSIONS or has_source_extension(path):
                yield path

    @staticmethod
    def _is_near(path: str, with_headers: set[str]) -> bool:
        """Tells whether a file with no extension is where a header may be."""
        here = folder(path)
        return not _DOCUMENT.fullmatch(basename(path)) and (
            not with_headers
            or here in with_headers
            or "include" in folders_of(path)
            or any(f"{here}{name}/" in with_headers for name in ("src", "bits", "detail"))
        )

    def broken_sources(self) -> Iterator[str]:
        for link, loops in self.tree.broken_links.items():
            path = link.removeprefix(self.root)
            is_kept = not self._is_kept or self._is_kept.file(path)
            if has_source_extension(path) and is_kept and basename(path)[0] != ".":
                if loops:
                    raise SourceError(
                        f"{self.tree.describe(link)} is a link that loops.", "Mend it or delete it."
                    )
                yield path

    def files_set_aside(self) -> Iterator[str]:
        pending = list(self._set_aside.items())
        while pending:
            path, is_folder = pending.pop()
            if not is_folder:
                yield path
            elif not _NEVER_ENTERED.fullmatch(basename(path)):
                entries = self._readable_entries(path)
                pending += ((f"{path}/{e.name}", e.is_folder) for e in entries if not e.is_link)

    def _readable_entries(self, path: str) -> list[FolderEntry]:
        try:
            return self.tree.entries(self.root + path)
        except SourceError:
            return []  # a container may have left its build behind

    def _walk(self, place: str, is_linked: bool) -> None:
        """One linked folder on a path at most, since folders that link to each other multiply."""
        if place.count("/") > limits.FOLDER_DEPTH:
            label = self.tree.label
            raise LimitError(
                f"{label} nests folders more than {limits.FOLDER_DEPTH} deep.",
                "Name the folder that holds the sources.",
            )
        kept = None if is_linked else self._is_kept
        entries = self.tree.entries((self.root + place).rstrip("/"))
        if kept and place and kept.is_a_build(place[:-1], entries):
            self._set_aside[place[:-1]] = True
            return
        for name, is_folder, is_link in entries:
            path = place + name
            if name[0] == "." or (is_link and is_folder and is_linked):
                continue
            is_kept = not kept or (kept.file(path) if is_link or not is_folder else kept.has(path))
            if not is_kept or (is_folder and _NEVER_ENTERED.fullmatch(name)):
                self._set_aside[path] = is_folder
            elif is_folder:
                self._walk(f"{path}/", is_linked or is_link)
            else:
                self.files.append(path)

    def _refuse_sparse(self) -> None:
        if lacked := sorted(filter(has_source_extension, self.git.left_out if self.git else ())):
            raise SourceError(
                f"{self.tree.label} is a sparse checkout, which lacks "
                f"{count(len(lacked), 'source')}: {some(lacked, 2)}.",
                "Read the commit, as src:git:HEAD, or name a folder that is whole.",
            )


class _Kept:
    """What of a folder on disk is the project's: all that git tracks, and no ignored file."""

    def __init__(self, git: WorkTree | None) -> None:
        self._files = git.tracked | git.new if git else None
        self._folders = _folders_above(self._files or set())
        self._tracked_folders = _folders_above(git.tracked if git else set())

    def file(self, path: str) -> bool:
        return self._files is None or path in self._files

    def has(self, path: str) -> bool:
        """Tells whether a folder holds any such file. A submodule does not."""
        return self._files is None or path in self._folders

    def is_a_build(self, path: str, entries: Sequence[FolderEntry]) -> bool:
        return path not in self._tracked_folders and (
            _BUILD_NAME.fullmatch(path) is not None
            or any(entry.name in _BUILD_MARKS for entry in entries)
        )


def _folders_above(paths: set[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders
