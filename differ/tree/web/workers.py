"""A few threads for requests. An executor's would hold up the exit until each had timed out."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

_Result = TypeVar("_Result")


class Workers(Generic[_Result]):
    """Threads that run only while there is work. One failure fails all that is still queued."""

    def __init__(self, threads: int) -> None:
        self._idle = threads
        self._lock = threading.Lock()
        self._queue: deque[tuple[Future[_Result], Callable[[], _Result]]] = deque()

    def add(self, work: Callable[[], _Result]) -> Future[_Result]:
        future = Future[_Result]()
        with self._lock:
            self._queue.append((future, work))
            if self._idle:
                self._idle -= 1
                threading.Thread(target=self._serve, name="requests", daemon=True).start()
        return future

    def fail_queued(self, error: Exception) -> None:
        with self._lock:
            while self._queue:
                self._queue.pop()[0].set_exception(error)

    def _serve(self) -> None:
        while True:
            with self._lock:
                if not self._queue:
                    self._idle += 1
                    return
                future, work = self._queue.popleft()
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
                self.fail_queued(error)


def awaited(future: Future[_Result], on_wait: Callable[[], None] | None) -> _Result:
    """Waits in short steps, since on Windows, Ctrl-C ends no wait."""
    while not future.done():
        if on_wait:
            on_wait()
        wait([future], 0.2)
    return future.result()
