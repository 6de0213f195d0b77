"""Work trees, commits, ranges and archives, through the real command."""

import shutil
import subprocess

import pytest

import differ as api
from differ.tree.git import GitTree
from tests.support.plain import Repository, write

LIBRARY = "include/k/a.h: <k/b.h> <k/config.h>; include/k/b.h: <vector>; src/a.c: <k/a.h> table.x"
PUBLIC = '[source]\npublic = ["include/**"]\n'
GATE = "check", "src:.", "--against", "src:git:main"


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path)
    write(tmp_path, {"differ.toml": PUBLIC, ".gitignore": "out/\n*.tmp.h\n", "src/table.x": ""})
    repository.commit(LIBRARY)
    return repository


def files_in(differ, source):
    return [file["path"] for file in differ("show", source, "-f", "json").json["files"]]


def rules_broken(done):
    return sorted({f["rule"] for f in done.json["findings"] if f["severity"] == "error"})


def test_ignored_files_and_builds_are_left_out_unless_included_or_named(repository, differ):
    made = "out/k/config.h: <zlib.h>; out/x.h:; src/a.tmp.h:; any/CMakeCache.txt:; any/y.c:"
    write(repository.folder, f"{made}; build/z.c:; src/new.c:")
    own = ["include/k/a.h", "include/k/b.h", "src/a.c", "src/new.c", "src/table.x"]
    assert files_in(differ, "src:.") == sorted([*own, "out/k/config.h"])
    assert files_in(differ, "src:.,out") == sorted([*own, "k/config.h", "x.h"])
    assert files_in(differ, "src:out") == ["k/config.h", "x.h"]


def test_what_git_tracks_is_read_whatever_its_folder_is_called(repository, differ):
    write(repository.folder, "out/kept.h:; build/z.c:")
    repository.git("add", "-f", "out", "build")
    assert {"out/kept.h", "build/z.c"} < set(files_in(differ, "src:."))


@pytest.mark.parametrize("source", ["src:.", "src:.,out"])
def test_generated_files_are_no_change_from_the_commit(repository, differ, source):
    write(repository.folder, "out/k/config.h: <zlib.h> <k/a.h>; out/x.h:")
    for sides in (("src:git:main", source), (source, "src:git:main")):
        edges = differ("diff", *sides, "--exit-code", "--raw", "-f", "json").json["edges"]
        assert not any(edges.values())
    assert differ("check", source, *GATE[2:], "--strict", "-f", "json").json["findings"] == []


def test_a_submodule_is_no_change_from_the_commit(repository, differ):
    Repository(repository.folder / "dep").commit("dep.h: <a>; unused.h:")
    repository.commit("src/b.c: ../dep/dep.h")
    assert "dep/dep.h" in (paths := files_in(differ, "src:.")) and "dep/unused.h" not in paths
    differ("diff", "src:git:main", "src:.", "--exit-code")


def test_a_stale_copy_in_a_build_does_not_hide_a_deletion(repository, differ):
    write(repository.folder, "out/install/k/b.h: <vector>")
    (repository.folder / "include/k/b.h").unlink()
    done = differ(*GATE, "-f", "json", code=1)
    assert rules_broken(done) == ["keeps-public-paths", "no-dangling-includes"]
    assert "docs" not in differ(*GATE, code=1).stdout


def test_a_cycle_on_another_platform_fails_the_gate(repository, differ):
    write(repository.folder, {"include/k/b.h": "#ifdef _WIN32\n#include <k/a.h>\n#endif\n"})
    assert rules_broken(differ(*GATE, "-f", "json", code=1)) == ["no-new-cycles"]


def test_a_header_that_leaves_the_folders_given_fails_the_gate(repository, differ):
    write(repository.folder, {"differ.toml": '[source]\ninclude = ["include", "lib"]\n'})
    repository.commit("lib/u.h:; src/b.c: u.h")
    (repository.folder / "lib/sub").mkdir()
    repository.git("mv", "lib/u.h", "lib/sub")
    assert rules_broken(differ(*GATE, "-f", "json", code=1)) == ["no-dangling-includes"]


def test_a_move_of_everything_is_a_move_and_a_mass_deletion_no_collapse(repository, differ):
    repository.commit("; ".join(f"include/k/h{n}.h:" for n in range(30)))
    repository.git("rm", "-q", "include/k/h*")
    assert rules_broken(differ(*GATE, "-f", "json", code=1)) == ["keeps-public-paths"]
    repository.commit()
    (repository.folder / "k").mkdir()
    repository.git("mv", "include", "src", "k")
    changes = differ("diff", "src:git:main", "src:.", "-f", "json").json
    assert len(changes["files"]["moved"]) >= 3 and not changes["warnings"]


def test_a_file_that_is_only_no_longer_included_is_not_said_to_be_gone(repository, differ):
    write(repository.folder, "src/a.c: <k/a.h>")
    files = differ("diff", "src:git:main", "src:.", "-f", "json").json["files"]
    assert (files["removed"], files["undecided"]) == ([], ["src/table.x"])


def test_a_commit_is_read_at_the_folders_of_the_other_side(repository, differ):
    differ("diff", "src:git:main", "src:include,src", "--exit-code")
    differ("diff", "src:git:main", "src:.", "--exit-code", cwd=repository.folder / "include")
    assert files_in(differ, "src:git:main:include") == ["k/a.h", "k/b.h"]


def test_the_configuration_names_sources_from_its_own_folder(repository, differ):
    text = '[source]\npath = "src:../include"\n[check]\nbaseline = "src:git:main"\n'
    write(repository.folder, {"ci/differ.toml": text})
    differ("check", "--config", "ci/differ.toml")
    assert differ("why", "a.h", "<vector>", "--config", "ci/differ.toml", "-f", "json").json[
        "chain"
    ]


def test_a_sparse_checkout_is_refused(repository, differ):
    repository.git("sparse-checkout", "set", "src")
    assert "sparse checkout, which lacks 2 sources" in differ(*GATE, code=2).stderr


@pytest.mark.parametrize(("name", "top"), [("k.tar.gz", "k-1.0/"), ("k.zip", ""), ("k.zip", "k/")])
def test_an_archive_reads_as_its_commit(repository, differ, name, top):
    repository.git("archive", f"--prefix={top}", "-o", name, "main")
    assert files_in(differ, f"src:{name}") == files_in(differ, "src:git:main")
    differ("diff", f"src:{name}", "src:git:main", "--exit-code")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("src:empty", "There is no C or C++ file in src:empty"),
        ("src:nowhere", "nowhere does not exist"),
        ("src:git:v9", "Not a valid object name v9"),
        ("src:git:main:nowhere", "main has no nowhere"),
        ("src:git:main~1..main", "Only `differ snapshot` takes a range"),
        ("src:differ.toml", "neither a folder nor an archive"),
        ("src:loop", "a link that leads nowhere"),
        ("src:", "lacks a folder"),
        ("src:ftp://me:secret@example.org/a.zip", "no ftp:// address"),
        ("include", "write src:include"),
        ("compiler:", "No compiler is named"),
        ("compiler:no-such-program", "Cannot run no-such-program"),
        ("compiler:true", "true is neither GCC nor Clang"),
    ],
)
def test_bad_input_gets_a_clear_error(repository, differ, source, message):
    write(repository.folder, {"empty/README": "Nothing."})
    (repository.folder / "loop").symlink_to("loop")
    said = differ("show", source, code=2).stderr
    assert message in said and "secret" not in said


def test_init_takes_the_sources_where_there_are_no_docs(repository, differ):
    (repository.folder / "differ.toml").unlink()
    assert "differ check --against src:git:HEAD" in differ("init").stdout
    assert 'path = "src:."' in (repository.folder / "differ.toml").read_text()
    (repository.folder / "include/k/b.h").unlink()
    assert "keeps-public-paths" in differ("check", "--against", "src:git:HEAD", code=1).stdout


@pytest.fixture
def history(repository):
    """The commits after the first."""
    changes = [
        "include/k/c.h: <regex>",
        {"README": "No change to the graph."},
        "include/k/b.h: <vector> <k/c.h>",
        {"include/k/c.h": "// A remark.\n#include <regex>\n"},
        "include/k/c.h:",
    ]
    return list(map(repository.commit, changes))


def events(differ, *arguments):
    found = differ("history", *arguments, "-f", "json").json["events"]
    return [(e["snapshot"], e["change"], *(e.get("edge") or {}).values()) for e in found]


def test_history_names_the_commit_and_the_edge(history, differ):
    differ("snapshot", "src:git:main~5..main")
    assert events(differ, "b.h", "c.h") == [(history[2], "added")]
    assert events(differ, "a.h", "<regex>", "--reach") == [
        (history[2], "added", "include/k/b.h", "include/k/c.h"),
        (history[4], "removed", "include/k/c.h", "<regex>"),
    ]
    assert events(differ, "c.h", "<regex>")[0] == (history[0], "added")
    assert [change for _, change in events(differ, "a.c", "<vector>", "--reach")] == ["present"]
    assert "c.h no longer includes <regex>" in differ("history", "a.h", "regex", "--reach").stdout
    assert "needs a TARGET" in differ("history", "a.h", "--reach", code=2).stderr
    assert "Did you mean <regex>" in differ("history", "a.h", "regx", "--reach", code=2).stderr
    assert "No snapshot proves" in differ("history", "c.h", "a.h", "--reach", code=2).stderr
    differ("verify")


def test_reach_follows_a_file_that_moves_and_passes_over_what_is_open(repository, differ):
    repository.commit("src/x.h: <map> <set> <list>; src/u.c: x.h; src/v.c: x.h")
    (repository.folder / "src/x.h").unlink()
    repository.commit("src/y.h: <map> <set> <list>; src/u.c: y.h; src/v.c: y.h")
    repository.commit({"src/y.h": "#if __has_include(<z.h>)\n#include <map>\n#endif\n"})
    last = repository.commit("src/y.h:")
    differ("snapshot", "src:git:main~4..main")
    assert events(differ, "x.h", "<map>", "--reach")[1:] == [(last, "removed", "src/y.h", "<map>")]


def test_a_range_reads_each_blob_once_and_goes_on_after_an_interruption(
    history, repository, monkeypatch
):
    monkeypatch.chdir(repository.folder)
    loaded, load = [], GitTree.load
    monkeypatch.setattr(GitTree, "load", lambda tree, blob: loaded.append(blob) or load(tree, blob))

    def interrupt(doing, done, total):
        if (doing, done, total) == ("Reading commits", 5, 6):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.snapshot("src:git:main~5..main", progress=interrupt)
    assert len(loaded) == len(set(loaded)) == 7
    opened, start = [], GitTree.__init__
    monkeypatch.setattr(GitTree, "__init__", lambda *a: opened.append(a[1]) or start(*a))
    api.snapshot("src:git:main~5..main")
    assert len(opened) == 3  # the last one stored, and the two after it
    store = api.Store()
    assert [each.name for each in store.snapshots()][1:] == history[::2]
    for name in history[::2]:
        assert not api.diff(store.load(name), f"src:git:{name}").changed


def test_a_blobless_clone_fetches_what_it_reads(repository, differ, tmp_path_factory):
    repository.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path_factory.mktemp("clone")
    options = "--filter=blob:none", "--no-checkout", repository.folder.as_uri(), clone
    subprocess.run([shutil.which("git"), "clone", "-q", *options], check=True)
    assert "4 files" in differ("show", "src:git:main", cwd=clone).stdout


def statuses(done):
    return [(each["rule"], each["status"]) for each in done.json["findings"]]


def test_a_new_wrapper_does_not_take_the_place_of_the_header_that_it_wraps(repository, differ):
    repository.commit("include/k/z.h: <zlib.h>")
    write(repository.folder, "include/k/pack/zlib.h: <k/z.h>")
    assert ("no-new-cycles", "new") not in statuses(differ(*GATE, "-f", "json"))


def test_a_line_that_a_copy_makes_undecided_is_no_change(repository, differ):
    shutil.copytree(repository.folder / "include", repository.folder / "other/include")
    edges = differ("diff", "src:git:main", "src:.", "-f", "json").json["edges"]
    assert edges["undecided"] and not edges["removed"] and not edges["retargeted"]


def test_two_spellings_of_a_generated_header_are_no_change(repository, differ):
    repository.commit("src/b.c: gen/made.h made.h")
    write(repository.folder, "build/gen/made.h:")
    differ("diff", "src:git:main", "src:.", "--exit-code")


@pytest.mark.parametrize("name", ["b.h", "u.h", "memory.h"])
def test_a_deleted_header_whose_name_another_has_fails_a_strict_gate(repository, differ, name):
    repository.commit(f"src/{name}:; src/b.c: {name}; other/u.h:")
    (repository.folder / "src" / name).unlink()
    found = statuses(differ(*GATE, "--strict", "-f", "json", code=1))
    assert ("no-dangling-includes", "undecided") in found


@pytest.mark.parametrize("line", ["<k/detail/os.h>", "k-comon.h", "unix/intrnal.h"])
def test_a_misspelt_include_fails_a_strict_gate(repository, differ, line):
    files = "include/k/details/os.h:; src/k-common.h:; src/unix/internal.h:"
    repository.commit(f"{files}; src/b.c: unix/internal.h")
    write(repository.folder, f"src/b.c: {line}")
    assert "looks like a misspelling" in " ".join(differ(*GATE, "--strict", code=1).stdout.split())


@pytest.mark.parametrize("line", ["task.h", "../../test/task.h"])
def test_a_public_header_may_not_include_an_ignored_tests_header(repository, differ, line):
    text = '[source]\npublic = ["include/**"]\nignore = ["test/**"]\n'
    write(repository.folder, {"differ.toml": text})
    repository.commit("test/task.h:; test/t.c: task.h")
    write(repository.folder, f"include/k/b.h: <vector> {line}")
    assert [each["target"] for each in differ(*GATE, "-f", "json").json["findings"]]


def test_what_is_staged_lacks_a_file_that_was_not_added(repository, differ):
    repository.git("rm", "-q", "--cached", "include/k/b.h")
    differ(*GATE)
    differ("check", "src:git:@staged", "--against", "src:git:HEAD", code=1)


def test_two_commits_are_read_at_the_projects_folder(repository, differ):
    text = '[source]\npath = "src:include"\npublic = ["k/**"]\n'
    write(repository.folder, {"differ.toml": text})
    repository.git("rm", "-q", "include/k/a.h")
    repository.commit()
    done = differ("check", "src:git:HEAD", "--against", "src:git:HEAD~1", "-f", "json", code=1)
    assert rules_broken(done) == ["keeps-public-paths"]


def test_history_names_the_first_commit_of_a_range_and_keeps_its_order(repository, differ):
    repository.commit("src/b.c:")
    repository.commit("src/b.c: <regex>")
    differ("snapshot", "src:git:main~1..main")
    assert "added" in differ("history", "b.c", "<regex>").stdout
    assert "is older than" in differ("snapshot", "src:git:main~2..main", code=2).stderr
