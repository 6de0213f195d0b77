"""Publishes many builds to one real daemon, and notes how its usage grows."""

import json
import random
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.generate import Includes, edited, project, write_xml
from differ.store.store import Store
from differ.store.verify import verify

_CONFIG = """[source]\npath = "docs"\n[watch]\nsettle = 0.05
[[sink]]\nkind = "files"\nformats = ["json"]
[[sink]]\nkind = "command"\ncommand = ["sh", "-c", "cat > .$$ && mv .$$ got-$DIFFER_REPORT_ID"]
"""


class Usage(NamedTuple):
    memory: int
    threads: int
    open_files: int


class Outcome(NamedTuple):
    mistakes: list[str]
    usage: list[Usage]  # after each quarter of the builds


def _edges(includes: Includes) -> set[tuple[str, str]]:
    return {(path, target) for path, targets in includes.items() for target in targets}


def endure(folder: Path, builds: int, seed: int) -> Outcome:
    """Publishes that many builds, and returns what came of it."""
    rng = random.Random(seed)
    store = Store(folder / "snapshots")
    (folder / "differ.toml").write_text(_CONFIG)

    def start() -> psutil.Popen:
        with open(folder / "stdout", "ab") as output, open(folder / "stderr", "ab") as log:
            command = [sys.executable, "-m", "differ", "watch", "--format", "json"]
            return psutil.Popen(command, cwd=folder, stdout=output, stderr=log)

    def wait_for(condition) -> None:
        deadline = time.monotonic() + 60
        while not condition():
            if time.monotonic() > deadline or daemon.poll() is not None:
                raise subprocess.SubprocessError((folder / "stderr").read_text()[-2000:])
            time.sleep(0.01)

    graphs = [project(60, seed, 4)]
    usage = []
    daemon = start()
    try:
        for number in range(builds):
            if number:
                graphs.append(edited(graphs[-1], 2, seed=rng.getrandbits(32)))
            write_xml(graphs[-1], folder / "next")
            if number:
                (folder / "docs").rename(folder / "last")
            (folder / "next").rename(folder / "docs")
            if number:
                (folder / "last").rename(folder / "next")
            wait_for(lambda number=number: len(store.snapshots()) > number)
            if (number + 1) % (builds // 4) == 0:
                wait_for(lambda: not store.outbox.backlogs())
                time.sleep(0.5)
                usage.append(
                    Usage(daemon.memory_info().rss, daemon.num_threads(), daemon.num_fds())
                )
        wait_for(lambda: not store.outbox.backlogs())
    finally:
        daemon.terminate()
        daemon.wait()
    lines = (folder / "stdout").read_text().splitlines()
    return Outcome(_mistakes(folder, graphs, lines), usage)


def _mistakes(folder: Path, graphs: list[Includes], lines: list[str]) -> list[str]:
    store = Store(folder / "snapshots")
    stored = [set(store.load(snapshot).edges()) for snapshot in store.snapshots()]
    reports = [json.loads(line) for line in lines]

    def said(report: dict, key: str) -> set[tuple[str, str]]:
        return {
            (e["source"], f"<{e['target']}>" if e["external"] else e["target"])
            for e in report["edges"][key]
        }

    def received(pattern: str) -> dict[str, dict]:
        files = (json.loads(file.read_text() or "{}") for file in folder.glob(pattern))
        return {report.get("id"): report for report in files}

    truth = list(map(_edges, graphs))
    changes = [(new - old, old - new) for old, new in pairwise(truth)]
    by_id = {report["id"]: report for report in reports}
    checks = {
        "each build is stored once": stored == truth,
        "each report is right": [(said(r, "added"), said(r, "removed")) for r in reports]
        == changes,
        "the folder has each report": received("reports/*.json") == by_id,
        "the command got each report": received("got-*") == by_id,
        "the store verifies": verify(store).snapshots == len(graphs),
    }
    return [claim for claim, holds in checks.items() if not holds]
