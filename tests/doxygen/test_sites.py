"""Small projects built by real Doxygen, each for one trap."""

import os
import re
import shutil

import pytest

import differ
from differ.errors import NoIncludeDataError, NoOutputError, SourceError, UnfinishedBuildError
from differ.model.carriers import Carrier
from differ.model.graph import Coverage
from tests.support.doxygen import SYSTEM, build, run_doxygen, write_project

PROJECT = "src/a.c: include/a.h <stdio.h>; include/a.h: include/b.h <vector>; include/b.h:"
EDGES = {
    ("src/a.c", "include/a.h"),
    ("src/a.c", "<stdio.h>"),
    ("include/a.h", "include/b.h"),
    ("include/a.h", "<vector>"),
}


def edges(source, **options):
    return set(differ.read_source(source, **options).edges())


@pytest.fixture
def site(made_once, tmp_path):
    built = made_once("small", lambda folder: build(folder, PROJECT, GENERATE_XML="YES"))
    return shutil.copytree(built / "out", tmp_path / "site")


def test_the_best_carrier_is_chosen_wherever_the_source_points(site):
    for source, carrier in {
        site: "xml",
        site / "xml": "xml",
        site / "html": "pages",
        site.parent: "xml",
    }.items():
        graph = differ.read_source(source)
        assert (graph.provenance.carrier, set(graph.edges())) == (carrier, EDGES)
        assert graph.provenance.project == "sample" and graph.warnings == ()


@pytest.mark.parametrize(
    "file", ["xml/index.xml", "xml/a_8h.xml", "html/files.html", "html/a_8h.html", "html/b_8h.html"]
)
@pytest.mark.parametrize("kept", [None, 0, 0.5, 0.97])
def test_a_missing_or_cut_off_file_leaves_the_build_unfinished(site, file, kept):
    data = (site / file).read_bytes()
    (site / file).unlink()
    if kept is not None:
        (site / file).write_bytes(data[: int(len(data) * kept)])
    with pytest.raises(UnfinishedBuildError, match=file.partition("/")[2]):
        differ.read_source(site if file.startswith("xml") else site / "html")


def test_listings_may_be_missing_when_they_are_not_the_carrier(site):
    (site / "html" / "a_8h_source.html").unlink()
    assert edges(site / "html") == EDGES


def test_ill_formed_xml_and_stray_bytes_in_a_body_do_no_harm(site):
    for file in (site / "xml" / "a_8h.xml", site / "html" / "a_8h.html"):
        file.write_bytes(
            re.sub(
                rb"(<briefdescription>|<!-- contents -->)",
                b"\\1<b \xff\xfe & \x01",
                file.read_bytes(),
            )
        )
    assert edges(site) == edges(site / "html") == EDGES


def test_entities_are_never_expanded(site, tmp_path):
    (tmp_path / "secret").write_text("hidden")
    file = site / "xml" / "a_8h.xml"
    doctype = (
        f'<!DOCTYPE doxygen [<!ENTITY e SYSTEM "file://{tmp_path}/secret"><!ENTITY big "vvv">]>'
    )
    file.write_text(
        file.read_text()
        .replace("<doxygen ", doctype + "<doxygen ")
        .replace(">vector<", ">&e;&big;<")
    )
    assert ("include/a.h", "<&e;&big;>") in edges(site / "xml")


def test_no_link_leads_a_read_outside_the_source(site, tmp_path):
    page, index = site / "html" / "a_8h.html", site / "html" / "files.html"
    page.rename(tmp_path / "a_8h.html")
    page.symlink_to(tmp_path / "a_8h.html")
    with pytest.raises(UnfinishedBuildError, match="is missing"):
        differ.read_source(site / "html")
    index.write_text(index.read_text().replace('"a_8h.html"', '"../../a_8h.html"'))
    with pytest.raises(UnfinishedBuildError, match="is missing"):
        differ.read_source(site / "html")


def test_dangling_and_looping_links_are_passed_over(site):
    for name, target in {
        "loop": "loop",
        "up": "..",
        "x_8h.html": "nowhere",
        "html/self": ".",
    }.items():
        (site / name).symlink_to(target)
    assert edges(site) == edges(site / "html") == EDGES


def test_lost_refids_and_wrong_labels_change_nothing(site, tmp_path):
    before = differ.read_source(site)
    for file in (site / "xml").glob("*.xml"):
        text = re.sub(r'<includes refid="\w+"', "<includes", file.read_text())
        text = re.sub(r"<label>[^<]*", "<label>wrong.h", text)
        file.write_text(re.sub(r'(\.xsd" version=")[^"]*', r"\g<1>1.5.9", text))
    diff = differ.diff(before, site)
    assert not diff.changed and diff.edges.undecided == diff.edges.retargeted == []
    assert [warning.code for warning in diff.warnings] == ["provenance"]


def test_xml_that_is_no_longer_generated_gives_way_to_the_pages(tmp_path):
    build(tmp_path, PROJECT, GENERATE_XML="YES")
    os.utime(tmp_path / "out" / "xml" / "index.xml", (1e9, 1e9))
    assert differ.read_source(build(tmp_path, PROJECT)).provenance.carrier is Carrier.XML
    graph = differ.read_source(build(tmp_path, PROJECT + " <map>"))
    assert set(graph.edges()) == EDGES | {("include/b.h", "<map>")}
    assert [warning.code for warning in graph.warnings] == ["stale-files"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.h: other.h", {("a.h", "<other.h>")}),
        ("a.h: <dir3/collision.hpp>; dir2/collision.hpp:", {("a.h", "<dir3/collision.hpp>")}),
        ("a.h: net/x.h; subnet/x.h:", {("a.h", "<net/x.h>")}),
        ("p/a.h: x.h ../q/x.h; p/x.h:; q/x.h:", {("p/a.h", "p/x.h"), ("p/a.h", "q/x.h")}),
    ],
)
def test_resolution(tmp_path, text, expected):
    out = build(tmp_path, text, GENERATE_XML="YES")
    assert edges(out) == edges(out / "html") == expected


@pytest.mark.parametrize("extension", [".htm", ".php", ".page"])
def test_any_html_extension(tmp_path, extension):
    assert (
        edges(build(tmp_path, PROJECT, HTML_FILE_EXTENSION=extension, GENERATE_TREEVIEW="YES"))
        == EDGES
    )


def test_documents_and_other_languages_are_left_out(tmp_path):
    files = {
        "a.h": "#include <x>\n",
        "README.md": "# Hello\n",
        "notes.dox": "/** @page p */",
        "t.py": "import os\n",
    }
    out = build(tmp_path, files, GENERATE_XML="YES")
    assert (
        list(differ.read_source(out).files)
        == list(differ.read_source(out / "html").files)
        == ["a.h"]
    )


@pytest.mark.parametrize("version", ["1.9.1", SYSTEM, "1.18.0"])
def test_look_alikes_in_comments_are_no_includes(tmp_path, version):
    comment = (
        '/** @file\n * <code>#include "b.h"</code><br>\n *\n'
        ' * <code>\\#include "b.h"</code><br>\n * @code\n#include "b.h"\n@endcode */\n'
    )
    out = build(
        tmp_path,
        {"a.h": comment + "struct A {};\n", "b.h": "#include <x>\n"},
        version,
        GENERATE_XML="YES",
    )
    assert (
        edges(out)
        == edges(out / "html")
        == edges(out, carrier=Carrier.LISTINGS)
        == {("b.h", "<x>")}
    )


def test_a_namesake_that_renames_a_page_is_one_file_added(tmp_path):
    text = "src/a.c: core/types.h; core/types.h: <x>"
    old = differ.read_source(build(tmp_path, text))
    diff = differ.diff(old, build(tmp_path, text + "; net/types.h:"))
    assert diff.files.added == ["net/types.h"]
    assert not any((diff.files.removed, diff.files.moved, diff.edges.added, diff.edges.removed))


def test_a_header_that_comes_into_the_docs_is_retargeted(tmp_path):
    diff = differ.diff(
        build(tmp_path / "1", "a.h: g.h"), build(tmp_path / "2", "a.h: g.h; gen/g.h:")
    )
    assert diff.edges.retargeted == [("a.h", "g.h", "<g.h>", "gen/g.h")]
    assert diff.edges.added == diff.edges.removed == []


@pytest.mark.parametrize("folder", ["xml", "html"])
def test_the_same_source_built_in_two_folders(tmp_path, folder):
    options = {"STRIP_FROM_PATH": "/nowhere", "GENERATE_XML": "YES"}
    old, new = (build(tmp_path / name, PROJECT, **options) / folder for name in ("41", "42"))
    assert f"{tmp_path}/41/project/src/a.c" in differ.read_source(old).files
    diff = differ.diff(old, new)
    assert not diff.changed and [warning.code for warning in diff.warnings] == ["prefix"]


def test_a_changed_setting_is_named(tmp_path):
    files = {"a.h": "#include <x>\n#ifdef FAST\n#include <y>\n#endif\n"}
    old, new = (
        build(tmp_path / name, files, GENERATE_XML="YES", PREDEFINED=name)
        for name in ("SLOW", "FAST")
    )
    (warning,) = differ.diff(old, new).warnings
    assert warning.code == "provenance" and "PREDEFINED SLOW -> FAST" in warning.message


UNDOCUMENTED = """#ifndef U_H
#define U_H
#include "d.h"
#include <x>
#ifdef NEVER
#include <y>
#include "e.h"
#else
#include "f.h"
#endif
/// @cond
#include <hidden>
/// @endcond
#endif
"""


@pytest.mark.parametrize("version", ["1.9.1", SYSTEM, "1.18.0"])
@pytest.mark.parametrize("have_dot", ["NO", "YES"])
def test_an_undocumented_header_is_read_from_its_listing(tmp_path, version, have_dot):
    files = dict.fromkeys(("d.h", "e.h", "f.h"), "/** @file */\n#include <z>\n")
    options = {"EXTRACT_ALL": "NO", "HAVE_DOT": have_dot}
    listed = differ.read_source(
        build(tmp_path / "1", files | {"u.h": UNDOCUMENTED}, version, **options)
    )
    header = listed.files["u.h"]
    assert (header.coverage, listed.files["d.h"].coverage) == (Coverage.PARTIAL, Coverage.COMPLETE)
    proven, possible = ({i.target for i in group} for group in (header.includes, header.possible))
    assert {"d.h", "<x>"} <= proven and "<y>" in possible
    assert ("f.h" in proven) == (have_dot == "YES") and "e.h" not in proven
    documented = build(
        tmp_path / "2", files | {"u.h": "/** @file */\n" + UNDOCUMENTED}, version, **options
    )
    assert (
        not differ.diff(listed, documented).changed and not differ.diff(documented, listed).changed
    )
    edited = "/** @file */\n" + UNDOCUMENTED.replace("<x>", "<w>")
    diff = differ.diff(listed, build(tmp_path / "3", files | {"u.h": edited}, version, **options))
    assert (diff.edges.added, diff.edges.removed) == ([("u.h", "<w>")], [("u.h", "<x>")])


def test_another_programs_tags_are_no_unfinished_tag_file(tmp_path):
    out = build(tmp_path, PROJECT, SHOW_INCLUDE_FILES="NO")
    expected = edges(out)
    (out / ".tags").write_text("!_TAG_FILE_FORMAT\t2\t/extended format/\n")
    assert edges(out) == expected
    (out / "sample.tag").write_text("<?xml version='1.0'?>\n<tagf")
    with pytest.raises(UnfinishedBuildError, match=r"sample\.tag is cut off"):
        edges(out)


@pytest.mark.parametrize("version", ["1.9.1", SYSTEM, "1.18.0"])
def test_links_to_other_docs_are_external(tmp_path, version):
    build(tmp_path / "lib", "lib.h: <x>", version, GENERATE_TAGFILE=tmp_path / "lib.tag")
    options = {
        "TAGFILES": f"{tmp_path}/lib.tag=https://example.org/lib",
        "HAVE_DOT": "YES",
        "DOT_CLEANUP": "NO",
    }
    out = build(tmp_path / "app", "a.h: lib.h b.h; b.h:", version, GENERATE_XML="YES", **options)
    for carrier in (Carrier.XML, Carrier.PAGES, Carrier.DOT):
        assert edges(out, carrier=carrier) == {("a.h", "<lib.h>"), ("a.h", "b.h")}, carrier
    assert edges(out / "html" / "a_8h__incl.map") == {("a.h", "b.h")}


def test_a_custom_header_and_a_footer_that_closes_nothing(tmp_path):
    (tmp_path / "head").write_text(
        "<h1>Ours</h1><table><tr><td>menu</td></tr></table>" + "<!-- filler -->" * 2000
    )
    (tmp_path / "foot").write_text("<p>Made by us, with care.</p>\n")
    out = build(tmp_path, PROJECT, HTML_HEADER=tmp_path / "head", HTML_FOOTER=tmp_path / "foot")
    assert edges(out) == EDGES
    page = out / "html" / "a_8h.html"
    page.write_bytes(page.read_bytes()[:-40])
    with pytest.raises(UnfinishedBuildError):
        differ.read_source(out)


@pytest.mark.parametrize("version", ["1.9.1", SYSTEM, "1.18.0"])
@pytest.mark.parametrize("options", [{}, {"ALLOW_UNICODE_NAMES": "YES"}])
def test_awkward_names(tmp_path, version, options):
    names = ["größe.h", "it's.h", "a b&c.h", "100%.h", "dir_x/y_source.h"]
    files = dict.fromkeys(names, "#include <x>\n") | {
        "all.h": "".join(f'#include "{n}"\n' for n in names)
    }
    out = build(tmp_path, files, version, GENERATE_XML="YES", **options)
    expected = {("all.h", name) for name in names} | {(name, "<x>") for name in names}
    assert edges(out) == edges(out / "html") == expected


@pytest.mark.parametrize("version", ["1.9.1", SYSTEM, "1.18.0"])
def test_colliding_names_are_unknown_and_warned_of(tmp_path, version):
    out = build(
        tmp_path, "a.h: <x>; W.h: <y>; w.h: <z>", version, GENERATE_XML="YES", CASE_SENSE_NAMES="NO"
    )
    for graph in map(differ.read_source, (out, out / "html")):
        assert list(graph.edges()) == [("a.h", "<x>")]
        assert [warning.code for warning in graph.warnings] == ["name-collision"]


@pytest.mark.parametrize(
    "options",
    [
        {"SHOW_FILES": "NO"},
        {"SHOW_INCLUDE_FILES": "NO", "VERBATIM_HEADERS": "NO"},
        {
            "ENABLE_PREPROCESSING": "NO",
            "GENERATE_XML": "YES",
            "XML_PROGRAMLISTING": "NO",
            "GENERATE_HTML": "NO",
        },
    ],
)
def test_output_without_include_data_is_refused_with_the_cure(tmp_path, options):
    with pytest.raises(NoIncludeDataError, match=next(iter(options))):
        differ.read_source(build(tmp_path, PROJECT, **options))


def test_a_folder_with_no_output_or_with_several(site, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(NoOutputError):
        differ.read_source(tmp_path / "empty")
    shutil.copytree(site, tmp_path / "other")
    with pytest.raises(SourceError, match="--layout releases"):
        differ.read_source(tmp_path)


def test_a_missing_graph_leaves_the_build_unfinished_when_graphs_are_the_carrier(tmp_path):
    out = build(tmp_path, PROJECT, HAVE_DOT="YES", DOT_IMAGE_FORMAT="svg", SHOW_INCLUDE_FILES="NO")
    assert edges(out) == EDGES
    for file in (out / "html").glob("a_8c__incl.*"):
        file.unlink()
    with pytest.raises(UnfinishedBuildError, match="a_8c__incl"):
        differ.read_source(out)


def test_a_graph_that_contradicts_the_lists_is_stale(tmp_path):
    files = {
        "a.h": '/** @file */\n#include "d.h"\n',
        "u.h": '#if 0\n#include "d.h"\n#endif\n',
        "d.h": "/** @file */\n",
    }
    project = write_project(
        tmp_path / "project", files | {"u.h": '#include "d.h"\n', "b.h": files["a.h"]}
    )
    out = run_doxygen(project, tmp_path / "out", EXTRACT_ALL="NO", HAVE_DOT="YES")
    old_map = (out / "html" / "d_8h__dep__incl.map").read_bytes()
    write_project(project, files | {"b.h": "/** @file */\n"})
    clean = differ.read_source(run_doxygen(project, out, EXTRACT_ALL="NO", HAVE_DOT="YES"))
    (out / "html" / "d_8h__dep__incl.map").write_bytes(old_map)  # as when `dot` fails
    graph = differ.read_source(out)
    assert set(graph.edges()) == set(clean.edges()) == {("a.h", "d.h")}
    assert [warning.code for warning in graph.warnings] == ["stale-files"]
