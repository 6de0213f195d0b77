"""Records what a release stores and answers. `test_releases.py` holds later releases to it.

    python -m tests.released.record BIN FOLDER

BIN is the `bin` folder of an environment with that release installed. Record a release once, and
never again with later code.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.doxygen import NASTY, ROOT, copy_files, run_doxygen

CONFIGURATIONS = {
    "plain.toml": "",
    "public.toml": '[source]\npublic = ["include/**"]\nignore = ["src/many.cpp"]\n',
    "strip.toml": '[source]\nstrip = ["/builds/*/"]\npublic = ["include/**"]\n',
    "watch.toml": """[source]
path = "site"
layout = "releases"
url = "https://example.org/{name}/"
[store]
keep = 50
keep_days = 36500
[watch]
settle = 0
rescan = 2
poll_interval = 0.5
[[sink]]
kind = "command"
command = ["sh", "sink.sh"]
timeout = 30
on = "changes"
""",
    "rules.toml": """differ = 1
[source]
public = ["include/**"]
[check]
baseline = "xml-1"
[check.repository]
"src/" = "lib/src/"
[components]
net = ["include/net/**", "src/net/**"]
[[rule]]
name = "direct"
kind = "forbidden"
from = ["src/**"]
to = ["include/core/**", "<c*>"]
why = "Because."
[[rule]]
name = "transitive"
kind = "forbidden"
from = ["src/main.cpp"]
to = ["src/net/**"]
transitive = true
[[rule]]
name = "allowed"
kind = "allowed"
from = ["src/app.h"]
to = ["include/**", "<string>"]
[[rule]]
name = "layers"
kind = "layers"
layers = ["net", "src/*", "include/core/**"]
[[rule]]
name = "files"
kind = "acyclic"
[[rule]]
name = "components"
kind = "acyclic"
level = "components"
[[rule]]
name = "paths"
kind = "keeps-paths"
[[rule]]
name = "includes"
kind = "keeps-includes"
[[rule]]
name = "externals"
kind = "no-new-externals"
severity = "error"
[[rule]]
name = "budget"
kind = "budget"
from = ["src/app.h", "include/**"]
max_reach = 3
max_growth = 0
[[waiver]]
rule = "paths"
source = "include/my_file*"
reason = "Renamed."
[[waiver]]
rule = "direct"
source = "src/app.h"
reason = "Ran out."
expires = 2020-01-01
[[waiver]]
rule = "allowed"
target = "nothing.h"
reason = "Stale."
""",
}
CARRIERS = ["xml", "pages", "dot", "svg", "maps", "edge-maps", "tagfile", "listings"]
COMMANDS = [
    "log",
    "verify",
    "status",
    *(f"show {carrier}-1" for carrier in CARRIERS),
    "show absolute-1",
    "show graphs/lines.json --lines",
    *(f"diff {carrier}-1 {carrier}-2" for carrier in CARRIERS),
    "diff xml-1 maps-2",
    "diff xml-1 xml-2 --raw --path include/** --exit-code",
    "diff absolute-1 absolute-2",
    "diff absolute-1 absolute-2 --config strip.toml",
    "diff graphs/stripped.json absolute-2 --config strip.toml",
    "diff graphs/listings.json listings-2",
    "diff graphs/maps.json maps-2",
    "diff committed 1.1 --config public.toml",
    "notes xml-1 xml-2 --config public.toml",
    "notes listings-1 listings-2",
    "notes 1.0 1.1 --public include/**",
    "check 1.1 --against committed --config public.toml",
    "check absolute-2 --against graphs/stripped.json --config strip.toml",
    "check xml-2 --all --config rules.toml",
    "check 1.1 --against 1.0 --all --config rules.toml",
    *(f"check {carrier}-1 --against {carrier}-1 --strict" for carrier in CARRIERS),
    "why kiln.h <cstdint> --in 1.1",
    "why color.h string --in 1.0",
    "why src/main.cpp core/types.h --in maps-1",
    "dependents color.h --in 1.1",
    "history image.h --store releases",
    "history codec.h png.h --store releases",
    "snapshot graphs/maps.json --name again",
    "remove again",
]


def record(programs, folder):
    def differ(*arguments):
        return subprocess.run(
            [programs / "differ", *map(str, arguments)], cwd=folder, capture_output=True, text=True
        )

    def store(*arguments):
        done = differ(*arguments)
        assert done.returncode == 0, done.stderr

    folder.mkdir(parents=True)
    for name, text in CONFIGURATIONS.items():
        (folder / name).write_text(text)
    (folder / "sink.sh").write_text("cat >> delivered.json && test -e sink-is-up\n")
    shutil.copytree(ROOT / "differ" / "demo" / "builds", folder / "site")
    store("watch", "--once", "--config", "watch.toml")
    store("watch", "site", "--layout", "releases", "--once", "--store", "releases")
    store("show", "1.0", "-f", "json", "-o", "snapshots/committed.json")
    with tempfile.TemporaryDirectory() as temporary:
        for number in (1, 2):
            for carrier, source in _sources(NASTY / f"v{number}", Path(temporary, str(number))):
                store("snapshot", source, "--name", f"{carrier}-{number}", "--accept-scope")
            absolute = Path(temporary, "absolute.json")
            absolute.write_text(_built_in(differ("show", f"1.{number - 1}", "-f", "json"), number))
            store("snapshot", absolute, "--name", f"absolute-{number}", "--accept-scope")
        store("show", Path(temporary, "1", "xml"), "--lines", "-fjson", "-ographs/lines.json")
    store("show", "absolute-1", "--config", "strip.toml", "-fjson", "-ographs/stripped.json")
    for carrier in ("maps", "listings"):
        store("show", f"{carrier}-1", "-fjson", f"-ographs/{carrier}.json")
    answers = []
    for command in COMMANDS:
        done = differ(*command.split(), "--format", "json")
        answers.append(
            {"command": command, "exit": done.returncode, "json": json.loads(done.stdout)}
        )
    (folder / "answers.jsonl").write_text("".join(json.dumps(one) + "\n" for one in answers))
    described = subprocess.run(
        [programs / "python", "-I", Path(__file__).with_name("describe_api.py")],
        cwd=folder,
        capture_output=True,
        check=True,
    )
    (folder / "api.json").write_bytes(described.stdout)
    (folder / "delivered.json").rename(folder / "waiting-report.json")
    shutil.rmtree(folder / "site")
    for name in ("snapshots", "releases"):
        (folder / name / "differ.db").rename(folder / name / "differ.sqlite")
        for litter in (".gitignore", "daemon.lock"):
            (folder / name / litter).unlink(missing_ok=True)


def _sources(project, scratch):
    """Each carrier's name, and a source that has nothing better."""

    def built(name, version="1.13.2", **options):
        plain = {"GENERATE_XML": "NO", "HAVE_DOT": "NO", "GENERATE_TAGFILE": ""}
        return run_doxygen(project, scratch / name, version, **plain | options)

    tagfile = scratch / "xml" / "all.tag"
    yield "xml", built("xml", GENERATE_XML="YES", GENERATE_TAGFILE=tagfile)
    yield "pages", scratch / "xml" / "html"
    yield "tagfile", tagfile
    yield "listings", built("listings", SHOW_INCLUDE_FILES="NO")
    drawn = built("drawn", HAVE_DOT="YES", DOT_CLEANUP="NO", DOT_IMAGE_FORMAT="svg")
    for carrier, suffix in (("dot", ".dot"), ("svg", ".svg"), ("edge-maps", ".map")):
        yield carrier, copy_files(drawn / "html", scratch / carrier, suffix)
    yield "maps", copy_files(built("old", "1.9.1", HAVE_DOT="YES"), scratch / "maps", ".map")


def _built_in(shown, number):
    graph = json.loads(shown.stdout)
    for file in graph["files"]:
        file["path"] = f"/builds/{number}/{file['path']}"
        for include in (i for i in file["includes"] if not i["external"]):
            include["target"] = f"/builds/{number}/{include['target']}"
    return json.dumps({"schema": graph["schema"], "files": graph["files"]})


if __name__ == "__main__":
    record(*(Path(argument).absolute() for argument in sys.argv[1:]))
