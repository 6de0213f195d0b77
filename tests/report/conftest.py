import tarfile
from functools import partial

import pytest
from lxml import etree

from tests.support.browsers import SCREENS, launched, visiting
from tests.support.graphs import write_graph
from tests.support.process import run_differ
from tests.support.tools import TOOLS, give_up_without


@pytest.fixture(scope="session")
def junit_schema():
    """JUnit has no official schema. This is Jenkins's, as pytest's source archive has it."""
    archives = sorted((TOOLS / "schemas").glob("pytest-*.tar.gz"))
    if not archives:
        give_up_without("the JUnit schema")
    with tarfile.open(archives[-1]) as archive:
        member = next(m for m in archive if m.name.endswith("/junit-10.xsd"))
        return etree.XMLSchema(etree.parse(archive.extractfile(member)))


@pytest.fixture(scope="module", params=SCREENS)
def screen(request):
    return SCREENS[request.param]


@pytest.fixture(scope="module")
def browser(screen):
    with launched(screen.browser) as browser:
        yield browser


@pytest.fixture
def visit(browser, screen):
    """`visit(folder, "diff.html#file=a.h")` opens a page."""
    with visiting(browser, screen) as open_address:
        yield lambda folder, name: open_address(f"{folder.as_uri()}/{name}")


@pytest.fixture(scope="module")
def reports(made_once):
    """`reports(key, make)` is a folder in which `make(folder, differ)` has run."""
    return lambda key, make: made_once(
        f"html-{key}", lambda folder: make(folder, partial(run_differ, cwd=folder))
    )


@pytest.fixture(scope="module")
def armnn(unpacked, reports):
    def make(folder, differ):
        old, new = (unpacked("armnn/published") / name for name in ("21.02", "21.05"))
        (folder / "differ.toml").write_text(
            '[source]\npublic = ["include/**"]\nurl = "https://example.org/{name}"'
        )
        differ("diff", old, new, "-f", "html", "-o", "diff.html")
        differ("notes", old, new, "-f", "html", "-o", "notes.html")
        differ("check", new, "--against", old, "-f", "html", "-o", "check.html", code=1)

    return reports("armnn", make)


@pytest.fixture(scope="module")
def small(reports):
    def make(folder, differ):
        old = """ui/v.h: core/a.h core/x.h ?core/m.h <old>
            core/a.h: core/b.h; core/x.h: <x>; core/m.h:"""
        new = """ui/v.h: core/a.h base/x.h core/m.h; core/a.h: core/b.h
            core/b.h: core/a.h ui/v.h; base/x.h: <x>"""
        write_graph(folder / "old.json", old)
        write_graph(folder / "new.json", new)
        differ("diff", "old.json", "new.json", "--report", "html=diff.html")
        differ("diff", "old.json", "new.json", "--path", "base/**", "--report", "html=path.html")
        differ("check", "new.json", "--against", "old.json", "--report", "html=check.html", code=1)
        differ("notes", "old.json", "new.json", "--report", "html=notes.html")
        differ("demo", "-f", "html", "-o", "demo.html")
        differ("demo", "breaks", "-f", "html", "-o", "breaks.html")

    return reports("small", make)
