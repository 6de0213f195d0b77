"""What the sources and a real compiler say, to judge differ by."""

import os
import re
import subprocess
from pathlib import Path

from differ.analysis.chains import Search
from differ.paths import is_external
from tests.support.tools import program

_LEXEME = re.compile(
    r"""R"(\w*)\(.*?\)\1"|//[^\n]*|/\*.*?\*/|^[ \t]*#[ \t]*include[ \t]*<[^>\n]*>"""
    r"""|"(?:\\.|[^\\"\n])*"|(?<![0-9a-fA-F])'(?:\\.|[^\\'\n])+'""",
    re.S | re.M,
)


def spellings_in(source):
    """Returns what a source file's #include lines spell, in every branch but `#if 0`."""
    text = Path(source).read_text("latin-1").replace("\\\n", "")
    text = _LEXEME.sub(lambda match: " " if match[0][0] in "/R" else match[0], text)
    spellings = set()
    tests = []
    for name, argument in re.findall(r"^[ \t]*#[ \t]*(\w+)[ \t]*(.*?)[ \t]*$", text, re.M):
        if name.startswith("if"):
            tests.append(argument)
        elif name.startswith("el"):
            tests[-1] = "0" if tests[-1] == "1" else argument
        elif name == "endif":
            tests.pop()
        elif name.startswith("include") and "0" not in tests:
            spellings.update(re.findall(r'^["<]([^">]+)', argument))
    return spellings


def predefined_macros(flags, compiler="g++"):
    command = [program(compiler), *flags, "-dM", "-E", "-x", "c++", os.devnull]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def compiled_reach(folder, headers, flags, compiler="g++"):
    """Returns the files below the folder that it opens for each header, if it has no error."""
    command = [program(compiler), *flags, "-I.", "-MM", "-MG", "-x", "c++", *headers]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    reach = {}
    for rule in done.stdout.replace("\\\n", " ").splitlines():
        header, *opened = map(os.path.normpath, rule.partition(": ")[2].split())
        reach[header] = {path for path in opened if Path(folder, path).is_file()} - {header}
    return reach


def proven_and_possible(side, header):
    """Returns the project's files that a header is proven to reach, and those that it may."""
    searches = (Search(extent.edges, [header]) for extent in (side.proven, side.possible))
    return [{node for node in search if not is_external(node)} - {header} for search in searches]


def standard_reach(compiler, headers):
    """Returns the C++ library's own top headers that it opens for each, if it has no error."""
    reach = {}
    for header in headers:
        name, *options = compiler.split()
        command = [name, "-xc++", "-std=gnu++17", *options, "-w", "-M", "-"]
        done = subprocess.run(command, input=f"#include <{header}>", capture_output=True, text=True)
        paths = [Path(word) for word in done.stdout.split()]
        if not done.returncode:
            tops = {path.parent for path in paths if path.name in (header, "iosfwd")}
            reach[header] = {p.name for p in paths if p.parent in tops and not p.suffix} - {header}
    return reach
