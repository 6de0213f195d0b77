"""Asks a GCC or a Clang about itself. Only a program that the user names on the spot comes here."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from differ.cpp.macros import FREE, UNDEFINED, UNKNOWN_VALUE, Candidates, Macro
from differ.cpp.options import Command
from differ.cpp.platform_sizes import PlatformSizes, measured
from differ.errors import SourceError

_PATIENCE = 30  # seconds
_STANDARD = re.compile(r"--?std\b")
_SEARCH_LIST = re.compile(r"^#include <\.\.\.> search starts here:\n((?: .*\n)*)End of", re.M)
_PLAIN_NAME = re.compile(r"(?:\w[\w.+-]*/)*\w[\w.+-]*")  # it cannot lead out of those folders
_HINT = 'Name a GCC or a Clang, such as g++-12 or "clang++ -stdlib=libc++".'


class Driver:
    """`program` may have options after it, as a shell would take them."""

    def __init__(self, program: str) -> None:
        self._program = program
        self._command = _words(program)
        done = self.run("", "-dM", "-v")
        lines = done.stdout.splitlines()
        defined = (Macro(line[8:].strip()) for line in lines if line.startswith("#define "))
        self.macros = {macro.name: macro for macro in defined}
        listed = _SEARCH_LIST.search(done.stderr)
        if done.returncode or not listed or "__GNUC__" not in self.macros:
            said = [line for line in done.stderr.splitlines() if "error:" in line][:1]
            problem = "cannot preprocess C++" if said else "is neither GCC nor Clang"
            raise SourceError(f"{program} {problem}.", _HINT, details=said)
        folders = (Path(os.path.realpath(line[1:])) for line in listed[1].splitlines())
        self.folders = [folder for folder in dict.fromkeys(folders) if folder.is_dir()]
        self.built_in = cache(self._built_in)

    @property
    def name(self) -> str:
        """Such as "GCC 15.2.0"."""
        gcc = "GCC", "__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"
        clang = "Clang", "__clang_major__", "__clang_minor__", "__clang_patchlevel__"
        family, *parts = clang if "__clang__" in self.macros else gcc
        return f"{family} {'.'.join(''.join(self.macros[part].body) for part in parts)}"

    @property
    def options(self) -> str:
        """Those of its own that can change a macro."""
        own = Command(self._command, os.curdir).options({})
        macros = (
            "-D" + text.replace(" ", "=", 1) if name == "define" else f"-U{text}"
            for name, text in own.macros
        )
        return shlex.join(
            [*([f"-std={own.standard}"] if own.standard else []), *macros, *own.others]
        )

    def run(self, code: str, *options: str) -> subprocess.CompletedProcess[str]:
        """Preprocesses some code, as C++17 unless the program's own options name a standard."""
        program = self._command[0]  # it may only launch the compiler, as ccache does
        usual = [] if any(map(_STANDARD.match, self._command)) else ["-std=gnu++17"]
        try:
            return subprocess.run(
                [*self._command, "-xc++", *usual, *options, "-w", "-E", "-"],
                input=code,
                capture_output=True,
                encoding="utf-8",
                errors="surrogateescape",
                env={**os.environ, "LC_ALL": "C", "LANGUAGE": "en"},
                timeout=_PATIENCE,
            )
        except OSError as error:
            raise SourceError(f"Cannot run {program}: {error.strerror}.", _HINT) from None
        except subprocess.TimeoutExpired:
            problem = f"{self._program} gave no answer in {_PATIENCE} seconds."
            raise SourceError(problem, _HINT) from None

    def sizes_of(self, headers: Sequence[str], is_cpp: bool) -> PlatformSizes:
        """Measures those of the headers that it finds in its own folders."""
        is_of_c = any(_STANDARD.match(word) and "++" not in word for word in self._command)
        language = [] if is_cpp else ["-xc"] if is_of_c else ["-xc", "-std=gnu17"]
        own = [name for name in headers if _PLAIN_NAME.fullmatch(name)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = list(pool.map(lambda name: self.run(f"#include <{name}>", *language), own))
        found = zip(own, runs, strict=True)
        return measured(self.name, {name: run.stdout for name, run in found if not run.returncode})

    def _built_in(self, name: str) -> Candidates:
        """Returns what `__has_builtin` or a call of it is, which no list of macros tells."""
        is_call = name.endswith(")")
        done = self.run(name if is_call else f"#ifdef {name}\n1\n#endif", "-P")
        answer = done.stdout.strip()
        if not is_call:
            return (Macro(f"{name} {UNKNOWN_VALUE}"),) if answer else UNDEFINED
        return (Macro(f"_ {answer}"),) if answer[:1].isdigit() and not done.returncode else FREE


def _words(program: str) -> list[str]:
    if shutil.which(program):
        return [program]
    try:
        words = shlex.split(program, posix=os.name == "posix")
    except ValueError:
        words = [program]
    if not words:
        raise SourceError("No compiler is named.", _HINT)
    return [os.path.expanduser(words[0]), *words[1:]]
