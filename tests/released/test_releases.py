"""What each release stored still opens, and what it answered still holds. See `record.py`."""

import json
import shutil
import sys

import pytest

from differ import Store, load_config
from tests.released.record import ask_api, publish, words_in
from tests.support.doxygen import ROOT

RELEASES = sorted((ROOT / "tests" / "data" / "releases").iterdir())
# These keys must stay, but their values are free: a time, prose, and what only differ reads.
FREE_KEYS = {"created", "reason", "message", "fix", "waiver_text", "problems", "sketch", "steps"}
FREE_KEYS |= {"not_judged"}
# Answers that were wrong, by the start of their command. CHANGELOG.md has each of them.
CORRECTED = {
    "diff dot-1": ("impact", "removed"),  # a loss past a fragment that was not read
    "diff svg-1": ("impact", "removed"),
    "diff xml-1 xml-2 --raw": ("impact", "removed"),
    "notes port-1": ("advice",),  # one row for headers under different conditions
    "notes graphs/port-1": ("advice",),
    "notes port-1 port-2": ("conditional_advice",),  # likewise, where a system header stays
    "notes graphs/port-1.json": ("conditional_advice",),
    "check 1.1 --against 1.0 --all": ("warnings",),  # no word of one dead glob among live ones
    "notes port-1 port-2\n": ("names",),  # they were compared only if asked for
    "notes 1.0 1.1": ("names",),
    "status": ("last_build",),  # a snapshot that was taken by hand
}


def without(answer, keys):
    """A JSON answer with an empty list for the value under these keys, which must be there."""
    return answer | {keys[0]: without(answer[keys[0]], keys[1:])} if keys else []


def answers(release):
    return list(map(json.loads, (release / "answers.jsonl").read_text().splitlines()))


def narrowed(actual, recorded):
    """`actual` without the keys, kinds of warning and rules that were added since the recording."""
    if isinstance(actual, dict) and isinstance(recorded, dict):
        if "warnings" in actual and "warnings" in recorded:
            codes = {warning["code"] for warning in recorded["warnings"]}
            actual = actual | {"warnings": [w for w in actual["warnings"] if w["code"] in codes]}
        if "rules" in actual and "rules" in recorded:
            names = {rule["name"] for rule in recorded["rules"]}
            actual = actual | {"rules": [r for r in actual["rules"] if r["name"] in names]}
        return {
            key: recorded[key] if key in FREE_KEYS else narrowed(value, recorded[key])
            for key, value in actual.items()
            if key in recorded
        }
    if isinstance(actual, list) and isinstance(recorded, list) and len(actual) == len(recorded):
        return list(map(narrowed, actual, recorded))
    return actual


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    for database in tmp_path.glob("*/differ.sqlite"):
        database.rename(database.with_suffix(".db"))
    return tmp_path


@pytest.mark.parametrize("is_migrated", [False, True], ids=["as stored", "after a write"])
def test_each_command_gives_the_recorded_answer(release, differ, is_migrated):
    if is_migrated:
        for store in ("snapshots", "releases"):
            differ("snapshot", "snapshots/committed.json", "--name", "x", "--store", store)
            differ("remove", "x", "--store", store)
    for answer in answers(release):
        actual = differ(*answer["command"].split(), "-f", "json", code=answer["exit"]).json
        recorded = answer["json"]
        for start, keys in CORRECTED.items():
            if f"{answer['command']}\n".startswith(start) and keys[0] in recorded:
                actual, recorded = without(actual, keys), without(recorded, keys)
        assert narrowed(actual, recorded) == recorded, answer["command"]


def test_waiting_reports_are_delivered_once_and_no_build_is_reported_again(release, differ):
    stored = differ("log", "-f", "json").json["snapshots"]
    publish(release / "site", [each["name"] for each in stored if each["kind"] == "branch"])
    (release / "sink-is-up").touch()
    for _ in range(2):
        assert differ("watch", "--once", "--config", "watch.toml").stdout == ""
    waiting = (release / "waiting-report.json").read_text()
    assert (release / "delivered.json").read_text() == waiting


def test_every_snapshot_opens_whole_and_every_configuration_loads(release):
    store = Store(release / "snapshots")
    stored = [snapshot for snapshot in store.snapshots() if snapshot.files is not None]
    graphs = list(map(store.load, stored))
    assert [(len(g.files), g.edge_count) for g in graphs] == [(s.files, s.edges) for s in stored]
    assert len({graph.provenance.carrier for graph in graphs}) >= 8
    assert len([load_config(file) for file in release.glob("*.toml")]) >= 5


def test_the_python_api_that_the_manual_showed_gives_the_same(release):
    recorded = json.loads((release / "api.json").read_text())
    assert json.loads(ask_api(release, sys.executable, list(recorded))) == recorded


def test_the_commands_keep_the_options_that_the_manual_showed(release, differ):
    for command, options in json.loads((release / "commands.json").read_text()).items():
        assert set(options.split()) <= words_in(differ(command, "--help").stdout), command
