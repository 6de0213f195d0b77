"""Measures differ against its targets: python -m benchmarks [GROUP...]."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, product
from pathlib import Path

import psutil

import differ
from benchmarks import generate, inputs
from benchmarks import maps as loose_maps
from benchmarks import soak as model
from benchmarks.endurance import endure
from benchmarks.growth import tenfold
from benchmarks.measure import DIFFER, Run, at_most, best, faster, in_process, process, row
from benchmarks.server import SiteServer
from differ.config.daemon import WatchSettings
from differ.config.places import PlainSources
from differ.config.web import WebSettings
from differ.model.graph import Coverage, File, Graph, Include, by_target
from differ.watch.folder import FolderTracker
from differ.watch.plain import PlainTracker

_stores = count()


def _armnn(scratch: Path, name: str = "published") -> Path:
    if "DIFFER_TEST_DATA" not in os.environ:
        raise SystemExit("This group needs DIFFER_TEST_DATA.")
    with tarfile.open(Path(os.environ["DIFFER_TEST_DATA"], "armnn", f"{name}.tar.xz")) as archive:
        archive.extractall(scratch, filter="data")
    return scratch / name


def _snapshot(source: Path, scratch: Path):
    return lambda: process(DIFFER, "snapshot", source, "--store", f"s{next(_stores)}", cwd=scratch)


def _baseline(name: str, folder: Path):
    return partial(process, sys.executable, Path(__file__).with_name("baselines.py"), name, folder)


def xml(scratch: Path) -> None:
    folder = inputs.llvm_xml(16) / "xml"
    own, whole = best(_snapshot(folder, scratch), _baseline("xml", folder))
    faster("`snapshot` of LLVM 16's XML, against whole-file lxml", own, whole, 8)
    faster("The same, against doxmlparser", own, _baseline("doxmlparser", folder)(), 57)


def sources(scratch: Path) -> None:
    folder = shutil.copytree(inputs.llvm_headers(16), scratch / "llvm")
    (scratch / "Doxyfile").write_text(f"{inputs.COMMON}OUTPUT_DIRECTORY = {scratch}/docs\n")
    doxygen = process(inputs.DOXYGEN, scratch / "Doxyfile", cwd=folder)
    generate.commit_changes(folder, 100)

    def snapshot(source: str):
        store = scratch / f"s{next(_stores)}"
        return process(DIFFER, "snapshot", source, "--store", store, cwd=folder)

    forms = ".", "git:HEAD~100..HEAD", inputs.boost_headers()
    own, commits, boost = best(*(partial(snapshot, f"src:{form}") for form in forms), rounds=3)
    faster("`snapshot src:` of LLVM 16's headers, against Doxygen", own, doxygen, 25)
    at_most("A range of 100 commits of them, against that one snapshot", commits, own, 10)
    at_most("Boost's headers, against the same", boost, own, 15, mebibytes=500)


def breaks(scratch: Path) -> None:
    for version in (13, 14):
        options = "--names", "--name", version
        process(DIFFER, "snapshot", inputs.llvm_support_xml(version), *options, cwd=scratch)
    root, library = inputs.llvm_headers(13), inputs.llvm_support_headers(13)
    headers = [path.relative_to(root) for path in sorted(root.glob("llvm/**/*.h"))]
    units = [path for path in headers if not (library / path).exists()]
    store = "--store", scratch / "snapshots"
    own = process(DIFFER, "breaks", "13", "14", *units, "-I.", *store, cwd=root)
    compiler = "g++", "-std=c++17", "-fsyntax-only", "-w", "-I.", f"-I{library}", "-xc++"
    sample = [process(*compiler, unit, cwd=root) for unit in random.Random(1).sample(units, 60)]
    compiled = Run(sum(run.seconds for run in sample) / len(sample) * len(units))
    what = f"`breaks` on {len(units):,} headers of LLVM 13, against `g++ -fsyntax-only`"
    faster(what, own, compiled, 200)


def weight(scratch: Path) -> None:
    root = inputs.llvm_headers(16)
    headers = sorted(root.glob("llvm/**/*.h"))
    options = "-std=c++17", f"-I{root}", f"-I{root.parent}/llvm-c-16", "-xc++"
    entries = [
        {"directory": str(root), "file": str(h), "arguments": ["clang++", *options, "-c", str(h)]}
        for h in headers
    ]
    (scratch / "compile_commands.json").write_text(json.dumps(entries))
    database = f"-compilation-database={scratch}/compile_commands.json"
    for copy in range(10):
        shutil.copytree(root / "llvm", scratch / "ten" / f"llvm{copy}")
        for file in (
            path for path in (scratch / "ten" / f"llvm{copy}").rglob("*") if path.is_file()
        ):
            file.write_bytes(
                re.sub(rb"\b(llvm(?=/)|LLVM(?=_))", rb"\g<1>%d" % copy, file.read_bytes())
            )
    run = partial(process, DIFFER, "weight", cwd=scratch)
    own, scan, tenfold = best(
        partial(run, f"src:{root}", "--no-names"),
        partial(process, "clang-scan-deps-19", database, "-j", 1),
        partial(run, "src:ten", "--no-names"),
        rounds=2,
    )
    faster("`weight --no-names` on LLVM 16's headers, against clang-scan-deps", own, scan, 5)
    at_most("Ten copies of them, against one", tenfold, own, 15)
    cleaner = "clang-include-cleaner-19", "--print=changes", "-p", scratch
    sample = [process(*cleaner, header) for header in random.Random(1).sample(headers, 30)]
    cleaned = Run(sum(run.seconds for run in sample) / len(sample) * len(headers))
    faster("`weight` with names, against clang-include-cleaner", run(f"src:{root}"), cleaned, 50)


def pages(scratch: Path) -> None:
    site = _armnn(scratch)
    own, whole = best(_snapshot(site / "21.05", scratch), _baseline("pages", site / "21.05"))
    faster("`snapshot` of Arm NN 21.05's pages, against whole-file lxml", own, whole, 6)
    for name in ("21.02", "21.05"):
        process(DIFFER, "snapshot", site / name, "--name", name, cwd=scratch)
    imports, diff, usage = best(
        partial(process, sys.executable, "-c", "import networkx, rich.console"),
        partial(process, DIFFER, "diff", cwd=scratch),
        partial(process, DIFFER, "--help"),
    )
    at_most(
        "`diff` of two stored Arm NN releases, against importing networkx and rich",
        diff,
        imports,
        1.5,
    )
    at_most("`--help`, against the same", usage, imports, 0.5)
    version, bare = best(
        partial(process, DIFFER, "--version"), partial(process, sys.executable, "-c", "pass")
    )
    at_most("`--version`, against `python -c pass`", version, bare, 5)


def conditions(scratch: Path) -> None:
    sides = [inputs.conda_docs("asio", version) for version in ("1.28.2", "1.36.0")]
    diff, *shows = best(
        partial(process, DIFFER, "diff", *sides),
        *(partial(process, DIFFER, "show", side) for side in sides),
        rounds=2,
    )
    both = Run(sum(run.seconds for run in shows))
    at_most("`diff` of two releases of asio, against a `show` of both", diff, both, 2)


def again(scratch: Path) -> None:
    """What the cache and the second core save."""
    sources = shutil.copytree(inputs.llvm_headers(16), scratch / "llvm")
    (scratch / "differ.toml").write_text('[source]\npublic = ["llvm/**"]\n')
    edited = shutil.copytree(sources, scratch / "edited") / "llvm" / "IR" / "Module.h"
    edited.write_text(edited.read_text().replace("#include <vector>\n", ""))
    for what, command in {
        "`show` of LLVM 16's XML": ("show", inputs.llvm_xml(16) / "xml"),
        "`show` of Arm NN's pages": ("show", _armnn(scratch) / "21.05"),
        "`show src:` of Boost's headers": ("show", f"src:{inputs.boost_headers()}"),
        "`check` of one edit to LLVM's headers": ("check", "src:edited", "--against", "src:llvm"),
    }.items():
        run = partial(process, DIFFER, *command, cwd=scratch)
        first = run(cache=scratch / "cache")
        cold, warm, single = best(
            run,
            partial(run, cache=scratch / "cache"),
            partial(process, "taskset", "-c", 0, DIFFER, *command, cwd=scratch),
            rounds=1 if first.seconds > 5 else 7,
        )
        at_most(f"{what}, a second time, against the first", warm, cold, 1)
        walls = f"{cold.wall:.2f} s; on one core {single.wall:.2f} s"
        row("The first time, in wall time", walls, f"{cold.wall / single.wall:.2f}x", "", True)


def incremental(scratch: Path) -> None:
    site = _armnn(scratch) / "21.05"
    settings = WatchSettings(settle=0)
    tracker = FolderTracker(site, settings)
    page = site / "_abs_8hpp.xhtml"

    def look():
        time.sleep(0.3)  # as after settling, when stamps can be trusted
        return in_process(tracker.look)

    def rebuilt():
        page.write_bytes(page.read_bytes().replace(b"#include &lt;", b"#include &lt;x", 1))
        for file in site.iterdir():
            file.write_bytes(file.read_bytes())
        run = look()
        assert tracker.counts.parsed == 1, tracker.counts
        tracker.accept()
        return run

    look()
    tracker.accept()
    cold, again, idle = best(lambda: in_process(FolderTracker(site, settings).look), rebuilt, look)
    at_most(
        "In the daemon: a rebuilt site, one page parsed, against a cold read", again, cold, 0.25
    )
    at_most("In the daemon: a rescan of an untouched site, against the same", idle, cold, 0.1)
    _one_changed_source(scratch)


def _one_changed_source(scratch: Path) -> None:
    folder = shutil.copytree(inputs.llvm_headers(16), scratch / "llvm")
    header = folder / "llvm" / "IR" / "Module.h"
    texts = [header.read_text(), header.read_text().replace("#include <vector>\n", "")]
    follow = partial(
        PlainTracker, PlainSources((folder,)), differ.Config(watch=WatchSettings(settle=0))
    )
    tracker = follow()

    def changed():
        texts.reverse()
        header.write_text(texts[0])
        time.sleep(0.3)
        run = in_process(tracker.look)
        tracker.accept()
        return run

    changed()
    cold, again = best(lambda: in_process(follow().look), changed)
    at_most("In the daemon: one changed header of LLVM, against a cold read", again, cold, 0.1)


def maps(scratch: Path) -> None:
    folders = [_armnn(scratch, name) for name in ("maps-21.02", "maps-21.08")]
    loose_maps.cold(folders)
    loose_maps.tenfold(folders[0])
    loose_maps.in_the_daemon(folders[0])


def scale(scratch: Path) -> None:
    commands: dict[str, list] = {}
    for files in (10_000, 100_000):
        folder = scratch / str(files)
        old = generate.project(files)
        new = generate.edited(old, files // 1000)
        generate.write_xml(old, folder / "xml")
        (folder / "differ.toml").write_text('[source]\npublic = ["include/**"]')
        process(DIFFER, "snapshot", "xml", "--name", "old", cwd=folder)
        generate.write_xml(new, folder / "xml", [path for path in new if new[path] != old[path]])
        process(DIFFER, "snapshot", "xml", "--name", "new", cwd=folder)
        commands.setdefault("snapshot", []).append(_snapshot(folder / "xml", folder))
        for command in ("check new --against old", "diff old new", "notes old new"):
            run = partial(process, DIFFER, *command.split(), cwd=folder)
            commands.setdefault(command.split()[0], []).append(run)
    for name, runs in commands.items():
        small, large = best(*runs, rounds=2)
        at_most(
            f"`{name}` at 100,000 files, against 10,000",
            large,
            small,
            15 if name in ("snapshot", "check") else 25,
        )


def _graph(includes: generate.Includes) -> Graph:
    def file(path: str, targets: list[str]) -> File:
        lines = by_target(Include(t, t.partition("/")[2] or t[1:-1]) for t in targets)
        return File(path, Coverage.COMPLETE, lines, page=path.rpartition("/")[2] + ".html")

    return Graph({path: file(path, targets) for path, targets in includes.items()})


def history(scratch: Path) -> None:
    store = differ.Store(scratch / "many")
    includes = generate.project(1450, 0, 5)
    sizes = []
    for number in range(1000):
        store.add(_graph(includes), f"v{number}")
        includes = generate.edited(includes, 10, seed=number)
        sizes.append(store.database.path.stat().st_size)
        if number == 1:
            shutil.copytree(store.folder, scratch / "two")
    ratio = sizes[-1] / sizes[0]
    measured = f"{sizes[-1] >> 10:,} KiB; baseline {sizes[0] >> 10:,} KiB"
    row(
        "Space for 1,000 snapshots, against one", measured, f"{ratio:.2f}x", "at most 3", ratio <= 3
    )
    for command in (["diff", "v0", "v1"], ["history", list(includes)[700]]):
        many, two = best(
            *(
                partial(process, DIFFER, *command, "--store", s, cwd=scratch)
                for s in ("many", "two")
            )
        )
        at_most(f"`{command[0]}` on the oldest of 1,000, against two stored", many, two, 1.3)


def daemon(scratch: Path) -> None:
    includes = generate.project(1450, 0, 5)
    doxyfile = (
        "INPUT = include src\nRECURSIVE = YES\nEXTRACT_ALL = YES\nHAVE_DOT = NO\nQUIET = YES\n"
    )
    (scratch / "Doxyfile").write_text(doxyfile + "GENERATE_LATEX = NO\nOUTPUT_DIRECTORY = docs\n")
    command = [DIFFER, "watch", "docs", "--format", "json"]
    watcher = psutil.Popen(command, cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        delays = []
        for number in range(4):
            generate.write_sources(includes := generate.edited(includes, 2, number), scratch)
            subprocess.run(["doxygen"], cwd=scratch, check=True, capture_output=True)
            ended = time.monotonic()
            if number:
                watcher.stdout.readline()
                delays.append(time.monotonic() - ended)
            time.sleep(3)
        measured = ", ".join(f"{delay:.2f} s" for delay in delays)
        row(
            "From Doxygen's exit to the report, 1,450 files",
            measured,
            f"{max(delays):.2f} s",
            "at most 2 s",
            max(delays) <= 2,
        )
        before = sum(watcher.cpu_times()[:2])
        time.sleep(30)
        share = (sum(watcher.cpu_times()[:2]) - before) / 30
        row(
            "The idle daemon, over 30 s",
            f"{share * 30:.2f} s of CPU",
            f"{share:.2%} of a core",
            "under 1%",
            share < 0.01,
        )
    finally:
        watcher.terminate()
        watcher.wait()


def endurance(scratch: Path) -> None:
    outcome = endure(scratch, builds=500, seed=0)
    memory = ", ".join(f"{usage.memory / 2**20:.1f}" for usage in outcome.usage)
    last = outcome.usage[-1]
    measured = f"{memory} MiB; {last.threads} threads, {last.open_files} files"
    result = f"failed: {outcome.mistakes}" if outcome.mistakes else "each stored and delivered once"
    row("One daemon through 500 builds", measured, result, "no mistake", not outcome.mistakes)
    growth = (last.memory - outcome.usage[1].memory) / 2**20
    row("Its growth in the second half", measured, f"{growth:.1f} MiB", "at most 1", growth <= 1)


def address(scratch: Path) -> None:
    with SiteServer(_armnn(scratch)) as server:
        server.delay = 0.05

        def read(connections: int) -> float:
            (scratch / "differ.toml").write_text(
                f"[web]\nconnections = {connections}\ncache_mib = 0"
            )
            started = time.monotonic()
            process(DIFFER, "show", f"{server.url}/21.05/", cwd=scratch)
            return time.monotonic() - started

        os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"
        usual, serial = read(WebSettings().connections), read(1)
    what = "Arm NN 21.05 by address, 50 ms a reply, against one request after another"
    measured = f"{usual:.1f} s; baseline {serial:.1f} s; {len(server.requests) // 2:,} requests"
    row(what, measured, f"{usual / serial:.2f}x as long", "at most 0.2", usual <= serial / 5)


def soak(scratch: Path) -> None:
    def run(case: tuple[str, bool]):
        (folder := scratch / "-".join(map(str, case))).mkdir()
        return model.soak(folder, *case, steps=40, seed=7)

    with ThreadPoolExecutor() as pool:  # most of the time is spent waiting
        outcomes = list(pool.map(run, product(("single", "releases"), (False, True))))
    counts = sum((outcome.counts for outcome in outcomes), Counter())
    mistakes = [mistake for outcome in outcomes for mistake in outcome.mistakes]
    measured = ", ".join(f"{number} {what}" for what, number in sorted(counts.items()))
    row("The soak", measured, f"{len(mistakes)} mistakes {mistakes}", "none", not mistakes)


GROUPS = {
    group.__name__: group
    for group in (
        xml,
        sources,
        breaks,
        weight,
        pages,
        conditions,
        again,
        tenfold,
        incremental,
        maps,
        scale,
        history,
        address,
        daemon,
        endurance,
        soak,
    )
}

# A run of all groups leaves out those on real input, unless its variable is set.
SWITCHES = {
    "xml": "DIFFER_TEST_PACKAGES",
    "sources": "DIFFER_TEST_PACKAGES",
    "breaks": "DIFFER_TEST_PACKAGES",
    "weight": "DIFFER_TEST_PACKAGES",
    "conditions": "DIFFER_TEST_PACKAGES",
    "again": "DIFFER_TEST_DATA",
    "pages": "DIFFER_TEST_DATA",
    "maps": "DIFFER_TEST_DATA",
    "address": "DIFFER_TEST_DATA",
    "incremental": "DIFFER_TEST_DATA",
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - GROUPS.keys():
        raise SystemExit(f"No group {', '.join(unknown)}. Choose from {', '.join(GROUPS)}.")
    os.environ["DIFFER_CACHE"] = (cache := tempfile.TemporaryDirectory()).name
    print("| What | Measured | Result | Target |\n|---|---|--:|---|")
    for name in sys.argv[1:] or GROUPS:
        if not sys.argv[1:] and name in SWITCHES and not os.environ.get(SWITCHES[name]):
            print(f"Skipped {name}: {SWITCHES[name]} is not set.", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as temporary:
            GROUPS[name](Path(temporary))
