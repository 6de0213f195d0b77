"""Diffs, notes and checks of lines under #if, in Doxygen's configuration and in declared ones."""

import json
from itertools import count

import pytest

import differ
from differ.store.graph_json import decode_graph, encode_graph
from tests.support.doxygen import build

PLATFORMS = """
[[configuration]]
name = "linux"
define = ["__linux__", "__cplusplus=201103L"]
[[configuration]]
name = "windows"
define = ["_WIN32", "__cplusplus=202002L"]
"""
FORBIDDEN = (
    '[[rule]]\nname = "r"\nkind = "forbidden"\nfrom = ["a.h"]\nto = ["<x>"]\ntransitive = true\n'
)


def headers(text):
    """`a.h: b.h, <x> if A; b.h:` as files. A line that starts with `#` stays as it is."""

    def lines(entry):
        name, _, when = entry.strip().partition(" if ")
        line = (
            name if name[0] == "#" else f"#include {name if name[0] == '<' else json.dumps(name)}"
        )
        return f"#if {when}\n{line}\n#endif\n" if when else f"{line}\n"

    files = (line.strip().partition(":") for line in f"{text}; z.h: <cstddef>".split(";"))
    return {
        path: "".join(map(lines, filter(str.strip, rest.split(",")))) for path, _, rest in files
    }


@pytest.fixture
def docs(tmp_path):
    numbers = count()

    def make(text, **options):
        options = {"GENERATE_XML": "YES", "GENERATE_HTML": "NO"} | options
        return build(tmp_path / str(next(numbers)), headers(text), **options)

    return make


@pytest.fixture
def config(tmp_path):
    def load(text=""):
        (tmp_path / "differ.toml").write_text(text)
        return differ.load_config(tmp_path / "differ.toml")

    return load


def findings(result):
    return [
        (f.severity, f.status, f.source, f.target, f.when, *f.configurations)
        for f in result.findings
    ]


def without_listings(source):
    """Returns the graph as a release that read no listing stored it."""
    record = json.loads(encode_graph(differ.read_source(source)))
    for file in record["files"]:
        for key in ("unrecorded", "directives", "sketch"):
            file.pop(key, None)
        for include in file["includes"]:
            del include["when"]
    return decode_graph(json.dumps(record).encode(), "")


def test_the_diff_has_lines_of_every_branch_with_their_conditions(docs, differ):
    old = docs("a.h: <string_view>, <vector> if defined(__cplusplus), <map> if A && B, <set> if A")
    new = docs(
        "a.h: <string_view> if V >= 17, <windows.h> if defined _WIN32, <map> if B && A, <set>"
    )
    edges = differ("diff", old, new, "-f", "json").json["edges"]
    assert [(e["target"], e["when"]) for e in edges["added"] + edges["removed"]] == [
        ("windows.h", "defined(_WIN32)"),
        ("vector", "defined(__cplusplus)"),
    ]
    assert [(e["target"], e["old"], e["new"]) for e in edges["conditions"]] == [
        ("set", "A", None),
        ("string_view", None, "V >= 17"),
    ]
    text = differ("diff", old, new, "--exit-code", code=1).stdout
    for said in (
        "+ <windows.h> if defined(_WIN32)",
        "<string_view> now only if V >= 17",
        "<set> now always",
    ):
        assert said in text
    for format in ("markdown", "html", "csv"):
        assert "defined(_WIN32)" in differ("diff", old, new, "-f", format).stdout


def test_a_projects_only_include_may_be_wrapped(docs, tmp_path):
    old, new = (
        build(tmp_path / name, {"a.h": text}, GENERATE_XML="YES")
        for name, text in (("old", "#include <x>\n"), ("new", "#if A\n#include <x>\n#endif\n"))
    )
    changes = differ.diff(old, new)
    assert (changes.collapsed, changes.edges.conditions) == (False, [("a.h", "<x>", None, "A")])


def test_a_violation_outside_doxygens_configuration_fails_with_its_condition(docs):
    old, new = docs("a.h:; b.h: a.h"), docs("a.h: b.h if defined(__linux__); b.h: a.h")
    result = differ.check(new, old)
    assert findings(result) == [("error", "new", "a.h", "b.h", "defined(__linux__)")]
    assert (result.findings[0].line, result.diff.cycles.new) == (2, [["a.h", "b.h"]])
    assert findings(differ.check(new, new, strict=True)) == []


def test_a_line_that_cond_hides_is_in_every_configuration(docs, tmp_path):
    files = headers("b.h: a.h") | {"a.h": '/// \\cond\n#include "b.h"\n/// \\endcond\n'}
    result = differ.check(build(tmp_path / "new", files), docs("a.h:; b.h: a.h"))
    assert findings(result) == [("error", "new", "a.h", "b.h", None)]


@pytest.mark.parametrize(
    ("new", "when"),
    [
        ("a.h: b.h if defined(W); b.h: a.h if !defined(W); c.h:", None),
        ("a.h: b.h if V >= 17; b.h: c.h; c.h: a.h if V < 11", None),
        # The shortest way back contradicts the new line, and a longer one does not.
        ("a.h: b.h if W; b.h: a.h if !W, c.h; c.h: a.h if X", "W && X"),
        # A macro that both files have from the same header cannot change on the way.
        ("a.h: c.h, b.h if !defined(M); b.h: c.h, a.h if defined(M); c.h: #define M if W", None),
    ],
)
def test_a_chain_whose_conditions_contradict_each_other_is_no_chain(docs, new, when):
    old = docs("a.h:;" + new.partition(";")[2])
    result = differ.check(docs(new), old, strict=True)
    assert (result.passed, not result.diff.cycles.new) == (when is None, when is None)
    assert all(when in finding.when for finding in result.findings)


@pytest.mark.parametrize(
    "rest",
    ["b.h: #define M, a.h if defined(M); c.h:", "b.h: c.h, a.h if defined(M); c.h: #define M"],
)
def test_a_macro_that_the_chain_sets_leaves_its_cycle_undecided(docs, rest):
    result = differ.check(docs(f"a.h: b.h if !defined(M) && W; {rest}"), docs(f"a.h:; {rest}"))
    assert [finding.status for finding in result.findings] == ["undecided"]
    assert result.diff.cycles.new


MACRO_CHANGES = {
    "a new version": (
        "v.h: #define V 801; f.h: v.h if !defined(E); a.h: f.h, <x> if V >= 800 && W",
        ("801", "901"),
    ),
    "a renamed macro": (
        "c.h: #ifdef MSC, #define OLD MSC, #else, #define OLD 0, #endif, a.h if ALL; "
        "a.h: c.h, <x> if OLD",
        ("OLD", "NEW"),
    ),
}


@pytest.mark.parametrize(("text", "change"), MACRO_CHANGES.values(), ids=MACRO_CHANGES)
def test_a_macro_that_changes_to_no_effect_changes_nothing(docs, config, text, change):
    old, new = docs(text), docs(text.replace(*change))
    assert differ.check(new, old, config(FORBIDDEN), strict=True).findings == []
    notes = differ.notes(differ.diff(old, new))
    assert (notes.lost, notes.losing.conditional, notes.new_third_party) == ([], [], [])


def test_a_define_that_only_an_earlier_header_brings_turns_a_line_on(docs, config):
    old, new = (docs(f"a.h: <x> if defined(M); c.h: {c}") for c in ("", "#define M"))
    assert not differ.check(new, old, config(FORBIDDEN)).passed


def test_a_cycle_of_components_needs_conditions_that_agree(docs, config):
    rule = config('[[rule]]\nname = "r"\nkind = "acyclic"\nlevel = "components"')
    old = docs("p/a.h:; p/b.h:; q/c.h:; q/d.h: b.h if W")
    for when, passes in (("!W", True), ("X", False)):
        new = docs(f"p/a.h: c.h if {when}; p/b.h:; q/c.h:; q/d.h: b.h if W")
        assert differ.check(new, old, rule, strict=True).passed is passes


@pytest.mark.parametrize("declared", ["", PLATFORMS])
def test_a_violation_is_known_only_where_the_baseline_had_it(docs, config, declared):
    narrow, wide = docs("a.h: b.h; b.h: <x> if defined(_WIN32)"), docs("a.h: b.h; b.h: <x>")
    result = differ.check(narrow, wide, config(FORBIDDEN + declared), strict=True)
    assert (findings(result), [f.status for f in result.accepted]) == ([], ["known"])
    (error,) = differ.check(wide, narrow, config(FORBIDDEN + declared)).errors
    assert "turns that on" in error.message


TESTED = "a.h: c.h, <x> if {}; c.h: {}"
ON_WINDOWS = "#define M if defined(_WIN32)"


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        (("defined(M)", ""), ("defined(M)", "#define M"), False),
        (("defined(M)", ""), ("defined(M)", ON_WINDOWS), False),
        (("!defined(M)", "#define M"), ("!defined(M)", ""), False),
        (("!defined(M)", "#define M"), ("!defined(M)", "#define M, #undef M if A"), False),
        (("M > 2", "#define M 2"), ("M > 2", "#define M (N + 1)"), False),
        (("M", "#define M 0 if !defined(M)"), ("M", "#define M 1 if !defined(M)"), False),
        (("M > 2", "#define M 0 if !defined(M)"), ("M > 1", "#define M 0 if !defined(M)"), False),
        (("F(3)", "#define F(v) (V > v)"), ("F(3)", "#define F(v) (V >= v)"), False),
        (("A", ""), ("A || B", ""), False),
        (("V > 2", ""), ("V >= 3 && B", ""), True),
        (("defined(M)", "#define M"), ("defined(M)", ON_WINDOWS), True),
        (("defined(_WIN32)", ""), ("defined(M)", ON_WINDOWS), True),
        (("defined(M)", ON_WINDOWS), ("defined(_WIN32)", ""), True),
        (("0", ""), ("M", "#define M 0"), True),
        (("0", ""), ("defined(M) && !defined(_WIN32)", ON_WINDOWS), False),
    ],
)
def test_a_line_fails_if_some_configuration_newly_takes_it(docs, config, old, new, passes):
    old, new = docs(TESTED.format(*old)), docs(TESTED.format(*new))
    assert differ.check(new, old, config(FORBIDDEN)).passed is passes
    assert differ.check(new, new, config(FORBIDDEN), strict=True).findings == []


def test_an_includer_may_turn_a_line_on(docs, config):
    old, new = (docs(f"a.h: {d} b.h; b.h: <x> if defined(M)") for d in ("", "#define M,"))
    assert not differ.check(new, old, config(FORBIDDEN)).passed


def test_an_external_behind_a_contradictory_chain_is_new_once_a_real_one_leads_there(docs):
    text = "a.h: b.h if W{}; b.h: <png.h> if !W"
    result = differ.check(docs(text.format(", <png.h> if W")), docs(text.format("")))
    assert findings(result) == [("warning", "new", "a.h", "<png.h>", "W")]


def test_a_waived_cycle_hides_none_of_another_configuration(docs, config):
    waiver = '[[waiver]]\nrule = "no-new-cycles"\nsource = "b.h"\ntarget = "a.h"\nreason = "Soon."'
    text = "a.h: {}; b.h: a.h if !W, c.h if W; c.h: a.h"
    assert not differ.check(docs(text.format("b.h")), docs(text.format("")), config(waiver)).passed


def test_too_many_cases_are_no_silent_pass(docs, config):
    lines = ", ".join(f"<x/{n}> if V == {n}" for n in range(70))
    rule = config(FORBIDDEN.replace("<x>", "<x/**>"))
    result = differ.check(docs(f"a.h: {lines}"), docs("a.h:"), rule)
    assert (len(result.errors), [w.code for w in result.warnings]) == (70, ["tangled-conditions"])


def test_a_waiver_holds_for_a_conditional_violation_whether_new_or_known(docs, config):
    rules = config(FORBIDDEN + '[[waiver]]\nrule = "r"\nreason = "For now."')
    old, new = docs("a.h:"), docs("a.h: <x> if W")
    assert differ.check(new, old, rules, strict=True).passed
    assert differ.check(new, new, rules, strict=True).passed


def test_lines_of_different_platforms_never_add_up_to_a_budget(docs, config):
    rule = config('[[rule]]\nname = "r"\nkind = "budget"\nmax_reach = 2')
    old = docs("a.h: <o>")
    assert findings(differ.check(docs("a.h: <o>, <x> if W, <y> if !W"), old, rule)) == []
    result = differ.check(docs("a.h: <o>, <x> if W, <y> if W"), old, rule)
    assert findings(result) == [("error", "new", "a.h", "", "W")]


def test_each_declared_platform_is_judged_and_no_other(docs, config):
    old = docs("a.h:; b.h: a.h; c.h:; d.h:")
    new = docs(
        "a.h: b.h if defined(_WIN32); b.h: a.h; c.h: c.h if __cplusplus, <ssl.h> if __APPLE__;"
        "d.h: d.h if __has_include(<y>)"
    )
    assert findings(differ.check(new, old, config(PLATFORMS))) == [
        ("error", "new", "a.h", "b.h", "defined(_WIN32)", "windows"),
        ("error", "new", "c.h", "c.h", "__cplusplus", "linux", "windows"),
        ("warning", "undecided", "d.h", "d.h", "__has_include(<y>)", "linux", "windows"),
    ]
    assert findings(differ.check(new, new, config(PLATFORMS), strict=True)) == []


def test_a_changed_macro_of_the_project_changes_what_a_platform_includes(docs, config):
    text = "config.h: #define USE_X {} if defined(_WIN32); a.h: config.h, <x> if USE_X"
    changes = differ.diff(docs(text.format(1)), docs(text.format(0)), config(PLATFORMS))
    notes = differ.notes(changes)
    assert [cause.files for cause in notes.lost] == [{"a.h": ("<x>",)}]
    assert notes.losing.circumstances("a.h", "<x>").configurations == ("windows",)


def test_a_loss_says_where_it_holds(docs, config, differ):
    old = docs("a.h: b.h; b.h: <string_view>, <io.h> if defined(_WIN32)")
    new = docs("a.h: b.h; b.h: <string_view> if __cplusplus >= 201703L")

    def rows(key, *fields):
        found = differ("notes", old, new, "-f", "json").json[key]
        return [tuple(row[f] for f in ("target", *fields)) for row in found if row["file"] == "a.h"]

    assert rows("lost", "unless", "configurations") == [
        ("<string_view>", "__cplusplus >= 201703L", [])
    ]
    assert rows("conditionally_lost", "when") == [("<io.h>", "defined(_WIN32)")]
    assert "provide <string_view> unless __cplusplus >= 201703L" in differ("notes", old, new).stdout
    config(PLATFORMS)
    assert rows("lost", "configurations") == [("<io.h>", ["windows"]), ("<string_view>", ["linux"])]
    assert rows("conditionally_lost") == []
    assert "provide <io.h> (in windows)" in differ("notes", old, new).stdout


def test_a_loss_through_a_contradictory_chain_is_none(docs):
    changes = differ.diff(docs("a.h: b.h if W; b.h: <x> if !W"), docs("a.h: b.h if W; b.h:"))
    notes = differ.notes(changes)
    assert ([c.files for c in notes.lost], notes.losing.conditional) == ([{"b.h": ("<x>",)}], [])


@pytest.mark.parametrize("declared", ["", PLATFORMS])
@pytest.mark.parametrize("moved", ["b.h", "new/b.h"])
def test_a_baseline_without_listings_gives_no_change_and_no_failure(docs, config, declared, moved):
    text = "a.h: {0}, <unistd.h> if !defined(_WIN32), <x> if _WIN32; {0}: <map>, a.h if __linux__"
    old, new = without_listings(docs(text.format("b.h"))), docs(text.format(moved))
    settings = config(declared)
    for rules in (settings, config(FORBIDDEN + declared)):
        assert findings(differ.check(new, old, rules, strict=True)) == []
    changes = differ.diff(old, new, settings)
    notes = differ.notes(changes)
    assert (changes.changed, changes.edges.undecided) == (moved != "b.h", [])
    assert (changes.edges.added, changes.unseen, notes.may_break) == ([], (0, 0, 2), [])


def test_the_report_says_once_what_no_listing_shows(docs, differ):
    text = "a.h: <x> if A, <y> if B"
    listed, unlisted = docs(text), docs(text, XML_PROGRAMLISTING="NO")
    report = differ("diff", unlisted, listed, "--exit-code").stdout
    assert "Not compared: 2 includes that Doxygen skipped" in report and "A new baseline" in report
    assert differ("diff", unlisted, unlisted).stdout.count("conditional lines are unseen") == 1
    result = differ("check", unlisted, "--against", listed, "--strict", "-f", "json", code=1).json
    assert [warning["code"] for warning in result["warnings"]] == ["lost-listings"]


def test_show_why_and_dependents_take_a_configuration(docs, config, differ, tmp_path):
    source = docs("a.h: b.h if defined(_WIN32), <y> if __has_include(<y>); b.h: <x>")
    (tmp_path / "gcc.macros").write_text("#define __linux__ 1\r\n#define F(a) a\r\n\r\n")
    config(
        PLATFORMS + '[[configuration]]\nname = "gcc"\nmacros = "gcc.macros"\ndefine = ["-D_WIN32"]'
    )

    def ask(*command, name):
        return differ(*command, "--in", source, "--configuration", name, "-f", "json").json

    statuses = [ask("why", "a.h", "<x>", name=n)["status"] for n in ("linux", "windows", "gcc")]
    assert statuses == ["none", "proven", "proven"]
    assert ask("why", "a.h", "<y>", name="linux")["status"] == "possible"
    assert ask("dependents", "<x>", name="windows")["indirect"] == ["a.h"]
    shown = differ("show", source, "--configuration", "windows", "-f", "json").json
    first = shown["files"][0]
    assert (shown["configuration"], first["coverage"], first["possible"]) == (
        "windows",
        "partial",
        ["<y>"],
    )
    assert "windows" in differ("show", source, "--configuration", "widnows", code=2).stderr


def test_a_header_of_another_configuration_is_known_and_not_reached(docs, differ):
    source = docs("a.h: <windows.h> if defined(_WIN32)")
    report = differ("why", "a.h", "<windows.h>", "--in", source).stdout
    assert "does not reach" in report and "defined(_WIN32)" in report
    assert differ("dependents", "<windows.h>", "--in", source, "-f", "json").json["direct"] == []


@pytest.mark.parametrize(
    ("table", "macros", "said"),
    [
        ('define = ["A B"]', "", 'expected "NAME" or "NAME=VALUE"'),
        ('define = ["A=1 B=2"]', "", "is not one macro"),
        ('define = ["-DA=x -DB"]', "", "is not one macro"),
        ('define = ["A=1,B"]', "", "is not one macro"),
        ('define = ["A==1"]', "", "is not one macro"),
        ('[[configuration]]\nname = "x"', "", 'another configuration is called "x"'),
        ('macros = "absent"', "", "Cannot read"),
        ('macros = "m"', "", "There is no #define"),
        ('macros = "m"', "#define A 1\ng++: error\n", "Line 2 of"),
    ],
)
def test_a_bad_configuration_is_refused(docs, differ, tmp_path, table, macros, said):
    (tmp_path / "differ.toml").write_text(f'[[configuration]]\nname = "x"\n{table}')
    (tmp_path / "m").write_text(macros)
    source = docs("a.h:")
    assert said in differ("check", source, "--against", source, code=2).stderr


def test_history_follows_a_line_through_its_conditions(docs, differ):
    for text in ("a.h:", "a.h: <x> if W", "a.h: <x>", "a.h: <x> if X", "a.h:"):
        differ("snapshot", docs(text))
    events = differ("history", "a.h", "-f", "json").json["events"]
    assert [event["change"] for event in events] == ["added", "removed"]


def test_a_line_under_if_0_that_a_baseline_kept_as_possible_is_no_loss(docs, config):
    options = {"EXTRACT_ALL": "NO", "GENERATE_XML": "NO", "GENERATE_HTML": "YES"}
    old = without_listings(docs("a.h: b.h if A, <x> if B; b.h:", **options))
    new = docs("a.h: b.h if 0, <x> if B; b.h:", **options)
    rule = config('[[rule]]\nname = "r"\nkind = "keeps-includes"')
    assert findings(differ.check(new, old, rule, strict=True)) == []


def test_a_condition_stands_beside_what_depends_on_it(docs, differ):
    old, new = docs("a.h:; b.h: <x.h> if W"), docs("a.h: b.h; b.h: <x.h> if W")
    assert "a.h now includes b.h\n      a.h gains <x.h> (if W)\n" in differ("diff", old, new).stdout


@pytest.mark.parametrize("declared", ["", PLATFORMS])
def test_a_contradictory_chain_in_the_baseline_makes_nothing_known(docs, config, declared):
    old = docs("a.h: b.h if defined(_WIN32); b.h: a.h if !defined(_WIN32), <x> if !defined(_WIN32)")
    new = docs("a.h: b.h; b.h: a.h if !defined(_WIN32), <x> if !defined(_WIN32)")
    for rules in ("", FORBIDDEN):
        assert not differ.check(new, old, config(rules + declared)).passed
        assert differ.check(old, old, config(rules + declared), strict=True).passed


@pytest.mark.parametrize(
    "new", ["a.h: <x> if !defined(W); b.h:", "a.h: b.h if !defined(W); b.h: <x>"]
)
def test_a_header_that_only_doxygens_configuration_keeps_is_lost_in_the_others(docs, config, new):
    changes = differ.diff(docs("a.h: <x>; b.h:"), docs(new))
    losing = differ.notes(changes).losing
    assert (losing.proven, [c.files for c in losing.conditional]) == ([], [{"a.h": ("<x>",)}])
    assert losing.circumstances("a.h", "<x>").when == "defined(W)"
    rule = config('[[rule]]\nname = "r"\nkind = "keeps-includes"')
    result = differ.check(changes.new, changes.old, rule)
    assert findings(result) == [("warning", "new", "a.h", "<x>", "defined(W)")]


def test_a_macro_of_the_systems_headers_is_open_until_the_configuration_has_its_kind(docs, config):
    old, new = docs("a.h: <unistd.h>"), docs("a.h: <unistd.h>, <x> if defined(_POSIX_THREADS)")
    table = FORBIDDEN + '[[configuration]]\nname = "c"\ndefine = '
    for macros, statuses in [
        ('["__linux__"]', ["undecided"]),
        ('["__linux__", "_POSIX_THREADS"]', ["new"]),
        ('["__linux__", "_POSIX_VERSION"]', []),
        ('["_WIN32"]', []),
    ]:
        assert [
            f.status for f in differ.check(new, old, config(table + macros)).findings
        ] == statuses


def test_a_saved_macro_comes_back(docs, config):
    saved = (
        '#pragma push_macro("_WIN32"), #undef _WIN32, <y> if _WIN32, #pragma pop_macro("_WIN32")'
    )
    result = differ.check(
        docs(f"a.h: {saved}, <x> if _WIN32"), docs("a.h:"), config(FORBIDDEN + PLATFORMS)
    )
    assert findings(result) == [("error", "new", "a.h", "<x>", "_WIN32", "windows")]


def test_a_waiver_for_a_platform_that_is_not_declared_is_not_stale(docs, config):
    rules = config(FORBIDDEN + PLATFORMS + '[[waiver]]\nrule = "r"\nreason = "For now."')
    assert differ.check(docs("a.h: <x> if __APPLE__"), docs("a.h:"), rules, strict=True).passed


def test_a_new_include_of_a_macro_is_no_all_clear(docs):
    old, new = docs("a.h:"), docs("a.h: #include HEADER")
    result = differ.check(new, old, strict=True)
    assert ([w.code for w in result.warnings], result.passed) == (["computed-include"], False)
    assert differ.check(new, new, strict=True).passed


def test_an_include_of_a_known_macro_is_an_edge(docs, config):
    old, new = docs("a.h:"), docs("a.h: #define HEADER <x>, #include HEADER")
    result = differ.check(new, old, config(FORBIDDEN))
    assert (findings(result), result.warnings) == ([("error", "new", "a.h", "<x>", None)], [])


def test_a_header_that_wraps_its_namesake_is_no_cycle(docs):
    old = docs("lib/fmt/time.h: <fmt/time.h> if A")
    new = docs("lib/fmt/time.h: <fmt/time.h>")
    assert differ.check(new, old, strict=True).passed
    unlisted = docs("lib/fmt/time.h: <fmt/time.h>", XML_PROGRAMLISTING="NO")
    changes = differ.diff(unlisted, new)
    assert (changes.changed, changes.edges.retargeted) == (False, [])


@pytest.mark.parametrize("has_listings", ["YES", "NO"])
def test_other_macros_for_doxygen_are_no_change_in_the_sources(docs, config, has_listings):
    text = "c.h: #define M if PNG; a.h: c.h, <x> if defined(M), <map> if !defined(M)"
    old, new = (docs(text, PREDEFINED=m, XML_PROGRAMLISTING=has_listings) for m in ("PNG", ""))
    rules = config(FORBIDDEN + '[[rule]]\nname = "b"\nkind = "budget"\nmax_growth = 0')
    for sides in ((old, new), (new, old)):
        changes = differ.diff(*sides)
        notes = differ.notes(changes)
        assert (changes.changed, notes.lost, notes.exposed) == (False, [], [])
        assert differ.check(*sides, rules).passed


CPP = "defined(__cplusplus)"


def test_c_loses_nothing_by_a_header_that_was_only_for_cpp(docs):
    old = docs("a.h: <iostream>, <math.h>; b.h: <math.h>")
    new = docs(f"a.h: <iostream> if {CPP}, <math.h> if {CPP}; b.h: <math.h> if {CPP}")
    losing = differ.notes(differ.diff(old, new)).losing
    assert [c.files for c in losing.proven + losing.conditional] == [{"b.h": ("<math.h>",)}]


def test_each_header_has_its_own_condition_in_the_notes_whole_or_not_at_all(docs, differ):
    long = " || ".join(f"LONG_NAME_{number}" for number in range(20))
    old = docs(f"a.h: <map> if A; b.h: <map> if B; c.h: <set> if !({long}); d.h: <list>")
    new = docs(f"a.h:; b.h:; c.h:; d.h: <list> if {long}; e.h: <x.h>, <y.h> if Y")
    said = differ("notes", old, new, "-f", "markdown").stdout
    for line in (
        "`a.h` no longer brings `<map>` (if `A`);",
        "`b.h` no longer brings `<map>` (if `B`);",
        "`c.h` no longer brings `<set>` in some configurations;",
        "`d.h` no longer brings `<list>` in some configurations;",
        "`e.h`, which needs `<x.h>`, and `<y.h>` in some configurations",
    ):
        assert line in said
    assert "LONG" not in said and long in differ("diff", old, new, "--all").stdout


def test_a_loss_by_a_changed_define_has_a_condition_that_can_hold(docs):
    text = "c.h: #define M {} if defined(W); a.h: c.h, <x> if M"
    losing = differ.notes(differ.diff(docs(text.format(1)), docs(text.format(0)))).losing
    assert [cause.files for cause in losing.conditional] == [{"a.h": ("<x>",)}]
    assert losing.circumstances("a.h", "<x>").when == "defined(W)"


def test_a_macro_with_a_long_derivation_is_free_and_its_change_is_no_silent_pass(docs, config):
    def library(first, line="<x> if COMPILER == 7"):
        tests = (f"#elif V{n} > {n}, #define COMPILER {n}" for n in range(first, 60))
        return docs(f"c.h: #if 0, {', '.join(tests)}, #endif; a.h: c.h, {line}")

    rule, old = config(FORBIDDEN), library(0)
    assert differ.check(library(0), old, rule, strict=True).passed
    assert not differ.check(library(0, "<x> if COMPILER >= 7"), old, rule).passed
    (warning,) = differ.check(library(1), old, rule).warnings
    assert warning.code == "tangled-conditions" and "COMPILER" in warning.message
    assert differ.check(library(1, "<y>"), library(0, "<y>"), rule).warnings[1:] == []


def test_a_loss_that_hangs_on_a_changed_intricate_macro_is_only_possible(docs, differ):
    def library(bit, more):
        tests = (f"#elif V{n} > {n}, #define ARCH {n + len(bit)}" for n in range(60))
        text = f"c.h: #if 0, {', '.join(tests)}, #endif; a.h: c.h, <map> if ARCH & {bit}, {more}"
        return docs(text)

    notes = differ("notes", library("AVX", "<set> if W"), library("AVX_BIT", ""), "-f", "json").json
    assert [row["include"] for row in notes["conditional_advice"]] == ["<set>"]
    assert [row["include"] for row in notes["possible_advice"]] == ["<map>"]


def test_the_notes_say_where_libstdcxx_still_brings_a_header(docs, differ):
    old, new = docs("a.h: <functional>, <array>, <map>"), docs("a.h: <functional>")
    notes = differ("notes", old, new, "-f", "markdown").stdout
    assert (
        "`<array>`, though libstdc++ may still bring it; include" in notes
        and "`<map>`; include" in notes
    )


def test_the_notes_say_that_one_system_header_may_bring_another(docs, differ):
    old = docs("a.h: <sys/types.h>, <stdlib.h>; b.h: <unistd.h>, <map>")
    notes = differ("notes", old, docs("a.h: <stdlib.h>; b.h: <map>"), "-f", "markdown").stdout
    assert "`<sys/types.h>`, though another system header may still bring it" in notes
    assert "`<unistd.h>`; include" in notes


def test_a_loss_that_is_only_possible_has_its_condition_too(docs, differ):
    old, new = docs("a.h: a.inl, <map> if M"), docs("a.h: a.inl")
    assert (
        "may no longer bring `<map>` (if `M`)" in differ("notes", old, new, "-f", "markdown").stdout
    )
