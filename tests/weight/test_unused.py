"""Which includes are unused, and that what compiled before the patch does so after it."""

# ruff: noqa: E501  (a case a line)

import random
import subprocess

import pytest

from differ import weigh
from tests.support.doxygen import write_project
from tests.support.tools import program

HEADERS = {
    "plain.h": "struct Plain { int n; };",
    "owner.h": "struct Owner { int id; };",
    "pet.h": "struct Owner;\nstruct Pet { Owner &owner(); int age; };",
    "holder.h": "#include <memory>\nstruct Owner;\nstruct Holder { std::unique_ptr<Owner> p; };",
    "late.h": "struct Owner;\ntemplate <class T> int late(T *, Owner *o) { return T::of(o)->id; }",
    "out.h": "#include <iosfwd>\nstd::ostream &out();",
    "macro.h": "#define MAKE() Plain{}\nint other();",
    "wrap.h": '#include "plain.h"\nstruct Wrap { Plain p; };',
    "leaky.h": '#include "plain.h"\n#include <vector>\nstruct Leaky {};',
    "needy.h": "struct Needy { Plain p; };",
    "all.h": '#include "plain.h"\n#include "owner.h"',
    "op.h": '#include "plain.h"\ninline bool operator==(Plain, Plain) { return true; }',
    "own_op.h": "struct Own {};\ninline bool operator==(Own, Own) { return true; }",
    "hash.h": '#include <functional>\n#include "plain.h"\nnamespace std { template <> struct hash<Plain> {}; }',
    "reg.h": "struct Reg { Reg(int); };\nstatic Reg reg(1);",
    "reg2.h": "int enrol();\nstatic const int enrolled = enrol();",
    "const.h": 'constexpr int limit = 3;\nstatic const char *const title = "t";\nextern int shared;',
    "member.h": '#include "pet.h"\ninline Owner &Pet::owner() { return *(Owner *)this; }',
    "using.h": "#include <string>\nusing namespace std;",
    "gnu.h": "#define _FILE_OFFSET_BITS 64\nint f();",
    "pack.h": "#pragma pack(1)\nint g();",
    "switch.h": "#define FEATURE 1\nint h();",
    "impl.h": "#ifdef IMPL\nint i();\n#endif\nint j();",
    "adl.h": "namespace n { struct T; void swap_it(T *); }",
    "third.h": "#include <zlib-of-ours.h>\nstruct Third {};",
    "swap.h": '#include "plain.h"\ninline void swap(Plain &, Plain &) {}',
    "calls.h": "template <class T> int size_of(T t) { return measure(t); }",
    "measure.h": '#include "plain.h"\ninline int measure(Plain) { return 1; }',
    "declared.h": "inline int twice(int);\ninline int four() { return twice(2); }",
    "defined.h": "inline int twice(int n) { return 2 * n; }",
    "deep.h": "template <class T> int deep(T t) { return t.owner().id; }",
    "m.h": "struct M {};",
}
# A unit's includes, its code, and those of the includes that are unused.
CASES = {
    "no name": ("plain.h owner.h", "Plain p;", "owner.h"),
    "a standard header": ("<map> <vector> <cstdio>", "std::vector<int> v;", "<map> <cstdio>"),
    "one that another brings too": ("<vector> leaky.h", "std::vector<int> v; Leaky l;", ""),
    "only by this line": ("wrap.h", "Plain p;", ""),
    "by either of two": ("leaky.h wrap.h", "Plain p;", "leaky.h wrap.h"),
    "another overload": (
        "<algorithm> <utility>",
        "int f(int a) { return std::move(a); }",
        "<algorithm>",
    ),
    "a member of that name": (
        "<algorithm> pet.h",
        "struct S { int count(); int f() { return count(); } }; Pet p;",
        "<algorithm>",
    ),
    "a result's class": ("pet.h owner.h", "int f(Pet p) { return p.owner().id; }", ""),
    "another member": ("pet.h owner.h", "int f(Pet p) { return p.age; }", "owner.h"),
    "a destructor": ("holder.h owner.h", "Holder h;", ""),
    "a stream": ("out.h <ostream>", "void f() { out() << 1; }", ""),
    "through a macro": ("macro.h plain.h", "int n = MAKE().n;", ""),
    "by its arguments": ("adl.h", "template <class T> void f(T *t) { swap_it(t); }", ""),
    "typeid": ("<typeinfo>", "bool f(int a) { return typeid(a) == typeid(1); }", ""),
    "a placement": ("<new>", "void f(void *p) { new (p) int; }", ""),
    "a literal": ("<chrono>", "using namespace std::chrono_literals; auto t = 1s;", ""),
    "another header's need": ("plain.h needy.h", "Needy n;", ""),
    "an umbrella": ("all.h wrap.h", "Plain p; Wrap w;", ""),
    "an idle umbrella": ("all.h", "int n;", "all.h"),
    "what acts": ("op.h hash.h reg.h reg2.h member.h using.h gnu.h pack.h", "int n;", ""),
    "what does not": ("own_op.h const.h", "int n;", "own_op.h const.h"),
    "a test": ("switch.h", "#if FEATURE\nint n;\n#endif\nint k;", ""),
    "another platform": (
        "plain.h <stdlib.h>",
        "#ifdef _WIN32\nPlain p; void *q = _aligned_malloc(1, 1);\n#endif\nint k;",
        "",
    ),
    "Windows' spelling of POSIX": (
        "<fcntl.h> <sys/stat.h> <map>",
        "#ifdef _WIN32\n#include <io.h>\nint m = _O_BINARY, s = _stat(0, 0);\n#endif\nint k;",
        "<map>",
    ),
    "a customisation": ("swap.h", "int n;", ""),
    "an overload for a template": ("calls.h plain.h measure.h", "int n = size_of(Plain{});", ""),
    "a body for a declaration": ("declared.h defined.h", "int n = four();", ""),
    "a member in a template": ("deep.h pet.h owner.h", "int n = deep(Pet{});", ""),
    "an alias's class": ("<sstream> <complex>", "std::ostringstream s; std::complex<float> c;", ""),
    "a name from C": (
        "<cstddef> <memory> <vector>",
        "std::size_t n; auto p = std::addressof(n); std::vector<int> v;",
        "",
    ),
    "its own header": ("m.h", "int n;", ""),
}


def write(folder, files):
    return write_project(
        folder, {p: f"#pragma once\n{t}\n" if p.endswith(".h") else t for p, t in files.items()}
    )


def unit(includes, code):
    return (
        "".join(f"#include {n}\n" if n[0] == "<" else f'#include "{n}"\n' for n in includes.split())
        + f"{code}\n"
    )


def unused_in(folder, path="m.cpp"):
    return {cut.target for cut in weigh(f"src:{folder}").unused if cut.source == path}


def compiles(folder, *options):
    for compiler in ("g++", "clang++"):
        units = sorted(folder.rglob("*.cpp"))
        subprocess.run(
            [program(compiler), "-std=c++17", "-fsyntax-only", "-w", *options, *units],
            cwd=folder,
            check=True,
        )


@pytest.fixture
def patched(differ, tmp_path):
    def apply(*options):
        patch = differ("weight", "src:.", "-f", "patch", "-o", "p.patch", *options)
        subprocess.run(
            [program("git"), "apply", "--allow-empty", "p.patch"], cwd=tmp_path, check=True
        )
        return patch.stdout + (tmp_path / "p.patch").read_text(errors="replace")

    return apply


@pytest.mark.parametrize(("includes", "code", "unused"), CASES.values(), ids=CASES)
def test_what_is_unused(tmp_path, includes, code, unused):
    assert unused_in(write(tmp_path, HEADERS | {"m.cpp": unit(includes, code)})) == set(
        unused.split()
    )


def test_every_case_compiles_after_the_patch(tmp_path, patched):
    write(
        tmp_path, HEADERS | {f"u{n}.cpp": unit(*case[:2]) for n, case in enumerate(CASES.values())}
    )
    assert "Removes" in patched("--edit-public")
    compiles(tmp_path)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('#include "plain.h"  // IWYU pragma: keep\nint n;', "pragma"),
        (
            '// IWYU pragma: begin_exports\n#include "plain.h"\n// IWYU pragma: end_exports\nint n;',
            "pragma",
        ),
        ('#define IMPL\n#include "impl.h"\nint n;', "macro"),
        ('int n;\n#include "plain.h"', "fragment"),
        ('extern "C" {\n#include "plain.h"\n}\nint n;', "fragment"),
        ('#ifndef _WIN32\n#include "plain.h"\n#endif\nint n;', "conditional"),
        ('#include "third.h"\nint n = deflate();', "unread"),
    ],
)
def test_a_line_that_stays_has_its_reason(tmp_path, text, reason):
    write(tmp_path, HEADERS | {"m.cpp": f"{text}\n"})
    (cut,) = (cut for cut in weigh(f"src:{tmp_path}").cuts if cut.source == "m.cpp")
    assert (cut.unused, cut.reason) == (None if reason == "unread" else False, reason)


@pytest.mark.parametrize(
    ("code", "is_enough"),
    [
        ("void f(const Plain &); Plain *p();", True),
        ("Plain p();\nextern Plain q[2];", False),
        ("inline int f(Plain *p) { return p->n; }", False),
        ("inline void f(Plain *p) { delete p; }", False),
        ("inline void *f(Plain *p) { return p + 1; }", False),
        ("struct D { virtual Plain *clone(); };", False),
    ],
)
def test_where_a_forward_declaration_would_do(tmp_path, code, is_enough):
    write(tmp_path, HEADERS | {"x.h": unit("plain.h", code)})
    (cut,) = weigh(f"src:{tmp_path}", headers=["x.h"]).cuts
    assert (cut.unused, cut.uses, cut.is_forward) == (False, ["Plain"], is_enough)


LIBRARY = {
    "include/k/api.h": "#include <map>\n#include <k/part.h>\nint api();",
    "include/k/part.h": "#include <set>\nint part();",
    "src/a/mid.h": '#include "low.h"\n#include <string>\nstruct Mid {};',
    "src/a/low.h": "struct Low {};",
    "src/b/use.cpp": '#include "../a/mid.h"\n#include <k/api.h>\nMid m; Low l; std::string s; std::set<int> t{api()};\n',
    "third_party/v.cpp": "#include <list>\nint v;\n",
}


def test_the_patch_gives_a_file_what_it_relied_on_and_spares_public_headers(tmp_path, patched):
    write(tmp_path, LIBRARY)
    assert "skips 3 in public headers" in patched()
    assert (
        (tmp_path / "src/b/use.cpp")
        .read_text()
        .startswith(
            '#include "../a/mid.h"\n#include "../a/low.h"\n#include <string>\n#include <k/api.h>\n'
        )
    )
    assert "#include" not in (tmp_path / "src/a/mid.h").read_text()
    assert all(LIBRARY[p] in (tmp_path / p).read_text() for p in LIBRARY if not p.startswith("src"))
    compiles(tmp_path, "-Iinclude")
    assert "For users: <k/api.h> no longer brings <k/part.h> and <map>" in patched("--edit-public")
    compiles(tmp_path, "-Iinclude")
    assert patched("--edit-public") == ""


def test_the_patch_keeps_each_other_byte(tmp_path, patched):
    write(tmp_path, {"a.h": "#include <map>\nint a();"})
    (tmp_path / "m.cpp").write_bytes(
        b'\xef\xbb\xbf#include <set>\r\n#include "a.h"\r\n// caf\xe9\r\nstd::map<int, int> m{{a(), 1}};'
    )
    patched("--edit-public")
    assert (
        (tmp_path / "m.cpp").read_bytes()
        == b'\xef\xbb\xbf#include "a.h"\r\n#include <map>\r\n// caf\xe9\r\nstd::map<int, int> m{{a(), 1}};'
    )


def test_a_file_that_no_patch_can_edit_keeps_what_it_reaches(tmp_path, patched):
    write(tmp_path, {"a.h": "#include <map>\nint a();"})
    (tmp_path / "m.cpp").write_text('#include "a.h"\nstd::map<int, int> m{{a(), 1}};\n', "utf-16")
    assert "@@" not in patched("--edit-public")


def test_what_an_outside_header_may_assume_stays(tmp_path):
    write(tmp_path, {"m.cpp": unit("<stdio.h> <map> <jpeglib.h>", "int n;")})
    assert unused_in(tmp_path) == {"<map>"}


def test_a_generated_file_is_left_alone(tmp_path):
    write(tmp_path, {"m.cpp": "/* Generated by re2c */\n" + unit("<map>", "int n;")})
    assert unused_in(tmp_path) == set()


def test_a_comparison_of_three_ways_needs_its_header(tmp_path):
    write(
        tmp_path,
        {"m.cpp": unit("<compare>", "struct A { auto operator<=>(const A &) const = default; };")},
    )
    assert unused_in(tmp_path) == set()


def test_any_run_of_tokens_gets_an_answer(tmp_path):
    words = """( ) { } [ ] < > ; ; , = :: : * & ~ -> . A b f 1 "" template class struct namespace using
    operator extern static inline const enum typedef friend auto __attribute__ public catch""".split()
    rng = random.Random(1)
    soup = {f"{n}.h": " ".join(rng.choices(words, k=rng.randint(1, 14))) for n in range(3000)}
    write(tmp_path, soup | {"m.cpp": unit("<map>", "int n;")})
    assert unused_in(tmp_path) == {"<map>"}
