#!/usr/bin/env python3
"""Holds `differ weight` to the compilers, on a project that is configured for its build.

    scripts/accuracy_of_weight.py PROJECT BUILD [lines] [patch] [precision] [recall]

BUILD has compile_commands.json. The project is edited while this runs, and then put back.
"""

import argparse
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SAMPLE = 40
_CHANGE = re.compile(r"^- (\S+) @Line:(\d+)", re.M)


def in_parallel(function, things):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, things))


def some_of(things):
    return random.Random(1).sample(sorted(set(things)), min(SAMPLE, len(set(things))))


class Trial:
    def __init__(self, project, build):
        self.project, self.build = project.resolve(), build.resolve()
        self.commands = {}
        for entry in json.loads((self.build / "compile_commands.json").read_text()):
            file, words = Path(entry["directory"], entry["file"]), shlex.split(entry["command"])
            if file.is_relative_to(self.project) and file.exists():
                del words[words.index("-o") : words.index("-o") + 2]
                options = [word for word in words[1:] if word not in ("-c", entry["file"])]
                self.commands[file.relative_to(self.project).as_posix()] = options
        patch = self.build / "weight.patch"
        command = ["weight", "src:.", "--edit-public", "-f", "json", "--report", f"patch={patch}"]
        self.result = json.loads(self.run(sys.executable, "-m", "differ", *command).stdout)
        self.patch_file = patch

    def run(self, *command):
        return subprocess.run(command, cwd=self.project, capture_output=True, errors="replace")

    def compile(self, unit, *options, file=None, clang=False):
        is_c = unit.endswith(".c")
        program = (("g++", "gcc"), ("clang++", "clang"))[clang][is_c]
        strict = ["-Werror=implicit-function-declaration"] * is_c
        own = [each for each in self.commands[unit] if not each.startswith("-W")]
        return self.run(program, *own, *strict, *options, "-xc" if is_c else "-xc++", file or unit)

    def errors(self, unit, **options):
        done = self.compile(unit, "-fsyntax-only", **options)
        return re.findall(".*error.*", done.stderr)[:2] if done.returncode else []

    def can_go(self, source, line):
        """A header is compiled alone, with some unit's options. None if that fails even so."""
        unit = (
            source
            if source in self.commands
            else min(self.commands, key=lambda u: -len(os.path.commonpath([u, source])))
        )
        file = self.project / source
        lines = file.read_bytes().split(b"\n")
        copy = file.with_name(f"without-{line}-{file.name}")
        copy.write_bytes(b"\n".join([*lines[: line - 1], b"", *lines[line:]]))
        try:
            errors = self.errors(unit, file=copy)
        finally:
            copy.unlink()
        return None if errors and self.errors(unit, file=file) else not errors

    def lines(self):
        ours = {root["file"]: root["lines"] for root in self.result["roots"]}

        def error(unit):
            output = self.compile(unit, "-E").stdout
            return abs(ours[unit] / max(len(re.findall(r"^\s*[^\s#]", output, re.M)), 1) - 1)

        errors = in_parallel(error, some_of(self.commands.keys() & ours))
        print(f"lines: {statistics.median(errors):.1%} off in the median of {len(errors)}")

    def patch(self):
        said = self.patch_file.read_text(errors="replace").partition("\n")[0]
        jobs = [(unit, clang) for unit in self.commands for clang in (False, True)]
        assert self.run("git", "apply", "--allow-empty", self.patch_file).returncode == 0
        try:
            after = in_parallel(lambda job: self.errors(job[0], clang=job[1]), jobs)
        finally:
            self.run("git", "apply", "--allow-empty", "-R", self.patch_file)
        failed = [(j, e) for j, e in zip(jobs, after, strict=True) if e]
        broken = [(job, e) for job, e in failed if not self.errors(job[0], clang=job[1])]
        print(
            f"patch: {len(broken)} of {len(jobs)} compiles broke {said}", *broken[:20], sep="\n  "
        )

    def precision(self):
        lines = some_of([(cut["source"], cut["line"]) for cut in self.result["unused"]])
        verdicts = in_parallel(lambda line: self.can_go(*line), lines)
        wrong = [line for line, verdict in zip(lines, verdicts, strict=True) if verdict is False]
        print(f"precision: {verdicts.count(True)} can go, {len(wrong)} cannot", *wrong, sep="\n  ")

    def recall(self):
        def named(unit):
            options = "-p", self.build, "--print=changes", "--insert=false", self.project / unit
            found = _CHANGE.findall(self.run("clang-include-cleaner-19", *options).stdout)
            return [(unit, int(line), header) for header, line in found]

        lines = some_of(
            [each for own in in_parallel(named, some_of(self.commands)) for each in own]
        )
        verdicts = in_parallel(lambda line: self.can_go(*line[:2]), lines)
        true = [line for line, verdict in zip(lines, verdicts, strict=True) if verdict]
        ours = {(cut["source"], cut["line"]) for cut in self.result["unused"]}
        missed = [line for line in true if line[:2] not in ours]
        print(f"recall: {len(true) - len(missed)} of {len(true)}", *missed, sep="\n  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("build", type=Path)
    parser.add_argument("measures", nargs="*", default=["lines", "patch", "precision", "recall"])
    arguments = parser.parse_args()
    trial = Trial(arguments.project, arguments.build)
    for measure in arguments.measures:
        getattr(trial, measure)()
        sys.stdout.flush()


if __name__ == "__main__":
    main()
