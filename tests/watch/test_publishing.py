"""Each way of publishing, against the real daemon, with events and with polling."""

import os
import random
import shutil
import signal
import subprocess
import tarfile
import time

import pytest

from tests.support.daemon import SETTLE, eventually, step
from tests.support.doxygen import build, copy_files, doxyfile, sources, write_project
from tests.support.tools import program


def remove_and_copy(site, docs):
    shutil.rmtree(docs, ignore_errors=True)
    time.sleep(2 * SETTLE)
    shutil.copytree(site, docs)


def move_into_place(site, docs):
    staged = shutil.copytree(site, docs.with_name("staged"))
    if docs.exists():
        docs.rename(docs.with_name(f"old-{time.monotonic()}"))
    staged.rename(docs)


def swap_link(site, docs):
    docs.with_name("link").symlink_to(shutil.copytree(site, docs.with_name(f"b{time.monotonic()}")))
    docs.with_name("link").rename(docs)


def copy_slowly(site, docs):
    """Into an emptied folder, in any order, with a stall in the middle of each needed file."""
    shutil.rmtree(docs, ignore_errors=True)
    docs.mkdir()
    files = sorted(site.iterdir())
    random.Random(str(site.parent.parent.name)).shuffle(files)
    for file in files:
        with open(docs / file.name, "wb", buffering=0) as copy:
            copy.write((data := file.read_bytes())[: len(data) // 2])
            time.sleep(
                1.5 * SETTLE if file.name in ("files.html", "a_8h.html", "b_8h.html") else 0.005
            )
            copy.write(data[len(data) // 2 :])


def rsync(site, docs):
    subprocess.run(["rsync", "-aI", "--delete", f"{site}/", docs], check=True)


def rsync_by_checksum(site, docs):
    subprocess.run(["rsync", "-r", "--checksum", f"{site}/", docs], check=True)


def untar(site, docs):
    with tarfile.open(docs.with_name("docs.tar"), "w") as archive:
        for file in sorted(site.iterdir(), reverse=True):
            archive.add(file, f"docs/{file.name}")
    subprocess.run(["tar", "xf", "docs.tar"], cwd=docs.parent, check=True)


def git_pull(site, docs):
    program("git")
    origin = shutil.copytree(
        site, docs.with_name("origin"), dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    identity = "-c user.name=ci -c user.email=ci@example.org"
    commit = f"git init && rm -f .git/index && git add . && git {identity} commit -m docs"
    script = f"{commit} && (git -C ../docs pull || git clone . ../docs)"
    subprocess.run(script, shell=True, cwd=origin, check=True, capture_output=True)


def empty_mount(site, docs):
    docs.mkdir(exist_ok=True)
    for file in docs.iterdir():
        file.unlink()
    time.sleep(3 * SETTLE)
    shutil.copytree(site, docs, dirs_exist_ok=True)


WAYS = [
    remove_and_copy,
    move_into_place,
    swap_link,
    copy_slowly,
    rsync,
    rsync_by_checksum,
    untar,
    git_pull,
    empty_mount,
]


@pytest.mark.parametrize("publish", WAYS)
def test_each_build_is_reported_once(watch_either_way, builds, tmp_path, publish):
    sites = [builds(number) for number in (1, 2, 3)]
    watcher = watch_either_way("not/yet/docs")
    (tmp_path / "not" / "yet").mkdir(parents=True)
    for number, site in enumerate(sites, 1):
        publish(site, tmp_path / "not" / "yet" / "docs")
        watcher.stored(number)
    watcher.linger()
    assert watcher.changes == [step(1, 2), step(2, 3)]
    assert len(watcher.store.snapshots()) == 3 and watcher.status()["well"]


@pytest.mark.parametrize("options", [{}, {"GENERATE_XML": "YES", "HAVE_DOT": "YES"}])
def test_real_doxygen_rebuilding_in_place(watch_either_way, tmp_path, options):
    watcher = watch_either_way("out")
    build(tmp_path, "a.h: b.h; b.h: <x>", **options)
    watcher.stored(1)
    build(tmp_path, "a.h: b.h <y>; b.h: <x>", **options)
    watcher.reported(1)
    build(tmp_path, "a.h: b.h <y>; b.h: <x>", **options)
    watcher.until(lambda: "is as in the snapshot" in watcher.log)
    assert watcher.changes == [["+a.h y"]] and len(watcher.store.snapshots()) == 2
    build(tmp_path, "a.h: b.h; b.h: <x>", **options)
    watcher.reported(2)
    assert watcher.changes[1] == ["-a.h y"] and len(watcher.store.snapshots()) == 3


# For each phase, a file that Doxygen writes in it. As a FIFO, it holds Doxygen there.
PHASES = {
    "parsing": "../gate",
    "assets": "html/doxygen.css",
    "pages": "html/b_8h.html",
    "indexes": "html/index.html",
    "xml": "xml/b_8h.xml",
    "graphs": "../gate",
}


@pytest.mark.parametrize("phase", PHASES)
def test_doxygen_killed_in_each_phase(watch_either_way, tmp_path, phase):
    options = {"GENERATE_XML": "YES" if phase == "xml" else "NO"}
    if phase == "graphs":
        options |= {"HAVE_DOT": "YES", "SHOW_INCLUDE_FILES": "NO", "VERBATIM_HEADERS": "NO"}
    out = build(tmp_path, "a.h: c.h; b.h: c.h; c.h:; d.h: c.h", **options)
    watcher = watch_either_way("out")
    watcher.stored(1)
    edited = "a.h: c.h d.h; b.h: c.h d.h; c.h:; d.h: c.h"
    project, gate = write_project(tmp_path / "project", sources(edited)), out / PHASES[phase]
    write_project(tmp_path, {"bin/dot": f"#!/bin/sh\necho > {gate}\n"}).joinpath("bin/dot").chmod(
        0o755
    )
    held = {
        "parsing": {"INPUT_FILTER": tmp_path / "bin/dot"},
        "graphs": {"DOT_PATH": tmp_path / "bin"},
    }
    (tmp_path / "Doxyfile").write_text(doxyfile(project, out, **options, **held.get(phase, {})))
    kept = gate.read_bytes() if gate.exists() else b""
    gate.unlink(missing_ok=True)
    os.mkfifo(gate)
    doxygen = subprocess.Popen(
        ["doxygen", tmp_path / "Doxyfile"], cwd=project, start_new_session=True
    )
    time.sleep(1.5)
    assert doxygen.poll() is None
    os.killpg(doxygen.pid, signal.SIGKILL)
    doxygen.wait()
    gate.unlink()
    gate.write_bytes(kept)
    if phase not in ("parsing", "assets"):
        watcher.until(lambda: "unfinished" in watcher.log)
        assert "unfinished" in watcher.status(code=1)["problems"][0]
        watcher.stop(signal.SIGKILL)
        watcher.start()
    watcher.linger()
    assert watcher.reports == [] and len(watcher.store.snapshots()) == 1
    build(tmp_path, edited, **options)
    watcher.reported(1)
    assert watcher.changes == [["+a.h d.h", "+b.h d.h"]] and watcher.status()["well"]


def test_a_marker_holds_back_a_stalled_copy_over_an_older_site(watch_either_way, builds, tmp_path):
    docs = shutil.copytree(builds(1), tmp_path / "docs")
    (docs / "done").touch()
    watcher = watch_either_way("docs", config='marker = "done"')
    watcher.stored(1)
    shutil.copy(builds(2) / "a_8h.html", docs)
    watcher.until(lambda: "marker" in watcher.log)
    shutil.copy(builds(2) / "b_8h.html", docs)
    (docs / "done").touch()
    watcher.reported(1)
    assert watcher.changes == [step(1, 2)]


def test_the_rescan_finds_a_build_that_caused_no_event(watch, builds, tmp_path):
    docs = shutil.copytree(builds(1), tmp_path / "docs")
    (tmp_path / "elsewhere").mkdir()
    for name in ("a_8h.html", "b_8h.html"):
        os.link(
            docs / name, tmp_path / "elsewhere" / name
        )  # inotify tells only the folder written to
    watcher = watch("docs", config="[watch]\nsettle = 0.3\nrescan = 0.3")
    watcher.stored(1)
    for name in ("a_8h.html", "b_8h.html"):
        shutil.copyfile(builds(2) / name, tmp_path / "elsewhere" / name)
    watcher.reported(1)
    watcher.linger()
    assert watcher.changes == [step(1, 2)]


def test_reading_and_its_own_writes_do_not_wake_it(watch_either_way, builds, tmp_path):
    docs = shutil.copytree(builds(1), tmp_path / "docs")
    watcher = watch_either_way("docs", "--verbose")
    watcher.stored(1)
    watcher.linger()
    log = watcher.log
    assert "seen" in log and sum(len(file.read_bytes()) for file in docs.iterdir())
    watcher.linger()
    assert watcher.log == log


def test_a_replaced_map_gives_its_proven_changes(watch_either_way, tmp_path):
    old, new = (
        build(tmp_path / n, f"a.h: {t}; b.h: d.h; c.h:; d.h:; e.h: b.h c.h", HAVE_DOT="YES")
        for n, t in (("1", "b.h"), ("2", "c.h"))
    )
    maps = copy_files(old, tmp_path / "maps", ".map")
    watcher = watch_either_way("maps")
    watcher.stored(1)
    shutil.copy(new / "html" / "a_8h__incl.map", maps)
    watcher.reported(1)
    assert watcher.changes == [["+a.h c.h", "-a.h b.h"]]


def test_releases_go_in_version_order_and_a_bad_one_holds_up_no_other(
    watch_either_way, builds, tmp_path
):
    site = tmp_path / "site"
    for name, number in {"21.10": 3, "21.2": 1, "21.5": 2, "21.3": 2}.items():
        shutil.copytree(builds(number), site / name)
    (site / "21.3" / "b_8h.html").unlink()
    (site / "latest").symlink_to("21.10")
    (site / "images").mkdir()
    watcher = watch_either_way("site", "--layout", "releases")
    watcher.reported(2)
    shutil.copytree(builds(3), site / "21.2.1")
    watcher.reported(3)
    shutil.copytree(builds(1), site / "21.5", dirs_exist_ok=True)
    watcher.reported(4)
    pairs = [(r["old"]["name"].partition("@")[0], r["new"]["name"]) for r in watcher.reports]
    assert pairs == [("21.2", "21.5"), ("21.5", "21.10"), ("21.2", "21.2.1"), ("21.5", "21.5")]
    assert watcher.changes == [step(1, 2), step(2, 3), step(1, 3), step(2, 1)]
    assert [s.release for s in watcher.store.snapshots()] == [
        "21.2",
        "21.2.1",
        "21.5",
        "21.5",
        "21.10",
    ]
    eventually(lambda: "21.3/b_8h.html is missing" in watcher.log)
    assert len(watcher.status(code=1)["problems"]) == 1
