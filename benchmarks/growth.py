"""Every command at ten times the size, with and without conditions and names."""

import random
import subprocess
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import DIFFER, at_most, best, process

_SIZES = 150, 1500
_STANDARD = "algorithm array functional map memory string utility vector".split()
_COMMANDS = (
    "snapshot new --store {store}",
    "snapshot new --store {store} --names",
    "show new",
    "why lib/top.h lib/h0.h --in new",
    "dependents lib/h0.h --in new",
    "diff old new",
    "check new --against old",
    "check new --against old --config public.toml",
    "notes old new --no-names",
    "notes old new",
    "weight new --no-names",
    "weight new",
    "breaks old new app",
)


def library(headers: int, share_under_if: float, share_edited: float = 0) -> dict[str, str]:
    """Returns headers that each include four earlier ones, most of them near, and two of C++."""
    chance, editing = random.Random(0), random.Random(1)
    files = {"lib/top.h": f"#pragma once\n#include <lib/h{headers - 1}.h>\n"}
    for number in range(headers):
        near = (max(number - 1 - int(chance.expovariate(1 / 60)), 0) for _ in range(3))
        own = sorted({*near, int(number * chance.random() ** 6)}) if number else []
        lines = []
        for name in (*(f"lib/h{n}.h" for n in own), *chance.sample(_STANDARD, 2)):
            line, macro = f"#include <{name}>\n", f"WITH_{chance.randrange(30)}"
            lines.append(
                f"#ifdef {macro}\n{line}#endif\n" if chance.random() < share_under_if else line
            )
        if editing.random() < share_edited:
            lines.pop(editing.randrange(len(lines)))
        code = f"struct Type{number} {{ int value; }};\nint function{number}(int);\n"
        files[f"lib/h{number}.h"] = "".join(["#pragma once\n", *lines, code])
    return files


def _write(folder: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def _project(folder: Path, headers: int, share_under_if: float) -> Path:
    """Writes Doxygen's pages for two releases, and a user's unit for every tenth header."""
    for name, share_edited in (("old", 0), ("new", 0.03)):
        _write(folder / f"{name}-sources", library(headers, share_under_if, share_edited))
        settings = "GENERATE_XML = NO\nGENERATE_HTML = YES\nSEARCH_INCLUDES = NO\nSEARCHENGINE = NO"
        doxyfile = f"{inputs.COMMON}{settings}\nOUTPUT_DIRECTORY = {folder / name}\n"
        run = partial(subprocess.run, check=True, capture_output=True, text=True)
        run([inputs.DOXYGEN, "-"], input=doxyfile, cwd=folder / f"{name}-sources")
    units = {
        f"app/u{n}.cpp": f"#include <lib/h{n}.h>\nType{n} own;\nType{n // 2} other;\n"
        for n in range(0, headers, 10)
    }
    _write(folder, units | {"public.toml": '[source]\npublic = ["lib/**"]\n'})
    return folder


def tenfold(scratch: Path) -> None:
    for what, share_under_if in (("no `#if`", 0), ("many `#ifdef`s", 0.4)):
        folders = [_project(scratch / f"{n}-{share_under_if}", n, share_under_if) for n in _SIZES]
        for number, command in enumerate(_COMMANDS):
            words = command.format(store=number).split()
            runs = (partial(process, DIFFER, *words, cwd=folder) for folder in folders)
            small, large = best(*runs, rounds=1 if "{store}" in command else 2)
            said = command.replace(" --store {store}", "")
            at_most(f"`{said}`, {what}: 1,500 headers, against 150", large, small, 15)
