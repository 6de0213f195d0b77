"""systemd's notification protocol. Outside systemd, all of it does nothing."""

import os
import socket
import sys
import time
from contextlib import suppress


def notify(*fields: str) -> None:
    """Sends systemd the fields, each `NAME=VALUE`."""
    if sys.platform == "win32":
        return
    if address := os.environ.get("NOTIFY_SOCKET"):
        message = "\n".join(" ".join(field.splitlines()) for field in fields)
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            channel.sendto(
                message.encode(errors="replace"),
                "\0" + address[1:] if address[0] == "@" else address,
            )


def notify_reloading() -> None:
    """Tells systemd that a reload has begun."""
    notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")


def ping() -> None:
    """Tells systemd's watchdog, if it expects that, that this process is alive."""
    if ping_interval():
        notify("WATCHDOG=1")


def ping_interval() -> float | None:
    """Returns the seconds between two `WATCHDOG=1`, if systemd expects them of this process."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    is_ours = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
    return (
        int(microseconds) / 2e6
        if microseconds.isdecimal() and int(microseconds) and is_ours
        else None
    )
