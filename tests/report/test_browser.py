"""The HTML reports, in Chromium at a desktop's and a phone's size, and in Firefox."""

import shutil
from base64 import b64decode
from itertools import combinations

import pytest
from playwright.sync_api import expect

from differ.store.graph_json import encode_graph
from tests.support.browsers import first_screen
from tests.support.doxygen import build, write_project
from tests.support.graphs import HOSTILE_NAMES, hostile_graphs, write_graph

GONE = [
    "ILayerSupport.hpp",
    "ICaffeParser.hpp",
    "INetworkQuantizer.hpp",
    "ITfParser.hpp",
    "Version.hpp",
]
RUNTIME = "include/armnn/IRuntime.hpp"


def rectangles(page, selector):
    script = "all => all.map(each => each.getBoundingClientRect().toJSON())"
    return page.locator(selector).evaluate_all(script)


def overlap(one, other):
    return all(
        min(one[end], other[end]) - max(one[start], other[start]) > 0.5
        for start, end in (("left", "right"), ("top", "bottom"))
    )


def choose_arrow(page, name):
    arrow = page.locator("#picture").get_by_label(name, exact=True)
    label = arrow.locator("text")
    (label if label.count() else arrow).click()


def scrolled(page):
    return round(page.evaluate("scrollY"))


def go_back(page):
    page.evaluate(
        "new Promise(done => { addEventListener('popstate', () => done()); history.back(); })"
    )


@pytest.mark.parametrize(
    ("name", "verdict", "remedy"),
    [
        ("diff", "BREAKING: 6 public include paths are gone", "Keep a header at each old path"),
        ("notes", "BREAKING: 6 public include paths are gone", "For users"),
        ("check", "FAILED: 6 errors", "Leave a header at the old path"),
    ],
)
def test_the_first_screen_names_arm_nns_gone_paths(armnn, visit, screen, name, verdict, remedy):
    page = visit(armnn, f"{name}.html")
    seen = first_screen(page)
    assert [words for words in (verdict, *GONE, remedy) if words not in seen] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= screen.width


def test_the_first_screen_of_breaks_names_the_lines_and_has_the_patch(small, visit, differ):
    page = visit(small, "breaks.html")
    seen = first_screen(page)
    assert "BREAKS 3 units" in seen and "src/gallery.h:9" in seen and "#include <string>" in seen
    link = page.get_by_role("link", name="Download the includes").get_attribute("href")
    patch = differ("demo", "breaks", "-f", "patch").stdout
    assert b64decode(link.partition(",")[2]).decode() == patch


def test_every_report_shows_conditions_and_configurations(reports, visit):
    def make(folder, differ):
        guarded = "#ifdef _WIN32\n#include <%s>\n#endif\n"
        for name, header in (("old", "string"), ("new", "zmq.h")):
            files = {"a.h": f"#include <cstddef>\n{guarded % header}struct A {{}};\n"}
            shutil.move(build(folder / "work", files), folder / name)
        (folder / "use.cpp").write_text('#include "a.h"\nstd::string s;\n')
        (folder / "differ.toml").write_text(
            '[source]\npublic = ["*.h"]\n[[configuration]]\nname = "linux"\n'
            '[[configuration]]\nname = "windows"\ndefine = ["_WIN32"]'
        )
        differ("diff", "old", "new", "--report", "html=diff.html")
        differ("notes", "old", "new", "--report", "html=notes.html")
        differ("check", "new", "--against", "old", "--report", "html=check.html")
        differ("breaks", "old", "new", "use.cpp", "--report", "html=breaks.html")

    folder = reports("conditions", make)
    assert "in windows" in first_screen(visit(folder, "breaks.html"))
    for name in ("diff", "notes", "check"):
        page = visit(folder, f"{name}.html")
        assert "Configurations: linux, windows." in first_screen(page)
        expect(page.locator("#answer")).to_contain_text("in windows")
        page = visit(folder, f"{name}.html#file=a.h")
        row = page.locator('#edges [data-mark="added"]')
        expect(row).to_contain_text("<zmq.h> if defined(_WIN32) (in windows)")


def test_the_picture_has_every_new_dependency_that_the_text_lists(armnn, small, visit):
    for folder, name, number in ((armnn, "diff.html", 6), (small, "demo.html", 2)):
        page = visit(folder, name)
        text = page.locator("section", has=page.locator("h2", has_text="Dependencies between"))
        expect(text.locator('[data-sign="+"]')).to_have_count(number)
        expect(page.locator("#picture .arrow.added")).to_have_count(number)
        expect(page.locator('#edges [data-mark="added"]')).to_have_count(number)
        expect(page.locator("#caption")).to_contain_text(f": {number} new")


def test_a_filtered_report_says_so_and_calls_no_hidden_change_none(small, visit):
    assert "Filtered to base/**" in first_screen(visit(small, "path.html"))
    caption = visit(small, "path.html#file=core/b.h").locator("#caption")
    expect(caption).to_contain_text("2 changed edges here are left out by the filter")
    expect(caption).not_to_contain_text("No edge changed")


def test_the_numbers_of_the_lead_add_up_to_the_summary(armnn, visit):
    page = visit(armnn, "diff.html")
    assert "183 edges added, 478 removed" in first_screen(page)
    expect(page.locator("h2", has_text="All 661 changed edges")).to_contain_text("+183-478")


def test_an_arrow_shows_the_file_edges_behind_it(armnn, visit):
    page = visit(armnn, "diff.html")
    choose_arrow(page, "include/armnn/ to include/armnn/backends/")
    expect(page.locator("#picture .chosen")).to_have_count(1)
    rows = page.locator("#edges li")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text("→ include/armnn/backends/ILayerSupport.hpp follows a move")
    assert "backends/ILayerSupport.hpp" in first_screen(page)
    again = visit(armnn, "diff.html#" + page.url.partition("#")[2])
    assert "backends/ILayerSupport.hpp" in first_screen(again)


def test_a_filter_redraws_the_picture_and_its_caption_and_is_in_the_link(small, visit):
    page = visit(small, "diff.html#file=ui/v.h")
    gone = page.locator("#picture").get_by_label("<old>", exact=True)
    expect(gone).to_have_count(1)
    expect(page.locator("#caption")).to_contain_text("1 removed")
    page.get_by_label("- removed").uncheck()
    expect(gone).to_have_count(0)
    expect(page.locator("#caption")).not_to_contain_text("removed")
    expect(page.locator("#caption")).to_contain_text("The boxes above hide 1 arrow.")
    again = visit(small, "diff.html#" + page.url.partition("#")[2])
    expect(again.locator("#view-title")).to_contain_text("ui/v.h")
    expect(again.get_by_label("- removed")).not_to_be_checked()


def test_marks_differ_by_more_than_colour(small, visit):
    script = """lines => lines.map(line => getComputedStyle(line))
        .map(style => style.strokeDasharray + style.strokeWidth)"""
    styles = visit(small, "diff.html").locator("#filters path").evaluate_all(script)
    assert len(set(styles)) == 6


def test_no_label_covers_another_or_a_box_and_no_name_is_cut_off(armnn, visit, screen):
    for view in ("view=components", "component=src/armnn/", f"file={RUNTIME}"):
        page = visit(armnn, f"diff.html#{view}")
        boxes = rectangles(page, "#picture .box")
        assert boxes and all(box["left"] >= 0 and box["right"] <= screen.width for box in boxes)
        page.get_by_role("button", name="Draw more").click()
        assert len(rectangles(page, "#picture .box")) > len(boxes)
        shapes = rectangles(page, "#picture .box, #picture .arrow text, .stacks .arrow")
        assert not any(overlap(*pair) for pair in combinations(shapes, 2))
        spills = """boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1 ||
            [...box.querySelectorAll("text")].some(text => text.getBoundingClientRect().right >
                box.querySelector("rect").getBoundingClientRect().right)).length"""
        assert page.locator("#picture .box").evaluate_all(spills) == 0


def test_what_is_folded_opens_in_place(armnn, visit):
    page = visit(armnn, "diff.html")
    assert "--all" not in page.locator("body").inner_text()
    for section in ("Dependencies between", "Files that are gone from the docs"):
        card = page.locator("section", has=page.locator("h2", has_text=section))
        names = card.locator("code:visible")
        before = names.count()
        card.get_by_role("button").first.click()
        assert names.count() > before
    expect(page.locator("#edges li")).to_have_count(13)
    page.locator("#edges").get_by_role("button").click()
    expect(page.locator("#edges li")).to_have_count(413)


def test_back_returns_to_the_view_and_the_scroll_position(armnn, visit):
    page = visit(armnn, "diff.html")
    title = page.locator("#view-title")
    link = page.locator("section", has=page.locator("h2", has_text="Heavier")).locator("a").first
    link.scroll_into_view_if_needed()
    in_the_text, name = scrolled(page), link.inner_text()
    link.click()
    expect(title).to_contain_text(name)
    section = page.locator("nav").get_by_role("link", name="New files")
    section.scroll_into_view_if_needed()
    at_the_links = scrolled(page)
    section.click()
    assert "New files" in first_screen(page) and scrolled(page) > at_the_links
    expect(title).to_contain_text(name)
    go_back(page)
    assert scrolled(page) == at_the_links
    go_back(page)
    expect(title).to_contain_text("Components")
    assert scrolled(page) == in_the_text


def test_a_link_to_the_file_that_is_shown_scrolls_to_it(armnn, visit):
    name = "include/armnn/ILayerSupport.hpp"
    page = visit(armnn, f"diff.html#file={name}")
    expect(page.locator("#view-title")).to_be_in_viewport()
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator("#picture")).not_to_be_in_viewport()
    page.locator("#answer").get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#picture")).to_be_in_viewport()


def test_a_link_to_an_unknown_file_says_so(small, visit):
    seen = first_screen(visit(small, "diff.html#file=no/such.h"))
    assert "no/such.h" in seen and "This report has no file of that name." in seen


def test_a_shared_link_opens_at_its_view(armnn, visit):
    page = visit(armnn, f"diff.html#file={RUNTIME}")
    seen = first_screen(page)
    assert RUNTIME in seen and "4 added, 2 removed" in seen and "IWorkingMemHandle.hpp" in seen
    expect(page.locator("#edges")).to_contain_text(
        "IWorkingMemHandle.hpp the only way to it for 989 files"
    )
    link = page.get_by_role("link", name="Doxygen page")
    expect(link).to_have_attribute("href", "https://example.org/21.05/_i_runtime_8hpp.xhtml")


def test_search_takes_a_name_as_it_is_written_in_code(armnn, visit):
    page = visit(armnn, "diff.html")
    for typed in ("<armnn/IRuntime.hpp>", '#include "armnn/IRuntime.hpp"', "iruntime.hpp"):
        page.keyboard.press("/")
        page.keyboard.insert_text(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#view-title")).to_contain_text(RUNTIME)
        page.keyboard.press("Escape")
        expect(page.locator("#view-title")).to_contain_text("Components")


def test_the_theme_survives_a_reload(small, visit):
    page = visit(small, "diff.html")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_role("button", name="Light / dark").click()
    dark = page.evaluate(background)
    page.reload()
    assert page.evaluate(background) == dark != light


def test_a_component_leads_to_its_files_and_a_file_shows_its_cycle(small, visit):
    page = visit(small, "diff.html")
    page.locator("#picture").get_by_label("core/", exact=True).first.click()
    page.locator("#picture").get_by_label("core/b.h", exact=True).first.click()
    expect(page.locator("#picture .arrow.highlighted")).to_have_count(2)


def test_check_and_notes_highlight_their_chains(small, visit):
    for name, verdict in (("check.html", "FAILED"), ("notes.html", "MAY BREAK")):
        page = visit(small, f"{name}#chain=1")
        expect(page.locator("h1")).to_contain_text(verdict)
        assert page.locator("#picture .arrow.highlighted").count() >= 2


def test_a_picture_may_be_disconnected_and_have_a_file_that_includes_itself(reports, visit):
    def make(folder, differ):
        write_graph(folder / "old.json", "; ".join(f"a{n}/x.h: <x>; b{n}/y.h:" for n in range(250)))
        new = "; ".join(f"a{n}/x.h: <x> a{n}/x.h b{n}/y.h" for n in range(250))
        write_graph(folder / "new.json", new)
        differ("diff", "old.json", "new.json", "--report", "html=diff.html")

    folder = reports("disconnected", make)
    page = visit(folder, "diff.html")
    expect(page.locator("#caption")).to_contain_text("250 new. The first 96 are drawn")
    page = visit(folder, "diff.html#file=a7/x.h")
    expect(page.locator("#picture").get_by_label("a7/x.h to a7/x.h")).to_have_count(1)


def test_hostile_names_stay_text(reports, visit):
    def make(folder, differ):
        for graph in hostile_graphs():
            (folder / f"{graph.name}.json").write_text(encode_graph(graph))
        differ("diff", "old.json", "new.json", "-f", "html", "-o", "diff.html")

    page = visit(reports("hostile", make), "diff.html#file=api.h")
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    for name in filter(str.isprintable, HOSTILE_NAMES):
        page.locator("#edges").get_by_role("link", name=name, exact=True).click()
        expect(page.locator("#view-title")).to_contain_text(name)
        go_back(page)


def test_two_versions_of_one_map_keep_their_coordinates(reports, visit):
    one_map = "out/html/a_8h__incl.map"

    def make(folder, differ):
        build(folder / "old", "a.h: b.h <x>; b.h: c.h; c.h:", HAVE_DOT="YES")
        build(folder / "new", "a.h: b.h <x>; b.h: d.h; d.h:", HAVE_DOT="YES")
        differ("diff", f"old/{one_map}", f"new/{one_map}", "-f", "html", "-o", "maps.html")

    folder = reports("maps", make)
    page = visit(folder, "maps.html")
    expect(page.locator(".map .box.removed text")).to_have_text("- c.h")
    expect(page.locator(".map .box.added text")).to_have_text("+ d.h")
    box = page.locator(".map .box.added rect")
    coordinates = f'coords="{box.get_attribute("x")},{box.get_attribute("y")},'
    assert coordinates in (folder / "new" / one_map).read_text()


@pytest.fixture(scope="module")
def watched(reports):
    def make(folder, differ):
        (folder / "differ.toml").write_text(
            '[source]\npublic = ["*.h"]\n[watch]\nsettle = 0\n'
            '[[rule]]\nname = "no-x"\nkind = "forbidden"\nfrom = ["*.h"]\nto = ["<x.h>"]'
        )
        builds = {
            "1.0": "a.h: <map> b.h; b.h:; c.h: <map> <set>",
            "1.1": "a.h: <map> b.h <x.h>; b.h:; c.h: <map> <set>",
            "1.2": "a.h: <map> b.h <x.h>; b.h:",
            "main": "a.h: <map> b.h <x.h>; b.h: <set>",
        }
        for version, text in builds.items():
            shutil.copytree(build(folder, text), folder / "site" / version)
        differ("watch", "site", "--layout", "releases", "--once", "--reports", "reports")

    return reports("history", make)


def test_the_history_names_the_project_follows_timelines_and_marks_builds(watched, visit, screen):
    page = visit(watched, "reports/index.html")
    seen = first_screen(page)
    assert "sample: include graph history" in seen and "BREAKING: 1 public include path" in seen
    assert page.locator("h2").all_inner_texts() == ["Timeline releases", "Timeline main"]
    assert "against 1.1" in seen
    releases = page.locator("section", has_text="Timeline releases")
    marks = [row.locator(".alarm").all_inner_texts() for row in releases.locator("tr").all()[1:]]
    assert marks == [["breaking"], ["rules failed"], []]
    assert page.evaluate("document.documentElement.scrollWidth") <= screen.width


def test_each_chart_of_the_history_has_one_line_and_labelled_axes(watched, visit):
    page = visit(watched, "reports/index.html")
    charts = page.locator("svg.chart")
    assert charts.count() == page.locator("svg.chart polyline").count() == 5
    labels = charts.first.locator("text").all_text_contents()
    assert labels == ["files", "3", "2", "1.0", "1.2", "3 snapshots, in order"]
    expect(charts.first.locator(".alarm")).to_have_count(2)
    assert not any(overlap(*pair) for pair in combinations(rectangles(page, ".chart text"), 2))


def test_a_build_that_fails_the_rules_says_so_and_links_back_to_the_history(watched, visit):
    page = visit(watched, "reports/index.html")
    page.locator("table").get_by_role("link", name="RULES FAILED: 1 error").click()
    expect(page.locator("h1")).to_have_text("RULES FAILED: 1 error")
    assert "<x.h>" in first_screen(page)
    page.get_by_role("link", name="History").click()
    expect(page.locator("h1")).to_have_text("sample: include graph history")


def test_a_heavy_include_looks_heavy_and_leads_to_its_cause(reports, visit):
    def make(folder, differ):
        files = {
            "m.cpp": '#include "big.h"\n#include "small.h"\nBig b;\n',
            "small.h": "int s();\n" * 9000,
        }
        write_project(
            folder, files | {"big.h": "#include <regex>\nstruct Big { std::regex r; };\n"}
        )
        differ("weight", "src:.", "-f", "html", "-o", "weight.html")

    page = visit(reports("weight", make), "weight.html")
    big, small = (page.locator("#flame button", has_text=name) for name in ("big.h", "small.h"))
    assert big.bounding_box()["width"] > 3 * small.bounding_box()["width"] > 0
    expect(small).to_have_class("removed")
    big.click()
    expect(small).to_have_count(0)
    page.locator("#flame button", has_text="<regex>").click()
    expect(page.locator("#flame-said")).to_contain_text(
        "Included at big.h:1. Cutting that line saves"
    )
    expect(page.locator("#flame-said")).to_contain_text("for std::regex")
    page.locator("#flame .above").first.click()
    expect(small).to_be_visible()
