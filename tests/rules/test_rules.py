"""For each rule kind: the baseline, the new graph, and the findings."""

from datetime import date

import pytest
from msgspec.structs import replace

import differ
from differ.analysis.boundaries import Boundary
from differ.errors import GateError
from differ.model.answers import Doubt
from differ.model.carriers import Carrier, Listed
from differ.model.graph import Inventory, Provenance
from differ.rules.acyclic import Acyclic
from differ.rules.budget import Budget
from differ.rules.keeps_paths import KeepsPaths
from differ.rules.rule import Rule
from differ.rules.violation import Breach
from tests.support.doxygen import write_project
from tests.support.graphs import graph

KEEP = "; keep.c: <keep>"


@pytest.fixture
def check(tmp_path):
    def run(rule, old, new, more="", **options):
        rules = f'[[rule]]\nname = "r"\n{rule}\n' if rule else ""
        (tmp_path / "differ.toml").write_text(f"differ = 1\n{rules}{more}")
        config = differ.load_config(tmp_path / "differ.toml")
        return differ.check(graph(new + KEEP), graph(old + KEEP), config, **options)

    return run


def found(findings):
    signs = {"new": "", "undecided": "?", "expired": "expired ", "known": "", "waived": "waived "}
    return [f"{signs[f.status]}{f.source} {f.target}".strip() for f in findings]


DIRECT = 'kind = "forbidden"\nfrom = ["inc/**"]\nto = ["src/**", "<boost/**>"]'
TRANSITIVE = DIRECT + "\ntransitive = true"
ALLOWED = 'kind = "allowed"\nfrom = ["inc/**"]\nto = ["inc/**"]'
LAYERS = 'kind = "layers"\nlayers = ["ui/**", "db/**", "base/**"]'
ACYCLIC = 'kind = "acyclic"'
COMPONENTS = ACYCLIC + '\nlevel = "components"'
PATHS = 'kind = "keeps-paths"\nfrom = ["inc/**"]'
INCLUDES = 'kind = "keeps-includes"\nseverity = "error"'
EXTERNALS = 'kind = "no-new-externals"\nseverity = "error"'
REACH = 'kind = "budget"\nfrom = ["a.h"]\nmax_reach = 2'
BUDGET = 'kind = "budget"\nmax_reach = 2'
GROWTH = 'kind = "budget"\nfrom = ["a.h"]\nmax_growth = 1'


@pytest.mark.parametrize(
    ("rule", "old", "new", "expected"),
    [
        (
            DIRECT,
            "inc/a.h:",
            "inc/a.h: src/p.h <boost/any> <map>",
            ["inc/a.h <boost/any>", "inc/a.h src/p.h"],
        ),
        (DIRECT, "inc/a.h: src/p.h", "inc/a.h: src/p.h", []),
        (DIRECT, "inc/a.h: m.h", "inc/a.h: m.h; m.h: src/p.h", []),
        (DIRECT, "inc/a.h: src/p.h; u.c: inc/a.h", "inc/x/a.h: src/y/p.h; u.c: inc/x/a.h", []),
        (
            DIRECT,
            "lib/a.h: src/p.h; u.c: lib/a.h",
            "inc/a.h: src/p.h; u.c: inc/a.h",
            ["inc/a.h src/p.h"],
        ),
        (DIRECT, "inc/a.h: ?src/p.h", "inc/a.h: src/p.h", ["?inc/a.h src/p.h"]),
        (DIRECT, "inc/a.h:; src/p.h:", "inc/a.h: ?src/p.h", ["?inc/a.h src/p.h"]),
        (DIRECT, "inc/a.h unknown:; src/p.h:", "inc/a.h: src/p.h", ["?inc/a.h src/p.h"]),
        (DIRECT, "inc/a.h: <p.h>", "inc/a.h: p.h=src/p.h", ["?inc/a.h src/p.h"]),
        (
            TRANSITIVE,
            "inc/a.h: m.h; inc/b.h: m.h",
            "inc/a.h: m.h; inc/b.h: m.h; m.h: src/p.h; src/p.h: src/q.h",
            ["m.h src/p.h"],
        ),
        (
            TRANSITIVE,
            "inc/a.h: m.h; m.h: src/p.h",
            "inc/a.h: m.h; inc/b.h: inc/a.h; m.h: src/p.h",
            [],
        ),
        (TRANSITIVE, "inc/a.h:; m.h: src/p.h", "inc/a.h: m.h; m.h: src/p.h", ["m.h src/p.h"]),
        (
            TRANSITIVE,
            "inc/a.h: u.h; u.h unknown:; m.h: src/p.h",
            "inc/a.h: u.h; u.h: m.h; m.h: src/p.h",
            ["?m.h src/p.h"],
        ),
        (ALLOWED, "inc/a.h:", "inc/a.h: inc/b.h <map>", []),
        (ALLOWED, "inc/a.h:", "inc/a.h: src/p.h", ["inc/a.h src/p.h"]),
        (ALLOWED[:-1] + ', "<c*>"]', "inc/a.h:", "inc/a.h: <cmath> <map>", ["inc/a.h <map>"]),
        (LAYERS, "ui/v.h:", "ui/v.h: db/d.h base/b.h; db/d.h: base/b.h db/e.h", []),
        (LAYERS, "ui/v.h:; db/d.h:; base/b.h:", "base/b.h: ui/v.h; db/d.h:", ["base/b.h ui/v.h"]),
        (
            LAYERS,
            "db/d.h: x.h; ui/v.h:; base/b.h:",
            "db/d.h: x.h; x.h: ui/v.h; base/b.h:",
            ["x.h ui/v.h"],
        ),
        (ACYCLIC, "a: b; b: c", "a: b c; b: c", []),
        (ACYCLIC, "a: b; b: c", "a: b; b: c; c: a", ["c a"]),
        (ACYCLIC, "a:", "a: b; b: a", ["a b"]),
        (ACYCLIC, "a:; c: d", "a: a; c: d; d: c", ["a a", "d c"]),
        (ACYCLIC, "a: b; b: a c; c: a", "a: b; b: a; c: a", []),
        (ACYCLIC, "a: b; b: c; c: a", "a: b c; b: c; c: a", ["a c"]),
        (ACYCLIC, "a: b; b: a; c: a", "a: b; b: a c; c: a", ["b c"]),
        (ACYCLIC, "a.h: p/b.h; p/b.h: a.h", "a.h: q/b.h; q/b.h: a.h", []),
        (ACYCLIC, "a.h: p/b.h; p/b.h: a.h", "a.h: p/b.h; p/b.h: q/b.h; q/b.h: a.h", []),
        (ACYCLIC, "a: b; b: ?a", "a: b; b: a", ["?a b"]),
        (ACYCLIC, "a: b", "a: b; b: ?a", ["?a b"]),
        (COMPONENTS, "p/a: q/b; q/c:; p/d:", "p/a: q/b; q/c: p/d", ["q/c p/d"]),
        (COMPONENTS, "p/a: q/b; q/c: p/d", "p/a: q/b q/c; q/c: p/d", []),
        (PATHS, "inc/a.h:; src/p.h:", "inc/a.h:", []),
        (PATHS, "inc/a.h:; inc/b.h:", "inc/a.h:", ["inc/b.h"]),
        (PATHS, "u.c: inc/a.h", "u.c: inc/x/a.h", ["inc/a.h inc/x/a.h"]),
        (PATHS, "u.c: inc/a.h", "u.c: inc/x/a.h; inc/a.h: inc/x/a.h", []),
        (INCLUDES, "a.h: b.h <x>; b.h: <x>", "a.h: b.h; b.h: <x>", []),
        (INCLUDES, "a.h: b.h; b.h: c.h; c.h: <x>", "a.h: b.h; b.h:; c.h: <x>", ["b.h c.h"]),
        (INCLUDES, "a.h: <x>", "a.h: ?<x>", ["?a.h <x>"]),
        (EXTERNALS, "a.h: b.h", "a.h: b.h; b.h: <vector> <stdio.h>; c.c: <png.h>", []),
        (EXTERNALS, "a.h: b.h", "a.h: b.h; b.h: <png.h>", ["b.h <png.h>"]),
        (REACH, "a.h: <x>", "a.h: <x> <y>", []),
        (REACH, "a.h: b.h <x>", "a.h: b.h <x>; b.h: <y>", ["a.h"]),
        (REACH, "a.h: <w> <x> <y> <z>", "a.h: <x> <y> <z>", []),
        (REACH, "a.h: <x> <y> <z>", "a.h: <w> <x> <y> <z>", ["a.h"]),
        (REACH, "a.h: <x> <y> ?<z>", "a.h: <x> <y> <z>", ["?a.h"]),
        (GROWTH, "a.h: <x>", "a.h: <x> <y>", []),
        (GROWTH, "a.h: <x>", "a.h: <x> <y> <z>", ["a.h"]),
        # A glob for an external names that header.
        (
            ALLOWED[:-1] + ', "<time.h>"]',
            "inc/a.h:",
            "inc/a.h: <time.h> <sys/time.h>",
            ["inc/a.h <sys/time.h>"],
        ),
        (EXTERNALS, "a.h: <time.h>", "a.h: <time.h> <sys/time.h>", ["a.h <sys/time.h>"]),
        # One added edge is one finding, whatever it drags into the cycle.
        (ACYCLIC, "a: b c; b: d; c: d", "a: b c; b: d; c: d; d: a", ["d a"]),
        (ACYCLIC, "a: b c; b: d; c: d", "a: b c; b: d; c: d; d: ?a", ["?a b"]),
        (ACYCLIC, "a: b c; b: d; c: ?d", "a: b c; b: d; c: d; d: a", ["d a"]),
        (ACYCLIC + '\nfrom = ["c"]', "a: b; c:", "a: b; b: a; c:", []),
        (ACYCLIC + '\nfrom = ["c"]', "a: b c; c: b", "a: b c; b: a; c: b", ["a c"]),
        (
            COMPONENTS + '\nfrom = ["p/*", "q/*"]',
            "p/a: q/b; q/b: r/c; r/c: p/a; z.c project:",
            "p/a: q/b; q/b: r/c p/a; r/c: p/a; z.c project:",
            ["q/b p/a"],
        ),
        # Doxygen takes the system's <errno.h> for the header that wraps it.
        (
            ACYCLIC,
            "a.h:",
            "uv/errno.h: errno.h=uv/errno.h; a.h: a.h=a.h",
            ["a.h a.h", "?uv/errno.h uv/errno.h"],
        ),
        # What only the new side leaves open is undecided.
        (DIRECT, "inc/a.h:; src/p.h:", "inc/a.h unknown:; src/p.h:", ["?inc/a.h"]),
        (DIRECT, "inc/a.h:; src/p.h:", "inc/a.h project:; src/p.h:", ["?inc/a.h"]),
        (ALLOWED, "inc/a.h:", "inc/a.h project:", []),
        (TRANSITIVE, "inc/a.h: m.h; src/p.h:", "inc/a.h: m.h; m.h unknown:; src/p.h:", ["?m.h"]),
        (ACYCLIC, "a.h: b.h", "a.h: b.h; b.h unknown:", ["?b.h"]),
        (ACYCLIC, "a.h:", "a.h:; new.cpp unknown:", []),
        (ACYCLIC, "a.h: b.cpp", "a.h: b.cpp; b.cpp unknown:", ["?b.cpp"]),
        (COMPONENTS, "p/a.h:", "p/a.h:; q/new.cpp unknown:", ["?q/new.cpp"]),
        (EXTERNALS, "a.h: <map>", "a.h: <map> ?<png.h>", ["?a.h <png.h>"]),
        (EXTERNALS, "a.h: b.c", "a.h: b.c; b.c unknown:", ["?b.c"]),
        (INCLUDES, "a.h: b.c; b.c: <x>", "a.h: b.c; b.c: ?<x>", ["?b.c <x>"]),
        (REACH, "a.h: <x> <y>", "a.h: <x> <y> ?<z>", ["?a.h"]),
        (GROWTH, "a.h: b.h", "a.h: b.h; b.h unknown:", ["?a.h"]),
        # So is what only the baseline leaves open.
        (EXTERNALS, "a.h unknown:", "a.h: <png.h>", ["?a.h <png.h>"]),
        (INCLUDES, "a.h: ?<x>", "a.h:", ["?a.h <x>"]),
        (INCLUDES, "a.h unknown:", "a.h:", ["?a.h"]),
        (
            LAYERS,
            "db/d.h: u.h; u.h unknown:; x.h: ui/v.h; base/b.h:",
            "db/d.h: u.h x.h; x.h: ui/v.h; base/b.h:",
            ["?x.h ui/v.h"],
        ),
        (
            COMPONENTS,
            "p/a: q/b; q/c unknown:; q/e:; p/d:",
            "p/a: q/b; q/c:; q/e: p/d",
            ["?q/e p/d"],
        ),
        (ACYCLIC, "a: b; b: c; c: ?a; z.c project:", "a: b; b: a c; z.c project:", ["b a"]),
        (ACYCLIC, "a: ?a", "a: a", ["?a a"]),
        (ACYCLIC, "a: ?b; c:", "a: b; b: c; c: a", ["b c"]),
        (ACYCLIC, "a: b; b: ?c; c: u; u unknown:", "a: b; b: c; c: u; u: a", ["?a b"]),
        (
            ACYCLIC,
            "a.h: p/b.h; p/b.h: ?a.h",
            "a.h: p/b.h; p/b.h: q/b.h; q/b.h: a.h",
            ["?a.h p/b.h"],
        ),
        (ACYCLIC, "a.h: time.h=t.h", "a.h: time.h=t.h; t.h: time.h=a.h", ["t.h a.h"]),
        (COMPONENTS, "p/a: ?q/b; q/c: p/gone", "p/a: q/b; q/c: p/a", ["?q/c p/a"]),
        (COMPONENTS, "p/a: q/b; q/c: ?q/b; p/d:", "p/a: q/b; q/c: p/d", ["q/c p/d"]),
        (COMPONENTS, "p/a: p/b", "p/a: p/b; p/b: p/a", []),
        (COMPONENTS, "p/a: q/b; p/c: <x>; q/d:", "p/a: q/b; p/c: q/d; q/d: p/c", ["q/d p/c"]),
        (GROWTH, "a.h: <g.h>", "a.h: g.h=g.h; g.h: <x> <y>", ["?a.h"]),
        (GROWTH, "a.h: g.h=g.h", "a.h: <g.h>", []),
        (GROWTH, "a.h: <x>", "a.h project:", ["?a.h"]),
        (GROWTH, "a.h: ?<x> ?<y> ?<z>", "a.h: <x>", []),
        (BUDGET, "p/a.h: <x> <y> <z>; b.c:", "q/a.h: <x> <y> <z>; b.c: <x> <y> <z>", []),
        (BUDGET, "p/a.h: <x> <y> <z>", "q/a.h: <w> <x> <y> <z>", ["q/a.h"]),
        (BUDGET, "p/a.h unknown:", "q/a.h: <x> <y> <z>", ["?q/a.h"]),
        (ACYCLIC, "a.c: b.c", "a.c: b.c; b.c unknown:; c.h project:", ["?b.c"]),
        (ACYCLIC, "a: b; b: a c; c: d; d: ?b", "a: b; b: a c; c: d a; d: b", ["c a"]),
        (ACYCLIC, "a: b c; b:; c:", "a: b c; b: a; c: a", ["b a", "c a"]),
        (
            TRANSITIVE.replace("src/**", "inc/p/**"),
            "inc/a.h:; inc/p/b.h:",
            "inc/a.h:; inc/p/b.h: inc/p/c.h",
            [],
        ),
        (INCLUDES + '\nto = ["<x>"]', "a.h: <x> <y>", "a.h:", ["a.h <x>"]),
        (INCLUDES + '\nto = ["<x>"]', "a.h project:", "a.h:", ["?a.h"]),
        (INCLUDES + '\nto = ["*.h"]', "a.h project:", "a.h:", []),
        (INCLUDES, "a.h: p/x.h; p/x.h:", "a.h: q/x.h; p/x.h unknown:", ["?a.h p/x.h"]),
        (
            'kind = "layers"\nlayers = ["ui/**", "<qt/**>", "db/**"]',
            "db/d.h:; ui/v.h:",
            "db/d.h project:; ui/v.h:",
            ["?db/d.h"],
        ),
        # A file that one side surely lacks is open on neither.
        (DIRECT, "u.c: g.h=inc/g.h; src/p.h:", "u.c: <g.h>; src/p.h:", []),
        (INCLUDES, "u.c: <g.h>", "u.c: g.h=g.h; g.h: <x>", []),
        (EXTERNALS, "u.c: <g.h>", "u.c: g.h=g.h; g.h: <png.h>", []),
        # What both leave open alike is no change.
        (ACYCLIC, "a.h:", "a.h project:", []),
        (DIRECT, "inc/a.h: ?src/p.h", "inc/a.h: ?src/p.h", []),
        (DIRECT, "inc/a.h unknown:; src/p.h:", "inc/a.h unknown:; src/p.h:", []),
        (REACH, "a.h: <x> <y> ?<z>", "a.h: <x> <y> ?<z>", []),
        # A file may have moved, with its known violation, where the evidence is open.
        (DIRECT, "inc/a.h unknown:; src/p.h:", "inc/x/a.h: src/p.h", ["?inc/x/a.h src/p.h"]),
        (
            DIRECT,
            "inc/a.h: src/p.h; u.c unknown:",
            "inc/b.h: src/p.h; u.c unknown:",
            ["inc/b.h src/p.h"],
        ),
        (
            DIRECT,
            "inc/a.h: src/p.h; u.c unknown:; v.c: inc/a.h",
            "inc/b.h: src/p.h; u.c unknown:; v.c: inc/b.h",
            ["?inc/b.h src/p.h"],
        ),
    ],
)
def test_findings(check, rule, old, new, expected):
    result = check(rule, old, new)
    assert found(result.findings) == expected
    assert result.passed == all(finding.startswith("?") for finding in expected)
    assert not expected or not check(rule, old, new, strict=True).passed


def test_a_finding_has_its_reason_and_the_shortest_chain(check):
    old = "inc/a.h: l.h; l.h: m.h; inc/b.h: m.h"
    (finding,) = check(TRANSITIVE + '\nwhy = "Because."', old, old + "; m.h: src/p.h").findings
    assert (finding.rule, finding.severity, finding.why) == ("r", "error", "Because.")
    assert finding.chain == ("inc/b.h", "m.h", "src/p.h")


def test_a_warning_never_fails(check):
    result = check(DIRECT + '\nseverity = "warning"', "inc/a.h:", "inc/a.h: src/p.h", strict=True)
    assert result.passed and found(result.findings) == ["inc/a.h src/p.h"]


def test_the_default_rules(check):
    old, new = "inc/a.h:; inc/b.h:; inc/c.h:", "inc/a.h: <png.h>; inc/b.h: inc/b.h"
    cycle, external = ("no-new-cycles", "error"), ("no-new-externals", "warning")
    assert [(f.rule, f.severity) for f in check("", old, new).findings] == [cycle, external]
    result = check("", old, new, '[source]\npublic = ["inc/**"]')
    assert [(f.rule, f.severity) for f in result.findings] == [
        cycle,
        ("keeps-public-paths", "error"),
        external,
    ]


def test_chains_pass_through_ignored_files(check):
    ignore = '[source]\nignore = ["gen/**", "inc/test/**"]'
    result = check(
        TRANSITIVE,
        "inc/a.h: gen/g.h",
        "inc/a.h: gen/g.h; gen/g.h: src/p.h; inc/test/t.h: src/p.h",
        ignore,
    )
    assert found(result.findings) == ["gen/g.h src/p.h"]


def waiver(source, target, more=""):
    return f'[[waiver]]\nrule="r"\nsource="{source}"\ntarget="{target}"\nreason="Soon."\n{more}'


def test_a_waiver_holds_through_its_last_day_and_then_fails_even_a_known_violation(check):
    leak, until = "inc/a.h: src/p.h", waiver("inc/*.h", "src/**", "expires = 2030-06-30")
    last_day = check(DIRECT, "inc/a.h:", leak, until, today=date(2030, 6, 30), strict=True)
    assert last_day.passed and found(last_day.accepted) == ["waived inc/a.h src/p.h"]
    day_after = check(DIRECT, leak, leak, until, today=date(2030, 7, 1))
    assert not day_after.passed and found(day_after.findings) == ["expired inc/a.h src/p.h"]


@pytest.mark.parametrize("edge", [("a", "b"), ("c", "a")])
def test_waiving_any_edge_of_a_cycle_excuses_that_cycle_alone(check, edge):
    old, new = "a: b; b: c", "a: b; b: c; c: a"
    assert check(ACYCLIC, old, new, waiver(*edge), strict=True).passed
    assert found(check(ACYCLIC, old, new + " b", waiver(*edge)).findings) == ["c b"]
    assert not check(ACYCLIC, new, new, waiver(*edge, "expires = 2020-01-01")).passed


@pytest.mark.parametrize(
    ("rule", "more", "code"),
    [
        (DIRECT, waiver("inc/a.h", "src/p.h"), "stale-waiver"),
        (DIRECT.replace("inc/", "include/"), "", "empty-rule"),
    ],
)
def test_stale_configuration_warns_and_fails_a_strict_check(check, rule, more, code):
    sides = "inc/a.h: src/p.h", "inc/a.h:; src/p.h:"
    result = check(rule, *sides, more)
    assert result.passed and [warning.code for warning in result.warnings] == [code]
    assert not check(rule, *sides, more, strict=True).passed


def test_path_rules_never_run_on_a_guessed_prefix():
    old, new = (graph(f"/b/{n}/inc/a.h: /b/{n}/src/p.h") for n in (41, 42))
    assert differ.check(new, old).passed
    config = differ.Config(source=differ.config.settings.SourceSettings(public=("inc/**",)))
    with pytest.raises(GateError, match=r'strip = \["/b/\*/"\]'):
        differ.check(new, old, config)


def test_a_collapsed_scope_is_no_pass(check):
    old = "; ".join(f"f{n}.c: <x>" for n in range(30))
    with pytest.raises(GateError, match="--accept-scope"):
        check("", old, "f0.c: <x>")
    assert check("", old, "f0.c: <x>", accept_scope=True).passed


def test_a_waiver_for_an_external_excuses_no_other_behind_the_same_edge(check):
    old = "a.h:; b.c: <png.h> <ssl.h>"
    new = "a.h: b.c; b.c: <png.h> <ssl.h>"
    result = check(EXTERNALS, old, new, waiver("*", "<png.h>"))
    assert [f.message for f in result.findings + result.accepted] == [
        "a.h now includes b.c: 1 public header gained <ssl.h>",
        "a.h now includes b.c: 1 public header gained <png.h> (waived: Soon.)",
    ]
    assert result.findings[0].chain == ("a.h", "b.c", "<ssl.h>")
    for enough in (waiver("*", "<png.h>") + waiver("*", "<ssl.h>"), waiver("a.h", "b.c")):
        assert check(EXTERNALS, old, new, enough, strict=True).passed
    one_expired = waiver("*", "<png.h>") + waiver("*", "<ssl.h>", "expires = 2020-01-01")
    assert found(check(EXTERNALS, old, new, one_expired).findings) == ["expired a.h b.c"]


def test_a_waiver_for_one_edge_between_components_excuses_no_other(check):
    old = "p/a: q/b; q/c:; q/e:; p/d:"
    new = "p/a: q/b; q/c: p/d; q/e: p/d"
    result = check(COMPONENTS, old, new, waiver("q/c", "p/d"))
    assert (found(result.findings), result.warnings) == (["q/e p/d"], [])
    assert check(COMPONENTS, old, new, waiver("q/c", "p/d") + waiver("q/e", "p/d")).passed
    named = '[components]\nleft = ["p/**"]\nright = ["q/**"]\n' + waiver("right", "left")
    assert check(COMPONENTS, old, new, named, strict=True).passed


def test_a_waived_edge_does_not_hide_the_rest_of_an_unknown_file(check):
    old, new = "inc/a.h:; src/p.h:", "inc/a.h project: src/p.h"
    assert found(check(DIRECT, old, new, waiver("inc/a.h", "src/p.h")).findings) == ["?inc/a.h"]


def test_a_waiver_excuses_a_possible_cycle_too(check):
    assert check(ACYCLIC, "a: b", "a: b; b: ?a", waiver("b", "a"), strict=True).passed


def test_a_side_that_may_not_list_every_file_fails_a_strict_check():
    closed = graph("a.h: <x>")
    some = replace(closed, inventory=Inventory.OPEN)
    for old, new in [(closed, some), (some, closed)]:
        assert [warning.code for warning in differ.check(new, old).warnings] == ["unlisted-files"]
        assert differ.check(new, old).passed and not differ.check(new, old, strict=True).passed
    assert differ.check(some, some, strict=True).passed


def test_a_header_that_the_new_side_cannot_place_is_undecided():
    some = replace(graph("a.h: <x>"), inventory=Inventory.OPEN)
    config = differ.Config(rules=(KeepsPaths(name="r"),))
    (finding,) = differ.check(some, graph("a.h: <x>; b.h:; c.c:"), config).findings
    assert found([finding]) == ["?b.h"] and "b.h is not in the new output" in finding.message


@pytest.mark.parametrize(
    ("rule", "old", "new", "message"),
    [
        (DIRECT, "inc/a.h:", "inc/a.h: src/p.h", "inc/a.h includes src/p.h"),
        (
            TRANSITIVE,
            "inc/a.h: m.h",
            "inc/a.h: m.h; m.h: src/p.h",
            "m.h includes src/p.h, and inc/a.h reaches it that way",
        ),
        (ALLOWED, "inc/a.h:", "inc/a.h: p.h", "inc/a.h includes p.h, which is not allowed"),
        (
            LAYERS,
            "base/b.h: x.h",
            "base/b.h: x.h; x.h: db/d.h",
            "x.h includes db/d.h, from base/** up to db/**",
        ),
        (
            ACYCLIC,
            "a: b; b: a; c:",
            "a: b; b: a c; c: b",
            "b includes c, closing a cycle of 2 files, in a group of 3 that all reach each other",
        ),
        (
            COMPONENTS,
            "p/a: q/b; p/c:",
            "p/a: q/b; q/b: p/c",
            "q/b includes p/c, closing a cycle of 2 components",
        ),
        (
            PATHS,
            "inc/a.h:",
            "b.c:",
            "inc/a.h is gone from the docs, so users who include it may break",
        ),
        (
            PATHS,
            "u.c: inc/a.h",
            "u.c: x/a.h=inc/x/a.h; inc/y/b.h: x/a.h=inc/x/a.h",
            "inc/a.h moved to inc/x/a.h with no forwarding header; "
            "users must write #include <x/a.h>",
        ),
        (
            INCLUDES,
            "a.h: b.c; b.c: <w> <x> <y> <z>",
            "a.h:; b.c:",
            "a.h no longer includes b.c, which may break users: "
            "1 public header lost <w>, <x>, <y> and 2 more",
        ),
        (
            REACH,
            "a.h: <x>",
            "a.h: <x> <y> <z>",
            "a.h reaches 3 headers (1 before), over its budget of 2",
        ),
        (REACH, "b.c:", "a.h: <x> <y> <z>", "a.h reaches 3 headers, over its budget of 2"),
        (
            REACH,
            "a.h: <x> <y>",
            "a.h: <x> <y> ?<z>",
            "Undecided, since the input leaves an edge open: "
            "a.h reaches 2 headers (2 before), and perhaps more than its budget of 2",
        ),
        (
            GROWTH + "\nmax_reach = 3",
            "a.h: <x>",
            "a.h: <x> <y> <z>",
            "a.h reaches 3 headers (1 before), and may grow by 1",
        ),
    ],
)
def test_messages(check, rule, old, new, message):
    assert [finding.message for finding in check(rule, old, new).findings] == [message]


def test_a_budgets_chain_leads_to_the_nearest_header_that_was_gained(check):
    old = "a.h: p/b.h <x>; p/b.h: <x>"
    (finding,) = check(REACH, old, "a.h: q/b.h <x>; q/b.h: c.h <x>; c.h: <y>").findings
    assert finding.chain == ("a.h", "q/b.h", "c.h")


def test_a_rule_kind_needs_nothing_but_its_own_class():
    class NoTestHeaders(Rule, frozen=True, tag="no-test-headers"):
        def violations(self, context):
            boundary = Boundary(starts=lambda path: True, bars=lambda node: "test" in node)
            return context.crossings([boundary], lambda crossing: Breach())

    config = differ.Config(rules=(NoTestHeaders(name="r"),))
    (finding,) = differ.check(graph("a.h: test.h <x>"), graph("a.h: <x>"), config).findings
    assert finding.message == "a.h includes test.h, which is not allowed"


def with_endings(text, *endings):
    plain = graph(text + KEEP)
    return replace(
        plain, files={p: replace(f, ending=p in endings) for p, f in plain.files.items()}
    )


@pytest.mark.parametrize(
    ("rule", "old", "new", "expected", "is_warned"),
    [
        (ALLOWED, "inc/a.h:", "inc/a.h: leaf.h", ["?inc/a.h leaf.h"], True),
        (
            ALLOWED,
            "inc/a.h:",
            "inc/a.h: leaf.h src/p.h",
            ["?inc/a.h leaf.h", "inc/a.h src/p.h"],
            True,
        ),
        (ALLOWED, "inc/a.h: leaf.h", "inc/a.h: leaf.h", [], False),
        (ALLOWED, "inc/a.h:; src/leaf.h:", "inc/a.h: leaf.h", ["inc/a.h src/leaf.h"], False),
        (DIRECT, "inc/a.h:; src/p.h:", "inc/a.h: leaf.h; src/p.h:", [], True),
        (
            DIRECT + '\nseverity = "warning"',
            "inc/a.h:; src/p.h:",
            "inc/a.h: leaf.h; src/p.h:",
            [],
            False,
        ),
        (PATHS, "inc/a.h:; leaf.h:", "inc/a.h:", [], True),
        (COMPONENTS, "top.c: p/a.h", "top.c: p/a.h; p/a.h: leaf.h", ["?p/a.h leaf.h"], True),
        (ACYCLIC, "a.h: leaf.h", "a.h: leaf.h; leaf.h: a.h", ["leaf.h a.h"], False),
        (
            'kind = "forbidden"\nfrom = ["a.h"]\nto = ["l*.h", "!x/other.h"]',
            "a.h:",
            "a.h: leaf.h",
            ["a.h leaf.h"],
            False,
        ),
    ],
)
def test_a_rule_does_not_take_the_end_of_a_path_for_all_of_it(
    tmp_path, rule, old, new, expected, is_warned
):
    (tmp_path / "differ.toml").write_text(f'[[rule]]\nname = "r"\n{rule}')
    config = differ.load_config(tmp_path / "differ.toml")
    result = differ.check(
        with_endings(new, "leaf.h"), with_endings(old, "leaf.h"), config, strict=True
    )
    assert found(result.findings) == expected
    assert [warning.code for warning in result.failing_warnings] == ["partial-paths"] * is_warned


def test_an_external_that_may_be_an_undocumented_file_causes_no_error(tmp_path):
    rules = [INCLUDES, EXTERNALS, ALLOWED[:-1] + ', "<string>"]']
    text = "".join(f'[[rule]]\nname = "r{n}"\n{rule}\n' for n, rule in enumerate(rules))
    (tmp_path / "differ.toml").write_text(text + '[source]\npublic = ["inc/a.h"]')
    config = differ.load_config(tmp_path / "differ.toml")
    old = graph("inc/a.h: <string>; inc/d.h: <string>")
    pages = Provenance(Carrier.PAGES, Listed.DOCUMENTED)
    result = differ.check(graph("inc/a.h: <d.h>", provenance=pages), old, config)
    assert result.passed and {finding.rule for finding in result.findings} == {"r0", "r1", "r2"}
    assert differ.notes(result.diff).undecided == [("inc/a.h", "<string>")]
    result = differ.check(graph("inc/a.h: <d.h> <other/d.h>", provenance=pages), old, config)
    assert found(result.errors) == ["inc/a.h <other/d.h>"] * 2


def test_open_files_are_one_finding_for_each_reason(check):
    old = "a.h:; b.h:; c.h:; d.h:"
    result = check(EXTERNALS, old, "a.h project:; b.h project:; c.h unknown:; d.h: ?<png.h>")
    assert [finding.message.partition(": ")[2] for finding in result.findings] == [
        f"d.h may newly include <png.h>: "
        f"1 public header may have gained <png.h> ({Doubt.POSSIBLE})",
        f"a.h, b.h may have includes that break the rule ({Doubt.NAMELESS_EXTERNALS})",
        f"c.h may have includes that break the rule ({Doubt.UNKNOWN_FILE})",
    ]


def test_a_baseline_that_may_hide_files_may_have_had_a_cycle_of_components():
    old = replace(graph("p/a: q/b; q/c:"), inventory=Inventory.OPEN)
    config = differ.Config(rules=(Acyclic(name="r", level="components"),))
    assert found(differ.check(graph("p/a: q/b; q/c: p/a"), old, config).findings) == ["?q/c p/a"]


def test_a_header_that_the_baseline_does_not_list_may_have_gained_what_it_needs():
    old = replace(graph("a.h: <x>"), inventory=Inventory.OPEN)
    assert found(differ.check(graph("a.h: <x>; b.h: <png.h>"), old).findings) == ["?b.h <png.h>"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a.h project: b.h; b.h project:", "a.h project: c.c; c.c project:; b.h project:", []),
        ("a.h: <map>", "a.h project: c.c; c.c project:", ["?a.h"]),
        ("a.h project: b.h; b.h project:", "a.h project: c.c; c.c project:; b.h:", ["?c.c"]),
    ],
)
def test_externals_are_not_missed_where_neither_side_names_any(old, new, expected):
    assert found(differ.check(graph(new), graph(old)).findings) == expected


def test_the_chain_of_an_undecided_finding_goes_through_possible_edges(check):
    old = "a.h:; b.c:; c.c: d.c; d.c: ?<png.h>"
    (finding,) = check(EXTERNALS, old, "a.h: c.c; b.c:; c.c: d.c; d.c: ?<png.h>").findings
    assert finding.chain == ("a.h", "c.c", "d.c", "<png.h>")
    (finding,) = check(EXTERNALS, "a.h: ?b.c", "a.h: ?b.c; b.c: <png.h>").findings
    assert finding.chain == ("a.h", "b.c", "<png.h>")


def test_only_a_rule_on_components_depends_on_their_globs(check):
    components = '[components]\nnone = ["nowhere/**"]'
    assert check(ACYCLIC, "a:", "a:", components).warnings == []
    assert [w.code for w in check(COMPONENTS, "a:", "a:", components).warnings] == ["empty-rule"]


def test_a_cycle_of_components_is_blamed_on_the_edge_that_was_added(check):
    old = "p/a: q/b; p/z:; q/c: r/d; r/d:"
    new = "p/a: q/b; p/z: q/b; q/c: r/d; r/d:; q/b: p/a"
    assert found(check(COMPONENTS, old, new, waiver("x", "y")).findings) == ["q/b p/a"]
    (finding,) = check(COMPONENTS, "p/a: q/b; p/z:; q/b: ?p/a", new).findings
    assert found([finding]) == ["?p/z q/b"]


def test_a_header_that_stays_over_its_budget_is_known(check):
    sides = "a.h: <x> <y> <z>; b.h: <x>", "a.h: <x> <y> <z>; b.h: <y>"
    assert [(f.source, f.status) for f in check(BUDGET, *sides).accepted] == [("a.h", "known")]


def test_a_budget_with_both_caps_names_the_one_that_is_broken(check):
    (finding,) = check(REACH + "\nmax_growth = 5", "a.h: <x>", "a.h: <x> <y> <z>").findings
    assert finding.message.endswith("over its budget of 2")
    (finding,) = check(REACH + "\nmax_growth = 0", "a.h:", "a.h: <x> ?<y> ?<z>").findings
    assert finding.message.endswith("may grow by 0")
    (finding,) = check('kind = "budget"\nmax_growth = 0', "a.h:", "a.h: <x>").findings
    assert finding.message.endswith("may grow by 0")


def test_a_budget_between_maps_counts_no_externals_and_minds_unknown_files():
    config = differ.Config(rules=(Budget(name="r", sources=("a.h",), max_growth=0),))
    old = graph("a.h project: b.h; b.h project:")
    for more, expected in [("project: c.h; c.h project:", ["a.h"]), ("unknown:", ["?a.h"])]:
        assert (
            found(differ.check(graph(f"a.h project: b.h; b.h {more}"), old, config).findings)
            == expected
        )


def test_an_ignored_target_is_always_allowed(check):
    assert check(ALLOWED, "inc/a.h:", "inc/a.h: gen/g.h", '[source]\nignore = ["gen/"]').passed


def test_a_waiver_between_components_takes_their_cycle_out(check):
    components = '[components]\nP = ["p/**"]\nQ = ["q/**"]\nR = ["r/**"]\n'
    old, new = "p/a: q/b; q/b: r/c", "p/a: q/b; q/b: r/c; r/c: p/a"
    assert check(COMPONENTS, old, new, components + waiver("P", "Q"), strict=True).passed


def test_a_waiver_for_one_open_file_leaves_the_others(check):
    only_a = '[[waiver]]\nrule = "r"\nsource = "a.h"\nreason = "Soon."'
    result = check(EXTERNALS, "a.h:; b.h:", "a.h unknown:; b.h unknown:", only_a)
    assert (found(result.findings), found(result.accepted)) == (["?b.h"], ["waived a.h"])


@pytest.mark.parametrize(
    ("rule", "more"),
    [
        (ACYCLIC + '\nfrom = ["inc/**"]', ""),
        (ACYCLIC, waiver("a.h", "b.h")),
        (ACYCLIC, '[source]\nignore = ["t/"]'),
    ],
)
def test_any_glob_stops_a_check_on_a_guessed_prefix(check, rule, more):
    with pytest.raises(GateError, match="does not guess"):
        check(rule, "/b/1/inc/a.h:; /b/1/b.h:", "/b/2/inc/a.h:; /b/2/b.h:", more)


def with_listings(text, conditions):
    """Returns the graph with those edges under conditions that Doxygen did not take."""
    plain = graph(text + KEEP)

    def listed(file):
        lines = [replace(i, when=conditions.get((file.path, i.target))) for i in file.includes]
        recorded = tuple(line for line in lines if not line.when)
        unrecorded = tuple(line for line in lines if line.when)
        return replace(file, includes=recorded, unrecorded=unrecorded)

    return replace(plain, files={path: listed(file) for path, file in plain.files.items()})


@pytest.mark.parametrize(
    "rule",
    [
        'kind = "layers"\nlayers = ["ui/**", "db/**"]',
        'kind = "forbidden"\nfrom = ["db/**"]\nto = ["ui/**"]\ntransitive = true',
    ],
)
@pytest.mark.parametrize(
    ("earlier", "expected"), [("!W", ["m.h ui/v.h"]), ("X", ["m.h ui/v.h"]), ("W || X", [])]
)
def test_a_chain_is_known_only_where_the_baseline_had_it(tmp_path, rule, earlier, expected):
    path = tmp_path / "differ.toml"
    path.write_text(f'[source]\nignore = ["db/test.h"]\n[[rule]]\nname = "r"\n{rule}')
    config = differ.load_config(path)
    edges, crossing = "db/d.h: m.h; db/test.h: m.h; m.h: ui/v.h", {("m.h", "ui/v.h"): "W"}
    old = with_listings(edges, crossing | {("db/d.h", "m.h"): earlier})
    new = with_listings(edges, crossing)
    assert found(differ.check(new, old, config).findings) == expected
    assert found(differ.check(old, old, config).findings) == []
    assert found(differ.check(new, new, config).findings) == []


def test_a_renewed_waiver_wins_over_the_one_that_expired(check):
    both = waiver("inc/a.h", "src/**", "expires = 2020-01-01\n") + waiver("inc/*", "src/p.h")
    assert check(DIRECT, "inc/a.h:", "inc/a.h: src/p.h", both, strict=True).passed


def test_a_waiver_as_the_report_gives_it_holds_once_it_has_a_reason(check):
    sides = "inc/a.h:", "inc/a.h: src/p.h"
    (finding,) = check(DIRECT, *sides).findings
    with pytest.raises(differ.DifferError, match="placeholder"):
        check(DIRECT, *sides, finding.waiver_text)
    assert check(DIRECT, *sides, finding.waiver_text.replace("Say why", "Soon")).passed


def test_a_glob_that_matches_nothing_is_named_beside_others_that_do(check):
    rule = 'kind = "forbidden"\nfrom = ["inc/**"]\nto = ["src/**", "scr/**", "<x>"]'
    (warning,) = check(rule, "inc/a.h: src/p.h", "inc/a.h: src/p.h", strict=True).failing_warnings
    assert "(scr/**) matches no file" in warning.message


def test_a_new_cycle_that_an_old_edges_waiver_excuses_is_counted(differ, tmp_path):
    old = {"a.h": '#include "b.h"\n', "b.h": '#include "a.h"\n', "c.h": '#include "a.h"\n'}
    write_project(tmp_path / "old", old)
    write_project(tmp_path / "new", old | {"b.h": '#include "a.h"\n#include "c.h"\n'})
    waiver = '[[waiver]]\nrule = "no-new-cycles"\nsource = "a.h"\nreason = "Old."\n'
    (tmp_path / "differ.toml").write_text(waiver)
    assert "PASSED only by 1 waiver" in differ("check", "src:new", "--against", "src:old").stdout
    assert "only by" not in differ("check", "src:old", "--against", "src:old").stdout
