"""Small units against g++: differ finds the name where g++ stops, and nothing where it does not."""

# ruff: noqa: E501  (a case a line)

import subprocess

import pytest

import differ as api
from tests.support.doxygen import VERSIONS, run_doxygen, write_project
from tests.support.process import run_differ
from tests.support.upgrades import first_error, path_of, unit_files

CORE = "#include <lib/core.h>\n"
OPENED = CORE + "using namespace lib;\n"
C = "#include <lib/c.h>\n"
WIDGET = "lib::Widget <lib/widget.h>"
GADGET = "lib::Gadget <lib/widget.h>"
COUNT = "lib::count <lib/widget.h>"
NODE = "lib_node <lib/node.h>"

# Each unit, and the symbol with the line to add.
BROKEN = {
    "type": (CORE + "lib::Gadget* g;", GADGET),
    "function": (CORE + "int f() {\n return lib::count(1);\n}", COUNT),
    "template": (CORE + "int i = lib::twice<int>(1);", "lib::twice <lib/widget.h>"),
    "variable": (CORE + "auto v = ::lib::version;", "lib::version <lib/widget.h>"),
    "second_variable": (CORE + "int a[lib::limit];", "lib::limit <lib/widget.h>"),
    "alias": (CORE + "void f(lib::Id);", "lib::Id <lib/widget.h>"),
    "function_pointer": (CORE + "lib::Callback c;", "lib::Callback <lib/widget.h>"),
    "enumerator": (OPENED + "int f(int i) { switch (i) { case red: return 1; } return 0; }", "lib::red <lib/widget.h>"),
    "macro": (CORE + "\nint a[LIB_LIMIT];", "LIB_LIMIT <lib/widget.h>"),
    "called_macro": (CORE + "int f() { return LIB_TWICE(1); }", "LIB_TWICE <lib/widget.h>"),
    "namespace": (CORE + "using namespace lib::util;", "lib::util <lib/widget.h>"),
    "standard": (CORE + "int f(int& a) { return std::exchange(a, 1); }", "std::exchange <utility>"),
    "c_in_cpp": (CORE + 'int i = atoi("1");', "atoi <cstdlib>"),
    "enclosing": (CORE + "namespace lib { namespace mine { Gadget g; } }", GADGET),
    "nested_namespaces": (CORE + "namespace lib::mine { Gadget g; }", GADGET),
    "block_using": (CORE + "void f() { using namespace lib; Gadget g; }", GADGET),
    "using_declaration": (CORE + "using lib::count;", COUNT),
    "namespace_alias": (CORE + "namespace l = lib;\nl::Gadget g;", GADGET),
    "block_alias": (CORE + "void f() { namespace l = lib;\nl::Gadget g; }", GADGET),
    "variable_named_as_namespace": (CORE + "int f(int lib) { return lib::count(lib); }", COUNT),
    "member_named_as_namespace": (CORE + "struct S { int lib; int f() { return lib::count(1); } };", COUNT),
    "out_of_line": (CORE + "namespace lib { struct S { int f(); }; }\nint lib::S::f() { return count(1); }", COUNT),
    "hidden_elsewhere": (OPENED + "void f() { int count; }\nint g() { return count(1); }", COUNT),
    "product": (OPENED + "int f(int a) { return a * count(1); }", COUNT),
    "condition": (OPENED + "void f(int a) { if (a & total) {} }", "lib::total <lib/widget.h>"),
    "comparisons": (OPENED + "bool f(int a) { return a < 1 && count(1) > a; }", COUNT),
    "lambda": (OPENED + "auto l = [](int a) mutable -> int { return count(a); };", COUNT),
    "initialiser": (OPENED + "struct S { int a, b; S() : a(1), b{count(2)} {} };", COUNT),
    "default_argument": (OPENED + "void f(int a = count(1));", COUNT),
    "trailing_return": (CORE + "auto f() -> lib::Gadget;", GADGET),
    "template_argument": (CORE + "template <class> struct T {};\nT<T<lib::Gadget>> t;", GADGET),
    "template_default": (CORE + "template <class T = lib::Gadget> struct S;", GADGET),
    "cast": (CORE + "void f(void* p) { (void)static_cast<lib::Gadget*>(p); }", GADGET),
    "operator": (CORE + "struct S { bool operator()(const lib::Gadget&) const; };", GADGET),
    "range_for": (CORE + "void f() { int a[1]; for (lib::Id i : a) {} }", "lib::Id <lib/widget.h>"),
    "handler": (CORE + "void f() try {} catch (lib::Gadget&) {}", GADGET),
    "in_own_macro": (CORE + "#define MINE(x) \\\n lib::count(x)\nint i = MINE(1);", COUNT),
    "own_namespace_macro": (CORE + "#define OPEN namespace lib {\nOPEN Gadget g; }", GADGET),
    "after_raw_string": (CORE + 'auto s = u8R"x(\n#include <lib/widget.h>\n)")x";\nlib::Gadget g;', GADGET),
    "after_literals": (CORE + "char q = '\"'; int n = 1'000'000; lib::Gadget g; char r = '\"';", GADGET),
    "include_too_late": (CORE + "lib::Gadget g;\n#include <lib/widget.h>", GADGET),
    "include_not_taken": (CORE + "#ifdef _WIN32\n#include <lib/widget.h>\n#endif\nlib::Gadget g;", GADGET),
    "uneven_branches": (CORE + "#if A\nint f() {\n#else\nlong f() {\n#endif\nreturn 0; }\nlib::Gadget g;", GADGET),
    "computed_include": ('#define H(x) <lib/x.h>\n#include H(core)\nlib::Gadget g;', GADGET),
    "digraph": ("%:include \\ \n<./lib//core.h>\nlib::Gadget g;", GADGET),
    "limit": (CORE + "#include <climits>\n#if UINT_MAX > 65535 && LONG_MIN < 0\nlib::Gadget g;\n#endif", GADGET),
    "restored_macro": (CORE + '#define ON 1\n#pragma push_macro("ON")\n#undef ON\n#pragma pop_macro("ON")\n#if ON\nlib::Gadget g;\n#endif', GADGET),
    "has_include_by_macro": (CORE + "#define HAS(x) __has_include(x)\n#if HAS(<lib/fwd.h>)\nlib::Gadget g;\n#endif", GADGET),
    "strict_source.c": ("#define _POSIX_C_SOURCE 1\n" + C + "#include <stdio.h>\nstruct timeval t;", "timeval <sys/time.h>"),
    "by_value": (CORE + "lib::Widget w;", WIDGET),
    "member": (CORE + "struct S { lib::Widget w; };", WIDGET),
    "defined_parameter": (CORE + "void f(lib::Widget w) {}", WIDGET),
    "new": (CORE + "auto p = new lib::Widget;", WIDGET),
    "sizeof": (CORE + "auto n = sizeof(lib::Widget);", WIDGET),
    "temporary": (CORE + "void f() { lib::Widget(); }", WIDGET),
    "base": (CORE + "struct S : lib::Box<int> {};", "lib::Box <lib/widget.h>"),
    "inner_type": (CORE + "lib::Widget::Part* p;", WIDGET),
    "scoped_enumerator": (CORE + "auto m = lib::Mode::fast;", "lib::Mode <lib/widget.h>"),
    "dereference": (CORE + "int f(lib::Widget* w) {\n return w->size();\n}", WIDGET),
    "through_alias": (CORE + "lib::WidgetBox b;", "lib::WidgetBox <lib/widget.h>"),
    "through_pointer_alias": (CORE + "int f(lib::WidgetPtr w) { return w->size(); }", "lib::WidgetPtr <lib/widget.h>"),
    "through_own_alias": (CORE + "using W = lib::Widget;\n#define X\nW w;", "W <lib/widget.h>"),
    "through_call": (CORE + "int n = lib::current().size();", WIDGET),
    "through_member": (CORE + "struct S { lib::Widget* w; int f(); };\n#define X\nint S::f() { return w->size(); }", WIDGET),
    "smart_pointer": (CORE + "#include <memory>\nint f(std::shared_ptr<lib::Widget>& w) { return w->size(); }", WIDGET),
    "own_forward": (CORE + "namespace lib { struct Mine; }\nlib::Gadget* g;", GADGET),
    "overload": (CORE + "int i = lib::scale(1, 2, 3);", "lib::scale <lib/widget.h>"),
    "by_its_arguments": (CORE + "int f(lib::Base b) { return copy_of(b).total; }", "lib::copy_of <lib/widget.h>"),
    "now_conditional": (CORE + "int i = lib::legacy();", "lib::legacy None"),
    "beside_a_string": (CORE + 'auto s = "a"LIB_NAME"b";', "LIB_NAME <lib/widget.h>"),
    "pasted": (CORE + "#define OF_LIB(n) LIB_##n\nint i = OF_LIB(LIMIT);", "LIB_LIMIT <lib/widget.h>"),
    "beside_a_specialisation": (CORE + "lib::Box<int> b;", "lib::Box <lib/widget.h>"),
    "subscript": (CORE + "void f(lib::Widget* w) { (void)&w[1]; }", WIDGET),
    "librarys_using": (CORE + "lib::vector<int> v;", "lib::vector <lib/list.h>"),
    "specialised": (CORE + "template <> struct lib::Hook<int> {};", "lib::Hook <lib/widget.h>"),
    "moved": (CORE + "int i = lib::wander();", "lib::wander <lib/wander.h>"),
    "removed": (CORE + "int i = lib::retired();", "lib::retired None"),
    "using_directive": ("#include <lib/open.h>\nBase b;", "lib::Base None"),
    "renamed_header": ("#include <lib/old_name.h>\nlib::Renamed r;", "<lib/old_name.h> <lib/new_name.h>"),
    "removed_header": ('#include "lib/dead.h"\n', "<lib/dead.h> None"),
    "shadowed.c": (C + "long f(void) { return time(0); }", "time <time.h>"),
    "sizeof.c": (C + "int n = sizeof(struct lib_node);", NODE),
    "cast.c": (C + "int f(void *p) { return ((const struct lib_node *)p)->value; }", NODE),
    "own_function.c": (C + "struct tm *g(void);\nint f(void) { return g()->tm_year; }", "tm <time.h>"),
    "by_another_header.c": (C + "#include <time.h>\nstruct timeval t;", "timeval <sys/time.h>"),
    "call.c": (C + "void f(void *class) { free(class); }", "free <stdlib.h>"),
    "macro.c": (C + "int new = EXIT_FAILURE;", "EXIT_FAILURE <stdlib.h>"),
    "tag.c": (C + "void f(void) { struct tm now; }", "tm <time.h>"),
    "typedef.c": (C + "int f(lib_node_ptr n) { return n->value; }", "lib_node_ptr <lib/node.h>"),
    "returned.c": (C + "int f(void) { return lib_root()->value; }", "lib_node_t <lib/node.h>"),
    "namesake.c": ("#include <lib/sized.h>\nint f(struct lib_stat *s) { return lib_stat(s); }", "lib_stat <lib/stat.h>"),
}  # fmt: skip
SOUND = {
    "saved_macro": '#include <lib/widget.h>\n#pragma push_macro("LIB_LIMIT")\n#undef LIB_LIMIT\n#pragma pop_macro("LIB_LIMIT")\n' + CORE + "int a[LIB_LIMIT];",
    "hidden_by_pop": CORE + '#pragma push_macro("ON")\n#define ON\n#pragma pop_macro("ON")\n#ifdef ON\nlib::Gadget g;\n#endif',
    "late_feature.c": C + "#include <stdio.h>\n#define _POSIX_C_SOURCE 1\n#include <sys/types.h>\nstruct timeval t;",
    "included": CORE + "#include <lib/widget.h>\nlib::Gadget g;",
    "through_the_platform": CORE + "#include <string>\nint i = atoi(\"1\");\nauto j = std::move(i);",
    "pointer": CORE + "lib::Widget *p, &r = *p; extern lib::Widget w; lib::WidgetPtr q;",
    "declared_parameter": CORE + "lib::Widget f(lib::Widget w); using W = lib::Widget;",
    "static_member": CORE + "struct S { static lib::Widget w; friend class lib::Widget; };",
    "opaque_enum": CORE + "lib::Mode m;",
    "pointer_argument": CORE + "template <class> struct T {};\nT<lib::Widget> t; auto n = sizeof(lib::Widget*);",
    "local": OPENED + "int f() { int a = 1, count = 2, *total = &a; return count + *total; }",
    "parameter": OPENED + "int f(int count, int (*measure)(int)) { return measure(count); }",
    "declared_only": OPENED + "void f(int count, char* version[]); typedef void (*F)(int total);",
    "loop": OPENED + "void f() { for (int count = 0, total = 1; count < total; ++count) {} }",
    "binding": OPENED + "int f() { int a[2]{}; auto& [count, total] = a; return count + total; }",
    "capture": OPENED + "auto l = [count = 1](auto total) { return count + total; };",
    "own_member": OPENED + "struct S { int f() { return count(); } int count(); };",
    "out_of_line": OPENED + "struct S { int f(); int total; };\n#define X\nint S::f() { return total; }",
    "inherited": OPENED + "struct A { int limit; }; struct B : A { int f() { return limit; } };",
    "librarys_member": OPENED + "struct S : Base { int f() { return count() + total; } };",
    "access": OPENED + "int f(Base b, Base* p) { return b.count() + p->total + p->Base::count(); }",
    "designator": OPENED + "Base b{.total = 1};",
    "initialised_member": OPENED + "struct S { S(); int limit; };\n#define X\nS::S() : limit(1) {}",
    "anonymous_union": OPENED + "struct S { union { int limit; }; int f() { return limit; } };",
    "own_enumerator": CORE + "namespace lib::mine { enum { red }; int i = red; }",
    "scoped_enumerator": OPENED + "enum class E { red, Gadget }; E e = E::red;",
    "own_type": CORE + "namespace lib { namespace { struct Other {}; } namespace m { struct Gadget {}; Gadget g; } }",
    "own_function": CORE + "namespace m { int atoi(int); int i = atoi(1); }",
    "template_parameter": OPENED + "template <class Gadget, int limit> Gadget f() { return limit; }",
    "label": OPENED + "void f() { goto total; total: ; }",
    "bit_field": OPENED + "struct S { unsigned count : 1, : 2, total : 3; };",
    "argument_lookup": OPENED + "int i = measure(other::Thing{});",
    "overload": CORE + "int i = lib::scale(1);",
    "general_template": CORE + "int i = lib::Traits<int>::size;",
    "text": CORE + 'auto s = "lib::Gadget LIB_LIMIT"; // lib::count\n/* LIB_LIMIT */ auto r = R"(atoi)";',
    "dead_code": CORE + "#if 0\nlib::Gadget g; it's {\n#endif\n#ifdef _WIN32\nlib::Gadget h;\n#endif",
    "unused_macro": CORE + "#define MINE lib::count(LIB_LIMIT)\n",
    "stringified": CORE + "#define TEXT(x) #x\nauto s = TEXT(lib::count);",
    "uncalled_macro": CORE + "int LIB_TWICE;",
    "own_default": CORE + "#ifndef LIB_LIMIT\n#define LIB_LIMIT 1\n#endif\nint a[LIB_LIMIT];",
    "in_either_branch": CORE + "LIB_API int f();",
    "has_include": CORE + "#if __has_include(<lib/wander.h>)\n#include <lib/wander.h>\n#endif\nint i = lib::wander();",
    "has_a_gone_include": "#if __has_include(<lib/old_name.h>)\n#include <lib/old_name.h>\n#else\n#include <lib/new_name.h>\n#endif\nlib::Renamed r;",
    "bound_in_a_loop": OPENED + "int f() { int a[1][2]{}; for (auto [count, n] : a) return count; return 0; }",
    "array_of_pointers": CORE + "void f(lib::Widget** a, lib::Widget* b[], lib::WidgetPtr* c) { a[0] = b[0] = c[0]; }",
    "the_specialisation": CORE + "lib::Box<other::Thing> b;",
    "offsetof.c": C + "#include <stddef.h>\nstruct s { int time; };\nint i = offsetof(struct s, time);",
    "no_prototype.c": C + "extern char *getenv();\nchar *f(void) { return getenv(\"a\"); }",
    "declared_by_macros": CORE + "int i = lib::made() + lib::plain();",
    "tag.c": C + "struct tm *f(struct lib_node *n, lib_node_ptr p);",
    "field.c": C + "struct s { int time; void (*free)(void *); };\nvoid f(struct s *p) { p->free(&p->time); }",
    "declared.c": C + "extern int atoi(const char *);\nint f(void) { return atoi(\"1\"); }",
    "old_style.c": C + "int f(time, clock) int time; int clock; { return time + clock; }",
}  # fmt: skip


FILES = unit_files(BROKEN, SOUND)


@pytest.fixture(scope="module")
def judged(library, tmp_path_factory):
    """The units, the findings by file, and a copy of the units with the patch applied."""
    code, patched = (write_project(tmp_path_factory.mktemp("code"), FILES) for _ in range(2))
    patch = f"patch={patched / 'fix.patch'}"
    releases = library / "old.json", library / "new.json"
    done = run_differ("breaks", *releases, ".", "-f", "json", "--report", patch, cwd=code, code=1)
    subprocess.run(["git", "apply", "fix.patch"], cwd=patched, check=True)
    findings = {}
    for finding in done.json["findings"]:
        findings.setdefault(finding["file"], []).append(finding)
    return code, findings, patched


@pytest.mark.parametrize("name", BROKEN)
def test_a_break_is_found_where_the_compiler_stops(name, library, judged):
    code, findings, patched = judged
    unit = path_of("broken", name)
    old, new = (f"-I{library / release / 'include'}" for release in ("old", "new"))
    assert first_error(unit, old, cwd=code) is None
    [found] = findings.get(unit, [])
    assert (f"{found['symbol']} {found['add']}", found["certainty"]) == (BROKEN[name][1], "breaks")
    assert first_error(unit, new, cwd=code) == f"{unit}:{found['line']}"
    is_cured = found["add"] is not None or found["lack"] == "path"
    assert (first_error(unit, new, cwd=patched) is None) == is_cured


@pytest.mark.parametrize("name", SOUND)
def test_code_that_compiles_has_no_finding(name, library, judged):
    code, findings, _ = judged
    unit = path_of("sound", name)
    for release in ("old", "new"):
        assert first_error(unit, f"-I{library / release / 'include'}", cwd=code) is None
    assert findings.get(unit) is None


@pytest.mark.parametrize("version", VERSIONS)
def test_every_doxygen_gives_the_same_names_in_xml_and_html(version, library, tmp_path):
    docs = run_doxygen(library / "old", tmp_path, version, GENERATE_XML="YES")
    expected = api.read_source(library / "old.json", names=True).names
    for carrier in ("xml", "html"):
        assert api.read_source(docs / carrier, names=True).names == expected


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("carrier", ["xml", "html"])
def test_without_listings_the_recorded_names_do(version, carrier, library, differ, tmp_path):
    options = {"GENERATE_XML": "YES", "XML_PROGRAMLISTING": "NO", "VERBATIM_HEADERS": "NO"}
    options |= {"MACRO_EXPANSION": "YES", "INCLUDE_PATH": "include"}
    options |= {"PREDEFINED": '"LIB_BEGIN=namespace lib {" LIB_END=} LIB_API='}
    old, new = (run_doxygen(library / n, tmp_path / n, version, **options) for n in ("old", "new"))
    names = "function", "enumerator", "macro", "alias", "standard", "by_value", "type", "moved"
    files = {f"code/{name}.cpp": BROKEN[name][0] for name in names}
    write_project(tmp_path, files | {"code/pointer.cpp": SOUND["pointer"]})
    result = differ("breaks", old / carrier, new / carrier, "code", "-f", "json", code=1).json
    sure = {
        f["file"]: f"{f['symbol']} {f['add']}"
        for f in result["findings"]
        if f["certainty"] == "breaks"
    }
    # Doxygen records no forward declaration, so a pointer to a type only may break.
    assert sure == {f"code/{name}.cpp": BROKEN[name][1] for name in names if name != "type"}
    assert [warning["code"] for warning in result["warnings"]] == ["no-listing"]
