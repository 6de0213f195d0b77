"""The daemon on plain sources."""

import pytest

from tests.support.daemon import QUICK, Watcher, edges_of
from tests.support.plain import Repository, write


@pytest.fixture
def watch(tmp_path):
    started = []

    def start(*arguments):
        started.append(Watcher(tmp_path, *arguments).start())
        return started[-1]

    (tmp_path / "differ.toml").write_text(QUICK)
    yield start
    for watcher in started:
        assert watcher.stop() == 0


def test_each_change_of_an_include_is_reported_once(tmp_path, watch):
    write(tmp_path, "a.h: <a>; b.h: made.h; build/made.h:")
    watcher = watch("src:.")
    watcher.stored(1)
    write(tmp_path, {"a.h": "// A remark.\n#include <a>\n", "build/other.h": ""})
    watcher.linger()
    write(tmp_path, "a.h: <b>")
    watcher.reported(1)
    write(tmp_path, "sub/c.h: a.h")
    watcher.reported(2)
    write(tmp_path, "build/made.h: <c>")
    watcher.reported(3)
    watcher.linger()
    assert watcher.changes == [["+a.h b", "-a.h a"], ["+sub/c.h a.h"], ["+build/made.h c"]]


def test_a_branch_is_followed(tmp_path, watch):
    repository = Repository(tmp_path)
    repository.commit("a.h: <a>")
    watcher = watch("src:git:main")
    watcher.stored(1)
    write(tmp_path, "a.h: <a> <b>")
    repository.git("commit", "-qam", "change")
    watcher.reported(1)
    assert watcher.changes == [["+a.h b"]]


def test_each_subfolder_may_be_a_release(tmp_path, differ):
    write(tmp_path, "all/1.0/a.h: <a>; all/1.1/a.h: <a> <b>")
    write(tmp_path, {"differ.toml": f'{QUICK}[source]\npath = "src:all"\nlayout = "releases"\n'})
    assert edges_of(differ("watch", "--once", "-f", "json").json) == ["+a.h b"]
    assert differ("watch", "--once", "-f", "json").stdout == ""
    assert "2 proven edges" in differ("show").stdout
