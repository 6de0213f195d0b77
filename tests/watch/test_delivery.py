"""Reports that cannot be delivered, and a daemon that ends while they are on their way."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import psutil
import pytest

from differ.report.options import ReportOptions
from differ.store.outbox import QueuedReport
from differ.store.store import Store
from differ.watch.sinks.stream import StreamSink
from tests.support.daemon import QUICK, edges_of, eventually, step
from tests.support.process import DIFFER, environment


def shell_sink(script, more=""):
    return f'[[sink]]\nkind = "command"\ncommand = ["sh", "-c", {json.dumps(script)}]\n{more}\n'


UNLESS_DOWN = shell_sink("test ! -e down && cat >>got")


@pytest.fixture
def publish(builds, tmp_path):
    def link(number):
        (tmp_path / "next").symlink_to(builds(number))
        (tmp_path / "next").rename(tmp_path / "docs")

    return link


def received(tmp_path):
    got = tmp_path / "got"
    return (
        [edges_of(json.loads(line)) for line in got.read_text().splitlines()]
        if got.exists()
        else []
    )


def test_a_restored_backup_loses_and_repeats_no_report(watch, publish, tmp_path):
    def build(number):
        publish(number)
        watcher.reported(number - 1)

    publish(1)
    watcher = watch("docs", config=UNLESS_DOWN)
    watcher.stored(1)
    (tmp_path / "down").touch()
    build(2)
    watcher.until(lambda: "Could not deliver" in watcher.log)
    with (
        closing(sqlite3.connect(watcher.store.database.path)) as database,
        closing(sqlite3.connect(tmp_path / "backup")) as backup,
    ):
        database.backup(backup)  # with a report that waits, and is about to be delivered
    (tmp_path / "down").unlink()
    watcher.until(lambda: received(tmp_path))
    (tmp_path / "down").touch()
    build(3)
    (tmp_path / "backup").rename(watcher.store.database.path)
    build(4)
    (tmp_path / "down").unlink()
    watcher.until(lambda: len(received(tmp_path)) >= 3)
    assert watcher.changes == received(tmp_path) == [step(1, 2), step(2, 3), step(3, 4)]


@pytest.mark.parametrize(
    "harm",
    [
        "UPDATE deliveries SET payload = substr(payload, 1, 50) WHERE id = :first",
        "UPDATE deliveries SET payload = 'text' WHERE id = :first",
        "DELETE FROM deliveries WHERE id = :first",
    ],
)
def test_a_damaged_report_is_set_aside(differ, publish, tmp_path, harm):
    (tmp_path / "differ.toml").write_text(f"[watch]\nsettle = 0\n{UNLESS_DOWN}")
    (tmp_path / "down").touch()
    for number in (1, 2, 3):
        publish(number)
        differ("watch", "docs", "--once", code=int(number > 1))
    with closing(sqlite3.connect(tmp_path / "snapshots" / "differ.db")) as connection, connection:
        (first,) = connection.execute("SELECT min(id) FROM deliveries").fetchone()
        connection.execute(harm, {"first": first})
    (tmp_path / "down").unlink()
    publish(4)
    assert "set aside" in differ("watch", "docs", "--once", code=1).stderr
    assert received(tmp_path) == [step(2, 3), step(3, 4)]
    assert "damaged" in differ("verify", code=2).stderr
    assert "set aside" in differ("status", "-f", "json", code=1).json["problems"][0]
    differ("watch", "docs", "--once")
    assert "0 reports queued again" in differ("undelivered", "--retry").stdout
    assert "1 report dropped" in differ("undelivered", "--drop").stdout
    differ("verify")


@pytest.mark.parametrize(("code", "runs"), [(65, 1), (1, 5)])
def test_a_report_that_a_command_never_takes_blocks_no_other(differ, publish, tmp_path, code, runs):
    picky = f"cat >new; if test ! -e fixed && grep -q v1 new; then exit {code}; fi; cat new >>got"
    (tmp_path / "differ.toml").write_text(f"[watch]\nsettle = 0\n{shell_sink(picky)}")
    publish(1)
    differ("watch", "docs", "--once")
    publish(2)
    for _ in range(runs):
        differ("watch", "docs", "--once", code=1)
    publish(3)
    differ("watch", "docs", "--once", code=int(runs > 1))
    assert received(tmp_path) == [step(2, 3)]
    for command, exit in {"undelivered": 0, "verify": 0, "status": 1}.items():
        (kept,) = differ(command, "-f", "json", code=exit).json["set_aside"]
        assert kept["reason"] == f"the command exited with {code}"
        assert "set aside" in differ(command, code=exit).stdout
    (tmp_path / "fixed").touch()
    differ("undelivered", "--retry")
    differ("watch", "docs", "--once")
    assert received(tmp_path) == [step(2, 3), step(1, 2)]


@pytest.mark.parametrize("to_stdout", [False, True])
def test_a_write_that_is_cut_short_leaves_no_broken_line(builds, tmp_path, to_stdout):
    for number in (1, 2):
        shutil.copytree(builds(number), tmp_path / "site" / f"1.{number}")
    earlier = "{}\n" * 100_000
    (tmp_path / "out").write_text(earlier)

    def run(limit):
        with (tmp_path / "out").open("ab") as out:
            return subprocess.run(
                [DIFFER, *"watch site --layout releases --once -f json".split()]
                + ([] if to_stdout else ["-o", "out"]),
                cwd=tmp_path,
                stdout=out if to_stdout else None,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
            ).returncode

    assert run(len(earlier) + 100) == 1 and (tmp_path / "out").read_text() == earlier
    assert run(resource.RLIM_INFINITY) == 0
    assert edges_of(json.loads((tmp_path / "out").read_text().removeprefix(earlier))) == step(1, 2)


@pytest.mark.parametrize(
    ("left", "kept"),
    [("one\nt", ""), ("on", ""), ("earlier\none\ntw", "earlier\n"), ("other", "other\n")],
)
def test_what_a_killed_daemon_began_to_write_is_finished(tmp_path, left, kept):
    (tmp_path / "out").write_text(left)
    sink = StreamSink("text", tmp_path / "out", "all", ReportOptions())
    sink.deliver(QueuedReport("id", "", "", 1, {"text": "one\ntwo"}))
    assert (tmp_path / "out").read_text() == f"{kept}one\ntwo\n"


@pytest.mark.parametrize(
    ("flags", "how", "code"),
    [([], signal.SIGTERM, 0), ([], signal.SIGKILL, -9), (["--once"], signal.SIGINT, 130)],
)
def test_no_command_outlives_the_daemon(differ, publish, tmp_path, flags, how, code):
    hangs = shell_sink("trap '' TERM; sleep 600 & echo $$ $! >.pids; mv .pids pids; wait")
    (tmp_path / "differ.toml").write_text(QUICK + hangs)
    publish(1)
    differ("watch", "docs", "--once")
    publish(2)
    daemon = subprocess.Popen([DIFFER, "watch", "docs", *flags], cwd=tmp_path, env=environment())
    try:
        eventually((tmp_path / "pids").exists)
        started = list(map(psutil.Process, map(int, (tmp_path / "pids").read_text().split())))
    finally:
        daemon.send_signal(how)
    assert daemon.wait(30) == code

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(has_ended, started)), patience=10)
    assert [backlog.sink for backlog in Store(tmp_path / "snapshots").outbox.backlogs()] == [
        "command"
    ]


def test_once_fails_when_it_is_stopped_before_the_build_has_settled(publish, tmp_path):
    (tmp_path / "differ.toml").write_text("[watch]\nsettle = 100")
    publish(1)
    daemon = subprocess.Popen([DIFFER, "watch", "docs", "--once"], cwd=tmp_path, env=environment())
    eventually((tmp_path / "snapshots" / "daemon.lock").exists)
    daemon.terminate()
    assert daemon.wait(30) == 128 + signal.SIGTERM


def test_the_daemon_ends_when_its_reader_leaves(builds, tmp_path):
    for number in (1, 2):
        shutil.copytree(builds(number), tmp_path / "site" / f"1.{number}")
    reading, writing = os.pipe()
    command = [DIFFER, "watch", "site", "--layout", "releases"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=writing) as daemon:
        try:
            os.close(writing)
            assert os.read(reading, 10)
            os.close(reading)
            assert daemon.wait(30) == 0
        finally:
            daemon.kill()


def test_a_store_that_is_lost_gets_each_release_back_without_a_report(watch, builds, tmp_path):
    for number in (1, 2, 3):
        shutil.copytree(builds(number), tmp_path / "site" / f"1.{number}")
    watcher = watch("site", "--layout", "releases", config="rescan = 0.2")
    watcher.until(lambda: len(watcher.reports) == 2 and not watcher.store.outbox.backlogs())
    watcher.store.database.path.unlink()
    watcher.stored(3)
    watcher.stop()
    watcher.start().linger()
    assert watcher.changes == [step(1, 2), step(2, 3)]
