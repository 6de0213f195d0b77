"""A small project that changes at random, and the ways in which its docs reach a folder."""

import os
import random
import shutil
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

Sources = dict[str, frozenset[str]]  # each file's includes: paths, and externals in brackets
_EXTERNALS = [f"<{name}>" for name in "map set list vector string tuple".split()]
_SETTINGS = """PROJECT_NAME=soak RECURSIVE=YES EXTRACT_ALL=YES GENERATE_LATEX=NO SEARCHENGINE=NO
QUIET=YES WARNINGS=NO DIRECTORY_GRAPH=NO INPUT=. INCLUDE_PATH=. DOT_IMAGE_FORMAT=png""".split()


class Build(NamedTuple):
    sources: Sources
    folder: Path  # an untouched copy of what is published


def first_sources(rng: random.Random) -> Sources:
    sources: Sources = {}
    for number in range(18):
        headers = [path for path in sources if path.endswith(".h")]
        path = f"core/h{number}.h" if number < 4 else f"{rng.choice(['io', 'ui'])}/h{number}.h"
        picked = rng.sample(headers, min(len(headers), rng.randint(1, 2)))
        externals = rng.sample(_EXTERNALS, rng.randint(0, 2))
        sources[path if number < 14 else f"src/u{number}.cpp"] = frozenset(picked + externals)
    return sources


def edited(sources: Sources, rng: random.Random, number: int) -> Sources:
    """Returns the sources with an edge turned on or off, and perhaps a file new, gone or moved."""
    sources = dict(sources)
    headers = [path for path in sources if path.endswith(".h")]
    outer = [path for path in sources if not path.startswith("core/")]
    chosen = rng.choice(outer)
    action = rng.choice(["add", "delete", "move", "none", "none"])
    if action == "add" and len(sources) < 24:
        sources[f"io/n{number}.h"] = frozenset(rng.sample(headers, 2))
    elif action == "delete" and len(sources) > 17:
        sources = {path: own - {chosen} for path, own in sources.items() if path != chosen}
    elif action == "move":
        moved = f"{'ui' if chosen.startswith('io/') else 'io'}/{chosen.partition('/')[2]}"
        sources = {
            moved if path == chosen else path: own - {chosen} | {moved} if chosen in own else own
            for path, own in sources.items()
        }
    source = rng.choice(list(sources))
    target = rng.choice([path for path in sources if path.endswith(".h") and path != source])
    sources[source] ^= {target}
    sources[rng.choice(list(sources))] ^= {rng.choice(_EXTERNALS)}
    return sources


class Publisher:
    """Runs real Doxygen. It publishes whole sites, or with `as_maps`, their maps alone."""

    def __init__(self, folder: Path, as_maps: bool, rng: random.Random) -> None:
        self.as_maps = as_maps
        self._folder = folder
        self._rng = rng
        self._builds = 0

    def build(self, sources: Sources, is_collapsed: bool = False) -> Build:
        self._builds += 1
        folder = self._folder / f"build-{self._builds}"
        self._doxygen(sources, folder, self._number(), "INPUT=core" * is_collapsed).wait()
        for file in list(folder.iterdir()) if self.as_maps else ():
            if not file.name.endswith("incl.map"):
                file.unlink()
        return Build(sources, folder)

    def _number(self) -> str:
        return f"PROJECT_NUMBER={self._builds}"

    def _doxygen(self, sources: Sources, output: Path, *more: str) -> subprocess.Popen:
        project = self._folder / "project"
        shutil.rmtree(project, ignore_errors=True)
        for path, includes in sources.items():
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            names = (name if name[0] == "<" else f'"{name}"' for name in sorted(includes))
            (project / path).write_text("".join(f"#include {name}\n" for name in names))
        output.mkdir(parents=True, exist_ok=True)
        own = [f"HTML_OUTPUT={output}", f"HAVE_DOT={'YES' if self.as_maps else 'NO'}", *more]
        (self._folder / "Doxyfile").write_text("\n".join([*_SETTINGS, *own, ""]))
        return subprocess.Popen(["doxygen", self._folder / "Doxyfile"], cwd=project)

    def publish(self, build: Build, place: Path) -> None:
        """Publishes a whole build, in one of several ways."""
        way = self._rng.choice(["move", "copy"] if self.as_maps else ["move", "copy", "doxygen"])
        if way == "doxygen" and place.exists():
            self._doxygen(build.sources, place, self._number()).wait()
            return
        staged = shutil.copytree(build.folder, self._folder / "staged")
        shutil.rmtree(place, ignore_errors=True)
        if way == "move":
            staged.rename(place)
        else:
            shutil.copytree(staged, place, copy_function=shutil.copyfile)
            shutil.rmtree(staged)

    def run_in_place(self, sources: Sources, place: Path) -> None:
        """Builds with no version on the pages, so that only their times can show a later kill."""
        self._doxygen(sources, place).wait()

    def copy_part(self, build: Build, place: Path, is_cut: bool = False) -> list[Path]:
        """Copies some files, and the last perhaps only half. Returns those that are left."""
        files = sorted(build.folder.iterdir())
        if self._rng.random() < 0.5:
            self._rng.shuffle(files)
        if self.as_maps or self._rng.random() < 0.5:
            shutil.rmtree(place, ignore_errors=True)
        place.mkdir(exist_ok=True)
        done = self._rng.randrange(1, len(files))
        for file in files[:done]:
            shutil.copyfile(file, place / file.name)
        if is_cut:
            data = files[done].read_bytes()
            (place / files[done].name).write_bytes(data[: len(data) // 2])
        return files[done:]

    def kill_in_place(self, sources: Sources, place: Path) -> None:
        """Kills Doxygen between two pages. It waits at the second, which is a FIFO for the time."""
        names = sorted(Path(path).name.replace(".", "_8") + ".html" for path in sources)
        gate = place / self._rng.choice([name for name in names if (place / name).exists()][1:])
        kept = gate.rename(self._folder / "kept")
        os.mkfifo(gate)
        doxygen = self._doxygen(sources, place)
        while "wait_for_partner" not in (wait := Path(f"/proc/{doxygen.pid}/wchan").read_text()):
            assert doxygen.poll() is None, wait
            if time.time() - gate.stat().st_mtime > 2:
                break
            time.sleep(0.01)
        doxygen.kill()
        doxygen.wait()
        kept.rename(gate)
