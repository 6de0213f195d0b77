"""For each rule kind: the baseline, the new graph, and the findings."""

from datetime import date

import pytest

import differ
from differ.errors import GateError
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
