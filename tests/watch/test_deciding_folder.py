"""When a watched folder is read, and which builds in it are offered."""

import errno
import shutil

import pytest

from differ.config.daemon import WatchSettings
from differ.errors import NoIncludeDataError, NoOutputError, UnfinishedBuildError
from differ.tree import disk
from differ.watch.folder import FolderTracker
from differ.watch.stalls import Stall
from differ.watch.tracker import GRACE
from tests.support.stand_ins import EPOCH, UPTIME, Clock, site

OLD = 10  # seconds, after which a file's times can be trusted


def loose_map(target):
    return {
        "a_8h__incl.map": '<map id="a.h" name="a.h">\n'
        '<area shape="rect" id="node1" title=" " alt="" coords="5,5,50,32"/>\n'
        f'<area shape="rect" id="node2" href="${target}_8h.html" title=" " alt="" '
        'coords="5,80,50,107"/>\n</map>\n'
    }


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def docs(tmp_path):
    return tmp_path / "docs"


@pytest.fixture
def follow(clock, docs):
    """`follow(files)` writes them, and returns a tracker that has looked once."""

    def start(files, age=OLD, index="", stored=None, **settings):
        clock.write(docs, files, age)
        tracker = FolderTracker(docs / index, WatchSettings(**settings), stored=stored)
        tracker.look()
        return tracker

    return start


def look(tracker, clock, after):
    clock.sleep(after)
    tracker.look()
    return tracker


def targets(tracker):
    return [target for _, target in tracker.ready.candidate.graph.edges()]


def test_a_folder_that_was_never_read_is_due_at_once(clock, docs):
    assert FolderTracker(docs, WatchSettings()).due <= clock.monotonic()


def test_a_site_is_offered_once_it_has_settled(follow, clock):
    tracker = follow(site("x"), settle=2)
    assert (tracker.ready, tracker.due) == (None, UPTIME + 2)
    assert look(tracker, clock, after=1).ready is None
    assert targets(look(tracker, clock, after=1)) == ["<x>"]
    assert tracker.ready.candidate.written == pytest.approx(EPOCH - OLD, abs=0.01)
    assert tracker.ready.candidate.stamps_digest is None


def test_a_folder_that_has_not_changed_is_not_read_again(follow, clock):
    tracker = follow(site("x"), settle=0)
    tracker.accept()
    counts = tracker.counts
    look(tracker, clock, after=60)
    assert tracker.counts is counts and counts.parsed
    assert (tracker.ready, tracker.due, tracker.changed_at) == (None, None, UPTIME)


def test_a_page_that_is_written_again_makes_a_new_build(follow, clock, docs):
    tracker = follow(site("x"), settle=0)
    tracker.accept()
    clock.sleep(5)
    clock.write(docs, {"a_8h.html": site("y")["a_8h.html"]}, age=OLD)
    assert targets(look(tracker, clock, after=0)) == ["<y>"]
    assert tracker.changed_at == UPTIME + 5


@pytest.mark.parametrize("how", [{}, {"keep_cache": False}])
def test_another_file_makes_no_new_build(follow, clock, docs, how):
    tracker = follow(site("x"), settle=0)
    tracker.accept(**how)
    clock.write(docs, {"notes.txt": ""})
    assert look(tracker, clock, after=1).ready is None
    assert tracker.counts.parsed == 0


def test_a_folder_that_keeps_changing_is_read_after_a_pause(follow, clock, docs):
    tracker = follow(site("x"), settle=0)
    counts = tracker.counts
    clock.write(docs, site("y"), age=OLD - 1)
    assert look(tracker, clock, after=0.1).ready is None and tracker.counts is counts
    assert tracker.due == UPTIME + 0.2
    assert targets(look(tracker, clock, after=0.1)) == ["<y>"]


def test_files_that_were_only_just_written_are_read_a_second_time(follow, clock, docs):
    tracker = follow(site("x"), age=0)
    assert tracker.due == UPTIME + 0.2
    clock.write(docs, site("y"))  # the same sizes and times
    counts = tracker.counts
    assert look(tracker, clock, after=0.1).counts is counts
    assert look(tracker, clock, after=0.1).due == pytest.approx(UPTIME + 1.2)
    assert targets(look(tracker, clock, after=1.5)) == ["<y>"]


def test_one_recent_file_among_old_ones_is_reason_to_read_again(follow, clock, docs):
    clock.write(docs, site("x"), age=OLD)
    assert follow({"files.html": site()["files.html"]}, age=0).due == UPTIME + 0.2


def test_times_from_a_clock_that_runs_ahead_soon_wait_for_the_rescan(follow, clock):
    tracker = follow(site("x"), age=-3600, settle=10, rescan=30)
    assert look(tracker, clock, after=GRACE).due == UPTIME + GRACE + 0.2
    assert look(tracker, clock, after=1).due == UPTIME + 10
    assert look(tracker, clock, after=5).ready
    assert tracker.due == UPTIME + GRACE + 1 + 30


def test_a_change_cuts_the_wait_for_the_rescan_short(follow, clock, docs):
    tracker = look(follow(site("x"), age=-3600, rescan=30), clock, after=5)
    clock.write(docs, site("y"))
    assert look(tracker, clock, after=1).due == UPTIME + 6.2


def test_a_held_build_is_offered_again_although_its_times_run_ahead(follow, clock):
    tracker = look(follow(site("x"), age=-3600, rescan=30, stall=20), clock, after=5)
    tracker.hold_back(Stall("a page is missing"))
    assert look(tracker, clock, after=16).ready


def test_a_folder_may_appear_later(follow, clock, docs):
    tracker = follow({}, settle=0)
    assert isinstance(tracker.problem, NoOutputError) and tracker.due is None
    assert tracker.problem.message == f"The folder {docs} does not exist."
    clock.write(docs, site("x"), age=OLD)
    assert look(tracker, clock, after=1).ready and tracker.problem is None


def test_a_folder_that_goes_away_is_a_problem(follow, clock, docs):
    tracker = follow(site("x"))
    shutil.rmtree(docs)
    assert isinstance(look(tracker, clock, after=1).problem, NoOutputError)


def test_a_named_index_may_appear_later(follow, clock, docs):
    tracker = follow({"notes.txt": ""}, index="files.html", settle=0)
    assert tracker.problem.message == f"{docs / 'files.html'} does not exist."
    clock.write(docs, site("x"), age=OLD)
    assert look(tracker, clock, after=1).ready


def test_output_may_appear_in_a_subfolder_that_was_empty(follow, clock, docs):
    clock.write(docs / "html", {"notes.txt": ""}, age=OLD)
    tracker = follow({"notes.txt": ""}, settle=0)
    clock.write(docs / "html", site("x"), age=OLD - 1)
    assert look(tracker, clock, after=1).ready


def test_a_site_without_includes_is_taken_only_after_a_good_one(follow, clock, docs):
    assert isinstance(follow(site()).problem, NoIncludeDataError)
    tracker = follow(site("x"), settle=0)
    tracker.accept()
    clock.write(docs, site())
    assert targets(look(tracker, clock, after=1)) == []


def test_a_build_waits_for_its_marker(follow, clock, docs):
    tracker = follow(site("x"), marker="done", settle=0)
    assert isinstance(tracker.problem, UnfinishedBuildError)
    clock.write(docs, {"done": ""})
    assert look(tracker, clock, after=1).ready
    tracker.accept()
    (docs / "done").unlink()
    assert look(tracker, clock, after=1).problem is None


def test_a_build_that_doxygen_has_begun_to_overwrite_is_unfinished(follow, clock, docs):
    tracker = follow(site("x") | {"tabs.css": ""}, settle=0)
    tracker.accept()
    clock.write(docs, {"tabs.css": "", "a_8h.html": site("y")["a_8h.html"]}, age=OLD - 0.001)
    assert "tabs.css" in str(look(tracker, clock, after=1).problem)


def test_an_error_of_the_file_system_is_tried_again_with_no_change(follow, clock, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(disk, "read_at", fail)
        tracker = follow(site("x"), settle=0)
    assert "Input/output error" in str(tracker.problem) and tracker.due == UPTIME + 0.2
    assert look(tracker, clock, after=0.2).ready


def test_maps_that_the_store_has_are_not_read_until_they_change(follow, clock, docs):
    digest = follow(loose_map("b"), settle=0).ready.candidate.stamps_digest
    tracker = follow({}, stored=digest, settle=0)
    assert (tracker.ready, tracker.problem, tracker.counts.seen) == (None, None, 0)
    clock.write(docs, loose_map("c"), age=OLD - 1)
    assert targets(look(tracker, clock, after=1)) == ["c.h"]
    assert tracker.ready.candidate.stamps_digest not in (None, digest)
    clock.now = 0
    clock.write(docs, loose_map("b"), age=OLD)
    assert targets(look(tracker, clock, after=2)) == ["b.h"]


def test_maps_get_no_digest_if_one_was_only_just_written(follow, clock, docs):
    (text,) = loose_map("b").values()
    clock.write(docs, {"c_8h__incl.map": text.replace("a.h", "c.h")}, age=OLD)
    assert follow(loose_map("b"), age=0, settle=0).ready.candidate.stamps_digest is None


def test_stored_maps_that_are_gone_leave_a_folder_without_output(follow):
    assert isinstance(follow({"notes.txt": ""}, stored="digest").problem, NoOutputError)
