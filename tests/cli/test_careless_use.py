"""Closed streams, odd arguments and lost folders: none of them is a bug in differ."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from differ.cli.main import explain
from differ.errors import DifferError
from tests.support.doxygen import ROOT
from tests.support.graphs import write_graph
from tests.support.process import DIFFER, environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the system is not Linux")
LATIN_1 = os.fsdecode(b"caf\xe9")
FAILING_CHECK = "differ check new.json --against old.json"


@pytest.fixture
def shell(tmp_path):
    """Runs bash beside two graphs, of which the new one has a cycle."""
    write_graph(tmp_path / "old.json", "a.h: b.h")
    write_graph(tmp_path / "new.json", "a.h: b.h; b.h: a.h")

    def run(script, **streams):
        return subprocess.run(
            ["bash", "-c", f'differ() {{ {DIFFER} "$@"; }}; {script}'],
            cwd=tmp_path,
            env=environment(),
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
        )

    return run


@pytest.mark.parametrize(
    ("script", "code"),
    [
        (f"{FAILING_CHECK} >&-", 1),
        (f"{FAILING_CHECK} <&- >&- 2>&-", 1),
        ("differ --help >&-", 0),
        ("differ snapshot old.json -v >&- 2>&- && differ verify", 0),
        ("differ snapshot old.json -v 2>/dev/full", 0),
        ("differ show nowhere 2>&-", 2),
        ("differ show nowhere 2>/dev/full", 2),
        ("differ chek 2>/dev/full", 2),
        ("differ demo >&- 2>&-", 0),
    ],
)
def test_a_closed_stream_or_a_full_log_changes_no_exit_code(shell, script, code):
    done = shell(script)
    assert (done.returncode, done.stderr) == (code, "")
    assert "error" not in done.stdout


@pytest.mark.parametrize(
    ("script", "code"), [(FAILING_CHECK, 1), ("differ --help", 0), ("differ completion zsh", 0)]
)
def test_a_reader_that_has_left_changes_no_exit_code(shell, script, code):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        done = shell(script, stdout=pipe)
    assert (done.returncode, done.stderr) == (code, "")


@pytest.mark.parametrize("script", [FAILING_CHECK, "differ --help", "differ demo"])
def test_a_full_standard_output_is_an_error(shell, script):
    done = shell(f"{script} >/dev/full")
    assert done.returncode == 2
    assert "error: Cannot write to standard output: No space left on device\nhint:" in done.stderr


def test_a_deleted_current_folder_is_named(shell):
    done = shell("mkdir gone; cd gone; rmdir ../gone; differ show $OLDPWD/old.json -o report")
    assert done.returncode == 2 and "The current folder no longer exists" in done.stderr


@pytest.mark.parametrize(
    ("command", "formats"),
    [
        (["show", LATIN_1], "json dot mermaid graphml"),
        (["diff", LATIN_1, LATIN_1], "json markdown html dot mermaid csv svg"),
        (["notes", LATIN_1, LATIN_1], "json markdown html"),
        (
            ["check", LATIN_1, "--against", LATIN_1],
            "json markdown html sarif junit gitlab github",
        ),
    ],
    ids=["show", "diff", "notes", "check"],
)
def test_a_name_that_is_not_utf_8_gives_utf_8_in_every_format(differ, tmp_path, command, formats):
    shutil.copytree(ROOT / "differ" / "demo" / "builds" / "1.0", tmp_path / LATIN_1)
    reports = [f"--report={format}=out/{format}" for format in formats.split()]
    assert "caf\\udce9" in differ(*command, *reports).stdout
    texts = {file.name: file.read_text("utf-8") for file in (tmp_path / "out").iterdir()}
    assert sorted(texts) == sorted(formats.split())
    json.dumps(json.loads(texts["json"]), ensure_ascii=False).encode()  # no lone surrogate either


@pytest.mark.parametrize("command", [["show"], ["log", "--config"], ["log"], ["log", "--format"]])
def test_an_argument_cannot_forge_a_line_of_a_message(differ, command):
    error = differ(*command, f"x\n::error::forged\r\x1b[2J{LATIN_1}", code=2).stderr
    assert "x\\n::error::forged\\r\\x1b[2Jcaf" in error


def test_each_detail_of_an_error_has_one_line():
    error = DifferError("2 mistakes:", "Mend\nthem.", details=["a\nhint: b", "c"])
    assert explain(error) == "error: 2 mistakes:\n  a\\nhint: b\n  c\nhint: Mend\\nthem.\n"
