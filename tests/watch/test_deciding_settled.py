"""When a tracker offers a build, and how long one that looks unfinished is held back."""

import math

import pytest
from msgspec.structs import replace

from differ import notices
from differ.config.daemon import WatchSettings
from differ.errors import SourceError, UnfinishedBuildError
from differ.model.carriers import Carrier
from differ.model.graph import Inventory, Provenance
from differ.watch.stalls import Stall, StalledCopyError
from differ.watch.tracker import GRACE, Candidate, SettledBuild, Tracker, folder_and_index
from tests.support.graphs import graph
from tests.support.stand_ins import EPOCH, UPTIME, Clock

PLAIN = graph("a.h: b.h", provenance=Provenance(Carrier.PAGES))
XML = replace(PLAIN, provenance=Provenance(Carrier.XML))
OPEN = replace(PLAIN, inventory=Inventory.OPEN)
FOREIGN = replace(PLAIN, warnings=(notices.foreign_page(["a_8h.html"]),))
LISTED = replace(PLAIN, files=PLAIN.files | {"a.h": replace(PLAIN.files["a.h"], unrecorded=())})


class Scripted(Tracker):
    """Finds what the test puts in `found`: a candidate, or an error."""

    def __init__(self, clock, **settings):
        super().__init__("docs", WatchSettings(**settings))
        self.clock = clock

    def look(self):
        now = self.clock.monotonic()
        with self._noting_problems():
            if isinstance(self.found, Exception):
                raise self.found
            self._consider(self.found, now)
        self._is_settled = self._candidate is not None and now >= self._quiet_at

    def find(self, found, after=0):
        self.clock.sleep(after)
        self.found = found
        self.look()
        return self


def build(number=1, graph=PLAIN, written=EPOCH):
    return Candidate(graph, number, written)


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


def settled(clock, candidate=None, **settings):
    candidate = candidate or build()
    return Scripted(clock, **settings).find(candidate).find(candidate, after=1)


def test_a_new_tracker_has_nothing_to_offer(clock):
    tracker = Scripted(clock)
    assert (tracker.ready, tracker.due, tracker.problem) == (None, None, None)
    assert not tracker.is_settling and not tracker.allow_empty


def test_a_build_is_ready_once_it_has_held_still(clock):
    tracker = Scripted(clock, settle=2).find(build()).find(build(), after=1)
    assert (tracker.ready, tracker.due, tracker.is_settling) == (None, UPTIME + 2, True)
    tracker.find(build(), after=1)
    assert (tracker.ready.candidate, tracker.due, tracker.is_settling) == (build(), None, False)


def test_a_change_starts_the_wait_again(clock):
    tracker = Scripted(clock, settle=2).find(build(1)).find(build(2), after=1)
    assert tracker.due == UPTIME + 3


def test_an_accepted_build_is_not_offered_again(clock):
    tracker = settled(clock)
    tracker.accept()
    assert tracker.ready is None and tracker.allow_empty
    tracker.find(build(2)).find(build(1), after=5)
    assert (tracker.ready, tracker.due) == (None, None)


@pytest.mark.parametrize(
    ("last", "next", "marker", "grace"),
    [
        pytest.param(PLAIN, PLAIN, None, 0, id="alike"),
        pytest.param(XML, PLAIN, None, GRACE, id="worse-carrier"),
        pytest.param(PLAIN, XML, None, 0, id="better-carrier"),
        pytest.param(PLAIN, OPEN, None, GRACE, id="open-inventory"),
        pytest.param(PLAIN, FOREIGN, None, GRACE, id="foreign-page"),
        pytest.param(LISTED, PLAIN, None, GRACE, id="lost-listings"),
        pytest.param(LISTED, XML, None, 0, id="the-carrier-counts-most"),
        pytest.param(XML, PLAIN, "done", 0, id="marker"),
    ],
)
def test_a_build_that_shows_less_than_the_last_gets_more_time(clock, last, next, marker, grace):
    tracker = settled(clock, build(1, last), marker=marker)
    tracker.accept()
    assert tracker.find(build(2, next)).due == clock.monotonic() + 1 + grace


@pytest.mark.parametrize(
    ("settings", "is_vouched_for"), [({}, False), ({"marker": "done"}, True), ({"stall": 0}, True)]
)
def test_a_marker_or_a_stall_of_zero_vouches_for_a_build(clock, settings, is_vouched_for):
    assert settled(clock, **settings).ready.is_vouched_for is is_vouched_for


@pytest.mark.parametrize(("age", "is_fresh"), [(0, True), (58.5, True), (59, False), (99, False)])
def test_a_build_is_fresh_until_its_files_are_as_old_as_the_stall(clock, age, is_fresh):
    assert settled(clock, build(written=EPOCH - age), stall=60).ready.is_fresh is is_fresh


@pytest.mark.parametrize("is_fresh", [False, True])
@pytest.mark.parametrize("stall", [None, Stall("some"), Stall("most", is_gross=True)])
def test_a_stall_holds_a_fresh_build_and_a_gross_one_any_unless_vouched_for(stall, is_fresh):
    SettledBuild(build(), True, is_fresh).hold_for(stall)
    unvouched = SettledBuild(build(), False, is_fresh)
    if stall is None or (stall.sign, is_fresh) == ("some", False):
        unvouched.hold_for(stall)
    else:
        with pytest.raises(StalledCopyError) as raised:
            unvouched.hold_for(stall)
        assert raised.value.stall == stall


@pytest.mark.parametrize(("age", "due"), [(20, 40), (-3600, 60)], ids=["past", "clock-ahead"])
def test_a_held_build_is_offered_again_when_the_stall_is_over(clock, age, due):
    candidate = build(written=EPOCH - age)
    tracker = settled(clock, candidate, stall=60)
    tracker.hold_back(Stall("a map is missing"))
    assert (tracker.ready, tracker.due, tracker.is_settling) == (None, UPTIME + due, False)
    assert str(tracker.find(candidate, after=1).problem) == (
        "The build in docs looks unfinished: a map is missing.\nIf it is whole, set watch.marker. "
        "Or wait: it is taken after 60 quiet seconds (watch.stall)."
    )
    assert not tracker.find(candidate, after=due - 2).ready.is_fresh
    tracker.accept()
    assert tracker.problem is None


def test_a_gross_stall_holds_a_build_until_it_changes(clock):
    tracker = settled(clock)
    tracker.hold_back(Stall("most maps are missing", is_gross=True))
    assert (tracker.due, tracker.problem.hint) == (math.inf, "If it is whole, set watch.marker.")
    tracker.find(build(2))
    assert tracker.problem is None and tracker.is_settling


def test_giving_up_fails_only_a_build_that_is_still_settling(clock):
    done = settled(clock)
    done.give_up_waiting()
    assert done.ready and done.problem is None
    busy = Scripted(clock).find(build())
    busy.give_up_waiting()
    assert isinstance(busy.problem, UnfinishedBuildError) and not busy.is_settling
    assert busy.problem.message == "docs is still being written."


@pytest.mark.parametrize(
    ("error", "message"),
    [(SourceError("Cut off."), "Cut off."), (KeyError(1), "Cannot read docs: KeyError: 1")],
)
def test_a_failed_reading_withdraws_the_build_until_one_works(clock, error, message):
    tracker = Scripted(clock).find(build()).find(error, after=1)
    assert (tracker.ready, tracker.due, tracker.problem.message) == (None, None, message)
    assert tracker.find(build()).problem is None


@pytest.mark.parametrize(
    ("name", "kind", "is_index"),
    [
        ("files.html", "file", True),
        ("index.xml", "absent", True),
        ("files.html", "absent", True),
        ("index.xml", "folder", False),
        ("other.html", "file", False),
        ("docs", "absent", False),
    ],
)
def test_an_index_is_watched_through_its_folder(tmp_path, name, kind, is_index):
    place = tmp_path / name
    if kind == "file":
        place.touch()
    elif kind == "folder":
        place.mkdir()
    assert folder_and_index(place) == ((tmp_path, name) if is_index else (place, ""))
