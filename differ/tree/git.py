"""`git:REV:PATH`: a folder or file of a commit, read without a checkout."""

import os
import subprocess
from collections.abc import Hashable
from typing import NamedTuple

from differ.errors import SourceError
from differ.tree.members import Member, MemberTree

PREFIX = "git:"
_LINK_MODE = b"120000"


class Commit(NamedTuple):
    """One commit of a range."""

    source: str  # `git:REV:PATH` for this commit alone
    names: list[str]  # its tags, and then its short hash
    time: int


def _split(source: str) -> tuple[str, str]:
    revision, _, path = source.removeprefix(PREFIX).partition(":")
    if not revision or revision.startswith("-"):
        raise SourceError(f"{source} names no revision.", "Write it as in git:v1.2:docs/html.")
    return revision, "" if path == "." else path.rstrip("/")


def _git(source: str, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    except FileNotFoundError:
        raise SourceError(f"{source} needs git, which is not installed.") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise SourceError(
            f"Cannot read {source}: {reason.removeprefix('fatal: ')}",
            "Check the revision and the path. A shallow clone may lack it: git fetch --tags.",
        )
    return done.stdout


def is_range(source: str) -> bool:
    """Tells whether a SOURCE has the form `git:A..B:PATH`."""
    return source.startswith(PREFIX) and ".." in _split(source)[0]


def commits(source: str) -> list[Commit]:
    """Returns the commits of `git:A..B:PATH` that touch the path, oldest first, without A."""
    revisions, path = _split(source)
    only = [path if path.startswith(".") else f":(top,literal){path}"] if path else []
    options = ["--first-parent", "--reverse", "--no-show-signature", "--format=%H %h %ct %D"]
    log = _git(source, "log", *options, "--decorate-refs=refs/tags/", revisions, "--", *only)
    found = []
    for line in log.splitlines():
        whole, short, time, *tags = line.replace(b",", b"").replace(b"tag: ", b"").split()
        names = list(map(os.fsdecode, [*tags, short]))
        found.append(Commit(f"{PREFIX}{whole.decode()}:{path}", names, int(time)))
    return found


def open_revision(source: str) -> tuple["GitTree", str]:
    """Returns the tree, and the name of the one file in it if the path is a file's."""
    revision, path = _split(source)
    if is_range(source):
        raise SourceError(f"{source} is a range.", "Only `differ snapshot` takes a range.")
    if _git(source, "cat-file", "-t", f"{revision}:{path}").strip() == b"tree":
        return GitTree(revision, path), ""
    folder, _, name = path.rpartition("/")
    return GitTree(revision, "./" if folder == "." else folder), name


class GitTree(MemberTree):
    """A folder of a commit. Its stamps are hashes of blobs, so a cache suits every commit."""

    def __init__(self, revision: str, folder: str) -> None:
        super().__init__(f"{PREFIX}{revision}:{folder}")
        listing = _git(self.label, "ls-tree", "-rlz", "--full-tree", f"{revision}:{folder}")
        self._reader = subprocess.Popen(
            ["git", "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        for row in listing.split(b"\0")[:-1]:
            facts, _, name = row.partition(b"\t")
            mode, kind, blob, size = facts.split()
            if mode == _LINK_MODE:
                self.add_link(os.fsdecode(name), os.fsdecode(self.load(blob)))
            elif kind == b"blob":
                self.add_file(os.fsdecode(name), Member(blob, int(size) if size.isdigit() else 0))

    def load(self, handle: Hashable) -> bytes:
        requests = self._reader.stdin
        answers = self._reader.stdout
        assert isinstance(handle, bytes) and requests and answers
        requests.write(handle + b"\n")
        requests.flush()
        header = answers.readline().split()
        if len(header) != 3:
            raise SourceError(f"{self.label} lacks the object {handle.decode()}.", "Run git fetch.")
        return answers.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        self._reader.communicate()
