"""What git says of the files in a folder on disk."""

import os
import subprocess
from typing import NamedTuple

# A hook runs with these set for the top folder, and they would mislead git in any other.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class WorkTree(NamedTuple):
    """Paths from the folder. A link or a submodule is one path, without what is below it."""

    tracked: set[str]
    new: set[str]  # neither tracked nor ignored
    left_out: set[str]  # tracked, but a sparse checkout has not written them


def work_tree(folder: str) -> WorkTree | None:
    """Returns None if the folder is in no repository, or if git ignores all of it."""
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-ztco", "--exclude-standard"]
    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, env=environment)
    except OSError:
        return None
    tree = WorkTree(set(), set(), set())
    for row in os.fsdecode(done.stdout).split("\0")[:-1]:
        mark, path = row[0], row[2:]
        (tree.new if mark == "?" else tree.tracked).add(path)
        if mark == "S" and not os.path.lexists(os.path.join(folder, path)):
            tree.left_out.add(path)
    return tree if tree.tracked or tree.new else None
