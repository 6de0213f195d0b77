"""The HTML reports, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from differ.store.graph_json import encode_graph
from tests.support.doxygen import build
from tests.support.graphs import HOSTILE_NAMES, hostile_graphs, write_graph
from tests.support.tools import program

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a file. At the end, there must have been no error, dialog or other request."""
    troubles, context = [], browser.new_context(offline=True)

    def open_page(name, width=1300):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: troubles.append(dialog.dismiss() or "dialog"))
        page.on("request", lambda r: r.is_navigation_request() or troubles.append(r.url))
        page.goto(f"{tmp_path.as_uri()}/{name}")
        return page

    yield open_page
    context.close()
    assert troubles == []


@pytest.mark.parametrize("width", [1300, 390])
def test_search_and_pick_a_file_in_arm_nns_report(unpacked, differ, visit, tmp_path, width):
    site = unpacked("armnn/published")
    (tmp_path / "differ.toml").write_text(
        '[source]\npublic = ["include/**"]\nurl = "https://example.org/{name}"'
    )
    differ("diff", site / "21.02", site / "21.05", "-f", "html", "-o", "report.html")
    page = visit("report.html", width)
    expect(page.locator("h1")).to_have_text("BREAKING: 6 public include paths are gone")
    assert page.locator("#picture .box.component").count() > 5
    page.keyboard.press("/")
    page.keyboard.type("iruntime.hpp")
    page.keyboard.press("Enter")
    expect(page.locator("#view-title")).to_contain_text("include/armnn/IRuntime.hpp")
    expect(page.locator("#edges")).to_contain_text("IWorkingMemHandle.hpp new to 989 files")
    assert page.locator("#picture .arrow.added").count() == 4
    link = page.get_by_role("link", name="Doxygen page")
    expect(link).to_have_attribute("href", "https://example.org/21.05/_i_runtime_8hpp.xhtml")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.fixture
def small_report(differ, tmp_path):
    old = "ui/v.h: core/a.h core/x.h ?core/m.h <old>; core/a.h: core/b.h; core/x.h: <x>; core/m.h:"
    new = """ui/v.h: core/a.h base/x.h core/m.h; core/a.h: core/b.h
        core/b.h: core/a.h ui/v.h; base/x.h: <x>"""
    write_graph(tmp_path / "old.json", old)
    write_graph(tmp_path / "new.json", new)
    differ("diff", "old.json", "new.json", "--report", "html=diff.html")


def test_marks_differ_by_more_than_colour_and_filters_are_in_the_link(small_report, visit):
    page = visit("diff.html#file=ui/v.h")
    style = """mark => {
        const style = getComputedStyle(document.querySelector(`.arrow.${mark} path`));
        return style.strokeDasharray + style.strokeWidth;
    }"""
    assert (
        len({page.evaluate(style, m) for m in ("added", "removed", "moved", "undecided", "same")})
        == 5
    )
    for mark in ("added", "removed", "undecided"):
        expect(page.locator(f"#picture .arrow.{mark}")).to_have_count(1)
    page.get_by_label("- removed").uncheck()
    expect(page.locator("#picture .arrow.removed")).to_have_count(0)
    again = visit("diff.html#" + page.url.partition("#")[2])
    expect(again.locator("#view-title")).to_contain_text("ui/v.h")
    expect(again.get_by_label("- removed")).not_to_be_checked()


def test_going_from_a_component_to_a_file_and_back_and_the_theme(small_report, visit):
    page = visit("diff.html")
    page.locator("#picture").get_by_label("core/", exact=True).click()
    page.locator("#picture").get_by_label("core/b.h").click()
    expect(page.locator("#picture .arrow.highlighted")).to_have_count(2)
    page.keyboard.press("Escape")
    expect(page.locator("#view-title")).to_contain_text("Components")
    page.go_back()
    expect(page.locator("#view-title")).to_contain_text("core/b.h")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_role("button", name="Light / dark").click()
    assert page.evaluate(background) != light


def test_check_and_notes_highlight_their_chains(small_report, differ, visit):
    differ("check", "new.json", "--against", "old.json", "--report", "html=check.html", code=1)
    differ("notes", "old.json", "new.json", "--report", "html=notes.html")
    for name, verdict in (("check.html", "FAILED"), ("notes.html", "MAY BREAK")):
        page = visit(f"{name}#chain=1")
        expect(page.locator("h1")).to_contain_text(verdict)
        assert page.locator("#picture .arrow.highlighted").count() >= 2


def test_hostile_names_stay_text(differ, visit, tmp_path):
    for graph in hostile_graphs():
        (tmp_path / f"{graph.name}.json").write_text(encode_graph(graph))
    differ("diff", "old.json", "new.json", "-f", "html", "-o", "diff.html")
    page = visit("diff.html#file=api.h")
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    for name in filter(str.isprintable, HOSTILE_NAMES):
        page.locator("#edges").get_by_role("link", name=name, exact=True).click()
        expect(page.locator("#view-title")).to_contain_text(name)
        page.go_back()


def test_two_versions_of_one_map_keep_their_coordinates(differ, visit, tmp_path):
    texts = {"old": "a.h: b.h <x>; b.h: c.h; c.h:", "new": "a.h: b.h <x>; b.h: d.h; d.h:"}
    old, new = (
        build(tmp_path / n, text, HAVE_DOT="YES") / "html" / "a_8h__incl.map"
        for n, text in texts.items()
    )
    differ("diff", old, new, "-f", "html", "-o", "maps.html")
    page = visit("maps.html")
    expect(page.locator(".map .box.removed text")).to_have_text("- c.h")
    expect(page.locator(".map .box.added text")).to_have_text("+ d.h")
    box = page.locator(".map .box.added rect")
    assert f'coords="{box.get_attribute("x")},{box.get_attribute("y")},' in new.read_text()


def test_the_history_page_links_each_report(differ, visit, tmp_path):
    for version, text in {"1.0": "a.h: <x>", "1.1": "a.h: <x> b.h; b.h: a.h"}.items():
        shutil.copytree(build(tmp_path, text), tmp_path / "site" / version)
    differ("watch", "site", "--layout", "releases", "--once", "--reports", "reports")
    page = visit("reports/index.html")
    expect(page.locator("svg.chart")).to_have_count(4)
    expect(page.locator("tr")).to_have_count(3)
    page.get_by_role("link", name="NEW CYCLE").click()
    expect(page.locator(".subject")).to_have_text("sample 1.0 -> 1.1")
