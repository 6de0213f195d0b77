"""Where `--output` and `--report` can write, and what a failed write leaves."""

import os
import stat
import subprocess
import sys

import pytest

from tests.support.graphs import write_graph
from tests.support.process import DIFFER, environment
from tests.support.tools import program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the system is not Linux")


@pytest.fixture
def shell(tmp_path):
    """Runs bash in `work`, where `show` exports a graph of several kilobytes."""
    source = write_graph(tmp_path / "g.json", "; ".join(f"f{n}.h: <x>" for n in range(50)))
    (tmp_path / "work").mkdir()
    command = DIFFER
    if os.getuid() == 0:  # root may write anywhere, unless it gives that right up
        dropped = "--bounding-set=-dac_override --inh-caps=-dac_override"
        command = f"{program('setpriv')} {dropped} {DIFFER}"

    def run(script):
        script = f'show() {{ {command} show {source} -f json "$@"; }}; {script}'
        return subprocess.run(
            ["bash", "-c", script],
            cwd=tmp_path / "work",
            env=environment(),
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize(
    "script",
    [
        "ulimit -f 1; show -o old",
        "ulimit -f 1; show --report json=old",
        "ulimit -f 1; show -o new/folder/file",
        "chmod a-w .; ulimit -f 1; show -o old",
        "chmod a-w old; show -o old",
        "show -o old/file",
        "show -o /dev/full",
        "show -o /dev/fd/3 3<old",
        "show -o /dev/fd/9",
        "show -o /dev/fd/99999999999999999999",
        "ln -s loop ../loop; show -o ../loop",
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(shell, tmp_path, script):
    done = shell(f"echo before >old; {script}")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: Cannot write")
    assert {f.name: f.read_text() for f in (tmp_path / "work").iterdir()} == {"old": "before\n"}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("show -o /dev/stdout | cat", "{}"),
        ("show -o /dev/null --report json=/dev/stderr 2>&1", "{}"),
        ("show -o >(cat)", "{}"),
        ("mkfifo pipe; cat pipe & show -o pipe; wait; test -p pipe", "{}"),
        ("echo a >log; show -o /dev/stdout >>log; cat log", "a\n{}"),
        ("echo a >log; show -o /dev/fd/5 5>>log; cat log", "a\n{}"),
        ("echo a >log; exec 5>>log; show -o /proc/$$/fd/5; cat log", "a\n{}"),
        ("ln -s /dev/stdout out; { echo a; show -o out; echo b; } >log; cat log", "a\n{}b\n"),
        ("echo a >real; ln -s real link; show -o link; test -L link && cat real", "{}"),
        ("ln -s sub/real link; show -o link; test -L link && cat sub/real", "{}"),
        ("seq 9999 >file; chmod a-w .; show -o file; cat file", "{}"),
        (f"show -o {'n' * 255}; cat n*", "{}"),
    ],
    ids=lambda text: text[:40],
)
def test_pipes_devices_descriptors_and_links_get_the_report(shell, script, expected):
    done = shell(f"set -e; {script}")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == expected.format(shell("show").stdout)


def test_an_old_file_keeps_its_mode_and_a_new_one_follows_the_umask(shell, tmp_path):
    shell("touch old; chmod 604 old; umask 027; show -o old --report json=new")
    modes = {f.name: stat.S_IMODE(f.stat().st_mode) for f in (tmp_path / "work").iterdir()}
    assert modes == {"old": 0o604, "new": 0o640}
