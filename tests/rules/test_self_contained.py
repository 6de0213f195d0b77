"""The rule `self-contained`, and what the notes say of the same judgement."""

# ruff: noqa: E501  (a case a line)

import json

import pytest

from tests.support.doxygen import write_project
from tests.support.upgrades import first_error

PUBLIC = '[source]\npublic = ["k/**"]\n'
OLD = {
    "k/io.h": "#include <stdio.h>\nint k_read(FILE *);\n",
    "k/text.h": '#include "k/detail/d.h"\nnamespace k { int length(); }\n',
    "k/detail/d.h": "#include <string>\nnamespace k { std::string name(); }\n",
    "k/all.h": '#define K_ALL\n#include "k/list.h"\n',
    "k/list.h": "struct List {};\n",
    "k/broken.h": "size_t count();\n",
}
SPAN = "#include <span>\nstd::span<int> all();\n"
PART = '#ifndef K_ALL\n#error "use k/all.h"\n#endif\n'
# The new release's changes, and the file and status of each finding.
CHANGES = {
    "nothing": ({}, ""),
    "a dropped include": ({"k/io.h": "int k_read(FILE *);\n"}, "k/io.h new"),
    "a new use": ({"k/list.h": "struct List { uint8_t n; };\n"}, "k/list.h new"),
    "in a header that it includes": ({"k/detail/d.h": "std::string s;\n"}, "k/detail/d.h new"),
    "a definition": (
        {"k/io.h": "#include <iosfwd>\nstruct A { std::ofstream f; };\n"},
        "k/io.h new",
    ),
    "a macro": ({"k/io.h": "int a[INT_MAX / 2];\n"}, "k/io.h new"),
    "a new header": ({"k/new.h": "List all();\n"}, "k/new.h new"),
    "an error": ({"k/io.h": "#if __cplusplus < 202002L\n#error C++20\n#endif\n"}, "k/io.h new"),
    "broken before": ({"k/broken.h": "size_t count(FILE *);\n"}, ""),
    "now a part": ({"k/list.h": PART + "struct List {};\n"}, ""),
    "a later library": ({"k/io.h": SPAN}, "k/io.h undecided"),
    "a new header of a later standard": ({"k/new.h": SPAN}, ""),
    "after an unread header": ({"k/io.h": "#include <z.h>\nFILE *f;\n"}, "k/io.h undecided"),
    "a new header in an umbrella": (
        {"k/new.h": "List all();\n", "k/all.h": OLD["k/all.h"] + '#include "k/new.h"\n'},
        "k/new.h undecided",
    ),
}
SOUND = {
    "a member": "struct A { int index; }; struct B : A { int f() { return index; } };",
    "a local": "inline int f(int time, int (*free)(int)) { int clock = free(time); return clock; }",
    "a tag": "struct tm *now();",
    "a template": "template <class T> struct C; template <class T> int f() { return C<T>::n; }",
    "a placement in a template": "template <class T> void f(T *p) { ::new ((void *)p) T(); }",
    "another platform": "#ifdef _WIN32\nFILE *f;\n#error no\n#endif",
    "an enumerator": "enum class Level { EOF };",
}


@pytest.fixture
def run(differ, tmp_path):
    def run(command, changes, *options, settings=PUBLIC, code=0):
        write_project(tmp_path / "old", OLD)
        write_project(tmp_path / "new", OLD | changes)
        (tmp_path / "differ.toml").write_text(settings)
        sides = (
            ("src:new", "--against", "src:old") if command == "check" else ("src:old", "src:new")
        )
        return differ(command, *sides, *options, code=code)

    return run


def own_findings(done):
    return [each for each in done.json["findings"] if each["rule"] == "self-contained"]


@pytest.mark.parametrize(("changes", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_header_that_no_longer_compiles_alone_fails(run, tmp_path, changes, expected):
    found = own_findings(run("check", changes, "-f", "json", code=int(expected.endswith(" new"))))
    assert ", ".join(f"{each['source']} {each['status']}" for each in found) == expected
    for each in found:
        assert first_error(f"new/{each['source']}", "-Inew", cwd=tmp_path)


def test_sound_headers_pass(run, tmp_path):
    changes = {f"k/s{n}.h": f"{code}\n" for n, code in enumerate(SOUND.values())}
    assert own_findings(run("check", changes, "--strict", "-f", "json")) == []
    assert not any(first_error(f"new/{path}", cwd=tmp_path) for path in changes)


def test_a_finding_has_the_line_the_name_and_its_header(run):
    changes = {"k/detail/d.h": "\nstd::string s;\n"}
    said = " ".join(run("check", changes, code=1).stdout.split())
    assert "lacks std::string (from <string>) when k/text.h is included alone" in said
    assert "k/detail/d.h:2" in said


def test_a_c_header_needs_stdbool(differ, tmp_path):
    write_project(
        tmp_path, {"old/k/a.h": "", "new/k/a.h": "bool f(void);\n", "differ.toml": PUBLIC}
    )
    assert "<stdbool.h>" in differ("check", "src:new", "--against", "src:old", code=1).stdout


def test_each_declared_configuration_is_judged(run):
    settings = PUBLIC + '[[configuration]]\nname = "extra"\ndefine = ["EXTRA"]\n'
    changes = {"k/io.h": "#ifdef EXTRA\nFILE *f;\n#endif\n"}
    run("check", changes)
    assert (
        "extra"
        in own_findings(run("check", changes, "-f", "json", settings=settings, code=1))[0][
            "message"
        ]
    )


@pytest.mark.parametrize("options", [[], ["--names"]], ids=["no names", "older names"])
def test_a_baseline_without_needs_turns_the_default_off(run, differ, tmp_path, options):
    run("check", CHANGES["a dropped include"][0], code=1)
    graph = differ("show", "src:old", *options, "-f", "json").json
    for names in graph.get("names", {}).values():
        del names["classes"]
    (tmp_path / "old.json").write_text(json.dumps(graph))
    said = " ".join(differ("check", "src:new", "--against", "old.json").stdout.split())
    assert "a side lacks the names that it judges: self-contained" in said
    (tmp_path / "differ.toml").write_text('[[rule]]\nname = "a"\nkind = "self-contained"\n')
    assert "--names" in differ("check", "src:new", "--against", "old.json", code=2).stderr


NEEDS = {
    "<k/io.h> now needs C++14.": {"k/io.h": OLD["k/io.h"] + "#if __cplusplus < 201402L\n#error\n#endif\n"},
    "<k/io.h> now needs C++17.": {"k/io.h": OLD["k/io.h"] + "#include <any>\nstd::any a;\n"},
    "<k/io.h> now needs C++20.": {"k/io.h": OLD["k/io.h"] + SPAN},
    "<k/io.h> now needs <cstdio> first, for FILE.": CHANGES["a dropped include"][0],
    "<k/list.h> now needs to come through <k/all.h>.": CHANGES["now a part"][0],
}  # fmt: skip


@pytest.mark.parametrize("sentence", NEEDS)
def test_the_notes_say_what_a_header_now_needs(run, sentence):
    assert sentence in run("notes", NEEDS[sentence], "-f", "markdown").stdout.replace(
        "`", ""
    ).replace("\\", "")
    assert "MAY BREAK" in run("notes", NEEDS[sentence]).stdout


def test_the_notes_compare_names_unless_told_not_to(run):
    changes = {"k/list.h": ""}
    assert "stop providing names" in run("notes", changes).stdout
    assert run("notes", changes, "--no-names", "-f", "json").json["names"] is None
    [raised] = run("notes", NEEDS["<k/io.h> now needs C++14."], "-f", "json").json["names"][
        "standards"
    ]
    assert raised == {"file": "k/io.h", "standard": "c++14"}


def test_a_name_under_a_new_condition_is_not_said_to_be_gone(run):
    said = run("notes", {"k/list.h": "#ifdef K_LIST\nstruct List {};\n#endif\n"}).stdout
    assert "List is now only under an #if" in said and "any more" not in said


def test_a_header_in_a_cycle_is_not_told_to_include_itself(run):
    changes = {
        "k/list.h": '#pragma once\n#include "k/app.h"\nstruct List {};\n',
        "k/app.h": '#pragma once\n#include "k/list.h"\nstruct App { List all; };\n',
    }
    (found,) = own_findings(run("check", changes, "-f", "json", code=1))
    assert found["source"] == "k/app.h" and "(from" not in found["message"]


def test_the_notes_give_each_standard_name_the_header_that_has_it(differ, tmp_path):
    old = "#include <algorithm>\n#include <atomic>\nint f();\n"
    write_project(tmp_path, {"old/k/a.hpp": old, "new/k/a.hpp": "int f();\n"})
    (header,) = differ("notes", "src:old", "src:new", "-f", "json").json["names"]["headers"]
    cures = {each["name"]: each["add"] for each in header["lost"]}
    assert cures["std::make_heap"] == "<algorithm>" and cures["ATOMIC_INT_LOCK_FREE"] == "<atomic>"


def test_an_include_that_another_configuration_needs_is_not_called_harmless(differ, tmp_path):
    rest = '#ifndef COMPILED\n#include "a.inl"\n#endif\nint f();\n'
    files = {"old/k/a.hpp": "#include <map>\n" + rest, "new/k/a.hpp": rest}
    write_project(tmp_path, files | {f"{s}/k/a.inl": "#include <map>\n" for s in ("old", "new")})
    said = differ("notes", "src:old", "src:new").stdout
    assert "OF OTHER CONFIGURATIONS" in said and "LOSE NO NAME" not in said


def test_the_notes_advise_no_header_of_a_third_party_and_lump_no_losses(differ, tmp_path):
    same = {
        "k/detail/f.h": "struct F {};\n",
        "k/detail/g.h": "struct G {};\n",
        "k/both.h": '#include "detail/f.h"\n#include "detail/g.h"\nstruct A {}; struct B {};\n',
        "k/mongo.h": '#include <bson/b.h>\n#include "detail/f.h"\n#include "detail/g.h"\n',
    }
    old = {"k/a.h": '#include "detail/f.h"\n', "k/b.h": same["k/both.h"].partition("struct")[0]}
    write_project(tmp_path / "lib-1.0", same | old)
    write_project(tmp_path / "lib-1.1", same | dict.fromkeys(old, "int n;\n"))
    said = differ("notes", "src:lib-1.0", "src:lib-1.1", "-f", "markdown").stdout
    assert "no longer provide some of `F`, `G`; include `<k/both.h>`" in said
