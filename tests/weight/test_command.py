"""`differ weight` as users run it."""

import jsonschema
import pytest

from tests.support.doxygen import ROOT, build, copy_files, write_project

KILN = f"src:{ROOT / 'examples/kiln/1.0'}"


def test_the_report_fits_a_screen_and_leads_with_the_best_cut(differ, tmp_path):
    files = {f"u{n}.cpp": '#include "a.h"\n#include <map>\nA a;\n' for n in range(40)}
    write_project(
        tmp_path, files | {"a.h": "#pragma once\n#include <regex>\nstruct A { std::regex r; };\n"}
    )
    lines = differ("weight", "src:.").stdout.splitlines()
    assert len(lines) <= 24 and "Best cut: a.h:2 -> <regex> saves" in lines[0]
    assert any("40 roots; for std::regex" in line for line in lines)


def test_the_json_fits_its_schema(differ):
    result = differ("weight", KILN, "-f", "json").json
    jsonschema.validate(result, differ("schema", "weight").json)
    assert result["unit"] == "lines" and all(r["file"].endswith(".cpp") for r in result["roots"])
    assert None not in {cut["unused"] for cut in result["cuts"] if cut["uses"]}
    quick = differ("weight", KILN, "--no-names", "-f", "json").json
    assert [cut["saves"] for cut in quick["cuts"]] == [cut["saves"] for cut in result["cuts"]]
    assert quick["unused"] is None and {cut["unused"] for cut in quick["cuts"]} == {None}


def test_without_units_the_roots_are_the_public_headers(differ, tmp_path):
    files = {"include/a.h": "int a;", "src/b.h": "int b;", "include/c.inl": "int c;"}
    write_project(tmp_path, files | {"differ.toml": '[source]\npublic = ["include/**"]'})
    for options, root in (([], "include/a.h"), (["--header", "src/*"], "src/b.h")):
        assert [
            r["file"] for r in differ("weight", "src:.", *options, "-f", "json").json["roots"]
        ] == [root]


def test_maps_are_weighed_in_files(differ, tmp_path):
    docs = build(
        tmp_path,
        "m.cpp: a.h; a.h: b.h; b.h: c.h; c.h:",
        HAVE_DOT="YES",
        GENERATE_HTML="YES",
        DOT_CLEANUP="NO",
    )
    copy_files(docs / "html", tmp_path / "maps", ".map")
    result = differ("weight", "maps", "-f", "json").json
    assert (result["unit"], result["roots"]) == (
        "files",
        [{"file": "m.cpp", "files": 3, "lines": None}],
    )
    assert [(cut["target"], cut["saves"]) for cut in result["cuts"]] == [
        ("a.h", 3),
        ("b.h", 2),
        ("c.h", 1),
    ]


def test_listings_show_unused_includes_and_give_no_patch(differ, tmp_path):
    files = {
        "m.cpp": '#include "a.h"\n#include "b.h"\nA a;\n',
        "a.h": "struct A {};\n",
        "b.h": "struct B {};\n",
    }
    docs = build(tmp_path, files, GENERATE_XML="YES")
    cuts = differ("weight", docs, "-f", "json").json["cuts"]
    assert [(c["target"], c["unused"], c["uses"]) for c in cuts] == [
        ("a.h", False, ["A"]),
        ("b.h", True, []),
    ]
    assert "needs the sources" in differ("weight", docs, "-f", "patch", code=2).stderr


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--header", "nothing/**"], 'matches "nothing/**"'),
        (["--configuration", "x"], "configuration"),
        (["--compiler", "no-such-compiler"], "Cannot run"),
        (["--no-names", "-f", "patch"], "without --no-names"),
    ],
)
def test_bad_options_get_a_clear_error(differ, options, said):
    assert said in differ("weight", KILN, *options, code=2).stderr
