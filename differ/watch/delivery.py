"""Takes waiting reports to their sinks. Each sink has a thread, so a dead one blocks no other."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from differ.errors import DifferError, StoreError
from differ.store.store import Store
from differ.watch.sinks import Sink

log = logging.getLogger(__name__)
_FIRST_RETRY = 1.0  # seconds; the wait doubles from this to the next
_LAST_RETRY = 300.0


class Courier(threading.Thread):
    """Delivers in order, and forgets a report only after its sink has taken it."""

    def __init__(self, sink: Sink, store: Store, predecessor: threading.Thread | None) -> None:
        super().__init__(name=f"sink {sink.name}", daemon=True)
        self.sink = sink
        self._outbox = store.outbox
        self._predecessor = predecessor
        self.wake = threading.Event()
        self.is_ending = self.is_retired = False
        self._delivered = self._forgotten = 0  # ids of deliveries

    def run(self) -> None:
        if self._predecessor:
            self._predecessor.join()
            self._predecessor = None
        wait = _FIRST_RETRY
        while True:
            self.wake.clear()
            is_last_round = self.is_ending
            is_done = self._round()
            if is_last_round or self.is_retired:
                return
            if is_done:
                wait = _FIRST_RETRY
                self.wake.wait()
                continue
            retry_at = time.monotonic() + wait
            while not self.is_ending and self.wake.wait(retry_at - time.monotonic()):
                self.wake.clear()  # a new report is no reason to try sooner
            if self.is_ending:
                return
            wait = min(wait * 2, _LAST_RETRY)

    def _round(self) -> bool:
        """Delivers all that waits, and returns whether that worked."""
        delivery = None
        try:
            while not self.is_retired:
                self._forget_delivered()
                delivery = self._outbox.next_delivery(self.sink.name, self._delivered)
                if delivery is None:
                    self.sink.refresh()
                    break
                self.sink.deliver(delivery.report)
                self._delivered = delivery.id
                delivery = None
            self._forget_delivered()
        except Exception as error:
            reason = _reason(error)
            log.warning(
                "Could not deliver to %s: %s. It will be tried again.", self.sink.name, reason
            )
            if delivery:
                with suppress(StoreError):
                    self._outbox.mark_failed(delivery, reason)
            return False
        return True

    def _forget_delivered(self) -> None:
        if self._forgotten != self._delivered:
            self._outbox.mark_delivered(self.sink.name, self._delivered)
            self._forgotten = self._delivered


def _reason(error: Exception) -> str:
    """Returns why a delivery failed. Another library's message is left out: it may be secret."""
    if isinstance(error, DifferError):
        return error.message.rstrip(".")
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return type(error).__name__


class Couriers:
    """The couriers of all sinks."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._couriers: dict[str, Courier] = {}

    def serve(self, sinks: Sequence[Sink]) -> None:
        """Starts a courier for each of these sinks, and retires those that ran before."""
        retiring = self._couriers
        for courier in retiring.values():
            courier.is_retired = courier.is_ending = True
            courier.wake.set()
        self._couriers = {
            sink.name: Courier(sink, self._store, retiring.get(sink.name)) for sink in sinks
        }
        for courier in self._couriers.values():
            courier.start()

    def wake(self) -> None:
        """Tells each courier that a report may be waiting."""
        for courier in self._couriers.values():
            courier.wake.set()

    def finish(self, patience: float) -> None:
        """Waits for one last round. What is not delivered stays in the store for the next start."""
        deadline = time.monotonic() + patience
        for courier in self._couriers.values():
            courier.is_ending = True
        self.wake()
        for courier in self._couriers.values():
            courier.join(max(deadline - time.monotonic(), 0))
