"""The interface: what ships, how users spell it, and the notes and default rules that follow."""

import os
import tomllib

import pytest

import differ as api
from differ.analysis.advice import Advice
from differ.model.globs import Globs, exact_glob
from tests.support.doxygen import build, run_doxygen, write_project
from tests.support.graphs import HOSTILE_NAMES

PUBLIC = '[source]\npublic = ["include/**"]\n'


@pytest.fixture
def releases(tmp_path):
    """Builds two releases, with a configuration, and returns their outputs."""

    def make(old, new, config="", **options):
        (tmp_path / "differ.toml").write_text(config)
        options = {"GENERATE_XML": "YES", "GENERATE_HTML": "NO"} | options
        texts = {"1.0": old, "1.1": new}
        return [
            build(tmp_path / v, f"{text}; z.c: <stdio.h>", **options) for v, text in texts.items()
        ]

    return make


@pytest.fixture
def notes(releases, differ):
    return lambda *arguments: differ("notes", *releases(*arguments), "-f", "json").json


@pytest.fixture
def check(releases, tmp_path):
    def run(*arguments, **options):
        old, new = releases(*arguments, **options)
        return api.check(new, old, api.load_config(tmp_path / "differ.toml"))

    return run


def findings(result):
    return [(f.rule, f.status, f.source, f.target) for f in result.findings]


@pytest.mark.parametrize(
    ("project", "config", "spellings"),
    [
        ("include/k/a.h:; src/b.h:", "", {"include/k/a.h": "<k/a.h>", "src/b.h": None}),
        (
            "src/k/a.h: k/x/b.h; src/k/x/b.h:",
            "",
            {"src/k/a.h": "<k/a.h>", "src/k/x/b.h": "<k/x/b.h>"},
        ),
        ("k/x/a.h: b.h; k/b.h:; k/c.h:", "", {"k/x/a.h": None, "k/b.h": "<b.h>", "k/c.h": "<c.h>"}),
        ("k/a.h: b.h; k/b.h:; t/t.c: k/a.h", "", {"k/a.h": None, "k/b.h": None}),
        (
            "k/x/a.h:; k/detail/b.h:",
            '[interface.spelling]\n"k/**" = "l/{name}"',
            {"k/x/a.h": "<l/a.h>"},
        ),
        (
            "p/inc/x/a.h:; p/b.h:",
            '[interface.spelling]\n"**/inc/**" = "<{rest}>"\n"*.h" = "q/{path}"',
            {"p/inc/x/a.h": "<x/a.h>", "p/b.h": "<q/p/b.h>"},
        ),
    ],
)
def test_a_spelling_is_set_proven_or_unknown(notes, project, config, spellings):
    interface = notes(project, project, config)["interface"]
    assert {header["file"]: header["include"] for header in interface} == spellings


def test_only_proven_lines_of_public_headers_are_advised(notes):
    rest = "include/k/b.h:; include/k/detail/d.h:; src/p.h:; include/k/c.h: a.h"
    old = f"include/k/a.h: b.h detail/d.h p.h k/config.h <map> <png.h>; {rest}"
    advice = notes(old, f"include/k/a.h:; {rest}", PUBLIC)["advice"]
    assert [(row["include"], row["no_longer_from"]) for row in advice] == [
        (line, ["<k/a.h>", "<k/c.h>"]) for line in ("<k/b.h>", "<map>", "<png.h>")
    ]


def test_a_standard_header_that_another_brings_is_not_lost_or_is_only_mentioned(notes):
    result = notes("include/a.h: <iosfwd> <string> <map>", "include/a.h: <iostream>")
    assert [row["target"] for row in result["lost"]] == ["<map>", "<string>"]
    assert ([row["include"] for row in result["advice"]], result["undecided"]) == (["<map>"], [])
    assert result["still_brought"] == ["<string>"]


def test_the_markdown_is_for_users(releases, differ):
    old = "include/k/a.h: <map>; include/k/b.h: a.h; include/k/old.h:; include/k/m.h: <set>"
    new = (
        "include/k/a.h: <png.h>; include/k/b.h: a.h; include/k/x/m.h: <set>; include/k/q.h: <zmq.h>"
    )
    command = ["notes", *releases(old, new, PUBLIC, PROJECT_NAME="Kay"), "-f", "markdown"]
    assert [line for line in differ(*command).stdout.splitlines() if line] == [
        "## Upgrading Kay 1.0 to 1.1",
        "### Headers that are gone or renamed",
        "- `<k/m.h>` is now `<k/x/m.h>`.",
        "- `<k/old.h>` is gone.",
        "### Headers to include yourself, if you use them",
        "- `<k/a.h>` and `<k/b.h>` no longer bring `<map>`; include it yourself.",
        "### New requirements",
        "- `<k/a.h>` and `<k/b.h>` now need `<png.h>`.",
        "### New headers",
        "- `<k/q.h>`, which needs `<zmq.h>`",
    ]
    assert "`include/k/a.h` no longer includes `<map>`" in differ(*command, "--all").stdout


@pytest.mark.parametrize(("template", "is_gone"), [("k/{name}", False), ("k/{rest}", True)])
def test_a_path_is_gone_when_its_spelling_is(check, template, is_gone):
    config = f'[source]\npublic = ["k/**"]\n[interface.spelling]\n"k/**" = "{template}"'
    assert check("k/x/a.h: <map> <set>", "k/y/a.h: <map> <set>", config).passed is not is_gone


@pytest.mark.parametrize(
    ("external", "by_default", "by_own_rule"),
    [
        ("<zmq.h>", True, True),
        ("<boost/any.hpp>", True, True),
        ("<unistd.h>", False, True),
        ("<Windows.h>", False, True),
        ("<immintrin.h>", False, True),
        ("<vector>", False, False),
        ("kay/config.h", False, False),
        ("kay_export.h", False, False),
        ("a.tcc", False, False),
        ("made.h", False, False),
    ],
)
def test_whose_an_external_is(check, external, by_default, by_own_rule):
    config = f'{PUBLIC}[interface]\nown = ["<made.h>"]\n[check]\ndefaults = true\n'
    config += '[[rule]]\nname = "own"\nkind = "no-new-externals"'
    result = check("include/kay/a.h:", f"include/kay/a.h: {external}", config)
    assert [f.rule for f in result.findings] == ["own"] * by_own_rule + [
        "no-new-externals"
    ] * by_default
    assert ("platform" in "".join(f.message for f in result.findings)) == (by_own_rule > by_default)


def test_a_new_header_is_a_finding_only_for_what_no_header_needed(check):
    old = "include/a.h: <png.h>"
    result = check(old, f"{old}; include/b.h: <png.h> <zmq.h>")
    assert findings(result) == [("no-new-externals", "new", "include/b.h", "<zmq.h>")]


@pytest.mark.parametrize(
    ("new", "options", "status"),
    [
        ("a.h: d/w.h", {}, "new"),
        ("a.h:; b.c: d/w.h", {}, "new"),
        ("a.h: d/w.h; e/w.h: <map> <set>", {"GENERATE_XML": "NO", "GENERATE_HTML": "YES"}, "new"),
        ("a.h: d/w.h", {"GENERATE_XML": "NO", "GENERATE_HTML": "YES"}, "undecided"),
        ("a.h:", {}, None),
    ],
)
def test_an_include_of_a_file_that_is_gone(check, new, options, status):
    result = check("a.h: d/w.h; d/w.h: <map> <set>", new, **options)
    found = [(f.rule, f.status, f.target) for f in result.findings]
    assert found == [("no-dangling-includes", status, "<d/w.h>")] * bool(status)


@pytest.mark.parametrize(
    "options",
    [
        {"EXCLUDE": "d"},
        {"INPUT": "a.h"},
        {"RECURSIVE": "NO"},
        {"EXCLUDE_PATTERNS": "*/d/*"},
        {"FILE_PATTERNS": "*.h"},
    ],
)
def test_a_file_that_a_setting_keeps_from_the_docs_is_no_change(tmp_path, options):
    project = "a.h: d/w.hpp <map>; d/w.hpp: <png.h>"
    whole = build(tmp_path / "whole", project, GENERATE_XML="YES")
    part = build(tmp_path / "part", project, GENERATE_XML="YES", **options)
    (tmp_path / "differ.toml").write_text('[source]\npublic = ["**"]')
    config = api.load_config(tmp_path / "differ.toml")
    for old, new in ((whole, part), (part, whole)):
        result = api.check(new, old, config)
        assert {finding.status for finding in result.findings} <= {"undecided"}
        notes = api.notes(result.diff, config)
        assert (result.diff.changed, notes.gone, notes.lost) == (False, [], [])
        assert (notes.new_third_party, Advice(notes).new_headers) == ([], [])


def test_a_changed_setting_excuses_only_the_files_that_it_names(tmp_path):
    old = build(tmp_path / "old", "a.h: w.h; w.h:; t/t.h:", GENERATE_XML="YES")
    new = build(tmp_path / "new", "a.h: w.h; t/t.h:", GENERATE_XML="YES", EXCLUDE="t")
    assert [(f.source, f.target) for f in api.check(new, old).errors] == [("a.h", "<w.h>")]


def test_a_public_header_may_include_an_internal_one_that_ships_and_no_private_one(check):
    config = '[source]\npublic = ["include/**", "!**/detail/**"]\n'
    config += '[interface.spelling]\n"include/**" = "{rest}"'
    rest = "include/detail/d.h:; src/p.h:"
    result = check(f"include/a.h:; {rest}", f"include/a.h: detail/d.h p.h; {rest}", config)
    assert findings(result) == [("no-private-includes", "new", "include/a.h", "src/p.h")]
    assert result.passed


def test_a_check_says_which_rules_ran_and_why_the_others_did_not(releases, differ):
    rule = '[[rule]]\nname = "no-new-cycles"\nkind = "acyclic"\nseverity = "warning"'
    old, new = releases("a.h:", "a.h: a.h", rule)
    assert "Off, as check.defaults is not true" in differ("check", new, "--against", old).stdout
    releases("a.h:", "a.h: a.h", f"[check]\ndefaults = true\n{rule}")
    rules = differ("check", new, "--against", old, "-f", "json").json["rules"]
    assert [(r["name"], r["reason"]) for r in rules] == [
        ("no-new-cycles", None),
        ("no-dangling-includes", None),
        ("no-new-externals", None),
        ("keeps-public-paths", "source.public is not set"),
        ("no-private-includes", "source.public is not set"),
        ("self-contained", "source.public is not set"),
    ]


def test_public_that_matches_nothing_is_no_all_clear(releases, differ):
    old, new = releases("src/a.h: <map>; src/b.h:", "src/a.h:", PUBLIC)
    for command in (["notes", old, new], ["check", new, "--against", old]):
        assert "no header is public" in differ(*command).stdout.splitlines()[0]
    assert "empty-public" in differ("notes", old, new, "-f", "markdown").stdout
    assert "No public header" not in differ("diff", old, new).stdout


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_the_waivers_in_a_report_make_it_pass_when_pasted(releases, differ, tmp_path, format):
    old = "include/a.h: w.h; include/w.h:; include/b[1].h:; src/p.h:"
    old, new = releases(old, "include/a.h: w.h a.h p.h <png.h>; src/p.h:", PUBLIC)
    command = ["check", new, "--against", old, "--strict", "--all", "-f", format]
    report = differ(*command, code=1).stdout
    pasted = report[report.index("[[waiver]]") :].rstrip("`\n")
    assert len(tomllib.loads(pasted)["waiver"]) == 6
    (tmp_path / "differ.toml").write_text(PUBLIC + pasted.replace("Say why", "Soon"))
    assert "PASSED only by 4 waivers" in differ(*command).stdout


@pytest.mark.parametrize(
    "node", [*HOSTILE_NAMES[:3], "!a.h", "#a.h", "a*?.h", "<x[1].h>", "/abs/a.h"]
)
def test_an_exact_glob_matches_one_node(node):
    globs = Globs([exact_glob(node)])
    assert node in globs and f"other/{node}" not in globs


def written(tmp_path):
    config = tomllib.loads((tmp_path / "differ.toml").read_text())
    return (
        config["source"]["public"],
        config["interface"]["spelling"],
        config["interface"].get("own"),
    )


@pytest.mark.parametrize(
    ("project", "public", "spelling"),
    [
        ("include/k/a.h:; src/p.h:; test/include/t.h:", ["include/**"], {"include/**": "{rest}"}),
        (
            "src/k/a.h: k/internal/b.h; src/k/internal/b.h:; tests/t.h:",
            ["src/k/**", "!**/internal/**"],
            {"src/k/**": "k/{rest}"},
        ),
        ("k/x/a.h: b.h c.h; k/y/b.h:; k/c.h:", ["k/**"], {"k/**": "{name}"}),
        ("k/a.h: b.h; k/b.h:; k/vendor/v.h:", ["k/**", "!k/vendor/**"], {"k/**": "k/{rest}"}),
        ("a.h:; examples/e.h:", ["/*.h"], {"**": "{name}"}),
        ("core/a.h:; io/b.h:", ["core/**", "io/**"], {}),
    ],
)
def test_init_guesses_an_interface_that_catches_a_deleted_header(
    releases, differ, tmp_path, project, public, spelling
):
    old, new = releases(project, project.partition(";")[2])
    assert "Guessed" in differ("init", old, "--force").stdout
    assert written(tmp_path) == (public, spelling, None)
    differ("check", new, "--against", old, code=1)


def test_init_takes_the_interface_from_an_install_tree(releases, differ, tmp_path):
    project = "k/x/a.h: b.h made.h <png.h>; k/y/b.h:; k/y/debug.h:; k/net/time.h:; app/b.h:"
    old, _ = releases(project, project)
    others = [f"other{n}.h" for n in range(9)]
    installed = ["kay/a.h", "kay/b.h", "kay/made.h", "png.h", "time.h", *others]
    write_project(tmp_path / "usr" / "include", dict.fromkeys(installed, ""))
    differ("init", old, "--force", "--installed", "usr")
    assert written(tmp_path) == (
        ["k/**", "!k/net/**", "!k/y/debug.h"],
        {"k/**": "kay/{name}"},
        ["<made.h>"],
    )
    config = api.load_config(tmp_path / "differ.toml")
    interface = Advice(api.notes(api.diff(old, old, config), config)).interface
    assert interface == {"k/x/a.h": "<kay/a.h>", "k/y/b.h": "<kay/b.h>"}
    for place, said in (("nowhere", "is no folder"), ("1.0/out", "No header in")):
        assert said in differ("init", old, "--force", "--installed", place, code=2).stderr


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('[interface]\nown = ["config.h"]', 'written "<config.h>"'),
        ('[interface.spelling]\n"k/**" = "{file}"', "the fields are"),
        ('[interface.spelling]\n"k/*.h" = "{rest}"', "needs a **"),
    ],
)
def test_a_bad_interface_is_refused(differ, tmp_path, table, said):
    (tmp_path / "differ.toml").write_text(table)
    assert said in differ("log", code=2).stderr


def test_a_header_that_is_now_generated_is_neither_gone_nor_dangling(check):
    old, new = "include/k/a.h: made.h; include/k/made.h:", "include/k/a.h: made.h"
    assert len(check(old, new, PUBLIC).errors) == 2
    assert check(old, new, f'{PUBLIC}[interface]\nown = ["<k/made.h>"]').findings == []


@pytest.mark.parametrize("has_xml", ["YES", "NO"])
def test_the_title_has_the_projects_numbers(tmp_path, differ, has_xml):
    old, new = (
        build(tmp_path / name, "a.h: <x>", PROJECT_NUMBER=number, GENERATE_XML=has_xml)
        for name, number in (("a", "1.13"), ("b", "2.0"))
    )
    assert differ("notes", old, new, "-f", "markdown").stdout.startswith(
        "## Upgrading sample 1.13 to 2.0\n"
    )
    assert api.diff(old, new).warnings == []


def test_a_file_list_that_the_last_build_left_behind_is_refused(tmp_path):
    site = build(tmp_path, {"a.h": "#include <x>\n", "main.dox": "/** @mainpage */"}) / "html"
    for name in ("files.html", "tabs.css"):
        os.utime(site / name, (1e9, 1e9))
    assert api.read_source(site).edge_count == 1
    (tmp_path / "project" / "a.h").unlink()
    (tmp_path / "project" / "main.dox").unlink()
    run_doxygen(tmp_path / "project", tmp_path / "out")
    with pytest.raises(api.DifferError, match="earlier build"):
        api.read_source(site)


def test_init_ignores_tests_so_that_their_vendored_code_collapses_nothing(releases, differ):
    gtest = "; ".join(f"test/gtest/g{number}.h: <x>" for number in range(12))
    old, new = releases(f"include/a.h: <x>; {gtest}", "include/a.h: <x>")
    assert "Left test/** out" in differ("init", old, "--force").stdout
    differ("check", new, "--against", old, "--strict")


def test_a_flat_project_that_moved_into_folders_can_say_that_it_has_no_prefix(
    releases, differ, tmp_path
):
    names = {"include": "a.h b.h", "src/lib": "c.h d.c e.c", "src/tools": "f.c"}
    files = [(folder, name) for folder, some in names.items() for name in some.split()]
    old, new = (
        "; ".join(
            f"{place.format(folder)}{name}: <{name[0]}x> <{name[0]}y>" for folder, name in files
        )
        for place in ("", "{}/")
    )
    public = '[source]\npublic = ["include/**", "/a.h", "/b.h"]\n'
    before, after = releases(old, new, public)
    assert 'strip = ["."]' in differ("check", after, "--against", before, code=2).stderr
    (tmp_path / "differ.toml").write_text(f'{public}strip = ["."]')
    report = differ("diff", before, after, "-f", "json").json
    assert len(report["files"]["moved"]) == 6 and report["warnings"] == []
    assert differ("notes", before, after, "-f", "json").json["gone"] == []  # still <a.h> and <b.h>


@pytest.mark.parametrize(
    ("unread", "is_lost"),
    [("a.tcc", False), ("../x/b.h", False), ("k/b.h", False), ("k/config.h", True), ("<x>", True)],
)
def test_no_loss_is_stated_past_a_file_that_was_not_read(releases, differ, unread, is_lost):
    text = f"include/k/a.h: {unread} {{0}}; include/k/c.h: {{0}}"
    sides = releases(text.format("<map>"), text.format(""))
    report = differ("notes", *sides, "-f", "json").json
    lost, undecided = ([row["file"][-3:] for row in report[key]] for key in ("lost", "undecided"))
    assert (lost, undecided) == ((["a.h", "c.h"], []) if is_lost else (["c.h"], ["a.h"]))
    said = differ("notes", *sides, "-f", "markdown").stdout
    assert ("`<k/a.h>` may no longer bring `<map>`" in said) is not is_lost


def test_a_header_that_may_only_have_left_the_docs_is_not_said_to_be_gone(tmp_path, differ):
    project = "include/a.h: w.h {}; include/w.h: <map>; include/u.h:; z.c: <x>"
    old = build(tmp_path / "old", project.format("<map>"))
    new = build(tmp_path / "new", project.format(""), EXCLUDE="include/w.h include/u.h")
    report = differ("notes", old, new, "-f", "json").json
    assert ([row["file"] for row in report["gone"]], report["lost"]) == (["include/u.h"], [])
    said = differ("notes", old, new, "-f", "markdown").stdout
    assert "`<u.h>` is gone, or no longer documented." in said and "requirements" not in said
    assert "`<w.h>` is no longer documented, though it is still included." in said


def test_a_fragment_ships_and_is_no_public_path_and_is_never_advised(releases, check, notes):
    config = '[source]\npublic = ["include/**"]'
    old, rest = "include/a.h: a.inl b.h; include/a.inl:", "include/b.h: b.inl; src/b.inl:; src/p.h:"
    assert check(f"{old}; {rest}", f"include/a.h: b.inl; {rest}", config).findings == []
    advice = notes(f"{old}; {rest}", f"include/a.h:; {rest}", config)["advice"]
    assert [row["include"] for row in advice] == ["<b.h>"]
    leak = check(rest, rest.replace("b.inl:", "b.inl: p.h"), config)
    assert findings(leak) == [("no-private-includes", "new", "src/b.inl", "src/p.h")]


def test_init_and_check_say_which_fragments_are_unread(releases, differ):
    project = "include/a.hpp: a.inl a.tcc; include/a.inl:; include/a.tcc:"
    old, new = releases(project, project, FILE_PATTERNS="*.hpp")
    assert "FILE_PATTERNS += *.inl *.tcc" in differ("init", old, "--force").stdout
    (warning,) = differ("check", new, "--against", old, "--strict", "-f", "json").json["warnings"]
    assert warning["code"] == "unread-fragments"


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("../k/gone.h", "new"),
        ("./gone.h", "new"),
        ("a.inl", "new"),
        ("util.h", "new"),
        ("<k/UTIL.h>", "new"),
        ("made.inl", "undecided"),
        ("../elsewhere/x.h", "undecided"),
        ("./skipped.h", "undecided"),
    ],
)
@pytest.mark.parametrize("ignores_case", ["YES", "NO"])
def test_a_new_include_that_can_only_be_ones_own_and_names_no_file(
    check, line, status, ignores_case
):
    text = "include/k/a.h: {}; include/k/Util.h:"
    options = {"EXCLUDE_PATTERNS": "*/skip*", "CASE_SENSE_NAMES": ignores_case}
    (finding,) = check(text.format(""), text.format(line), PUBLIC, **options).findings
    assert (finding.rule, finding.status) == ("no-dangling-includes", status)
    assert ("k/Util.h by a name in another" in finding.message) == ("util" in line.lower())


MISPLACED = {
    "a moved header": (
        "k/a.h: ./b.h; k/b.h: <map> <set>",
        "k/a.h: ./b.h; k/x/b.h: <map> <set>",
        "new",
    ),
    "a moved includer": (
        "k/x/a.h: ../b.h <map> <set>; k/b.h:",
        "k/x/y/a.h: ../b.h <map> <set>; k/b.h:",
        "new",
    ),
    "a wrong climb": ("k/a.h:; k/b.h:; top.h:", "k/a.h: ../b.h; k/b.h:; top.h:", "new"),
    "one of twins": ("k/a.h:; k/x/b.h:; k/y/b.h:", "k/a.h: ./b.h; k/x/b.h:; k/y/b.h:", "new"),
    "a bare name left behind": (
        "k/a.h: b.h; k/b.h: <map> <set>",
        "k/a.h: b.h; k/x/b.h: <map> <set>",
        "undecided",
    ),
    "a deleted twin": (
        "k/x/a.h: t.h; k/x/t.h:; k/y/a.h: t.h; k/y/t.h:",
        "k/x/a.h: t.h; k/y/a.h: t.h; k/y/t.h:",
        "undecided",
    ),
    "a misspelling": (
        "k/a.h: internal.h; k/internal.h:",
        "k/a.h: intrnal.h; k/internal.h:",
        "undecided",
    ),
    "a header that was never added": ("k/a.c:; k/b.h:", "k/a.c: fresh.h; k/b.h:", "undecided"),
    "another library": ("k/a.c:; k/b.h:", "k/a.c: absl/any.h; k/b.h:", None),
    "a misspelt folder": ("k/a.c:; lib/b.h:", "k/a.c: lbi/b.h; lib/b.h:", "undecided"),
    "a wrapper's own name is no searched folder": (
        "lib/f/c.h: <f/c.h>; lib/a.h: <lib/d/b.h>; lib/d/b.h:; x/a.h:",
        "lib/f/c.h: <f/c.h>; lib/a.h: <d/b.h>; lib/d/b.h:; x/a.h:",
        "undecided",
    ),
    "more of a known library": ("k/a.c: gt/a.h; k/b.h:", "k/a.c: gt/a.h gt/b.h; k/b.h:", None),
    "brackets round a neighbour": ("k/a.h: b.h; k/b.h:", "k/a.h: <b.h>; k/b.h:", "undecided"),
    "such brackets again": (
        "k/a.h: <b.h>; k/b.h:; k/c.h:",
        "k/a.h: <b.h> <c.h>; k/b.h:; k/c.h:",
        None,
    ),
    "a first backslash": ("k/a.h: k/b.h; k/b.h:", "k/a.h: k\\b.h; k/b.h:", "new"),
    "one more backslash": (
        "k/a.h: k\\b.h; k/b.h:; k/c.h:",
        "k/a.h: k\\b.h; k/b.h:; k/c.h: k\\b.h",
        None,
    ),
    "a header that is now generated": ("a.h: config.h; config.h:", "a.h: config.h", "undecided"),
    "a searched folder": (
        "k/x/a.h: b.h; k/b.h:; k/y/c.h:",
        "k/x/a.h: b.h; k/b.h:; k/y/c.h: b.h",
        None,
    ),
    "a customary folder": (
        "src/a.h: b.h; src/b.h: <map>",
        "src/a.h: b.h; include/b.h: <map>",
        None,
    ),
    "a renamed root": (
        "one/k/a.h: k/b.h <set>; one/k/b.h: <map>",
        "two/k/a.h: k/b.h <set>; two/k/b.h: <map>",
        None,
    ),
    "a new folder": ("k/a.h:", "k/a.h: n.h; gen/n.h:", None),
    "a climb from a root": (
        "include/k/a.h:; src/b.h:",
        "include/k/a.h: ../src/b.h; src/b.h:",
        None,
    ),
}


@pytest.mark.parametrize(("old", "new", "status"), MISPLACED.values(), ids=MISPLACED)
def test_a_line_that_doxygen_links_by_name_alone(check, old, new, status):
    result = check(old, new, '[[rule]]\nname = "r"\nkind = "no-dangling-includes"')
    assert [f.status for f in result.findings if f.rule == "r"] == [status] * bool(status)


@pytest.mark.parametrize(
    ("added", "statuses"),
    [
        ('#if __has_include("../local.h")\n#include "../local.h"\n#endif\n', []),
        ('#if __has_include("../other.h")\n#include "../local.h"\n#endif\n', ["new"]),
        ('#if A && __has_include("../local.h")\n#include "../local.h"\n#endif\n', []),
        ('#if !__has_include("../local.h")\n#include "../local.h"\n#endif\n', ["new"]),
        ('#if A || __has_include("../local.h")\n#include "../local.h"\n#endif\n', ["new"]),
        ("#if A\n#else\n#else\n#endif\n", ["new"]),
        ("#if A\n#else\n#elif B\n#endif\n", ["new"]),
    ],
)
def test_lines_under_an_if_fail_only_if_they_cannot_compile(tmp_path, added, statuses):
    old = {"k/a.h": "#include <map>\n", "k/x/b.h": '#include "../a.h"\n', "z.h": "#include <set>\n"}
    new = old | {"k/x/b.h": old["k/x/b.h"] + added}
    old, new = (build(tmp_path / n, t, GENERATE_XML="YES") for n, t in (("old", old), ("new", new)))
    assert [finding.status for finding in api.check(new, old).findings] == statuses


def test_the_notes_are_not_named_after_a_vendored_library(releases, differ):
    project = "gli/a.h: <glm/a.h>; external/glm/glm/a.h:; external/glm/glm/b.h:"
    notes = differ("notes", *releases(project, f"{project}; gli/b.h:"), "-f", "markdown").stdout
    assert notes.startswith("## Upgrading") and "glm" not in notes.splitlines()[0]


def test_a_flat_project_does_not_own_boost(check):
    assert findings(check("a.h: <map>", "a.h: <map> <boost/any.hpp>")) == [
        ("no-new-externals", "new", "a.h", "<boost/any.hpp>")
    ]


def test_a_stale_bare_line_is_no_spelling_to_advise(notes):
    project = "k/x/a.h: ../b.h ../c.h d.h; k/b.h:; k/c.h:; k/d.h:"
    assert {header["include"] for header in notes(project, project)["interface"]} == {None}


def test_a_cycle_whose_lines_have_opposite_conditions_is_undecided(tmp_path):
    old = {
        "common.h": "#ifndef COMPILED\n#define HEADER_ONLY\n#endif\n",
        "a.h": '#include "common.h"\n#ifdef HEADER_ONLY\n#include "a-inl.h"\n#endif\n',
        "a-inl.h": "int a;\n",
    }
    new = old | {"a-inl.h": '#ifndef HEADER_ONLY\n#include "a.h"\n#endif\n'}
    old, new = (build(tmp_path / n, t, GENERATE_XML="YES") for n, t in (("old", old), ("new", new)))
    assert [(f.rule, f.status) for f in api.check(new, old).findings] == [
        ("no-new-cycles", "undecided")
    ]


@pytest.mark.parametrize("has_browser", ["YES", "NO"])
def test_a_check_says_that_pages_may_lack_source_files(tmp_path, differ, has_browser):
    options = {"GENERATE_XML": "NO", "GENERATE_HTML": "YES", "EXTRACT_ALL": "NO"}
    old = new = build(
        tmp_path / "p",
        {"a.h": "#include <map>\n", "a.c": '#include "a.h"\n'},
        SOURCE_BROWSER=has_browser,
        **options,
    )
    said = differ("check", new, "--against", old).stdout
    assert ("source files without a page" in said) == (has_browser == "NO")


@pytest.mark.parametrize("text", ["#ifdef A\n", "#endif\n", "/* x\n#if A /* y */\n#else\n#endif\n"])
@pytest.mark.parametrize("has_xml", ["YES", "NO"])
def test_a_header_whose_ifs_no_longer_balance_fails(tmp_path, differ, text, has_xml):
    old, new = (
        build(tmp_path / name, {"a.h": "#include <map>\n" + tail}, GENERATE_XML=has_xml)
        for name, tail in (("old", ""), ("new", text))
    )
    said = differ("check", new, "--against", old, code=1).stdout
    assert "lines of a.h do not balance" in said and "listing" not in said
    differ("snapshot", new)
    assert "unbalanced-if" in differ("check", new, "--against", "@latest").stdout


@pytest.mark.parametrize(
    ("header", "config", "is_found"),
    [
        ("<lib/imgae.h>", "", True),
        ("<lib/imgae.h>", '[interface]\nown = ["<lib/imgae.h>"]', False),
        ("<lib/build_config.h>", "", False),
        ("<lib/image.inl>", "", True),
        ("<lib/image.tcc>", "", False),
        ("<lib/old.h>", "", False),
    ],
)
def test_a_new_include_of_an_own_header_that_never_was(releases, differ, header, config, is_found):
    old = "include/lib/a.h: lib/image.h; include/lib/image.h: <lib/old.h>"
    new = old.replace("a.h:", f"a.h: {header}")
    before, after = releases(old, new, f'[source]\npublic = ["include/**"]\n{config}')
    said = differ("check", after, "--against", before, "--strict", code=int(is_found)).stdout
    assert (f"includes {header}, which looks like the project's own" in said) == is_found


def test_an_umbrella_is_advised_and_not_its_parts(notes):
    parts = [f"p{number}.h" for number in range(9)]
    rest = "; ".join([f"include/all.h: {' '.join(parts)} <map>", *(f"include/{p}:" for p in parts)])
    advice = notes(f"include/a.h: all.h; {rest}", f"include/a.h:; {rest}")["advice"]
    assert [row["include"] for row in advice] == ["<all.h>", "<map>"]


@pytest.mark.parametrize(("unread", "is_sure"), [("", True), ("a.tcc", False)])
def test_an_all_clear_says_no_more_than_was_judged(releases, differ, unread, is_sure):
    sides = releases(f"include/a.h: {unread}", f"include/a.h: {unread} <map>")
    said = differ("notes", *sides, "--no-names", "-f", "markdown").stdout
    assert "declares was not compared" in said and ("as far as" in said) is not is_sure
    assert ("include all that they did" in differ("notes", *sides).stdout) is is_sure


@pytest.mark.parametrize(("has_listings", "harmless"), [("YES", ["empty.h"]), ("NO", [])])
def test_only_listings_show_that_an_include_loses_no_name(tmp_path, differ, has_listings, harmless):
    files = {"fwd.h": "class Widget;\n", "empty.h": "", "a.h": "#include <map>\nint f();\n"}
    lines = '#include "fwd.h"\n#include "empty.h"\n'
    options = {"GENERATE_XML": "YES", "GENERATE_HTML": "NO", "XML_PROGRAMLISTING": has_listings}
    old = build(tmp_path / "old", files | {"a.h": lines + files["a.h"]}, **options)
    new = build(tmp_path / "new", files, **options)
    names = differ("notes", old, new, "--names", "-f", "json").json["names"]
    assert [edge["target"] for edge in names["harmless"]] == harmless


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"XML_PROGRAMLISTING": "NO"},
        {"GENERATE_XML": "NO", "GENERATE_HTML": "YES"},
        {"GENERATE_XML": "NO", "GENERATE_HTML": "YES", "EXTRACT_ALL": "NO"},
    ],
)
def test_a_header_of_the_platform_is_not_its_namesake_in_the_project(releases, options):
    namesakes = "i/net/time.h: <time.h>; i/net/a.h: <time.h> signal.h; i/net/signal.h:"
    others = "i/log.h: <time.h> <sys/mman.h>; i/x/sys/mman.h:; j/errno.h:; j/k/b.h:"
    docs, _ = releases(f"{namesakes}; {others}; u.h: <k/b.h> <errno.h>", "a.h:", **options)
    graph = api.read_source(docs)
    own = {edge for edge in graph.edges() if edge.target in graph.files}
    assert own == {("i/net/a.h", "i/net/signal.h"), ("u.h", "j/k/b.h"), ("u.h", "j/errno.h")}


def test_a_project_that_is_a_platform_includes_its_own_headers(releases):
    names = "time.h stdio.h errno.h signal.h unistd.h".split()
    lines = " ".join(f"<{name}>" for name in names)
    docs, _ = releases("; ".join([f"src/a.c: {lines}", *(f"include/{n}:" for n in names)]), "a.h:")
    assert {i.target for i in api.read_source(docs).files["src/a.c"].includes} == {
        f"include/{name}" for name in names
    }


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("src/g{0}/f{1}.h", "include/m{2}/f{1}.h", "int f{1}();"),
        ("src/m{1}/api.h", "libs/m{1}/include/api.h", "#include <map>\nstruct Engine{1} {{}};"),
    ],
)
def test_a_reorganisation_is_moves_and_no_collapse(tmp_path, old, new, text):
    def side(name, path, **options):
        files = {path.format(n % 3, n, n % 5): text.format(0, n) + "\n" for n in range(60)}
        files["main.c"] = "#include <x>\n"
        return build(tmp_path / name, files, GENERATE_XML="YES", GENERATE_HTML="NO", **options)

    changes = api.diff(side("old", old), side("new", new))
    assert {move[:2] for move in changes.moves} == {
        tuple(path.format(n % 3, n, n % 5) for path in (old, new)) for n in range(60)
    }
    bare = {"XML_PROGRAMLISTING": "NO"}
    assert not api.diff(side("a", old, **bare), side("b", new, **bare)).collapsed
