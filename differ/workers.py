"""Shares work out among the cores, where a command may fork and the work is long enough."""

import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import takewhile
from typing import Any, BinaryIO, NoReturn, TypeVar

import msgspec

_MOST_CORES = 4  # more would gain little, and each takes memory
_SAMPLE, _WORTH_IT = 0.02, 0.15  # seconds of work
_Input = TypeVar("_Input")
_Product = TypeVar("_Product")

cores = 1  # a program that calls differ, and the daemon, may have threads that a fork would upset


def use_all_cores() -> None:
    global cores
    if sys.platform == "linux":
        cores = min(len(os.sched_getaffinity(0)), _MOST_CORES)


def shared_out(
    work: Callable[[_Input], _Product],
    items: Sequence[_Input],
    kind: Any,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[_Product]:
    """Is `map` for work that has no effect but its product, whose type is `kind`.

    A share whose process fails is done here, so that an error is raised as it is on one core.
    """

    def shown(position: int) -> _Product:
        if on_progress:
            on_progress(position, len(items))
        return work(items[position])

    products: list[_Product] = []
    started = time.monotonic()
    while len(products) < len(items):
        # The first items show how long the others would take.
        spent, left = time.monotonic() - started, len(items) - len(products)
        if cores > 1 and spent >= _SAMPLE and spent * left >= _WORTH_IT * len(products):
            break
        products.append(shown(len(products)))
    else:
        return products
    own, *others = (range(len(products) + n, len(items), cores) for n in range(cores))
    made = dict(enumerate(products))
    with ExitStack() as stack:
        pipes = [_start(map(work, [items[n] for n in share]), stack) for share in others]
        made.update(zip(own, map(shown, own), strict=True))
        for share, pipe in zip(others, pipes, strict=True):
            with suppress(msgspec.DecodeError):
                made.update(
                    zip(share, msgspec.msgpack.decode(pipe.read(), type=list[kind]), strict=True)
                )
    return [made[n] if n in made else work(item) for n, item in enumerate(items)]


def _start(products: Iterator[object], stack: ExitStack) -> BinaryIO:
    """Has another process make the products, and returns the pipe by which they come."""
    if sys.platform == "win32":
        raise NotImplementedError  # it cannot fork, so `cores` is 1
    reading, writing = os.pipe()
    pipe = stack.enter_context(open(reading, "rb"))  # noqa: SIM115
    parent = os.getpid()
    # Ctrl-C is for the parent, once it knows whom to end.
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        with open(writing, "wb") as result, suppress(OSError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of the thread that draws, which a child never needs
            if child := os.fork():
                stack.callback(_end, child)
            else:
                _work(products, parent, result, pipe)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
    return pipe


def _work(products: Iterator[object], parent: int, result: BinaryIO, pipe: BinaryIO) -> NoReturn:
    try:
        pipe.close()  # or it would wait for ever to write to a parent that was killed
        made = list(takewhile(lambda _: os.getppid() == parent, products))
        result.write(msgspec.msgpack.encode(made))
        result.flush()
    finally:
        os._exit(0)


def _end(child: int) -> None:
    if sys.platform == "win32":
        raise NotImplementedError  # it cannot fork, so `cores` is 1
    with suppress(OSError):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
