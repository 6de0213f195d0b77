"""Changed declarations, objects and the library's own faults, against g++."""

# ruff: noqa: E501  (a case a line)

import json
import subprocess

import pytest

from tests.support.doxygen import write_project
from tests.support.process import run_differ
from tests.support.tools import program
from tests.support.upgrades import first_error, path_of, unit_files

BOTH = {
    "body.h": "#pragma once\nstruct Base {}; struct Body : Base { int x; };\n",
    "algo.h": "#pragma once\nnamespace k { template <class I, class T> I find(I a, I, const T &) { return a; }\nint show(int); }\n",
    "stream.h": "#pragma once\nnamespace k { template <class C> struct cursor { template <class D> friend cursor<D> find(cursor<D>, cursor<D>, const D &); };\n"
    "template <class C> cursor<C> find(cursor<C>, cursor<C>, const C &); struct Text {}; int show(Text); }\n",
    "config.h": "#pragma once\n#define K_THREADS 1\n#define K_BODY_H <k/body.h>\n#define K_AT_LEAST(n) (2 >= (n))\n",
    "os.h": "#pragma once\n#define None 0L\nstruct Window { int id; };\nenum { Above };\nint k_clock(int);\n",
    "all.h": '#pragma once\n#define K_INSIDE\n#include "part.h"\n#include "list.h"\n#undef K_INSIDE\n',
    "list.h": '#ifndef K_INSIDE\n#error "use k/all.h"\n#endif\nstruct List { int n; };\n',
    "filter.h": "#pragma once\nint k_filter(void);\n",
    "option_type.h": "#ifndef K_LEAN\nstruct Option {};\n#endif\n",
    "types.h": "#pragma once\ntypedef struct key_st KEY;\n",
}
OLD = {
    "core.h": '#pragma once\n#include "body.h"\n#include "algo.h"\n#include "stream.h"\n#include "config.h"\n#include "all.h"\n'
    "Body *get(); Body make(); struct Owner { Body *body; Body &view(); Body copy(); };\n"
    "#define K_COUNT(s) K_HELPER(s)\n#define K_HELPER(s) raw_count(s)\nint raw_count(void *);\n#define K_GONE 1\n",
    "language.h": "#pragma once\n#include <initializer_list>\n#include <new>\n#include <typeinfo>\n#include <chrono>\n",
    "c.h": '#pragma once\n#include "types.h"\n#include "filter.h"\nstruct key_st { int bits; };\ntypedef struct { int state; } CTX;\n'
    "typedef struct Codec { int id; } Codec;\ntypedef struct Stream { Codec *codec; Codec *format; KEY *key; int rate; } Stream;\n"
    "typedef struct File { Stream **streams; } File;\nCodec *find_codec(int); int best(Codec **); int open_it(int);\n",
    "shape.h": "#pragma once\nnamespace k { inline namespace v1 { struct Box {}; } class Vec {}; struct Old { int a; }; struct Pair { int a, b; static int zero; }; enum class Mode { on, off }; struct Task { virtual void run(); }; typedef Old *Handle; }\n",
    "part.h": "struct Part { int n; };\n",
    "modern.h": "int modern();\n",
    "io.h": "#pragma once\n#include <stdio.h>\nint k_read(FILE *);\n",
    "grown.h": "#pragma once\nint grown();\n",
    "options.h": '#include "option_type.h"\n',
    "clock.h": "",
    "gone.h": "struct Gone {};\n",
}
NEW = {
    "core.h": '#pragma once\n#include "stream.h"\n#include "os.h"\nstruct Base; struct Body;\n'
    "Body *get(); Body make(); struct Owner { Body *body; Body &view(); Body copy(); };\nint K_COUNT(void *);\n",
    "language.h": "#pragma once\n#include <cstddef>\nnamespace std { inline namespace literals {} }\n",
    "c.h": "#pragma once\nstruct key_st;\ntypedef struct ctx_st CTX;\n"
    "typedef struct Codec { int id; } Codec;\ntypedef struct Stream { const Codec *format; struct key_st *key; int rate; } Stream;\n"
    "typedef struct File { Stream **streams; } File;\nconst Codec *find_codec(int); int best(const Codec **); int open_it(int, int);\n",
    "shape.h": "#pragma once\nnamespace k { inline namespace v2 { class Vec {}; struct Box {}; } struct Old { int a; }; struct Pair : Old { int b; }; enum class Mode { on }; struct Task {}; struct Handle { Old *operator->(); }; }\n",
    "part.h": '#ifndef K_INSIDE\n#error "use k/all.h"\n#endif\nstruct Part { int n; };\n',
    "modern.h": '#if __cplusplus < 202002L\n#error "needs C++20"\n#endif\nint modern();\n',
    "options.h": "",
    "clock.h": "void k_sleep(unsigned int);\n",
    "io.h": "#pragma once\nint k_read(FILE *);\n",
    "grown.h": "#pragma once\nint grown();\ninline std::string name() { return {}; }\n",
}
CORE, C, SHAPE, LANGUAGE = (f"#include <k/{n}.h>\n" for n in ("core", "c", "shape", "language"))
MEMORY = CORE + "#include <memory>\n"
BODY = "Body definition <k/body.h>"

# Each unit, and its finding's symbol, lack and cure. A `?` marks one that only may break.
BROKEN = {
    "optional": (CORE + "#include <optional>\nstruct A { std::optional<Body> b; };", BODY),
    "vector": (CORE + "#include <vector>\nvoid f() { std::vector<Body> v; }", BODY),
    "destructor": (MEMORY + "struct A { ~A(); std::unique_ptr<Body> p; };\nA::~A() = default;", BODY),
    "implicit_destructor": (MEMORY + "struct A { std::unique_ptr<Body> p; };\nvoid f() { A a; }", BODY),
    "made": (MEMORY + "auto p = std::make_shared<Body>();", BODY),
    "own_template": (CORE + "template <class T> struct Box { T t; };\nBox<Body> b;", BODY + "?"),
    "caught": (CORE + "void f() { try { get(); } catch (const Body &) {} }", BODY),
    "downcast": (CORE + "Body *f(Base *b) { return static_cast<Body *>(b); }", BODY),
    "upcast": (CORE + "void f() { Base *b = get(); }", BODY),
    "result": (CORE + "void f() { make(); }", BODY),
    "size": (CORE + "int f(Body *p) { return sizeof *p; }", BODY),
    "auto": (CORE + "int f() { auto *p = get();\n#define X\nreturn p->x; }", BODY),
    "member_result": (CORE + "int f(Owner &o) { return o.view().x; }", BODY),
    "member_by_value": (CORE + "void f(Owner *o) { o->copy(); }", BODY),
    "bracketed": (CORE + "int f(Owner o) { return (*o.body).x; }", BODY),
    "general_overload": (CORE + "int *f(int *a) { return k::find(a, a, 1); }", "k::find overload <k/algo.h>"),
    "beside_a_friend": (CORE + "using namespace k;\nint *f(int *a) { return find(a, a, 1); }", "k::find overload <k/algo.h>"),
    "other_overload": (CORE + "int i = k::show(1);", "k::show overload <k/algo.h>?"),
    "through_the_umbrella": (CORE + "List l;", "List name <k/all.h>"),
    "tested": (CORE + "#if K_THREADS\nint lock;\n#endif\nint *p = &lock;", "K_THREADS test <k/config.h>?"),
    "called_in_a_test": (CORE + "#if K_AT_LEAST(1)\n#endif", "K_AT_LEAST test <k/config.h>"),
    "names_a_header": (CORE + "#include K_BODY_H", "K_BODY_H name <k/config.h>"),
    "turned_on": (CORE + "#ifndef K_GONE\nList l;\n#endif", "List name <k/all.h>"),
    "own_error": (CORE + "#ifndef K_GONE\n#error old\n#endif", "#error error None"),
    "gained_macro": (CORE + "enum class Mode { None };", "None clash None"),
    "gained_type": (CORE + "struct Window {};", "Window clash None"),
    "gained_enumerator": (CORE + "int Above;", "Above clash None"),
    "gained_function": (CORE + "static int k_clock(int n) { return n; }", "k_clock clash None?"),
    "typeid": (LANGUAGE + "auto n = typeid(int).name();", "std::type_info name <typeinfo>"),
    "placement": (LANGUAGE + "int *f(void *at) { return new (at) int; }", "operator-new name <new>"),
    "braced": (LANGUAGE + "void f() { for (int n : {1, 2}) {} }", "std::initializer_list name <initializer_list>"),
    "suffix": (LANGUAGE + "using namespace std::literals;\nauto t = 10ms;", 'std::operator""ms name <chrono>'),
    "inline_namespace": ("namespace k { class Vec; }\n" + SHAPE + "k::Vec v;", "k::Vec clash None"),
    "other_inline_namespace": ("namespace k { inline namespace v1 { struct Box; } }\n" + SHAPE + "k::Box b;", "k::Box clash None"),
    "returned_const": (C + "Codec *f() { return find_codec(1); }", "find_codec const None"),
    "unnamed_member.c": (C + "struct A { struct { Stream *s; } in; };\nvoid *f(struct A *a) { return a->in.s->codec; }", "Stream::codec member None"),
    "held": (C + "#include <memory>\nvoid *f(std::shared_ptr<Stream> s) { return s.get()->codec; }", "Stream::codec member None"),
    "designated.c": (C + "Stream s[] = {{.rate = 1}, {.codec = 0}};", "Stream::codec member None"),
    "offsetof.c": (C + "#include <stddef.h>\nint n = offsetof(Stream, codec);", "Stream::codec member None"),
    "inherited": (SHAPE + "struct A : k::Pair { int f() { return zero; } };", "k::Pair::zero member None"),
    "overridden": (SHAPE + "struct A : k::Task { void run() override; };", "k::Task::run member None"),
    "other_parameter.c": ("#include <k/clock.h>\nvoid k_sleep(int n) {}", "k_sleep clash None"),
    "static_member": (SHAPE + "int i = k::Pair::zero;", "k::Pair::zero member None"),
    "enumerator": (SHAPE + "auto m = k::Mode::off;", "k::Mode::off member None"),
    "member.c": (C + "void *f(File *f) { return f->streams[0]->codec; }", "Stream::codec member None"),
    "opaque.c": (C + "int f(Stream *s) { return s->key->bits; }", "key_st definition None"),
    "opaque_typedef.c": (C + "int f(void) { KEY key; return 0; }", "KEY name None"),
    "unnamed.c": (C + "int f(CTX *c) { return c->state; }", "CTX definition None"),
    "arguments.c": (C + "int f(void) { return open_it(1); }", "open_it signature None"),
    "read_only.c": (C + "void f(Stream *s) { s->format->id = 1; }", "Stream::format const None"),
    "const_result": (C + "void f() { Codec *c; c = find_codec(1); }", "find_codec const None"),
    "const_parameter": (C + "void f() { Codec *c; best(&c); }", "best const None"),
    "now_a_part": ("#include <k/part.h>\nPart p;", "#error error <k/all.h>"),
    "later_standard": ("#include <k/modern.h>\n", "#error error None"),
    "header_lacks.c": ("#include <k/io.h>\n", "FILE name <stdio.h>"),
    "header_newly_uses": ("#include <k/grown.h>\n", "std::string name <string>"),
}  # fmt: skip
SOUND = {
    "declared_destructor": MEMORY + "struct A { ~A(); std::unique_ptr<Body> p; };",
    "deleter": MEMORY + "void f(void (*d)(Body *)) { std::unique_ptr<Body, void (*)(Body *)> p(get(), d); }",
    "shared": MEMORY + "void f() { std::shared_ptr<Body> p; }",
    "pointers": CORE + "#include <vector>\nvoid f() { std::vector<Body *> v{get()}; auto p = v[0]; }",
    "defined_later": MEMORY + "void f() { std::unique_ptr<Body> p; }\n#include <k/body.h>",
    "from_void": CORE + "Body *f(void *p) { return static_cast<Body *>(p); }",
    "by_reference": CORE + "Body &f(Owner &o) { o.view(); return *o.body; }",
    "macro_became_function": CORE + "int f(void *s) { return K_COUNT(s); }",
    "has_a_default": CORE + "#ifndef K_THREADS\n#define K_THREADS 0\n#endif",
    "asks_for_what_is_removed": CORE + "#ifdef K_GONE\nint i;\n#endif",
    "own_namespace": CORE + "namespace mine { struct Window {}; int Above; }\nint k_clock(long);",
    "own_namesake": C + "namespace mine { struct Stream { int codec; }; int f(Stream &s) { return s.codec; } }",
    "nested_namesake": C + "struct A { struct Stream { int codec; }; int f(Stream); };\nint A::f(Stream s) { return s.codec; }",
    "own_alias": C + "struct A { int codec; }; namespace mine { using Stream = A; int f(Stream s) { return s.codec; } }",
    "became_a_handle": SHAPE + "int f(k::Handle h) { return h->a; }",
    "moved_to_a_base": SHAPE + "int f(k::Pair p) { return p.a + p.b; }",
    "takes_const": C + "void f(Stream *s) { const Codec *c = find_codec(1); auto d = s->format; s->rate = d->id; }",
    "only_warns.c": C + "void f(void) { Codec *c = find_codec(1); }",
    "included_first.c": "#include <stdio.h>\n#include <k/io.h>",
    "declared_first.c": "typedef struct _IO_FILE FILE;\n#include <k/io.h>",
    "the_umbrella": "#include <k/all.h>\nPart p;",
    "plain_new": LANGUAGE + "int *p = new int; long n = 10l + 0x1f + 1e3;",
    "own_placement": LANGUAGE + "struct A { void *operator new(std::size_t, int); };\nA *a = new (1) A;",
}  # fmt: skip


FILES = unit_files(BROKEN, SOUND)


@pytest.fixture(scope="module")
def releases(made_once):
    def make(folder):
        for name, own in (("old", OLD), ("new", NEW)):
            write_project(folder / name, {f"k/{path}": text for path, text in (BOTH | own).items()})

    return made_once("changed-library", make)


@pytest.fixture(scope="module")
def judged(releases, made_once):
    def make(folder):
        code, patched = (write_project(folder / name, FILES) for name in ("code", "patched"))
        sides = (f"src:{releases / name}" for name in ("old", "new"))
        reports = (
            f"--report=patch={patched / 'fix.patch'}",
            f"--report=json={folder / 'found.json'}",
        )
        run_differ("breaks", *sides, ".", *reports, cwd=code, code=1)
        subprocess.run(["git", "apply", "fix.patch"], cwd=patched, check=True)

    folder = made_once("changed-code", make)
    findings = {}
    for finding in json.loads((folder / "found.json").read_text())["findings"]:
        findings.setdefault(finding["file"], []).append(finding)
    return folder / "code", findings, folder / "patched"


@pytest.mark.parametrize("name", BROKEN)
def test_a_break_is_found_and_its_cure_compiles(name, releases, judged):
    code, findings, patched = judged
    unit = path_of("broken", name)
    old, new = (f"-I{releases / release}" for release in ("old", "new"))
    assert first_error(unit, old, cwd=code) is None
    assert first_error(unit, new, cwd=code)
    [found] = findings.get(unit, [])
    doubt = "?" * (found["certainty"] == "may")
    assert f"{found['symbol']} {found['lack']} {found['add']}{doubt}" == BROKEN[name][1]
    assert (first_error(unit, new, cwd=patched) is None) == (found["add"] is not None)


@pytest.mark.parametrize("name", SOUND)
def test_code_that_compiles_has_no_finding(name, releases, judged):
    code, findings, _ = judged
    unit = path_of("sound", name)
    for release in ("old", "new"):
        assert first_error(unit, f"-I{releases / release}", cwd=code) is None
    assert findings.get(unit) is None


def test_a_fault_of_the_library_stands_at_the_include_and_names_its_own_line(judged):
    [found] = judged[1]["broken/header_lacks.c"]
    assert (found["line"], found["header"]) == (1, {"file": "k/io.h", "line": 2})
    assert found["message"].startswith("<k/io.h> itself needs it at line 2.")


@pytest.fixture
def breaks(differ, releases, tmp_path):
    def run(files, *arguments, code=1, cwd=tmp_path):
        write_project(tmp_path, files)
        sides = (f"src:{releases / name}" for name in ("old", "new"))
        return differ("breaks", *sides, *arguments, code=code, cwd=cwd)

    return run


def apply(patch, folder):
    command = ["git", "apply", "--allow-empty"]
    subprocess.run(command, input=patch, text=True, cwd=folder, check=True)


def test_every_line_of_a_symbol_is_given(breaks):
    files = {"a.cpp": CORE + "List a;\n#define X\nList b;\nList c;\n"}
    [found] = breaks(files, "a.cpp", "-f", "json").json["findings"]
    assert (found["line"], found["lines"]) == (2, [2, 4, 5])
    assert "also at 4, 5" in breaks(files, "a.cpp").stdout


def test_strict_fails_on_what_only_may_break(breaks, tmp_path):
    files = {"a.cpp": BROKEN["tested"][0]}
    breaks(files, "a.cpp", code=0)
    breaks(files, "a.cpp", "--strict")
    apply(breaks({"a.cpp": CORE}, "a.cpp", "--strict", "-f", "patch", code=0).stdout, tmp_path)


@pytest.mark.parametrize(
    "files",
    [
        {"a.cpp": f'#include <vector>\nextern "C" {{\n{C}}}\n'},
        {"a.cpp": '#include "wrap.h"\n', "wrap.h": f'extern "C" {{\n{C}}}\n'},
    ],
    ids=["here", "elsewhere"],
)
def test_a_header_that_came_as_c_is_added_as_c(breaks, releases, tmp_path, files):
    main = files["a.cpp"] + "int main() { return k_filter(); }\n"
    files = files | {"a.cpp": main, "k.c": "int k_filter(void) { return 0; }\n"}
    apply(breaks(files, "a.cpp", "-f", "patch").stdout, tmp_path)
    command = [program("g++"), f"-I{releases / 'new'}", "a.cpp", "-xc", "k.c", "-o", "a"]
    subprocess.run(command, cwd=tmp_path, check=True)


def test_a_gone_headers_line_stays_while_its_name_has_no_cure(breaks, tmp_path):
    patch = breaks({"a.cpp": "#include <k/gone.h>\nGone g;\n"}, "a.cpp", "-f", "patch").stdout
    assert patch.startswith("# Mends 0 of 2 findings") and "do without Gone" in patch
    apply(patch, tmp_path)
    breaks({}, "a.cpp")


def test_it_stays_too_while_the_code_has_such_a_name_as_a_word(breaks):
    files = {"a.cpp": "#include <k/gone.h>\nUNKNOWN_NAMESPACE::Gone g;\n"}
    assert breaks(files, "a.cpp", "-f", "json").json["findings"][0]["held_by"] == "Gone"


def test_a_cure_that_fails_in_its_place_is_taken_back(breaks):
    """Alone, <k/option_type.h> has the name. Below the user's macro it has not."""
    code = "#include <k/options.h>\n#define K_LEAN\n#include <k/body.h>\nOption o;\n"
    [found] = breaks({"a.cpp": code}, "a.cpp", "-f", "json").json["findings"]
    assert (found["symbol"], found["add"]) == ("Option", None)


def test_another_packages_header_is_mended_from_the_users_own_line(breaks, releases, tmp_path):
    files = {"app/src/a.cpp": "#include <dep.h>\n", "opt/dep.h": CORE + "List l;\n"}
    arguments, top = ("src", "-I", "../opt"), tmp_path / "app"
    [found] = breaks(files, *arguments, "-f", "json", cwd=top).json["findings"]
    assert (found["file"], found["included_at"]) == (
        "../opt/dep.h",
        {"file": "src/a.cpp", "line": 1},
    )
    assert "another package's header" in " ".join(breaks({}, *arguments, cwd=top).stdout.split())
    apply(breaks({}, *arguments, "-f", "patch", cwd=top).stdout, top)
    assert first_error("src/a.cpp", "-I../opt", f"-I{releases / 'new'}", cwd=top) is None


def test_a_file_behind_a_link_is_patched_at_its_real_path(breaks, tmp_path):
    write_project(tmp_path, {"src/u.h": CORE + "List l;\n", "a.cpp": "#include <app/u.h>\n"})
    (tmp_path / "app").symlink_to("src")
    assert "+++ b/src/u.h" in breaks({}, "a.cpp", "-I.", "-f", "patch").stdout


def test_a_namespace_macro_is_not_blamed_for_the_name_after_it(breaks):
    files = {"ns.h": "#define NS k\n", "a.cpp": f'#include "ns.h"\n{CORE}int i = NS::show(1);\n'}
    [found] = breaks(files, "a.cpp", "-f", "json", code=0).json["findings"]
    assert (found["file"], found["line"]) == ("a.cpp", 3)


def test_an_object_of_a_type_that_a_macro_names_is_reported_where_it_is(breaks):
    files = {"own.h": f"{C}#define OWN_CTX CTX\n", "a.c": '#include "own.h"\nOWN_CTX c;\n'}
    [found] = breaks(files, "a.c", "-f", "json").json["findings"]
    assert (found["file"], found["line"]) == ("a.c", 2)


def test_a_member_in_a_macro_is_reported_in_the_macro(breaks):
    own = f"{C}#define STATE(c) \\\n  (c)->state\n"
    files = {"own.h": own, "a.c": '#include "own.h"\nint f(CTX *c) { return STATE(c); }\n'}
    [found] = breaks(files, "a.c", "-f", "json").json["findings"]
    assert (found["file"], found["line"]) == ("own.h", 3)


def test_a_compilers_own_folder_is_read_where_the_table_lacks_a_header(breaks):
    files = {"gcc/omp.h": "", "gcc/stdarg.h": "", "a.cpp": f"#include <omp.h>\n{CORE}List l;\n"}
    done = breaks(files, "a.cpp", "-Igcc", "-f", "json")
    assert (done.json["findings"][0]["unread"], done.json["warnings"]) == ([], [])
