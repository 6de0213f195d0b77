import json

import pytest

from tests.support.daemon import QUICK, Watcher
from tests.support.doxygen import build


@pytest.fixture
def watch(tmp_path):
    """`watch("docs", config="…")` starts a daemon that is stopped after the test."""
    started = []

    def start(*arguments, config="", **options):
        (tmp_path / "differ.toml").write_text(config if "[watch]" in config else QUICK + config)
        started.append(Watcher(tmp_path, *arguments, **options))
        return started[-1].start()

    yield start
    for watcher in started:
        if watcher.process.poll() is None:
            assert watcher.stop() == 0
        assert "Traceback" not in watcher.log


@pytest.fixture(params=["events", "polling"])
def watch_either_way(request, watch):
    """With events, the timer is set too slow to help."""

    def start(*arguments, config="", **options):
        flags = ["--poll"] if request.param == "polling" else []
        watcher = watch(*arguments, *flags, config=f"{QUICK}rescan = 600\n{config}", **options)
        assert f"by {request.param}" in watcher.log
        return watcher

    return start


@pytest.fixture(scope="session")
def builds(made_once):
    """`builds(n)` is an HTML site in which a.h includes <vN>, and b.h <wN>."""

    def site(number):
        text = f"a.h: b.h <v{number}>; b.h: <w{number}>"
        return made_once(f"build-{number}", lambda folder: build(folder, text)) / "out" / "html"

    return site


@pytest.fixture
def once(differ, tmp_path):
    """`once("docs")` runs `watch --once`, and returns what it reported."""
    (tmp_path / "differ.toml").write_text("[watch]\nsettle = 0\n")

    def run(*arguments):
        lines = differ("watch", *arguments, "--once", "-f", "json").stdout.splitlines()
        return list(map(json.loads, lines))

    return run
