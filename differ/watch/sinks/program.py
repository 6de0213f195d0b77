"""A command that gets each report as JSON on its standard input."""

import os
import signal
import subprocess
import threading
from contextlib import suppress

from differ.config.daemon import CommandSink
from differ.report.options import ReportOptions
from differ.store.outbox import QueuedReport
from differ.watch.sinks.base import Blame, DeliveryError, Sink

_BLAME_BY_EXIT = {65: Blame.REPORT, 75: Blame.SINK}  # EX_DATAERR and EX_TEMPFAIL of sysexits.h
# Its input ends when the daemon does, even by SIGKILL. It then kills its process group.
_GUARD = ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]


class ProgramSink(Sink):
    """The commands, and all that they start, run in the process group of a guard."""

    def __init__(self, own: CommandSink, options: ReportOptions) -> None:
        super().__init__(own.label, own.on, ["json"], options)
        self._own = own
        self._lock = threading.Lock()
        self._guard: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def deliver(self, report: QueuedReport) -> None:
        timeout = self._own.timeout
        with self._start(report) as process:
            try:
                process.communicate(report.texts["json"].encode(), timeout)
            except subprocess.TimeoutExpired:
                self._kill_group()
                process.kill()  # it may have left the group
                raise DeliveryError(f"the command took more than {timeout:g} seconds") from None
        if code := process.returncode:
            blame = Blame.SINK if self._is_closed else _BLAME_BY_EXIT.get(code, Blame.UNKNOWN)
            raise DeliveryError(f"the command exited with {code}", blame)

    def close(self) -> None:
        self._is_closed = True
        self._kill_group()

    def _start(self, report: QueuedReport) -> subprocess.Popen[bytes]:
        quiet = subprocess.DEVNULL  # a command's output could repeat a secret
        if self._guard and self._guard.poll() is not None:
            self._kill_group()
        with self._lock:
            if self._is_closed:
                raise DeliveryError("the daemon is stopping", Blame.SINK)
            self._guard = self._guard or subprocess.Popen(
                _GUARD, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
            )
            return subprocess.Popen(
                self._own.command,
                cwd=self._own.folder,
                env={**os.environ, "DIFFER_REPORT_ID": report.id},
                stdin=subprocess.PIPE,
                stdout=quiet,
                stderr=quiet,
                process_group=self._guard.pid,
            )

    def _kill_group(self) -> None:
        with self._lock:
            if guard := self._guard:
                self._guard = None
                with guard, suppress(ProcessLookupError, PermissionError):
                    os.killpg(guard.pid, signal.SIGKILL)
