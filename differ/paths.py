"""Questions about a path's text. Paths always use `/`.

A *node* is a file's path, or an external's spelling in angle brackets (`<vector>`).
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_DOCUMENTS = "md markdown dox doxy doxygen doc docu txt rst html xml json yml yaml cmake bib"
_OTHER_LANGUAGES = """py pyw java cs d php php4 php5 phtml js ts f for f77 f90 f95 f03 f08 f18 vhd
vhdl ucf qsf tcl ice sh pl rb lua go rs"""
_NOT_C_FAMILY = frozenset(f"{_DOCUMENTS} {_OTHER_LANGUAGES}".split())
_NOT_HEADERS = _NOT_C_FAMILY | set("c cc cp cpp cxx c++ cu m mm s asm ino".split())
UNIT_EXTENSIONS = frozenset("c cc cp cpp cxx c++ cu ino cppm ixx".split())
HEADER_EXTENSIONS = frozenset("h hh hp hpp hxx h++ cuh".split())
_FRAGMENTS = frozenset("tcc tpp txx inl ipp icc inc def impl".split())
_SOURCE_EXTENSIONS = UNIT_EXTENSIONS | HEADER_EXTENSIONS | _FRAGMENTS | {"m", "mm"}


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def folder(path: str) -> str:
    """Returns the folder with its closing `/`, or nothing for a file at the top."""
    return path[: path.rfind("/") + 1]


def extension(path: str) -> str:
    """Returns the extension in lower case, without the dot."""
    _, dot, suffix = path.rpartition(".")
    return suffix.lower() if dot and "/" not in suffix else ""


def is_absolute(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def is_c_family(path: str) -> bool:
    """Tells whether a file could be C, C++ or a relative that has `#include`."""
    return extension(path) not in _NOT_C_FAMILY


def has_source_extension(path: str) -> bool:
    """Tells whether a file's name says that it is C, C++ or a relative."""
    return extension(path) in _SOURCE_EXTENSIONS


def is_unit(path: str) -> bool:
    return extension(path) in UNIT_EXTENSIONS


def is_header(path: str) -> bool:
    """Tells whether a file is nothing else, since a header takes any extension or none."""
    return extension(path) not in _NOT_HEADERS


def is_fragment(path: str) -> bool:
    """Tells by its extension whether a file is only a part of the header that includes it."""
    return extension(path) in _FRAGMENTS


def ends_with(path: str, ending: str) -> bool:
    """Tells whether `path` ends in the whole components of `ending`."""
    return path == ending or path.endswith("/" + ending)


def share_ending(one: str, other: str) -> bool:
    """Tells whether the two could be a longer and a shorter way to write one path."""
    return ends_with(one, other) or ends_with(other, one)


class PathsByEnding:
    """Finds paths by how they end, however many have one name."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(basename(path), []).append(path)
        self._by_ending: dict[str, dict[str, list[str]]] = {}  # for the names asked for so far

    def named(self, name: str) -> Sequence[str]:
        return self._by_name.get(name, ())

    def ending_in(self, ending: str) -> Sequence[str]:
        """Returns the paths that end in those whole components."""
        name = basename(ending)
        if name not in self._by_ending:
            by_ending: dict[str, list[str]] = {}
            for path in self.named(name):
                for own in endings_of(path):
                    by_ending.setdefault(own, []).append(path)
            self._by_ending[name] = by_ending
        return self._by_ending[name].get(ending, ())


def endings_of(path: str) -> Iterator[str]:
    """Yields a path, and then what is left of it without each of its folders in turn."""
    found = "/"
    while found:
        yield path
        _, found, path = path.partition("/")


def common_folder(paths: Iterable[str]) -> str:
    """Returns the deepest folder that holds them all, with its closing `/`."""
    common: str | None = None
    for path in paths:
        if common is None:
            common = folder(path)
        while not path.startswith(common):
            common = folder(common[:-1])
    return common or ""


def differing_folders(one: str, other: str) -> tuple[str, str]:
    """Returns the folders of two paths before the ending that they share, with closing `/`s."""
    first, second = one.split("/"), other.split("/")
    while first and second and first[-1] == second[-1]:
        first.pop()
        second.pop()
    return "".join(f"{name}/" for name in first), "".join(f"{name}/" for name in second)


Adjacency = Mapping[str, Sequence[str]]  # the targets of each file's edges


class Edge(NamedTuple):
    source: str
    target: str


def external(spelling: str) -> str:
    """Returns the node of a header outside the project."""
    return f"<{spelling}>"


def is_external(node: str) -> bool:
    return node[:1] == "<" and node[-1] == ">"


def bare(node: str) -> str:
    """Returns a path as it is, or an external without its brackets."""
    return node[1:-1] if is_external(node) else node


def project_node(path: str) -> str:
    """Returns the node of a project file. One named like an external gets `./` to stay distinct."""
    return f"./{path}" if is_external(path) else path


def project_path(node: str) -> str:
    """Returns the path that `project_node` made the node from."""
    return node[2:] if node.startswith("./") and is_external(node[2:]) else node
