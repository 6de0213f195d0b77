"""Counts of lines: from each kind of input, in the store, in a diff and in the gate."""

import re
import subprocess

import pytest

from differ import weigh
from differ.cpp.platform_sizes import usual_sizes
from differ.plain.driver import Driver
from tests.support.doxygen import ROOT, run_doxygen, write_project
from tests.support.tools import program

HEADER = """/* A licence,
   in two lines. */
#ifndef A_H
#define A_H
#include "config.h"

/// A comment for Doxygen.
struct A {  // one for people
    /* before */ int a;
    int b; /* after,
    and more */

};
#define TWICE(x) \\
    ((x) * 2)
#if 0
int never;
#elif FAST
int fast;
int faster;
#else
int slow;
#endif
#ifdef _WIN32
int windows;
int *more;
int most;
#endif
const char *glob = "src/*";
int last; /* it closes no string */
#endif
"""
FILES = {
    "a.h": HEADER,
    "config.h": "#define FAST LEVEL\n#define LEVEL 1\n",
    "m.c": '#include "a.h"\nint m;\n',
}
BUDGET = '[[rule]]\nname = "light"\nkind = "budget"\n'


def printed(*command, cwd):
    output = subprocess.check_output([program(command[0]), "-E", *command[1:]], cwd=cwd, text=True)
    return len(re.findall(r"^\s*[^\s#]", output, re.M))


def lines(source, **options):
    return {root.file: root.lines for root in weigh(source, names=False, **options).roots}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_lines_are_those_that_the_compiler_prints(tmp_path, ending):
    write_project(
        tmp_path, {path: "\ufeff" + text.replace("\n", ending) for path, text in FILES.items()}
    )
    assert lines(f"src:{tmp_path}") == {"m.c": printed("gcc", "m.c", cwd=tmp_path)} == {"m.c": 9}


@pytest.mark.parametrize("part", ["xml", "html"])
def test_listings_give_the_same_lines(tmp_path, part):
    project = write_project(tmp_path / "p", FILES)
    docs = run_doxygen(
        project, tmp_path / "docs", SOURCE_BROWSER="YES", GENERATE_XML="YES", GENERATE_HTML="YES"
    )
    assert lines(docs / part) == {"m.c": 9}


def test_a_configuration_has_its_own_lines_even_in_a_snapshot(tmp_path, differ):
    settings = '[[configuration]]\nname = "windows"\ndefine = ["_WIN32"]\n'
    write_project(tmp_path, FILES | {"differ.toml": settings})
    differ("snapshot", "src:.", "--name", "one")
    differ("show", "src:.", "-f", "json", "-o", "one.json")
    for source in ("src:.", "one", "one.json"):
        for options, total in (([], 9), (["--configuration", "windows"], 12)):
            assert differ("weight", source, *options, "-f", "json").json["total"] == total


@pytest.mark.parametrize(
    ("unit", "headers"), [("m.cpp", "regex map cstdio"), ("m.c", "stdio.h unistd.h")]
)
@pytest.mark.parametrize("compiler", [None, "g++-11"])
def test_standard_headers_count_what_they_share_once(tmp_path, unit, headers, compiler):
    write_project(tmp_path, {unit: "".join(f"#include <{h}>\n" for h in headers.split())})
    language = "-xc" if unit == "m.c" else "-xc++"
    real = printed(compiler or "g++-12", language, unit, cwd=tmp_path)
    found = lines(f"src:{tmp_path}", compiler=compiler and program(compiler))[unit]
    assert found == pytest.approx(real, rel=0.03)


def test_the_table_is_what_the_compiler_gives():
    table, own = (
        usual_sizes(True),
        Driver(program("g++-12")).sizes_of(["map", "../x", "no.h"], True),
    )
    assert list(own.headers) == ["map"]
    mask = int(table.headers["map"], 16)
    assert sum(own.parts) == pytest.approx(
        sum(n for b, n in enumerate(table.parts) if mask >> b & 1), rel=0.02
    )


def test_a_change_of_counts_alone_is_no_new_snapshot(tmp_path, differ):
    write_project(tmp_path, FILES)
    differ("watch", "src:.", "--once")
    write_project(tmp_path, {"m.c": FILES["m.c"] + "int n;\n"})
    differ("watch", "src:.", "--once")
    assert len(differ("log", "-f", "json").json["snapshots"]) == 1


def test_an_older_snapshot_is_weighed_in_files(differ):
    old = ROOT / "tests/data/releases/441088e/graphs/port-1.json"
    result = differ("weight", old, "-f", "json").json
    assert result["unit"] == "files" and result["roots"][0]["lines"] is None
    assert result["cuts"] and {cut["unused"] for cut in result["cuts"]} == {None}


@pytest.fixture
def releases(tmp_path):
    old = {
        "a.h": '#include "b.h"\nint a;\n',
        "b.h": "int b;\n",
        "c.h": "int c;\n" * 100,
        "d.h": '#include "c.h"\n',
    }
    write_project(tmp_path / "old", old)
    write_project(tmp_path / "new", old | {"b.h": '#include "c.h"\nint b;\n', "d.h": "int d;\n"})
    return "src:old", "src:new"


def test_a_diff_gives_each_added_lines_cost_and_who_gets_heavier(releases, differ):
    impact = differ("diff", *releases, "-f", "json").json["impact"]
    assert [(edge["source"], edge["lines"]) for edge in impact["added"]] == [("b.h", 100)]
    assert [tuple(each.values()) for each in impact["weights"]] == [
        ("a.h", 2, 102),
        ("b.h", 1, 101),
        ("d.h", 100, 1),
    ]
    said = differ("diff", *releases).stdout
    assert "+100 lines" in said and "2 heavier, 1 lighter" in said and "a.h  2 -> 102 lines" in said


@pytest.mark.parametrize(
    ("caps", "failing"),
    [
        ("max_lines = 101", "a.h"),
        ("max_lines = 102", ""),
        ("max_lines = 99", "a.h b.h"),
        ("max_line_growth = 99", "a.h b.h"),
        ("max_line_growth = 100", ""),
        ("max_lines = 101\nmax_growth = 0", "a.h b.h"),
    ],
)
def test_a_budget_caps_lines(releases, differ, tmp_path, caps, failing):
    (tmp_path / "differ.toml").write_text(BUDGET + caps)
    result = differ(
        "check", releases[1], "--against", releases[0], "-f", "json", code=int(bool(failing))
    )
    assert [f["source"] for f in result.json["findings"] if f["status"] == "new"] == failing.split()


def test_a_budget_sees_code_that_grew_with_no_new_include(releases, differ, tmp_path):
    write_project(
        tmp_path, {"differ.toml": BUDGET + "max_line_growth = 5", "old/c.h": "int c;\n" * 90}
    )
    said = differ("check", "src:new", "--against", "src:old", code=1).stdout
    assert "c.h reaches 100 lines (90 before), and may grow by 5" in said


def test_a_budget_on_lines_never_passes_what_it_cannot_count(releases, differ, tmp_path):
    (tmp_path / "differ.toml").write_text(BUDGET + "max_line_growth = 100")
    graph = differ("show", releases[0], "-f", "json").stdout
    (tmp_path / "old.json").write_text(re.sub(r', "size": \{.*?\}', "", graph))
    found = differ("check", releases[1], "--against", "old.json", "-f", "json").json["findings"]
    assert {(f["source"], f["status"]) for f in found} == {
        ("a.h", "undecided"),
        ("b.h", "undecided"),
    }
    assert "caps lines" in differ("check", "old.json", "--against", releases[0], code=2).stderr


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("", "#include <far/big.h>\n", "undecided"),
        ("#include <far/big.h>\n", "#include <far/big.h>\nint a;\n", None),
        ("#include <far/big.h>\n", "#include <far/big.h>\n#include <map>\n", "new"),
        ("#include <far/big.h>\n", "#include <map>\n", "undecided"),
    ],
)
def test_a_budget_knows_that_an_outside_header_has_lines(differ, tmp_path, before, after, status):
    files = {"old/a.hpp": before, "new/a.hpp": after, "differ.toml": BUDGET + "max_line_growth = 5"}
    write_project(tmp_path, files)
    command = "check", "src:new", "--against", "src:old", "--strict", "-f", "json"
    found = differ(*command, code=int(bool(status))).json["findings"]
    assert [each["status"] for each in found] == [status] * bool(status)
    assert before or "<far/big.h>, whose size is unknown" in found[0]["message"]


def test_the_header_of_unknown_size_that_most_roots_read_is_named_first(differ, tmp_path):
    units = {f"{name}.cpp": f"#include <{name}/x.h>\n#include <z/z.h>\nint n;" for name in "abcd"}
    write_project(tmp_path, units)
    assert "counted as empty: <z/z.h>, <a/x.h> and 3 more" in differ("weight", "src:.").stdout
