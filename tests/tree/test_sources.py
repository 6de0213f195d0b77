"""Archives and git revisions read like the folder that they hold."""

import io
import os
import shutil
import subprocess
import tarfile
import zipfile

import pytest

import differ as api
from differ.api.queries import show
from differ.doxygen.loader import ReadCache
from differ.errors import LimitError, SourceError, UnfinishedBuildError
from differ.model.graph import same_content
from differ.tree import archives, limits
from tests.support.doxygen import build, run_doxygen


@pytest.fixture
def site(made_once):
    return made_once("two files", lambda folder: build(folder, "a.h: b.h <x>; b.h: <y>")) / "out"


@pytest.mark.parametrize("format", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_is_read_in_place(site, tmp_path, format):
    archive = shutil.make_archive(tmp_path / "docs", format, site.parent, "out")
    assert same_content(api.read_source(archive), api.read_source(site))
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("format", ["zip", "tar", "gztar", "xztar"])
@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_a_cut_off_archive_is_refused(site, tmp_path, format, share):
    with open(shutil.make_archive(tmp_path / "docs", format, site), "r+b") as archive:
        archive.truncate(int(len(archive.read()) * share))
    with pytest.raises(SourceError, match="damaged, cut off"):
        api.read_source(archive.name)


@pytest.mark.parametrize("format", ["zip", "gztar"])
def test_a_later_archive_with_a_change_of_the_same_length(tmp_path, format):
    cache = ReadCache()  # as for a range of commits, or a watched address
    for header in ("<map>", "<set>"):
        docs = build(tmp_path, f"a.h: {header}")
        archive = shutil.make_archive(tmp_path / "docs", format, docs)
        assert list(api.read_source(archive, cache=cache).edges()) == [("a.h", header)]


def test_a_tar_whose_first_name_starts_as_a_zip_does(site, tmp_path):
    with tarfile.open(tmp_path / "docs.tar", "w", format=tarfile.GNU_FORMAT) as archive:
        archive.add(site, "PKCS11")
    assert api.read_source(tmp_path / "docs.tar").edge_count == 3


def test_members_that_are_held_compressed(site, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_HELD_AS_IS", 0)
    assert same_content(
        api.read_source(shutil.make_archive(tmp_path / "docs", "gztar", site)),
        api.read_source(site),
    )


def wrapped(archive, depth):
    for level in range(depth):
        with zipfile.ZipFile(outer := f"{archive}.{level}.zip", "w") as wrapper:
            wrapper.write(archive, "artifact" + archive[-4:])
        archive = outer
    return archive


def test_archives_nest_up_to_the_limit(site, tmp_path):
    inner = shutil.make_archive(str(tmp_path / "docs"), "tar", site)
    assert api.read_source(wrapped(inner, limits.NESTING - 1)).edge_count == 3
    with pytest.raises(LimitError, match="nests archives"):
        api.read_source(wrapped(inner, limits.NESTING))


@pytest.mark.parametrize("format", ["zip", "xztar"])
def test_an_archive_that_expands_too_far_is_refused(tmp_path, monkeypatch, format):
    monkeypatch.setattr(limits, "EXPANSION_GRACE", limits.MIB)
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "files.html").write_bytes(bytes(8 * limits.MIB))
    with pytest.raises(LimitError, match="expands to more than"):
        api.read_source(shutil.make_archive(tmp_path / "big", format, tmp_path / "in"))


def test_a_file_over_the_size_limit_is_refused(tmp_path, differ):
    with open(tmp_path / "a_8h__incl.map", "wb") as sparse:
        sparse.truncate(limits.FILE_SIZE + 1)
    assert "512 MiB" in differ("show", "a_8h__incl.map", code=2).stderr


@pytest.mark.parametrize(
    ("target", "is_read"),
    [
        ("../kept.html", True),
        ("../../kept.html", False),
        ("/kept.html", False),
        ("a_8h.html", False),
    ],
)
def test_links_in_an_archive_stay_inside_it(site, tmp_path, target, is_read):
    with tarfile.open(tmp_path / "docs.tar", "w") as archive:
        archive.add(
            site / "html", "html", filter=lambda m: None if m.name.endswith("/a_8h.html") else m
        )
        archive.add(site / "html" / "a_8h.html", "kept.html")
        archive.addfile(tarfile.TarInfo("../outside.html"), io.BytesIO())
        link = tarfile.TarInfo("html/a_8h.html")
        link.type, link.linkname = tarfile.SYMTYPE, target
        archive.addfile(link)
    if is_read:
        assert api.read_source(tmp_path / "docs.tar").edge_count == 3
    else:
        with pytest.raises(UnfinishedBuildError):
            api.read_source(tmp_path / "docs.tar")


@pytest.mark.parametrize("lines", [False, True])
def test_an_archive_is_unpacked_once_for_its_graph_and_lines(site, tmp_path, monkeypatch, lines):
    archive = shutil.make_archive(tmp_path / "docs", "gztar", site)
    baseline = api.read_source(build(tmp_path, "a.h: b.h; b.h: <y>"))
    opened = []
    open_archive = archives.open_archive
    monkeypatch.setattr(archives, "open_archive", lambda *a: opened.append(a) or open_archive(*a))
    if lines:
        assert show(archive).include("a.h", "<x>").line == 2
    else:
        assert [finding.line for finding in api.check(archive, baseline).findings] == [2]
    assert len(opened) == 1


LATIN_1 = os.fsdecode(b"caf\xe9")


@pytest.mark.parametrize("form", ["folder", "tar", "zip"])
def test_names_that_are_not_utf_8(tmp_path, differ, form):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "a.h").write_bytes(b'#include "caf\xe9.h"\n')
    (tmp_path / "project" / f"{LATIN_1}.h").write_bytes(b"#include <x>\n")
    source = run_doxygen(tmp_path / "project", tmp_path / "out", ALLOW_UNICODE_NAMES="YES")
    source = source.rename(tmp_path / LATIN_1)
    if form == "tar":
        source = shutil.make_archive(source, "gztar", source)
    elif form == "zip":
        # zipfile writes only UTF-8 names, where other programs write a name's own bytes.
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for file in (source / "html").iterdir():
                archive.writestr(file.name.replace(LATIN_1, "caf~"), file.read_bytes())
        source = source.with_suffix(".zip")
        source.write_bytes(packed.getvalue().replace(b"caf~", b"caf\xe9"))
    differ("snapshot", source, "--name", "v1")
    stored = api.Store(tmp_path / "snapshots").load("v1")
    assert list(stored.edges()) == [("a.h", "café.h"), ("café.h", "<x>")]


@pytest.fixture
def pages_branch(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=ci", "-c", "user.email=ci@example.org"]
        subprocess.run(
            ["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True
        )

    git("init")
    git("commit", "--allow-empty", "-m", "start")
    git("tag", "start")
    for number, includes in enumerate(["<x>", "<x> <y>", "<x> <y>", None, "<y>"], 1):
        if includes:
            build(tmp_path, f"a.h: {includes}", PROJECT_NUMBER=number)
        else:
            (tmp_path / "out" / "html" / "a_8h.html").unlink()
        git("add", "out")
        git("commit", "-m", "publish")
        git("tag", f"v{number}")
    shutil.rmtree(tmp_path / "out")


def test_a_missing_path_that_starts_with_latest_is_called_missing(differ):
    assert "does not exist as a file or folder" in differ("show", "latest/html", code=2).stderr


def test_git_revisions(pages_branch, differ):
    edges = differ("diff", "git:v1:out/html", "git:HEAD:", "-f", "json").json["edges"]
    assert ([e["target"] for e in edges["added"]], [e["target"] for e in edges["removed"]]) == (
        ["y"],
        ["x"],
    )
    for source in ("git:v9:out", "git:v1:nowhere", "git:--help:x", "git:v1..v2:out"):
        assert source in differ("show", source, code=2).stderr


def test_a_range_stores_each_commit_that_changed_the_graph(pages_branch, differ):
    stored = differ("snapshot", "git:start..HEAD:out", "-f", "json").json
    assert [snapshot["name"] for snapshot in stored["snapshots"]] == ["v5", "v2", "v1"]
    assert [warning["code"] for warning in stored["warnings"]] == ["skipped-commit"]
    assert differ("snapshot", "git:start..HEAD:out", "-f", "json").json["snapshots"] == []
    events = differ("history", "a.h", "x", "-f", "json").json["events"]
    assert [(e["snapshot"], e["change"]) for e in events] == [("v1", "present"), ("v5", "removed")]


@pytest.mark.parametrize("tag", [LATIN_1, "v\N{NO-BREAK SPACE}5", "latest"], ids=ascii)
def test_a_tag_that_cannot_name_a_snapshot_gives_way_to_the_hash(
    pages_branch, tmp_path, differ, tag
):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=tmp_path, text=True).strip()

    git("tag", "--delete", "v5")
    git("tag", tag)
    stored = differ("snapshot", "git:v3..HEAD:out", "-f", "json").json["snapshots"]
    assert [snapshot["name"] for snapshot in stored] == [git("rev-parse", "--short", "HEAD")]
