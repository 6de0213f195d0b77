"""The manual's commands, configurations and links."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

import differ as api
from differ.rules.kinds import AnyRule
from tests.support.doxygen import ROOT
from tests.support.process import environment
from tests.support.tools import program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BIN = Path(sys.executable).parent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


SAMPLE = "".join(blocks(ROOT / "docs" / "sample.md", "sh"))  # what the other pages start from


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.fixture
def shell(tmp_path):
    """Runs a script in a fresh copy of the example's release 1.0."""
    shutil.copytree(ROOT / "examples" / "kiln", tmp_path, dirs_exist_ok=True)
    program("doxygen")

    def run(script):
        env = environment(PATH=f"{BIN}:{os.environ['PATH']}")
        done = subprocess.run(
            ["bash", "-exc", script], cwd=tmp_path / "1.0", env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    return run


@pages_with("sh")
def test_the_commands_work(page, shell):
    script = "".join(blocks(page, "sh"))
    is_rule = page.parent.name == "rules"
    if is_rule:
        script = f"cat >differ.toml <<'END'\n{blocks(page, 'toml')[0]}END\n{script}"
    if page.stem != "sample":
        script = SAMPLE + script
    for name in re.findall(r"\b(?:git|dot|tar)\b", script):
        program(name)
    failing = r'code=0; \1 || code=$?; test "$code" = 1'
    printed = shell(re.sub(r"^(.*?) +# exits 1.*", failing, script, flags=re.M))
    assert blocks(page, "text")[0] in printed if is_rule else printed


def test_each_rule_has_a_page_with_a_finding():
    pages = {page.stem for page in PAGES if page.parent.name == "rules" and blocks(page, "sh")}
    assert pages == {kind.__struct_config__.tag for kind in get_args(AnyRule)}


@pages_with("python")
def test_the_programs_work(page, shell):
    assert "closing a cycle" in shell(
        f"{SAMPLE}python - <<'END'\n{''.join(blocks(page, 'python'))}END"
    )


@pages_with("toml")
def test_the_configurations_load(page, tmp_path):
    for block in blocks(page, "toml"):
        (tmp_path / "differ.toml").write_text(block)
        assert api.load_config(tmp_path / "differ.toml").differ == 1


def test_the_readme_shows_the_demos_real_report(differ):
    assert differ("demo", "breaks").stdout.startswith(blocks(ROOT / "README.md", "text")[0])


def test_the_manual_shows_the_demos_real_report(differ):
    assert differ("demo").stdout.startswith(blocks(ROOT / "docs" / "reports.md", "text")[0])


def test_the_architecture_names_only_files_that_exist():
    text = (ROOT / "docs" / "architecture.md").read_text()
    named = re.findall(r"`([\w/-]+(?:/|\.(?:py|js|json|md)))`", text)
    assert len(named) > 50
    assert [n for n in named if not (ROOT / n).exists() and not (ROOT / "differ" / n).exists()] == [
        "armnn/",
        "sites/",
    ]


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / path if path else page).read_text(errors="replace")
            headings = re.findall(r"^#+ (.*)", text.lower(), re.M)
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
            assert not anchor or anchor in anchors, (page, anchor)
