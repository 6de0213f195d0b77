"""Which file an include names."""

import pytest

from differ.report.phrases import search_path_of
from tests.support.plain import lines, read


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("src/a.c: b.h; src/b.h:; include/b.h:", "src/b.h"),
        ("src/a.c: <k/b.h>; include/k/b.h:", "include/k/b.h"),
        ("src/a.c: b.h; lib/b.h:", "lib/b.h"),
        ("src/a.c: ../lib/b.h; lib/b.h:", "lib/b.h"),
        ("src/a.c: <k/b.h>; include/k/b.h:; tests/mocks/k/b.h:", "include/k/b.h"),
        ("src/a.c: <zlib.h>; tests/fakes/zlib.h:", "<zlib.h>"),
        ("src/a.c: <k/b.h> <k/c.h>; include/k/b.h:; include/k/c.h:; single/k/b.h:", None),
        ("src/a.c: b.h; unix/b.h:; win/b.h:", "<b.h> ?unix/b.h ?win/b.h"),
        ("src/a.c: b.h c.h; unix/b.h:; win/b.h:; win/c.h:", "<b.h> ?unix/b.h ?win/b.h win/c.h"),
        ("src/a.c: b.h; p/include/b.h:; q/include/b.h:", "<b.h> ?p/include/b.h ?q/include/b.h"),
        ("src/a.c: config.h; win32/config.h:", "<config.h> ?win32/config.h"),
        ("src/a.c: os.h; os.h.in:; win32/os.h:", "<os.h> ?win32/os.h"),
        ("src/a.c: config.h; include/config.h:", "include/config.h"),
        ("src/a.c: <time.h>; src/net/time.h:", "<time.h>"),
        (
            "src/a.c: <time.h> <b.h>; compat/time.h:; compat/b.h:",
            "<time.h> compat/b.h ?compat/time.h",
        ),
        ("src/a.c: /usr/include/b.h; usr/include/b.h:", "</usr/include/b.h>"),
        ("src/a.c: made.h; build/gen/made.h:; build/gen/other.h:", "build/gen/made.h"),
        ("src/a.c: b.h; lib/b.h:; build/copy/b.h:", "lib/b.h"),
    ],
)
def test_the_lines_show_where_to_search(tmp_path, files, expected):
    graph = read(tmp_path, files)
    assert lines(graph, "src/a.c") == (expected or "include/k/b.h include/k/c.h")
    assert [w.code for w in graph.warnings] == ["ambiguous-include"] * ("?" in (expected or ""))


def test_a_wrapper_does_not_include_itself(tmp_path):
    files = {"k/lua.h": "#include <lua.h>\n", "k/math.h": '#include_next "math.h"\n'}
    assert list(read(tmp_path, files).edges()) == [("k/lua.h", "<lua.h>"), ("k/math.h", "<math.h>")]


def test_a_wrapper_in_a_folder_of_its_namesakes_name_does_not_either(tmp_path):
    files = {"k/fmt/std.h": "#include <fmt/std.h>\n", "k/k.h": "#include <k/fmt/std.h>\n"}
    edges = [("k/fmt/std.h", "<fmt/std.h>"), ("k/k.h", "k/fmt/std.h")]
    assert list(read(tmp_path, files).edges()) == edges


def test_a_c_library_has_the_standard_headers_itself(tmp_path):
    names = "stdio stdlib string errno time".split()
    files = "a.c: " + " ".join(f"<{n}.h>" for n in names) + "".join(f"; libc/{n}.h:" for n in names)
    assert lines(read(tmp_path, files), "a.c") == " ".join(f"libc/{n}.h" for n in sorted(names))


def test_the_folders_given_are_searched_in_order_and_no_other(tmp_path):
    files = {"a.c": '#include "b.h"\n#include <c.h>\n#include <time.h>\n', "p/b.h": "", "r/c.h": ""}
    files |= {"q/b.h": "#include_next <b.h>\n", "q/time.h": ""}
    graph = read(tmp_path, files, include=("./q/", "p", "typo"))
    assert (lines(graph, "a.c"), lines(graph, "q/b.h")) == ("<c.h> q/b.h q/time.h", "p/b.h")
    assert [warning.code for warning in graph.warnings] == ["missing-folder"]
    assert search_path_of(graph) == ["Searched, as source.include says: q, p, typo."]


def test_it_says_which_folders_it_took(tmp_path):
    graph = read(tmp_path, "src/a.c: <k/b.h> src/c.h; my include/k/b.h:; src/c.h:")
    assert search_path_of(graph) == ["Searched, as the includes show: ., my include."]
