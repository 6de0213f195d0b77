"""What the names of folders and files say, by custom, about whom a header is for."""

import re
from functools import lru_cache

from differ.paths import basename, folder

_INTERNAL = frozenset("internal internals detail details impl private priv".split())
_INTERNAL_ENDINGS = ("_p", "_priv", "_private", "_impl", "_internal", "-inl", "_inl", "-internal")
_VENDORED = frozenset(
    """third_party thirdparty third-party 3rdparty 3rd_party 3rd-party vendor vendors vendored
    external externals extern deps _deps dependencies submodules subprojects bundled""".split()
)
_BESIDE_THE_LIBRARY = frozenset(
    """test tests unittest unittests unit_tests testsuite example examples sample samples demo
    demos bench benchmark benchmarks doc docs tools fuzz fuzzing fuzzers build extras""".split()
)
_FOR_DEVELOPERS = _BESIDE_THE_LIBRARY - {"doc", "docs", "tools", "build", "extras"}
_GENERATED = frozenset("config version export exports".split())
GENERIC_FOLDERS = frozenset("src source sources include includes inc public headers".split())


def folders_of(path: str) -> list[str]:
    return path.split("/")[:-1]


def words_of(name: str) -> list[str]:
    return re.split(r"[-_.]", name.lower())


def sounds_generated(path: str) -> bool:
    return not _GENERATED.isdisjoint(words_of(basename(path)))


def is_for_includes(place: str) -> bool:
    """Tells whether a folder, with its closing `/`, is named as one for a compiler's -I."""
    return basename(place[:-1]) in ("include", "inc")


def internal_mark(path: str) -> str | None:
    """Returns a glob for what marks a header as no part of the interface, if anything does."""
    if name := next((name for name in folders_of(path) if name.lower() in _INTERNAL), None):
        return f"**/{name}/**"
    stem, _, extension = basename(path).rpartition(".")
    ending = next(filter(stem.endswith, _INTERNAL_ENDINGS), None)
    return ending and f"*{ending}.{extension}"


def is_vendored(path: str) -> bool:
    return any(name.lower() in _VENDORED for name in folders_of(path))


def outside_folder(path: str) -> str | None:
    """Returns the folder, such as `tests/` or `src/vendor/`, that is no part of the library."""
    return _outside_folder(folder(path))


def is_for_developers(path: str) -> bool:
    """Tells whether a file is among a project's tests, examples or benchmarks."""
    return basename((outside_folder(path) or "/")[:-1]).lower() in _FOR_DEVELOPERS


@lru_cache(16_384)
def _outside_folder(place: str) -> str | None:
    names = folders_of(place)
    for depth, name in enumerate(names):
        # Below `include`, or deep down, such a name is a part of the library.
        is_near_the_top = depth <= 1 and GENERIC_FOLDERS.issuperset(names[:depth])
        is_beside = is_near_the_top and "include" not in names[:depth]
        if name.lower() in _VENDORED or (is_beside and name.lower() in _BESIDE_THE_LIBRARY):
            return "/".join(names[: depth + 1]) + "/"
    return None
