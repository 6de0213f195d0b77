"""Projects of plain sources, and repositories of them."""

import os
import shutil
import subprocess

from msgspec.structs import replace

import differ
from tests.support.doxygen import sources, write_project
from tests.support.tools import program

GIT_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "ci" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "ci@example.org" for role in ("AUTHOR", "COMMITTER")},
}


def write(folder, files):
    """Writes `{path: text}`, or `a.h: b.h <vector>; b.h:`."""
    return write_project(folder, files if isinstance(files, dict) else sources(files))


def settings(**source):
    config = differ.Config()
    return replace(config, source=replace(config.source, **source))


def read(folder, files, **source):
    """Returns the graph of just those files, with those settings of `[source]`."""
    shutil.rmtree(folder / "project", ignore_errors=True)
    return differ.read_source(f"src:{write(folder / 'project', files)}", settings(**source))


def lines(graph, path):
    """Returns a file's targets: the possible ones after `?`, and the inactive after `-`."""
    file = graph.files[path]
    found = {line.target: f"-{line.target}" for line in file.lines}
    found |= {line.target: f"?{line.target}" for line in file.possible}
    found |= {line.target: line.target for line in file.includes}
    return " ".join(found[target] for target in sorted(found))


class Repository:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        command, environment = [program("git"), *arguments], os.environ | GIT_SETTINGS
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def commit(self, files=""):
        """Returns the short hash."""
        write(self.folder, files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "--short", "HEAD")
