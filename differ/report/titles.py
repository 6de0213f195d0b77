"""Short names for the sides of a report, from the paths and addresses that they were read from."""

import re
from collections.abc import Sequence

from differ.config.places import COMPILER
from differ.model.graph import Graph

VERSION = re.compile(r"(?<![\w.])v?\d+(?:\.\d+)+(?:-?(?:rc|alpha|beta|pre)\.?\d*|[a-z]\b)?", re.I)
OUTPUT_FOLDERS = frozenset(
    ["", *". .. html xml doc docs doxygen build dist out git baseline".split()]
)
_PACKAGING = re.compile(r"(?:\.(?:json|zip|tar|gz|xz|bz2|tgz))+$")
_ABSOLUTE = re.compile(r"[/\\]|\w+:[/\\]")  # a path, one with a drive, or an address
_LONGEST_PATH = 24  # characters


def subject_of(old: Graph, new: Graph) -> str:
    """Returns a report's title: the project, and what tells its two sides apart."""
    names = [_name_of(old) or "old", _name_of(new) or "new"]
    if any(map(_is_long, names)):
        parts = _without_common_ends(*map(_parts, names))
        short = [_most_telling(own) for own in parts]
        if short[0] == short[1]:
            short = ["/".join(own) for own in parts]
        names = [s if _is_long(name) else name for name, s in zip(names, short, strict=True)]
    return f"{new.provenance.project or ''} {names[0]} -> {names[1]}".strip()


def subject_of_one(graph: Graph) -> str:
    name = _name_of(graph)
    name = _telling(_parts(name))[-1] if _is_long(name) else name
    return f"{graph.provenance.project or ''} {name}".strip()


def _name_of(graph: Graph) -> str:
    """A compiler's version says more than the path of its program."""
    return (graph.name.startswith(COMPILER) and graph.provenance.compiler) or graph.name


def release_of(source: str) -> str:
    """Returns the part of a source's name that tells the release, such as a tag or a folder."""
    return _most_telling(_parts(source))


def _is_long(name: str) -> bool:
    is_path = "/" in name or "\\" in name
    return bool(_ABSOLUTE.match(name)) or (is_path and len(name) > _LONGEST_PATH)


def _parts(source: str) -> list[str]:
    is_address = "://" in source  # whose colon comes before a port, and not a revision
    name = source.partition("://")[2] if is_address else source.lstrip("@")
    return re.findall(r"[^/]+" if is_address else r"[^/\\:]+", name) or [source]


def _without_common_ends(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    if old == new:
        return _telling(old)[-1:], _telling(new)[-1:]
    while old[1:] and new[1:] and old[0] == new[0]:
        old, new = old[1:], new[1:]
    while old[1:] and new[1:] and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    return old, new


def _telling(parts: Sequence[str]) -> list[str]:
    unpacked = [_PACKAGING.sub("", part) for part in parts]
    return [part for part in unpacked if part not in OUTPUT_FOLDERS] or [parts[-1]]


def _most_telling(parts: Sequence[str]) -> str:
    telling = _telling(parts)
    return ([part for part in telling[-3:] if VERSION.search(part)] or telling)[-1]
