"""The loop: wait for a hint or a timer, look, store, deliver."""

import gc
import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from differ.config.daemon import CommandSink, FilesSink, NotifySink
from differ.config.places import Place, PlainSources
from differ.config.settings import Config
from differ.config.web import Address
from differ.errors import ConfigError, DifferError, NoOutputError
from differ.report.options import options_for
from differ.store.health import HEARTBEAT, DaemonState, sole_daemon, write_state
from differ.store.store import Store
from differ.watch import systemd
from differ.watch.delivery import Couriers
from differ.watch.events import EventHints
from differ.watch.folder import FolderLayout
from differ.watch.journal import Journal
from differ.watch.layout import Layout
from differ.watch.recorder import Recorder
from differ.watch.sinks.base import Sink
from differ.watch.sinks.folder import FolderSink
from differ.watch.sinks.notify import AppriseSink
from differ.watch.sinks.program import ProgramSink
from differ.watch.tracker import folder_and_index

log = logging.getLogger(__name__)
_RETRY = 2.0  # seconds before a store that failed is tried again
_LONGEST_WAIT = 0.25 if sys.platform == "win32" else HEARTBEAT  # there, Ctrl-C ends no wait
_BREATH = 0.1  # seconds in which a storm of events counts as one
_IDLE_SHARE = 0.005  # of a core, at most, for rescans while events work
_PATIENCE_AT_STOP = 3.0  # seconds for the deliveries that are under way
_LONGEST_ONCE = 120.0  # seconds that --once waits for a folder to hold still


class _Stopping(BaseException):
    """Ends a read that is under way. It is no error of that read."""


class DaemonSetup(NamedTuple):
    """What a daemon watches, by which settings, and where its reports go."""

    folder: Place
    config: Config
    sinks: Sequence[Sink]


class Daemon:
    """Watches a folder. It calls `load` at the start, and again for each reload."""

    def __init__(
        self, load: Callable[[], DaemonSetup], show_status: Callable[[str], None] | None = None
    ) -> None:
        self._load = load
        self._show_status = show_status
        self._setup = load()
        self.store = Store(self._setup.config.store.path)
        self._journal = Journal()
        self._couriers = Couriers(self.store.outbox, self._journal)
        self._store_stamp: object = None
        self._state = DaemonState(os.getpid(), str(self._setup.folder))
        self._wake = threading.Event()
        self._is_stopping = self._is_reloading = False
        self._hints: EventHints | None = None
        self._failure: DifferError | None = None
        self._next_rescan = 0.0
        self._published: object = None
        self._last_stored = ""

    def stop(self) -> None:
        """Asks the loop to end. Any thread may call it."""
        self._is_stopping = True
        self._wake.set()

    def reload(self) -> None:
        """Asks the loop to load its setup again. Any thread may call it."""
        self._is_reloading = True
        self._wake.set()

    def run(self) -> None:
        """Stores and reports each build, until `stop` is called."""
        with sole_daemon(self.store):
            self.store.snapshots()  # a damaged or a newer database ends it here
            self._start(self._setup, with_events=True)
            self._publish()
            log.info("Watching %s, by %s.", self._setup.folder, self._state.mode)
            systemd.notify("READY=1")
            try:
                with suppress(_Stopping):
                    while not self._is_stopping:
                        self._step()
                        self._sleep()
            finally:
                systemd.notify("STOPPING=1")
                if self._hints:
                    self._hints.stop()
                self._finish_delivering(_PATIENCE_AT_STOP)
                if self._show_status:
                    self._show_status("")
            log.info("Stopped.")

    def run_once(self) -> bool:
        """Takes what is whole now, and returns whether every report was delivered.

        Raises if there is nothing that can be taken.
        """
        with sole_daemon(self.store):
            started = time.time()
            self._start(self._setup, with_events=False)
            try:
                with suppress(_Stopping):
                    self._take_what_is_there()
            finally:
                self._finish_delivering(_LONGEST_ONCE)
            if self._is_stopping:
                log.error("Interrupted. The next run takes up what is left.")
                return False
            troubles = [tracker.problem for tracker in self._layout.trackers.values()]
            if all(troubles):
                self._state.last_error = str(troubles[-1]) if troubles else None
                self._state.last_error_time = time.time()
                write_state(self.store, self._state)
                raise next(
                    filter(None, troubles),
                    NoOutputError(
                        f"There is no release in {self._setup.folder}.",
                        "Put each release in a subfolder, or use --layout single.",
                    ),
                )
            self._publish(at_once=True)
            return self._is_all_delivered(started)

    def _take_what_is_there(self) -> None:
        layout = self._layout
        deadline = time.monotonic() + _LONGEST_ONCE + self._setup.config.watch.settle
        while not self._is_stopping:
            layout.look(None)
            self._record()
            if time.monotonic() > deadline:
                for tracker in layout.trackers.values():
                    tracker.give_up_waiting()
                self._record()  # the releases that waited for those
                break
            if not layout.is_busy:
                break
            self._wait(min(max((layout.due or 0) - time.monotonic(), 0.01), 1))

    def _finish_delivering(self, patience: float) -> None:
        deadline = time.monotonic() + patience

        def has_patience() -> bool:
            nonlocal deadline
            if self._is_stopping:
                deadline = min(deadline, time.monotonic() + _PATIENCE_AT_STOP)
            return time.monotonic() < deadline

        self._couriers.finish(has_patience)

    def _is_all_delivered(self, since: float) -> bool:
        outbox = self.store.outbox
        waiting = [backlog for backlog in outbox.backlogs() if backlog.sink in self._state.sinks]
        for backlog in waiting:
            log.error("%s", backlog.summary)
        return not waiting and all(each.time < since for each in outbox.set_aside())

    def _start(self, setup: DaemonSetup, with_events: bool) -> None:
        place, config, sinks = setup
        recorder = Recorder(place, config, self.store, sinks, self._journal)
        own = [self.store.folder, *(s.path for s in sinks if isinstance(s, FolderSink))]
        folder = None
        if isinstance(place, Address):
            from differ.watch.address import AddressLayout

            self._layout: Layout = AddressLayout(place, config, recorder, self._while_waiting)
        elif isinstance(place, PlainSources):
            from differ.watch.plain import PlainLayout

            self._layout = PlainLayout(place, config, recorder)
            # The rescan sees to any other layer.
            folder = next((each for each in place.folders if not each.is_file()), None)
        else:
            folder, index = folder_and_index(place)
            if folder.is_file() or (index and config.source.layout == "releases"):
                raise ConfigError(f"{place} is a file.", "Watch the folder that it is in.")
            self._layout = FolderLayout(place, config, recorder, own)
        has_events = with_events and not config.watch.poll
        hints = EventHints(folder, own, self._wake) if folder and has_events else None
        self._setup = setup
        if self._hints:
            self._hints.stop()
        self._hints = hints
        if self._hints:
            self._hints.arm()
        self._state.folder = str(setup.folder)
        self._state.sinks = [sink.name for sink in setup.sinks]
        self._couriers.serve(setup.sinks)
        self._next_rescan = 0.0

    def _while_waiting(self) -> None:
        """Keeps the daemon answerable during a long read of an address."""
        if self._is_stopping:
            raise _Stopping
        systemd.ping()

    def _reload(self) -> None:
        self._is_reloading = False
        systemd.notify_reloading()
        try:
            setup = self._load()
            if setup.config.store.path != self.store.folder:
                raise ConfigError(
                    "store.path can only change with a restart.",
                    "Restart the daemon, or put the old path back.",
                )
            self._start(setup, with_events=True)
            log.info("Reloaded the configuration.")
        except DifferError as error:
            self._note_error(f"Keeping the old configuration. {error}")
        systemd.notify("READY=1")

    def _step(self) -> None:
        self._wake.clear()
        if self._is_reloading:
            self._reload()
        if self._hints:
            self._hints.arm()
        touched = self._hints.take() if self._hints else set()
        started = time.monotonic()
        cpu_before = time.thread_time()
        spent = 0.0
        is_rescan = started >= self._next_rescan
        try:
            self._layout.look(None if is_rescan else touched)
            spent = time.thread_time() - cpu_before
            self._follow_store()
            self._record()
            self._failure = None
        except DifferError as error:
            self._failure = error
        except Exception as error:
            # A restart would meet the same build again. The next one may do better.
            log.debug("While recording a build", exc_info=True)
            self._failure = DifferError(
                f"A bug in differ: {type(error).__name__}: {error}.",
                "Run it with --verbose, and report the traceback.",
            )
        if is_rescan:
            interval = self._rescan_interval(0 if self._failure else spent, started)
            self._next_rescan = time.monotonic() + interval
        self._publish()

    def _rescan_interval(self, spent: float, started: float) -> float:
        """Returns the seconds until the next rescan, given the CPU time that the last one took."""
        watch = self._setup.config.watch
        place = self._setup.folder
        layers = place.layers if isinstance(place, PlainSources) else [place]
        if any(isinstance(layer, Address) for layer in layers):
            return watch.address_interval
        if not (self._hints and self._hints.is_working):
            return watch.poll_interval
        was_idle = all(
            tracker.changed_at < started - 1 for tracker in self._layout.trackers.values()
        )
        return max(watch.rescan, min(spent / _IDLE_SHARE, 12 * watch.rescan) if was_idle else 0)

    def _follow_store(self) -> None:
        """Notices what other programs did to the store, such as a restore or a report to retry."""
        stamp = self.store.database.stamp()
        if stamp != self._store_stamp:
            self._layout.recorder.catch_up()
            self._couriers.wake()
            self._store_stamp = stamp

    def _record(self) -> None:
        for _ in self._layout.record_ready():
            self._last_stored = time.strftime(", last build at %H:%M:%S")
            self._couriers.wake()
            systemd.ping()
            # Python would keep the cycles of dozens of reports first, and their room for good.
            gc.collect()
            if self._is_stopping:
                break

    def _sleep(self) -> None:
        now = time.monotonic()
        due = self._layout.due
        waits = [self._next_rescan - now, HEARTBEAT, systemd.ping_interval() or HEARTBEAT]
        waits += [] if due is None else [due - now]
        waits += [_RETRY] if self._failure else []
        if self._wait(max(min(waits), 0.01)) and not self._is_stopping:
            time.sleep(_BREATH)

    def _wait(self, seconds: float) -> bool:
        """Returns whether it was woken before that time."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if self._wake.wait(min(left, _LONGEST_WAIT)):
                return True
        return False

    def _note_error(self, message: str) -> None:
        self._state.last_error = message.replace("\n", " ")
        self._state.last_error_time = time.time()
        log.error("%s", self._state.last_error)

    def _publish(self, at_once: bool = False) -> None:
        """Tells the log, `differ status`, systemd and the terminal how things stand."""
        state = self._state
        errors = [*self._layout.problems(at_once), *filter(None, [self._failure])]
        problems = [str(error).replace("\n", " ") for error in errors]
        for problem in problems:
            if problem not in state.problems:
                self._note_error(problem)
        state.problems = problems
        state.mode = "events" if self._hints and self._hints.is_working else "polling"
        activity = "a build is settling" if self._layout.is_busy else "waiting for a build"
        doing = problems[0] if problems else activity
        status = f"Watching {self._setup.folder}: {doing}{self._last_stored}"
        published = status, problems, state.mode, state.last_error_time
        if published != self._published or time.time() - state.beat >= HEARTBEAT:
            write_state(self.store, state)
            systemd.notify(f"STATUS={status}")
        self._published = published
        systemd.ping()
        if self._show_status:
            self._show_status(status)


def configured_sinks(config: Config) -> list[Sink]:
    """Returns the configured sinks but the terminal, which the command line sets up."""
    options = options_for(config)
    sinks: list[Sink] = []
    for own in config.sinks:
        if isinstance(own, FilesSink):
            sinks.append(FolderSink(own, config, options))
        elif isinstance(own, CommandSink):
            sinks.append(ProgramSink(own, options))
        elif isinstance(own, NotifySink):
            sinks.append(AppriseSink(own, options))
    return sinks
