"""Which of the builds in a place is the live one, and whether it is whole."""

import pytest

from differ.doxygen.live import Verdict, Watch
from differ.doxygen.output import read_output
from differ.errors import ConflictingOutputsError, UnfinishedBuildError
from tests.support.outputs import MemoryTree, site, under, xml

OLD = "a.h: old; b.h"
NEW = "a.h: new; b.h"
ASSETS = dict.fromkeys(["tabs.css", "doxygen.css", "jquery.js", "menu.js"], "")


def outcome(tree, start="", **options):
    """Returns what `a.h` includes in the live build, and all the warnings."""
    graph = read_output(tree, start, **options).graph
    return " ".join(graph.adjacency()["a.h"]), " ".join(w.message for w in graph.warnings)


def built(folder="", text=OLD):
    return MemoryTree(under(folder, ASSETS), site(text, folder))


def dated(day):
    return {"footer": f"Generated on Mon {day} 10:00:00 2020 for Kiln"}


def test_xml_and_a_site_that_agree_are_both_kept():
    reading = read_output(MemoryTree(xml(OLD), site(OLD, "html")))
    assert reading.output[:2] == ("xml", "html/files.html")
    assert (reading.graph.warnings, reading.verdict) == ((), Verdict())


def test_a_later_site_supersedes_the_xml():
    tree = MemoryTree(xml(OLD)).write(site(NEW, "html"), at=2000)
    includes, warning = outcome(tree)
    assert includes == "<new>"
    assert "Read html/files.html, and ignored the XML of xml/index.xml, which is older" in warning
    assert "they give a.h different includes" in warning
    assert outcome(tree, "xml/index.xml") == ("<old>", "")


def test_a_later_run_for_the_xml_supersedes_the_site():
    tree = built("html").write(xml(NEW) | {"xml/index.xsd": ""}, at=1005)
    includes, warning = outcome(tree)
    assert includes == "<new>"
    assert "Read xml/index.xml, and ignored the site of html/files.html, which is older" in warning
    assert read_output(tree).output.html is None


@pytest.mark.parametrize("path", ["html/a_8h.html", "html/a_8h_source.html", "xml/a_8h.xml"])
def test_files_out_of_doxygens_order_show_no_later_run(path):
    pages = site(OLD, "html", listings={"a.h": ["int a;"]}) | {"html/tabs.css": ""}
    compounds = xml(NEW) | {"xml/index.xsd": ""}
    earlier, later = (pages, compounds) if path in compounds else (compounds, pages)
    tree = MemoryTree(earlier).write(later, at=1005).write({path: later[path]}, at=1002)
    with pytest.raises(ConflictingOutputsError) as caught:
        read_output(tree)
    assert caught.value.summary.startswith("docs/xml/index.xml and docs/html/files.html are from")


@pytest.mark.parametrize(("time", "includes"), [(1000, "<x> <y>"), (1005, "<x>")])
def test_old_xml_may_have_more_includes_unless_the_site_ran_after_it(time, includes):
    tree = MemoryTree(xml("a.h: x y", doxygen="1.8.17"))
    tree.write(site("a.h: x", "html") | {"html/tabs.css": ""}, at=time)
    assert outcome(tree)[0] == includes


@pytest.mark.parametrize("path", ["files.html", "a_8h.html", "b_8h_source.html"])
def test_a_damaged_site_does_not_keep_the_xml_from_being_read(path):
    listing = '<programlisting><codeline lineno="1">int a;</codeline></programlisting>'
    compounds = xml(OLD, bodies={"a.h": listing, "b.h": listing})
    pages = site(OLD, "html", listings={"b.h": ["int a;"]}) | {f"html/{path}": "<html>"}
    assert outcome(MemoryTree(compounds, pages)) == ("<old>", "")


def test_pages_that_are_newer_than_both_indexes_are_an_unfinished_build():
    tree = MemoryTree(xml(OLD), site(OLD, "html"))
    tree.write({"html/tabs.css": "", "html/a_8h.html": site(NEW)["a_8h.html"]}, at=1005)
    with pytest.raises(UnfinishedBuildError, match=r"files\.html is older than the pages"):
        read_output(tree)


@pytest.mark.parametrize("leftover", ["gone_8h.html", "gone_8h_source.html"])
def test_a_leftover_of_a_file_shows_which_build_came_later(leftover):
    tree = MemoryTree(xml(f"{OLD}; gone.h"), site(NEW, "html"), {f"html/{leftover}": ""})
    includes, warning = outcome(tree)
    assert includes == "<new>"
    assert "which still has gone.h, which the docs no longer have" in warning


@pytest.mark.parametrize(
    ("upper", "inner", "includes"),
    [("Jan 31", "Feb  1", "<new>"), ("Dec  2", "Dec  1", "<old>")],
)
def test_the_date_in_the_footer_shows_which_site_is_later(upper, inner, includes):
    tree = MemoryTree(site(OLD, **dated(upper)), site(NEW, "html", **dated(inner)))
    found, warning = outcome(tree)
    assert found == includes
    ignored = "files.html, which is dated 2020-01-31", "html/files.html, which is dated 2020-12-01"
    assert f"ignored the site of {ignored[includes == '<old>']}" in warning


@pytest.mark.parametrize(
    ("upper", "time"),
    [("Feb  1", 1000), ("Feb 31", 1000), ("Mar  1", 2000)],
    ids=["same day", "no such day", "split signs"],
)
def test_sites_are_refused_if_the_signs_are_absent_or_split(upper, time):
    tree = MemoryTree(site(OLD, **dated(upper)))
    tree.write(site(NEW, "html", **dated("Feb  1")), at=time)
    with pytest.raises(ConflictingOutputsError, match=r"docs/files\.html and docs/html/files"):
        read_output(tree)


FOUR = "a.h: old; b.h; c.h; d.h"
OTHER = {"project": "Other"}
UNNAMED = {"project": "My Project"}


@pytest.mark.parametrize(
    ("inner", "includes", "words"),
    [
        pytest.param(site(FOUR, "html"), "<old>", "", id="a copy"),
        pytest.param(site("a.h: new", "html", **OTHER), "<new>", "ignored", id="usual place"),
        pytest.param(site(f"{NEW}; c.h", "api"), "<new>", "ignored", id="most files"),
        pytest.param(site(NEW, "api"), "<old>", "may be the live", id="half the files"),
        pytest.param(site("z.h: new", "api"), "<old>", "may be the live", id="only the name"),
        pytest.param(site("z.h: new", "api", **OTHER), "<old>", "", id="unrelated"),
        pytest.param(site("z.md: new", "api", **OTHER), "<old>", "", id="no sources"),
        pytest.param(site("a.h: new; y.h; z.h", "api", **OTHER), "<old>", "", id="a third"),
        pytest.param(site("a.h: new; z.h", "api", **OTHER), "<old>", "may be", id="a half"),
        pytest.param(site(f"{NEW}; c.h", "api", **OTHER), "<new>", "ignored", id="renamed"),
        pytest.param(
            site(f"{NEW}; c.h; y.h; z.h", "api", **OTHER), "<old>", "may be", id="other project"
        ),
        pytest.param(
            site(f"{NEW}; c.h; y.h; z.h", "api", **UNNAMED), "<new>", "ignored", id="unnamed"
        ),
        pytest.param(site(f"{NEW}; c.h", "v2"), "<old>", "v2/files.html may be", id="a version"),
        pytest.param(xml(f"{NEW}; c.h", "api"), "<new>", "Read api/index.xml", id="xml"),
        pytest.param({"api/files.html": "<html>"}, "<old>", "cannot be read", id="unreadable"),
        pytest.param(
            site(FOUR, "a")
            | {"b/files.html": ""}
            | site("z.h: x", "c", **OTHER)
            | site(f"{NEW}; c.h", "e"),
            "<new>",
            "Read e/files.html",
            id="after others",
        ),
    ],
)
def test_a_later_output_inside_a_site_is_live_if_it_is_the_same_project(inner, includes, words):
    found, warning = outcome(MemoryTree(site(FOUR)).write(inner, at=2000))
    assert found == includes
    assert words in warning
    assert bool(warning) == bool(words)


@pytest.mark.parametrize(("time", "is_warned"), [(100, False), (1000, True)])
def test_a_version_inside_a_site_is_passed_over_in_silence_only_if_older(time, is_warned):
    includes, warning = outcome(MemoryTree(site(NEW)).write(site(OLD, "v1"), at=time))
    assert (includes, "they give a.h different includes" in warning) == ("<new>", is_warned)


def test_the_default_name_does_not_relate_two_projects():
    tree = MemoryTree(site(OLD, **UNNAMED), site("z.h: x", "api", **UNNAMED))
    assert outcome(tree) == ("<old>", "")


def test_two_sites_that_share_their_xml_are_compared_by_their_pages():
    tree = MemoryTree(site(OLD)).write(site(NEW, "html") | xml(NEW), at=2000)
    assert read_output(tree).output[:2] == ("xml", "html/files.html")


def test_an_unreadable_site_in_the_usual_place_may_be_the_live_one():
    with pytest.raises(UnfinishedBuildError, match=r"html/files\.html"):
        read_output(MemoryTree(site(OLD), {"html/files.html": ""}))


def test_a_killed_run_is_refused_or_left_to_the_watcher():
    tree = built().write(ASSETS | {"a_8h.html": site(NEW)["a_8h.html"]}, at=1005)
    with pytest.raises(UnfinishedBuildError, match=r"some pages and not docs/files\.html"):
        read_output(tree)
    assert "some pages and not" in read_output(tree, watch=Watch()).verdict.unfinished.summary


@pytest.mark.parametrize(
    ("time", "problem"), [(None, "is missing"), (999, "is older than the output"), (1000, None)]
)
def test_a_marker_must_be_as_new_as_the_output(time, problem):
    tree = MemoryTree(xml(OLD)).write({"done": ""} if time else {}, at=time)
    error = read_output(tree, watch=Watch(marker="done")).verdict.unfinished
    expected = problem and f"The build is unfinished: the marker docs/done {problem}."
    assert (error and error.summary) == expected


@pytest.mark.parametrize("last", ["files.html", "xml/index.xml"])
def test_a_watcher_learns_that_a_new_run_has_begun(last):
    tree = built().write(xml(OLD) if "xml" in last else {})
    watch = Watch(read_output(tree, watch=Watch()).verdict.marks)
    assert read_output(tree, watch=watch).verdict == Verdict(None, [], watch.last)
    error = read_output(tree.write({"tabs.css": ""}, at=1005), watch=watch).verdict.unfinished
    assert f"rewritten docs/tabs.css and not {last}" in error.summary
    assert ("GENERATE_XML" in error.hint) == ("xml" in last)


def test_a_conflict_in_the_middle_of_a_run_is_an_unfinished_build():
    tree = built().write(xml(OLD))
    watch = Watch(read_output(tree, watch=Watch()).verdict.marks)
    tree.write(site(NEW), at=1005).write({"tabs.css": ""}, at=1006)
    with pytest.raises(UnfinishedBuildError, match=r"rewritten docs/tabs\.css"):
        read_output(tree, watch=watch)


def test_a_watcher_learns_which_pages_a_copy_has_yet_to_reach():
    tree = built()
    watch = Watch(read_output(tree, watch=Watch()).verdict.marks)
    tree.write(ASSETS | site(NEW), at=1005).write({"b_8h.html": site(OLD)["b_8h.html"]})
    assert read_output(tree, watch=watch).verdict.old_pages == ["b_8h.html"]
    assert read_output(tree).verdict == Verdict()


def test_an_old_site_does_not_come_back_while_the_live_one_is_rebuilt():
    live = under("html", ASSETS) | site(NEW, "html")
    tree = built().write(live, at=2000)
    watch = Watch(read_output(tree, watch=Watch()).verdict.marks)
    error = read_output(tree.delete(*live), watch=watch).verdict.unfinished
    assert "docs/html/files.html is missing, and the site above it is older" in error.summary
    assert read_output(tree, "files.html", watch=watch).verdict.unfinished is None


def test_beside_a_version_any_folder_may_be_a_branch():
    tree = MemoryTree(site(OLD), site(OLD, "v1")).write(site(NEW, "feature"), at=2000)
    includes, warning = outcome(tree)
    assert includes == "<old>"
    assert "feature/files.html may be the live output" in warning


def test_the_times_decide_between_sites_of_one_day():
    tree = MemoryTree(site(OLD, **dated("Feb  1")))
    assert outcome(tree.write(site(NEW, "html", **dated("Feb  1")), at=2000))[0] == "<new>"


def test_a_site_in_the_usual_place_may_have_another_name_and_other_files():
    tree = MemoryTree(site("z.h: old")).write(site(NEW, "html", **OTHER), at=2000)
    assert outcome(tree)[0] == "<new>"


def test_a_renamed_project_of_one_file_is_still_the_same():
    tree = MemoryTree(site("a.h: old")).write(site("a.h: new", "api", **OTHER), at=2000)
    assert outcome(tree)[0] == "<new>"
