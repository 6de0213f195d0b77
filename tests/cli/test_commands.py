"""The commands, as a user runs them."""

import json
import os
import pty
import re
import select
import shutil
import subprocess
import sys
import tomllib
from functools import partial

import jsonschema
import pytest

from differ.cli.main import COMMANDS
from differ.cli.schema import schema
from tests.support.doxygen import ROOT, build, run_doxygen
from tests.support.graphs import write_graph
from tests.support.process import DIFFER, environment

KILN = ROOT / "examples" / "kiln"


@pytest.fixture
def stored(differ, tmp_path):
    """The two releases of the example, as snapshots and as folders."""
    for version in ("1.0", "1.1"):
        shutil.copytree(ROOT / "differ" / "demo" / "builds" / version, tmp_path / f"docs-{version}")
        differ("snapshot", f"docs-{version}", "--name", version)


def test_each_command_has_an_example_in_its_help(differ):
    for command in COMMANDS:
        text = differ(command, "--help").stdout
        assert f"differ {command}" in text.partition("Example")[2] and "--config" in text
    assert re.fullmatch(r"differ \d+\.\d+\.\d+\n", differ("--version").stdout)


def test_real_output_follows_the_schemas(stored, differ, tmp_path):
    (tmp_path / "site").mkdir()
    for version in ("1.0", "1.1"):
        (tmp_path / "site" / version).symlink_to(tmp_path / f"docs-{version}")
    runs = {
        "graph": ("show latest", 0),
        "diff": ("diff", 0),
        "check": ("check 1.1 --against 1.0 --all", 1),
        "notes": ("notes 1.0 1.1", 0),
        "log": ("log", 0),
        "why": ("why kiln.h vector", 0),
        "dependents": ("dependents color.h", 0),
        "history": ("history image.h", 0),
        "status": ("status", 1),
        "verify": ("verify", 0),
        "watch": ("watch site --layout releases --once --store other", 0),
    }
    for name, (command, code) in runs.items():
        output = differ(*command.split(), "--format", "json", code=code).json
        jsonschema.validate(output, differ("schema", name).json)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(
                {k: v for k, v in output.items() if k != "schema"}, json.loads(schema(name))
            )


def test_the_shipped_configuration_is_valid_with_every_comment_turned_on(differ, tmp_path):
    text = re.sub(r"^# (?=\[|\w+ = )", "", (ROOT / "config.toml").read_text(), flags=re.M)
    (tmp_path / "differ.toml").write_text(text)
    differ("log")
    table = json.loads(json.dumps(tomllib.loads(text), default=str))
    jsonschema.validate(table, json.loads(schema("config")))
    assert table["rule"] and table["waiver"] and table["sink"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"source": {"pth": "x"}}, json.loads(schema("config")))


def test_the_shipped_configuration_works_as_it_is(differ):
    differ("watch", "--once", "--config", ROOT / "config.toml", "--store", "store")
    assert "13 files" in differ("log", "--store", "store").stdout


SLOW = """import time
from differ.cli import main, progress
from differ.doxygen.readers import pages
from differ.report import graph

def slowly(work, seconds):
    return lambda *arguments: time.sleep(seconds) or work(*arguments)

progress._PATIENCE = 0
pages._page_excerpt = slowly(pages._page_excerpt, 0.1)
graph.GRAPH_FORMATS["text"] = slowly(graph.GRAPH_FORMATS["text"], 1)
main.main()"""


def test_long_work_shows_progress_on_a_terminal_and_not_in_a_pipe(tmp_path):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", SLOW, "show", ROOT / "differ" / "demo" / "builds" / "1.0"]
    run = partial(subprocess.run, command, cwd=tmp_path, env=environment(TERM="xterm"), check=True)
    shown = run(stderr=terminal, stdout=subprocess.PIPE)
    drawn = b""
    while select.select([screen], [], [], 0)[0]:
        drawn += os.read(screen, 1 << 16)
    assert b"Reading pages" in drawn and b"Working" in drawn
    assert drawn.index(b"\x1b[?25h") < drawn.index(b"Reading pages")  # the cursor stays
    piped = run(capture_output=True)
    assert (piped.stdout, piped.stderr) == (shown.stdout, b"")


def test_every_mistake_in_the_configuration_is_reported_at_once(differ, tmp_path):
    (tmp_path / "differ.toml").write_text(
        '[source]\nlayuot = "single"\npublic = "include/**"\n[watch]\nsettle = -1\n'
        '[[rule]]\nname = "a"\nkind = "forbiden"\n[[waiver]]\nrule = "a"\n'
    )
    error = differ("log", code=2).stderr
    for part in (
        "5 mistakes",
        'did you mean "layout"',
        "source.public",
        "watch.settle",
        '"forbidden"',
        "waiver[1].reason",
    ):
        assert part in error


def test_which_configuration_is_used(differ, tmp_path):
    def store_used(*arguments, **env):
        return re.search(
            r"The store (\S+)", differ("show", "@x", *arguments, env=env, code=2).stderr
        )[1]

    (tmp_path / "config.toml").write_text('title = "A Hugo site"\n[store]\npath = "hugo"')
    assert store_used() == "snapshots"
    (tmp_path / "sub").mkdir()
    for name in ("config.toml", "differ.toml", "sub/env.toml", "sub/flag.toml"):
        (tmp_path / name).write_text(f'differ = 1\n[store]\npath = "{name[-8:-5]}"')
        assert store_used() == ("fig" if name == "config.toml" else "fer")
    assert store_used(DIFFER_CONFIG="sub/env.toml") == "sub/env"
    assert store_used("--config", "sub/flag.toml", DIFFER_CONFIG="sub/env.toml") == "sub/lag"
    assert store_used("--store", "here") == "here"


@pytest.mark.parametrize(
    ("command", "cure"),
    [
        ("snapshot nowhere", "does not exist"),
        ("snapshot empty", "no Doxygen output"),
        ("snapshot", "differ init"),
        ("chek", 'did you mean "check"'),
        ("snapshot bad.json", "not a valid graph JSON"),
        ("snapshot notes.txt", "not an include map"),
        ("check good.json --against v9", "v9 does not exist"),
        ("check good.json", "no baseline"),
        ("diff good.json good.json --format yaml", "not one of"),
        ("diff good.json good.json --output empty", "Cannot write"),
        ("log --output snapshots/differ.db", "a store's database"),
        ("watch empty --once --store elsewhere", "no Doxygen output"),
        ("why a.h nothing.h --in good.json", "has no nothing.h"),
        ("log --config nowhere.toml", "Cannot read the configuration"),
    ],
)
def test_bad_input_exits_2_with_the_cause_and_stores_nothing(differ, tmp_path, command, cure):
    (tmp_path / "empty").mkdir()
    (tmp_path / "bad.json").write_text('{"schema": "differ.graph/1", "files": [{"path": 1}]}')
    (tmp_path / "notes.txt").write_text("hello")
    write_graph(tmp_path / "good.json", "a.h: <x>")
    assert cure in differ(*command.split(), code=2).stderr
    assert not (tmp_path / "snapshots").exists()


def test_exit_code_and_a_path_winning_over_a_name(stored, differ, tmp_path):
    differ("diff", "--exit-code", code=1)
    assert "No changes" in differ("diff", "1.0", "docs-1.0", "--exit-code").stdout
    (tmp_path / "docs-1.1").rename(tmp_path / "1.0")
    differ("diff", "1.0", "1.1", "--exit-code")
    differ("diff", "@1.0", "1.1", "--exit-code", code=1)


def test_a_committed_baseline_gives_the_same_diff(stored, differ):
    differ("show", "1.0", "-f", "json", "-o", "snapshots/v1.json")
    direct, through_file = (differ("diff", old, "1.1", "-f", "json").json for old in ("1.0", "v1"))
    assert direct | {"old": None} == through_file | {"old": None}


def test_graph_json_needs_only_the_keys_of_the_contract(differ, tmp_path):
    def write(name, *targets):
        includes = [{"target": target, "external": True} for target in targets]
        files = [{"path": "a.h", "coverage": "complete", "includes": includes}]
        (tmp_path / name).write_text(
            json.dumps({"schema": "differ.graph/1", "files": files, "warnings": []})
        )

    write("old.json", "map")
    write("new.json", "map", "vector")
    edges = differ("diff", "old.json", "new.json", "-f", "json").json["edges"]
    assert edges["added"] == [{"source": "a.h", "target": "vector", "external": True, "when": None}]


def test_why_dependents_and_history(stored, differ):
    assert differ("why", "kiln.h", "<cstdint>", "-f", "json").json["chain"] == [
        "include/kiln/kiln.h",
        "include/kiln/image.h",
        "include/kiln/color.h",
        "<cstdint>",
    ]
    assert differ("why", "color.h", "string", "--in", "1.0", "-f", "json").json["status"] == "none"
    assert differ("dependents", "cache.h", "-f", "json").json["direct"] == ["src/pipeline.h"]
    events = differ("history", "codec.h", "png.h", "-f", "json").json["events"]
    assert events == [{"snapshot": "1.1", "change": "added", "target": "<png.h>"}]
    assert "removed" in differ("history", "include/kiln/image.h").stdout


@pytest.mark.parametrize("part", ["xml", "html"])
def test_findings_have_the_includes_line_and_the_repositorys_path(differ, tmp_path, part):
    old = build(tmp_path / "1", "lib/a.h: <x> lib/b.h; lib/b.h:", GENERATE_XML="YES")
    new = build(tmp_path / "2", "lib/a.h: <x> lib/b.h; lib/b.h: <y> <z> a.h", GENERATE_XML="YES")
    (tmp_path / "differ.toml").write_text('[check.repository]\n"lib/" = "third_party/lib/"')
    differ(
        "check",
        new / part,
        "--against",
        old / part,
        "--report",
        "gitlab=a.json",
        "--report",
        "junit=out/b.xml",
        code=1,
    )
    location = json.loads((tmp_path / "a.json").read_text())[0]["location"]
    assert location == {"path": "third_party/lib/b.h", "lines": {"begin": 3}}
    assert "third_party/lib/b.h:3" in (tmp_path / "out" / "b.xml").read_text()


@pytest.mark.parametrize(
    ("mapping", "expected"),
    [
        ('"lib" = "x"', ["library/a.h", "x/a.h"]),
        ('"lib" = "x"\n"" = "y"', ["x/a.h", "y/library/a.h"]),
        ('"lib/a.h" = "x/b.h"', ["library/a.h", "x/b.h"]),
    ],
)
def test_only_whole_folders_are_mapped_to_the_repositorys(differ, tmp_path, mapping, expected):
    write_graph(tmp_path / "old.json", "lib/a.h: <map>; library/a.h: <map>")
    write_graph(tmp_path / "new.json", "lib/a.h: <map> <x.h>; library/a.h: <map> <y.h>")
    rule = '[[rule]]\nname = "r"\nkind = "forbidden"\nfrom = ["**"]\nto = ["<x.h>", "<y.h>"]'
    (tmp_path / "differ.toml").write_text(f"[check.repository]\n{mapping}\n{rule}")
    found = differ("check", "new.json", "--against", "old.json", "-f", "gitlab", code=1).json
    assert sorted(each["location"]["path"] for each in found) == expected


def test_long_paths_stay_whole_in_an_ascii_pipe(differ, tmp_path):
    one, two = ("very/" * 30 + f"größe_{n}.h" for n in (1, 2))
    write_graph(tmp_path / "old.json", f"a.h: {one} <x>; {two}:")
    write_graph(tmp_path / "new.json", f"a.h: {two} <x>; {one}:")
    text = differ(
        "diff", "old.json", "new.json", env={"PYTHONIOENCODING": "ascii", "COLUMNS": "40"}
    ).stdout
    assert text.isascii() and "\x1b" not in text
    for sign, path in (("-", one), ("+", two)):
        assert f"{sign} {path.encode('ascii', 'backslashreplace').decode()}" in text


@pytest.mark.parametrize(("variables", "has_colour"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_unless_told_otherwise(stored, tmp_path, variables, has_colour):
    screen, terminal = pty.openpty()
    env = environment(TERM="xterm", **variables)
    subprocess.run(
        [DIFFER, "notes", "1.0", "1.1"], cwd=tmp_path, env=env, stdout=terminal, check=True
    )
    shown = os.read(screen, 1 << 16)
    os.close(screen), os.close(terminal)
    assert b"MAY BREAK" in shown and (b"\x1b[" in shown) == has_colour


def test_bash_completes_commands_and_options(tmp_path):
    script = f"""eval "$({DIFFER} completion bash)"
    COMP_WORDS=(differ check --ag); COMP_CWORD=2; _differ_completion {DIFFER}; echo $COMPREPLY"""
    assert (
        subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout
        == "--against\n"
    )


def test_init_finds_the_output_and_leads_to_a_failing_check(differ, tmp_path):
    shutil.copytree(KILN / "1.0", tmp_path, dirs_exist_ok=True)
    run_doxygen(tmp_path, tmp_path / "build" / "docs", STRIP_FROM_PATH="/nowhere")
    assert "12 files" in differ("init").stdout
    source = tomllib.loads((tmp_path / "differ.toml").read_text())["source"]
    assert source == {
        "path": "build/docs",
        "layout": "single",
        "strip": [f"{tmp_path}/"],
        "public": ["include/**"],
    }
    assert "exists already" in differ("init", code=2).stderr
    differ("show", "-f", "json", "-o", "snapshots/baseline.json")
    differ("check", "--against", "baseline")
    (tmp_path / "include" / "kiln" / "resize.h").unlink()
    run_doxygen(tmp_path, tmp_path / "build" / "docs", STRIP_FROM_PATH="/nowhere")
    assert (
        "include/kiln/resize.h is gone from the docs"
        in differ("check", "--against", "baseline", code=1).stdout
    )


def test_init_recognises_releases(differ, tmp_path):
    shutil.copytree(ROOT / "differ" / "demo" / "builds", tmp_path / "site")
    differ("init")
    source = tomllib.loads((tmp_path / "differ.toml").read_text())["source"]
    assert (source["path"], source["layout"]) == ("site", "releases")
    assert "13 files" in differ("show").stdout


def test_the_api_is_lazy_and_whole(tmp_path):
    program = """import sys, differ
assert not {'lxml', 'networkx', 'rich'} & sys.modules.keys()
assert all(getattr(differ, name) for name in differ.__all__)
print(*differ.to_networkx(differ.read_source(sys.argv[1])).successors('src/cache.h'))"""
    build = ROOT / "differ" / "demo" / "builds" / "1.0"
    done = subprocess.run(
        [sys.executable, "-c", program, build], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.stdout == "<map> include/kiln/image.h\n", done.stderr
