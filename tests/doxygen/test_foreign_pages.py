"""What publishing does to a site: foreign, minified and dropped pages, and other themes."""

import re
import shutil

import pytest

import differ
from differ.errors import NoIncludeDataError, SourceError, UnfinishedBuildError
from differ.model.carriers import Carrier
from differ.model.graph import Coverage
from tests.support.doxygen import SYSTEM, build, write_project

PROJECT = "src/a.c: b.h <x> <_y.h> <p/u.h>; src/lib-a.c: <z>; b.h: <y>; p/u.h: <p>; q/u.h: <q>"
ERROR_PAGE = "<html><head><title>503</title></head><body><h1>Try again later</h1></body></html>"


@pytest.fixture
def site(made_once, tmp_path):
    options = {"SOURCE_BROWSER": "YES", "STRIP_FROM_PATH": "/nowhere"}
    built = made_once("foreign-pages", lambda folder: build(folder, PROJECT, **options))
    return shutil.copytree(built / "out" / "html", tmp_path / "site")


@pytest.mark.parametrize(
    ("page", "content"),
    [
        ("a_8c.html", ERROR_PAGE),
        ("p_2u_8h.html", ERROR_PAGE),  # the first, whose title gives the builder's folder
        ("a_8c.html", "<html><title>a.c</title><h1>Sign in to see a.c</h1><form></form></html>"),
        ("a_8c.html", '<html><meta http-equiv="refresh" content="0; url=v2/a_8c.html"></html>'),
        ("a_8c.html", "index.html"),
        ("a_8c.html", "b_8h.html"),
        ("a_8c.html", "lib-a_8c.html"),
        ("a_8c.html", "a_8c_source.html"),
        ("p_2u_8h.html", "q_2u_8h.html"),
    ],
)
def test_a_page_that_is_not_the_files_own_says_nothing_about_it(site, page, content):
    before = differ.read_source(site)
    (site / page).write_text(content if "<" in content else (site / content).read_text())
    graph = differ.read_source(site, carrier=Carrier.PAGES)
    assert graph.files.keys() == before.files.keys()
    assert [f.page for f in graph.files.values() if f.coverage is Coverage.UNKNOWN] == [page]
    assert [w.code for w in graph.warnings if page in w.message] == ["foreign-page"]
    assert not differ.diff(before, site).changed and not differ.diff(site, before).changed


def test_a_foreign_page_is_not_one_without_a_graph(tmp_path):
    options = {"HAVE_DOT": "YES", "SHOW_INCLUDE_FILES": "NO", "VERBATIM_HEADERS": "NO"}
    out = build(tmp_path, "a.h: b.h; b.h:; c.h: d.h; d.h:", **options)
    before = differ.read_source(out)
    for page in ("a_8h.html", "b_8h.html"):
        (out / "html" / page).write_text(ERROR_PAGE)
    assert not differ.diff(before, out).changed


@pytest.mark.parametrize("page", ["a_8c.html", "files.html"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("404: Not Found", "saved error page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 5\n", "Git LFS"),
    ],
)
def test_a_file_that_is_no_page_is_refused(site, page, content, cause):
    (site / page).write_text(content)
    with pytest.raises(UnfinishedBuildError, match=f"{page}.*{cause}"):
        differ.read_source(site)


@pytest.mark.parametrize("padding", [0, 1000])
def test_an_error_page_in_place_of_the_index(site, padding):
    (site / "files.html").write_text(ERROR_PAGE + " " * padding)
    with pytest.raises(SourceError, match=r"files\.html is not Doxygen's"):
        differ.read_source(site)


def minified(page):
    """Does to a page what the usual minifiers do between them."""
    page = re.sub(r"<!--.*?-->|</(?:html|head|body|td|tr|li|p)>", "", page, flags=re.S)
    page = re.sub(r'<a (class="\w+") (href="[^"]*")', r"<a \2 \1", page)
    page = re.sub(r'="([\w.#/,-]+)"', r"=\1", re.sub(r"\s*/>", ">", page))
    page = re.sub(r"&lt;(?![A-Za-z/])", "<", page).replace("&gt;", ">").replace("&quot;", '"')
    return re.sub(r">\s+|\s+(?=<)", lambda match: match[0].strip(), page)


@pytest.mark.parametrize("version", ["1.9.1", SYSTEM, "1.18.0"])
@pytest.mark.parametrize("footer", [None, "</body></html>", "<div><p>Ours</p></div></body></html>"])
def test_minified_pages_read_as_the_originals_do(tmp_path, version, footer):
    options = {"CREATE_SUBDIRS": "YES", "HAVE_DOT": "YES", "GENERATE_TREEVIEW": "NO"}
    if footer:
        options["HTML_FOOTER"] = write_project(tmp_path, {"footer": footer}) / "footer"
    out = build(tmp_path, PROJECT, version, **options)
    for drawing in out.rglob("*.map"):
        drawing.unlink()
    carriers = (Carrier.PAGES, Carrier.MAPS)
    before = [differ.read_source(out, carrier=carrier) for carrier in carriers]
    for page in out.rglob("*.html"):
        page.write_text(minified(page.read_text()))
    assert [differ.read_source(out, carrier=carrier) for carrier in carriers] == before
    for page in (next(out.rglob("a_8c.html")), out / "html" / "files.html"):
        whole = page.read_text()
        last = max(whole.rfind("<code>"), whole.rfind("row_"))
        for end in [match.end() for match in re.finditer(">", whole[:last])][-40:]:
            page.write_text(whole[:end])
            with pytest.raises(UnfinishedBuildError, match=page.name):
                differ.read_source(out, carrier=Carrier.PAGES)
        page.write_text(whole)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Main.h: low.h; low.h: <x>", {}),
        ("Main.h: low.h; low.h: <x>", {"GENERATE_XML": "YES", "CREATE_SUBDIRS": "YES"}),
        ("Main.h: low.h; low.h: <x>", {"EXTRACT_ALL": "NO"}),
        ("Main.h: Low.h; Low.h: <x>", {"EXTRACT_ALL": "NO"}),
    ],
)
def test_dropped_pages_with_an_underscore_are_named_as_the_cause(tmp_path, text, options):
    out = build(tmp_path, text, CASE_SENSE_NAMES="NO", **options)
    for file in out.rglob("_*"):
        file.unlink()
    with pytest.raises(SourceError, match=r"(?s)start with an underscore.*\.nojekyll"):
        differ.read_source(out)


def test_a_doxygen_older_than_1_4_is_named_as_the_cause(tmp_path):
    index = (
        "<html><head><title>File Index</title></head><body><!-- Generated by Doxygen 1.2.8 -->"
        '<h1>File List</h1><ul><li><b>a.h</b> <a href="a_h-source.html">[code]</a></ul></html>'
    )
    with pytest.raises(NoIncludeDataError, match=r"Doxygen 1\.2\.8.*older than 1\.4"):
        differ.read_source(write_project(tmp_path, {"files.html": index}))


M_CSS = f'<html><div class="m-container">{" " * 600}<ul class="m-doc"></ul></div></html>'


@pytest.mark.parametrize(
    ("files", "maker"),
    [
        ({"files.html": M_CSS, "index.html": M_CSS, "a_8h.html": M_CSS}, "m.css"),
        ({"files.html": M_CSS + "Created with Doxygen", "a_8h.html": M_CSS}, "m.css"),
        ({"html/index.html": "<html></html>", "html/searchindex.js": ""}, "Sphinx"),
        ({"api/index_files.md": "", "api/Files/a_8h.md": ""}, "doxybook"),
        ({"index.html": '<meta name="generator" content="mkdocs-1.5.3">'}, "mkdocs"),
    ],
)
def test_another_theme_is_named_as_the_cause(tmp_path, files, maker):
    with pytest.raises(SourceError, match=f"(?s)made by {maker}.*GENERATE_XML"):
        differ.read_source(write_project(tmp_path, files))
