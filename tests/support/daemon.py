"""The real `differ watch` process, and builds to publish to it."""

import json
import signal
import subprocess
import time

from differ.store.store import Store
from tests.support.process import DIFFER, environment, run_differ

SETTLE = 0.3
QUICK = f"[watch]\nsettle = {SETTLE}\npoll_interval = 0.1\n"


def eventually(condition, what=lambda: "", patience=60):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"It never happened. {what()}"
        time.sleep(0.02)
    return result


def edges_of(report):
    """Returns a report's edges as `+source target` and `-source target`."""
    return [
        f"{sign}{edge['source']} {edge['target']}"
        for sign, key in (("+", "added"), ("-", "removed"))
        for edge in report["edges"][key]
    ]


def step(old, new):
    """Returns those edges from one of the fixture `builds` to another."""
    return [f"+a.h v{new}", f"+b.h w{new}", f"-a.h v{old}", f"-b.h w{old}"]


class Watcher:
    """Runs in `folder`, and may be started again after it has ended."""

    def __init__(self, folder, *arguments, env=None, **popen):
        self.folder = folder
        self.store = Store(folder / "snapshots")
        self._command = [DIFFER, "watch", "--format", "json", *map(str, arguments)]
        self._popen = {"cwd": folder, "env": environment(**env or {}), **popen}
        self._output = folder / ".stdout"
        self._log = folder / ".stderr"
        self.process = None

    def start(self, wait=True):
        starts = self.log.count("Watching")
        with self._output.open("ab") as output, self._log.open("ab") as log:
            self.process = subprocess.Popen(self._command, stdout=output, stderr=log, **self._popen)
        if wait:
            self.until(lambda: self.log.count("Watching") > starts)
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(30)

    def until(self, condition):
        return eventually(condition, lambda: self.log[-3000:])

    @property
    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    @property
    def reports(self):
        return [json.loads(line) for line in self._output.read_text().split("\n")[:-1]]

    @property
    def changes(self):
        return list(map(edges_of, self.reports))

    def stored(self, number):
        """Waits for that many snapshots."""
        self.until(lambda: len(self.store.snapshots()) >= number)

    def reported(self, number):
        self.until(lambda: len(self.reports) >= number)

    def linger(self):
        """Waits long enough for a wrong report to show."""
        time.sleep(3 * SETTLE + 0.5)

    def status(self, code=0):
        return run_differ("status", "-f", "json", cwd=self.folder, code=code).json
