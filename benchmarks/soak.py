"""Drives the real daemon through random builds and mishaps, and holds its reports to a model.

The model knows the sources of each build, and which build each place last had whole.
"""

import json
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.publishing import Build, Publisher, Sources, edited, first_sources
from differ.store.store import Store

_CONFIG = """[source]\npath = "docs"\nlayout = "{layout}"\n[store]\nkeep = 3\n[watch]\nsettle = 0.2
[[sink]]\nkind = "files"\nformats = ["json"]
[[sink]]\nkind = "command"
command = ["sh", "-c", "test ! -e down && cat >.$$ && mv .$$ got-$DIFFER_REPORT_ID"]
"""
_STEPS = ["whole", "whole", "partial", "collapsed", "killed"]
_MISHAPS = ["snapshot", "replace", "remove", "restart", "kill -9", "sink"]
_PATIENCE = 60  # seconds


class Outcome(NamedTuple):
    mistakes: list[str]
    counts: Counter[str]  # of each step and mishap, and of "reports" and "repeats"


class _Daemon:
    """The daemon as a service, or between restarts perhaps as a cron job."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._process: subprocess.Popen | None = None

    def _launch(self, *flags: str) -> subprocess.Popen:
        with open(self._folder / "stdout", "ab") as out, open(self._folder / "log", "ab") as log:
            command = [sys.executable, "-m", "differ", "watch", "--format", "json", *flags]
            return subprocess.Popen(command, cwd=self._folder, stdout=out, stderr=log)

    def start(self) -> None:
        starts = self.log.count("Watching")
        self._process = self._launch()
        self.wait_for(lambda: self.log.count("Watching") > starts, _PATIENCE)

    def stop(self, how: int = signal.SIGTERM) -> bool:
        """Returns whether it was running."""
        process, self._process = self._process, None
        if process:
            process.send_signal(how)
            process.wait()
        return process is not None

    def run_once(self) -> None:
        self._launch("--once").wait()

    def let_it_look(self, has_looked: Callable[[], object], patience: float) -> None:
        if self._process:
            self.wait_for(has_looked, patience)
        else:
            self.run_once()

    def wait_for(self, condition: Callable[[], object], patience: float) -> None:
        deadline = time.monotonic() + patience
        while not condition() and time.monotonic() < deadline:
            assert self._process and self._process.poll() is None, self.log[-2000:]
            time.sleep(0.02)

    @property
    def log(self) -> str:
        log = self._folder / "log"
        return log.read_text() if log.exists() else ""

    @property
    def lines(self) -> list[str]:
        output = self._folder / "stdout"
        return output.read_text().split("\n")[:-1] if output.exists() else []

    @property
    def reports(self) -> list[dict]:
        return list(map(json.loads, dict.fromkeys(self.lines)))


class _Soak:
    def __init__(self, folder: Path, layout: str, as_maps: bool, seed: int) -> None:
        (folder / "work").mkdir()
        (folder / "differ.toml").write_text(_CONFIG.format(layout=layout))
        if layout == "releases":
            (folder / "docs").mkdir()
        self.folder = folder
        self.has_releases = layout == "releases"
        self.rng = random.Random(f"{layout} {as_maps} {seed}")
        self.publisher = Publisher(folder / "work", as_maps, self.rng)
        self.daemon = _Daemon(folder)
        self.store = Store(folder / "snapshots")
        self.sources = first_sources(self.rng)
        self.builds: list[Build] = []
        self.whole: dict[str, Build] = {}  # the last whole build of each place
        self.releases = 0
        self.judged = 0  # reports
        self.outcome = Outcome([], Counter())

    def differ(self, *arguments: object) -> str:
        command = [sys.executable, "-m", "differ", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True).stdout

    def step(self, kind: str, mishaps: list[str]) -> None:
        name = self.choose_place(is_new_allowed=kind != "killed")
        self.outcome.counts.update([kind, *mishaps])
        before, during = mishaps[:1], mishaps[1:]
        for mishap in before:
            self.suffer(mishap, name)
        self.edit()
        build = self.publisher.build(self.sources)
        self.builds.append(build)
        place = self.folder / "docs" / name
        if kind == "collapsed":
            self.collapse(name, build)
        elif kind == "killed" and not self.publisher.as_maps:
            self.kill(name)
            build = self.publisher.build(self.sources)
        elif kind != "whole":
            rest = self.publisher.copy_part(build, place, is_cut=kind == "killed")
            self.look_at_bad_build()
            for file in rest:
                shutil.copyfile(file, place / file.name)
        if kind in ("whole", "collapsed") or (kind == "killed" and not self.publisher.as_maps):
            self.publisher.publish(build, place)
        for mishap in during:
            self.suffer(mishap, name)
        self.expect_report(f"{kind} {name} after {mishaps}", name, build)

    def edit(self) -> None:
        self.sources = edited(
            self.sources, self.rng, self.outcome.counts.total() + len(self.builds)
        )

    def choose_place(self, is_new_allowed: bool) -> str:
        if not self.has_releases:
            return ""
        if self.whole and (not is_new_allowed or self.rng.random() < 0.25):
            return self.rng.choice(sorted(self.whole))
        if self.whole and self.rng.random() < 0.25:
            return self.rng.choice(["main", "pr-12"])
        if self.releases > 1 and self.rng.random() < 0.2:
            return f"v1.{self.rng.randint(1, self.releases - 1)}.{len(self.builds)}"
        self.releases += 1
        return f"v1.{self.releases}"

    def baseline(self, name: str) -> Build | None:
        def numbers(release: str) -> list[int]:
            return list(map(int, release[1:].split(".")))

        below = [
            other
            for other in self.whole
            if other[:1] == "v" and (name[:1] != "v" or numbers(other) < numbers(name))
        ]
        return self.whole.get(name) or self.whole.get(max(below, key=numbers, default=None))

    def suffer(self, mishap: str, name: str) -> None:
        old = self.rng.choice(self.builds).folder
        stored = [snapshot.name for snapshot in self.store.snapshots()]
        if mishap == "snapshot":
            self.differ("snapshot", self.rng.choice([old, self.builds[-1].folder]))
        elif mishap == "replace":
            taken = self.rng.choice([name or "v0.9", *stored[-2:]])
            self.differ("snapshot", old, "--name", taken, "--replace")
        elif mishap == "remove" and stored:
            self.differ("remove", *stored[-self.rng.randint(1, 3) :])
        elif mishap == "sink":
            down = self.folder / "down"
            down.unlink() if down.exists() else down.touch()
        elif mishap in ("restart", "kill -9"):
            time.sleep(self.rng.uniform(0, 0.5))
            self.daemon.stop(signal.SIGTERM if mishap == "restart" else signal.SIGKILL)
            if self.rng.random() < 0.7:
                self.daemon.start()

    def look_at_bad_build(self) -> None:
        """Waits until the daemon has spoken of it. One that it cannot see takes a little longer."""
        said = len(self.daemon.log)
        words = ("unfinished", "Stored", "is as in", "error")
        self.daemon.let_it_look(lambda: any(w in self.daemon.log[said:] for w in words), 7)

    def collapse(self, name: str, build: Build) -> None:
        collapsed = self.publisher.build(self.sources, is_collapsed=True)
        place = self.folder / "docs" / name
        shutil.rmtree(place, ignore_errors=True)
        shutil.copytree(collapsed.folder, place)
        self.daemon.let_it_look(lambda: self.daemon.reports[self.judged :], 7)
        baseline = self.baseline(name)
        assert baseline
        for report in self.take_reports():
            if "scope-shrank" not in [warning["code"] for warning in report["warnings"]]:
                self.outcome.mistakes.append(f"The collapse of {name} was not named.")
            self.check_against_sources(f"collapse of {name}", report, baseline, build)

    def kill(self, name: str) -> None:
        place = self.folder / "docs" / name
        was_running = False
        if self.rng.random() < 0.6:
            was_running = self.daemon.stop()
            self.publisher.run_in_place(self.sources, place)  # whole, but never seen
            self.edit()
        self.publisher.kill_in_place(self.sources, place)
        if was_running:
            self.daemon.start()
        self.look_at_bad_build()
        if self.take_reports():
            self.outcome.mistakes.append(f"A killed build of {name} was reported.")

    def take_reports(self) -> list[dict]:
        reports = self.daemon.reports[self.judged :]
        self.judged += len(reports)
        return reports

    def expect_report(self, step: str, name: str, build: Build) -> None:
        baseline = self.baseline(name)
        self.whole[name] = build
        if baseline is None:
            self.daemon.let_it_look(self.store.snapshots, _PATIENCE)
            return
        plain = _changes(json.loads(self.differ("diff", baseline.folder, build.folder, "-fjson")))
        self.daemon.let_it_look(
            lambda: self.daemon.reports[self.judged :], _PATIENCE if plain else 7
        )
        reports = self.take_reports()
        said = [changes for changes in map(_changes, reports) if changes]
        if said != ([plain] if plain else []) or len(reports) > 1:
            self.outcome.mistakes.append(f"{step}: {len(reports)} reports, {said} for {plain}")
        for report in reports:
            self.check_against_sources(step, report, baseline, build)

    def check_against_sources(self, step: str, report: dict, old: Build, new: Build) -> None:
        moves = {move["old"]: move["new"] for move in report["files"]["moved"]}
        before, after = _edges(old.sources, moves), _edges(new.sources, {})
        true = {("added", *edge) for edge in after - before}
        true |= {("removed", *edge) for edge in before - after}
        if false := {change for change in _changes(report) if change[0] != "file"} - true:
            self.outcome.mistakes.append(f"{step}: the sources lack {sorted(false)}")

    def finish(self) -> None:
        self.daemon.stop()
        (self.folder / "down").unlink(missing_ok=True)
        self.differ("undelivered", "--retry")  # the sink may have gone down between two attempts
        self.daemon.run_once()
        reports = self.daemon.reports

        def received(pattern: str) -> dict[str, dict]:
            files = (json.loads(file.read_text()) for file in self.folder.glob(pattern))
            return {report["id"]: report for report in files}

        by_id = {report["id"]: report for report in reports}
        claims = {
            "no report comes late": not self.take_reports(),
            "the folder has each report": received("reports/*.json") == by_id,
            "the command got each report": received("got-*") == by_id,
            "the store verifies": "Sound" in self.differ("verify"),
            "no bug is logged": "A bug in differ" not in self.daemon.log,
        }
        self.outcome.mistakes.extend(f"Untrue: {c}" for c, holds in claims.items() if not holds)
        repeats = len(self.daemon.lines) - len(reports)
        self.outcome.counts.update(reports=len(reports), repeats=repeats)


def _edges(sources: Sources, moves: dict[str, str]) -> set[tuple[str, str]]:
    return {
        (moves.get(path, path), moves.get(target, target).strip("<>"))
        for path, targets in sources.items()
        for target in targets
    }


def _changes(report: dict) -> set[tuple[str, str, str]]:
    files = report["files"]
    return {
        *(
            (key, e["source"], e["target"])
            for key in ("added", "removed")
            for e in report["edges"][key]
        ),
        *(("file", key, path) for key in ("added", "removed") for path in files[key]),
        *(("file", move["old"], move["new"]) for move in files["moved"]),
    }


def soak(folder: Path, layout: str, as_maps: bool, steps: int, seed: int) -> Outcome:
    """Publishes that many whole builds after the first, most of them after a bad one."""
    run = _Soak(folder, layout, as_maps, seed)
    kinds: list[str] = []
    mishaps: list[str] = []
    try:
        run.daemon.start()
        run.step("whole", [])
        for _ in range(steps):
            # Each kind comes once before any comes again, so that a short run has them all.
            kinds = kinds or run.rng.sample(_STEPS, len(_STEPS))
            mishaps = mishaps or run.rng.sample(_MISHAPS, len(_MISHAPS))
            run.step(kinds.pop(), [mishaps.pop(), mishaps.pop()])
        run.finish()
    finally:
        run.daemon.stop()
    return run.outcome
