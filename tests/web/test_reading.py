"""Every kind of source at an address gives what it gives in a folder."""

import hashlib
import os
import shutil
import subprocess
import sys

import pytest

import differ as api
from benchmarks.server import Answer
from differ.model.graph import same_content
from tests.support.daemon import edges_of
from tests.support.doxygen import NASTY, run_doxygen

STEP = ["+a.h v2", "+z.h v2", "-a.h v1", "-z.h v1"]
LAYOUTS = {
    "pages": {},
    "xml too": {"GENERATE_XML": "YES"},
    "xml alone": {"GENERATE_XML": "YES", "GENERATE_HTML": "NO"},
    "subfolders": {"CREATE_SUBDIRS": "YES", "HTML_FILE_EXTENSION": ".xhtml"},
    "maps": {"SHOW_INCLUDE_FILES": "NO", "HAVE_DOT": "YES"},
    "undocumented": {"EXTRACT_ALL": "NO"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_address_gives_the_graph_of_its_folder(serve, tmp_path, layout):
    server = serve()
    options = {"HAVE_DOT": "NO", "GENERATE_XML": "NO", "GENERATE_TAGFILE": "", "DOT_CLEANUP": "YES"}
    out = run_doxygen(NASTY / "v1", tmp_path / "www" / "é docs", **options | LAYOUTS[layout])
    for names in (False, True):
        by_address = api.read_source(f"{server.url}/é docs", names=names)
        assert same_content(by_address, api.read_source(out, names=names))
    for page in sorted(out.rglob("*_8h.*html"))[:1]:
        address = f"{server.url}/é docs/{page.relative_to(out)}"
        assert api.read_source(address).files.keys() == by_address.files.keys()
    assert sum(request.status == 404 for request in server.requests) < 90


def test_an_archive_of_sources_at_an_address_gives_the_graph_of_its_folder(serve, tmp_path):
    server = serve()
    shutil.copytree(NASTY / "v1", tmp_path / "nasty-1.0")
    shutil.make_archive(tmp_path / "www" / "nasty", "gztar", tmp_path, "nasty-1.0")
    by_address = api.read_source(f"src:{server.url}/nasty.tar.gz")
    assert by_address.files
    assert same_content(by_address, api.read_source(f"src:{tmp_path / 'nasty-1.0'}"))


def test_each_form_of_an_address(serve, deploy, sites, differ, tmp_path):
    server, www = serve(), tmp_path / "www"
    deploy(2)
    shutil.make_archive(www / "docs", "gztar", sites(2))
    shutil.copy(shutil.make_archive(www / "docs", "zip", sites(2)), www / "download")
    differ("show", sites(2), "-f", "json", "-o", www / "graph.json")
    old = api.read_source(sites(1))
    forms = "docs docs/ docs/index.html docs/a_8h.html#x docs/files.html docs.tar.gz docs.zip?a=b"
    for form in [*forms.split(), "download", "graph.json"]:
        assert len(api.diff(old, f"{server.url}/{form}").edges.added) == 2, form
    tags = sites(2, GENERATE_TAGFILE="../out/kiln.tag") / "kiln.tag"
    shutil.copy(tags, www)
    assert same_content(api.read_source(f"{server.url}/kiln.tag"), api.read_source(tags))


def test_each_command_takes_an_address(serve, deploy, differ, tmp_path):
    url = serve().url
    for number in (1, 2):
        deploy(number, f"1.{number}")
    links = '<a href="1.1/index.html">a</a><a href="/1.2/">b</a><a href="//example.org/9.0/">c</a>'
    (tmp_path / "www" / "index.html").write_text(links)
    (tmp_path / "user.cpp").write_text('#include "a.h"\n')
    old, new = f"{url}/1.1/", f"{url}/1.2/"
    assert edges_of(differ("diff", old, new, "-f", "json").json) == STEP
    assert "<v1>" in differ("notes", old, new).stdout
    assert differ("breaks", old, new, "user.cpp", "-f", "json").json["findings"] == []
    assert "2 releases" in differ("init", url).stdout
    assert differ("check", "--against", old, "-f", "json").json["new"]["name"] == new
    assert "directly" in differ("why", "a.h", "<v2>").stdout
    assert "a.h" in differ("dependents", "m.h", "--in", old).stdout
    for address in (old, new):
        differ("snapshot", address)
    assert f"{new}a_8h.html" in differ("diff", "-f", "html").stdout


def test_a_second_read_downloads_nothing_and_a_rollback_shows(serve, deploy):
    server = serve(validator="etag")
    deploy(2)
    first = api.read_source(f"{server.url}/docs/")
    server.take_requests()
    assert api.read_source(f"{server.url}/docs/") == first
    assert not [r for r in server.requests if (r.method, r.status) == ("GET", 200)]
    deploy(1)
    assert ("a.h", "<v1>") in api.read_source(f"{server.url}/docs/").edges()


def test_the_cache_keeps_to_its_size_and_damage_to_it_is_harmless(serve, deploy, differ, tmp_path):
    url = f"{serve(validator='etag').url}/docs/"
    deploy(1)
    (tmp_path / "differ.toml").write_text("[web]\ncache_mib = 0.02")
    first = differ("show", url, "-f", "json").json
    files = list((tmp_path / "cache" / "pages").iterdir())
    assert 0 < len(files) <= 5
    for file in files:
        file.write_bytes(file.read_bytes()[:-20] + b"x" * 20)
    assert differ("show", url, "-f", "json").json == first
    assert differ("show", url, "-f", "json", env={"DIFFER_CACHE": os.devnull}).json == first


def test_only_an_address_imports_the_http_library(sites):
    program = "import differ, sys; differ.diff(*sys.argv[1:]); sys.exit('requests' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program, sites(1), sites(2)]).returncode == 0


def test_arm_nns_published_site(serve, unpacked, differ):
    folder = unpacked("armnn/published")
    server = serve(folder, validator="etag")
    names = "21.02", "21.05"
    by_folder = differ("diff", *(folder / name for name in names), "-f", "json").json
    pages = sum(len(api.read_source(folder / name).files) for name in names)
    for is_first in (True, False):
        by_address = differ("diff", *(f"{server.url}/{n}/" for n in names), "-f", "json").json
        for side in ("old", "new"):
            by_address[side]["name"] = by_folder[side]["name"]
        assert by_address == by_folder
        requests = server.take_requests()
        assert len(requests) <= 1.1 * pages
        assert any((r.method, r.status) == ("GET", 200) for r in requests) == is_first


@pytest.mark.parametrize("validator", ["date", "nginx", "etag"])
@pytest.mark.parametrize("date", [1, 1_700_000_000])
def test_a_page_that_keeps_its_date_and_size_is_seen_to_change(serve, deploy, validator, date):
    url = f"{serve(validator=validator).url}/docs/"
    for number in (1, 2):
        deploy(number, date=date)
        assert ("a.h", f"<v{number}>") in api.read_source(url).edges()


def test_an_etag_that_only_looks_like_a_hash_is_not_relied_on(serve, deploy):
    server = serve(validator="nginx")

    def with_hashed_tag(request):  # as Starlette makes it
        answer = server.answer(request._replace(headers={}))
        tag = f'"{hashlib.md5(repr(answer.headers).encode()).hexdigest()}"'
        is_same = request.headers.get("If-None-Match") == tag
        return Answer(304) if is_same else answer._replace(headers=(("ETag", tag),))

    server.fault = with_hashed_tag
    for number in (1, 2):
        deploy(number, date=1)
        assert ("a.h", f"<v{number}>") in api.read_source(f"{server.url}/docs/").edges()


@pytest.mark.parametrize("validator", ["date", "nginx", "etag"])
def test_addresses_that_differ_in_their_query_share_no_page(serve, deploy, validator):
    server = serve(validator=validator)
    server.fault = lambda r: server.answer(r._replace(path=f"/{r.path[-1]}{r.path}"))
    for number in (1, 2):
        deploy(number, str(number), date=1_700_000_000)
    assert len(api.diff(f"{server.url}/?v=1", f"{server.url}/?v=2").edges.added) == 2
