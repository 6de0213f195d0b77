"""A reading that reuses the last one gives what a cold one gives, for less work."""

import random
import shutil
import time

import pytest

from benchmarks.publishing import Publisher, edited, first_sources
from differ.doxygen.deduce.solver import MapSolver
from differ.doxygen.loader import ReadCache
from differ.doxygen.output import read_output
from differ.errors import UnfinishedBuildError
from differ.tree.folder import FolderTree
from tests.support.doxygen import build, copy_files


def read(folder, cache=None):
    return read_output(FolderTree(folder), cache=cache, allow_empty=True)


def chain(extra=""):
    return "; ".join(f"f{n}.h: f{n + 1}.h" for n in range(12)) + f"; f12.h: <x> {extra}"


@pytest.mark.parametrize("part", ["html", "xml"])
def test_a_rebuild_parses_only_what_changed(tmp_path, part):
    cache, folder = ReadCache(), build(tmp_path, chain(), GENERATE_XML="YES") / part
    time.sleep(0.2)  # stamps that are too recent are not trusted
    cold = read(folder, cache).counts
    assert cold.parsed == cold.opened >= 14
    untouched = read(folder, cache).counts
    assert (untouched.seen, untouched.opened, untouched.parsed) == (cold.seen, 0, 0)
    build(tmp_path, chain("<y>"), GENERATE_XML="YES")
    rebuilt = read(folder, cache)
    assert (rebuilt.counts.opened, rebuilt.counts.parsed) == (cold.opened, 1)
    assert rebuilt.graph == read(folder).graph


def test_only_redrawn_maps_are_opened_again(tmp_path):
    text = "a.h: b.h; b.h: <x>; c.h: d.h; d.h: <x>"
    maps = copy_files(build(tmp_path, text, HAVE_DOT="YES"), tmp_path / "maps", ".map")
    time.sleep(0.2)
    cache = ReadCache()
    assert read(maps, cache).counts.parsed == 6
    redrawn = build(tmp_path, text.replace("a.h: b.h", "a.h: b.h <y>"), HAVE_DOT="YES")
    (maps / "a_8h__incl.map").write_bytes((redrawn / "html" / "a_8h__incl.map").read_bytes())
    counts = read(maps, cache).counts
    assert (counts.opened, counts.parsed) == (1, 1)


def test_a_site_that_moves_keeps_its_listings(tmp_path):
    out = build(tmp_path, {"a.h": "#include <x>\n#ifdef _WIN32\n#include <windows.h>\n#endif\n"})
    cache = ReadCache()
    before = read(out, cache).graph
    (out / "html").rename(out / "api")
    assert read(out, cache).graph == before


def test_a_folder_of_maps_shrinks_to_one(tmp_path):
    site = build(tmp_path, "a.h: b.h; b.h: <x>", HAVE_DOT="YES")
    maps, cache = (
        copy_files(site, tmp_path / "maps", "a_8h__incl.map", "b_8h__incl.map"),
        ReadCache(),
    )
    read(maps, cache)
    (maps / "b_8h__incl.map").unlink()
    assert read(maps, cache).graph == read(maps).graph


def test_a_file_that_changes_during_the_read_leaves_it_unfinished(tmp_path):
    out = build(tmp_path, "; ".join(f"f{n:03}.h: <x>" for n in range(70)))
    page = out / "html" / "f000_8h.html"

    def rewrite(doing, done, total):
        if done:
            page.write_text(page.read_text() + "\n")

    with pytest.raises(UnfinishedBuildError, match="changed while"):
        read_output(FolderTree(out), progress=rewrite)


@pytest.mark.parametrize("seed", range(6))
def test_after_any_edits_the_graph_equals_a_cold_read(tmp_path, seed):
    rng, cache = random.Random(seed), ReadCache()
    options = [{}, {"GENERATE_XML": "YES"}, {"SHORT_NAMES": "YES"}, {"EXTRACT_ALL": "NO"}]
    options += [
        {"CREATE_SUBDIRS": "YES", "FULL_PATH_NAMES": "NO"},
        {"HAVE_DOT": "YES", "SHOW_INCLUDE_FILES": "NO"},
    ]
    names = [f"{folder}/{name}.h" for folder in "pq" for name in "abcd"]
    spellings = [*names, "a.h", "b.h", "x", "y"]
    files = {"main.h": "/** @file */\n#include <x>\n"}
    for _ in range(14):
        for name in rng.sample(names, 2):
            lines = [
                f'#include "{spelling}"\n' for spelling in rng.sample(spellings, rng.randint(0, 3))
            ]
            files[name] = rng.choice(["", "/** @file */\n"]) + "".join(lines)
            if rng.random() < 0.25:
                del files[name]
        out = build(tmp_path, files, **options[seed])
        assert read(out, cache).graph == read(out).graph


@pytest.fixture(scope="module")
def map_builds(tmp_path_factory):
    rng = random.Random(5)
    publisher = Publisher(tmp_path_factory.mktemp("maps"), True, rng)
    versions = [first_sources(rng)]
    for number in range(3):
        versions.append(edited(versions[-1], rng, number))
    return [publisher.build(sources).folder for sources in versions]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_changes_to_maps_the_graph_equals_a_cold_read(map_builds, tmp_path, seed):
    rng, cache = random.Random(seed), ReadCache()
    for _ in range(30):
        files = sorted(rng.choice(map_builds).iterdir())
        present = sorted(tmp_path.iterdir())
        action = rng.choice(["whole", "copy", "remove", "remove"]) if present[9:] else "whole"
        for file in {"whole": present, "remove": rng.sample(present, len(present) // 9)}.get(
            action, ()
        ):
            file.unlink()
        for file in {"whole": files, "copy": rng.sample(files, 2)}.get(action, ()):
            shutil.copyfile(file, tmp_path / file.name)
        assert read(tmp_path, cache).graph == read(tmp_path).graph


def test_a_changed_map_has_the_rules_run_again_only_where_it_matters(tmp_path, monkeypatch):
    text = "a.h: b.h c.h; b.h: c.h d.h; c.h: d.h; d.h:; e.h: f.h g.h; f.h: g.h h.h; g.h: h.h; h.h:"
    out = build(tmp_path, text, HAVE_DOT="YES", INCLUDED_BY_GRAPH="NO")
    maps, cache, solved = copy_files(out, tmp_path / "maps", ".map"), ReadCache(), set()
    boxes = MapSolver._boxes  # what the rules are given, each time that they run
    monkeypatch.setattr(
        MapSolver, "_boxes", lambda s, *facts: solved.add(s.matched.owner) or boxes(s, *facts)
    )
    read(maps, cache)
    assert {"a.h", "e.h"} <= solved
    solved.clear()
    out = build(tmp_path, text.replace("e.h: f.h", "e.h: <x> f.h"), HAVE_DOT="YES")
    shutil.copy(out / "html" / "e_8h__incl.map", maps)
    read(maps, cache)
    assert solved == {"e.h"}


def test_a_later_run_does_not_read_unchanged_maps(map_builds, differ, tmp_path):
    def reads():
        return differ("watch", "maps", "--once", "-v").stderr.count("Read ")

    (tmp_path / "differ.toml").write_text("[watch]\nsettle = 0")
    for folder in map_builds[:2]:
        shutil.rmtree(tmp_path / "maps", ignore_errors=True)
        shutil.copytree(folder, tmp_path / "maps")
        time.sleep(0.2)
        assert reads() > 0 == reads()
    assert len(differ("log", "-f", "json").json["snapshots"]) == 2


@pytest.mark.parametrize("form", ["html", "xml", ".dot", ".svg"])
def test_a_restart_parses_only_what_changed_and_reads_the_same(tmp_path, monkeypatch, form):
    def built(extra):
        drawn = {"HAVE_DOT": "YES", "DOT_CLEANUP": "NO", "DOT_IMAGE_FORMAT": "svg"}
        text = f"a.h: b.h {extra}; b.h: <x>; c.h: d.h; d.h: <x>"
        out = build(tmp_path, text, GENERATE_XML="YES", **drawn if form[0] == "." else {})
        shutil.rmtree(tmp_path / "loose", ignore_errors=True)
        return copy_files(out, tmp_path / "loose", f"incl{form}") if form[0] == "." else out / form

    assert read(built("")).counts.parsed >= 5
    restarted = read(folder := built("<y>"))
    assert restarted.counts.parsed == 1
    monkeypatch.setenv("DIFFER_CACHE", str(tmp_path / "empty"))
    assert restarted.graph == read(folder).graph
