"""`compiler:PROGRAM` and `--compiler`, with the compilers that are installed."""

import json
import subprocess

import pytest

import differ as api
from differ.model.side import Side
from tests.support.compiler import proven_and_possible, standard_reach
from tests.support.plain import write
from tests.support.tools import program


@pytest.mark.parametrize("compiler", ["g++", "clang++", "g++ -std=c++20"])
def test_a_standard_header_reaches_what_the_compiler_opens(compiler):
    program(compiler.split()[0])
    side = Side(api.read_source(f"compiler:{compiler}"))
    assert side.graph.include("vector", "bits/stl_vector.h")
    assert side.graph.include("cstdlib", "next/stdlib.h")
    headers = ["algorithm", "memory", "mutex", "ranges", "string"]
    for header, real in standard_reach(compiler, headers).items():
        proven, _ = proven_and_possible(side, header)
        assert {path for path in proven if "/" not in path and "." not in path} == real


def test_a_compiler_with_no_library_is_refused(differ):
    said = differ("show", f"compiler:{program('g++')} -nostdinc++", code=2).stderr
    assert "finds no C++ standard library" in said
    said = differ("show", f"compiler:{program('g++')} -fno-such-option", code=2).stderr
    assert "cannot preprocess C++" in said and "-fno-such-option" in said


def test_no_program_of_a_configuration_or_a_database_is_run(differ, tmp_path):
    trap = tmp_path / "g++"
    trap.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    trap.chmod(0o755)
    entry = {"directory": ".", "file": "a.cpp", "arguments": [str(trap), "a.cpp"]}
    write(tmp_path, {"k/k.h": "", "a.cpp": "#include <k.h>\n"})
    write(tmp_path, {"compile_commands.json": json.dumps([entry])})
    differ("breaks", "src:k", "src:k", "--compile-commands", ".")
    for text in ('[source]\npath = "compiler:./g++"', '[check]\nbaseline = "compiler:./g++"'):
        write(tmp_path, {"differ.toml": text})
        differ("show", code=2)
        differ("check", "src:k", code=2)
    assert not (tmp_path / "ran").exists()


def test_breaks_assumes_the_library_of_the_compiler_named(differ, tmp_path, real_packages):
    # <memory> brings <utility> up to GCC 11.
    files = {"old/k.h": "#include <memory>\n#include <utility>\n", "new/k.h": "#include <memory>\n"}
    write(
        tmp_path,
        files | {"a.cpp": "#include <k.h>\nint f(int n) { return std::exchange(n, 0); }\n"},
    )
    for compiler, code in (("g++-11", 0), ("g++-12", 1)):
        command = [program(compiler), "-Inew", "-fsyntax-only", "a.cpp"]
        assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == code
        done = differ("breaks", "src:old", "src:new", "a.cpp", "--compiler", compiler, code=code)
        assert f"GCC {compiler[-2:]}." in done.stdout


def test_a_launcher_may_stand_before_the_compiler():
    assert "vector" in api.read_source(f"compiler:env {program('g++')}").files


def test_a_question_may_spell_a_header_as_users_do(differ):
    compiler = f"compiler:{program('g++')}"
    assert "next/stdlib.h" in differ("why", "<cstdlib>", "<stdlib.h>", "--in", compiler).stdout


def test_a_compilers_options_and_answers_count_beside_a_declared_configuration(differ, tmp_path):
    headers = {
        "vector": "#if __has_builtin(__builtin_trap) && __GNUC__ && !LEAN\n#include <map>\n#endif\n"
        "#if __has_include(<absent.h>)\n#include <absent.h>\n#endif\n"
        "#if __cplusplus < 202002\n#include <set>\n#endif\n" + "#include <undo>\n" * 70,
        "map": "namespace std { struct map {}; }\n",
        "set": "namespace std { struct set {}; }\n",
        "undo": "#undef max\n",
        **dict.fromkeys(["cstddef", "new", "type_traits"], ""),
    }
    write(tmp_path / "c++", headers)
    configuration = '[[configuration]]\nname = "a"\ndefine = ["__linux__"]\n'
    code = "#include <vector>\nstd::map a;\nstd::set b;\n"
    write(tmp_path, {"a.cpp": code, "differ.toml": configuration})
    old = f"compiler:{program('g++')} -nostdinc -isystem c++"
    for option, lost in (("-DLEAN", "std::map"), ("-std=c++20", "std::set")):
        done = differ("breaks", old, f"{old} {option}", "a.cpp", "-f", "json", code=1)
        found = json.loads(done.stdout)["findings"]
        assert [(each["symbol"], each["certainty"]) for each in found] == [(lost, "breaks")]
