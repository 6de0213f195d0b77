"""Which files are read, which lines they have, and which of those are active by default."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

import differ
from differ.cpp import defaults, lexer
from differ.errors import LimitError, SourceError
from differ.store.graph_json import decode_graph, encode_graph
from differ.tree import limits
from tests.support.plain import lines, read, settings, write


def guarded(name, text):
    return f"#ifndef {name}_H\n#define {name}_H\n{text}\n#endif\n"


def under(test, header='"x.h"'):
    return f"#if {test}\n#include {header}\n#endif\n"


def test_the_contract_of_a_graph(tmp_path):
    text = '#include <vector>\n#ifdef _WIN32\n#include "win.h"\n#else\n#include "unix.h"\n#endif\n'
    graph = read(tmp_path, {"lib/a.h": text, "lib/win.h": "", "lib/unix.h": ""})
    assert (graph.provenance.carrier, graph.inventory) == ("sources", "closed")
    assert {file.coverage for file in graph.files.values()} == {"complete"}
    file = graph.files["lib/a.h"]
    assert [(i.target, i.line, i.when) for i in file.includes + file.unrecorded] == [
        ("<vector>", 1, None),
        ("lib/unix.h", 5, "!defined(_WIN32)"),
        ("lib/win.h", 3, "defined(_WIN32)"),
    ]
    assert lines(graph, "lib/a.h") == "<vector> lib/unix.h -lib/win.h"


def test_graph_json_and_the_store_keep_all_of_it(tmp_path):
    files = {"a.c": '#include "b.h"\n' + under("__has_include(<z.h>)"), "x.h": ""}
    graph = read(tmp_path, files | {"p/b.h": "", "q/b.h": ""})
    assert lines(graph, "a.c") == "<b.h> ?p/b.h ?q/b.h ?x.h"
    store = differ.Store(tmp_path / "store")
    for kept in (decode_graph(encode_graph(graph).encode(), ""), store.load(store.add(graph))):
        assert encode_graph(kept) == encode_graph(graph)


@pytest.mark.parametrize(
    ("data", "targets"),
    [
        (codecs.BOM_UTF8 + b"#include <a>\n", "<a>"),
        ("#include <a>\n".encode("utf-16"), "<a>"),
        (b"// caf\xe9\n#include <a>", "<a>"),
        (b"#include <a>\r\n#include <b>\r#include <c>\r\n", "<a> <b> <c>"),
        (b"#inc\\\nlude \\\r\n <a>\n", "<a>"),
        (b"// no \\\n#include <a>\n#include <b>\n", "<b>"),
        (b"// no \\ \n#include <a>\n#include <b>\n", "<b>"),
        (b"/*\n#include <a>\n*/ #include <b>\n", "<b>"),
        (b'auto s = R"x(\n#include <a>\n)"\n)x";\n#include <b>\n', "<b>"),
        (b'char *s = "\\\n#include <a>\\n\\\n";\n#include <b>\n', "<b>"),
        (b'char *s = "/*";\n#include <a>\nchar *t = "*/";\n', "<a>"),
        (b"%:include <a>\n%: if 0\n#include <b>\n%:endif\n", "<a>"),
        (b"#include /* x\n */ <a>\n\f#include <b//c>\n", "<a> <b//c>"),
        (b"#define A \\\n#include <a>\n", ""),
        (b"int n = 1'000;\n#include <a>\nchar c = '\"';\n#include <b>\n", "<a> <b>"),
    ],
)
def test_a_file_reads_as_the_compiler_reads_it(tmp_path, data, targets):
    (tmp_path / "a.cpp").write_bytes(data)
    assert lines(differ.read_source(f"src:{tmp_path}"), "a.cpp") == targets


PARTS = ["#include <a>", "#if A", "#", "\n", "\n", " ", "/*", "*/", "//", "\\", '"', "'", "x", ";"]
PARTS += ['R"(', ')"', "%:", "import a;", "\r", "/"]


@given(st.lists(st.sampled_from(PARTS), max_size=14).map("".join))
def test_the_short_way_to_the_directives_finds_the_same(text):
    short = lexer.outline_of(text)[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexer, "_hash_lines", lambda _: None)
        assert short == lexer.outline_of(text)[0]


def test_which_files_are_sources(tmp_path):
    code, script = "#include <a>\n", "#!/bin/sh\n# include <a>\n"
    kept = "a.h B.C c.cu d.inl e.def include/Core src/x.h src/Dense odd.table".split()
    left = "README Makefile notes.txt b.h.in other.table .hidden/a.h tools/run node_modules/a.h"
    files = dict.fromkeys([*kept, *left.split()], code)
    files |= {"a.h": '#include "odd.table"\n', "configure": script, "VERSION": "1.0\n"}
    files |= {"rules.inc": "# if you like\nall:\n", "plot.m": "x = 1\n"}
    assert sorted(read(tmp_path, files).files) == sorted(kept)


def test_modules_are_found_by_what_they_declare(tmp_path):
    files = {"m.cppm": "export module m;\nexport import :p;\n", "p.cppm": "export module m:p;\n"}
    graph = read(tmp_path, files | {"a.cpp": "import m;\nimport std;\n"})
    assert (lines(graph, "a.cpp"), lines(graph, "m.cppm")) == ("<std> m.cppm", "p.cppm")


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (under("defined __linux__ && __GNUC__ > 4 && __cplusplus == 201703L"), ""),
        (under("USER_OPTION"), "-"),
        ('#include "on.h"\n' + under("ON"), ""),
        (under("ON"), "-"),
        ('#include "on.h"\n#undef ON\n' + under("ON"), "-"),
        ('#include "on.h"\n#define HAS(x) x ## N\n' + under("HAS(O)"), ""),
        ("#include <limits.h>\n" + under("INT_MAX > 32767"), ""),
        (under("defined INT_MAX"), "-"),
        (under('__has_include("on.h") && __has_include(<vector>)'), ""),
        (under("__has_include(<zlib.h>)"), "?"),
        ("#include <zlib.h>\n" + under("ZLIB_VERNUM < 0x1200"), "?"),
        ("#include <zlib.h>\n" + under("!USER_OPTION"), ""),
        ('#include "config.h"\n' + under("!HAVE_UNISTD_H"), "?"),
        ('#include "config.h"\n' + under("_WIN32"), "-"),
        ("#include <linux/version.h>\n" + under("LINUX_VERSION_CODE < 3"), "?"),
        ('#if __has_include(<z.h>)\n#include "on.h"\n#endif\n' + under("ON"), "?"),
    ],
)
def test_a_line_is_active_by_the_macros_that_come_before_it(tmp_path, text, state):
    graph = read(tmp_path, {"a.h": text, "on.h": "#define ON 1\n", "x.h": ""})
    assert lines(graph, "a.h").split()[-1] == f"{state}x.h"


def test_a_line_is_open_where_an_includer_turns_it(tmp_path):
    files = {"a.h": guarded("A", under("!defined LEAN")), "x.h": "", "b.h": '#include "a.h"\n'}
    assert lines(read(tmp_path, files), "a.h") == "x.h"
    files["c.h"] = '#define LEAN\n#include "b.h"\n'
    assert lines(read(tmp_path, files), "a.h") == "?x.h"


def test_a_fragment_is_judged_only_as_a_part_of_its_includers(tmp_path):
    files = {"a.h": '#define ON 1\n#include "a.inl"\n', "a.inl": under("ON"), "x.h": ""}
    assert lines(read(tmp_path, files), "a.inl") == "x.h"


def test_of_two_files_with_one_guard_the_second_may_include_nothing(tmp_path):
    files = {
        "a.h": guarded("A", '#include "x.h"'),
        "b.h": guarded("A", '#include "x.h"'),
        "x.h": "",
    }
    assert lines(read(tmp_path, files), "b.h") == "x.h"
    graph = read(tmp_path, files | {"all.h": '#include "a.h"\n#include "b.h"\n'})
    assert (lines(graph, "a.h"), lines(graph, "b.h")) == ("x.h", "?x.h")
    assert differ.why(graph, "b.h", "x.h").status == "possible"


@pytest.mark.parametrize(
    ("unit", "expected"), [("a.c", "-<new>"), ("a.cpp", "<new>"), ("", "<new>")]
)
def test_a_header_has_the_language_of_its_project(tmp_path, unit, expected):
    files = {"a.h": under("defined __cplusplus", "<new>"), unit or "b.h": '#include "a.h"\n'}
    assert lines(read(tmp_path, files), "a.h") == expected


def test_a_macro_may_name_the_header(tmp_path):
    choice = '#ifdef _WIN32\n#define OS "win.x"\n#else\n#define OS "unix.x"\n#endif\n'
    text = f'{choice}#define ONE "x.h"\n#include OS\n#include ONE\n#include NONE\n'
    graph = read(tmp_path, {"a.h": text, "unix.x": "#include <a>\n", "win.x": "", "x.h": ""})
    assert (lines(graph, "a.h"), lines(graph, "unix.x")) == ("unix.x x.h", "<a>")
    assert graph.files["a.h"].computed == ("NONE", "OS")
    assert [line.when for line in graph.files["a.h"].includes] == ["chosen(OS)", None]


@pytest.mark.parametrize("limit", ["_MOST_BITS", "_GRACE"])
def test_past_its_limits_it_leaves_the_projects_own_macros_open(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(defaults, limit, -1000)
    text = "#define ON 1\n" + under("ON") + under("__linux__", "<a>") + under("_WIN32", "<b>")
    assert lines(read(tmp_path, {"a.h": guarded("A", text), "x.h": ""}), "a.h") == "<a> -<b> ?x.h"


def test_a_file_whose_ifs_do_not_balance_is_unknown(tmp_path):
    file = read(tmp_path, {"a.h": "#if A\n#include <a>\n"}).files["a.h"]
    assert file.unbalanced and file.coverage == "unknown"


def test_a_huge_file_is_refused_unless_it_is_ignored(tmp_path):
    with (write(tmp_path, "a.h: big.h; big.h:") / "big.h").open("wb") as file:
        file.truncate(limits.SOURCE_SIZE + 1)
    with pytest.raises(LimitError, match=r"big\.h is larger than 32 MiB"):
        differ.read_source(f"src:{tmp_path}")
    graph = differ.read_source(f"src:{tmp_path}", settings(ignore=("big.h",)))
    assert graph.files["big.h"].coverage == "unknown"


def test_links_never_lead_out_or_round(tmp_path):
    project = write(tmp_path / "project", "real/a.h: <a>")
    (tmp_path / "secret.h").write_text("#include <secret>\n")
    for name, target in {"b.h": "real/a.h", "out.h": "../secret.h", "real/up": ".."}.items():
        (project / name).symlink_to(target)
    graph = differ.read_source(f"src:{project}")
    assert {path: lines(graph, path) for path in graph.files} == {
        "b.h": "<a>",
        "out.h": "",
        "real/a.h": "<a>",
    }
    assert [warning.code for warning in graph.warnings] == ["unread-source"]
    (project / "loop.h").symlink_to("loop.h")
    with pytest.raises(SourceError, match=r"loop\.h is a link that loops"):
        differ.read_source(f"src:{project}")


def test_folders_lie_over_each_other(tmp_path):
    top, below = write(tmp_path / "a", "k/a.h: k/b.h"), write(tmp_path / "b", "k/a.h:; k/b.h: <b>")
    graph = differ.read_source(f"src:{top},{below}")
    assert list(graph.edges()) == [("k/a.h", "k/b.h"), ("k/b.h", "<b>")]
