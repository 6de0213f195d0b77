#!/usr/bin/env python3
"""Holds what differ reads in plain sources to what the compiler opens, as a row of a table.

    scripts/accuracy_of_sources.py FOLDER[,FOLDER...] [OPTION OF g++...]

runs `g++ -M` on each header in the first folder. differ is not told the options. A pair is a header
and a file of the project that it reaches. Headers that do not preprocess alone are left out.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import differ
from differ.analysis.chains import Search
from differ.model.side import Side
from differ.paths import Edge, is_external, is_fragment, is_header


class Accuracy(NamedTuple):
    headers: int
    pairs: int  # that the compiler has
    wrong: set[Edge]  # proven, and not the compiler's
    open: set[Edge]  # the compiler's, and only possible
    missed: set[Edge]  # the compiler's, and ruled out


def opened(header: Path, options: list[str]) -> list[str] | None:
    """Returns the files that g++ opens for a header, unless it fails."""
    command = ["g++", "-xc++", *options, "-w", "-M", "-"]
    code = f'#include "{header}"\n'
    done = subprocess.run(command, input=code, capture_output=True, text=True)
    return None if done.returncode else done.stdout.replace("\\\n", " ").split()[1:]


def accuracy(folders: list[Path], options: list[str], step: int = 1) -> Accuracy:
    """Takes every `step`th header."""
    graph = differ.read_source("src:" + ",".join(map(str, folders)))
    places = {
        os.path.realpath(folder / path): path
        for folder in reversed(folders)
        for path in graph.files
        if (folder / path).is_file()
    }
    headers = [
        path
        for path in graph.files
        if is_header(path) and not is_fragment(path) and (folders[0] / path).is_file()
    ][::step]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = pool.map(lambda path: opened((folders[0] / path).absolute(), options), headers)
    truth = {header: files for header, files in zip(headers, found, strict=True) if files}
    side = Side(graph)
    real = {
        Edge(header, path)
        for header, files in truth.items()
        for path in map(places.get, map(os.path.realpath, files))
        if path not in (None, header)
    }
    proven, possible = (
        {
            Edge(header, node)
            for header in truth
            for node in Search(extent.edges, [header])
            if node != header and not is_external(node)
        }
        for extent in (side.proven, side.possible)
    )
    return Accuracy(len(truth), len(real), proven - real, real & possible - proven, real - possible)


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        raise SystemExit(__doc__)
    folders = [Path(name) for name in sys.argv[1].split(",")]
    result = accuracy(folders, sys.argv[2:])
    share = len(result.open) / max(result.pairs, 1)
    print("| Sources | Headers | Pairs | Wrong | Left open | Missed |")
    cells = folders[0].name, result.headers, result.pairs, len(result.wrong), f"{share:.1%}"
    print(f"| {' | '.join(map(str, cells))} | {len(result.missed)} |")
    for what, pairs in (("wrong", result.wrong), ("missed", result.missed), ("open", result.open)):
        for header, path in sorted(pairs)[:5]:
            print(f"{what}: {header} -> {path}", file=sys.stderr)


if __name__ == "__main__":
    main()
