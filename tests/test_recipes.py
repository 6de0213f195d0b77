"""The CI recipes: linted, and their shell steps run in clones like each service's."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from tests.support.doxygen import ROOT, run_doxygen
from tests.support.plain import GIT_SETTINGS
from tests.support.process import environment, run_differ
from tests.support.tools import conda_program, program

BIN = Path(sys.executable).parent
RECIPES = ROOT / "examples" / "ci"
HEADER = "include/kiln/resize.h"
SERVICES = pytest.mark.parametrize("service", ["github", "gitlab"])


def bash(script, folder, **variables):
    """Runs a script with the options that both services give their shell."""
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=folder,
        env=environment(PATH=f"{BIN}:{os.environ['PATH']}", **GIT_SETTINGS, **variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def succeed(script, folder):
    done = bash(script, folder)
    assert done.returncode == 0, done.stdout
    return done.stdout.strip()


class Recipe(NamedTuple):
    script: str  # all but the installation
    variables: dict[str, str]
    depth: int  # of the clone; 0 is all history, with the tags


def read_recipe(name):
    document = yaml.safe_load((RECIPES / f"{name}.yml").read_text())
    if name.startswith("github"):
        checkout, _install, *steps = document["jobs"]["check"]["steps"]
        (script,) = (step["run"] for step in steps if "run" in step)
        return Recipe(script, document["env"], checkout["with"]["fetch-depth"])
    job = document[name.replace("gitlab", "include-graph")]
    return Recipe("\n".join(job["script"]), job["variables"], int(job["variables"]["GIT_DEPTH"]))


class Project:
    """The example library in a repository, which stands for the one on the service."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, script):
        return succeed(script, self.folder)

    def commit(self, script, branch="main"):
        """Commits what the script changes. A new branch starts from main."""
        self.run(f"git switch -q {branch} || git switch -qc {branch} main")
        self.run(f"{script}\ngit add -A; git commit -q --allow-empty -m {branch}")

    def delete_header(self, branch="main"):
        self.commit(
            f"rm {HEADER}; grep -rl resize.h include src | xargs sed -i /resize.h/d", branch
        )

    def change_a_source(self, branch="main"):
        self.commit("echo '// A remark.' >> src/png.cpp", branch)

    def request(self, service, branch, *, exits, merged_result=False, depth=None):
        """Runs the recipe for a request to merge the branch into main."""
        variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": self.run(f"git merge-base main {branch}")}
        self.run(f"git switch -q --detach {branch}")
        if service == "github" or merged_result:
            self.run(f"git switch -q --detach main; git merge -q --no-ff -m merge {branch}")
            variables["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = self.run("git rev-parse main")
        return self._job(read_recipe(service), exits, depth, variables)

    def release(self, service, *, exits, depth=None):
        """Runs the release recipe on main."""
        self.run("git switch -q main")
        return self._job(read_recipe(f"{service}-release"), exits, depth, {})

    def _job(self, recipe, exits, depth, variables):
        """Runs a recipe on HEAD in a clone of its own, and returns that clone."""
        runner = Path(tempfile.mkdtemp(prefix="a runner ", dir=self.folder.parent))
        clone, temporary, commit = runner / "kiln", runner / "temp", self.run("git rev-parse HEAD")
        temporary.mkdir()
        depth = depth or recipe.depth
        succeed(
            f"""git init -q kiln; cd kiln; git remote add origin {self.folder.as_uri()}
            git fetch -q {f"--no-tags --depth={depth}" if depth else "--tags"} origin {commit}
            git checkout -q --detach {commit}""",
            runner,
        )
        variables |= dict.fromkeys(["GITHUB_SHA", "CI_COMMIT_SHA"], commit)
        variables |= dict.fromkeys(["RUNNER_TEMP", "TMPDIR"], str(temporary))
        variables |= dict.fromkeys(["GITHUB_WORKSPACE", "CI_PROJECT_DIR"], str(clone))
        variables["GITHUB_STEP_SUMMARY"] = str(clone / "summary.md")
        done = bash(recipe.script, clone, **recipe.variables, **variables)
        assert done.returncode == exits, done.stdout
        assert succeed("git rev-parse HEAD", clone) == commit
        return clone


@pytest.fixture(scope="session")
def configured_example(made_once):
    def configure(folder):
        shutil.copytree(ROOT / "examples" / "kiln" / "1.0", folder, dirs_exist_ok=True)
        run_doxygen(folder, folder / "build" / "docs")
        run_differ("init", cwd=folder)
        shutil.rmtree(folder / "build")

    return made_once("configured-example", configure)


@pytest.fixture
def project(configured_example, tmp_path):
    program("git")
    project = Project(shutil.copytree(configured_example, tmp_path / "origin"))
    project.run("git init -q -b main; git add -A; git commit -qm start")
    return project


def verdict_of(clone):
    """Returns the report that a job shows on the service: the step summary, or the tests."""
    (report,) = (file for file in (clone / "summary.md", clone / "junit.xml") if file.exists())
    assert (clone / "differ.html").exists() and str(clone.parent) not in report.read_text()
    return report.read_text()


def annotated_lines(clone):
    if (clone / "code-quality.json").exists():
        places = [i["location"] for i in json.loads((clone / "code-quality.json").read_text())]
        return [(place["path"], place["lines"]["begin"]) for place in places]
    (run,) = json.loads((clone / "differ.sarif").read_text())["runs"]
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    return [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places]


@pytest.mark.parametrize("name", ["github.yml", "github-release.yml"])
def test_the_github_recipes_pass_their_linters(name):
    succeed(f"check-jsonschema --builtin-schema vendor.github-workflows {name}", RECIPES)
    succeed(f"{conda_program('actionlint', 'actionlint')} {name}", RECIPES)


def test_the_gitlab_recipes_pass_their_schema_alone_and_in_one_file(tmp_path):
    recipes = sorted(RECIPES.glob("gitlab*.yml"))
    (tmp_path / "both.yml").write_text("".join(recipe.read_text() for recipe in recipes))
    succeed(
        f"check-jsonschema --builtin-schema vendor.gitlab-ci gitlab*.yml {tmp_path}/both.yml",
        RECIPES,
    )


def gitlab_jobs(document, source, **variables):
    """Returns the jobs of a pipeline, as GitLab's manual on `workflow` and `rules` has it."""
    variables = {"PIPELINE_SOURCE": source, "DEFAULT_BRANCH": "main", **variables}

    def admits(rules):
        for rule in rules:
            test = re.sub(r"\$CI_(\w+)", r"get('\1')", rule.get("if", "True"))
            if eval(test.replace("&&", "and"), {"get": variables.get}):
                return rule.get("when") != "never"
        return False

    jobs = dict(document)
    workflow = jobs.pop("workflow", None)
    if workflow and not admits(workflow["rules"]):
        return set()
    by_default = bool(workflow) or source != "merge_request_event"
    return {
        n for n, job in jobs.items() if (admits(job["rules"]) if "rules" in job else by_default)
    }


def test_the_gitlab_recipes_cost_no_pipeline_the_projects_own_jobs():
    text = "".join(recipe.read_text() for recipe in RECIPES.glob("gitlab*.yml"))
    jobs = partial(gitlab_jobs, yaml.safe_load(text) | {"own": {}})
    requested = {"COMMIT_BRANCH": "topic", "OPEN_MERGE_REQUESTS": "kiln!1"}
    assert jobs("merge_request_event", OPEN_MERGE_REQUESTS="kiln!1") == {"own", "include-graph"}
    assert jobs("push", **requested) == set()
    assert jobs("push", COMMIT_BRANCH="topic") == jobs("schedule", **requested) == {"own"}
    assert jobs("push", COMMIT_REF_PROTECTED="true", **requested) == {"own"}
    assert jobs("push", COMMIT_BRANCH="main") == {"own", "include-graph-target"}
    assert jobs("push", COMMIT_TAG="v1.0") == {"own", "include-graph-release"}


def test_the_pull_request_recipe_suits_forks_and_private_repositories():
    text = (RECIPES / "github.yml").read_text()
    assert "vars." not in text and "secrets." not in text
    workflow = yaml.safe_load(text)
    assert workflow["permissions"]["actions"] == "read"
    steps = workflow["jobs"]["check"]["steps"]
    (upload,) = (step for step in steps if "upload-sarif" in step.get("uses", ""))
    assert upload["continue-on-error"] and "env.CODE_SCANNING" in upload["if"]


@SERVICES
def test_a_deleted_header_fails_its_own_request_and_no_later_one(project, service):
    project.run("git tag v1.0")
    project.delete_header("deletion")
    assert HEADER in verdict_of(project.request(service, "deletion", exits=1))
    project.run("git switch -q main; git merge -q --no-ff -m merge deletion")
    project.change_a_source("unrelated")
    assert annotated_lines(project.request(service, "unrelated", exits=0)) == []


@pytest.mark.parametrize(
    ("service", "merged_result"), [("github", True), ("gitlab", False), ("gitlab", True)]
)
def test_a_request_is_not_blamed_for_what_its_target_did_since(project, service, merged_result):
    project.change_a_source("behind")
    project.delete_header()
    project.commit("echo '#include <vector>' > include/kiln/queue.h")
    project.request(service, "behind", exits=0, merged_result=merged_result)


@SERVICES
def test_every_commit_of_a_request_counts_in_a_shallow_clone(project, service):
    project.delete_header("long")
    project.change_a_source("long")
    project.change_a_source("long")
    assert HEADER in verdict_of(project.request(service, "long", exits=1, depth=2))


@SERVICES
def test_a_finding_has_the_repositorys_path_and_line(project, service):
    project.commit("""echo '#include "pipeline.h"' >> src/cache.h""", "cycle")
    last_line = len((project.folder / "src/cache.h").read_text().splitlines())
    assert annotated_lines(project.request(service, "cycle", exits=1)) == [
        ("src/cache.h", last_line)
    ]


@SERVICES
def test_the_request_that_adopts_differ_is_checked(project, service):
    project.commit("git rm -q differ.toml")
    project.commit("git checkout main~1 -- differ.toml", "adoption")
    project.request(service, "adoption", exits=0)
    project.delete_header("adoption")
    project.request(service, "adoption", exits=1)


@SERVICES
def test_a_waiver_lets_a_deletion_pass_until_its_release(project, service):
    project.run("git tag v1.0")
    project.delete_header("deletion")
    waiver = f'[[waiver]]\nrule = "keeps-public-paths"\nsource = "{HEADER}"\nreason = "Unused."'
    project.commit(f"echo '{waiver}' >> differ.toml", "deletion")
    project.request(service, "deletion", exits=0)
    project.run("git switch -q main; git merge -q deletion")
    project.change_a_source("unrelated")
    project.request(service, "unrelated", exits=0)
    project.release(service, exits=0)


@SERVICES
def test_a_project_with_no_earlier_release_passes_unchecked(project, service):
    assert not (project.release(service, exits=0) / "differ.html").exists()
    project.delete_header()
    project.run("git tag v1.0")
    assert not (project.release(service, exits=0) / "differ.html").exists()


@SERVICES
@pytest.mark.parametrize("depth", [None, 1], ids=["whole", "shallow"])
def test_a_release_is_checked_against_the_one_before(project, service, depth):
    project.run("git tag -a v1.0 -m release")
    project.delete_header()
    project.run(
        "for t in v2.0-rc1 v2.0-RC2 v2.0.dev3 nightly nightly-20260101; do git tag $t; done"
    )
    project.change_a_source()
    project.run("git tag v2.0; git tag v2")
    assert HEADER in verdict_of(project.release(service, exits=1, depth=depth))
    project.change_a_source()
    assert HEADER not in verdict_of(project.release(service, exits=0, depth=depth))


@SERVICES
def test_a_release_that_was_tagged_on_a_branch_of_its_own_counts(project, service):
    for version in ("1.9", "1.10"):
        project.change_a_source(f"release-{version}")
        project.run(f"git tag v{version}")
    project.delete_header()
    verdict = verdict_of(project.release(service, exits=1))
    assert HEADER in verdict and "v1.9" not in verdict


def test_the_pre_commit_hook_stops_a_commit_that_breaks_a_rule(project):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert hook["pass_filenames"] is False and hook["always_run"]  # a deletion has no file name
    script = project.folder / ".git/hooks/pre-commit"
    script.write_text(f"#!/bin/sh\nexec {hook['entry']}\n")
    script.chmod(0o755)
    project.change_a_source()
    done = bash(f"git rm -q {HEADER}; git commit -m deletion", project.folder)
    assert done.returncode == 1 and HEADER in done.stdout


def test_the_cmake_recipe(project):
    program("cmake")
    program("make")
    lines = ["cmake_minimum_required(VERSION 3.18)", "project(kiln NONE)", "enable_testing()"]
    (project.folder / "CMakeLists.txt").write_text(
        "\n".join([*lines, f"include({RECIPES}/differ.cmake)"])
    )
    project.run("cmake -B build; make -C build include-baseline; ctest --test-dir build")
    assert HEADER in project.run(f"rm {HEADER}; ! ctest --test-dir build --output-on-failure")
