"""The options of a compiler's command line, as far as they bear on its preprocessor."""

import os
import re
from collections.abc import Iterator, Sequence
from glob import glob

from msgspec import Struct

from differ.cpp.directives import Directive
from differ.cpp.macros import Macro

_STANDARD = re.compile(r"(c|gnu|iso9899:)(\+\+)?(\d[\dxyzabc]|\d{4,6}|latest|preview)")
# The other names of each version. A later one than these stands for the last that tables have.
_CPP = {"98": "98 03", "11": "0x 11", "14": "14 1y", "17": "17 1z", "20": "20 2a"}
_C = {"89": "89 90 1990 199409", "99": "99 9x 1999", "11": "11 1x 2011", "17": "17 18 2017 2018"}
_LAUNCHERS = ("ccache", "sccache", "distcc", "icecc", "buildcache")
_DRIVER = re.compile(r"(?:(.+?)-)??(clang-cl|cl|clang(?:\+\+)?|g?cc|[gc]\+\+)(?:-(\d+)[\d.]*)?")
_USUAL_TARGET = re.compile(r"x86_64-(?:\w+-)?linux.*")
_SYSTEM_FOLDERS = ("usr/local/include", "usr/include/*-linux-*", "usr/include")
_SYSROOT = re.compile(r"=|\$SYSROOT")

# Each option that takes a value, with its other spellings.
_SPELLINGS = {
    "D": "-D --define-macro /D",
    "U": "-U --undefine-macro /U",
    "I": "-I --include-directory /I",
    "iquote": "-iquote",
    "isystem": "-isystem -cxx-isystem -imsvc /imsvc -external:I /external:I",
    "idirafter": "-idirafter --include-directory-after -isystem-after",
    "iprefix": "-iprefix --include-prefix",
    "iwithprefixbefore": "-iwithprefixbefore --include-with-prefix-before",
    "iwithprefix": "-iwithprefix --include-with-prefix --include-with-prefix-after",
    "iwithsysroot": "-iwithsysroot",
    "sysroot": "--sysroot",
    "isysroot": "-isysroot",
    "imacros": "-imacros --imacros",
    "include": "-include --include -FI /FI",
    "pch": "-include-pch",
    "std": "-std --std /std",
    "x": "-x --language",
    "target": "-target --target",
    "o": "-o --output",
    "": "-MF -MT -MQ -MJ -Xlinker -Xassembler -mllvm --param --serialize-diagnostics -dumpbase",
}
_MEANINGS = {spelling: name for name, own in _SPELLINGS.items() for spelling in own.split()}
_WITH_VALUE = re.compile(
    f"(?!-stdlib|-openmp)({'|'.join(sorted(_MEANINGS, key=len, reverse=True))})(.*)", re.S
)
_HANDED_ON = ("-Xclang", "-Xpreprocessor")
# Warnings, debugging, dependency files, linking and output.
_BESIDE_THE_POINT = re.compile(
    r"-(?:[WgMlLZ].*|[cESvwHP]|pipe|pedantic.*|-?save-temps.*|shared|static.*|rdynamic|(?:no-)?pie"
    r"|p?g|-coverage|stdlib=.*|nostdlib|no-canonical-prefixes|Qunused-arguments|emit-pch)"
)


class Options(Struct, frozen=True):
    folders: tuple[str, ...] = ()
    quoted_folders: tuple[str, ...] = ()  # searched only for a name in quotes
    system_folders: tuple[str, ...] = ()  # searched last
    macros: tuple[Directive, ...] = ()  # each -D and -U
    forced: tuple[str, ...] = ()  # headers that are included before the first line
    standard: str | None = None  # such as "gnu++17" or "c99"
    language: str | None = None  # "c" or "c++", where the file's name does not decide
    compiler: str = "gcc"  # or "clang", or "cl"
    version: str | None = None  # the major one, if its name has it
    others: tuple[str, ...] = ()  # that may define macros, such as -O2
    answers: tuple[str, ...] = ()  # of its compiler, such as "__has_feature(modules)=0"


class Command:
    """A command line of GCC, Clang or Microsoft's compiler, which runs in `folder`."""

    def __init__(self, arguments: Sequence[str], folder: str) -> None:
        self._folder = folder
        programs = [os.path.basename(a.replace("\\", "/")).lower() for a in arguments[:2]]
        programs = [name.removesuffix(".exe") for name in programs] or [""]
        is_launched = programs[0] in _LAUNCHERS and len(programs) > 1
        self._program = programs[is_launched]
        self._driver = _DRIVER.fullmatch(self._program)
        # Only Microsoft's options start with a slash; elsewhere, /Users/me/a.c is a file.
        self._is_microsoft = self._driver is not None and self._driver[2].endswith("cl")
        self._given = list(self._meanings(arguments[1 + is_launched :]))

    @property
    def output(self) -> str | None:
        return next(map(self._path, self._values("o")), None)

    def options(self, precompiled: dict[str, str]) -> Options:
        """`precompiled` has the header that each other command's output was made from."""
        language = self._last("x").removesuffix("-header")
        is_cpp_driver = "++" in self._program
        early = self._folders("isystem", "iwithsysroot")
        late = (*self._system_folders(), *self._folders("idirafter", "iwithprefix"))
        # A folder that is also given as the system's keeps that later place.
        own = (f for f in self._folders("I", "iwithprefixbefore") if f not in early + late)
        folders = (*own, *early)
        name = self._driver[2] if self._driver else ""
        return Options(
            folders,
            self._folders("iquote"),
            late,
            tuple(self._macros()),
            tuple(self._forced(folders, precompiled)),
            self._standard(),
            language if language in ("c", "c++") else "c++" if is_cpp_driver else None,
            "clang" if "clang" in self._program else "cl" if name == "cl" else "gcc",
            self._driver and self._driver[3],
            tuple(self._others()),
        )

    def _meanings(self, arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Yields each option that takes a value under one name, and each other as it is."""
        rest = (
            part
            for argument in arguments
            if argument not in _HANDED_ON
            for part in (argument.split(",")[1:] if argument.startswith("-Wp,") else [argument])
        )
        for argument in rest:
            if argument[:1] != "-" and not (self._is_microsoft and argument[:1] == "/"):
                continue
            if match := _WITH_VALUE.fullmatch(argument):
                spelling, value = match.groups()
                is_joined = spelling.startswith(("--", "-std", "/std")) and value[:1] in ("=", ":")
                yield _MEANINGS[spelling], value[is_joined:] or next(rest, "")
            else:
                yield argument, ""

    def _values(self, *names: str) -> list[str]:
        return [value for name, value in self._given if name in names]

    def _last(self, *names: str) -> str:
        return "".join(self._values(*names)[-1:])

    def _path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._folder, path))

    @property
    def _sysroot(self) -> str:
        return self._last("isysroot") or self._last("sysroot")

    def _folders(self, *names: str) -> tuple[str, ...]:
        folders, prefix = [], ""
        for name, value in self._given:
            prefix = value if name == "iprefix" else prefix
            if name in names:
                mark = _SYSROOT.match(value)
                is_rooted = mark or name == "iwithsysroot"
                start = self._sysroot if is_rooted else prefix if "withprefix" in name else ""
                folders.append(self._path(start + value[mark.end() if mark else 0 :]))
        return tuple(folders)

    def _system_folders(self) -> Iterator[str]:
        """Yields what the compiler searches unasked, and a command therefore leaves out."""
        root = self._path(self._sysroot) if self._sysroot else "/"
        for pattern in () if self._values("-nostdinc") else _SYSTEM_FOLDERS:
            yield from (os.path.join(root, found) for found in sorted(glob(pattern, root_dir=root)))

    def _macros(self) -> Iterator[Directive]:
        for name, value in self._given:
            if name == "U":
                yield Directive("undef", value)
            elif name == "D" and (macro := Macro.of_option(value)):
                yield Directive("define", macro.text)

    def _forced(self, folders: Sequence[str], precompiled: dict[str, str]) -> Iterator[str]:
        for value in self._values("pch"):
            path = self._path(value)
            yield precompiled.get(path) or os.path.splitext(path)[0]
        for value in (*self._values("imacros"), *self._values("include")):
            paths = [os.path.normpath(os.path.join(f, value)) for f in (self._folder, *folders)]
            made = (precompiled.get(path + end) for path in paths for end in (".gch", ".pch"))
            yield next(filter(None, made), paths[0] if os.path.isfile(paths[0]) else value)

    def _standard(self) -> str | None:
        standard = standard_named(self._last("std"))
        if standard is None and self._values("-ansi"):
            return "c++98" if "++" in self._program else "c89"
        return standard

    def _others(self) -> Iterator[str]:
        target = self._last("target") or (self._driver and self._driver[1])
        if self._is_microsoft:
            yield "--target=x86_64-pc-windows-msvc"
            return  # its own options define only macros of its own
        if target and "-" in target and not _USUAL_TARGET.fullmatch(target):
            yield f"--target={target}"
        if self._driver is None and "clang" not in self._program:
            yield self._program
        for name, _ in self._given:
            is_read = name in _SPELLINGS or name in ("-ansi", "-nostdinc")
            if not is_read and not _BESIDE_THE_POINT.fullmatch(name):
                option, equals, values = name.partition("=")
                each = values.split(",") if option == "-fsanitize" else [values]
                yield from (option + equals + value for value in each)


def standard_named(text: str) -> str | None:
    """Returns the one name of a version of C or C++, if that is what the text names."""
    match = _STANDARD.fullmatch(text)
    if match is None:
        return None
    versions = _CPP if match[2] else _C
    year = next((year for year, names in versions.items() if match[3] in names.split()), "23")
    return f"{'gnu' if match[1] == 'gnu' else 'c'}{match[2] or ''}{year}"
