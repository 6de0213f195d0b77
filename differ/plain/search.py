"""Which file a line names: by the folders given, or by those that the lines show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import starmap
from typing import NamedTuple

from differ.cpp.headers import is_platform
from differ.cpp.listing import Form, IncludeLine
from differ.cpp.search import Resolver, plain
from differ.model.layout import (
    GENERIC_FOLDERS,
    is_for_includes,
    is_vendored,
    outside_folder,
    sounds_generated,
)
from differ.paths import basename, ends_with, external, folder, is_absolute
from differ.plain.inventory import ProjectFiles

_FEWEST_OF_A_PLATFORM = 5
Answers = tuple[str, ...]  # one node; or if that is undecided, its external and each file
Lines = Iterable[tuple[str, IncludeLine]]  # each with its includer


class _Shown(NamedTuple):
    shown: dict[str, str | None]  # each folder, with the name that shows it if only one does
    platform: set[str]  # the folders in which the project has the platform's headers


class GivenFolders:
    """Searches as a compiler does with those -I folders, each with its closing `/`."""

    def __init__(self, files: ProjectFiles, folders: Sequence[str]) -> None:
        self.files = files
        self.folders = folders
        self._resolver = Resolver((), lambda path: self.files.exists(path))

    def is_kept(self, gone: Lines, come: Lines) -> bool:
        return True

    def find(self, includer: str, spelling: str, form: Form) -> Answers:
        beside = [folder(includer)] if form is Form.QUOTED else []
        after = includer if form is Form.NEXT else None
        path = self._resolver.find(spelling, [*beside, *self.folders], after)
        return (path or external(spelling),)


class ShownFolders:
    """A line that only one file fits shows a folder to be searched."""

    def __init__(self, files: ProjectFiles, lines: Lines) -> None:
        self.files = files
        self._resolver = Resolver((), lambda path: self.files.exists(path))
        self._beside = cache(lambda spelling, here: self._resolver.find(spelling, [here]))
        self._searched = cache(self._search)
        self._homes = cache(self._find_homes)
        self._asked = Counter(self._questions(lines))
        self._shown, self._platform = self._evidence()

    @property
    def folders(self) -> list[str]:
        return sorted({*self._shown, *self._platform})

    def is_kept(self, gone: Lines, come: Lines) -> bool:
        """Takes a change of lines, and tells whether every answer stands."""
        self._asked.update(self._questions(come))
        self._asked -= Counter(self._questions(gone))
        return self._evidence() == (self._shown, self._platform)

    def find(self, includer: str, spelling: str, form: Form) -> Answers:
        here = folder(includer)
        if form is Form.QUOTED and (beside := self._beside(spelling, here)):
            return (beside,)
        answers = self._searched(here, spelling)
        is_shown = includer.removesuffix(plain(spelling)) in self._shown and "/" in spelling
        if includer in answers and (form is Form.NEXT or not is_shown):
            # A header that wraps its namesake does not mean itself.
            others = tuple(path for path in answers[1:] if path != includer)
            return external(spelling), *others
        is_in_doubt = not answers[1:] and self._is_only_a_namesake(answers[0], here, spelling)
        return (external(spelling), *answers) if is_in_doubt else answers

    def _is_only_a_namesake(self, path: str, here: str, spelling: str) -> bool:
        """Tells whether a file is deep in a searched `include`, where no other name leads."""
        name = plain(spelling)
        root = path.removesuffix(name)
        if self._shown.get(root) != name or _is_customary(root, here):
            return False
        return any(is_for_includes(top) and root.startswith(top) for top in self._shown)

    def _questions(self, lines: Lines) -> Iterator[tuple[str, str]]:
        """Yields each spelling that needs a search, with the file or folder that it stands in."""
        for path, line in lines:
            here, spelling = folder(path), line.spelling
            if line.form is Form.BRACKETED or (
                line.form is Form.QUOTED and not self._beside(spelling, here)
            ):
                yield path if ends_with(path, spelling) else outside_folder(here) or "", spelling

    def _find_homes(self, place: str, spelling: str) -> tuple[str, bool, list[str]]:
        """Returns a name, whether it is the platform's, and the folders that have it."""
        name = plain(spelling)
        paths = (path for path in self._rivals(folder(place), name) if path != place)
        return name, is_platform(external(name)), [path.removesuffix(name) for path in paths]

    def _evidence(self) -> _Shown:
        shown: dict[str, str | None] = {}
        of_the_platform: dict[str, set[str]] = {}
        for name, is_the_platforms, roots in starmap(self._homes, self._asked):
            if is_the_platforms:
                of_the_platform.setdefault(name, set()).update(roots)
            elif len(roots) == 1:
                shown[roots[0]] = name if shown.get(roots[0], name) == name else None
        # A project that has most of the platform's headers which it names is that platform.
        names = Counter(root for roots in of_the_platform.values() for root in roots)
        enough = max(_FEWEST_OF_A_PLATFORM, len(of_the_platform) // 2 + 1)
        return _Shown(shown, {root for root in names if names[root] >= enough})

    def _rivals(self, here: str, name: str) -> Sequence[str]:
        """Returns the files that fit a name. A test's or an example's are for its own folder."""

        def is_in_sight(path: str) -> bool:
            own = outside_folder(path.removesuffix(name))
            return own is None or is_vendored(own) or outside_folder(here) is not None

        paths = self.files.ending_in(name)
        return list(filter(is_in_sight, paths)) if paths else ()

    def _search(self, here: str, spelling: str) -> Answers:
        name, outside = plain(spelling), external(spelling)
        if is_absolute(name):
            return (outside,)
        if name.startswith("../"):
            found = (self._beside(name, root) for root in (*self._shown, "include/", "src/"))
            paths: Sequence[str] = sorted(set(filter(None, found)))
            return tuple(paths) if len(paths) == 1 else (outside, *paths)
        paths = self._rivals(here, name)
        if is_platform(outside):
            return self._or_the_platforms(name, paths) or (outside,)
        may_be_made = sounds_generated(name) or self.files.has_template(basename(name))
        if not paths or (may_be_made and not self._likely(here, name, paths)):
            made = self.files.set_aside_ending_in(name)
            if paths and not made:
                return outside, *paths  # as for a `win32/config.h`, where others generate theirs
            paths = [*paths, *made]
        if len(paths) == 1:
            return tuple(paths)
        likely = self._likely(here, name, paths)
        root = likely[0].removesuffix(name) if len(likely) == 1 else None
        if root is not None and root in self._shown and _is_customary(root, here):
            return tuple(likely)
        return outside, *paths

    def _likely(self, here: str, name: str, paths: Sequence[str]) -> list[str]:
        """Returns the files whose folder custom, or some other line, shows to be searched."""
        roots = ((path, path.removesuffix(name)) for path in paths)
        return [
            path
            for path, root in roots
            if _is_customary(root, here) or self._shown.get(root, name) != name
        ]

    def _or_the_platforms(self, name: str, paths: Sequence[str]) -> Answers:
        roots = {path: path.removesuffix(name) for path in paths}
        if len(own := [path for path in paths if roots[path] in self._platform]) == 1:
            return tuple(own)
        searched = (p for p in paths if roots[p] in self._shown or is_for_includes(roots[p]))
        return external(name), *dict.fromkeys([*own, *searched])


def _is_customary(root: str, here: str) -> bool:
    """Tells whether a folder is one that a file's build is apt to search."""
    return here.startswith(root) or basename(root[:-1]) in GENERIC_FOLDERS
