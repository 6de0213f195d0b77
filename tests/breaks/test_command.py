"""`differ breaks` as its user runs it: the units, their flags, messy files, and the reports."""

import json
import subprocess

import jsonschema
import pytest
from lxml import etree

import differ as api
from differ.tree.limits import SOURCE_SIZE
from tests.support.doxygen import ROOT, build, write_project
from tests.support.tools import program
from tests.support.upgrades import first_error

CORE = "#include <lib/core.h>\n"
USE = CORE + "lib::Gadget g;\n"
PROJECT = {
    "src/a.h": "#pragma once\n" + CORE + "inline lib::Gadget make() { return {}; }\n",
    "src/a.cpp": '#include "a.h"\n',
    "src/b.cpp": '#include "a.h"\n',
    "src/c.cpp": '#include <lib/widget.h>\n#include "a.h"\n',
}


def found(done, *fields):
    fields = fields or ("file", "line", "symbol", "certainty")
    return [tuple(each[field] for field in fields) for each in done.json["findings"]]


def codes(done):
    return [warning["code"] for warning in done.json["warnings"]]


def test_a_broken_header_is_one_finding_with_its_units(breaks, differ):
    done = breaks(PROJECT, "src", "-f", "json")
    jsonschema.validate(done.json, differ("schema", "breaks").json)
    assert done.json["schema"] == "differ.breaks/1"
    assert found(done, "file", "line", "symbol", "certainty", "add", "units", "causes") == [
        (
            *("src/a.h", 3, "lib::Gadget", "breaks", "<lib/widget.h>", ["src/a.cpp", "src/b.cpp"]),
            [{"source": "include/lib/core.h", "target": "include/lib/widget.h"}],
        )
    ]


def test_a_header_that_no_source_includes_is_a_unit(breaks):
    done = breaks({"src/alone.h": USE, "src/a.cpp": CORE}, "src", "-f", "json")
    assert found(done, "units") == [(["src/alone.h"],)]


def test_the_report_has_the_line_the_cause_and_the_cure_and_ends_with_its_limits(breaks):
    lines = [line.strip() for line in breaks(PROJECT, "src").stdout.splitlines()]
    assert lines[0].endswith("BREAKS 2 units")
    assert lines[4:9] == [
        "src/a.h, included by src/a.cpp, src/b.cpp",
        "! Add #include <lib/widget.h>",
        "src/a.h:3  lib::Gadget",
        "inline lib::Gadget make() { return {}; }",
        "<lib/core.h> no longer includes <lib/widget.h>.",
    ]
    sound = breaks({}, "src/c.cpp", code=0).stdout
    assert "safe" not in sound.lower()
    assert sound.splitlines()[-1] == lines[-1]
    assert lines[-1].startswith("Not judged: the types in signatures")


def test_every_format_has_the_finding(breaks, tmp_path):
    names = "markdown", "sarif", "junit", "gitlab", "github"
    breaks(PROJECT, "src", *(f"--report={name}={name}" for name in names))
    texts = {name: (tmp_path / name).read_text() for name in names}
    assert "`src/a.h:3`" in texts["markdown"]
    [result] = json.loads(texts["sarif"])["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("src/a.h", 3)
    assert json.loads(texts["gitlab"])[0]["location"] == {"path": "src/a.h", "lines": {"begin": 3}}
    assert etree.parse(tmp_path / "junit").findtext(".//failure").startswith("src/a.h:3: lib::Gad")
    assert texts["github"].startswith("::error file=src/a.h,line=3,title=lost-name::")


@pytest.mark.parametrize(
    ("code", "why"),
    [
        (CORE + "#include <vendor/x.h>\nlib::Gadget g;", "unread"),
        (CORE + "#include UNKNOWN_MACRO\nlib::Gadget g;", "unread"),
        (CORE + "#include <windows.h>\nint i = atoi(0);", "unread"),
        (CORE + "#if __has_builtin(x)\nlib::Gadget g;\n#endif", "condition"),
        (
            CORE + "#if __has_builtin(x)\n#include <lib/widget.h>\n#endif\nlib::Gadget g;",
            "condition",
        ),
        (CORE + "template <class T> struct S { lib::Box<T> b; };", "uninstantiated"),
        (CORE + "int i = lib::Traits<lib::Base>::special;", "general-template"),
    ],
)
def test_what_is_not_proven_only_may_break(code, why, breaks):
    done = breaks({"a.cpp": code}, "a.cpp", "-f", "json", code=0)
    assert found(done, "certainty", "uncertainty") == [("may", why)]


@pytest.mark.parametrize(
    "rest", ["lib::Gadget g;\n#include <vendor/x.h>", "#include <windows.h>\nlib::Gadget g;"]
)
def test_an_unread_header_that_cannot_supply_the_name_is_no_excuse(rest, breaks):
    assert found(breaks({"a.cpp": CORE + rest}, "a.cpp", "-f", "json"), "certainty") == [
        ("breaks",)
    ]


def test_a_folder_makes_a_header_read(breaks):
    files = {
        "app/a.cpp": "#include <x.h>\n" + USE,
        "yes/x.h": "#include <lib/widget.h>",
        "no/x.h": "",
    }
    assert found(breaks(files, "app", "-Iyes", "-f", "json", code=0)) == []
    assert found(breaks({}, "app", "-I", "no", "-Iyes", "-f", "json"), "certainty") == [("breaks",)]


@pytest.mark.parametrize(
    ("use", "flags"),
    [
        ("int i = lib::extra();", ["-DLIB_EXTRA"]),
        ("int i = lib::modern();", ["--std", "gnu++2a"]),
        ("int i = lib::modern();", ["-D", "__cplusplus=202002L"]),
        ("#if LEVEL > 1\nlib::Gadget g;\n#endif", ["-DLEVEL=2"]),
    ],
)
def test_the_flags_choose_the_code(use, flags, breaks):
    breaks({"a.cpp": CORE + use}, "a.cpp", code=0)
    breaks({}, "a.cpp", *flags, code=1)


@pytest.mark.parametrize(
    ("define", "condition"),
    [("A", "A == 1"), ("A=", "A + 0 == 0"), (" A = 2 ", "A == 2"), ("A(x, y)=x-y", "A(3, 1) == 2")],
)
def test_a_macro_means_the_same_as_a_flag_and_in_a_configuration(define, condition, breaks):
    code = CORE + f"#ifdef A\n#if {condition}\nlib::Gadget g;\n#endif\n#endif\n"
    breaks({"a.cpp": code}, "a.cpp", "-D", define, code=1)
    config = f'[[configuration]]\nname = "c"\ndefine = ["{define}"]'
    breaks({"differ.toml": config}, "a.cpp", code=1)


def test_each_declared_configuration_is_judged(breaks):
    files = {
        "differ.toml": '[[configuration]]\nname = "linux"\ndefine = ["__linux__"]\n'
        '[[configuration]]\nname = "windows"\ndefine = ["_WIN32"]\n',
        "a.cpp": CORE + '#ifndef __linux__\nauto n = std::strlen("");\n#endif\n',
    }
    done = breaks(files, "a.cpp", "-f", "json")
    assert found(done, "symbol", "configurations") == [("std::strlen", ["windows"])]
    breaks({}, "a.cpp", "--configuration", "linux", code=0)


@pytest.mark.parametrize("release", ["old", "new"])
def test_a_copy_of_the_library_among_the_code_stands_for_each_release(
    release, breaks, library, tmp_path
):
    subprocess.run(["cp", "-r", library / release, tmp_path / "vendored"], check=True)
    files = {"a.cpp": USE, "b.cpp": '#include "vendored/include/lib/core.h"\nlib::Gadget g;'}
    done = breaks(files, ".", "-I", "vendored/include", "-f", "json")
    assert found(done, "file", "add") == [
        ("a.cpp", "<lib/widget.h>"),
        ("b.cpp", "<vendored/include/lib/widget.h>"),
    ]
    assert codes(done) == ["library-copy"]


def test_a_header_of_the_users_is_not_taken_for_its_namesake(breaks):
    files = {"a.cpp": '#include "widget.h"\n', "widget.h": "#pragma once\n" + USE}
    assert found(breaks(files, "a.cpp", "-f", "json"), "file") == [("widget.h",)]


def upgrade(folder, old, new):
    """Returns the docs of two releases."""
    return [build(folder / name, files) for name, files in (("old", old), ("new", new))]


def test_the_warnings_of_the_releases_are_passed_on(differ, tmp_path):
    files = {"include/k/a.h": "#include <vector>\n", "src/a.cpp": "#include <k/a.h>\n"}
    old = build(tmp_path / "old", files, STRIP_FROM_PATH="/nowhere")
    build(tmp_path / "new", files | {"include/k/stale.h": ""}, STRIP_FROM_PATH="/nowhere")
    new = build(tmp_path / "new", files, STRIP_FROM_PATH="/nowhere")
    write_project(tmp_path, {"a.cpp": "#include <k/a.h>\n"})
    done = differ("breaks", old, new, "a.cpp", "-f", "json")
    assert codes(done) == ["prefix", "stale-files"]
    assert done.json["warnings"] == differ("diff", old, new, "-f", "json").json["warnings"]


def test_the_names_of_a_dependency_that_the_library_drops_are_lost(differ, tmp_path):
    kept = "#include <vector>\n"
    docs = upgrade(
        tmp_path, {"include/k/a.h": kept + "#include <dep/a.h>"}, {"include/k/a.h": kept}
    )
    files = {
        "deps/dep/a.h": '#include "b.h"\n#define DEP 1\n',
        "deps/dep/b.h": "namespace dep { struct B; }",
    }
    write_project(tmp_path, files | {"a.cpp": "#include <k/a.h>\ndep::B* b;\nint i = DEP;"})
    assert codes(differ("breaks", *docs, "a.cpp", "-f", "json")) == ["unread-loss"]
    done = differ("breaks", *docs, "a.cpp", "-Ideps", "-f", "json", code=1)
    cause = [{"source": "include/k/a.h", "target": "<dep/a.h>"}]
    assert found(done, "symbol", "add", "causes") == [
        ("dep::B", "<dep/a.h>", cause),
        ("DEP", "<dep/a.h>", cause),
    ]


def test_a_part_of_the_library_that_the_docs_lack_is_not_the_users_code(differ, tmp_path):
    new = {"include/k/a.h": '#include "a.tcc"\n', "include/k/a.tcc": ""}
    old = {
        "include/k/a.h": '#include <vector>\n#include "a.tcc"\n',
        "include/k/a.tcc": "std::vector<int> v;",
    }
    docs = upgrade(tmp_path, old, new)
    write_project(tmp_path, {"a.cpp": "#include <k/a.h>\n"})
    done = differ("breaks", *docs, "a.cpp", "-Iold/project/include/k", "-f", "json")
    assert (found(done), codes(done)) == ([], ["library-part"])


def test_a_line_is_spelled_as_the_unit_spells_the_librarys_others(differ, tmp_path):
    rest = {"k/core/b.h": "struct B;", "k/more/c.h": '#include "b.h"'}
    docs = upgrade(
        tmp_path,
        rest | {"k/top/a.h": '#include "c.h"'},
        rest | {"k/top/a.h": '#include "d.h"', "k/more/d.h": ""},
    )
    write_project(
        tmp_path,
        {
            "a.cpp": "#include <k/a.h>\nB* b;",
            "differ.toml": '[interface.spelling]\n"k/**" = "{name}"',
        },
    )
    assert found(differ("breaks", *docs, "a.cpp", "-f", "json", code=1), "add") == [("<k/b.h>",)]


@pytest.mark.parametrize("extension", ["inl", "impl"])
def test_a_fragment_is_never_the_header_to_add(extension, differ, tmp_path):
    rest = {f"k/b.{extension}": "struct B {};", "k/b.h": f'#include "b.{extension}"\nint b;'}
    options = {"FILE_PATTERNS": "*", "EXTENSION_MAPPING": f"{extension}=C++"}
    old = build(tmp_path / "old", rest | {"k/a.h": '#include "b.h"'}, **options)
    new = build(tmp_path / "new", rest | {"k/a.h": "#include <vector>"}, **options)
    write_project(tmp_path, {"a.cpp": "#include <k/a.h>\nB one;"})
    assert found(differ("breaks", old, new, "a.cpp", "-f", "json", code=1), "add") == [("<k/b.h>",)]


def test_a_name_that_is_now_conditional_gets_its_condition(breaks):
    text = breaks({"a.cpp": CORE + "int i = lib::legacy();"}, "a.cpp").stdout
    assert "The new release has it only if defined(LIB_LEGACY)." in text
    breaks({}, "a.cpp", "-DLIB_LEGACY", code=0)


def test_a_name_in_a_macro_of_the_library_is_found_where_that_is_used(breaks):
    done = breaks({"a.cpp": CORE + "auto g = LIB_MAKE();"}, "a.cpp", "-f", "json")
    assert found(done) == [("a.cpp", 2, "lib::Gadget", "breaks")]


def test_a_database_implies_the_systems_folders(monkeypatch, library, tmp_path):
    files = {"a.cpp": "#include <vendor.h>\n" + USE, "system/vendor.h": ""}
    files["db.json"] = '[{"directory": ".", "file": "a.cpp", "command": "c++"}]'
    monkeypatch.chdir(write_project(tmp_path, files))
    releases = library / "old.json", library / "new.json"
    assert not api.find_breaks(*releases, compile_commands="db.json").breaks
    monkeypatch.setattr("differ.cpp.options._SYSTEM_FOLDERS", [str(tmp_path / "sys*")])
    assert api.find_breaks(*releases, compile_commands="db.json").breaks
    assert not api.find_breaks(*releases, ["a.cpp"]).breaks


def test_a_unity_build_is_followed_and_what_is_not_built_is_named(breaks):
    files = {
        "build/compile_commands.json": '[{"directory": ".", "file": "all.cxx", "command": "c++"}]',
        "build/all.cxx": '#include "../src/a.cpp"\n',
        "src/a.cpp": USE,
        "src/unbuilt.cpp": USE,
    }
    done = breaks(files, "src", "--compile-commands", "build", "-f", "json")
    assert found(done, "file", "units") == [("src/a.cpp", ["build/all.cxx"])]
    assert done.json["warnings"][0]["message"] == (
        "Left out 1 file that the database does not compile: src/unbuilt.cpp. "
        "To judge those, run it again without --compile-commands."
    )


def test_an_entry_too_large_to_search_for_a_unity_build_is_named_as_skipped(breaks, tmp_path):
    names = "huge.cxx", "not_generated_yet.cxx", "src/a.cpp"
    entries = [{"directory": ".", "file": name, "command": "c++"} for name in names]
    with (tmp_path / "huge.cxx").open("w") as file:
        file.truncate(SOURCE_SIZE + 1)
    files = {"db.json": json.dumps(entries), "src/a.cpp": USE, "src/b.cpp": USE}
    done = breaks(files, "src", "--compile-commands", "db.json", "-f", "json")
    assert found(done, "file") == [("src/a.cpp",)]
    assert codes(done) == ["skipped-file", "not-in-database"]
    assert done.json["warnings"][0]["message"] == (
        "Skipped 1 file: huge.cxx (larger than 32 MiB). Check those with your compiler."
    )


def test_cmakes_database_gives_the_units_and_their_flags(breaks, library, tmp_path):
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(app CXX)\n"
        "add_library(app src/a.cpp src/b.cpp)\ntarget_compile_definitions(app PRIVATE LIB_EXTRA)\n"
        f'target_include_directories(app SYSTEM PRIVATE "my headers" {library}/old/include)\n',
        "src/a.cpp": "#include <own.h>\nint i = lib::extra();\n",
        "src/b.cpp": "#include <own.h>\n",
        "src/unbuilt.cpp": USE,
        "my headers/own.h": CORE,
    }
    write_project(tmp_path, files)
    program("g++")
    cmake = [program("cmake"), "-B", "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    subprocess.run(cmake, cwd=tmp_path, check=True, capture_output=True)
    done = breaks({}, "--compile-commands", "build", "-f", "json")
    assert found(done) == [("src/a.cpp", 2, "lib::extra", "breaks")]
    breaks({}, "src/b.cpp", "--compile-commands", "build/compile_commands.json", code=0)


@pytest.mark.parametrize(
    "command",
    [
        {"arguments": ["cc", "-xc++", "-I", "../h", "-include", "own.h", "-DA", "-UA", "-DB"]},
        {"command": "ccache g++ @flags.rsp -c ../a.cpp"},
        {"command": "cl.exe /I../h /FIown.h /DB /std:c++20 ../a.cpp"},
    ],
)
def test_a_database_is_read_as_each_compiler_writes_it(command, breaks):
    files = {
        "build/db.json": json.dumps([{"directory": ".", "file": "../a.cpp", **command}]),
        "build/flags.rsp": "-isystem ../h -include own.h '-DB=1'",
        "a.cpp": "#if B && !defined(A)\nlib::Gadget g;\n#endif\n",
        "h/own.h": CORE,
    }
    done = breaks(files, "--compile-commands", "build/db.json", "-f", "json")
    assert found(done) == [("a.cpp", 2, "lib::Gadget", "breaks")]


def database(**commands):
    entries = [{"directory": ".", "file": f"{n}.cpp", "command": c} for n, c in commands.items()]
    return {"db.json": json.dumps(entries)}


def test_an_option_that_is_not_understood_is_named_and_leaves_its_macros_open(breaks):
    files = database(a="g++ -march=native") | {"a.cpp": f"#ifdef __AVX2__\n{USE}#endif\n"}
    done = breaks(files, "--compile-commands", "db.json", "-f", "json", code=0)
    assert found(done, "certainty", "uncertainty") == [("may", "condition")]
    assert codes(done) == ["unknown-option"] and "-march=native" in done.stdout


@pytest.mark.parametrize(("option", "code"), [("-idirafter", 1), ("-isystem", 0)])
def test_a_folder_comes_before_or_after_the_systems_headers(breaks, option, code):
    files = database(a=f"g++ --sysroot=root {option} own") | {
        "root/usr/include/stdio.h": "",
        "root/usr/include/unistd.h": "",
        "own/unistd.h": "#define MINE\n",
        "a.cpp": f"#include <unistd.h>\n#ifndef MINE\n{USE}#endif\n",
    }
    done = breaks(files, "--compile-commands", "db.json", "-f", "json", code=code)
    assert len(found(done)) == code


def test_a_header_is_read_with_the_macros_of_each_unit(breaks):
    files = database(a="g++ -DTYPE=int", b="g++ -DTYPE=lib::Gadget", c="g++ -DTYPE=long")
    files |= {f"{name}.cpp": '#include "h.h"\n' for name in "abc"} | {"h.h": CORE + "TYPE x;\n"}
    done = breaks(files, "--compile-commands", "db.json", "-f", "json")
    assert found(done, "symbol", "units") == [("lib::Gadget", ["b.cpp"])]


@pytest.mark.parametrize("line", ["import <lib/core.h>;", 'export import "lib/core.h";'])
def test_a_header_unit_brings_its_names(line, breaks):
    done = breaks({"a.cpp": f"{line}\nlib::Gadget g;\n"}, "a.cpp", "--std", "c++20", "-f", "json")
    assert found(done) == [("a.cpp", 2, "lib::Gadget", "breaks")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name your code"),
        (["missing.cpp"], "missing.cpp does not exist"),
        (["empty"], "There is no C or C++ file in empty"),
        (["a.cpp", "-Inowhere"], "The include folder nowhere does not exist"),
        (["a.cpp", "-D", "1x"], "is no macro"),
        (["a.cpp", "--std", "rust"], "is no version of C or C++"),
        (["--compile-commands", "a.cpp"], "a.cpp is no compilation database"),
        (["compile_commands.json"], "Write --compile-commands"),
        (["--compile-commands", "."], 'neither "arguments" nor "command"'),
        (["binary.cpp"], "binary.cpp (not text)"),
    ],
)
def test_bad_input_gets_a_clear_error(arguments, message, breaks):
    files = {"a.cpp": USE, "empty/notes.txt": "", "binary.cpp": "ELF\1\1\1\0\0"}
    files["compile_commands.json"] = '[{"directory": ".", "file": "a.cpp"}]'
    assert message in breaks(files, *arguments, code=2).stderr


@pytest.mark.parametrize(
    ("huge", "limit"),
    [("compile_commands.json", 512), ("flags.rsp", 1), ("differ.toml", 16), ("macros.h", 16)],
)
@pytest.mark.parametrize("is_endless", [False, True])
def test_each_file_of_settings_has_a_size_limit(huge, limit, is_endless, breaks, tmp_path):
    entry = '[{"directory": ".", "file": "a.cpp", "command": "c++ @flags.rsp a.cpp"}]'
    files = {"a.cpp": USE, "compile_commands.json": entry, "flags.rsp": "", "macros.h": "#define A"}
    files["differ.toml"] = '[[configuration]]\nname = "x"\nmacros = "macros.h"'
    del files[huge]
    if is_endless:
        (tmp_path / huge).symlink_to("/dev/zero")
    else:
        with (tmp_path / huge).open("wb") as sparse:
            sparse.truncate((limit << 20) + 1)
    options = ["--compile-commands", ".", "--configuration", "x", "--config", "differ.toml"]
    error = breaks(files, *options, code=2).stderr
    assert huge in error and f"limit of {limit} MiB" in error


def test_code_without_the_library_is_not_passed_in_silence(breaks):
    assert codes(breaks({"a.cpp": "int i;"}, "a.cpp", "-f", "json", code=0)) == ["library-unused"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "shift_jis", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_is_read_however_it_was_saved(encoding, ending, breaks, library, tmp_path):
    text = f"{CORE}// {'日本' if encoding == 'shift_jis' else 'Müller'}\nlib::Gadget g;"
    (tmp_path / "my é.cpp").write_bytes(text.replace("\n", ending).encode(encoding))
    done = breaks({}, "my é.cpp", "-f", "json", "--report", "patch=fix.patch")
    assert found(done) == [("my é.cpp", 3, "lib::Gadget", "breaks")]
    if encoding == "utf-16" or ending == "\r":
        assert "add <lib/widget.h> yourself" in (tmp_path / "fix.patch").read_text()
        return
    subprocess.run(["git", "apply", "fix.patch"], cwd=tmp_path, check=True, capture_output=True)
    expected = text.replace(CORE, CORE + "#include <lib/widget.h>\n").replace("\n", ending)
    assert (tmp_path / "my é.cpp").read_bytes() == expected.encode(encoding)
    assert first_error("my é.cpp", f"-I{library}/new/include", cwd=tmp_path) is None


MESSY = {
    "cycle": '#include "a.cpp"\n#include "a.cpp"\n',
    "table": "int t[] = {\n" + "0x12, 0x34, 0x56, 0x78, 0x9a, 0xbc,\n" * 20_000 + "};\n",
    "one_line": "int f(int a) { return a" + " < a" * 20_000 + "; }\n",
    "macro_bomb": "#define M0 +1\n"
    + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(38))
    + "int i = M38;\n",
    "unclosed": 'auto s = "\n#endif\n#else\n} ) ]\n#if A\n#define F(x\n',
    "many_conditions": "".join(f"#ifdef A{n}\nint a{n};\n#endif\n" for n in range(10_000)),
}


@pytest.mark.parametrize("name", MESSY)
def test_messy_code_is_read(name, breaks):
    done = breaks({"a.cpp": USE + MESSY[name]}, "a.cpp", "-f", "json")
    assert found(done) == [("a.cpp", 2, "lib::Gadget", "breaks")]


def test_a_file_that_cannot_be_read_is_named_and_might_supply_anything(breaks, tmp_path):
    with (tmp_path / "huge.h").open("w") as file:
        file.truncate(SOURCE_SIZE + 1)
    files = {"a.cpp": '#include "huge.h"\n' + USE, "deep.cpp": USE + "void f()" + "{" * 5000}
    files["deeper.cpp"] = USE + "#if A\n" * 5000
    done = breaks(files, ".", "-f", "json", code=0)
    assert found(done, "file", "unread") == [("a.cpp", ["huge.h"])]
    assert done.json["warnings"][0]["message"] == (
        "Skipped 3 files: deep.cpp (nested too deeply), deeper.cpp (nested too deeply), "
        "huge.h (larger than 32 MiB). Check those with your compiler."
    )


def test_the_demo_names_what_the_compiler_does(differ):
    app, kiln = ROOT / "differ" / "demo" / "app", ROOT / "examples" / "kiln"
    findings = differ("demo", "breaks", "-f", "json").json["findings"]
    expected = {unit: f"{f['file']}:{f['line']}" for f in findings for unit in f["units"]}
    for unit in (f"src/{file.name}" for file in app.glob("src/*.cpp")):
        assert first_error(unit, f"-I{kiln}/1.0/include", cwd=app) is None
        assert first_error(unit, f"-I{kiln}/1.1/include", cwd=app) == expected.get(unit)
    assert len(expected) == 3


def test_a_class_that_became_a_namespace_is_not_blamed_on_a_using_directive(differ, tmp_path):
    old, new = (
        {"include/k/a.h": f"#include <new>\nnamespace k {{ {keys} }}"}
        for keys in ("struct Keys { enum E { Escape }; };", "namespace Keys { enum class E {}; }")
    )
    (tmp_path / "a.cpp").write_text("#include <k/a.h>\nauto key = k::Keys::Escape;\n")
    done = differ("breaks", *upgrade(tmp_path, old, new), "a.cpp", "-f", "json", code=1)
    assert found(done, "symbol", "lack", "fate") == [("k::Keys::Escape", "name", "removed")]


def test_the_patch_removes_the_include_of_a_header_that_is_gone(differ, tmp_path):
    kept = {"include/k/b.h": "struct B {};"}
    old = kept | {"include/k/a.h": '#include "b.h"\nint a();\nint c();'}
    (tmp_path / "a.cpp").write_text("#include <k/a.h> // old\n#include <new>\nB b;\n")
    sides = upgrade(tmp_path, old, kept | {"include/k/z.h": "#include <new>"})
    differ("breaks", *sides, "a.cpp", "-f", "patch", "-o", "fix.patch", code=1)
    subprocess.run(["git", "apply", "fix.patch"], cwd=tmp_path, check=True)
    assert (tmp_path / "a.cpp").read_text() == "#include <new>\n#include <k/b.h>\nB b;\n"
