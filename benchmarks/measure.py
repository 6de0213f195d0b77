"""Times whole processes, and prints each result as a row beside its target."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

DIFFER = str(Path(sys.executable).with_name("differ"))
# A child's peak memory starts at its parent's, so a small process is the parent.
_LAUNCHER = """import os, sys, time
started = time.monotonic()
if not (pid := os.fork()):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.execvp(sys.argv[1], sys.argv[1:])
_, status, used = os.wait4(pid, 0)
print(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss / 1024,
    time.monotonic() - started)"""


class Run(NamedTuple):
    seconds: float  # of CPU
    mebibytes: float = 0  # at the peak
    wall: float = 0


def process(*command: object, cwd: Path | None = None, cache: Path | None = None) -> Run:
    """Runs a command, and returns what it used. differ's cache is empty, unless one is given."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as empty:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
            cwd=cwd,
            capture_output=True,
            text=True,
            env=environment | {"DIFFER_CACHE": str(cache or empty)},
        )
    code, *figures = done.stdout.split()
    if code not in ("0", "1") or "Traceback" in done.stderr:
        raise subprocess.SubprocessError(f"{command}: {done.stderr}")
    return Run(*map(float, figures))


def in_process(work: Callable[[], object]) -> Run:
    """Does the work here, with an empty cache on disk, and returns the time that it took."""
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, DIFFER_CACHE=empty):
        started = time.process_time()
        work()
        return Run(time.process_time() - started)


def best(*contenders: Callable[[], Run], rounds: int = 7) -> list[Run]:
    """Returns each one's best run. They take turns, so that a busy spell hits all alike."""
    runs = [[contender() for contender in contenders] for _ in range(rounds)]
    return [min(own) for own in zip(*runs, strict=True)]


def row(what: str, measured: str, result: str, target: str, is_met: bool) -> None:
    """Prints a row of the table."""
    print(
        f"| {what} | {measured} | {result} | {target}{'' if is_met else ', MISSED'} |", flush=True
    )


def _times(own: Run, baseline: Run) -> str:
    memory = f", {own.wall:.2f} s of wall time, {own.mebibytes:,.0f} MiB" if own.mebibytes else ""
    return f"{own.seconds:.3f} s{memory}; baseline {baseline.seconds:.3f} s"


def faster(what: str, own: Run, baseline: Run, target: float) -> None:
    """Prints a row whose target is to be that many times as fast as the baseline."""
    ratio = baseline.seconds / own.seconds
    row(
        what,
        _times(own, baseline),
        f"{ratio:.1f}x as fast",
        f"at least {target:g}",
        ratio >= target,
    )


def at_most(what: str, own: Run, baseline: Run, target: float, mebibytes: int = 1024) -> None:
    """Prints a row whose target is to take at most that many times as long, in that memory."""
    ratio = own.seconds / baseline.seconds
    is_met = ratio <= target and own.mebibytes < mebibytes
    row(what, _times(own, baseline), f"{ratio:.2f}x as long", f"at most {target:g}", is_met)
