"""Finds the units to judge: in files and folders, or in a compile_commands.json."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from differ.breaks.sources import UnreadableFileError, text_of
from differ.cpp.directives import Directive
from differ.cpp.macros import Macro
from differ.cpp.options import Command, Options, standard_named
from differ.encoding import decode
from differ.errors import CodeError
from differ.files import read_limited
from differ.paths import HEADER_EXTENSIONS, extension, is_unit

DATABASE = "compile_commands.json"
_OTHER_LANGUAGES = frozenset("s asm sx m mm f f77 f90 f95 f03 for rc swift rs".split())
_QUOTED = re.compile(r'#\s*include\s*"([^"\n]+)"')
_CMAKE_FOLDER = "CMakeFiles"  # it holds CMake's probes of the compiler
_DATABASE_MIB = 512
_COMMAND_MIB = 1  # an entry's command, or a response file


class Unit(NamedTuple):
    path: str  # absolute
    options: Options
    is_named: bool = True  # if not, it is a header in a folder, and a unit only if none includes it


class UserCode(NamedTuple):
    """The units to judge, and the other files in their folders."""

    units: list[Unit]
    files: list[str]  # all that lie in the folders, among which an include may be found
    unbuilt: list[str]  # the sources among them that a database lacks


class _CompileCommand(Struct):
    directory: str
    file: str
    arguments: list[str] | None = None
    command: str | None = None


def given_options(folders: Sequence[str], defines: Sequence[str], standard: str | None) -> Options:
    """Returns the options that the user gave to differ, and refuses any that cannot be meant."""
    for folder in folders:
        if not os.path.isdir(folder):
            raise CodeError(f"The include folder {folder} does not exist.", "Check each -I.")
    macros = []
    for text in defines:
        if (macro := Macro.of_option(text)) is None:
            raise CodeError(f'"{text}" is no macro.', "Write -D NAME or -D NAME=VALUE.")
        macros.append(Directive("define", macro.text))
    known = standard and standard_named(standard.lower())
    if standard and not known:
        raise CodeError(f'"{standard}" is no version of C or C++.', "Write c++20 or c11, say.")
    return Options(tuple(map(os.path.abspath, folders)), macros=tuple(macros), standard=known)


def find_units(paths: Sequence[str], given: Options, database: str | None) -> UserCode:
    """Returns the units under the paths. With a database, its entries are the units."""
    for path in paths:
        if not os.path.exists(path):
            raise CodeError(f"{path} does not exist.", "Name files of your code, or their folders.")
        if os.path.basename(path) == DATABASE:
            raise CodeError(f"{path} is no C or C++.", f"Write --compile-commands {path}.")
    named = [os.path.abspath(path) for path in paths if not os.path.isdir(path)]
    folders = [os.path.abspath(path) for path in paths if os.path.isdir(path)]
    files = [file for folder in folders for file in _files_in(folder)]
    unbuilt = []
    if database is not None:
        wanted = {os.path.realpath(path) for path in named + files}
        entries = _read_database(database, given)
        absent = wanted - {os.path.realpath(unit.path) for unit in entries}
        unbuilt = [f for f in files if is_unit(f) and os.path.realpath(f) in absent]
        units = [
            unit
            for unit in entries
            if not paths
            or os.path.realpath(unit.path) in wanted
            or (unbuilt and _may_include_one_of(absent, unit.path))
        ]
    else:
        units = [Unit(file, given) for file in files if is_unit(file)]
    listed = {os.path.realpath(unit.path) for unit in units}
    units += [Unit(path, given) for path in named if os.path.realpath(path) not in listed]
    if database is None:
        units += [
            Unit(file, given, False) for file in files if extension(file) in HEADER_EXTENSIONS
        ]
    if not units:
        where = ", ".join(paths) or database
        among = f" that {database} lists" if database and paths else ""
        raise CodeError(
            f"There is no C or C++ file in {where}{among}.",
            "Name the files or folders of your own code.",
        )
    return UserCode(list(dict.fromkeys(units)), files, unbuilt)


def _may_include_one_of(files: set[str], unit: str) -> bool:
    """Tells whether a unit may include one of those sources, as that of a unity build does."""
    try:
        names = _QUOTED.findall(text_of(unit))
    except UnreadableFileError:
        return os.path.isfile(unit)  # as a unit, it is named among the skipped files
    paths = (os.path.join(os.path.dirname(unit), n) for n in names if is_unit(n))
    return not files.isdisjoint(map(os.path.realpath, paths))


def _files_in(folder: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise CodeError(
            f"Cannot read {error.filename}: {error.strerror}.",
            "Give this user read access to it, or name other folders.",
        )

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != _CMAKE_FOLDER)
        yield from (os.path.join(parent, name) for name in sorted(names) if name[0] != ".")


def _read_database(path: str, given: Options) -> list[Unit]:
    file = Path(path, DATABASE) if os.path.isdir(path) else Path(path)
    hint = "CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and Meson always does."
    try:
        text = decode(read_limited(file, _DATABASE_MIB))
        entries = msgspec.json.decode(text, type=list[_CompileCommand])
    except OSError as error:
        raise CodeError(f"Cannot read {file}: {error.strerror}.", hint) from None
    except (ValueError, RecursionError) as error:
        raise CodeError(f"{file} is no compilation database: {error}.", hint) from None
    commands = []
    for number, entry in enumerate(entries, 1):
        folder = os.path.join(file.absolute().parent, entry.directory)
        try:
            command = Command(_arguments(entry, folder), folder)
        except (ValueError, OSError) as error:
            raise CodeError(f"Entry {number} of {file} cannot be read: {error}.", hint) from None
        if extension(entry.file) not in _OTHER_LANGUAGES:
            commands.append((os.path.normpath(os.path.join(folder, entry.file)), command))
    made_from = {command.output: source for source, command in commands if command.output}
    return [Unit(source, _with(command.options(made_from), given)) for source, command in commands]


def _with(options: Options, given: Options) -> Options:
    """Adds what the user gave to differ, as if it stood last on the command line."""
    return replace(
        options,
        folders=options.folders + given.folders,
        macros=options.macros + given.macros,
        standard=given.standard or options.standard,
    )


def _arguments(entry: _CompileCommand, folder: str) -> list[str]:
    if entry.arguments is None and entry.command is None:
        raise ValueError('it has neither "arguments" nor "command"')
    if not entry.arguments and len(entry.command or "") > _COMMAND_MIB << 20:
        raise ValueError(f"its command is longer than the limit of {_COMMAND_MIB} MiB")
    arguments = []
    for argument in entry.arguments or _words(entry.command or ""):
        if argument[:1] == "@" and not argument.endswith(".modmap"):
            response = read_limited(Path(folder, argument[1:]), _COMMAND_MIB)
            arguments += _words(decode(response, "replace"))
        else:
            arguments.append(argument)
    return arguments


def _words(command: str) -> list[str]:
    """Splits a command line as this system's shell would."""
    if sys.platform != "win32":
        return shlex.split(command)
    # A backslash parts folders there, and escapes nothing but a quote.
    words = shlex.shlex(re.sub(r'\\(?!")', r"\\\\", command), posix=True)
    words.whitespace_split, words.commenters, words.quotes = True, "", '"'
    return list(words)
