"""The spellings and the advice for real libraries, against their install trees and g++."""

import subprocess

import pytest

from benchmarks import inputs
from differ.model.layout import internal_mark
from tests.support.tools import program

pytestmark = pytest.mark.usefixtures("real_packages")


def releases(name, old, new):
    """Returns the docs of two releases, and the installed headers of the second."""
    if name == "taglib":
        docs = inputs.package("libtag1-doc")
        return docs, docs, inputs.package("libtag1-dev") / "usr" / "include"
    return (
        inputs.conda_docs(name, old),
        inputs.conda_docs(name, new),
        inputs.conda_headers(name, new),
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "has_install_tree"),
    [
        ("taglib", None, None, True),
        *(("catch2", "3.2.0", "3.4.0", given) for given in (True, False)),
        ("catch2", "3.4.0", "3.5.2", True),
        *(("fmt", "9.1.0", "10.0.0", given) for given in (True, False)),
    ],
)
def test_the_compiler_finds_every_line_and_none_is_internal(
    differ, name, old, new, has_install_tree
):
    old, new, include = releases(name, old, new)
    differ("init", new, *(["--installed", include] if has_install_tree else []))
    notes = differ("notes", old, new, "-f", "json").json
    portable = [r for r in notes["conditional_advice"] if "HAS_INCLUDE" not in (r["when"] or "")]
    lines = [row["include"] for row in notes["interface"] + notes["advice"] + portable]
    assert len(notes["interface"]) >= 12 and (name != "catch2" or notes["advice"])
    assert not any(internal_mark(line[1:-1]) for line in lines)
    source = "".join(f"#if !__has_include({line})\n#error {line}\n#endif\n" for line in lines)
    command = [program("g++"), "-std=c++20", f"-I{include}", "-E", "-x", "c++", "-"]
    assert subprocess.run(command, input=source, capture_output=True, text=True).stderr == ""
    assert differ("check", new, "--against", new, "--strict", "-f", "json").json["findings"] == []
    assert "NEW THIRD-PARTY" not in differ("notes", old, new).stdout


def test_catch2s_notes_fit_on_a_page_and_name_all_that_is_advised(differ):
    old, new, _ = releases("catch2", "3.2.0", "3.4.0")
    differ("init", new)
    markdown = differ("notes", old, new, "-f", "markdown").stdout
    notes = differ("notes", old, new, "-f", "json").json
    assert len(markdown.splitlines()) <= 40
    assert all(f"`{row['include']}`" in markdown for row in notes["advice"] + notes["new_headers"])
    assert "`<catch2/interfaces/catch_interfaces_reporter_registry.hpp>` is gone" in markdown
