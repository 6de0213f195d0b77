"""A group of processes that ends when the daemon does, in whatever way that ends."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_QUIET = subprocess.DEVNULL  # a command's output could repeat a secret

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    import psutil

    _KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
    _KERNEL.CreateJobObjectW.restype = _KERNEL.OpenProcess.restype = wintypes.HANDLE
    _EXTENDED_LIMITS = 9
    _KILL_ON_CLOSE = 0x2000
    _SET_QUOTA_AND_TERMINATE = 0x0101
    _SUSPENDED = 0x4

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("counters", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    class ProcessGroup:
        """A job, whose one handle the system closes with the daemon."""

        is_alive = True

        def __init__(self) -> None:
            self._job = wintypes.HANDLE(_KERNEL.CreateJobObjectW(None, None))
            limits = _Limits(flags=_KILL_ON_CLOSE)
            size = ctypes.sizeof(limits)
            if not _KERNEL.SetInformationJobObject(
                self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size
            ):
                raise ctypes.WinError(ctypes.get_last_error())

        def start(
            self, command: Sequence[str], folder: Path, environment: Mapping[str, str]
        ) -> subprocess.Popen[bytes]:
            # Windows would look for it in the daemon's folder, and for no script.
            beside = os.path.abspath(folder / command[0])
            program = shutil.which(beside) or shutil.which(command[0])
            process = subprocess.Popen(
                [program or command[0], *command[1:]],
                cwd=folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=_QUIET,
                stderr=_QUIET,
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP | _SUSPENDED,
            )
            handle = wintypes.HANDLE(_KERNEL.OpenProcess(_SET_QUOTA_AND_TERMINATE, 0, process.pid))
            _KERNEL.AssignProcessToJobObject(self._job, handle)
            _KERNEL.CloseHandle(handle)
            psutil.Process(process.pid).resume()  # only now, so that all it starts is in the job
            return process

        def kill(self) -> None:
            _KERNEL.TerminateJobObject(self._job, 1)
            _KERNEL.CloseHandle(self._job)

else:
    import signal

    # Its input ends when the daemon does, even by SIGKILL. It then kills its process group.
    _GUARD = ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]

    class ProcessGroup:
        """The process group of a guard."""

        def __init__(self) -> None:
            self._guard = subprocess.Popen(
                _GUARD, stdin=subprocess.PIPE, stdout=_QUIET, stderr=_QUIET, process_group=0
            )

        @property
        def is_alive(self) -> bool:
            return self._guard.poll() is None

        def start(
            self, command: Sequence[str], folder: Path, environment: Mapping[str, str]
        ) -> subprocess.Popen[bytes]:
            return subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=_QUIET,
                stderr=_QUIET,
                process_group=self._guard.pid,
            )

        def kill(self) -> None:
            with self._guard, suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGKILL)
