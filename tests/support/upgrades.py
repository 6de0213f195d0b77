"""A library whose second release brings less, and a compiler's verdict on code that uses it."""

import re
import subprocess

from tests.support.tools import program

_BOTH = {
    "config.h": """#pragma once
#define LIB_BEGIN namespace lib { inline namespace v1 {
#define LIB_END } }
#ifdef __cplusplus
#define LIB_C_BEGIN extern "C" {
#define LIB_C_END }
#else
#define LIB_C_BEGIN
#define LIB_C_END
#endif
#define LIB_DECLARE(name) LIB_DECLARE_with_type(int, name)
#define LIB_DECLARE_with_type(type, name) type name OF((void));
#define OF(parameters) parameters
#if defined(__has_builtin) && __has_builtin(__builtin_trap)
#define LIB_API __attribute__((visibility("default")))
#else
#define LIB_API
#endif
""",
    "fwd.h": """#pragma once
#include "lib/config.h"
namespace other { struct Thing {}; int measure(Thing); }
LIB_BEGIN
class Widget;
template <class T> class Box;
enum class Mode : int;
using WidgetBox = Box<Widget*>;
typedef Widget* WidgetPtr;
Widget& current();
int scale(int);
template <class T> struct Traits { static const int size = 0; };
template <> class Box<other::Thing> {};
struct Base { int count() const; int total; };
LIB_END
""",
    "widget.h": """#ifndef LIB_WIDGET_H
#define LIB_WIDGET_H
#include "lib/fwd.h"
#define LIB_LIMIT 4
#define LIB_NAME "lib"
#define LIB_TWICE(x) (2 * (x))
LIB_BEGIN
class LIB_API Widget final : public Base { public: int size() const; struct Part {}; };
template <class T> class Box { public: T value; };
enum class Mode : int { fast, slow };
enum Colour { red, green = 2 };
struct Gadget { int x; };
template <> struct Traits<Base> { static const int special = 1; };
LIB_API int count(int a, int b = 1) noexcept;
int scale(int, int, int);
int measure(int);
Base copy_of(Base);
using other::Thing;
template <class T> struct Hook;
template <class T> T twice(T value) { return value * 2; }
extern const char* const version;
constexpr int total = 3, limit{4};
typedef int (*Callback)(int);
typedef __SIZE_TYPE__ Id;
namespace util { inline int helper() { return 1; } }
#if __cplusplus >= 202002L
int modern();
#endif
#ifdef LIB_EXTRA
int extra();
#endif
LIB_END
#endif
""",
    "node.h": """#pragma once
#include "lib/config.h"
LIB_C_BEGIN
struct lib_node { int value; };
struct lib_stat { int size; };
int lib_walk(struct lib_node *);
LIB_C_END
""",
    "time.h": "#pragma once\nint lib_now(void);\n",  # which Doxygen takes for <time.h>
    "list.h": "#pragma once\n#include <vector>\nnamespace lib { using std::vector; }\n",
    "stat.h": '#pragma once\n#include "lib/node.h"\nint lib_stat(struct lib_stat *);\n',
}
_C = """#pragma once
typedef struct lib_node lib_node_t;
typedef lib_node_t *lib_node_ptr;
lib_node_t *lib_root(void);
"""
_OLD = {
    "core.h": """#pragma once
#include "lib/fwd.h"
#include "lib/widget.h"
#include <cstdlib>
#include <utility>
#ifdef _WIN32
#include <cstring>
#endif
namespace lib { int retired(); int wander(); int made(); int plain(); int legacy(); }
#include "lib/list.h"
#define LIB_MAKE() lib::Gadget{}
""",
    "open.h": '#pragma once\n#include "lib/fwd.h"\nusing namespace lib;\n',
    "c.h": _C
    + '#include "lib/stat.h"\n#include <stdlib.h>\n#include <time.h>\n#include <sys/time.h>\n',
    "sized.h": '#pragma once\n#include "lib/stat.h"\n',
    "old_name.h": "#pragma once\nnamespace lib { struct Renamed { int x; }; }\n",
    "dead.h": "#pragma once\nnamespace lib { struct Dead {}; }\n",
    "quiet.h": '#pragma once\n#include "lib/config.h"\n#include "lib/fwd.h"\n',
}
_NEW = {
    "core.h": """#pragma once
#include "lib/fwd.h"
#define LIB_MAKE() lib::Gadget{}
namespace lib {
LIB_DECLARE(made)
int plain OF((void));
#ifdef LIB_LEGACY
int legacy();
#endif
}
""",
    "open.h": '#pragma once\n#include "lib/fwd.h"\n',
    "c.h": _C,
    "sized.h": '#pragma once\n#include "lib/node.h"\n',
    "new_name.h": "#pragma once\nnamespace lib { struct Renamed { int x; }; }\n",
    "wander.h": "#pragma once\nnamespace lib { int wander(); }\n",
    "quiet.h": '#pragma once\n#include "lib/fwd.h"\n',
}
RELEASES = {
    name: {f"include/lib/{path}": text for path, text in (_BOTH | own).items()}
    for name, own in (("old", _OLD), ("new", _NEW))
}


def first_error(unit, *flags, cwd):
    """Returns the place of g++'s first error, as `path:line`, or None if the unit compiles."""
    language = ["-xc", "-Werror=implicit-function-declaration"]
    language = language if str(unit).endswith(".c") else ["-xc++", "-std=c++17"]
    command = [program("g++"), *language, "-fsyntax-only", *map(str, flags), unit]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode == 0:
        return None
    return re.search(r"^(.*?:\d+):\d+: (?:fatal )?error", done.stderr, re.M)[1]


def path_of(kind, name):
    return f"{kind}/{name}" + ("" if name.endswith(".c") else ".cpp")


def unit_files(broken, sound):
    files = {path_of("broken", name): code + "\n" for name, (code, _) in broken.items()}
    return files | {path_of("sound", name): code + "\n" for name, code in sound.items()}
