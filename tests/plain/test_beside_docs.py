"""Docs on one side and sources on the other."""

import shutil

import pytest

import differ
from tests.support.doxygen import NASTY, ROOT, run_doxygen
from tests.support.plain import settings, write

KILN = ROOT / "examples" / "kiln"
XML = {"GENERATE_XML": "YES", "GENERATE_HTML": "NO"}
BUILDS = {
    "xml": XML,
    "no-listings": XML | {"XML_PROGRAMLISTING": "NO"},
    "html": {"GENERATE_XML": "NO", "HAVE_DOT": "NO"},
    "absolute": XML | {"STRIP_FROM_PATH": "/nowhere"},
    "stripped": XML | {"STRIP_FROM_PATH": "include src"},
    "headers-alone": XML | {"INPUT": "include", "STRIP_FROM_PATH": "include"},
    "excluded": XML | {"EXCLUDE_PATTERNS": "*/color.h"},
}


@pytest.mark.parametrize("project", [KILN / "1.0", NASTY / "v1"], ids=["kiln", "nasty"])
@pytest.mark.parametrize("build", BUILDS)
def test_the_same_files_give_no_change(tmp_path, project, build):
    sides = run_doxygen(project, tmp_path, **BUILDS[build]), f"src:{project}"
    for old, new in (sides, sides[::-1]):
        changes = differ.diff(old, new, raw=build != "no-listings")
        assert (changes.edges.added, changes.edges.removed) == ([], [])
        assert not changes.changed and not changes.collapsed
        assert differ.check(new, old).passed
        assert not differ.notes(changes).lost


def test_lines_that_doxygen_skips_are_no_change_where_it_has_no_listing(tmp_path):
    text = "#ifdef __linux__\n#include <a>\n#endif\n/// @cond\n#include <b>\n/// @endcond\n"
    project = write(tmp_path / "k", {"a.c": f"#include <c>\n{text}#include_next <d>\n"})
    docs = run_doxygen(project, tmp_path / "docs", **BUILDS["no-listings"])
    write(project, {"a.c": (project / "a.c").read_text() + "\n#include <new>\n"})
    assert differ.diff(docs, f"src:{project}").edges.added == [("a.c", "<new>")]


def test_a_release_has_the_changes_that_it_has_between_docs(tmp_path):
    docs = [run_doxygen(KILN / v, tmp_path / v, **XML) for v in ("1.0", "1.1")]
    config = settings(public=("include/**",))

    def verdict(old, new):
        findings = differ.check(new, old, config).findings
        edges = differ.diff(old, new).edges
        return edges.added, edges.removed, {f.rule for f in findings if f.severity == "error"}

    expected = verdict(*docs)
    assert all(expected)
    assert verdict(f"src:{KILN}/1.0", f"src:{KILN}/1.1") == expected
    assert verdict(docs[0], f"src:{KILN}/1.1") == verdict(f"src:{KILN}/1.0", docs[1]) == expected


def test_a_generated_file_of_the_docs_is_not_said_to_be_gone(tmp_path):
    project = write(tmp_path / "k", "a.h: tables.h; tables.h: <map>; k_export.h:; b.pb.h:; old.h:")
    docs = run_doxygen(project, tmp_path / "docs", **XML)
    for name in ("tables.h", "k_export.h", "b.pb.h", "old.h"):
        (project / name).unlink()
    changes = differ.diff(docs, f"src:{project}")
    assert (changes.files.removed, changes.edges.removed) == (["old.h"], [])


def test_the_gate_refuses_sources_of_something_else(tmp_path):
    docs = run_doxygen(KILN / "1.0", tmp_path / "docs", **XML)
    other = shutil.copytree(NASTY / "v1", tmp_path / "other")
    with pytest.raises(differ.DifferError, match="Check the folder after src:"):
        differ.check(f"src:{other}", docs)
