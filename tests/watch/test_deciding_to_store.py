"""Whether a build is stored, under which name, and what it is compared with."""

import pytest
from msgspec.structs import replace

from differ.api.recording import Submission, record
from differ.config.settings import Config, StoreSettings
from differ.store.outbox import Delivery, QueuedReport
from differ.store.store import Store, UnknownSnapshotError
from differ.store.timelines import BuildRow, WatchedPlace
from tests.support.graphs import graph
from tests.support.stand_ins import EPOCH, Clock

X, Y, Z = (graph(f"a.h: <{name}>") for name in "xyz")
EMPTY = graph("a.h")  # after any of those, its scope has collapsed
DOCS = BuildRow(WatchedPlace("docs"))
RELEASE = BuildRow(WatchedPlace("site", "1.0"))
NOW = "2023-11-14T22:13:20Z"


@pytest.fixture
def store(tmp_path, monkeypatch):
    Clock(monkeypatch)
    return Store(tmp_path)


@pytest.fixture
def offer(store):
    def submit(built, name=None, reporter=None, config=None, **fields):
        return record(Submission(built, name, **fields), store, config or Config(), reporter)

    return submit


@pytest.fixture
def plan_of(offer):
    def submit(*arguments, **fields):
        plans = []
        offer(*arguments, reporter=lambda plan: plans.append(plan) or [], **fields)
        return plans[-1]

    return submit


def names(store):
    return [snapshot.name for snapshot in store.snapshots()]


@pytest.mark.parametrize(
    ("fields", "name"),
    [({}, NOW), ({"name": "v1"}, "v1"), ({"build": DOCS}, NOW), ({"build": RELEASE}, "1.0")],
)
def test_a_build_is_named_as_asked_or_by_its_subfolder_or_time(store, plan_of, fields, name):
    plan = plan_of(X, **fields)
    assert (plan.graph.name, plan.comparison, plan.collapse) == (name, None, None)
    assert [(s.name, s.created, s.collapsed) for s in store.snapshots()] == [(name, EPOCH, False)]


def test_a_given_time_is_kept(offer):
    assert offer(X, created=0.0).snapshot.created == 0


def test_a_name_can_be_replaced(store, offer, plan_of):
    offer(X, "v1")
    assert plan_of(Y, "v1", replace=True).comparison.before.graph.name == "v1"
    assert names(store) == ["v1"] and store.load("v1").files == Y.files


@pytest.mark.parametrize(
    ("first", "second", "is_stored"),
    [
        pytest.param({}, {}, True, id="by-hand"),
        pytest.param({"build": DOCS}, {"build": DOCS}, False, id="same-place"),
        pytest.param({"build": DOCS}, {"build": RELEASE}, True, id="other-place"),
        pytest.param({"name": "c1"}, {"name": "c1", "is_commit": True}, False, id="known-commit"),
        pytest.param({}, {"is_commit": True}, True, id="first-commit"),
    ],
)
def test_only_commits_and_watched_builds_are_dropped_as_repeats(
    store, offer, first, second, is_stored
):
    offer(X, **first)
    assert (offer(X, **second) is not None) is is_stored
    assert len(store.snapshots()) == 1 + is_stored


def test_a_subfolder_is_compared_with_its_last_build_under_its_later_name(store, offer, plan_of):
    offer(X, build=RELEASE)
    assert plan_of(Y, build=RELEASE).comparison.before.graph.name == f"1.0@{NOW}"
    later = BuildRow(WatchedPlace("site", "1.1"))
    assert plan_of(Z, build=later).comparison.before.graph.name == "1.0"


def test_a_collapse_is_flagged_and_is_no_baseline(offer, plan_of):
    offer(X, "whole")
    recorded = offer(EMPTY, "empty")
    assert recorded.snapshot.collapsed and recorded.collapse
    assert plan_of(Y).comparison.before.graph.name == "whole"


def test_a_collapsed_snapshot_is_the_baseline_where_there_is_no_other(store, offer, plan_of):
    offer(X, "whole")
    offer(EMPTY, "empty")
    store.remove(["whole"])
    assert plan_of(Y).comparison.before.graph.name == "empty"


@pytest.mark.parametrize(
    ("built", "fields", "is_accepted"),
    [
        pytest.param(EMPTY, {"accept_scope": True}, True, id="same-scope"),
        pytest.param(Y, {"accept_scope": True}, False, id="other-scope"),
        pytest.param(EMPTY, {}, False, id="not-asked"),
        pytest.param(EMPTY, {"accept_scope": True, "build": RELEASE}, False, id="not-by-hand"),
    ],
)
def test_accepting_a_scope_by_hand_accepts_it_for_the_daemon(
    store, offer, built, fields, is_accepted
):
    offer(X, build=DOCS)
    offer(EMPTY, build=DOCS)
    assert offer(built, **fields).snapshot.collapsed is not bool(fields)
    assert store.ledger().timelines.by_place[DOCS.place][-1].is_whole is is_accepted


def test_reports_and_memos_are_stored_with_the_id_of_their_snapshot(store, offer):
    report = QueuedReport("id", "title", "v2", 0, {"text": "…"})
    offer(X)
    memos = {"snapshot/{id}/note": b"1"}
    recorded = offer(Y, reporter=lambda _: [Delivery("mail", report)], memos=memos)
    queued = Delivery("mail", replace(report, snapshot_id=2))
    assert recorded.reports == [queued] == [store.outbox.next_delivery("mail")]
    assert store.memos("snapshot/") == {"2/note": b"1"}


def test_a_hidden_build_is_not_listed(store, offer):
    offer(X, build=DOCS, is_hidden=True)
    assert names(store) == [] and offer(X, build=DOCS) is None


def test_storing_expires_old_builds(store, offer):
    for built in (X, Y, Z):
        offer(built, config=Config(store=StoreSettings(keep=2)))
    assert [snapshot.id for snapshot in store.snapshots()] == [2, 3]


def test_a_report_is_made_again_if_its_baseline_changed_meanwhile(store, offer):
    baselines = []

    def reporter(plan):
        baselines.append(plan.precedents.baseline.name)
        if len(baselines) == 1:
            store.add(Y, "v2")
        return []

    offer(X, "v1")
    offer(Z, "v3", reporter)
    assert baselines == ["v1", "v2"] and names(store) == ["v1", "v2", "v3"]


def test_a_baseline_that_is_removed_meanwhile_starts_the_work_again(store, offer):
    def reporter(plan):
        if plan.comparison:
            store.remove(["v1"])
            store.load(plan.precedents.baseline)
        return []

    offer(X, "v1")
    offer(Y, "v2", reporter)
    assert names(store) == ["v2"]
    with pytest.raises(UnknownSnapshotError):
        offer(Z, "v3", lambda _: store.load("v1"))
