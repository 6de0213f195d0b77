#!/usr/bin/env python3
"""Derives differ/cpp/library.json: the names that each standard and POSIX header gives.

    scripts/derive_platform_names.py gcc-12

preprocesses each header alone, in each version of C and C++, and scans what the compiler prints.
Only names, the outlines of their types, and the values of macros that are integers are kept.
"""

import argparse
import json
import os
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from differ.cpp import headers as standard
from differ.cpp import library
from differ.cpp.expressions import integer_in
from differ.cpp.lexer import split, words_in
from differ.cpp.macros import Macro
from differ.cpp.names import Declaration, Kind, short_name
from differ.cpp.scan.statements import scan
from differ.cpp.scan.stream import Stream

TABLE = Path(library.__file__).with_name("library.json")
FLAGS = {f"c++{year}": ["-xc++", f"-std=gnu++{year}"] for year in (11, 14, 17, 20, 23)}
for _year, _flag in (("89", "89"), ("99", "99"), ("11", "11"), ("17", "17"), ("23", "2x")):
    FLAGS[f"c{_year}"] = ["-xc", f"-std=gnu{_flag}"]
    FLAGS[f"c{_year} _GNU_SOURCE"] = ["-xc", f"-std=gnu{_flag}", "-D_GNU_SOURCE"]
    FLAGS[f"c{_year} strict"] = ["-xc", f"-std=c{_flag}"]
FLAGS |= {name: ["-xc", "-std=c89", f"-D{name}"] for own in library.FEATURES for name in own}
POSIX = """aio arpa/inet cpio dirent dlfcn fcntl fmtmsg fnmatch ftw glob grp iconv langinfo libgen
monetary mqueue net/if netdb netinet/in netinet/tcp nl_types poll pthread pwd regex sched search
semaphore spawn strings sys/ipc sys/mman sys/msg sys/resource sys/select sys/sem sys/shm sys/socket
sys/stat sys/statvfs sys/time sys/times sys/types sys/uio sys/un sys/utsname sys/wait syslog tar
termios ulimit unistd utime utmpx wordexp""".split()
BEYOND_POSIX = """alloca bits/wordsize byteswap cxxabi endian err execinfo features getopt ifaddrs
libintl malloc memory paths sys/cdefs sys/epoll sys/errno sys/eventfd sys/fcntl sys/file sys/inotify
sys/ioctl sys/param sys/poll sys/prctl sys/signal sys/single_threaded sys/syscall sys/sysinfo
sys/sysmacros sys/timeb syscall ucontext bits/stdc++""".split()
HEADERS = [*sorted(standard.HEADERS), *(f"{name}.h" for name in POSIX + BEYOND_POSIX)]
OF_TYPES = ("stddef.h", "stdint.h", "sys/types.h")
_MARKER = re.compile(r'^# \d+ "(.*)".*\n', re.M)
_MACRO = re.compile(r"^#(define|undef) (.*)\n", re.M)
_RESERVED = re.compile(r"(?:^|::)_[_A-Z](?!xit$)")
_NAMED_HEADER = re.compile(r"@headername\{([\w./]+)|[Ii]nclude <([\w./]+)> instead|use <([\w./]+)>")


class Inclusion(NamedTuple):
    """What one header gives, by the file that declares it. A macro's detail is its value."""

    files: dict[Declaration, str]
    members: set[str]
    own_file: str
    mentions: Counter[str]  # of each word in the header's own text


def preprocessed(compiler: str, dialect: str, source: str) -> str | None:
    command = [compiler, *FLAGS[dialect], "-w", "-E", "-dD", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    return None if done.returncode else done.stdout


@cache
def scanned(code: str, is_cpp: bool) -> tuple[list[Declaration], set[str], set[str]]:
    facts = scan(Stream(split(code), lambda _: None), is_cpp=is_cpp, wants_uses=False)
    members = {name for each in facts.classes for name in each.scope.names if is_cpp}
    return [found for found, _ in facts.declarations], members, facts.inline_namespaces


def value_of(macro: Macro, macros: dict[str, tuple[Macro, str]], depth: int = 0) -> str:
    """Returns `()` for a macro with arguments, the integer that it stands for, or else nothing."""
    body = [token for token in macro.body if token not in ("(", ")")]
    if macro.takes_arguments or len(body) != 1:
        return "()" * macro.takes_arguments
    if body[0] in macros and depth < 5:
        return value_of(macros[body[0]][0], macros, depth + 1).strip("()")
    return "" if integer_in(body[0]) is None else body[0]


def inclusion(output: str, is_cpp: bool, header: str = "") -> Inclusion:
    parts = _MARKER.split(output)
    texts, macros = defaultdict(str), {}
    for file, text in zip(parts[1::2], parts[2::2], strict=True):
        for action, rest in _MACRO.findall(text):
            macro = Macro(rest.strip())
            macros[macro.name] = macro, file
            if action == "undef":
                del macros[macro.name]
        texts[file] += _MACRO.sub("", text)
    found = {file: scanned(re.sub(r"\n\s*", "\n", text), is_cpp) for file, text in texts.items()}
    inline = set().union(*(each[2] for each in found.values()))
    files = {Declaration(Kind.MACRO, n, value_of(m, macros)): f for n, (m, f) in macros.items()}
    for file, (declarations, _, _) in found.items():
        for declaration in declarations:
            declaration = library.without_inline(declaration, inline)
            if not _RESERVED.search(declaration.name):
                files.setdefault(declaration, file)
    opened = parts[1::2]
    own = opened[opened.index("<stdin>", 1) + 1 :][:1]
    members = set().union(*(each[1] for each in found.values()))
    outer = (text for file, text in texts.items() if file.endswith(f"/{header}"))
    return Inclusion(files, members, "".join(own), Counter(words_in("".join(outer))))


def inclusions(compiler: str, dialect: str) -> dict[str, Inclusion]:
    """Returns what each header gives, if the compiler has it in that dialect."""
    sources = [f"#include <{header}>\n" for header in HEADERS]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outputs = zip(HEADERS, pool.map(partial(preprocessed, compiler, dialect), sources))  # noqa: B905
        return {
            header: inclusion(text, "++" in dialect, header) for header, text in outputs if text
        }


def predefined(compiler: str, dialect: str) -> set[Declaration]:
    return set(inclusion(preprocessed(compiler, dialect, "") or "", False).files)


@cache
def named_by(file: str) -> str:
    """Returns the header that an internal file tells its readers to include."""
    match = _NAMED_HEADER.search(Path(file).read_text(errors="replace")) if "/" in file else None
    return next(filter(None, match.groups())) if match else ""


def home_of(declaration: Declaration, found: dict[str, Inclusion]) -> str:
    """Returns the header to include for a name: its own, the named one, or its chief user."""
    giving = {header: each for header, each in found.items() if declaration in each.files}

    is_of_c = declaration.kind in (Kind.ALIAS, Kind.TYPE) and "::" not in declaration.name

    def rank(header: str) -> tuple[object, ...]:
        file = giving[header].files[declaration]
        is_own = file == giving[header].own_file or file.endswith(f"/include/{header}")
        is_iso = header in standard.HEADERS
        is_foreign = header.removesuffix(".h") in BEYOND_POSIX
        stem = Path(header).stem
        is_named = header in (named_by(file), Path(file).stem) or (
            "::" not in declaration.name and len(stem) > 3 and stem in Path(file).stem
        )
        mentions = giving[header].mentions[declaration.name] if is_of_c else 0
        return (
            not is_own,
            not (is_own and header in OF_TYPES and declaration.kind is Kind.ALIAS),
            not is_named,
            is_foreign,
            -mentions,
            not is_iso,
            len(giving[header].files),
        )

    return min(giving, key=rank)


def signatures(compiler: str) -> tuple[dict[Declaration, tuple], set[str]]:
    """Returns each name with its home, its library, and the headers that give it by dialect."""
    givers = defaultdict(lambda: dict.fromkeys(FLAGS, 0))
    homes, in_c_library, members, macros = defaultdict(Counter), set(), set(), {}
    for dialect in FLAGS:
        macros[dialect] = predefined(compiler, dialect)
        found = inclusions(compiler, dialect)
        print(dialect, len(found), "headers")
        for header, each in found.items():
            members |= each.members
            for declaration, file in each.files.items():
                if declaration not in macros[dialect]:
                    givers[declaration][dialect] |= 1 << HEADERS.index(header)
                    if "/c++/" not in file:
                        in_c_library.add(declaration)
        for declaration in (d for d, masks in givers.items() if masks[dialect]):
            # The usual dialects decide, and the others only where a name is theirs alone.
            is_usual = "gnu" in FLAGS[dialect][1] and "89" not in dialect
            homes[declaration][home_of(declaration, found)] += len(FLAGS) if is_usual else 1
    described = {
        declaration: (
            homes[declaration].most_common(1)[0][0],
            declaration not in in_c_library,
            *masks.values(),
        )
        for declaration, masks in givers.items()
    }
    return described, members


def words(declarations: Iterator[Declaration] | set[Declaration] | list[Declaration]) -> str:
    written = (f"{name}={detail}" if detail else name for _, name, detail in declarations)
    return " ".join(sorted(word.replace(" ", ",") for word in written))


def derive(compiler: str) -> str:
    described, members = signatures(compiler)
    groups = defaultdict(lambda: defaultdict(list))
    for declaration, signature in described.items():
        groups[signature][declaration.kind.value].append(declaration)
    masks = sorted({mask for signature in groups for mask in signature[2:]})
    numbers = {mask: number for number, mask in enumerate(masks)}
    rows = [
        [home, is_cpp, [numbers[m] for m in own], {k: words(v) for k, v in sorted(kinds.items())}]
        for (home, is_cpp, *own), kinds in sorted(groups.items())
    ]
    version = {d.name: d.detail for d in described if d.kind is Kind.MACRO}
    table = {
        "source": f"libstdc++ {version['_GLIBCXX_RELEASE']} and glibc "
        f"{version['__GLIBC__']}.{version['__GLIBC_MINOR__']}",
        "headers": " ".join(HEADERS),
        "members": " ".join(sorted(members & {short_name(d.name) for d in described})),
        "columns": list(FLAGS),
        "givers": [f"{mask:x}" for mask in masks],
        "groups": rows,
    }

    def written(value: object) -> str:
        if not isinstance(value, list):
            return json.dumps(value)
        return "[\n" + ",\n".join(json.dumps(row, separators=(",", ":")) for row in value) + "]"

    return "{" + ",\n".join(f'"{key}": {written(value)}' for key, value in table.items()) + "}\n"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("compiler", help="a GCC driver that has C++, with libstdc++ and glibc")
    TABLE.write_text(derive(parser.parse_args().compiler), "utf-8")


if __name__ == "__main__":
    main()
