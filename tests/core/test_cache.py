"""The cache on disk, and the work that is shared out: neither may change a result."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

import differ
from differ import cache, workers
from differ.cache import ContentCache, cache_folder
from differ.report.options import ReportOptions
from differ.report.weight import WEIGHT_FORMATS
from tests.cpp.test_summaries import project
from tests.support.plain import write
from tests.support.process import DIFFER, without_privileges

SEEDS = int(os.environ.get("DIFFER_SEEDS", 4))
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def doubled(text: str) -> list[str]:
    return [text, text]


def misses(*texts):
    with closing(ContentCache()) as kept:
        assert kept.each(doubled, texts) == list(map(doubled, texts))
    return kept.misses


@pytest.fixture
def database():
    return cache_folder() / "contents.db"


@pytest.fixture
def on_three_cores(monkeypatch):
    monkeypatch.setattr(workers, "cores", 3 if sys.platform == "linux" else 1)
    monkeypatch.setattr(workers, "_SAMPLE", 0)
    monkeypatch.setattr(workers, "_WORTH_IT", 0)


def test_only_new_content_is_worked_on():
    assert [misses("a", "b", "a"), misses("a", "b"), misses("b", "c")] == [2, 0, 1]


def test_another_version_of_the_code_finds_nothing(monkeypatch):
    misses("a")
    monkeypatch.setattr(cache, "code_digest", lambda: b"later")
    assert misses("a") == 1


def test_any_edit_to_the_code_is_another_version(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "__file__", str(tmp_path / "cache.py"))
    digests = set()
    for files in ({"cpp/a.py": "1"}, {"cpp/a.py": "2"}, {"cpp/table.json": "{}"}):
        write(tmp_path, files)
        digests.add(cache.code_digest.__wrapped__())
    assert len(digests) == 3


@pytest.mark.parametrize("seed", range(10 * SEEDS))
def test_damage_is_only_a_miss_and_heals(database, seed):
    texts = [f"text {n} " * 40 for n in range(60)]
    misses(*texts)
    chance, data = random.Random(seed), bytearray(database.read_bytes())
    for _ in range(chance.choice([1, 10, 300])):
        data[chance.randrange(chance.choice([100, 4096, len(data)]))] = chance.randrange(256)
    database.write_bytes(data[: chance.choice([None, None, len(data) // 2])])
    misses(*texts)
    misses(*texts)
    assert misses(*texts) == 0


def test_an_entry_under_another_key_is_not_taken(database):
    misses("a", "b")
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE products SET entry = (SELECT min(entry) FROM products)")
    assert misses("a", "b") == 1


def test_a_cache_that_is_out_of_reach_or_busy_is_done_without(database, monkeypatch):
    monkeypatch.setattr(cache, "_BUSY", 0.01)
    misses("a")
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        assert misses("a") == 1
    assert misses("a") == 0
    monkeypatch.setenv("DIFFER_CACHE", str(database / "below"))
    assert misses("a") == 1


def test_the_oldest_entries_go_beyond_the_limit(database, monkeypatch):
    monkeypatch.setattr(cache, "LIMIT", 200_000)
    for number in range(100):
        misses(f"{number:10000}")
        assert database.stat().st_size <= cache.LIMIT
    assert [misses(f"{number:10000}") for number in (99, 0)] == [0, 1]


def test_text_that_cannot_be_stored_is_still_worked_on():
    assert [misses("\udcff"), misses("\udcff")] == [1, 1]


def answers(folder):
    source = f"src:{folder}"
    weight = WEIGHT_FORMATS["json"](differ.weigh(source), ReportOptions())
    graph = differ.read_source(source, names=True)
    return graph, graph.names, weight


@pytest.mark.parametrize("seed", range(SEEDS))
def test_cached_and_shared_work_gives_what_plain_work_does(
    tmp_path, monkeypatch, on_three_cores, seed
):
    """A macro changes in one file, and with it what another, unchanged one declares."""
    chance = random.Random(seed)
    files = {path: text for n in range(3) for path, text in project(3 * seed + n).items()}
    files["user.h"] = '#include "macros.h"\nDECLARE(a)\nGLUE(DEC, LARE)(b)\nlower(c)\n'
    values = ["int n;", "struct n {};", "void n();", "namespace n {}"]
    for _ in range(5):
        files["macros.h"] = "#define GLUE(a, b) a ## b\n" + "".join(
            f"#define {name}(n) {chance.choice(values)}\n"
            for name in chance.sample(["DECLARE", "lower", "OTHER"], 2)
        )
        files[chance.choice(sorted(files))] += chance.choice(["int more;\n", "#include <map>\n"])
        folder = write(tmp_path, files)
        quick = answers(folder), answers(folder)
        with monkeypatch.context() as plainly:
            plainly.setenv("DIFFER_CACHE", str(folder / "user.h" / "no folder"))
            plainly.setattr(workers, "cores", 1)
            assert quick == (answers(folder),) * 2


@linux_only
def test_work_is_shared_out_in_its_order(on_three_cores):
    made = workers.shared_out(lambda n: (n, os.getpid()), range(10), tuple[int, int])
    assert [n for n, _ in made] == list(range(10))
    assert len({process for _, process in made}) == 3


@linux_only
def test_short_work_stays_in_one_process(monkeypatch):
    monkeypatch.setattr(workers, "cores", 3)
    assert set(workers.shared_out(lambda _: os.getpid(), range(2), int)) == {os.getpid()}


@linux_only
def test_the_share_of_a_process_that_dies_is_done_again(on_three_cores):
    parent = os.getpid()
    made = workers.shared_out(lambda n: n if os.getpid() == parent else os._exit(1), range(9), int)
    assert made == list(range(9))


@linux_only
@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_is_raised_and_leaves_no_process(on_three_cores, tmp_path, failing):
    parent = os.getpid()

    def work(number):
        if os.getpid() != parent:
            (tmp_path / str(os.getpid())).touch()
        time.sleep(0.1)
        return 1 // (number - failing)

    with pytest.raises(ZeroDivisionError):
        workers.shared_out(work, range(6), int)
    assert not [file for file in tmp_path.iterdir() if os.path.exists(f"/proc/{file.name}")]


ORPHANING = """import os, sys, time
from differ import workers
workers.cores, parent = 2, os.getpid()

def work(number):
    if os.getpid() != parent:
        print(flush=True)
    time.sleep(0.05)

workers.shared_out(work, range(4000), None)"""


@linux_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_worker_ends_with_its_parent(number):
    with subprocess.Popen([sys.executable, "-c", ORPHANING], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        parent.send_signal(number)
        assert len(parent.stdout.read()) < 200  # its share is of 2,000


@linux_only
def test_a_cache_that_cannot_be_written_is_still_read_and_kept(database, tmp_path):
    write(tmp_path, {"one/a.h": "#include <a>\n", "two/b.h": "#include <b>\n" * 3000})

    def counts(folder, before=None):
        command = DIFFER, "snapshot", f"src:{folder}", "--verbose", "--store", os.urandom(4).hex()
        options = {"capture_output": True, "text": True, "check": True, "preexec_fn": before}
        return subprocess.run(command, cwd=tmp_path, **options).stderr.strip()

    assert counts("one") == "files: 1 seen, 1 opened, 1 parsed"
    limit = database.stat().st_size
    command = "prlimit", f"--fsize={limit}", DIFFER, "show", "src:two"
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    database.chmod(0o444)
    database.parent.chmod(0o555)
    assert counts("one", without_privileges) == "files: 1 seen, 1 opened, 0 parsed"
    database.parent.chmod(0o755)
