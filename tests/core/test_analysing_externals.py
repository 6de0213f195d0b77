"""Whose an external header is."""

import pytest

from differ.analysis.externals import (
    Externals,
    Origin,
    fragment_notices,
    is_relative,
    unread_fragments,
)
from differ.model.graph import Provenance
from differ.model.layout import sounds_generated
from tests.support.graphs import graph

KILN = "include/kiln/image.h: kiln/cut.h=cut.h; src/pool.h; src/Lua.h: <lua.h>; w/png.h: <png.h>"


def externals(text=KILN, spellings=("kiln/image.h", "top.h"), own=(), project=None, old=""):
    graphs = [graph(old), graph(text, provenance=Provenance(project=project))]
    return Externals(graphs, own, lambda: spellings)


ORIGINS = {
    Origin.STANDARD: ["<vector>", "<stdio.h>"],
    Origin.PLATFORM: ["<windows.h>", "<sys/types.h>"],
    Origin.OWN: [
        *("<kiln/gen.h>", "<kiln/deep/gen.h>", "<kiln\\gen.h>", "<../gen.h>", "<./gen.h>"),
        *("<pool.h>", "<Pool.h>", "<vec.inl>", "<src/vec.inl>", "<src/deep/vec.inl>"),
        *("<config.h>", "<Version.h>", "<kiln_export.h>", "<KILN-api.h>"),
    ],
    Origin.THIRD_PARTY: [
        *("<zlib.h>", "<png.h>", "<lua.h>", "<other/config.h>", "<other/vec.inl>", "<src/gen.h>"),
        *("<config_x.h>", "<other_export.h>", "<kiln.h>", "<boost/any.hpp>", "<_x.h>"),
    ],
}


@pytest.mark.parametrize(
    ("node", "origin"), [(node, origin) for origin, nodes in ORIGINS.items() for node in nodes]
)
def test_an_external_is_judged_by_its_spelling_and_the_projects_files(node, origin):
    assert externals().origin(node) is origin
    assert externals().is_third_party(node) is (origin is Origin.THIRD_PARTY)


def test_a_file_is_no_external_of_any_kind():
    assert not externals().is_third_party("zlib.h")
    assert not externals().is_unread("src/pool.h")


def test_the_setting_makes_any_but_a_standard_header_the_projects_own():
    nodes = ["<vector>", "<unistd.h>", "<zlib.h>"]
    origins = list(map(externals(own=nodes).origin, nodes))
    assert origins == [Origin.STANDARD, Origin.OWN, Origin.OWN]


OWN = {
    "the only top folder": ("<kiln/x.h>", {"text": "kiln/a.h; tests/t.h"}, True),
    "one of two top folders": ("<kiln/x.h>", {"text": "kiln/a.h; oven/b.h"}, False),
    "a generic top folder": ("<src/x.h>", {"text": "src/a.h"}, False),
    "a generic brand": ("<src_x.h>", {"text": "src/a.h"}, False),
    "spellings come first": ("<kiln/x.h>", {"text": "kiln/a.h", "spellings": ["k/a.h"]}, False),
    "the top folder's brand": ("<kiln_x.h>", {"text": "kiln/a.h", "spellings": ["k/a.h"]}, True),
    "the project's name": ("<oven_x.h>", {"project": "Oven"}, True),
    "its part of a shared folder": ("<boost/kiln/d/x.h>", {"text": "boost/kiln/a.h"}, True),
    "another part": ("<boost/asio/x.h>", {"text": "boost/kiln/a.h"}, False),
    "the shared folder itself": ("<boost/x.h>", {"spellings": ["boost/a.h", "k/a.h"]}, False),
    "a file of the old side": ("<gone.h>", {"old": "src/gone.h"}, True),
    "a wrapper and a namesake": ("<png.h>", {"text": "w/png.h: <png.h>; v/png.h"}, False),
    "a path cut short": ("<lib/cut.h>", {"text": "a.h: lib/cut.h=cut.h"}, True),
}


@pytest.mark.parametrize(("node", "project", "is_own"), OWN.values(), ids=OWN)
def test_the_layout_shows_which_folders_and_names_are_the_projects(node, project, is_own):
    assert (externals(**{"spellings": (), **project}).origin(node) is Origin.OWN) is is_own


@pytest.mark.parametrize(
    ("node", "is_unread", "is_missing"),
    [
        ("<kiln/imgae.h>", True, True),
        ("<../gone.h>", True, True),
        ("<vec.inl>", True, True),
        ("<config.inl>", True, True),
        ("<Pool.h>", True, True),
        ("<kiln/deep/x.h>", True, False),
        ("<kiln_x.h>", True, False),
        ("<kiln/x.c>", True, False),
        ("<kiln/image.h>", True, False),
        ("<said.inl>", True, False),
        ("<kiln/said.h>", False, False),
        ("<kiln/config.h>", False, False),
        ("<zlib.h>", False, False),
    ],
)
def test_an_own_external_is_unread_if_written_and_missing_if_near(node, is_unread, is_missing):
    found = externals(own=["<said.inl>", "<kiln/said.h>"])
    assert (found.is_unread(node), found.is_missing(node)) == (is_unread, is_missing)


@pytest.mark.parametrize(
    ("node", "file"),
    [("<POOL.h>", "a/Pool.h"), ("<../B/pool.h>", "b/Pool.h"), ("<Pool.h>", None), ("<X.h>", None)],
)
def test_a_name_in_another_case_is_looked_for_on_the_new_side(node, file):
    assert externals("b/Pool.h; a/Pool.h", old="x.h").in_other_case(node) == file


def test_whole_words_of_a_files_name_make_it_sound_generated():
    assert all(map(sounds_generated, ["config.h", "a/Kiln_Export.h", "kiln-version.hpp"]))
    assert not any(map(sounds_generated, ["configure.h", "a.config.d/a.h"]))


def test_a_relative_spelling_starts_with_a_folder_of_dots():
    assert all(map(is_relative, ["./a.h", "../a.h", ".\\a.h", "..\\a.h"]))
    assert not any(map(is_relative, ["a.h", ".a.h", "a/../b.h"]))


def test_fragments_are_unread_if_doxygen_lists_none_of_their_kind():
    one = graph("a.h: <b.tcc> <a.inl> <lib/c.inl> <gone.ipp> here.ipp <../d.hpp>")
    assert unread_fragments(one, Externals([one], (), tuple)) == ["<a.inl>", "<b.tcc>"]


@pytest.mark.parametrize("settings", [{}, {"FILE_PATTERNS": "*.h"}])
def test_the_notice_of_unread_fragments_names_the_patterns_to_add(settings):
    one = graph("a.h: <a.tcc> <b.inl> <c.inl>", provenance=Provenance(settings=settings))
    (notice,) = fragment_notices(one, Externals([one], (), tuple))
    assert "FILE_PATTERNS += *.inl *.tcc" in notice.message
    assert ("SOURCE_BROWSER" in notice.message) is not bool(settings)
    assert not list(fragment_notices(graph("a.h"), externals()))
