"""What readers do with the pages: publish notes, waive, patch, search, zoom. Nothing is untrue."""

import json
import re
import subprocess
from base64 import b64decode

import pytest
from playwright.sync_api import expect

from benchmarks.generate import write_map
from tests.support.browsers import first_screen
from tests.support.doxygen import build, copy_files, write_project
from tests.support.graphs import write_graph
from tests.support.process import run_differ


def on(*screens):
    return pytest.mark.parametrize("screen", screens, indirect=True)


desktop = on("desktop")
PUBLIC = '[source]\npublic = ["include/**"]\n'


def words(text):
    """Leaves out what the formats write differently: case, marks and the punctuation of markup."""
    return re.findall(r"[a-z0-9]+", text.lower())


def copied(page, button):
    page.evaluate("""addEventListener("copy", ({ clipboardData }) => {
        window.copiedText = clipboardData.getData("text/plain");
    })""")
    button.focus()
    page.keyboard.press("Enter")
    expect(button.locator("..").get_by_role("status")).to_have_text("Copied")
    return page.evaluate("window.copiedText")


@pytest.fixture(scope="module")
def library(reports):
    """A header-only library loses an include, drops a header, and gains a third party's."""

    def make(folder, differ):
        users = {f"include/k/h{n}.h": '#include "base.h"\n' for n in range(230)}
        old = {"include/k/base.h": "#include <string>\n", "include/k/dropped.h": "int d;\n"}
        new = {"include/k/base.h": "#include <png.h>\n", "include/k/one.h": '#include "two.h"\n'}
        write_project(folder / "old", users | old | {"src/moved.h": "#include <map>\nint m;\n"})
        new |= {"include/k/two.h": '#include "one.h"\n'}
        write_project(
            folder / "new", users | new | {"include/k/moved.h": "#include <map>\nint m;\n"}
        )
        (folder / "differ.toml").write_text(PUBLIC)
        for name, command, code in (
            ("notes", "notes src:old src:new", 0),
            ("diff", "diff src:old src:new", 0),
            ("check", "check src:new --against src:old", 1),
        ):
            for stem, everything in ((name, []), (f"{name}-all", ["--all"])):
                formats = (
                    f"--report={form}={stem}.{form}" for form in ("html", "markdown", "text")
                )
                differ(*command.split(), *everything, *formats, code=code)

    return reports("library", make)


@on("desktop", "firefox")
def test_the_notes_for_users_are_the_markdown_and_can_be_copied(library, visit):
    page, published = visit(library, "notes.html"), (library / "notes.markdown").read_text()
    for_users = page.locator("#answer section").all_inner_texts()
    assert "<k/dropped.h>" in for_users[0]
    assert words(" ".join(for_users)) == words(published.partition("\n")[2])
    assert copied(page, page.get_by_role("button", name="Copy as Markdown")).strip() == (
        published.strip()
    )


@desktop
@pytest.mark.parametrize("name", ["notes", "diff", "check"])
def test_with_all_every_format_has_the_same_sections_and_no_fold(library, visit, name):
    page = visit(library, f"{name}-all.html")
    assert page.locator(".fold, #edges .more").count() == 0
    assert "--all" not in page.locator("body").inner_text()
    sections = page.locator("section[data-tone]").all_inner_texts()
    assert len(sections) > 2
    for form in ("text", "markdown"):
        written = (library / f"{name}-all.{form}").read_text()
        assert not re.search(r"and [\d,]+ more|--all", written)
        for section in sections:
            body = words(section.partition("\n")[2])
            assert " ".join(body) in " ".join(words(written)), (form, section[:200])


@desktop
def test_the_counts_of_headers_add_up(library, armnn, visit):
    assert "232 -> 234 headers, 3 new, 1 gone." in first_screen(visit(library, "notes.html"))
    seen = first_screen(visit(armnn, "notes.html"))
    assert "69 -> 67 headers, 3 new, 5 gone, 1 moved." in seen


@desktop
def test_tests_and_benchmarks_are_not_public_unless_they_are_all_there_is(tmp_path, differ, visit):
    for lasting, verdict in (("k/a.h: <x>", "No loss"), ("benchmark/a.h: <x>", "1 header path")):
        write_graph(tmp_path / "old.json", f"{lasting}; benchmark/b.h: <y>")
        write_graph(tmp_path / "new.json", lasting)
        differ("notes", "old.json", "new.json", "--report", "html=notes.html")
        expect(visit(tmp_path, "notes.html").locator("h1")).to_contain_text(verdict)


@desktop
def test_a_report_has_one_word_for_a_file_that_went(library, armnn, visit):
    assert "from the docs" not in visit(library, "diff-all.html").locator("body").inner_text()
    said = visit(armnn, "diff.html").locator("body").inner_text()
    assert "are gone from the docs" in said and "left the docs" not in said


@desktop
def test_a_library_of_headers_is_not_told_to_use_a_source_file(library, visit):
    for name in ("notes", "diff", "check"):
        said = visit(library, f"{name}.html").locator("body").inner_text()
        assert "Move it to a header" in said and "source file" not in said


@desktop
def test_a_finding_on_line_1_has_its_place_and_no_backtick_shows(library, small, visit):
    assert "(include/k/base.h:1)" in visit(library, "check.html").locator("main").inner_text()
    assert ":1)" not in visit(small, "check.html").locator("main").inner_text()
    for name in ("notes", "diff", "check"):
        assert "`" not in visit(library, f"{name}-all.html").locator("body").inner_text()


@on("desktop", "phone")
def test_waivers_are_whole_and_copied_by_keyboard_and_a_pass_by_them_says_so(
    library, visit, tmp_path
):
    page = visit(library, "check.html")
    page.get_by_role("link", name="Waivers to paste").click()
    page.keyboard.press("Tab")
    buttons = page.locator("footer button")
    expect(buttons.first).to_be_focused()
    is_cut = (
        "all => all.some(e => e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight)"
    )
    assert not page.locator("footer pre").evaluate_all(is_cut)
    waivers = "".join(copied(page, button) for button in buttons.all())
    (tmp_path / "differ.toml").write_text(PUBLIC + waivers.replace("Say why.", "For now."))
    sides = f"src:{library / 'new'}", "--against", f"src:{library / 'old'}"
    run_differ("check", *sides, "--report", "html=check.html", cwd=tmp_path)
    seen = first_screen(visit(tmp_path, "check.html"))
    assert "PASSED only by 2 waivers: 2 new errors waived" in seen and "For now." in seen


@desktop
def test_the_patch_is_offered_from_any_folder_with_what_it_leaves(tmp_path, visit):
    files = {
        "old/k.h": "#include <string>\nint old_name;\n",
        "new/k.h": "#include <cstddef>\n",
        "app/src/a.cpp": "#include <k.h>\nstd::string s;\nint n = old_name;\n",
        "elsewhere/note.txt": "",
    }
    write_project(tmp_path, files)
    command = "breaks", "src:../old", "src:../new", "../app", "--report", "html=../breaks.html"
    run_differ(*command, cwd=tmp_path / "elsewhere", code=1)
    offer = visit(tmp_path, "breaks.html").locator("#patch")
    expect(offer).to_contain_text("Mends 1 of 2 findings")
    expect(offer.locator("li")).to_contain_text("a.cpp:3: old_name: no include mends it")
    patch = b64decode(offer.get_by_role("link").get_attribute("href").partition(",")[2])
    folder = offer.locator("code").last.inner_text()
    subprocess.run(["git", "apply"], input=patch, cwd=folder, check=True)
    assert "#include <string>" in (tmp_path / "app/src/a.cpp").read_text()


@desktop
def test_a_filter_calls_no_changed_dependency_unchanged(tmp_path, differ, visit):
    write_graph(tmp_path / "old.json", "a/x.h: b/y.h; b/y.h:; b/z.h:; c/w.h: <w>")
    write_graph(tmp_path / "new.json", "a/x.h: b/y.h b/z.h; b/y.h:; b/z.h:; c/w.h: <w> <v>")
    differ("diff", "old.json", "new.json", "--path", "c/**", "--report", "html=diff.html")
    for view in ("component=a/", "view=components"):
        page = visit(tmp_path, f"diff.html#{view}")
        expect(page.locator("#caption")).to_contain_text("1 dependency: 1 changed. 1 changed edge")
        expect(page.locator("#edges")).to_contain_text("1 change left out by the filter")


@desktop
def test_a_caption_does_not_deny_the_change_that_it_counts(tmp_path, differ, visit):
    write_graph(tmp_path / "old.json", "a.h: b.h; b.h: c.h; c.h: <x> <y>")
    write_graph(tmp_path / "new.json", "a.h: b.h; b.h: c.h; c.h: a.h <x> <y>; d.h: b.h")
    differ("check", "new.json", "--against", "old.json", "--report", "html=c.html", code=1)
    for name in ("a.h", "b.h", "c.h", "<x>"):
        said = visit(tmp_path, f"c.html#file={name}").locator("#caption").inner_text()
        assert ("No edge changed" in said) == (name == "<x>"), said


@pytest.fixture(scope="module")
def drawn(reports):
    def make(folder, differ):
        rest = "src/b.h: <x>; src/c.h: <y>; inc/d.h: <z>"
        for name, own in (("old", "b.h"), ("new", "b.h c.h <w>")):
            files = f"src/a.cpp: {own}; {rest}{' <v>' * (name == 'new')}"
            site = build(folder / f"{name}-site", files, HAVE_DOT="YES")
            copy_files(site, folder / name, ".map")
        differ("diff", "old", "new", "--report", "html=all.html")
        one = "a_8cpp__incl.map"
        differ(
            "diff", f"old/{one}", f"new/{one}", "--report=html=one.html", "--report=json=one.json"
        )

    return reports("drawn", make)


@desktop
def test_from_maps_a_file_says_what_is_nameless_and_what_is_unknown(drawn, visit):
    caption = visit(drawn, "all.html#file=inc/d.h").locator("#caption")
    expect(caption).to_contain_text("It includes 1 more header that the maps do not name.")
    expect(caption).not_to_contain_text("No edge changed")
    caption = visit(drawn, "one.html#file=b.h").locator("#caption")
    expect(caption).to_contain_text("Neither side shows what it includes")
    expect(caption).not_to_contain_text("No edge changed")


@on("desktop", "phone")
def test_a_diff_of_one_map_opens_with_its_answer_and_invents_no_component(drawn, visit):
    page = visit(drawn, "one.html")
    assert "Edited files" in first_screen(page) and "c.h" in page.locator("#answer").inner_text()
    expect(page.locator("#view-title")).to_contain_text("src/a.cpp")
    assert "./" not in page.locator("body").inner_text().split()
    assert json.loads((drawn / "one.json").read_text())["impact"]["components"] == []


@on("desktop", "phone", "firefox")
def test_a_wide_drawing_zooms_fits_and_steps_from_change_to_change(reports, visit):
    def make(folder, differ):
        write_map(300, folder / "old")
        (old,) = (folder / "old").iterdir()
        links = re.findall(r'href="([^"]*)"', old.read_text())
        text = (
            old.read_text().replace(links[5], "$first_8h.html").replace(links[-1], "$last_8h.html")
        )
        (folder / "new.map").write_text(text)
        differ("diff", old, "new.map", "--report", "html=maps.html")

    card = visit(reports("wide", make), "maps.html").locator("section", has_text="New: ")
    frame = card.locator(".map")

    def overflow():
        return frame.evaluate("frame => frame.scrollWidth - frame.clientWidth")

    whole = overflow()
    card.get_by_role("button", name="Zoom out").click()
    assert 0 < overflow() < whole
    card.get_by_role("button", name="Fit").click()
    assert overflow() <= 1
    names = set()
    for number in (1, 2, 1):
        card.get_by_role("button", name="Next change").click()
        expect(card.locator(".zoom")).to_contain_text(f"{number} of 2: + ")
        frame.scroll_into_view_if_needed()
        expect(frame.locator(".current")).to_be_in_viewport()
        names.add(frame.locator(".current text").text_content())
    assert names == {"+ first.h", "+ last.h"} and overflow() == pytest.approx(whole, abs=2)


@desktop
def test_search_finds_what_people_paste(library, visit):
    page = visit(library, "diff.html")
    for pasted in (
        "../k/base.h",
        "  #  include <k/base.h>  // for Base, see h1.h",
        '#include "../../include/k/base.h" /* why */',
        "/home/me/work/k-1.0/include/k/base.h",
        "/usr/local/include/k/base.h",
        "C:\\work\\include\\k\\base.h(12,3): error",
        "base.h:12",
        "In file included from ./include/k/base.h:12:3,",
    ):
        page.fill("#search", pasted)
        expect(page.locator("#results a").first).to_contain_text("include/k/base.h")


@on("desktop", "firefox")
def test_a_link_to_a_section_moves_the_focus_and_escape_leaves_the_history_alone(small, visit):
    for name in ("diff.html", "breaks.html"):
        page = visit(small, name)
        link = page.locator("nav a").last
        link.evaluate("link => link.click()")
        expect(page.locator(link.get_attribute("href"))).to_be_focused()
    page = visit(small, "diff.html#file=core/a.h")
    length = page.evaluate("history.length")
    for _ in range(3):
        page.keyboard.press("Escape")
    expect(page.locator("#view-title")).to_contain_text("Components")
    assert page.evaluate("history.length") == length


BROKEN_WORDS = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) {
        for (const word of walker.currentNode.data.matchAll(/[A-Z]?[a-z]{2,}/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            if (new Set([...range.getClientRects()].map(r => r.top)).size > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


@on("phone")
def test_on_a_phone_no_name_breaks_in_the_middle_of_a_word(armnn, visit, screen):
    for name in ("diff.html#file=include/armnn/IRuntime.hpp", "notes.html", "check.html"):
        page = visit(armnn, name)
        page.evaluate("document.querySelectorAll('script').forEach(each => each.remove())")
        assert page.evaluate(BROKEN_WORDS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= screen.width
