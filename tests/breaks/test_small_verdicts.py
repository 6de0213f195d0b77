"""What a finding says: the line to add, the name's fate, the causes, and how sure it is."""

# ruff: noqa: E501  (a case a line)

import pytest

from differ.cpp.names import Declaration, Kind
from differ.model.graph import Inventory
from tests.support.small_releases import CORE, OPEN, dropping, findings, release, told

W = "struct W { int x; };\n"
STDLIB = "#include <stdlib.h>\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lib(headers, **options):
    """Returns a release whose headers lie in lib/. `@a` includes lib/a.h."""

    def text(lines):
        return "".join(
            f'#include "lib/{line[1:]}.h"\n' if line[:1] == "@" else line + "\n"
            for line in lines.split("\n")
        )

    return release({f"lib/{name}.h": text(own) for name, own in headers.items()}, **options)


def only(old, new, code, unit="a.cpp"):
    [found] = findings(lib(old), lib(new), {unit: f"{CORE}{code}\n"})
    return found


# The old lib/core.h, the new release's other headers, the user's code, and the advice.
CURES = {
    "moved": (W, {"w": W}, "W w;", "moved <lib/w.h>"),
    "removed": (W, {}, "W w;", "removed None"),
    "the smallest": (W, {"big": W + "int a, b;", "small": W}, "W w;", "moved <lib/small.h>"),
    "a definition for a pointer": ("struct W;" + W, {"fwd": "struct W;", "w": "struct W;" + W}, "W* w;", "moved <lib/w.h>"),
    "a definition for a forward": ("struct W;", {"fwd": "struct W;", "w": W + "int a;"}, "W* w;", "moved <lib/w.h>"),
    "only a forward": ("struct W;", {"fwd": "struct W;"}, "W* w;", "moved <lib/fwd.h>"),
    "changed": ("int f(int);", {"f": "int f(int, int = 0);"}, "int i = f(1);", "moved <lib/f.h>"),
    "the overload": ("int f(int); int f(int, int);", {"one": "int f(int);", "two": "int f(int, int); int a;"}, "int i = f(1, 2);", "moved <lib/two.h>"),
    "most overloads": ("int f(int); int f(int, int = 0);", {"one": "int f(int);", "two": "int f(int); int f(int, int = 0);"}, "int i = f(1);", "moved <lib/two.h>"),
    "alias and type": (W + "typedef W A;", {"a": "typedef struct W A;", "all": W + "typedef W A; int a;"}, "A a;", "moved <lib/all.h>"),
    "alias apart from its type": (W + "typedef W A;", {"a": "typedef W A;", "w": W}, "A a;", "internal None"),
    "alias removed": (W + "typedef W A;", {"w": W}, "A a;", "removed None"),
    "internal": (W, {"detail/w": W}, "W w;", "internal None"),
    "by its includer": (W, {"detail/w": W, "detail/x": "@detail/w", "api": "@detail/x"}, "W w;", "moved <lib/api.h>"),
    "own header first": (W, {"w": W + "int a;", "api": "@w"}, "W w;", "moved <lib/w.h>"),
    "not under its condition": (W, {"a": f"#ifdef X\n{W}#endif", "w": W + "int a;"}, "W w;", "moved <lib/w.h>"),
    "by a header with both": (W + "typedef W A;", {"a": "typedef W A;", "w": W, "api": "@w\n@a"}, "A a;", "moved <lib/api.h>"),
    "POSIX header": ("#include <unistd.h>", {}, "int i = getpid();", "dropped <unistd.h>"),
    "C header in C++": (STDLIB, {}, 'int i = atoi("1");', "dropped <cstdlib>"),
    "C++ header": ("#include <utility>", {}, "int i = std::exchange(i, 1);", "dropped <utility>"),
}  # fmt: skip


@pytest.mark.parametrize(("before", "others", "code", "expected"), CURES.values(), ids=CURES)
def test_the_advice_is_the_best_header_that_gives_the_name(before, others, code, expected):
    found = only({"core": before}, {"core": "", **others}, code)
    assert (f"{found.fate} {found.add}", found.condition) == (expected, None)


def test_c_is_told_the_c_header():
    found = only({"core": STDLIB}, {"core": ""}, 'int f(void) { return atoi("1"); }', "a.c")
    assert (found.add, found.was_in) == ("<stdlib.h>", ["<stdlib.h>"])
    assert found.causes == [("lib/core.h", "<stdlib.h>")]


@pytest.mark.parametrize("path", ["bits/w.h", "lib/w.inl"])
def test_a_part_of_a_header_is_not_advised(path):
    new = release({"lib/core.h": "", path: W, "lib/api.h": f'#include "{path}"\n'})
    [found] = findings(lib({"core": W}), new, {"a.cpp": CORE + "W w;"})
    assert found.add == "<lib/api.h>"


def test_only_the_headers_that_gave_the_name_are_named():
    old = {"core": "@w\n#include <time.h>", "w": W, "unused": W}
    found = only(old, old | {"core": ""}, "W w;")
    assert (found.was_in, found.causes) == (["lib/w.h"], [("lib/core.h", "lib/w.h")])


def test_a_name_under_a_false_condition_has_that_condition():
    found = only({"core": W}, {"core": f"#if LEGACY\n{W}#endif"}, "W w;")
    assert (found.fate, found.add, found.condition) == ("conditional", None, "LEGACY")


def test_a_lost_using_directive_has_no_header_to_add():
    [found] = findings(*dropping("namespace n { int a; }", "using namespace n;"), {"a.cpp": CORE + "int i = a;"})  # fmt: skip
    assert (found.fate, found.add, found.causes) == ("dropped", None, [])


def test_a_lost_specialisation_is_cured_by_its_own_header():
    general = "template <class T> struct S {}; struct A {};"
    [found] = findings(*dropping(general, "template <> struct S<A> {};"), {"a.cpp": CORE + "S<A> s;"})  # fmt: skip
    assert (found.add, found.was_in) == ("<lib/more.h>", ["lib/more.h"])


def test_a_lost_definition_was_only_in_the_dropped_header():
    [found] = findings(*dropping("struct W; typedef W A;", W), {"a.cpp": CORE + "A a;"})
    assert (found.add, found.was_in) == ("<lib/more.h>", ["lib/more.h"])


CAUSES = {
    "far above": ({"core": "@a", "a": "@b", "b": "@w"}, {"core": ""}, "", "core a"),
    "far below": ({"core": "@a", "a": "@w"}, {"a": ""}, "", "a w"),
    "two ways": ({"core": "@a\n@w", "a": "@w"}, {"core": "@a", "a": ""}, "", "a w, core w"),
    "in a cycle": ({"core": "@a", "a": "#pragma once\n@b", "b": "@a\n@w"}, {"core": ""}, "", "core a"),
    "read only later": ({"core": "@a", "a": "@w"}, {"core": "", "a": ""}, "#include <lib/a.h>", "core a"),
}  # fmt: skip


@pytest.mark.parametrize(("old", "changes", "later", "expected"), CAUSES.values(), ids=CAUSES)
def test_the_causes_are_the_includes_that_left_files_still_read(old, changes, later, expected):
    old = old | {"w": "#pragma once\n" + W}
    found = only(old, old | changes, f"W w;\n{later}")
    causes = ", ".join(f"{source[4:-2]} {target[4:-2]}" for source, target in found.causes)
    assert (causes, found.fate) == (expected, "dropped")


def test_an_include_that_stays_is_no_cause():
    found = only({"core": "@w", "w": W}, {"core": "@w", "w": "", "x": W}, "W w;")
    assert (found.causes, found.fate) == ([], "moved")


OTHER, WINDOWS = "#include <other.h>\n", "#include <windows.h>\n"
ATOI, EXCHANGE = 'int i = atoi("1");', "int i = std::exchange(i, 1);"
# What stays, what is dropped, the user's code, and the headers that might give the name.
UNREAD = {
    "the user's": ("", W, OTHER + "W w;", ["<other.h>"]),
    "after the use": ("", W, "W w;\n" + OTHER, []),
    "the library's, for its own name": (OTHER, W, "W w;", []),
    "the library's, for a standard name": (OTHER, STDLIB, ATOI, ["<other.h>"]),
    "the system's, for the library's name": ("", W, WINDOWS + "W w;", []),
    "the system's, for a name of C": ("", STDLIB, WINDOWS + "int i = EXIT_FAILURE;", ["<windows.h>"]),
    "the system's, for a name of C++": ("", "#include <utility>", WINDOWS + EXCHANGE, []),
    "an extension, for a name of C++": ("", "#include <utility>", "#include <ext/rope>\n" + EXCHANGE, ["<ext/rope>"]),
    "an extension, for the library's name": ("", W, "#include <ext/rope>\nW w;", []),
    "a table, for a name that is elsewhere": ("enum {\n#include <table.def>\n};", W, "W w;", []),
}  # fmt: skip


@pytest.mark.parametrize(("kept", "dropped", "code", "expected"), UNREAD.values(), ids=UNREAD)
def test_an_unread_header_makes_a_doubt_if_it_might_give_the_name(kept, dropped, code, expected):
    [found] = findings(*dropping(kept, dropped), {"a.cpp": f"{CORE}{code}\n"})
    assert found.unread == expected
    assert (found.certainty, found.uncertainty) == (("may", "unread") if expected else ("breaks", None))  # fmt: skip


@pytest.mark.parametrize(
    "kept", [OTHER, "enum {\n#include <other.h>\n};\n"], ids=["dependency", "table"]
)
def test_a_name_that_left_the_release_may_be_in_any_header_that_it_includes(kept):
    assert only({"core": kept + W}, {"core": kept}, "W w;").unread == ["<other.h>"]


def test_a_new_dependency_may_give_the_librarys_name():
    assert only({"core": W}, {"core": OTHER, "w": W}, "W w;").unread == ["<other.h>"]


def test_a_dropped_dependency_in_the_users_folders_is_the_line_to_add():
    files = {"a.cpp": CORE + "W w;\n", "deps/dep.h": "#include <inner.h>\n", "deps/inner.h": W}
    [found] = findings(lib({"core": "#include <dep.h>"}), lib({"core": ""}), files, ["deps"])
    assert (found.add, found.was_in, found.fate) == ("<dep.h>", ["<dep.h>"], "dropped")
    assert found.causes == [("lib/core.h", "<dep.h>")]


def test_a_dependency_of_the_library_has_no_findings():
    files = {"a.cpp": CORE, "deps/dep.h": "W w;\n"}
    old, new = (lib({"core": text + "#include <dep.h>"}) for text in (W, ""))
    assert findings(old, new, files, ["deps"]) == []


WITHOUT_LISTING = {
    "pointer": (W, "W* w;", "2 W name no-listing"),
    "value": (W, "W w;", "2 W name"),
    "pointer by an alias": (W + "typedef W A;", "A* a;", "2 A name no-listing"),
    "variable": ("int v;", "int i = v;", "2 v name"),
    "removed": ("int gone;", "int i = gone;", "2 gone name no-listing"),
}


@pytest.mark.parametrize(("before", "code", "expected"), WITHOUT_LISTING.values(), ids=WITHOUT_LISTING)  # fmt: skip
def test_a_header_without_a_listing_may_have_what_doxygen_does_not_record(before, code, expected):
    recorded = {"lib/core.h": [Declaration(Kind.VARIABLE, "other")]}
    new = lib({"core": "@listed", "listed": "", "w": W + "int v; typedef W A;"}, recorded=recorded)
    assert told(findings(lib({"core": before}), new, {"a.cpp": CORE + code})) == expected


GONE = "#include <lib/old.h>\n"
PATHS = {
    "removed": ({}, GONE, "removed None", "1 <lib/old.h> path"),
    "moved": ({"new": W}, GONE + "W w;", "moved <lib/new.h>", "1 <lib/old.h> path"),
    "internal": ({"detail/new": W}, GONE, "internal None", "1 <lib/old.h> path"),
    "under a condition": ({}, OPEN + GONE + "#endif", "removed None", "2 <lib/old.h> path condition"),
}  # fmt: skip


@pytest.mark.parametrize(("others", "code", "advice", "expected"), PATHS.values(), ids=PATHS)
def test_a_header_that_is_gone_breaks_its_include(others, code, advice, expected):
    found = findings(lib({"core": "", "old": W}), lib({"core": "", **others}), {"a.cpp": code})
    assert (told(found), f"{found[0].fate} {found[0].add}") == (expected, advice)


@pytest.mark.parametrize(("others", "doubt"), [({}, "unlisted"), ({"new": W}, None)])
def test_a_header_may_only_have_left_docs_that_do_not_list_all(others, doubt):
    new = lib({"core": "", **others}, inventory=Inventory.OPEN)
    [found] = findings(lib({"core": "", "old": W}), new, {"a.cpp": GONE})
    assert found.uncertainty == doubt


def test_a_header_that_is_gone_gives_no_name():
    found = findings(lib({"core": "", "old": W}), lib({"core": ""}), {"a.cpp": GONE + "W w;"})
    assert told(found) == "1 <lib/old.h> path; 2 W name"
