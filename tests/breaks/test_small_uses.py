"""Which uses of a name break when a header no longer includes another."""

# ruff: noqa: E501  (a case a line)

import pytest

from tests.support.small_releases import CORE, OPEN, dropping, findings, release, told


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


W = "struct W { int x; struct Part {}; };"
FORWARD = "struct W;"
ARGUMENT = "namespace n { struct A {}; }"
CALLEE = "namespace n { int f(A); }"
GENERAL = "template <class T> struct S {}; struct A {};"
SPECIAL = "template <> struct S<A> { static int x; };"
BASE = "struct Base { int tally; };"
COUNT = "extern int tally;"

# What stays, what is dropped, the user's code from line 2, and the findings.
TYPES = {
    "gone": ("", W, "W* w;", "2 W name"),
    "first use": ("", W, "W* a;\nW* b;\nW c;\n#define X\nW d;", "2 W name"),
    "by value": (FORWARD, W, "W* p;\nW w;", "3 W definition"),
    "by pointer": (FORWARD, W, "W* w;", ""),
    "inner type": (FORWARD, W, "W::Part* p;", "2 W definition"),
    "looked into": (FORWARD, W, "int f(W* w) {\nreturn w->x; }", "3 W definition"),
    "tag": ("", W, "struct W* w;", ""),
    "tag by value": ("", W, "struct W w;", "2 W name"),
    "own forward": ("", W, "struct W;\nW* w;", ""),
    "own forward too late": ("", W, "W* w;\n#define X\nstruct W;", "2 W name"),
    "own forward not compiled": ("", W, "#if 0\nstruct W;\n#endif\nW* w;", "5 W name"),
    "alias": (FORWARD + "typedef W A;", W, "A a;", "2 A definition"),
    "alias of a pointer": (FORWARD + "typedef W* P;", W, "P p;", ""),
    "into a pointer alias": (FORWARD + "typedef W* P;", W, "int f(P p) { return p->x; }", "2 P definition"),
    "own alias": (FORWARD, W, "using A = W;\n#define X\nA a;", "4 A definition"),
    "own member": (FORWARD, W, "struct S { W* w; int f(); };\n#define X\nint S::f() { return w->x; }", "4 W definition"),
    "inherited member": (FORWARD, W, "struct B { W* w; }; struct S : B { int f(); };\n#define X\nint S::f() { return w->x; }", "4 W definition"),
    "own function": (FORWARD, W, "W* get();\nint i = get()->x;", "3 W definition"),
    "result": (FORWARD + "W* get();", W, "int i = get()->x;", "2 W definition"),
    "result left alone": (FORWARD + "W* get();", W, "auto p = get();", ""),
    "opaque enum": ("enum class E : int;", "enum class E : int { a };", "E e;", ""),
    "into an opaque enum": ("enum class E : int;", "enum class E : int { a };", "auto e = E::a;", "2 E definition"),
    "namespace": ("", "namespace n {}", "using namespace n;", "2 n name"),
    "in a template": (FORWARD, W, "template <class T> void f() { W w; }", "2 W definition"),
    "dependent": ("template <class> struct B;", "template <class> struct B {};", "template <class T> void f() { B<T> b; }", "2 B definition uninstantiated"),
    "dependent, and no name": ("", "template <class> struct B {};", "template <class T> void f() { B<T> b; }", "2 B name"),
    "dependent, then not": ("template <class> struct B;", "template <class> struct B {};", "template <class T> void f() { B<T> b; }\nB<int> b;", "3 B definition"),
    "specialisation": (GENERAL, SPECIAL, "S<A> s;", "2 S specialisation general-template"),
    "into a specialisation": (GENERAL, SPECIAL, "int i = S<A>::x;", "2 S specialisation general-template"),
    "pointer to a specialisation": (GENERAL, SPECIAL, "S<A>* s;", ""),
    "another specialisation": (GENERAL, SPECIAL, "struct B {}; S<B> s;", ""),
    "parameter of that name": (GENERAL, SPECIAL, "template <class A> void f() { S<A> s; }", ""),
    "specialisation that stays": (GENERAL + SPECIAL, "template <class T> struct S;", "S<A> s;", ""),
}  # fmt: skip
FUNCTIONS = {
    "gone": ("", "int f(int);", "int i = f(1);", "2 f name"),
    "overload": ("int f(int);", "int f(int, int);", "int i = f(1);\nint j = f(1, 2);", "3 f overload"),
    "overload that stays": ("int f(int);", "int f(int, int);", "int i = f(1);", ""),
    "struct of its name": ("struct f { int x; };", "int f(int);", "int i = f(1);", "2 f overload"),
    "function beside the struct": ("struct f { int x; }; int f(int);", "int f(int, int);", "int i = f(1);", ""),
    "function of a struct's name": ("struct f;", "struct f { int x; }; int f(int);", "int i = f(1);", "2 f overload"),
    "own declaration": ("", "int f(int);", "int f(int);\nint i = f(1);", ""),
    "by its argument": (ARGUMENT, CALLEE, "int i = f(n::A{});", "2 n::f name"),
    "by its argument, in a template": (ARGUMENT, CALLEE, "template <class T> int g(T t) { return f(t); }", "2 n::f name uninstantiated"),
    "by its argument, which stays": (ARGUMENT + CALLEE, "namespace m { int f(int); }", "int i = f(n::A{});", ""),
    "no argument": (ARGUMENT, "namespace n { int f(); }", "int i = f();", ""),
    "no call": (ARGUMENT, CALLEE, "auto p = f;", ""),
    "in another namespace": (ARGUMENT, CALLEE, "int i = m::f(n::A{});", ""),
    "no function": (ARGUMENT, "namespace n { struct f {}; }", "int i = f(n::A{});", ""),
    "perhaps of an unread header": (ARGUMENT, CALLEE, "#include <other.h>\nint i = f(n::A{});", ""),
    "perhaps a member": (ARGUMENT, CALLEE, "struct S { int f(int); };\nint i = f(n::A{});", ""),
    "perhaps a member of a base": (ARGUMENT + "struct B { int f(int); };", CALLEE, "struct S : B { int g() { return f(1); } };", ""),
    "another by its argument": (ARGUMENT + CALLEE, "int f(int);", "int i = f(n::A{});", ""),
    "own by its argument": ("", "int f(int);", "namespace m { struct A {}; int f(A); }\nint i = f(m::A{});", ""),
    "variable in a namespace": ("namespace n { int f; }", "int f(int);", "int i = f(1);", "2 f name"),
    "qualified": (ARGUMENT + CALLEE, "int f(int);", "int i = ::f(1);", "2 f name"),
    "overload in a namespace": ("namespace n { int f(int); }", "namespace n { int f(int, int); }", "using namespace n;\nint i = f(1, 2);", "3 n::f overload"),
    "result, with a namesake": (FORWARD + ARGUMENT + "W* f(int);" + CALLEE, W, "int i = f(1)->x;", "2 W definition"),
}  # fmt: skip
MEMBERS = {
    "no member": ("", COUNT, "struct S { int f() { return tally; } };", "2 tally name"),
    "own": ("", COUNT, "struct S { int tally; int f(); };\nint S::f() { return tally; }", ""),
    "of a base's base": ("", COUNT, "struct A { int tally; }; struct B : A {};\nstruct S : B { int f() { return tally; } };", ""),
    "of another class": ("", COUNT, "struct A { int tally; };\nstruct S { int f() { return tally; } };", "3 tally name"),
    "of the library's base": (BASE, COUNT, "struct S : Base { int f() { return tally; } };", ""),
    "the library's, and no base": (BASE, COUNT, "struct S { int f() { return tally; } };", "2 tally name"),
    "the library's, and an own base": (BASE, COUNT, "struct A {}; struct S : A { int f() { return tally; } };", "2 tally name"),
    "not of the library's base": ("struct Base {};", COUNT, "struct A { int tally; };\nstruct S : Base { int f() { return tally; } };", "3 tally name"),
    "variable before colons": (BASE, "struct tally { static int x; };", "struct S : Base { int f() { return tally::x; } };", "2 tally name"),
    "own variable before colons": ("", "struct tally { static int x; };", "struct A { int tally; };\nstruct S : A { int f() { return tally::x; } };", "3 tally name"),
    "own type before colons": ("", "struct T { static int x; };", "struct A { struct T { static int x; }; };\nstruct S : A { int f() { return T::x; } };", ""),
}  # fmt: skip
MACROS = {
    "gone": ("", "#define M 1", "int i = M;", "2 M name"),
    "called": ("", "#define M(x) x", "int i = M(1);", "2 M name"),
    "not called": ("", "#define M(x) x", "void f(int M) {}", ""),
    "stays": ("#define M 1", "#define M 1\nint f();", "int i = M + f();", "2 f name"),
    "own default": ("", "#define M 1", "#ifndef M\n#define M 1\n#endif\nint i = M;", ""),
    "now an enumerator": ("enum { M };", "#define M 1", "int i = M;", ""),
    "redefined": ("", "#define M 1", "#undef M\n#define M 2\nint i = M;", ""),
    "perhaps a member": ("", "#define M M", "struct S { int M; };", ""),
    "stays, beside a lost namesake": ("#define M 1", "#undef M\nint M();\n#define M 1", "int i = M;", ""),
    "the platform's": ("", "#include <stdlib.h>", "int i = EXIT_FAILURE;", "2 EXIT_FAILURE name"),
    "in an own macro": ("", "int f();", "#define MINE \\\n f()\nint i = MINE;", "3 f name"),
    "qualified, in an own macro": ("", "namespace n { int f(); }", "#define MINE n:: \\\n f()\nint i = MINE;", "3 n::f name"),
    "two macros deep": ("", "int f();", "#define A f()\n#define B A\nint i = B;", "2 f name"),
    "in the library's macro": ("#define CALL f()", "int f();", "\nint i = CALL;", "3 f name"),
    "pasted": ("", "int lib_f();", "#define OF(x) lib_##x()\n#define ONE 1\nint i = ONE + OF(f);", "2 lib_f name"),
    "unused": ("", "int f();", "#define MINE f()\nint i;", ""),
}  # fmt: skip
CONDITIONS = {
    "use": ("", W, OPEN + "W w;\n#endif", "3 W name condition"),
    "use, then a sure one": ("", W, OPEN + "W a;\n#endif\nW b;", "5 W name"),
    "declaration": (OPEN + W + "\n#endif", W, "W w;", "2 W name condition"),
    "always open": (OPEN + W + "\n#endif", "namespace n { struct W; }", "W w;", ""),
    "was open": ("", OPEN + W + "\n#endif", "W w;", "2 W name"),
    "macro's use": ("", "#define M 1", OPEN + "int i = M;\n#endif", "3 M name condition"),
    "macro": (OPEN + "#define M 1\n#endif", "#define M 1", "int i = M;", "2 M name condition"),
    "macro always open": (OPEN + "#define M 1\n#endif", "namespace n { int M(); }", "int i = M;", ""),
    "macro was open": ("", OPEN + "#define M 1\n#endif", "int i = M;", "2 M name"),
}  # fmt: skip
USINGS = {
    "the library's": ("namespace n { struct A {}; }", "using namespace n;", "A a;", "2 n::A using"),
    "own as well": ("namespace n { struct A {}; }", "using namespace n;", "using namespace n;\nA a;", ""),
    "own too late": ("namespace n { struct A {}; }", "using namespace n;", "A a;\n#define X\nusing namespace n;", "2 n::A using"),
    "before colons": ("namespace n { struct A { static int x; }; }", "using namespace n;", "int i = A::x;", "2 n::A using"),
    "not needed": ("namespace n { struct A {}; }", "using namespace n;", "n::A a;", ""),
}  # fmt: skip


def cases(**tables):
    rows = {f"{kind}: {name}": row for kind, own in tables.items() for name, row in own.items()}
    return [pytest.param(*row, id=name) for name, row in rows.items()]


@pytest.mark.parametrize(
    ("kept", "dropped", "code", "expected"),
    cases(type=TYPES, function=FUNCTIONS, member=MEMBERS, macro=MACROS, open=CONDITIONS, using=USINGS),
)  # fmt: skip
def test_a_use_breaks_if_only_the_dropped_header_served_it(kept, dropped, code, expected):
    assert told(findings(*dropping(kept, dropped), {"a.cpp": f"{CORE}{code}\n"})) == expected


CHANGES = {
    "function to macro": ("int f();", "#define f() 1", "int i = f();", ""),
    "macro to function": ("#define M(x) x", "int M(int);", "int i = M(1);", ""),
    "signature": ("int f(int);", "int f(int, int);", "int i = f(1);", "2 f signature"),
    "specialisation removed": (GENERAL + SPECIAL, GENERAL, "S<A> s;", ""),
    "class to namespace": ("struct C { static int f(); };", "namespace C { int g(); }", "int i = C::f();", "2 C::f name"),
    "class to namespace, with the member": ("struct C { static int f(); };", "namespace C { int f(); }", "int i = C::f();", ""),
    "nested class to namespace": ("namespace n { struct C { static int f(); }; }", "namespace n::C {}", "int i = n::C::f();", "2 n::C::f name"),
    "class removed": ("struct C { static int f(); };", "", "int i = C::f();", "2 C name"),
    "code only for the new one": (W, "#define NEW", "#ifdef NEW\nint i;\n#endif\nW w;", "5 W name"),
}  # fmt: skip


@pytest.mark.parametrize(("before", "after", "code", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_changed_declaration_breaks_only_what_it_no_longer_fits(before, after, code, expected):
    old, new = (release({"lib/core.h": text + "\n"}) for text in (before, after))
    assert told(findings(old, new, {"a.cpp": f"{CORE}{code}\n"})) == expected


@pytest.mark.parametrize(("use", "expected"), [("tally", ""), ("::tally", "1 tally name")])
def test_a_file_inside_braces_may_name_the_locals_of_its_includer(use, expected):
    files = {
        "a.cpp": CORE + 'void f(int tally) {\n#include "a.inc"\n}\n',
        "a.inc": f"int i = {use};\n",
    }
    assert told(findings(*dropping("", COUNT), files)) == expected


def test_a_shared_header_is_judged_with_the_macros_of_each_unit():
    files = {"shared.h": CORE + "int i = CALL;\n"}
    for unit, call in {"a.cpp": "0", "b.cpp": "f()", "c.cpp": "1"}.items():
        files[unit] = f'#define CALL {call}\n#include "shared.h"\n'
    [found] = findings(*dropping("", "int f();"), files)
    assert (found.file, found.line, found.units) == ("b.cpp", 1, ["b.cpp"])


def test_a_member_is_found_in_whichever_file_has_its_class():
    code = '#include "s.h"\nint S::f() { return tally; }\n'
    files = {"a.cpp": CORE + code, "s.h": "struct S { int tally; int f(); };\n"}
    assert findings(*dropping("", COUNT), files) == []


def test_a_symbol_has_a_finding_in_each_file():
    files = {"a.cpp": CORE + 'W a;\n#include "b.h"\n', "b.h": "W b;\n"}
    found = findings(*dropping("", W), files)
    assert [(each.file, each.line) for each in found] == [("a.cpp", 2), ("b.h", 1)]
