"""What each release stored still opens, and what it answered still holds. See `record.py`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from differ import Store, load_config
from tests.support.doxygen import ROOT

RELEASES = sorted((ROOT / "tests" / "data" / "releases").iterdir())
# The time of storing, and the wording of a reason, are no part of the contract.
FREE_KEYS = {"created", "reason"}
# A release advised this line, although that header is private.
WRONG_ADVICE = ["; users must write #include <src/net/socket.h>"]


def answers(release):
    text = (release / "answers.jsonl").read_text()
    for wrong in WRONG_ADVICE:
        text = text.replace(wrong, "")
    return list(map(json.loads, text.splitlines()))


def narrowed(actual, recorded):
    """`actual` without the keys that were added since the recording."""
    if isinstance(actual, dict) and isinstance(recorded, dict):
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
        assert narrowed(actual, answer["json"]) == answer["json"], answer["command"]


def test_the_waiting_report_is_delivered_once_and_no_release_is_reported_again(release, differ):
    shutil.copytree(ROOT / "differ" / "demo" / "builds", release / "site")
    (release / "sink-is-up").touch()
    for _ in range(2):
        assert differ("watch", "--once", "--config", "watch.toml").stdout == ""
    waiting = (release / "waiting-report.json").read_text().splitlines()[:1]
    assert (release / "delivered.json").read_text().splitlines() == waiting


def test_every_snapshot_opens_whole_and_every_configuration_loads(release):
    store = Store(release / "snapshots")
    stored = [snapshot for snapshot in store.snapshots() if snapshot.files is not None]
    graphs = list(map(store.load, stored))
    assert [(len(g.files), g.edge_count) for g in graphs] == [(s.files, s.edges) for s in stored]
    assert len({graph.provenance.carrier for graph in graphs}) >= 8
    assert [load_config(file).differ for file in release.glob("*.toml")] == [1] * 5


def test_the_python_api_keeps_its_names_parameters_and_attributes(release):
    program = Path(__file__).with_name("describe_api.py")
    done = subprocess.run([sys.executable, program], cwd=release, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    recorded = json.loads((release / "api.json").read_text())
    assert narrowed(json.loads(done.stdout), recorded) == recorded
