"""The platform's names and the prediction, against g++ and real releases."""

import csv
import random
import shutil
import subprocess
from functools import cache

import pytest

import differ as api
from benchmarks import inputs
from differ.cpp.library import Dialect, library
from differ.cpp.names import Kind
from scripts import derive_platform_names as script
from tests.support.process import run_differ
from tests.support.tools import program
from tests.support.upgrades import first_error

pytestmark = pytest.mark.usefixtures("real_packages")
UPGRADES = {
    "gen13": (inputs.llvm_support_xml, 13, 14),
    "genstd": (inputs.libstdcxx_installed_xml, 11, 12),
    "llvm13": (inputs.llvm_support_xml, 13, 14),
}


@cache
def dialect(standard):
    return Dialect(standard, standard)


def given_by(header, language):
    return {each for group in dialect(language).groups_of(header) for each in group.declarations}


@pytest.mark.parametrize(("header", "language"), [("vector", "c++20"), ("signal.h", "c11")])
def test_the_table_is_what_the_script_derives(header, language):
    assert library().source.startswith("libstdc++ 12 ")
    output = script.preprocessed(program("g++-12"), language, f"#include <{header}>\n")
    derived = script.inclusion(output, "++" in language).files
    own = {each for each in given_by(header, language) if each.kind is not Kind.MACRO}
    assert own == {each for each in derived if each.kind is not Kind.MACRO}


@pytest.mark.parametrize("header", ["algorithm", "memory", "cstdio", "sys/socket.h"])
def test_the_compiler_knows_the_names_of_a_header_and_no_others(header, tmp_path):
    def names(declarations):
        kinds = Kind.FRIEND, Kind.MACRO, Kind.NAMESPACE, Kind.USING
        return {
            each.name
            for each in declarations
            if each.kind not in kinds and "operator" not in each.name
        }

    own = names(given_by(header, "c++17"))
    macros = dialect("c++17").macros.keys()
    others = sorted(
        n for n in names(dialect("c++17").homes) - own if n.split("::")[-1] not in macros
    )
    asked = [*sorted(own - macros), *random.Random(1).sample(others, 300)]
    lines = [f"namespace n{n} {{ using ::{name}; }}" for n, name in enumerate(asked)]
    (tmp_path / "a.cpp").write_text("\n".join([f"#include <{header}>", *lines, ""]))
    command = [
        program("g++-12"),
        "-fsyntax-only",
        "-w",
        "-fno-builtin",
        "-fno-diagnostics-show-caret",
        "a.cpp",
    ]
    errors = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    failed = {int(line.split(":")[1]) for line in errors.splitlines() if ": error:" in line}
    assert {name for line, name in enumerate(asked, 2) if line in failed} == set(asked) - own


@pytest.fixture(scope="module")
def releases(made_once):
    def of(code):
        docs, *versions = UPGRADES[code]

        def make(folder):
            for version in versions:
                options = "--names", "-f", "json", "-o", f"{version}.json"
                run_differ("show", docs(version), *options, cwd=folder)

        folder = made_once(f"names-{docs.__name__}", make)
        return [folder / f"{version}.json" for version in versions]

    return of


def without_docs(code):
    if code == "genstd":
        return [f"compiler:{program(f'g++-{version}')}" for version in (11, 12)]
    return [f"src:{inputs.llvm_support_headers(version)}" for version in (13, 14)]


@pytest.mark.parametrize("has_docs", [True, False], ids=["docs", "plain"])
@pytest.mark.parametrize("code", UPGRADES)
def test_the_compilers_verdicts_are_predicted(code, has_docs, releases, real_data, monkeypatch):
    with (real_data / "breaks" / "truth.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["code"] == code]
    monkeypatch.chdir(inputs.llvm_headers(13) if code == "llvm13" else real_data / "breaks" / code)
    units = [row["unit"] for row in rows if row["verdict"] != "api"]
    sides = releases(code) if has_docs else without_docs(code)
    findings = api.find_breaks(*sides, units, include_folders=["."]).findings
    found = {(unit, f"{each.file}:{each.line}") for each in findings for unit in each.units}
    errors = {(row["unit"], row["first_error"]) for row in rows if row["verdict"] == "breaks"}
    assert errors and errors <= found
    assert {unit for unit, _ in found} == {unit for unit, _ in errors}
    assert {each.certainty for each in findings} == {"breaks"}


@pytest.mark.parametrize("code", ["gen13", "genstd"])
def test_the_patch_makes_the_units_compile(code, releases, real_data, differ, tmp_path):
    shutil.copytree(
        real_data / "breaks" / code, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    done = differ("breaks", *releases(code), ".", "-f", "json", "--report", "patch=fix", code=1)
    subprocess.run(["git", "apply", "fix"], cwd=tmp_path, check=True)
    llvm = inputs.llvm_support_headers(14)
    units = sorted({each["file"] for each in done.json["findings"]})[::8]
    assert [unit for unit in units if first_error(unit, f"-I{llvm}", cwd=tmp_path)] == []


def test_the_cpp_librarys_own_folders_are_followed(releases, differ, tmp_path):
    code = "#include <algorithm>\n#include <iosfwd>\nstd::streamoff o;\nusing std::binder1st;\n"
    (tmp_path / "a.cpp").write_text(code)
    [found] = differ("breaks", *releases("genstd"), "a.cpp", "-f", "json", code=1).json["findings"]
    assert (found["symbol"], found["add"]) == ("std::binder1st", "<functional>")
    assert first_error("a.cpp", cwd=tmp_path) == f"a.cpp:{found['line']}"
