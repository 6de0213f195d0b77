"""Seeded include graphs like those of large projects, and Doxygen output that holds them."""

import random
import subprocess
from pathlib import Path

Includes = dict[str, list[str]]
_LAYERS = 12
_PER_FOLDER = 40
_STANDARD = "vector string memory map algorithm utility cstdint functional array mutex".split()


def project(files: int, seed: int = 0, edges_per_file: int = 10) -> Includes:
    """Returns files in layers. Most includes stay near, some go to hubs, and a few go back."""
    rng = random.Random(seed)
    paths = [_path(number, files) for number in range(files)]
    headers = [number for number, path in enumerate(paths) if path.endswith(".h")]
    includes: Includes = {}
    below = 0  # how many headers come before this file
    for number, path in enumerate(paths):
        targets = {f"<{name}>" for name in rng.sample(_STANDARD, 2)}
        for _ in range(edges_per_file * 3 if below else 0):
            if len(targets) < edges_per_file:
                is_hub = rng.random() < 0.4
                near = max(below - 1 - int(rng.expovariate(1 / 60)), 0)
                targets.add(paths[headers[int(below * rng.random() ** 6) if is_hub else near]])
        includes[path] = sorted(targets)
        below += below < len(headers) and headers[below] == number
    for number in rng.sample(headers, max(files // 2000, 1)):
        for target in [t for t in includes[paths[number]] if t in includes][-1:]:
            if int(target.rpartition("_")[2][:-2]) > number - 200:
                includes[target].append(paths[number])
    return includes


def _path(number: int, files: int) -> str:
    layer = number * _LAYERS // files
    folder = number // _PER_FOLDER
    top, suffix = [("include", "h"), ("src", "h"), ("src", "cpp"), ("src", "cpp")][number % 4]
    return f"{top}/layer{layer}/part{folder}/unit_{number}.{suffix}"


def edited(includes: Includes, changes: int, seed: int = 0) -> Includes:
    """Returns a copy with that many changes: half remove an edge, half add a neighbour's."""
    rng = random.Random(seed)
    paths = list(includes)
    result = dict(includes)
    for change, number in enumerate(rng.sample(range(1, len(paths)), changes)):
        own = result[paths[number]]
        if change % 2 and own:
            result[paths[number]] = rng.sample(own, len(own) - 1)
        else:
            others = [t for t in includes[paths[number - 1]] if t not in (*own, paths[number])]
            result[paths[number]] = [*own, rng.choice(others or [f"<new{seed}.h>"])]
    return result


def _key(path: str) -> str:
    return path.rpartition("/")[2].replace("_", "__").replace(".", "_8")


def _includes_element(target: str) -> str:
    if target[0] == "<":
        return f'    <includes local="no">{target[1:-1]}</includes>\n'
    spelling = target.partition("/")[2]
    return f'    <includes refid="{_key(target)}" local="yes">{spelling}</includes>\n'


def write_xml(includes: Includes, folder: Path, only: list[str] | None = None) -> None:
    """Writes XML as Doxygen does, without members. `only` rewrites just those files."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in includes if only is None else only:
        lines = "".join(map(_includes_element, includes[path]))
        (folder / f"{_key(path)}.xml").write_text(
            f'<doxygen version="1.13.2">\n  <compounddef id="{_key(path)}" kind="file">\n'
            f"    <compoundname>{path.rpartition('/')[2]}</compoundname>\n{lines}"
            "    <briefdescription>\n    </briefdescription>\n"
            f'    <location file="{path}"/>\n  </compounddef>\n</doxygen>\n'
        )
    listed = "".join(
        f'  <compound refid="{_key(path)}" kind="file"></compound>\n' for path in includes
    )
    (folder / "index.xml").write_text(f'<doxygenindex version="1.13.2">\n{listed}</doxygenindex>\n')


def write_sources(includes: Includes, folder: Path) -> None:
    """Writes the source files, for real Doxygen to run on."""
    for path, targets in includes.items():
        lines = (t if t[0] == "<" else f'"{t.partition("/")[2]}"' for t in targets)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("".join(f"#include {line}\n" for line in lines))


def write_map(boxes: int, folder: Path, seed: int = 0) -> None:
    """Writes the include map of a random tree of files, in Graphviz's order and rows."""
    rng = random.Random(seed)
    children: list[list[int]] = [[]]
    rows = [0]
    path = [0]  # from the root to the last box, since boxes are numbered depth-first
    for number in range(1, boxes + 1):
        del path[rng.randint(max(len(path) - 2, 1), min(len(path), 12)) :]
        children[path[-1]].append(number)
        children.append([])
        rows.append(len(path))
        path.append(number)
    lines = ['<map id="src/root.h" name="src/root.h">']
    for number in (0, *(child for own in children for child in own)):
        link = f' href="$f{number}_8h.html"' if number else ""
        left, top = number * 90, rows[number] * 75 + 5
        corners = f"{left},{top},{left + 80},{top + 27}"
        box = f'id="node{number + 1}"{link} title=" " alt="" coords="{corners}"'
        lines.append(f'<area shape="rect" {box}/>')
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "root_8h__incl.map").write_text("\n".join([*lines, "</map>\n"]))


def commit_changes(folder: Path, commits: int) -> None:
    """Makes a repository of some headers, in which each later commit changes an include.

    Of ten commits, one adds a header, and the others add a standard one or the project's own.
    """
    chance = random.Random(1)
    headers = sorted(path.relative_to(folder) for path in folder.rglob("*.h"))
    leaves = [path for path in headers if b'#include "' not in (folder / path).read_bytes()]
    git = ["git", "-c", "user.name=ci", "-c", "user.email=ci@example.org", "-C", folder]
    subprocess.run([*git, "init", "-q"], check=True)
    for number in range(commits + 1):
        subprocess.run([*git, "add", "-A"], check=True)
        subprocess.run([*git, "commit", "-qm", str(number)], check=True)
        target = f'"{chance.choice(leaves).as_posix()}"' if number % 2 else "<regex>"
        if number % 10 == 0:
            (folder / f"new{number}.h").write_text("#include <string>\n")
            target = f'"new{number}.h"'
        with (folder / headers.pop(chance.randrange(len(headers)))).open("a") as file:
            file.write(f"#include {target}\n" * (number < commits))
