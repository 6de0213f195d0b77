"""The daemon's loop, on a made-up clock: when it looks, what it tells, and how it ends."""

import logging
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from differ.config.daemon import CommandSink, FilesSink, NotifySink, TerminalSink, WatchSettings
from differ.config.settings import Config, SourceSettings, StoreSettings
from differ.errors import ConfigError, NoOutputError, StoreError, UnfinishedBuildError
from differ.store.health import HEARTBEAT, read_state
from differ.watch import daemon, systemd
from differ.watch.daemon import Daemon, DaemonSetup, configured_sinks
from differ.watch.folder import FolderLayout
from differ.watch.recorder import Recorder
from tests.support.stand_ins import EPOCH, Clock, ListSink, site


class Wake:
    """An event whose waiting moves the clock, and does what the test has planned meanwhile."""

    def __init__(self, world):
        self.world = world
        self.is_set = False

    def set(self):
        self.is_set = True

    def clear(self):
        self.is_set = False

    def wait(self, seconds):
        clock, plan = self.world.clock, self.world.plan
        end = clock.now + max(seconds, 1e-6)
        assert end < 1000, "the daemon did not end"
        while not self.is_set and plan and min(plan) <= end:
            clock.now = max(clock.now, min(plan))
            plan.pop(min(plan))()
        if not self.is_set:
            clock.now = end
        return self.is_set


class Hints:
    def __init__(self, world, folder, own, wake):
        self.own, self.wake, self.touched = own, wake, set()
        self.is_working = False
        world.hints.append(self)

    def arm(self):
        self.is_working = True

    def stop(self):
        self.is_working = False

    def take(self):
        touched, self.touched = self.touched, set()
        return touched

    def tell(self, name):
        self.touched.add(name)
        self.wake.set()


class Couriers:
    """Delivers at once, on the caller's thread, unless the sinks are stuck."""

    def __init__(self, world, outbox, journal):
        self.world, self.outbox, self.sinks = world, outbox, []

    def serve(self, sinks):
        self.sinks = sinks

    def wake(self):
        for sink in () if self.world.is_stuck else self.sinks:
            while delivery := self.outbox.next_delivery(sink.name):
                if self.world.is_refusing:
                    self.outbox.put_aside(delivery, "refused")
                else:
                    sink.deliver(delivery.report)
                    self.outbox.mark_delivered(delivery)

    def finish(self, has_patience):
        while self.world.is_stuck and has_patience():
            Wake(self.world).wait(1)


class World:
    """A daemon, and all that surrounds it."""

    def __init__(self, folder, monkeypatch):
        self.clock = Clock(monkeypatch)
        self.docs, self.store_path = folder / "docs", folder / "store"
        self.sink = ListSink()
        self.plan, self.hints, self.told, self.statuses, self.looks = {}, [], [], [], []
        self.is_stuck = self.is_refusing = False
        self.cost = 0.0  # the CPU time of a look
        look = FolderLayout.look

        def noted_look(layout, touched):
            self.looks.append((round(self.clock.now, 2), touched))
            assert len(self.looks) < 300
            self.clock.cpu += self.cost
            look(layout, touched)

        monkeypatch.setattr(FolderLayout, "look", noted_look)
        monkeypatch.setattr(daemon, "threading", SimpleNamespace(Event=lambda: Wake(self)))
        monkeypatch.setattr(daemon, "EventHints", lambda *given: Hints(self, *given))
        monkeypatch.setattr(daemon, "Couriers", lambda *given: Couriers(self, *given))
        monkeypatch.setattr(systemd, "notify", lambda first, *_: self.told.append(first))
        monkeypatch.delenv("WATCHDOG_USEC", raising=False)
        monkeypatch.delenv("WATCHDOG_PID", raising=False)

    def configure(self, layout="single", **watch):
        config = Config(
            source=SourceSettings(layout=layout),
            store=StoreSettings(path=self.store_path),
            watch=WatchSettings(**watch),
        )
        self.setup = DaemonSetup(self.docs, config, [self.sink])

    def start(self, **settings):
        self.configure(**settings)
        self.daemon = Daemon(lambda: self.setup, self.statuses.append)
        return self.daemon

    def run(self, seconds, plan=None, **settings):
        self.plan = {seconds: self.start(**settings).stop, **(plan or {})}
        self.daemon.run()

    def build(self, *externals, into=""):
        self.clock.write(self.docs / into, site(*externals), age=0.5)

    @property
    def rescans(self):
        return [time for time, touched in self.looks if touched is None]

    @property
    def stored(self):
        return [(s.name, round(s.created - EPOCH, 2)) for s in self.daemon.store.snapshots()]

    @property
    def state(self):
        return read_state(self.daemon.store)


@pytest.fixture
def world(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "differ")
    return World(tmp_path, monkeypatch)


def errors(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR]


def test_a_run_tells_how_things_stand_from_start_to_stop(world, caplog):
    world.build("x")
    world.run(7)
    watching = f"Watching {world.docs}: "
    idle, busy = watching + "waiting for a build", watching + "a build is settling"
    done = idle + ", last build at 22:13:21"
    statuses = [f"STATUS={status}" for status in (idle, busy, done)]
    assert world.told == [statuses[0], "READY=1", *statuses[1:], "STOPPING=1"]
    assert world.statuses == [idle, busy, done, done, ""]
    assert caplog.messages[0] == f"Watching {world.docs}, by events."
    assert caplog.messages[-1] == "Stopped." and world.clock.now == 7
    assert (world.state.mode, world.state.sinks) == ("events", ["list"])
    assert not world.hints[0].is_working


def test_an_event_brings_a_look_at_what_it_touched_after_a_breath(world):
    world.build("x", into="1.0")
    plan = {9: lambda: world.build("y", into="1.1"), 10: lambda: world.hints[0].tell("1.1")}
    world.run(20, plan, layout="releases", rescan=60)
    assert world.looks == [(0, None), (1, set()), (10.1, {"1.1"}), (11.1, set())]
    assert world.stored == [("1.0", 1), ("1.1", 11.1)]
    assert [report.snapshot for report in world.sink.reports] == ["1.1"]


def test_polling_goes_by_its_own_interval(world):
    world.run(10, poll=True, poll_interval=3)
    assert (world.rescans, world.hints, world.state.mode) == ([0, 3, 6, 9], [], "polling")


def test_events_that_do_not_work_leave_polling(world, monkeypatch):
    monkeypatch.setattr(Hints, "arm", lambda _: None)
    world.run(7, poll_interval=3)
    assert (world.rescans, world.state.mode) == ([0, 3, 6], "polling")


def test_events_that_broke_are_armed_again(world):
    world.run(12, {1: lambda: world.hints[0].stop()}, poll_interval=3)
    assert world.rescans == [0, 5, 10]


@pytest.mark.parametrize(
    ("cost", "rescans"), [(0, [0, 5, 10]), (0.1, [0, 5, 25]), (9, [0, 5, 65])], ids=str
)
def test_costly_rescans_of_an_idle_folder_come_up_to_twelve_times_as_rarely(world, cost, rescans):
    world.cost = cost
    world.run(rescans[-1] + 1)
    assert world.rescans == rescans


def test_an_idle_daemon_still_gives_a_sign_of_life(world):
    world.build("x")
    world.run(HEARTBEAT + 1, rescan=600, settle=0)
    assert world.state.beat == pytest.approx(EPOCH + HEARTBEAT, abs=0.01)


def test_the_watchdog_is_pinged_in_time(world, monkeypatch):
    monkeypatch.setenv("WATCHDOG_USEC", "4000000")
    world.run(5, rescan=600)
    assert [time for time, _ in world.looks] == [0, 2, 4]
    assert world.told.count("WATCHDOG=1") == 4


def test_a_lasting_problem_is_logged_once_and_shown_on_one_line(world, caplog):
    world.build("x")
    world.run(12, marker="done")
    (problem,) = world.state.problems
    assert "is missing. Let the build script" in problem and errors(caplog) == [problem]
    assert (world.state.last_error, world.state.last_error_time) == (problem, EPOCH + 2)
    assert world.statuses[-2] == f"Watching {world.docs}: {problem}"


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (StoreError("Disk full."), "Disk full."),
        (
            KeyError(1),
            "A bug in differ: KeyError: 1. Run it with --verbose, and report the traceback.",
        ),
    ],
)
def test_a_build_that_could_not_be_stored_is_soon_tried_again(
    world, monkeypatch, caplog, error, message
):
    record = Recorder.record

    def failing(*arguments):
        if world.clock.now < 2:
            raise error
        record(*arguments)

    monkeypatch.setattr(Recorder, "record", failing)
    world.build("x")
    world.run(10, rescan=60)
    assert errors(caplog) == [message] and [time for _, time in world.stored] == [3]
    assert world.state.problems == [] and len(world.looks) == 3


def test_a_store_that_was_lost_gets_the_last_build_back(world):
    def lose():
        for path in world.store_path.glob("*"):
            if not path.name.startswith("daemon."):
                path.unlink()

    world.build("x", into="1.0")
    world.run(12, {7: lose}, layout="releases")
    assert world.stored == [("1.0", 1)]


def test_a_report_that_another_program_queues_again_is_delivered(world):
    def retry():
        world.is_refusing = False
        world.daemon.store.outbox.clear_set_aside(retry=True)

    world.is_refusing = True
    world.build("x", into="1.0")
    world.build("y", into="1.1")
    world.run(12, {7: retry}, layout="releases")
    assert len(world.sink.reports) == 1


def test_a_reload_takes_the_new_setup_and_rescans_at_once(world, caplog, tmp_path):
    def reload():
        world.docs = tmp_path / "other"
        world.configure(rescan=3)
        world.daemon.reload()

    world.run(9, {2: reload})
    assert world.rescans == [0, 2.1, 5.1, 8.1] and world.state.folder == str(world.docs)
    told = [field for field in world.told if not field.startswith("STATUS")]
    assert told == ["READY=1", "RELOADING=1", "READY=1", "STOPPING=1"]
    assert "Reloaded the configuration." in caplog.messages
    assert [hints.is_working for hints in world.hints] == [False, False]


def test_a_reload_cannot_move_the_store(world, tmp_path):
    def reload():
        world.store_path = tmp_path / "other"
        world.configure(rescan=1)
        world.daemon.reload()

    world.run(7, {2: reload})
    assert world.rescans == [0, 5] and world.state.last_error == (
        "Keeping the old configuration. store.path can only change with a restart. "
        "Restart the daemon, or put the old path back."
    )


@pytest.mark.parametrize(("name", "layout"), [("a_8h.html", "single"), ("files.html", "releases")])
def test_a_file_cannot_be_watched_unless_it_is_the_index_of_one_site(world, name, layout):
    world.build("x")
    world.docs /= name
    with pytest.raises(ConfigError, match="is a file"):
        world.start(layout=layout).run_once()


def test_the_index_of_one_site_can_be_watched(world):
    world.build("x")
    world.docs /= "files.html"
    assert world.start().run_once() is True and len(world.stored) == 1


def test_its_own_folders_are_no_branches(world):
    world.store_path = world.docs / "store"
    world.start(layout="releases")
    reports = FilesSink(path=world.docs / "reports")
    sinks = configured_sinks(replace(world.setup.config, sinks=(reports,)))
    world.setup = world.setup._replace(sinks=sinks)
    world.build("x", into="store")
    world.build("x", into="reports")
    with pytest.raises(NoOutputError, match="There is no release in"):
        Daemon(lambda: world.setup).run_once()
    assert world.state.last_error is None


def test_once_waits_for_the_build_to_settle_and_no_longer(world):
    world.build("x")
    assert world.start(settle=2.5).run_once() is True
    assert world.rescans == [0, 1, 2, 2.5] and world.hints == [] and len(world.stored) == 1


def test_once_fails_where_nothing_is_whole(world):
    with pytest.raises(NoOutputError, match="does not exist") as raised:
        world.start().run_once()
    assert (world.state.last_error, world.state.last_error_time) == (str(raised.value), EPOCH)


def test_once_names_a_bad_subfolder_among_good_ones_at_once(world):
    world.build("x", into="1.0")
    world.build(into="1.1")
    assert world.start(layout="releases", settle=0).run_once() is True
    assert "records no #include" in world.state.problems[0]


def test_once_gives_up_on_a_folder_that_never_holds_still(world):
    world.build("x", into="1.0")
    world.build("y", into="1.1")
    world.plan = {40 * n + 0.5: lambda: world.build("x", into="1.0") for n in range(20)}
    assert world.start(layout="releases", settle=50).run_once() is True
    assert [name for name, _ in world.stored] == ["1.1"] and 170 < world.clock.now <= 171
    assert "1.0 is still being written" in world.state.problems[0]


def test_once_fails_without_the_marker(world):
    world.build("x")
    with pytest.raises(UnfinishedBuildError):
        world.start(marker="done").run_once()


@pytest.fixture
def once(world):
    """A daemon for two releases, and so for one report."""
    world.build("x", into="1.0")
    world.build("y", into="1.1")
    return world.start(layout="releases", settle=0)


def test_once_waits_two_minutes_for_a_sink_and_then_fails(world, once, caplog):
    world.is_stuck = True
    assert once.run_once() is False and world.clock.now == 120
    assert errors(caplog) == ["1 report waits for the sink list: it has not answered"]
    world.sink, world.is_stuck = ListSink("another"), False
    assert world.start(layout="releases", settle=0).run_once() is True


def test_once_fails_only_in_the_run_that_sets_a_report_aside(world, once, monkeypatch):
    monkeypatch.setattr("differ.store.outbox.time", world.clock)
    world.is_refusing = True
    assert once.run_once() is False
    world.clock.sleep(1)
    assert world.start(layout="releases", settle=0).run_once() is True


def test_a_stop_cuts_the_wait_for_a_sink_short(world, once, caplog):
    world.is_stuck = True
    world.plan = {10: once.stop}
    assert once.run_once() is False and world.clock.now == 13
    assert errors(caplog) == ["Interrupted. The next run takes up what is left."]


def test_a_stop_comes_between_two_builds(world, once):
    world.build("z", into="1.2")
    world.sink.deliver = lambda _: once.stop()
    assert once.run_once() is False
    assert [name for name, _ in world.stored] == ["1.0", "1.1"]


def test_a_stopped_daemon_gives_its_sinks_three_seconds(world):
    world.is_stuck = True
    world.run(1)
    assert world.clock.now == 4


@pytest.mark.needs_tools
def test_every_configured_sink_is_made_but_the_terminal(monkeypatch):
    monkeypatch.setenv("CHAT", "json://chat.invalid")
    own = TerminalSink(), FilesSink(path=Path("r")), CommandSink(("x",)), NotifySink("CHAT")
    kinds = [type(sink).__name__ for sink in configured_sinks(Config(sinks=own))]
    assert kinds == ["FolderSink", "ProgramSink", "AppriseSink"]
