"""A platform: the macros that a compiler has before the first line, and those that it leaves open.

scripts/derive_compilers.py writes compilers.json from real compilers.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from differ.cpp.evaluation import HAS_INCLUDE
from differ.cpp.headers import limits
from differ.cpp.library import Dialect, dialect_for, macro_names, standard_of
from differ.cpp.macros import FREE, UNDEFINED, Candidates, Macro
from differ.cpp.options import Options

# A compiler answers these itself, so a list of its macros lacks them.
_BUILT_IN = r"__(?:has_\w+|is_\w+|building_module|LINE__|COUNTER__|INCLUDE_LEVEL__)"
_SIZES = r"__\w+_(?:MAX|MIN|WIDTH)__|__CHAR_BIT__|__SIZEOF_\w+|__U?INT\w+_C"
_POSIX = r"_POSIX2?_(?!.*SOURCE)\w+|_XOPEN_(?!SOURCE)\w+|_SC_\w+"
_OF_HEADERS = {  # by a macro of the platform whose headers define them
    "__unix__": [_POSIX],
    "__linux__": [_POSIX, r"__GLIBC\w*", r"LINUX_VERSION_CODE"],
    "__APPLE__": [_POSIX, r"TARGET_(?:OS|CPU|IPHONE)_\w+", r"_*(?:MAC_OS_X|IPHONE_OS)_VERSION\w+"],
    "_WIN32": [r"WINAPI_(?:FAMILY|PARTITION)\w*", r"__MINGW\d\d_\w+_VERSION"],
    "__cplusplus": [r"__cpp_lib_\w+", r"__GLIBCXX__|_GLIBCXX_(?:RELEASE|HAS_\w+)|_LIBCPP_VERSION"],
}
_OF_THE_LANGUAGE = ("__cplusplus", "__STDC", "__cpp_", "__has_")
_CPP_17_SINCE = {"gcc": 11, "clang": 16}  # as the default; C++14 was before
_SWITCH = re.compile(r"-[fm](?:no-)?(?!sanitize=)([^=]*).*|(-O).*")


class Platform:
    """`name` is that of a declared configuration. `unknown` are patterns of the open macros."""

    def __init__(
        self,
        macros: Mapping[str, Macro],
        name: str = "",
        unknown: Iterable[str] = (),
        given: Iterable[str] = (),
    ) -> None:
        self.macros = macros
        self.name = name
        self.given = {each: macros[each] for each in given if each in macros}  # by a -D
        self._unknown = re.compile("|".join([*unknown, *self._unsaid([_SIZES])]) or "(?!)")
        self.candidates = cache(self._candidates)

    def _candidates(self, name: str) -> Candidates:
        """Returns what a macro may be before any header is read."""
        if name in self.macros:
            return (self.macros[name],)
        is_open = name.startswith(HAS_INCLUDE) and name.endswith(")")
        return FREE if is_open or self._unknown.fullmatch(name) else UNDEFINED

    def after_any_headers(self, name: str) -> Candidates:
        """Returns what a macro may be once some of the platform's headers may have been read."""
        is_of_headers = self._of_headers.fullmatch(name) or name in limits().macros
        if name not in self.macros and (
            is_of_headers or (name[0] != "_" and name in macro_names())
        ):
            return FREE
        return self.candidates(name)

    @cached_property
    def dialect(self) -> Dialect:
        """What its standard headers declare, unless a file sets a feature-test macro."""
        return dialect_for(self.candidates)

    @cached_property
    def _of_headers(self) -> re.Pattern[str]:
        families = (
            each for macro, own in _OF_HEADERS.items() if macro in self.macros for each in own
        )
        return re.compile("|".join([_BUILT_IN, *self._unsaid(families)]))

    def _unsaid(self, families: Iterable[str]) -> Iterator[str]:
        """Leaves out each family of which it has a macro, since it then has them all."""
        return (f for f in families if not any(map(re.compile(f).fullmatch, self.macros)))


class _Compiler(Struct):
    """Its macros are changes, parted by `;`: a definition, or a `-` and the name that goes."""

    c: str
    cpp: str  # beyond those of C
    harmless: str  # the options that change no macro; one that ends in `=` takes any value
    options: dict[str, str]
    cpp_options: dict[str, str]  # where they do otherwise in C++


def platform_for(options: Options, is_cpp: bool, declared: Platform | None = None) -> Platform:
    """Returns the platform of one command. A declared configuration replaces its compiler's."""
    compiler = _compiler(options.compiler)
    effects = compiler.options | (compiler.cpp_options if is_cpp else {})
    macros: dict[str, Macro] = {}
    # Of an option and its opposite, the last holds.
    switches = {_SWITCH.sub(r"\1\2", option): option for option in options.others}
    standard = f"-std={_standard(options, is_cpp, declared)}"
    for changes in (
        compiler.c,
        compiler.cpp * is_cpp,
        *map(effects.get, (standard, *switches.values())),
    ):
        _change(macros, changes or "")
    if options.compiler == "cl":
        macros = {name: each for name, each in macros.items() if not name.startswith("__clang")}
    elif options.version:
        major = "__GNUC__" if options.compiler == "gcc" else "__clang_major__"
        _change(macros, f"{major} {options.version}")
    unknown = set() if declared else _left_open(unknown_options(options))
    macros = {name: each for name, each in macros.items() if name not in unknown}
    for call, _, answer in (each.rpartition("=") for each in options.answers):
        macros[call] = Macro(f"_ {answer}")
    if declared:
        # A compiler that was asked has its macros whatever is declared, and its library needs them.
        kept = ("",) if options.answers else _OF_THE_LANGUAGE
        macros = {name: each for name, each in macros.items() if name.startswith(kept)}
        macros |= {n: each for n, each in declared.macros.items() if is_cpp or n != "__cplusplus"}
    for name, text in options.macros:
        _change(macros, text if name == "define" else f"-{text}", "\0")
        unknown.discard(Macro(text).name)
    given = (each.macro or "" for each in options.macros)
    return Platform(macros, declared.name if declared else "", sorted(unknown), given)


def unknown_options(options: Options) -> list[str]:
    """Returns the options that may change macros, in ways that the table does not have."""
    effects, harmless = _compiler(options.compiler).options, _harmless(options.compiler)
    others = (each for each in options.others if each not in effects and each not in harmless)
    return [each for each in others if "".join(each.partition("=")[:2]) not in harmless]


def _standard(options: Options, is_cpp: bool, declared: Platform | None) -> str | None:
    given = {each.macro: Macro(each.text) for each in options.macros if each.name == "define"}
    macro = given.get("__cplusplus") or (declared and declared.macros.get("__cplusplus"))
    by_macro = macro and standard_of(Platform({macro.name: macro}).candidates).replace("c", "gnu")
    is_old = options.version and int(options.version) < _CPP_17_SINCE.get(options.compiler, 0)
    standard = options.standard or by_macro or ("gnu++14" if is_old else None)
    return standard if standard and ("++" in standard) == is_cpp else None


def _left_open(unknown: Collection[str]) -> set[str]:
    """Returns the macros that options of the same kinds change: -f, -m, or else any."""
    names: set[str] = set()
    for option in unknown:
        if option.startswith("-march="):  # a processor adds features, and takes no system away
            usual = platform_for(Options(), is_cpp=True).macros
            names |= _changed_by("-march=") | _changed_by("-m").difference(usual)
        else:
            names |= _changed_by(option[:2] if option[:2] in ("-f", "-m") else "-")
    return names


@cache
def _changed_by(start: str) -> set[str]:
    return {
        Macro(change.removeprefix("-")).name
        for compiler in _compilers().values()
        for option, changes in (*compiler.options.items(), *compiler.cpp_options.items())
        if option.startswith(start) and not option.startswith("-std=")
        for change in changes.split(";")
        if change and not change.removeprefix("-").startswith(("__cplusplus", "__STDC", "__has_"))
    }


def _change(macros: dict[str, Macro], changes: str, separator: str = ";") -> None:
    for change in filter(None, changes.split(separator)):
        if change[0] == "-":
            macros.pop(change[1:], None)
        else:
            macro = _macro(change)
            macros[macro.name] = macro


_macro = lru_cache(8192)(Macro)  # a database has many commands, with much the same macros


def _compiler(name: str) -> _Compiler:
    return _compilers()["gcc" if name == "gcc" else "clang"]


@cache
def _harmless(compiler: str) -> frozenset[str]:
    return frozenset(_compiler(compiler).harmless.split())


@cache
def _compilers() -> dict[str, _Compiler]:
    data = Path(__file__).with_name("compilers.json").read_bytes()
    return msgspec.json.decode(data, type=dict[str, _Compiler])
