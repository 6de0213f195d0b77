"""The rows about loose maps."""

import random
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks import generate
from benchmarks.measure import DIFFER, Run, at_most, best, in_process, process
from differ.config.daemon import WatchSettings
from differ.doxygen.loader import ReadCache
from differ.doxygen.output import read_output
from differ.tree.folder import FolderTree
from differ.watch.folder import FolderTracker

_numbers = count()


def _snapshot(folder: Path) -> Callable[[], Run]:
    stores = (folder.with_name(f"store-{number}") for number in _numbers)
    return lambda: process(DIFFER, "snapshot", folder, "--store", next(stores))


def _copy(files: Iterable[Path], folder: Path) -> Path:
    folder.mkdir()
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return folder


def cold(folders: list[Path]) -> None:
    for folder in folders:
        script = Path(__file__).with_name("baselines.py")
        own, parsed = best(
            _snapshot(folder), partial(process, sys.executable, script, "maps", folder)
        )
        at_most(f"`snapshot` of Arm NN's {folder.name}, against parsing with lxml", own, parsed, 1)
    files = sorted(folders[0].iterdir())
    parts = {
        "A random half of those maps": random.Random(1).sample(files, len(files) // 2),
        "The first half": files[: len(files) // 2],
        "The second half": files[len(files) // 2 :],
        "Those without the included-by maps": [f for f in files if "__dep__" not in f.name],
        "The included-by maps alone": [f for f in files if "__dep__" in f.name],
    }
    copies = (_copy(own, folders[0].with_name(f"part{n}")) for n, own in enumerate(parts.values()))
    whole, *runs = best(*map(_snapshot, (folders[0], *copies)))
    for what, run in zip(parts, runs, strict=True):
        at_most(f"{what}, against all", run, whole, 2)


def in_the_daemon(folder: Path) -> None:
    """The change is that of a source file which gains a system header, or loses it again."""
    settings = WatchSettings(settle=0)
    tracker = FolderTracker(folder, settings)
    changed = folder / "_abs_layer_8cpp__incl.map"
    lines = changed.read_bytes().splitlines(keepends=True)
    numbers = [int(number) for number in re.findall(rb'"node(\d+)"', b"".join(lines))]
    children = next(n for n in range(1, len(numbers)) if numbers[n] < numbers[n - 1])
    corners = re.search(rb'coords="[^"]*"', lines[2])[0]
    box = b'<area shape="rect" id="node%d" title=" " alt="" %b/>\n' % (max(numbers) + 1, corners)
    versions = [b"".join(lines), b"".join([*lines[: children + 1], box, *lines[children + 1 :]])]

    def change() -> Run:
        versions.reverse()
        changed.write_bytes(versions[0])
        time.sleep(0.3)  # as after settling, when stamps can be trusted
        run = in_process(tracker.look)
        assert tracker.counts.parsed == 1 and not tracker.ready.candidate.graph.warnings
        tracker.accept()
        return run

    time.sleep(0.3)
    tracker.look()
    tracker.accept()
    first, again, idle = best(
        lambda: in_process(FolderTracker(folder, settings).look),
        change,
        lambda: in_process(tracker.look),
    )
    at_most(
        "In the daemon: one changed include in the maps, against a cold read", again, first, 0.1
    )
    at_most("In the daemon: unchanged maps, against the same", idle, first, 0.05)
    read = partial(read_output, cache=ReadCache())
    (reread,) = best(lambda: in_process(lambda: read(FolderTree(folder))))
    at_most("The same, if it has to read them again", reread, first, 0.05)


def tenfold(folder: Path) -> None:
    """Ten copies under other names stand for a project of ten times the size."""
    (large := folder.with_name("tenfold")).mkdir()
    for file in folder.iterdir():
        data = file.read_bytes()
        for copy in range(10):
            own = data.replace(b'href="$', b'href="$p%d_2' % copy)
            own = own.replace(b'<map id="', b'<map id="p%d/' % copy)
            (large / f"p{copy}_2{file.name}").write_bytes(own)
    one, ten = best(_snapshot(folder), _snapshot(large), rounds=3)
    at_most("Ten times the maps", ten, one, 15, mebibytes=400)
    for boxes in (800, 8000):
        generate.write_map(boxes, folder.with_name(str(boxes)))
    small, wide = best(*(_snapshot(folder.with_name(name)) for name in ("800", "8000")))
    at_most("One map of 8,000 boxes, against one of 800", wide, small, 15, mebibytes=400)
